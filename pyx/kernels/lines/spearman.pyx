# Spearman's correlation of a line's keys with its tags, which it overwrites.
#
# A value's score is the number of values below it less the number above. That is twice its mean
# rank less the count plus 1, so scores are whole, their mean is 0, and all their sums are exact.
from libc.math cimport sqrt as square_root

from ..order.keys cimport *

cdef extern from *:
    ctypedef long long int128 "__int128_t"

# What the bits of the tags are. This is the option of "spearman".
cdef enum Tags:
    DOUBLES, SIGNED_BITS, UNSIGNED_BITS

cdef enum:
    FEW = 8 * WIDTH  # pairs, for which it is quicker to compare each with each than to sort

# Of the products of scores.
cdef struct Totals:
    int128 xx, xy, yy


cdef inline double correlation_of(Totals totals) noexcept nogil:
    if totals.xx == 0 or totals.yy == 0:
        return NAN
    cdef double ratio = <double>totals.xy / square_root(<double>totals.xx * <double>totals.yy)
    return min(max(ratio, -1.0), 1.0)


cdef int of_values(const LineKernel* kernel, const Line* line, const Room* room, Number* results,
                   Py_ssize_t _pitch) noexcept nogil:
    cdef Tags tags = <Tags><int>kernel.options[0]
    cdef Line pairs = line[0]
    results.real = NAN
    if not keep_pairs(&pairs, tags, room.watch) or (pairs.count < line.count and not kernel.skipna):
        return 0
    if pairs.count <= FEW:
        results.real = by_comparing(&pairs, FLOAT64 if tags == DOUBLES else INT64)
    else:
        results.real = by_sorting(pairs, FLOAT64 if tags == DOUBLES else INT64, room)
    return 0


cdef inline bint keep_pairs(Line* line, Tags kind, Watch* watch) noexcept nogil:
    """Drops those whose tag is NaN, and makes keys of the tags. Returns False if interrupted."""
    cdef uint64_t flip = flip_of(UINT64 if kind == UNSIGNED_BITS else INT64)
    cdef Number* keys = <Number*>line.keys
    cdef Number* tags = <Number*>line.tags
    cdef Py_ssize_t given = line.count, count = 0, i
    cdef Stretch read = Stretch(0, 0)
    cdef Number tag
    while next_stretch(&read, given, watch):
        for i in range(read.start, read.stop):
            tag = tags[i]
            keys[count], tags[count].whole = keys[i], tag.whole ^ flip
            count += (kind != DOUBLES) | (tag.real == tag.real)
    line.count = count
    return read.stop == given


cdef inline double by_comparing(const Line* line, Type partner) noexcept nogil:
    cdef int64_t[FEW] x, y
    cdef int64_t xx = 0, xy = 0, yy = 0
    cdef Py_ssize_t i
    score_few(x, <const Number*>line.keys, line.type, line.count)
    score_few(y, <const Number*>line.tags, partner, line.count)
    for i in range(line.count):
        xx, xy, yy = xx + x[i] * x[i], xy + x[i] * y[i], yy + y[i] * y[i]
    return correlation_of(Totals(xx, xy, yy))


cdef inline void score_few(int64_t* scores, const Number* keys, Type type,
                           Py_ssize_t count) noexcept nogil:
    if type == FLOAT64:
        compare_all(scores, <const double*>keys, count)
    else:
        compare_all(scores, <const int64_t*>keys, count)


