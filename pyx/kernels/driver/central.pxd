# Sums of powers and products about the mean, of one or two variables, with or without weights.
#
# A block of rows is summed about a pivot near its mean, which may take a pass to find. Blocks then
# join (joining.pxd). Means have two parts, so an offset costs no digits.
from .joining cimport Shares, inverse_of, joined_mean, joined_product, shares_of
from .tiles cimport *

# What a reducer takes and keeps. These are constants, so the compiler drops all the rest.
cdef struct Kind:
    bint paired, weighted, shaped

# Its values are in units of 2**exponent, which is 0 unless they are huge or tiny.
cdef struct Variable:
    Pair mean, square
    vec exponent

cdef struct Weight:
    Pair total
    vec exponent

cdef struct Central:
    vec count
    Variable x, y
    Pair product
    Weight weight
    vec third, fourth  # of x

cdef struct Observation:
    Value x, y
    vec weight
    mask present

# Weighted sums about two pivots.
cdef struct Tally:
    Powers x  # whose count is the weight
    vec count, y, y_square, product

# Factors on the values as they are read.
cdef struct Scales:
    vec x, y, weight


cdef inline void central_init(Central* s) noexcept nogil:
    cdef Pair zero = single(splat(0))
    s.count = s.third = s.fourth = s.x.exponent = s.y.exponent = s.weight.exponent = splat(0)
    s.x.mean = s.x.square = s.y.mean = s.y.square = s.product = s.weight.total = zero


cdef inline Observation observe(const Source* source, Row* row, Kind kind,
                                Scales scales) noexcept nogil:
    """A weight of zero leaves it out. Values outside `present` are as they were read."""
    cdef Observation one
    one.weight = partner(source, row[0], 1 + kind.paired).high if kind.weighted else splat(1)
    one.y = partner(source, row[0], 1) if kind.paired else Value(splat(0), splat(0), every_lane())
    one.x = fetch(source, row)
    one.present = one.x.present & one.y.present & differ(one.weight, splat(0))
    one.x.high, one.x.low = one.x.high * scales.x, one.x.low * scales.x
    one.y.high, one.y.low = one.y.high * scales.y, one.y.low * scales.y
    one.weight *= scales.weight
    return one


cdef inline vec distance(const Source* source, Value value, const Pair* pivots,
                         int which) noexcept nogil:
    if pivots == NULL:
        return value.high
    if source.form == STAGED:
        return (value.high - pivots[which].high) + (value.low - pivots[which].low)
    return value.high - pivots[which].high


cdef inline Tally tally_of(const Source* source, Row* row, Kind kind, Scales scales,
                           const Pair* pivots) noexcept nogil:
    cdef Observation one = observe(source, row, kind, scales)
    cdef mask present = one.present if source.gaps or kind.weighted else every_lane()
    cdef vec x = keep(present, distance(source, one.x, pivots, 0))
    cdef vec y = keep(present, distance(source, one.y, pivots, 1))
    cdef vec weight = keep(present, one.weight)
    cdef vec wx = weight * x if kind.weighted else x, wy = weight * y if kind.weighted else y
    cdef Tally tally
    tally.x = Powers(weight, wx, wx * x, wx * x * x, wx * x * x * x)
    tally.count, tally.product = keep(present, splat(1)), wx * y
    tally.y, tally.y_square = wy, wy * y
    return tally


cdef inline Tally add_tallies(Tally a, Tally b) noexcept nogil:
    a.x = add_powers(a.x, b.x)
    a.count, a.y = a.count + b.count, a.y + b.y
    a.y_square, a.product = a.y_square + b.y_square, a.product + b.product
    return a


cdef inline Tally tally_rows(const Source* source, Kind kind, Scales scales,
                             const Pair* pivots) noexcept nogil:
    """About zero, if the pivots are NULL. Adding in groups keeps the rounding errors down."""
    cdef Row row = first_row(source)
    cdef Py_ssize_t left = source.rows
    cdef Tally total, group
    total.x = Powers(splat(0), splat(0), splat(0), splat(0), splat(0))
    total.count = total.y = total.y_square = total.product = splat(0)
    while left:
        group = tally_of(source, &row, kind, scales, pivots)
        for _ in range(min(left, 8) - 1):
            group = add_tallies(group, tally_of(source, &row, kind, scales, pivots))
        total, left = add_tallies(total, group), left - min(left, 8)
    if not source.gaps and not kind.weighted:
        total.count = splat(source.rows)
    if not kind.weighted:
        total.x.count = total.count
    return total


