# Fills gaps with a constant. It has no branch, on which numpy.where spends most of its time.
cimport numpy as cnp

from ...base.kernel cimport *
from ..core.jobs.threads cimport TASK_VALUES, Job, Work, job_of, run_job
from ..core.scratch cimport ceil_divide

import numpy

cnp.import_array()

ctypedef fused real:
    float
    double

cdef struct Plan:
    const char* values
    const char* constants
    char* out
    Py_ssize_t length, size, stretches  # of a series, of a value, and in a series


def fill_constants(cnp.ndarray values not None, cnp.ndarray constants not None):
    """A copy of some series, one to a row, in which each has its own constant in place of NaN."""
    if (values.dtype not in (numpy.float32, numpy.float64) or values.ndim != 2
            or not cnp.PyArray_ISCARRAY_RO(values)):
        raise TypeError("the values must be contiguous float32 or float64, with two axes")
    if (constants.dtype != values.dtype or numpy.shape(constants) != (len(values),)
            or not cnp.PyArray_ISCARRAY_RO(constants)):
        raise TypeError("the constants must be contiguous, with one of that dtype for each series")
    cdef cnp.ndarray out = numpy.empty_like(values)
    cdef Py_ssize_t length = values.shape[1], stretches = ceil_divide(length, TASK_VALUES)
    cdef Plan plan = Plan(values.data, constants.data, out.data, length, values.itemsize, stretches)
    cdef Job job = job_of(&plan, <Work>fill_stretch, len(values) * stretches,
                          ceil_divide(TASK_VALUES, max(length, 1)), NULL, 0)
    if out.size:
        run_job(&job)
    return out


cdef int fill_stretch(const Plan* plan, void* _worker, Py_ssize_t unit, void* _) noexcept nogil:
    cdef Py_ssize_t series = unit // plan.stretches, first = unit % plan.stretches * TASK_VALUES
    cdef Py_ssize_t start = series * plan.length + first
    cdef Py_ssize_t count = min(<Py_ssize_t>TASK_VALUES, plan.length - first)
    if plan.size == 8:
        fill_row(<double*>plan.out + start, <const double*>plan.values + start, count,
                 (<const double*>plan.constants)[series])
    else:
        fill_row(<float*>plan.out + start, <const float*>plan.values + start, count,
                 (<const float*>plan.constants)[series])
    return 0


cdef inline void fill_row(real* out, const real* x, Py_ssize_t count, real constant) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        out[i] = x[i] if x[i] == x[i] else constant
