# Variance, skewness and kurtosis, from sums of powers about a pivot.
#
# The pivot stays within half a standard deviation of the mean, so that little cancels in
# n * sum(d**2) - sum(d)**2. Rows that would break this are summarised about their own mean and
# combined in, which moves the pivot. So the mean is never rounded at the data's magnitude.
from .tiles cimport *

cdef struct Moments:
    vec count
    vec scale  # a power of two on the values, other than 1 only if they are huge or tiny
    Pair pivot  # has a low part only among integers that are too large for a double
    Pair first
    Pair second  # infinite after an infinity, and NaN after a NaN
    vec third, fourth

cdef enum:
    VARIANCE_FIELDS = 8
    SHAPE_FIELDS = 10

cdef enum:
    VAR, STD, MOMENTS_COUNT, MEAN_SQUARE, ROOT_MEAN_SQUARE, SKEW, KURTOSIS

# Flags that go with SKEW and KURTOSIS.
cdef enum:
    UNBIASED = 8
    FLAT_GIVES_0 = 16  # for equal values, which otherwise give NaN
    FLAT_GIVES_MINUS_3 = 32


cdef inline void moments_init(Moments* s) noexcept nogil:
    cdef vec zero = splat(0)
    s[0] = moments_from(Powers(zero, zero, zero, zero, zero), single(zero), splat(1))


cdef inline Moments moments_from(Powers rows, Pair pivot, vec scale) noexcept nogil:
    cdef Moments s
    s.count, s.scale, s.pivot = rows.count, scale, pivot
    s.first, s.second = single(rows.first), single(rows.second)
    s.third, s.fourth = rows.third, rows.fourth
    return s


cdef inline void moments_reduce(Moments* s, const Source* source, Redo slowly) noexcept nogil:
    """`slowly` is the reducer's own call to moments_redo(), which is too large to inline."""
    if source.first:
        moments_start(s, source)
        return
    cdef Moments before = s[0]
    cdef Source scaled = source[0]
    cdef Powers rows
    scaled.scale = s.scale
    if source.form != FLOATS and unlikely(any_lane(differ(s.scale, splat(1)))):  # only doubles
        rows = powers(&scaled, &s.pivot)
    else:
        rows = powers(source, &s.pivot)
    moments_add(s, rows)
    cdef mask far = is_off_centre(s.count, s.first.high, s.second.high)
    cdef mask redo = is_zero(before.count) | ~is_zero(moments_settle(s, &before, source))
    if unlikely(any_lane(far)):  # but among values an ulp apart there may be no better pivot
        redo |= far if source.wide else far & differ(s.pivot.high + s.first.high / s.count,
                                                     s.pivot.high)
    if unlikely(any_lane(redo)):
        blend(s, redo, &before, source.fields)
        redo &= less(splat(0), rows.count)  # with no values there is nothing to redo
        if any_lane(redo):
            rarely(slowly, <Init>moments_init, s, &before, source, redo)


cdef inline void moments_start(Moments* s, const Source* source) noexcept nogil:
    """Summarise the rows on their own."""
    cdef Moments nothing, rescued
    cdef Source scaled = source[0]
    moments_init(&nothing)
    s[0] = moments_of(source)
    cdef vec peak = moments_settle(s, &nothing, source)
    if source.form != FLOATS and unlikely(any_lane(~is_zero(peak))) and not refuses(source):
        scaled.scale = select(is_zero(peak), splat(1), moments_scale_for(peak))
        rescued = moments_of(&scaled)
        blend(s, ~is_zero(peak), &rescued, source.fields)


cdef inline vec moments_scale_for(vec peak) noexcept nogil:
    """2**(128 * n), so that like values mostly get the same one, and combine quickly."""
    cdef mask size = bits(larger(smaller(peak, power_of_two(900)), power_of_two(-900)))
    size = shift_down(size + bits(power_of_two(65 - 1023)), 59) << 59  # rounds the exponent
    return from_bits(bits(splat(INFINITY)) - size)  # and negates it


cdef inline void moments_add(Moments* s, Powers rows) noexcept nogil:
    s.count += rows.count
    s.first = plus_smaller(s.first, rows.first)
    s.second = plus_smaller(s.second, rows.second)
    s.third += rows.third
    s.fourth += rows.fourth


