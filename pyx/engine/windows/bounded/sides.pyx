# Makes the bounds of windows from times and groups. Both come in the order of the rows, and group g
# has the rows from starts[g] to before starts[g + 1]. Its times may rise or fall.
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, UINT64_MAX

from ....base.kernel cimport *
from ....base.simd.vectors cimport bits_double, double_bits, prefetch
from ...core.arrays cimport known_type
from ...core.indices cimport data_of
from ...core.jobs.threads cimport TASK_VALUES, Job, Work, job_of, run_job
from ...core.scratch cimport ceil_divide

import numpy

cnp.import_array()

# A time, made to rise through its group. Integers become unsigned.
ctypedef fused moment:
    uint64_t
    double

cdef struct Timeline:
    const uint64_t* times  # NULL if the rows are only counted
    Type type
    const Py_ssize_t* starts
    Py_ssize_t groups, rows

# The rows of one group that are in a task.
cdef struct Part:
    Py_ssize_t start, stop
    Py_ssize_t first, end  # of the whole group
    uint64_t flip  # the bits that make a moment of a time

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

cdef struct Inspection:
    Timeline line
    bint has_gap
    uint64_t gap  # what stands for a missing time
    Py_ssize_t row  # the first that is wrong
    bint missing


cdef int read_timeline(Timeline* line, cnp.ndarray times, cnp.ndarray starts) except -1:
    line.starts = <Py_ssize_t*>data_of(starts, cnp.NPY_INTP, len(starts))
    if starts[0] != 0 or (starts[1:] < starts[:len(starts) - 1]).any():
        raise ValueError("the starts of the groups must ascend from 0")
    line.groups, line.rows, line.times = len(starts) - 1, starts[len(starts) - 1], NULL
    if line.rows > INT32_MAX:
        raise ValueError(f"windows by time or in groups take at most {INT32_MAX} rows")
    if times is not None:
        line.times, line.type = times_of(times, line.rows), known_type(times.descr)
    return 0


cdef uint64_t* times_of(cnp.ndarray times, Py_ssize_t count) except NULL:
    if known_type(times.descr) != FLOAT64 and not among(known_type(times.descr), WIDE_INTEGERS):
        raise TypeError("the times must be numbers of 64 bits")
    return <uint64_t*>data_of(times, times.descr.type_num, count)


cdef inline Py_ssize_t group_at(const Timeline* line, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t low = 0, high = line.groups
    while high - low > 1:
        if line.starts[(low + high) >> 1] <= row:
            low = (low + high) >> 1
        else:
            high = (low + high) >> 1
    return low


cdef inline bint next_part(const Timeline* line, Py_ssize_t task, Py_ssize_t* group,
                           Part* part) noexcept nogil:
    """Whether the task has rows of another group. `group` starts as -1."""
    cdef Py_ssize_t start = task * TASK_VALUES, stop = min(start + TASK_VALUES, line.rows)
    cdef uint64_t top = <uint64_t>1 << 63
    if group[0] >= 0 and part.stop == stop:
        return False
    group[0] = group_at(line, start) if group[0] < 0 else group[0] + 1
    if line.starts[group[0]] == line.starts[group[0] + 1]:
        group[0] = group_at(line, line.starts[group[0]])
    part.first, part.end = line.starts[group[0]], line.starts[group[0] + 1]
    part.start, part.stop = max(part.first, start), min(part.end, stop)
    if line.times == NULL:
        return True
    if line.type == FLOAT64:
        part.flip = top * ((<double*>line.times)[part.end - 1] < (<double*>line.times)[part.first])
    else:
        part.flip = top * (line.type == INT64)
        if line.times[part.end - 1] ^ part.flip < line.times[part.first] ^ part.flip:
            part.flip = ~part.flip
    return True


cdef inline moment moment_at(const moment* times, Py_ssize_t row, uint64_t flip) noexcept nogil:
    cdef uint64_t word
    cdef moment found
    memcpy(&word, times + row, 8)
    word ^= flip
    memcpy(&found, &word, 8)
    return found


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
