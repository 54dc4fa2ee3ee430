# A value's code is the number of its group, or -1.
cimport numpy as cnp

from ...base.kernel cimport *
from ..core.jobs.threads cimport Job, Work, job_of, run_job, watch_over
from .members cimport SPARE_STARTS, sort_members

import numpy

cnp.import_array()

cdef struct Sorting:
    const int32_t* codes
    Py_ssize_t count, groups
    Py_ssize_t* places
    Py_ssize_t* starts
    Watch* watch


def find_members(cnp.ndarray codes not None, int32_t size):
    """The places of the codes, one group's after another's, and the bounds of each group in those.

    A code that is negative or too large is no group's, and its place comes after the last bound.
    """
    if codes.dtype != numpy.int32 or codes.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(codes):
        raise TypeError("the codes must be a contiguous array of int32")
    if size < 0:
        raise ValueError(f"there cannot be {size} groups")
    cdef cnp.ndarray places = numpy.empty(len(codes), numpy.intp)
    cdef cnp.ndarray starts = numpy.empty(<Py_ssize_t>size + SPARE_STARTS, numpy.intp)
    cdef Sorting sorting
    cdef Job job = job_of(&sorting, <Work>sort_codes, 1, 1, NULL, 0)
    sorting = Sorting(<int32_t*>codes.data, len(codes), size, <Py_ssize_t*>places.data,
                      <Py_ssize_t*>starts.data, watch_over(&job))
    run_job(&job)
    return places, starts[:sorting.groups + 1]


cdef int sort_codes(Sorting* sorting, void* _worker, Py_ssize_t _unit, void* _) noexcept nogil:
    sort_members(sorting.places, sorting.starts, sorting.codes, sorting.count, sorting.groups,
                 sorting.watch)
    return 0
