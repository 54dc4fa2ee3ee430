# For each label, the member of its group that comes so many members before or after it.
cimport numpy as cnp

from ...base.kernel cimport *
from ..core.jobs.threads cimport Job, Work, job_of, run_job, watch_over

import numpy

cnp.import_array()

# The latest members of a group are a queue, which is linked through `following`.
cdef struct Queue:
    int32_t length, oldest, newest

cdef struct Plan:
    const uint32_t* codes
    int32_t* out
    int32_t* following
    Queue* queues
    Py_ssize_t count, groups, distance
    bint backwards
    Watch* watch


def find_neighbours(cnp.ndarray codes not None, int32_t size, int32_t distance):
    """The place of the member `distance` earlier, or later if that is negative, or else -1.

    A code that is negative or too large is no group's.
    """
    if codes.dtype != numpy.int32 or codes.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(codes):
        raise TypeError("the codes must be a contiguous array of int32")
    if size < 0 or distance == 0 or len(codes) > 0x7fffffff:
        raise ValueError("the size is negative, the distance is 0, or int32 cannot hold a place")
    cdef Py_ssize_t steps = abs(<Py_ssize_t>distance)
    cdef cnp.ndarray out = numpy.empty_like(codes)
    cdef cnp.ndarray following = numpy.empty(len(codes) if steps > 1 else 0, numpy.int32)
    cdef cnp.ndarray queues = numpy.zeros((size, 3), numpy.int32)
    cdef Plan plan = Plan(<uint32_t*>codes.data, <int32_t*>out.data, <int32_t*>following.data,
                          <Queue*>queues.data, len(codes), size, steps, distance < 0, NULL)
    cdef Job job = job_of(&plan, <Work>follow_all, 1, 1, NULL, 0)
    plan.watch = watch_over(&job)
    run_job(&job)
    return out


cdef int follow_all(const Plan* plan, void* _worker, Py_ssize_t _unit, void* _) noexcept nogil:
    """A queue of one needs no links, and the compiler gives it a loop of its own."""
    if plan.distance == 1:
        follow(plan[0], 1)
    else:
        follow(plan[0], plan.distance)
    return 0


cdef inline void follow(Plan plan, Py_ssize_t distance) noexcept nogil:
    cdef Stretch stretch = Stretch(0, 0)
    cdef Py_ssize_t place, code, i
    while next_stretch(&stretch, plan.count, plan.watch):
        for i in range(stretch.start, stretch.stop):
            place = plan.count - 1 - i if plan.backwards else i
            code = plan.codes[place]
            plan.out[place] = (-1 if code >= plan.groups else
                               join(plan.queues + code, plan.following, <int32_t>place, distance))


cdef inline int32_t join(Queue* queue, int32_t* following, int32_t place,
                         Py_ssize_t distance) noexcept nogil:
    """Returns the place that leaves a full queue, or -1."""
    cdef Queue old = queue[0]
    if distance == 1:
        queue.length, queue.oldest = 1, place
        return old.oldest | (old.length - 1)
    if old.length == 0:
        queue[0] = Queue(1, place, place)
        return -1
    following[old.newest], queue.newest = place, place
    if old.length < distance:
        queue.length += 1
        return -1
    queue.oldest = following[old.oldest]
    return old.oldest
