# The part of line.pxd by which threads share a long line, in piles that are ranges of its keys.
from .kernel cimport *

cdef struct Item:
    int64_t ordinal  # of a key; see kernels/order/keys.pxd
    double tag

cdef struct Tally:
    Py_ssize_t keys, distinct

# All of a line's keys within some range, sorted, with their places as tags. Or all its gaps.
cdef struct Pile:
    const Item* items
    Py_ssize_t count
    bint of_gaps  # which are in order, and have equal ordinals
    Tally before, whole  # of the piles with smaller keys, and of the line. Neither counts gaps
    Py_ssize_t gaps  # of the line

cdef struct Census:
    Py_ssize_t distinct  # keys
    int64_t most, mode  # how often the commonest occur, and the ordinal of the least of those
    Py_ssize_t nans

# The keys of a line that are in one pile.
cdef struct Share:
    uint32_t start, count


cdef inline Py_ssize_t count_distinct(const Item* items, Py_ssize_t count) noexcept nogil:
    """Of sorted items."""
    cdef Py_ssize_t distinct = count > 0, i
    for i in range(1, count):
        distinct += items[i].ordinal != items[i - 1].ordinal
    return distinct


cdef inline bint has_one_key(const int64_t* edges) noexcept nogil:
    """The pile from the first of these ordinals to below the second."""
    return edges[0] < edges[1] and edges[0] + 1 == edges[1]
