# Runs a job's tasks, serially or in a prange. No other module knows of threads.
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cython.parallel cimport prange
from posix.time cimport (
    CLOCK_MONOTONIC, CLOCK_THREAD_CPUTIME_ID, clock_gettime, clockid_t, timespec,
)

from ...base.machine cimport *

cdef extern from *:
    """
    #include <sched.h>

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
    int sched_yield() nogil

cdef enum:
    SLAB_NANOSECONDS = 50_000_000  # between checks for Ctrl-C
    BACK_OFF = 10  # time to stay serial, for each unit of time that threads lost

# All of these are guarded by the GIL.
cdef int chosen_threads = 0  # 0 for the default
cdef int thread_quota = 1 << 30
cdef bint forked = False
cdef int running_jobs = 0
cdef nanoseconds serial_until = 0


def choose_threads(int threads):
    global chosen_threads, serial_until
    chosen_threads, serial_until = threads, 0


def limit_default_threads(int quota):
    global thread_quota
    thread_quota = quota


def after_fork():
    """OpenMP's threads are gone in a forked child, and a parallel region would wait for them."""
    global forked, running_jobs
    forked, running_jobs = True, 0


cpdef int thread_count() noexcept:
    if forked or not OPENMP:
        return 1
    return chosen_threads or min(omp_get_max_threads(), omp_get_num_procs(), thread_quota)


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


cdef int run_job(const Job* job) except -1:
    """Run all the tasks, in slabs, with a check for signals between them."""
    global running_jobs, serial_until
    cdef Py_ssize_t done = 0
    cdef nanoseconds lost
    cdef bint parallel
    if job.brief:
        run_serial(job, 0, 0)
        return 0
    if job.watch != NULL:
        job.watch[0] = Watch(PyThread_get_thread_ident(), read_clock() + SLAB_NANOSECONDS, 0)
    while done < job.tasks:
        # Callers on several Python threads are parallel already.
        parallel = job.workers > 1 and running_jobs == 0 and read_clock() >= serial_until
        lost = 0
        running_jobs += 1
        with nogil:
            if parallel:
                done = run_parallel(job, done, &lost)
            else:
                done = run_serial(job, done, read_clock() + SLAB_NANOSECONDS)
        running_jobs -= 1
        if lost > 0:  # the cores are busy, so threads wait for one another
            serial_until = read_clock() + BACK_OFF * min(lost, SLAB_NANOSECONDS)
        if job.watch != NULL and job.watch.stopped:
            return -1  # with the signal handler's exception
        PyErr_CheckSignals()
    return 0


cdef bint interrupted(Watch* watch) noexcept nogil:
    """Whether to abandon the job. Only the calling thread can run Python's signal handlers."""
    if atomic_load(&watch.stopped):
        return True
    if watch.caller == PyThread_get_thread_ident() and read_clock() > watch.next_check:
        atomic_store(&watch.stopped, signal_raised())
        watch.next_check = read_clock() + SLAB_NANOSECONDS
    return False


cdef Py_ssize_t run_serial(const Job* job, Py_ssize_t task, nanoseconds deadline) noexcept nogil:
    """Returns the first task not done. A deadline of 0 is none."""
    cdef FloatMode mode
    enter_default_mode(&mode)
    while task < job.tasks:
        job.work(job.context, task, 0, 0)
        if job.watch != NULL and job.watch.stopped:
            break
        task = task + 1 if job.collect == NULL else job.collect(job.context, task, 0)
        if deadline and task < job.tasks and read_clock() > deadline:
            break
    restore_mode(&mode)
    return task


cdef struct Team:
    Py_ssize_t claimed  # tasks
    Py_ssize_t working  # threads


cdef Py_ssize_t run_parallel(const Job* job, Py_ssize_t first, nanoseconds* lost) noexcept nogil:
    """Also reports how much longer this took than one thread would have."""
    cdef Py_ssize_t stop = job.tasks if job.collect == NULL else min(job.tasks, first + job.slots)
    cdef Py_ssize_t task = first
    cdef Team team = Team(first, 0)
    cdef Team* shared = &team
    cdef nanoseconds start = read_clock(), busy = 0
    cdef int worker
    cdef FloatMode mode
    for worker in prange(job.workers, num_threads=job.workers, schedule="static", chunksize=1):
        busy += claim_tasks(job, worker, shared, first, stop, start + SLAB_NANOSECONDS)
    lost[0] = read_clock() - start - busy
    stop = min(stop, team.claimed)
    if job.collect == NULL or (job.watch != NULL and job.watch.stopped):
        return stop
    enter_default_mode(&mode)
    while task < stop:
        task = job.collect(job.context, task, task - first)
    restore_mode(&mode)
    return task


cdef nanoseconds claim_tasks(const Job* job, int worker, Team* team, Py_ssize_t first,
                             Py_ssize_t stop, nanoseconds deadline) noexcept nogil:
    """Take tasks in order until they or the time run out. Returns the CPU time used."""
    cdef nanoseconds start = read_clock(CLOCK_THREAD_CPUTIME_ID)
    fetch_add(&team.working, 1)
    cdef Py_ssize_t task = fetch_add(&team.claimed, 1)
    cdef FloatMode mode
    enter_default_mode(&mode)
    while task < stop:
        job.work(job.context, task, worker, task - first)
        task = fetch_add(&team.claimed, 1) if read_clock() < deadline else stop
    restore_mode(&mode)
    cdef nanoseconds used = read_clock(CLOCK_THREAD_CPUTIME_ID) - start
    fetch_add(&team.working, -1)
    while worker == 0 and job.watch != NULL and atomic_load(&team.working):
        interrupted(job.watch)  # OpenMP's own wait would be deaf
        sched_yield()
    return used
