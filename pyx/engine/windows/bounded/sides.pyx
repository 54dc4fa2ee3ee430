# Makes the bounds of windows from times and groups.
cimport numpy as cnp
from libc.stdint cimport INT32_MAX, UINT64_MAX

from ....base.kernel cimport *
from ....base.simd.vectors cimport bits_double, double_bits
from ...core.jobs.threads cimport TASK_VALUES, Job, Work, job_of, run_job
from ...core.scratch cimport ceil_divide
from .timeline cimport Part, Timeline, moment, moment_at, next_part, read_timeline

import numpy

cnp.import_array()

# A window's edge is the first row that is not before a bound: its own row's time and an offset.
cdef struct Search:
    Timeline line
    int32_t* sides
    bint is_after
    Py_ssize_t count  # the offset, if the rows are only counted
    bint backwards  # the sign of an integer offset
    uint64_t ticks
    double offset
    bint inclusive  # a time at the bound counts as before it


def find_sides(cnp.ndarray times, cnp.ndarray starts not None, offset, bint inclusive,
               bint is_after):
    """One side of each window, whose edge is the first row that is not before the bound.

    The bound is the row's own time, or with no times its number, and the offset. That is a float
    for times that are, and only then may it be `inclusive`.
    """
    cdef Search search
    read_timeline(&search.line, times, starts)
    cdef cnp.ndarray sides = numpy.empty(search.line.rows, numpy.int32)
    search.sides, search.is_after, search.inclusive = <int32_t*>sides.data, is_after, inclusive
    if times is not None and search.line.type == FLOAT64:
        search.offset = offset
    elif times is not None and abs(offset) <= UINT64_MAX:
        search.backwards, search.ticks = offset < 0, abs(offset)
    else:  # a longer span than that has all the rows
        search.line.times, search.count = NULL, min(max(offset, -INT32_MAX), INT32_MAX)
    cdef Job job = job_of(&search, <Work>search_task, ceil_divide(search.line.rows, TASK_VALUES), 1,
                          NULL, 0)
    run_job(&job)
    return sides


cdef int search_task(const Search* given, void* _worker, Py_ssize_t task, void* _) noexcept nogil:
    cdef Search search = given[0]
    cdef Py_ssize_t group = -1, row
    cdef Part part = Part(0, 0, 0, 0, 0)
    while next_part(&search.line, task, &group, &part):
        if search.line.times == NULL:
            for row in range(part.start, part.stop):
                set_edge(&search, row, min(max(row + search.count, part.first), part.end))
        elif search.line.type == FLOAT64:
            search_part(&search, <const double*>search.line.times, part)
        else:
            search_part(&search, search.line.times, part)
    return 0


cdef inline void set_edge(const Search* search, Py_ssize_t row, Py_ssize_t edge) noexcept nogil:
    search.sides[row] = edge - 1 - row if search.is_after else row - edge


cdef inline bint find_bound(const Search* search, moment own, moment* bound) noexcept nogil:
    """The least moment that is not before the exact bound. Returns whether there is one."""
    cdef double gained, error
    if moment is double:
        bound[0] = own + search.offset
        gained = bound[0] - own
        error = (own - (bound[0] - gained)) + (search.offset - gained)
        bound[0] = next_above(bound[0], (error > 0) | ((error == 0) & search.inclusive))
        return True
    else:
        bound[0] = own - min(own, search.ticks) if search.backwards else own + search.ticks
        return search.backwards or bound[0] >= own


cdef inline double next_above(double x, int64_t steps) noexcept nogil:
    """By 0 steps or 1, with no branch to mispredict. Adding 0 takes the sign off a zero."""
    cdef int64_t word = double_bits(x + 0.0)
    return bits_double(word + steps * (word >> 63 | 1))


cdef inline void search_part(const Search* search, const moment* times, Part part) noexcept nogil:
    """Each edge waits for the last one, so the two halves of a long part take turns."""
    cdef Py_ssize_t half = (part.stop - part.start) // 2 if part.stop - part.start > 64 else 0
    cdef Py_ssize_t early = part.first, late = part.first, row
    for row in range(part.start, part.start + half):
        early = find_edge(search, times, part, row, early)
        late = find_edge(search, times, part, row + half, late)
    for row in range(part.start + 2 * half, part.stop):
        late = find_edge(search, times, part, row, late)


cdef inline Py_ssize_t find_edge(const Search* search, const moment* times, Part part,
                                 Py_ssize_t row, Py_ssize_t edge) noexcept nogil:
    """From an earlier one, in a few steps at once, so that the CPU has no branch to mispredict."""
    cdef Py_ssize_t steps = 4, i
    cdef moment bound
    if unlikely(not find_bound(search, moment_at(times, row, part.flip), &bound)):
        edge = part.end
    if edge + 4 <= part.end:
        steps = 0
        for i in range(4):
            steps += moment_at(times, edge + i, part.flip) < bound
        edge += steps
    if unlikely(steps == 4):
        edge = leap(times, part, edge, bound)
    set_edge(search, row, edge)
    return edge


cdef inline Py_ssize_t leap(const moment* times, Part part, Py_ssize_t edge,
                            moment bound) noexcept nogil:
    """To the first row from `edge` on that is not before the bound, in logarithmic time."""
    cdef Py_ssize_t step = 1
    while edge + step <= part.end and moment_at(times, edge + step - 1, part.flip) < bound:
        edge, step = edge + step, 2 * step
    while step > 1:
        step >>= 1
        if edge + step <= part.end and moment_at(times, edge + step - 1, part.flip) < bound:
            edge += step
    return edge
