# The members of each group among some places, in order: a counting sort of the codes.
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

# Group g has the places `first + order[i]`, for i from starts[g] to starts[g + 1].
cdef struct Members:
    Py_ssize_t first
    uint32_t* order
    uint32_t* starts

# Some members of one group.
cdef struct Span:
    const uint32_t* order
    Py_ssize_t count


cdef inline Py_ssize_t starts_size(Py_ssize_t groups) noexcept nogil:
    return (groups + 3) * sizeof(uint32_t)


cdef inline void sort_members(Members members, const int32_t* codes, Py_ssize_t count,
                              uint32_t groups) noexcept nogil:
    """Any code that is not a group's counts as one more group, which comes last."""
    cdef uint32_t* starts = members.starts
    cdef uint32_t* next_places = starts + 1  # each ends as the start of the following group
    cdef uint32_t code
    cdef Py_ssize_t i
    codes += members.first
    memset(starts, 0, starts_size(groups))
    for i in range(count):
        starts[2 + <size_t>min(<uint32_t>codes[i], groups)] += 1
    for i in range(groups):
        starts[i + 2] += starts[i + 1]
    for i in range(count):
        code = min(<uint32_t>codes[i], groups)
        members.order[next_places[code]] = i
        next_places[code] += 1


cdef inline Span span_of(Members members, Py_ssize_t group) noexcept nogil:
    return Span(members.order + members.starts[group],
                members.starts[group + 1] - members.starts[group])