cdef inline void compare_all(int64_t* scores, const key* x, Py_ssize_t count) noexcept nogil:
    """A true condition has all its bits, and so is -1. The lanes past the count are ignored."""
    cdef Py_ssize_t i, j
    cdef vec own, other
    cdef mask total
    for i in range((count + WIDTH - 1) // WIDTH):
        own, total = load(x + i * WIDTH), bits(splat(0))
        for j in range(count):
            other = packed(x[j])
            total += (bits(packed_less(own, other, packing_of(x)))
                      - bits(packed_less(other, own, packing_of(x))))
        store(scores + i * WIDTH, from_bits(total))


cdef inline double by_sorting(Line line, Type partner, const Room* room) noexcept nogil:
    """The keys are sorted with the partner as their tags, and then it with their scores."""
    cdef Number* keys = <Number*>line.keys
    cdef Number* tags = <Number*>line.tags
    cdef Totals totals = Totals(0, 0, 0)
    cdef Py_ssize_t count = line.count, i
    cdef Stretch ties = Stretch(0, 0)
    cdef int64_t score = 0
    cdef const Item* items = room.sort(&line, room)
    if items == NULL:
        return NAN
    for i in range(count):
        if interrupted_at(room.watch, i):
            return NAN
        if i == ties.stop:
            score = next_score(&ties, items, count, room.watch)
        keys[i].real, tags[i].whole = items[i].tag, score
        totals.xx += <int128>score * score
    line.type, ties = partner, Stretch(0, 0)
    items = room.sort(&line, room)
    if items == NULL:
        return NAN
    for i in range(count):
        if interrupted_at(room.watch, i):
            return NAN
        if i == ties.stop:
            score = next_score(&ties, items, count, room.watch)
        totals.xy += <int128>score * <int64_t>double_bits(items[i].tag)
        totals.yy += <int128>score * score
    return correlation_of(totals)


cdef inline int64_t next_score(Stretch* ties, const Item* items, Py_ssize_t count,
                               Watch* watch) noexcept nogil:
    """Moves on to the next run of equal keys."""
    cdef Py_ssize_t start = ties.stop, stop = start + 1
    while (stop < count and items[stop].ordinal == items[start].ordinal
           and not interrupted_at(watch, stop)):
        stop += 1
    ties[0] = Stretch(start, stop)
    return start - (count - stop)


cdef int of_ranks(const LineKernel* _kernel, const Line* line, const Room* room, Number* results,
                  Py_ssize_t _pitch) noexcept nogil:
    """Keys and tags are mean ranks among all of a line's places, and any NaN is a gap.

    Counting them gives their scores among the pairs, with no sort.
    """
    cdef Py_ssize_t length = line.count + line.nans, i
    cdef int64_t* x = <int64_t*>room.items  # by rank: first a count, and then a score
    cdef int64_t* y = x + length + 1
    cdef Number* keys = <Number*>line.keys
    cdef Number* tags = <Number*>line.tags
    cdef Totals totals = Totals(0, 0, 0)
    cdef Stretch counted = Stretch(0, 0), summed = Stretch(0, 0)
    cdef Py_ssize_t count = 0
    cdef size_t first, second
    results.real = NAN
    if not fill(x, 0, 2 * (length + 1) * sizeof(int64_t), room.watch):
        return 0
    while next_stretch(&counted, line.count, room.watch):
        for i in range(counted.start, counted.stop):
            first, second = whole_rank(keys[i].real, length), whole_rank(tags[i].real, length)
            keys[count].whole, tags[count].whole = first, second
            x[first] += second != 0
            y[second] += 1
            count += second != 0
    totals.xx = to_scores(x + 1, length, count, room.watch)
    totals.yy = to_scores(y + 1, length, count, room.watch)
    while next_stretch(&summed, count, room.watch):
        for i in range(summed.start, summed.stop):
            totals.xy += <int128>x[keys[i].whole] * y[tags[i].whole]
    results.real = correlation_of(totals)
    return 0


cdef inline size_t whole_rank(double rank, Py_ssize_t length) noexcept nogil:
    """Mean ranks that differ do so by at least 1. NaN gives 0."""
    rank = rank if rank > 0 else 0
    return <int64_t>(rank if rank < length else length)


cdef inline int128 to_scores(int64_t* counts, Py_ssize_t length, Py_ssize_t count,
                             Watch* watch) noexcept nogil:
    """Returns the sum of the squares of the scores that were counted."""
    cdef Stretch part = Stretch(0, 0)
    cdef int64_t below = 0, equals, score
    cdef int128 squares = 0
    cdef Py_ssize_t i
    while next_stretch(&part, length, watch):
        for i in range(part.start, part.stop):
            equals = counts[i]
            counts[i] = score = below - (count - below - equals)
            below, squares = below + equals, squares + <int128>(equals * score) * score
    return squares


KERNELS = {
    "spearman": {
        "line": entry(<void*>of_values), "options": 1, "takes": PLACES | WEIGHTS, "spares": 0,
        "types": FLOAT64 | WIDE_INTEGERS,
    },
    "spearman_of_ranks": {
        "line": entry(<void*>of_ranks), "takes": PLACES | WEIGHTS, "spares": 0, "types": FLOAT64,
    },
}
