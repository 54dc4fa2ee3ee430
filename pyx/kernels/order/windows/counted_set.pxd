# A set of small whole numbers with repeats, which knows how many are distinct and, with a
# tournament over their counts, which is the smallest of the commonest.
from ..keys cimport *

cdef enum:
    NUMBER_BITS = 32

# A score has a count in its high bits, and in the low ones what makes the smaller number win.
cdef struct CountedSet:
    size_t leaves  # the score of number n is at leaves + n
    int64_t* scores  # node n has the better of nodes 2n and 2n + 1. Node 0 counts the distinct
    bint plays  # whether the tournament is kept


cdef inline CountedSet empty_counted_set(void* memory, size_t length, bint plays,
                                         Watch* watch) noexcept nogil:
    """It takes 16 bytes for each number. It has no leaves if it is interrupted."""
    cdef CountedSet members = CountedSet(length, <int64_t*>memory, plays)
    cdef size_t i
    for i in range(length):
        members.scores[i], members.scores[length + i] = 0, ~<uint32_t>i
        if interrupted_at(watch, i):
            members.leaves = 0
            break
    return members


cdef inline void recount(CountedSet members, size_t number, int64_t change) noexcept nogil:
    cdef size_t node = members.leaves + number
    cdef int64_t former = members.scores[node], score = former + change * (1LL << NUMBER_BITS)
    members.scores[0] += (score >> NUMBER_BITS != 0) - (former >> NUMBER_BITS != 0)
    members.scores[node] = score
    while members.plays and node > 1:
        score, node = max(score, members.scores[node ^ 1]), node // 2
        members.scores[node] = score


cdef inline Py_ssize_t distinct_members(CountedSet members) noexcept nogil:
    return members.scores[0]


cdef inline size_t commonest_member(CountedSet members) noexcept nogil:
    """There must be one."""
    return ~<uint32_t>members.scores[1]