cdef inline Moments moments_of(const Source* source) noexcept nogil:
    """Two passes: one for a pivot, and one about it.

    They go in opposite directions, so that rows which compete for the cache mostly stay in it.
    """
    cdef Source backwards = source[0]
    start_at(&backwards, source.rows - 1)
    backwards.stride, backwards.where_stride = -source.stride, -source.where_stride
    cdef Powers rows = powers(&backwards, NULL)
    cdef vec share = 1 / larger(rows.count, splat(1))
    cdef Pair pivot = single(rows.first * share), better
    cdef mask coarse = is_coarse(pivot.high)
    if unlikely(source.wide and any_lane(coarse)):
        better = recentred(pivot, powers(source, &pivot).first * share, True)
        blend(&pivot, coarse, &better, 2)
    return moments_from(powers(source, &pivot), pivot, source.scale)


cdef inline vec moments_size(const Moments* s) noexcept nogil:
    return s.second.high + s.pivot.high * s.pivot.high


cdef inline mask moments_in_range(vec size, int fields) noexcept nogil:
    """Where the highest power has neither overflowed nor vanished."""
    if fields == SHAPE_FIELDS:
        return less(power_of_two(-320), size) & less(size, power_of_two(400))
    return less(power_of_two(-760), size) & less(size, power_of_two(800))


cdef inline vec moments_settle(Moments* s, const Moments* before,
                               const Source* source) noexcept nogil:
    """Settle the lanes that are not finite. Returns the peak of those that need a scale, else 0."""
    cdef mask doubt = ~moments_in_range(moments_size(s), source.fields), spoiled
    cdef Moments settled
    cdef vec peak = splat(0)
    if unlikely(any_lane(doubt)):
        peak = splat(NAN)
        if any_lane(doubt & ~is_nan(before.second.high)):
            peak = largest(source)
        moments_init(&settled)
        settled.count, settled.second.high = s.count, canonical(peak + before.second.high * 0)
        settled.second.high = select(equal(before.second.high, splat(INFINITY)) & ~is_nan(peak),
                                     splat(INFINITY), settled.second.high)
        spoiled = doubt & ~is_finite(settled.second.high)
        blend(s, spoiled, &settled, source.fields)
        peak = keep(doubt & ~spoiled, peak)
    return peak


cdef inline void moments_redo(Moments* s, Source* source, mask lanes) noexcept nogil:
    """Summarise the rows on their own, and combine them into the given lanes."""
    cdef Moments rows, total = s[0]
    moments_start(&rows, source)
    moments_join(&total, &rows, source.wide)
    blend(&total, is_zero(s.count), &rows, SHAPE_FIELDS)
    blend(s, lanes, &total, SHAPE_FIELDS)


cdef inline void moments_combine(Moments* s, const Moments* other) noexcept nogil:
    moments_join(s, other, True)


cdef inline void moments_join(Moments* s, const Moments* other, bint wide) noexcept nogil:
    """Move both to their common mean, and add (Chan, Golub and LeVeque; Pébay)."""
    cdef Moments b = other[0]
    if unlikely(any_lane(differ(s.scale, b.scale))):
        moments_match_scales(s, &b)
    blend(&s.pivot, is_zero(s.count), &b.pivot, 2)
    cdef vec offset = (s.first.high + b.first.high) + b.count * difference(b.pivot, s.pivot)
    cdef Pair pivot = recentred(s.pivot, offset / larger(s.count + b.count, splat(1)), wide)
    moments_move(s, pivot)
    moments_move(&b, pivot)
    s.count += b.count
    s.first = plus_pair(s.first, b.first)
    s.second = plus_pair(s.second, b.second)
    s.third += b.third
    s.fourth += b.fourth


cdef inline void moments_move(Moments* s, Pair pivot) noexcept nogil:
    cdef Powers gain = gain_of(
        Powers(s.count, rounded(s.first), rounded(s.second), s.third, s.fourth),
        difference(s.pivot, pivot))
    s.pivot = pivot
    s.first = plus(s.first, gain.first)
    s.second = plus_smaller(s.second, gain.second)
    s.third += gain.third
    s.fourth += gain.fourth


cdef inline void moments_match_scales(Moments* a, Moments* b) noexcept nogil:
    """Use the scale of the larger values. A state of only zeros goes with any."""
    cdef vec scale = smaller(a.scale, b.scale)
    scale = select(is_zero(moments_size(a)), b.scale, scale)
    scale = select(is_zero(moments_size(b)), a.scale, scale)
    moments_rescale(a, scale)
    moments_rescale(b, scale)


