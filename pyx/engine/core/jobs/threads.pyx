# Runs a job's tasks, serially or in a prange. No other module knows of threads.
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawFree
from cython.parallel cimport prange
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, clockid_t, timespec

from ....base.machine cimport (OPENMP, WORK_CLOCK, FloatMode, add_flags, atomic_load, atomic_store,
                               enter_default_mode, fetch_add, omp_get_max_threads,
                               omp_get_num_procs, omp_in_parallel, release_threads, restore_mode,
                               sched_yield, team_size)
from ..scratch cimport align, allocate, take
from .probing cimport MAX_THREADS, room_for_threads

cdef extern from *:
    """
    /* Leaves the exception set, which Cython cannot do from a function that has no GIL. */
    static int nr_signal_raised(void) {
        PyGILState_STATE state = PyGILState_Ensure();
        int raised = PyErr_CheckSignals() < 0;
        PyGILState_Release(state);
        return raised;
    }
    """
    bint signal_raised "nr_signal_raised"() nogil
    unsigned long PyThread_get_thread_ident() nogil

ctypedef long long nanoseconds

cdef enum:
    MILLISECOND = 1_000_000
    SLAB_NANOSECONDS = 50 * MILLISECOND  # between checks for Ctrl-C
    BACK_OFF = 10  # time to stay serial, for each unit of time that threads lost

# Set at import, or in a child that has only one thread.
cdef int thread_quota = MAX_THREADS
cdef size_t stack_size = 0
cdef bint forked = False

# Atomic.
cdef Py_ssize_t chosen_threads = 0  # 0 for the default
cdef Py_ssize_t running_jobs = 0
cdef Py_ssize_t serial_until = 0  # in milliseconds


def choose_threads(int threads):
    atomic_store(&chosen_threads, min(max(threads, 0), MAX_THREADS))
    atomic_store(&serial_until, 0)


def limit_default_threads(int quota, size_t stack=0):
    """`stack` is the size that OpenMP gives its threads, or 0 for the system's."""
    global thread_quota, stack_size
    thread_quota, stack_size = min(max(quota, 1), MAX_THREADS), stack


def before_fork():
    """In a child, any library that shares our OpenMP would wait for the threads that we started."""
    if team_size()[0] > 1 and not forked and not omp_in_parallel():
        release_threads()
        team_size()[0] = 1


def after_fork():
    """OpenMP's threads are gone in a forked child, and a parallel region would wait for them."""
    global forked, running_jobs
    forked, running_jobs = True, 0


cpdef int thread_count() noexcept:
    if forked or not OPENMP:
        return 1
    return (atomic_load(&chosen_threads)
            or min(omp_get_max_threads(), omp_get_num_procs(), thread_quota))


cdef int workers_for(Py_ssize_t tasks) noexcept:
    return 1 if tasks < 2 or omp_in_parallel() else <int>min(tasks, thread_count())


@cython.final
cdef class DefaultMode:
    """A context without flush-to-zero and the like, for the steps around the kernels."""

    cdef FloatMode saved

    def __enter__(self):
        enter_default_mode(&self.saved)

    def __exit__(self, *_):
        restore_mode(&self.saved)


cdef inline nanoseconds read_clock(clockid_t clock=CLOCK_MONOTONIC) noexcept nogil:
    cdef timespec time
    clock_gettime(clock, &time)
    return time.tv_sec * <nanoseconds>1_000_000_000 + time.tv_nsec


cdef int run_job(Job* job) except -1:
    """Returns the faults of all the units."""
    cdef void* workers = allocate(job.workers * job.worker_size)
    cdef void* scratch = NULL
    cdef Arena arena = Arena(NULL, 0)
    job.first_worker, job.slot_size = align(workers), round_up(job.slot_size, LINE)
    try:
        deal_scratch(job, &arena)
        scratch = allocate(arena.used)
        arena = Arena(align(scratch), 0)
        deal_scratch(job, &arena)
        run_tasks(job)
    finally:
        PyMem_RawFree(scratch)
        PyMem_RawFree(workers)
    return job.faults


cdef inline void deal_scratch(Job* job, Arena* arena) noexcept:
    cdef int worker
    for worker in range(0 if job.equip == NULL else job.workers):
        job.equip(job.plan, job.first_worker + worker * job.worker_size, arena)
    job.first_slot = <char*>take(arena, (job.slots + (job.collect != NULL)) * job.slot_size)


cdef inline void run_task(Job* job, Py_ssize_t task, int worker, Py_ssize_t slot) noexcept nogil:
    cdef char* own = job.first_slot + (worker if job.collect == NULL else slot) * job.slot_size
    cdef Py_ssize_t unit
    cdef int faults = 0
    for unit in range(task * job.batch, min((task + 1) * job.batch, job.units)):
        if not atomic_load(&job.watch.stopped):
            faults |= job.work(job.plan, job.first_worker + worker * job.worker_size, unit, own)
    add_flags(&job.faults, faults)


