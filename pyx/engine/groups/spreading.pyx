# From a result for each group back to the labels.
cimport numpy as cnp

from ...base.kernel cimport *
from ..core.jobs.threads cimport TASK_VALUES, Job, Work, job_of, run_job
from ..core.scratch cimport ceil_divide

import numpy

cnp.import_array()

cdef struct Plan:
    const char* results
    const char* gap
    const uint32_t* codes
    char* out
    Py_ssize_t groups, count
    Py_ssize_t width  # the bytes of one group's results in one series
    Py_ssize_t stretch, stretches


def spread_groups(cnp.ndarray results not None, cnp.ndarray codes not None, gap):
    """As `results.take(codes, 1)`, for three axes. A code that is out of range takes the gap."""
    if results.ndim != 3 or not cnp.PyArray_IS_C_CONTIGUOUS(results) or results.dtype.hasobject:
        raise TypeError("the results must be contiguous, with three axes and no objects")
    if codes.dtype != numpy.int32 or codes.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(codes):
        raise TypeError("the codes must be a contiguous array of int32")
    cdef Py_ssize_t series = results.shape[0], width = results.shape[2] * results.itemsize
    cdef cnp.ndarray out = numpy.empty((series, len(codes), results.shape[2]), results.dtype)
    if not out.nbytes:
        return out
    cdef Py_ssize_t stretch = min(ceil_divide(8 * TASK_VALUES, max(width, 8)), len(codes))
    cdef cnp.ndarray gaps = numpy.full(results.shape[2], gap, results.dtype)
    cdef Plan plan = Plan(results.data, gaps.data, <uint32_t*>codes.data, out.data,
                          results.shape[1], len(codes), width, stretch,
                          ceil_divide(len(codes), stretch))
    cdef Job job = job_of(&plan, <Work>spread_stretch, series * plan.stretches,
                          ceil_divide(8 * TASK_VALUES, stretch * max(width, 8)), NULL, 0)
    run_job(&job)
    return out


cdef int spread_stretch(const Plan* plan, void* _worker, Py_ssize_t unit, void* _) noexcept nogil:
    """The compiler turns a copy of a constant width into one move."""
    if plan.width == 8:
        copy_rows(plan, unit, 8)
    elif plan.width == 4:
        copy_rows(plan, unit, 4)
    elif plan.width == 2:
        copy_rows(plan, unit, 2)
    elif plan.width == 1:
        copy_rows(plan, unit, 1)
    else:
        copy_rows(plan, unit, plan.width)
    return 0


cdef inline void copy_rows(const Plan* plan, Py_ssize_t unit, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t series = unit // plan.stretches, first = unit % plan.stretches * plan.stretch
    cdef const char* results = plan.results + series * plan.groups * width
    cdef const uint32_t* codes = plan.codes
    cdef char* out = plan.out + series * plan.count * width
    cdef const char* gap = plan.gap
    cdef Py_ssize_t groups = plan.groups, i
    for i in range(first, min(first + plan.stretch, plan.count)):
        memcpy(out + i * width, results + codes[i] * width if codes[i] < groups else gap, width)
