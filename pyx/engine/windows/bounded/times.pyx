# Arranges times by group, and checks that those of each group are in order.
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals

from ....base.kernel cimport *
from ....base.simd.vectors cimport prefetch
from ...core.indices cimport data_of
from ...core.jobs.threads cimport TASK_VALUES, Job, Work, job_of, run_job
from ...core.scratch cimport ceil_divide
from .timeline cimport Part, Timeline, moment, moment_at, next_part, read_timeline, times_of

import numpy

cnp.import_array()

cdef struct Inspection:
    Timeline line
    bint has_gap
    uint64_t gap  # what stands for a missing time
    Py_ssize_t row  # the first that is wrong
    bint missing


def deal_times(cnp.ndarray times not None, cnp.ndarray codes not None, cnp.ndarray starts not None):
    """The times of each group in turn. Reading them in their own order is the quicker way."""
    cdef Timeline line
    read_timeline(&line, None, starts)
    cdef cnp.ndarray dealt = numpy.empty(line.rows, times.dtype), cursors = starts.copy()
    cdef const uint64_t* given = times_of(times, len(codes))
    cdef const uint32_t* groups = <uint32_t*>data_of(codes, cnp.NPY_INT32, len(codes))
    cdef uint64_t* out = <uint64_t*>dealt.data
    cdef Py_ssize_t* next_rows = <Py_ssize_t*>cursors.data
    cdef Py_ssize_t i, row
    cdef Stretch part = Stretch(0, 0)
    while next_stretch(&part, len(codes), NULL):
        for i in range(part.start, part.stop):
            if groups[i] < line.groups:
                row = next_rows[groups[i]]
                if row == line.rows:
                    raise ValueError("the codes do not go with the starts of the groups")
                prefetch(out + row + LANES)
                out[row], next_rows[groups[i]] = given[i], row + 1
        PyErr_CheckSignals()
    return dealt


def find_disorder(cnp.ndarray times not None, cnp.ndarray starts not None, gap):
    """None, or a row whose time is wrong, and whether that is missing rather than out of order.

    `gap` is None, or the integer that stands for a missing time. Floats must be finite.
    """
    cdef Inspection inspection
    read_timeline(&inspection.line, times, starts)
    inspection.has_gap, inspection.gap = gap is not None, (gap or 0) % 2 ** 64
    inspection.row = -1
    cdef Job job = job_of(&inspection, <Work>inspect_task,
                          ceil_divide(inspection.line.rows, TASK_VALUES), 1, NULL, 0)
    job.workers = 1  # so that it is the first
    run_job(&job)
    return None if inspection.row < 0 else (inspection.row, inspection.missing)


cdef int inspect_task(Inspection* inspection, void* _worker, Py_ssize_t task,
                      void* _) noexcept nogil:
    cdef Py_ssize_t group = -1
    cdef Part part = Part(0, 0, 0, 0, 0)
    while inspection.row < 0 and next_part(&inspection.line, task, &group, &part):
        if inspection.line.type == FLOAT64:
            inspect_part(inspection, <const double*>inspection.line.times, part)
        else:
            inspect_part(inspection, inspection.line.times, part)
    return 0


cdef inline bint is_missing(const Inspection* inspection, moment time) noexcept nogil:
    if moment is double:
        return not isfinite(time)
    else:
        return inspection.has_gap and time == inspection.gap


cdef inline void inspect_part(Inspection* inspection, const moment* times,
                              Part part) noexcept nogil:
    """A missing time is out of order too, unless it is at an end of its group."""
    cdef Py_ssize_t row = max(part.start, part.first + 1)
    if is_missing(inspection, times[part.first]):
        inspection.row = part.first
    elif is_missing(inspection, times[part.end - 1]):
        inspection.row = part.end - 1
    else:
        while row < part.stop and (moment_at(times, row - 1, part.flip)
                                   <= moment_at(times, row, part.flip)):
            row += 1
        if row >= part.stop:
            return
        inspection.row = row - is_missing(inspection, times[row - 1])
    inspection.missing = is_missing(inspection, times[inspection.row])