cdef inline Py_ssize_t collect_task(const Job* job, Py_ssize_t task,
                                    Py_ssize_t slot) noexcept nogil:
    if job.collect == NULL:
        return task + 1
    return job.collect(job.plan, job.first_worker, task, job.first_slot + slot * job.slot_size,
                       job.first_slot + job.slots * job.slot_size)


cdef int run_tasks(Job* job) except -1:
    """Run all the tasks, in slabs, with a check for signals between them."""
    cdef Py_ssize_t done = 0
    cdef nanoseconds lost
    cdef bint parallel
    if job.watched:
        job.watch = Watch(poll, PyThread_get_thread_ident(), read_clock() + SLAB_NANOSECONDS, 0)
    if job.brief and not job.watched:
        run_serial(job, 0, 0)
        return 0
    while done < job.tasks:
        # Callers on several Python threads are parallel already.
        parallel = (fetch_add(&running_jobs, 1) == 0 and job.workers > 1
                    and read_clock() // MILLISECOND >= atomic_load(&serial_until))
        lost = 0
        with nogil:
            if parallel:
                done = run_parallel(job, done, &lost)
            else:
                done = run_serial(job, done, read_clock() + SLAB_NANOSECONDS)
        fetch_add(&running_jobs, -1)
        if lost > 0:  # the cores are busy, so threads wait for one another
            atomic_store(&serial_until,
                         (read_clock() + BACK_OFF * min(lost, SLAB_NANOSECONDS)) // MILLISECOND)
        if job.watch.stopped:
            return -1  # with the signal handler's exception
        PyErr_CheckSignals()
    return 0


cdef bint poll(Watch* watch) noexcept nogil:
    """Whether to abandon the job. Only the calling thread can run Python's signal handlers."""
    if atomic_load(&watch.stopped):
        return True
    if watch.caller == PyThread_get_thread_ident() and read_clock() > watch.next_check:
        atomic_store(&watch.stopped, signal_raised())
        watch.next_check = read_clock() + SLAB_NANOSECONDS
    return False


cdef Py_ssize_t run_serial(Job* job, Py_ssize_t task, nanoseconds deadline) noexcept nogil:
    """Returns the first task not done. A deadline of 0 is none."""
    cdef FloatMode mode
    enter_default_mode(&mode)
    while task < job.tasks:
        run_task(job, task, 0, 0)
        if job.watch.stopped:
            break
        task = collect_task(job, task, 0)
        if deadline and task < job.tasks and read_clock() > deadline:
            break
    restore_mode(&mode)
    return task


cdef struct Team:
    Py_ssize_t claimed  # tasks
    Py_ssize_t working  # threads


cdef int gather_team(int wanted) noexcept nogil:
    """The number of threads that OpenMP has, or can safely start."""
    cdef int* size = team_size()
    if wanted > size[0]:
        wanted = size[0] + room_for_threads(wanted - size[0], stack_size)
    size[0] = wanted
    return wanted


cdef Py_ssize_t run_parallel(Job* job, Py_ssize_t first, nanoseconds* lost) noexcept nogil:
    """Also reports how much longer this took than one thread would have."""
    cdef Py_ssize_t stop = job.tasks if job.collect == NULL else min(job.tasks, first + job.slots)
    cdef Py_ssize_t task = first
    cdef Team team = Team(first, 0)
    cdef Team* shared = &team
    cdef int workers = gather_team(job.workers), worker
    cdef nanoseconds start = read_clock(), busy = 0
    cdef FloatMode mode
    for worker in prange(workers, num_threads=workers, schedule="static", chunksize=1):
        busy += claim_tasks(job, worker, shared, first, stop, start + SLAB_NANOSECONDS)
    lost[0] = read_clock() - start - busy
    stop = min(stop, team.claimed)
    if job.collect == NULL or job.watch.stopped:
        return stop
    enter_default_mode(&mode)
    while task < stop:
        task = collect_task(job, task, task - first)
    restore_mode(&mode)
    return task


cdef nanoseconds claim_tasks(Job* job, int worker, Team* team, Py_ssize_t first,
                             Py_ssize_t stop, nanoseconds deadline) noexcept nogil:
    """Take tasks in order until they or the time run out. Returns the CPU time used."""
    cdef nanoseconds start = read_clock(<clockid_t>WORK_CLOCK)
    fetch_add(&team.working, 1)
    cdef Py_ssize_t task = fetch_add(&team.claimed, 1)
    cdef FloatMode mode
    enter_default_mode(&mode)
    while task < stop:
        run_task(job, task, worker, task - first)
        task = fetch_add(&team.claimed, 1) if read_clock() < deadline else stop
    restore_mode(&mode)
    cdef nanoseconds used = read_clock(<clockid_t>WORK_CLOCK) - start
    fetch_add(&team.working, -1)
    while worker == 0 and job.watched and atomic_load(&team.working):
        poll(&job.watch)  # OpenMP's own wait would be deaf
        sched_yield()
    return used