cdef inline void summarise(Central* s, const Source* source, Kind kind, Scales scales,
                           const Central* earlier) noexcept nogil:
    """The means of the earlier rows, unless NULL, are tried first as pivots."""
    cdef Tally tally
    cdef vec share, x_offset, y_offset
    cdef Pair[2] pivots
    cdef Pair better
    cdef mask x_off = every_lane(), y_off = every_lane()
    cdef int turn
    pivots[0] = Pair(splat(0) if earlier == NULL else earlier.x.mean.high, splat(0))
    pivots[1] = Pair(splat(0) if earlier == NULL else earlier.y.mean.high, splat(0))
    for turn in range(earlier == NULL, 4):  # the last two only if the spread is an ulp or so
        if turn == 1:
            tally = tally_rows(source, kind, scales, NULL)
            share = inverse_of(tally.x.count)
            pivots[0].high = select(x_off, tally.x.first * share, pivots[0].high)
            pivots[1].high = select(y_off, tally.y * share, pivots[1].high)
        tally = tally_rows(source, kind, scales, pivots)
        share = inverse_of(tally.x.count)
        x_offset, y_offset = tally.x.first * share, tally.y * share
        x_off = is_off_centre(tally.x.count, tally.x.first, tally.x.second)
        y_off = is_off_centre(tally.x.count, tally.y, tally.y_square) if kind.paired else x_off
        if turn == 3 or not any_lane(x_off | y_off):
            break
        if turn:
            better = recentred(pivots[0], x_offset, source.wide)
            blend(&pivots[0], x_off, &better, 2)
            better = recentred(pivots[1], y_offset, source.wide)
            blend(&pivots[1], y_off, &better, 2)
    central_init(s)
    cdef Powers gain = gain_of(tally.x, -x_offset)
    s.count, s.weight.total = tally.count, single(tally.x.count)
    s.x.mean, s.y.mean = plus(pivots[0], x_offset), plus(pivots[1], y_offset)
    s.x.square = single(tally.x.second - tally.x.first * x_offset)
    s.y.square = single(tally.y_square - tally.y * y_offset)
    s.product = single(tally.product - tally.x.first * y_offset)
    s.third, s.fourth = tally.x.third + gain.third, tally.x.fourth + gain.fourth


cdef inline vec size_of_variable(Variable v, vec weight) noexcept nogil:
    return v.square.high + weight * (v.mean.high * v.mean.high)


ctypedef mask (*Rescue)(Central* block, const Source* source, mask lanes) noexcept nogil


cdef inline Central block_after(const Central* s, const Source* source, Kind kind,
                                Rescue rescue) noexcept nogil:
    """The state of the source's rows alone, which are to be added to `s`.

    `rescue` is the reducer's own call to rescale(), which is too large to inline.
    """
    cdef Central block, rescued
    cdef Source copy
    summarise(&block, source, kind, Scales(splat(1), splat(1), splat(1)),
              <const Central*>NULL if source.first else s)
    cdef vec weight = block.weight.total.high
    cdef int limit = 300 if kind.shaped or kind.weighted else 700
    cdef mask safe = is_moderate(size_of_variable(block.x, weight), limit)
    if kind.paired:
        safe &= is_moderate(size_of_variable(block.y, weight), limit)
    if kind.weighted:
        safe &= is_moderate(weight, 100)
    safe |= is_zero(block.count)
    if unlikely(any_lane(~safe)):
        copy = source[0]
        central_init(&rescued)
        safe = ~rescue(&rescued, &copy, ~safe)
        blend(&block, ~safe, &rescued, MAX_FIELDS)
        blend(&block.third, ~safe, &rescued.third, 2)
    return block


cdef inline void central_reduce(Central* s, const Source* source, Kind kind,
                                Rescue rescue) noexcept nogil:
    cdef Central block = block_after(s, source, kind, rescue)
    if source.first:
        s[0] = block
    else:
        central_combine(s, &block, kind)


cdef inline vec exponent_for(vec peak, mask lanes) noexcept nogil:
    cdef vec exponent = smaller(larger(taken_apart(peak).exponent, splat(-1000)), splat(1000))
    return keep(lanes & less(splat(64), absolute(exponent)), exponent)


cdef inline mask rescale(Central* block, const Source* source, mask lanes,
                         Kind kind) noexcept nogil:
    """Summarise again, with what is huge or tiny brought near 1. Returns the lanes that had any."""
    cdef Scales ones = Scales(splat(1), splat(1), splat(1))
    cdef vec x = splat(0), y = x, weight = x
    cdef Row row = first_row(source)
    cdef Observation one
    for _ in range(source.rows):
        one = observe(source, &row, kind, ones)
        x = larger(keep(one.present, absolute(one.x.high)), x)
        y = larger(keep(one.present, absolute(one.y.high)), y)
        weight = larger(keep(one.present, one.weight), weight)
    x, y, weight = exponent_for(x, lanes), exponent_for(y, lanes), exponent_for(weight, lanes)
    lanes = ~(is_zero(x) & is_zero(y) & is_zero(weight))
    if any_lane(lanes):
        summarise(block, source, kind, Scales(two_to_the(-x), two_to_the(-y), two_to_the(-weight)),
                  NULL)
        block.x.exponent, block.y.exponent, block.weight.exponent = x, y, weight
    return lanes


