cdef extern from "machine.h" nogil:
    enum:
        OPENMP "NR_OPENMP"
        WORK_CLOCK "NR_WORK_CLOCK"
    const char* COMPILER "NR_COMPILER"
    bint has_avx2 "nr_has_avx2"()
    bint has_avx512 "nr_has_avx512"()

    int omp_get_max_threads()
    int omp_get_num_procs()
    bint omp_in_parallel()
    void release_threads "nr_release_threads"()
    int* team_size "nr_team_size"()
    int sched_yield()
    void reserve_heap "nr_reserve_heap"(void* thread_options)
    void prefer_huge_pages "nr_prefer_huge_pages"(size_t start, size_t size)

    Py_ssize_t fetch_add "nr_fetch_add"(Py_ssize_t* counter, Py_ssize_t amount)
    void add_flags "nr_add_flags"(unsigned char* flags, unsigned char more)
    void* exchange "nr_exchange"(void** variable, void* value)
    Py_ssize_t atomic_load "nr_atomic_load"(const Py_ssize_t* variable)
    void atomic_store "nr_atomic_store"(Py_ssize_t* variable, Py_ssize_t value)

    ctypedef struct FloatMode "nr_float_mode":
        pass
    void enter_default_mode "nr_enter_default_mode"(FloatMode* saved)
    void restore_mode "nr_restore_mode"(const FloatMode* saved)

    enum:
        FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INVALID
    int fetestexcept(int flags)
    int feclearexcept(int flags)