cdef inline void moments_rescale(Moments* s, vec scale) noexcept nogil:
    cdef vec factor = scale / s.scale
    s.scale = scale
    s.pivot = times(s.pivot, factor)
    s.first = times(s.first, factor)
    s.second = times(times(s.second, factor), factor)
    s.third = s.third * factor * factor * factor
    s.fourth = s.fourth * factor * factor * factor * factor


cdef inline vec moments_spread(const Moments* s) noexcept nogil:
    """The count times the sum of squares about the mean."""
    cdef vec first = rounded(s.first)
    return s.count * rounded(s.second) - first * first


cdef inline Pair moments_project(const Moments* s, const Projection* how,
                                 mask* faults) noexcept nogil:
    cdef double ddof = how.parameter
    cdef vec freedom = larger(splat(0), s.count - ddof), pivot = s.pivot.high, spread, result
    cdef bint root = how.statistic == STD or how.statistic == ROOT_MEAN_SQUARE
    cdef bint central = how.statistic == STD or how.statistic == VAR
    cdef mask bound, finite
    if central:
        spread = moments_spread(s)
        result = spread / (larger(s.count, splat(1)) * freedom)
    elif how.statistic == MOMENTS_COUNT:
        return single(s.count)
    else:
        spread = rounded(s.second) + pivot * (2 * rounded(s.first) + s.count * pivot)
        result = spread / freedom
    if root:
        result = sqrt(result)

    finite = less(s.second.high, splat(INFINITY))
    if unlikely(any_lane(differ(s.scale, splat(1)) | ~finite | is_zero(s.count * freedom))):
        bound = is_zero(freedom)
        result = result / s.scale if root else result / s.scale / s.scale
        result = select(finite, result, splat(NAN) if central else s.second.high)
        result = canonical(result)
        report(faults, EMPTY, is_zero(s.count))
        report(faults, NO_FREEDOM, bound)
        report(faults, INVALID, equal(s.second.high, splat(INFINITY)) & is_nan(result))
        report(faults, OVERFLOW, finite & ~bound & equal(result, splat(INFINITY)))
        if how.undefined == GIVES_NAN:
            return single(select(bound, splat(NAN), result))
        report(faults, DIVIDE, finite & bound & equal(result, splat(INFINITY)))
        if central:  # of the mean
            report(faults, INVALID, is_zero(s.count))
        if how.undefined == PART_OF_A_SUM:
            return single(select(bound & is_zero(spread), splat(-0.0), result))
        report(faults, INVALID, bound & is_zero(spread))
    return single(result)


cdef inline Pair shape_project(const Moments* s, const Projection* how,
                               mask* faults) noexcept nogil:
    """For a state that has the higher powers too."""
    if how.statistic < SKEW:
        return moments_project(s, how, faults)
    return single(moments_shape(s, how.statistic))


cdef inline vec moments_shape(const Moments* s, int statistic) noexcept nogil:
    cdef Moments central = s[0]
    central.pivot = single(splat(0))
    moments_move(&central, single(rounded(s.first) / s.count))
    cdef vec variance = moments_spread(s) / (s.count * s.count)
    cdef bint skew = statistic & (UNBIASED - 1) == SKEW
    variance = select(is_finite(s.second.high), variance, splat(NAN))
    cdef vec shape = shape_of(s.count, variance, central.third, central.fourth, skew)
    if not statistic & UNBIASED:
        return shape
    shape = unbiased(shape, s.count, skew)
    if statistic & (FLAT_GIVES_0 | FLAT_GIVES_MINUS_3):
        shape = select(is_zero(variance), splat(0 if statistic & FLAT_GIVES_0 else -3), shape)
    return select(less(s.count, splat(3 if skew else 4)), splat(NAN), canonical(shape))


cdef inline vec unbiased(vec shape, vec n, bint skew) noexcept nogil:
    """The estimate for the population from which a sample of n came, as pandas gives it."""
    if skew:
        return shape * (sqrt(n * (n - 1)) / (n - 2))
    return ((n + 1) * shape + 6) * ((n - 1) / ((n - 2) * (n - 3)))


cdef inline dict variance_fields():
    return {"count": "count", "scale": "scale"} | dict.fromkeys(
        ("pivot", "pivot_low", "first", "first_low", "second", "second_low"), "value")
