# A set of small whole numbers that finds the member before or after any number, in logarithmic
# time. It keeps no counts, and so changes more quickly than a RankedSet.
#
# It is a tree of bits. Number x has the bit `length + x`, and bit n says that word n is not zero.
from ..keys cimport *
from .cursors cimport Cursor, step_in_word

cdef struct SteppedSet:
    size_t length
    uint64_t* words


cdef inline SteppedSet empty_stepped_set(void* memory, size_t length) noexcept nogil:
    """For numbers below a power of two from 64. It takes 2 bits for each."""
    return SteppedSet(length, <uint64_t*>memset(memory, 0, length // 4))


cdef inline void flip(SteppedSet members, size_t number) noexcept nogil:
    """Adds or removes it."""
    cdef size_t bit = members.length + number
    cdef uint64_t old, new
    while True:
        old = members.words[bit // 64]
        members.words[bit // 64] = new = old ^ <uint64_t>1 << bit % 64
        if not unlikely(old & new == 0) or bit < 128:  # the top of the tree is word 0 or 1
            return
        bit //= 64


cdef inline size_t member_from(SteppedSet members, size_t number) noexcept nogil:
    """The first that is at least the number. There must be one."""
    cdef size_t bit = members.length + number
    while not members.words[bit // 64] >> bit % 64:
        bit = bit // 64 + 1
    bit += trailing_zeros(members.words[bit // 64] >> bit % 64)
    while bit < members.length:
        bit = 64 * bit + trailing_zeros(members.words[bit])
    return bit - members.length


cdef inline size_t member_before(SteppedSet members, size_t number) noexcept nogil:
    """There must be one."""
    cdef size_t bit = members.length + number - 1
    while not members.words[bit // 64] << (63 - bit % 64):
        bit = bit // 64 - 1
    bit -= leading_zeros(members.words[bit // 64] << (63 - bit % 64))
    while bit < members.length:
        bit = 64 * bit + 63 - leading_zeros(members.words[bit])
    return bit - members.length


cdef inline bint step_to(SteppedSet members, Cursor* cursor, Py_ssize_t rank,
                         Watch* watch) noexcept nogil:
    """To the member of a rank, through all those between. Returns False if it is interrupted."""
    if step_in_word(members.words + members.length // 64, cursor, rank):
        return True
    if cursor.below <= rank:
        cursor.number = member_from(members, cursor.number)
    while cursor.below != rank:
        if cursor.below < rank:
            cursor[0] = Cursor(member_from(members, cursor.number + 1), cursor.below + 1)
        else:
            cursor[0] = Cursor(member_before(members, cursor.number), cursor.below - 1)
        if interrupted_at(watch, llabs(rank - cursor.below)):
            return False
    return True