cdef inline vec common_exponent(vec a, vec a_size, vec b, vec b_size) noexcept nogil:
    """That of the larger values. Zeros go with any."""
    return select(is_zero(a_size), b, select(is_zero(b_size), a, larger(a, b)))


cdef inline void set_exponents(Central* s, vec x, vec y, vec weight) noexcept nogil:
    cdef vec by_x = scaled(splat(1), smaller(s.x.exponent - x, splat(0)))
    cdef vec by_y = scaled(splat(1), smaller(s.y.exponent - y, splat(0)))
    cdef vec by_weight = scaled(splat(1), smaller(s.weight.exponent - weight, splat(0)))
    s.x.exponent, s.y.exponent, s.weight.exponent = x, y, weight
    s.x.mean, s.y.mean = times(s.x.mean, by_x), times(s.y.mean, by_y)
    s.weight.total = times(s.weight.total, by_weight)
    s.x.square = times(s.x.square, by_weight * by_x * by_x)
    s.y.square = times(s.y.square, by_weight * by_y * by_y)
    s.product = times(s.product, by_weight * by_x * by_y)
    s.third *= by_weight * by_x * by_x * by_x
    s.fourth *= by_weight * by_x * by_x * by_x * by_x


cdef inline void match_exponents(Central* a, Central* b) noexcept nogil:
    if not unlikely(any_lane(differ(a.x.exponent, b.x.exponent) | differ(a.y.exponent, b.y.exponent)
                             | differ(a.weight.exponent, b.weight.exponent))):
        return
    cdef vec a_weight = a.weight.total.high, b_weight = b.weight.total.high
    cdef vec x = common_exponent(a.x.exponent, size_of_variable(a.x, a_weight), b.x.exponent,
                                 size_of_variable(b.x, b_weight))
    cdef vec y = common_exponent(a.y.exponent, size_of_variable(a.y, a_weight), b.y.exponent,
                                 size_of_variable(b.y, b_weight))
    cdef vec weight = common_exponent(a.weight.exponent, a_weight, b.weight.exponent, b_weight)
    set_exponents(a, x, y, weight)
    set_exponents(b, x, y, weight)


cdef inline void join_variable(Variable* v, const Variable* other, vec delta,
                               Shares shares) noexcept nogil:
    v.mean = joined_mean(v.mean, other.mean, delta, shares)
    v.square = plus_pair(v.square, Pair(joined_product(other.square.high, delta, delta, shares),
                                        other.square.low))


cdef inline void central_combine(Central* s, const Central* other, Kind kind) noexcept nogil:
    cdef Central b = other[0]
    match_exponents(s, &b)
    cdef vec mine = rounded(s.weight.total), yours = rounded(b.weight.total), zero = splat(0)
    cdef vec inverse = inverse_of(mine + yours)
    cdef Shares shares = shares_of(mine, yours, inverse)
    cdef vec x = difference(b.x.mean, s.x.mean), y = difference(b.y.mean, s.y.mean)
    cdef Powers gain
    if kind.shaped:
        gain = add_powers(
            gain_of(Powers(mine, zero, rounded(s.x.square), s.third, zero), -x * yours * inverse),
            gain_of(Powers(yours, zero, rounded(b.x.square), b.third, zero), x * mine * inverse))
        s.third, s.fourth = s.third + (b.third + gain.third), s.fourth + (b.fourth + gain.fourth)
    join_variable(&s.x, &b.x, x, shares)
    join_variable(&s.y, &b.y, y, shares)
    s.product = plus_pair(s.product, Pair(joined_product(b.product.high, x, y, shares),
                                          b.product.low))
    s.count, s.weight.total = s.count + b.count, plus_pair(s.weight.total, b.weight.total)


cdef inline vec freedom_of(const Central* s, double ddof) noexcept nogil:
    """The total weight less ddof, in the weight's units; NaN unless that is positive."""
    cdef vec freedom = rounded(s.weight.total)
    if ddof:
        freedom = (s.weight.total.high - ddof * two_to_the(-s.weight.exponent)) + s.weight.total.low
    return select(less(splat(0), freedom), freedom, splat(NAN))


cdef inline Pair in_units(vec result, vec exponent, const Central* s, mask* faults) noexcept nogil:
    """The end of a projection."""
    cdef mask finite = is_finite(result)
    if unlikely(any_lane(~is_zero(exponent))):
        result = scaled(result, exponent)
        report(faults, OVERFLOW, finite & ~is_finite(result))
    report(faults, EMPTY, is_zero(s.count))
    return single(canonical(result))
