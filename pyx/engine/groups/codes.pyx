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


def narrow_codes(cnp.ndarray labels not None, int32_t size):
    """A checked copy."""
    if labels.dtype != numpy.int64 or labels.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(labels):
        raise TypeError("the labels must be a contiguous array of int64")
    cdef cnp.ndarray codes = numpy.empty(len(labels), numpy.int32)
    cdef const int64_t* given = <int64_t*>labels.data
    cdef int32_t* out = <int32_t*>codes.data
    cdef Py_ssize_t count = len(labels), i
    cdef int64_t beyond = 0
    with nogil:
        for i in range(count):  # by bits, which any CPU can do in vectors
            out[i] = <int32_t>(given[i] | given[i] >> 63)
            beyond |= (<int64_t>size - 1 - given[i]) & ~given[i]
    if beyond < 0:
        raise ValueError(f"a code is {labels.max()}, but size is {size}")
    return codes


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
