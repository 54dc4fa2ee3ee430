# A job is some units of work, in tasks that the shape alone decides. Which thread runs a task never
# matters: what tasks leave to be combined is collected in their order, by the calling thread.
#
# A walk gives its plan, which all share, and up to three functions. Each thread has a worker, a
# struct of the walk's own with that thread's scratch. It starts a cache line, so its arrays should
# come first.
from ....base.kernel cimport *
from ..scratch cimport Arena, ceil_divide, round_up

# Fills in a worker. It must not write to the pieces, since a first call only measures them.
ctypedef void (*Equip)(void* plan, void* worker, Arena* arena) noexcept nogil
# Does one unit, and returns its faults. The slot is the task's own until it has been collected.
ctypedef int (*Work)(void* plan, void* worker, Py_ssize_t unit, void* slot) noexcept nogil
# Adds a slot to `total`, which is one more slot. Returns the next task that is needed.
ctypedef Py_ssize_t (*Collect)(void* plan, void* worker, Py_ssize_t task, void* slot,
                               void* total) noexcept nogil

cdef enum:
    TASK_VALUES = 1 << 17  # about how many values one task handles
    BRIEF_VALUES = 1 << 12

cdef struct Job:
    void* plan
    Equip equip  # may be NULL
    Work work
    Collect collect  # may be NULL, and then each worker has one slot
    Py_ssize_t units, batch, tasks  # a task is a batch of units
    int workers
    Py_ssize_t slots, worker_size, slot_size
    bint brief  # not worth releasing the GIL for
    bint watched  # a task may be long, and so looks at the watch
    Watch watch
    char* first_worker
    char* first_slot
    unsigned char faults

cdef int workers_for(Py_ssize_t tasks) noexcept
cdef int run_job(Job* job) except -1


cdef inline Job job_of(void* plan, Work work, Py_ssize_t units, Py_ssize_t batch, Equip equip,
                       Py_ssize_t worker_size) noexcept:
    """It has a slot for each worker. The caller may change that, and add the rest."""
    cdef Py_ssize_t tasks = units if batch == 1 else ceil_divide(units, batch)
    cdef int workers = workers_for(tasks)
    return Job(plan, equip, work, NULL, units, batch, tasks, workers, workers,
               round_up(worker_size, LINE), 0, False, False, Watch(NULL, 0, 0, 0), NULL, NULL, 0)


cdef inline Watch* watch_over(Job* job) noexcept nogil:
    job.watched = True
    return &job.watch
