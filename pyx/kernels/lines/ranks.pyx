# The rank of each value in its line, from 1 on.
from ...base.line cimport *

cdef enum:  # the options
    SHARE  # how far through a run of equal values their rank is, from 0 to 1
    IN_ORDER  # equal values get successive ranks
    DESCENDING
    AS_FRACTION  # of the greatest rank that there could be
    GAP_RANKS

cdef enum:  # what that last one says: gaps have no rank, or the first ones, or the last
    NOWHERE, FIRST, LAST


cdef inline void give(Number* results, Py_ssize_t pitch, Item item, double rank,
                      double scale) noexcept nogil:
    results[<Py_ssize_t>item.tag * pitch].real = rank if scale == 1 else rank / scale


cdef void rank_pile(const LineKernel* kernel, const Pile* pile, Number* results, Py_ssize_t pitch,
                    Watch* watch) noexcept nogil:
    """A run of equal values takes up as many ranks as it has values, or if they are dense, one."""
    cdef const Item* items = pile.items
    cdef bint dense = kernel.takes & DISTINCT, as_fraction = kernel.options[AS_FRACTION] != 0
    cdef bint descending = kernel.options[DESCENDING] != 0 and not pile.of_gaps
    cdef int gap_ranks = <int>kernel.options[GAP_RANKS]
    cdef Py_ssize_t count = pile.count, start = 0, stop, size, i
    cdef double share = kernel.options[SHARE], step = kernel.options[IN_ORDER], rank
    cdef double values = pile.whole.distinct if dense else pile.whole.keys
    cdef double before = pile.before.distinct if dense else pile.before.keys
    cdef double gaps = 0 if gap_ranks == NOWHERE else min(pile.gaps, 1) if dense else pile.gaps
    cdef double edge = values - before if descending else before  # of the ranks given so far
    if pile.of_gaps:
        edge = NAN if gap_ranks == NOWHERE else values if gap_ranks == LAST else 0
    elif gap_ranks == FIRST:
        edge += gaps
    cdef double direction = -1 if descending else 1, scale = values + gaps if as_fraction else 1
    cdef Py_ssize_t limit
    while start < count:
        limit, rank = min(start | (WATCHED_STEPS - 1), count - 1), edge + (not descending)
        while start < limit and items[start].ordinal != items[start + 1].ordinal:
            give(results, pitch, items[start], rank, scale)
            start, rank = start + 1, rank + direction
        edge, stop = rank - (not descending), start + 1
        while stop < count and items[stop].ordinal == items[start].ordinal:
            stop += 1
        size = 1 if dense else stop - start
        rank = (edge - size if descending else edge) + 1 + share * (size - 1)
        for i in range(start, stop):
            give(results, pitch, items[i], rank, scale)
            rank += step
            if interrupted_at(watch, i):
                return
        start, edge = stop, edge + direction * size


cdef int rank_line(const LineKernel* kernel, const Line* line, const Room* room, Number* results,
                   Py_ssize_t pitch) noexcept nogil:
    """The line is one pile, and its gaps another."""
    if line.nans and not kernel.skipna:
        give_nothing(kernel, results, pitch)
        return 0
    cdef Pile pile
    pile.items = room.sort(line, room)
    if pile.items == NULL:
        return 0
    pile.count, pile.of_gaps, pile.gaps = line.count, False, kernel.outputs - line.count
    pile.before = Tally(0, 0)
    pile.whole = Tally(line.count,
                       count_distinct(pile.items, line.count) if kernel.takes & DISTINCT else 0)
    rank_pile(kernel, &pile, results, pitch, room.watch)
    if pile.gaps and list_gaps(room.items, line, 0, kernel.outputs, room.watch):
        pile.items = room.items
        pile.count, pile.of_gaps = pile.gaps, True
        rank_pile(kernel, &pile, results, pitch, room.watch)
    return 0


KERNELS = {
    name: {"line": entry(<void*>rank_line), "pile": entry(<void*>rank_pile), "options": 5,
           "takes": PLACES | GAPS | more, "outputs": lambda kernel, length: length, "spares": 0}
    for name, more in [("ranks", 0), ("dense_ranks", DISTINCT)]
}
