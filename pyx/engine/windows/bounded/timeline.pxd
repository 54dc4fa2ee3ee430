# Reads times and groups. Both come in the order of the rows, and group g has the rows from
# starts[g] to before starts[g + 1]. Its times may rise or fall.
cimport numpy as cnp
from libc.stdint cimport INT32_MAX

from ....base.kernel cimport *
from ...core.arrays cimport known_type
from ...core.indices cimport data_of
from ...core.jobs.threads cimport TASK_VALUES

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


cdef inline int read_timeline(Timeline* line, cnp.ndarray times, cnp.ndarray starts) except -1:
    line.starts = <Py_ssize_t*>data_of(starts, cnp.NPY_INTP, len(starts))
    if starts[0] != 0 or (starts[1:] < starts[:len(starts) - 1]).any():
        raise ValueError("the starts of the groups must ascend from 0")
    line.groups, line.rows, line.times = len(starts) - 1, starts[len(starts) - 1], NULL
    if line.rows > INT32_MAX:
        raise ValueError(f"windows by time or in groups take at most {INT32_MAX} rows")
    if times is not None:
        line.times, line.type = times_of(times, line.rows), known_type(times.descr)
    return 0


cdef inline uint64_t* times_of(cnp.ndarray times, Py_ssize_t count) except NULL:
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
