# A place in a set of bits, which follows one rank as the members change.
from ..keys cimport *

cdef struct Cursor:
    size_t number
    Py_ssize_t below  # the members before it


cdef inline bint step_in_word(const uint64_t* words, Cursor* cursor,
                              Py_ssize_t rank) noexcept nogil:
    """To the member of a rank, if that is beside it in its word. No branch asks on which side."""
    cdef size_t bit = cursor.number % 64, step = rank - cursor.below + 1
    cdef uint64_t word = words[cursor.number // 64]
    cdef uint64_t after = word >> bit << bit, before = word ^ after
    cdef uint64_t[3] choices
    choices[0] = before & <uint64_t>1 << (63 - leading_zeros(before | 1))
    choices[1], choices[2] = after, after & (after - 1)
    if step >= 3 or not choices[step]:
        return False
    cursor.number, cursor.below = cursor.number + trailing_zeros(choices[step]) - bit, rank
    return True
