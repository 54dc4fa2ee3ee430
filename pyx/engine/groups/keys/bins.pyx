# Codes for numbers, by the bins that they fall in.
cimport numpy as cnp

from ....base.reducer cimport *
from ...core.jobs.threads cimport Job, Work, job_of, run_job
from ...core.kernels cimport memory
from ...core.scratch cimport ceil_divide
from .edges cimport measure_bins, read_bins

import numpy

cnp.import_array()

# Some values whose bins are wanted.
cdef struct Search:
    Bins bins
    const double* values
    int32_t* codes
    Py_ssize_t count


def find_bins(cnp.ndarray values not None, cnp.ndarray edges not None, bint right):
    """The bin of each value, or -1."""
    cdef Search search
    read_bins(&search.bins, edges, right)
    measure_bins(&search.bins)
    if values.dtype != numpy.float64 or values.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(values):
        raise TypeError("the values must be a contiguous array of float64")
    cdef cnp.ndarray codes = numpy.empty(len(values), numpy.int32)
    search.values, search.count = <double*>values.data, len(values)
    search.codes = <int32_t*>codes.data
    cdef Job job = job_of(&search, <Work>find_stretch, ceil_divide(search.count, WATCHED_STEPS), 1,
                          NULL, 0)
    job.workers = 1
    run_job(&job)
    return codes


cdef int find_stretch(Search* search, void* _worker, Py_ssize_t task, void* _) noexcept nogil:
    cdef Py_ssize_t first = task * WATCHED_STEPS, outside = search.bins.count, i
    cdef Py_ssize_t count = min(WATCHED_STEPS, search.count - first)
    cdef int32_t* out = search.codes + first
    memory.locate(out, search.values + first, count, &search.bins)
    for i in range(count):
        out[i] = -1 if out[i] == outside else out[i]
    return 0
