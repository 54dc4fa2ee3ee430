# The rank of each value in its line, from 1 on.
from ..order.keys cimport *

cdef enum:  # the options
    SHARE  # how far through a run of equal values their rank is, from 0 to 1
    IN_ORDER  # equal values get successive ranks
    DESCENDING
    AS_FRACTION  # of the greatest rank that there could be
    GAP_RANKS

cdef enum:  # what that last one says: gaps have no rank, or the first ones, or the last
    NOWHERE, FIRST, LAST

# How many values of its line are less than one of each lane, and at most it, in each of its words.
cdef struct Standing:
    int32_t[STRIP_WORDS] less, at_most


cdef inline double first_rank(double before, double size, double share) noexcept nogil:
    """That of a run of equal values, which takes up some ranks after those before it."""
    return before + 1 + share * (size - 1)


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
        rank = first_rank(edge - size if descending else edge, size, share)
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


cdef void rank_strip(const LineKernel* kernel, const Strip* strip, const Room* room,
                     Number* results, Py_ssize_t pitch) noexcept nogil:
    if strip.type == FLOAT32:
        compare_rows(kernel, <const float*>strip.keys, strip.rows, results, pitch)
    elif strip.type == FLOAT64:
        compare_rows(kernel, <const double*>strip.keys, strip.rows, results, pitch)
    else:
        compare_rows(kernel, <const int64_t*>strip.keys, strip.rows, results, pitch)


cdef inline void compare_rows(const LineKernel* kernel, const key* keys, Py_ssize_t rows,
                              Number* results, Py_ssize_t pitch) noexcept nogil:
    """No sort is needed: each value is compared with all the others, in every lane at once."""
    cdef int packing = packing_of(keys), parts = STRIP // sizeof(vec), words = sizeof(key) // 4
    cdef bint descending = kernel.options[DESCENDING] != 0, skipna = kernel.skipna
    cdef bint as_fraction = kernel.options[AS_FRACTION] != 0
    cdef double share = kernel.options[SHARE], step = kernel.options[IN_ORDER], rank
    cdef int32_t[STRIP_WORDS] counts
    cdef Standing[2] found  # among the earlier rows, and among all
    cdef const vec* strip = <const vec*>keys
    cdef vec x, count
    cdef int32_t less, equal, earlier, values
    cdef Py_ssize_t row
    cdef int part, lane
    for part in range(parts):
        count = splat(0)
        for row in range(rows):
            x = strip[row * parts + part]
            count = packed_count(count, packed_at_most(x, x, packing))
        store(counts + part * 2 * WIDTH, count)
    for row in range(rows):
        compare_row(found, strip, row, rows, packing)
        for lane in range(STRIP_WORDS // words):
            less, values = found[1].less[lane * words], counts[lane * words]
            equal = found[1].at_most[lane * words] - less
            earlier = found[0].at_most[lane * words] - found[0].less[lane * words]
            rank = first_rank(values - less - equal if descending else less, equal, share)
            rank = (rank + step * earlier) / values if as_fraction else rank + step * earlier
            results[row * pitch + lane].real = (
                rank if (equal > 0) & (skipna | (values == rows)) else NAN)


cdef inline void compare_row(Standing* found, const vec* strip, Py_ssize_t row, Py_ssize_t rows,
                             int packing) noexcept nogil:
    cdef int parts = STRIP // sizeof(vec), part, half
    cdef vec x, other, less, at_most
    cdef Py_ssize_t i
    for part in range(parts):
        x, less, at_most = strip[row * parts + part], splat(0), splat(0)
        for half in range(2):
            for i in range(row if half else 0, rows if half else row):
                other = strip[i * parts + part]
                less = packed_count(less, packed_less(other, x, packing))
                at_most = packed_count(at_most, packed_at_most(other, x, packing))
            store(found[half].less + part * 2 * WIDTH, less)
            store(found[half].at_most + part * 2 * WIDTH, at_most)


SORTING = {"line": entry(<void*>rank_line), "pile": entry(<void*>rank_pile), "options": 5,
           "takes": PLACES | GAPS, "outputs": lambda kernel, length: length, "spares": 0}
KERNELS = {
    "ranks": SORTING | {"unsorted": entry(<void*>rank_strip)},
    "ranks_with_gaps": SORTING,  # which is for any GAP_RANKS
    "dense_ranks": SORTING | {"takes": PLACES | GAPS | DISTINCT},
}
