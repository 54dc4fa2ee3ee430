# The members of each group, in order: a counting sort of all the places by their codes.
from ...base.kernel cimport *
from ...base.simd.vectors cimport prefetch
from ..core.jobs.threads cimport Job, Work, job_of, run_job, watch_over
from ..core.scratch cimport Scratch

cdef enum:
    SPARE_STARTS = 3

# Group g has the places from places[starts[g]] to before places[starts[g + 1]].
cdef struct Members:
    Py_ssize_t* places
    Py_ssize_t* starts  # with room for SPARE_STARTS more than the groups

cdef struct Sorting:
    Members members
    const int32_t* codes
    Py_ssize_t count, groups
    Watch* watch


cdef inline Py_ssize_t count_members(Members members, Py_ssize_t group) noexcept nogil:
    return members.starts[group + 1] - members.starts[group]


cdef inline Scratch sort_members(Members* members, const int32_t* codes, Py_ssize_t count,
                                 int32_t groups):
    """Returns their memory. Any code that is not a group's counts as one more, last, group."""
    cdef Scratch memory = Scratch(sizeof(Py_ssize_t) * (count + groups + SPARE_STARTS))
    cdef Sorting sorting
    cdef Job job = job_of(&sorting, <Work>sort_codes, 1, 1, NULL, 0)
    members[0] = Members(<Py_ssize_t*>memory.data, <Py_ssize_t*>memory.data + count)
    sorting = Sorting(members[0], codes, count, groups, watch_over(&job))
    run_job(&job)
    return memory


cdef inline int sort_codes(const Sorting* sorting, void* _worker, Py_ssize_t _unit,
                           void* _) noexcept nogil:
    cdef Py_ssize_t* places = sorting.members.places
    cdef Py_ssize_t* next_places = sorting.members.starts + 1  # each ends as the following start
    cdef const int32_t* codes = sorting.codes
    cdef uint32_t groups = sorting.groups, code
    cdef Stretch counted = Stretch(0, 0), placed = Stretch(0, 0)
    cdef Py_ssize_t place, i
    cdef bint far = groups > 1 << 12  # the places to write next are not all in the cache
    if not (fill(sorting.members.starts, 0, (sorting.groups + SPARE_STARTS) * sizeof(Py_ssize_t),
                 sorting.watch)
            and touch(places, sorting.count * sizeof(Py_ssize_t), PAGE, sorting.watch)):
        return 0
    while next_stretch(&counted, sorting.count, sorting.watch):
        for i in range(counted.start, counted.stop):
            next_places[1 + <size_t>min(<uint32_t>codes[i], groups)] += 1
    for i in range(groups):
        next_places[i + 1] += next_places[i]
    while counted.stop == sorting.count and next_stretch(&placed, sorting.count, sorting.watch):
        for i in range(placed.start, placed.stop):
            if far and i + 32 < placed.stop:
                prefetch(next_places + min(<uint32_t>codes[i + 32], groups))
                prefetch(places + next_places[min(<uint32_t>codes[i + 16], groups)])
            code = min(<uint32_t>codes[i], groups)
            place = next_places[code]
            prefetch(places + place + LINE // sizeof(Py_ssize_t))
            places[place], next_places[code] = i, place + 1
    return 0
