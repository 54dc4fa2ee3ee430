# A job is a number of tasks that the shape alone decides. Which thread runs a task never
# matters: what tasks leave to be combined is collected in their order, by the calling thread.
from ...base.checks cimport unlikely

# `slot` is below Job.slots, and is this task's own until it has been collected.
ctypedef void (*Work)(void* context, Py_ssize_t task, int worker, Py_ssize_t slot) noexcept nogil
# Runs as worker 0. Returns the next task that is needed.
ctypedef Py_ssize_t (*Collect)(void* context, Py_ssize_t task, Py_ssize_t slot) noexcept nogil

ctypedef long long nanoseconds

# Lets a task that may be long notice Ctrl-C; see interrupted().
cdef struct Watch:
    unsigned long caller
    nanoseconds next_check
    Py_ssize_t stopped

cdef struct Job:
    void* context
    Work work
    Collect collect  # may be NULL
    Py_ssize_t tasks
    Py_ssize_t slots
    int workers  # that have scratch memory
    bint brief  # not worth releasing the GIL for
    Watch* watch  # NULL if all tasks are short

cdef enum:
    TASK_VALUES = 1 << 17  # about how many values one task handles
    BRIEF_VALUES = 1 << 12
    WATCHED_STEPS = 1 << 16  # of a quick loop, between its checks for Ctrl-C

cdef int workers_for(Py_ssize_t tasks) noexcept
cdef int run_job(const Job* job) except -1
cdef bint interrupted(Watch* watch) noexcept nogil


cdef inline bint interrupted_at(Watch* watch, size_t step) noexcept nogil:
    """As interrupted(), for a loop whose steps are too quick for each to read the clock."""
    return unlikely((step + 1) % WATCHED_STEPS == 0) and interrupted(watch)
