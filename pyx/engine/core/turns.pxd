# Lets the tasks of a job do one step in their order. Tasks are claimed in order and a claimed task
# is always run, so the one that is waited for is under way.
cdef extern from "<sched.h>" nogil:
    enum:
        ACQUIRE "__ATOMIC_ACQUIRE"
        RELEASE "__ATOMIC_RELEASE"
    Py_ssize_t load_turn "__atomic_load_n"(Py_ssize_t* turn, int order)
    void store_turn "__atomic_store_n"(Py_ssize_t* turn, Py_ssize_t task, int order)
    int sched_yield()


cdef inline void wait_turn(Py_ssize_t* turn, Py_ssize_t task) noexcept nogil:
    while load_turn(turn, ACQUIRE) != task:
        sched_yield()


cdef inline void end_turn(Py_ssize_t* turn, Py_ssize_t task) noexcept nogil:
    store_turn(turn, task + 1, RELEASE)
