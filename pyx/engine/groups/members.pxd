# The members of each group among some places, in order: a counting sort of the codes.
from ...base.kernel cimport *

ctypedef fused place_t:
    uint32_t
    Py_ssize_t

cdef enum:
    SPARE_STARTS = 3

# Group g has the places `first + order[i]`, for i from starts[g] to starts[g + 1].
cdef struct Members:
    Py_ssize_t first
    uint32_t* order
    uint32_t* starts

# Some members of one group.
cdef struct MemberRun:
    const uint32_t* order
    Py_ssize_t count


cdef inline bint sort_members(place_t* order, place_t* starts, const int32_t* codes,
                              Py_ssize_t count, uint32_t groups, Watch* watch) noexcept nogil:
    """Any code that is not a group's counts as one more group, which comes last.

    `starts` has room for SPARE_STARTS more than the groups. Returns False if it is interrupted.
    """
    cdef place_t* next_places = starts + 1  # each ends as the start of the following group
    cdef uint32_t code
    cdef Stretch counted = Stretch(0, 0), placed = Stretch(0, 0)
    cdef Py_ssize_t i
    if not (touch(starts, groups * sizeof(place_t), PAGE, watch)
            and touch(order, count * sizeof(place_t), PAGE, watch)):
        return False
    memset(starts, 0, (<size_t>groups + SPARE_STARTS) * sizeof(place_t))
    while next_stretch(&counted, count, watch):
        for i in range(counted.start, counted.stop):
            starts[2 + <size_t>min(<uint32_t>codes[i], groups)] += 1
    if counted.stop < count:
        return False
    for i in range(groups):
        starts[i + 2] += starts[i + 1]
    while next_stretch(&placed, count, watch):
        for i in range(placed.start, placed.stop):
            code = min(<uint32_t>codes[i], groups)
            order[next_places[code]] = i
            next_places[code] += 1
    return placed.stop == count


cdef inline MemberRun span_of(Members members, Py_ssize_t group) noexcept nogil:
    return MemberRun(members.order + members.starts[group],
                     members.starts[group + 1] - members.starts[group])
