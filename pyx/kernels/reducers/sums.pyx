# Sum and mean. Rows are added in trees of up to eight, and each tree exactly into a pair.
from ..driver.windows.queueing cimport *
from ..memory.condense.condensing cimport CONDENSED_VALUE, COUNT_NONZERO, EXACT_SUM, WRAPPED_SUM

cdef struct Sum:
    vec count
    Pair total
    # The factor on the values in `total`: 1, less once it came near overflow, and 0 after a NaN.
    vec scale

cdef enum:
    SUM_FIELDS = 4
    SUM_LIMIT = 900  # exponents
    SUM_RESCALE = -200

cdef enum:
    SUM_FROM_ZERO = CONDENSED_VALUE
    SUM_AS_IS, MEAN, SUM_COUNT


cdef inline void sum_init(Sum* s) noexcept nogil:
    s.count, s.total, s.scale = splat(0), single(splat(-0.0)), splat(1)


cdef inline void sum_reduce(Sum* s, const Source* source) noexcept nogil:
    cdef Sum before = s[0]
    sum_add_rows(s, source)
    cdef mask doubt = differ(s.scale, splat(1)) | ~sum_is_safe(s.total)
    if unlikely(any_lane(doubt)):  # but NaN, or an infinity that has stayed, is final
        doubt &= ~is_zero(s.scale) & (is_finite(s.total.high)
                                      | differ(s.total.high, before.total.high))
    if unlikely(any_lane(doubt)):
        doubt &= ~sum_settle(s, largest(source), doubt)
        if any_lane(doubt):
            before.count = s.count
            rarely(<Redo>sum_redo, <Init>sum_init, s, &before, source, doubt)


cdef inline mask sum_settle(Sum* s, vec peak, mask lanes) noexcept nogil:
    """Finish the lanes whose total is a NaN or an infinity among the rows, and return them."""
    cdef mask spoiled = lanes & is_nan(peak)
    cdef mask infinite = lanes & is_infinite(peak) & is_infinite(s.total.high)
    s.total = Pair(select(spoiled, splat(NAN), s.total.high),
                   keep(~(spoiled | infinite), s.total.low))
    s.scale = keep(~spoiled, select(infinite, power_of_two(SUM_RESCALE), s.scale))
    return spoiled | infinite


cdef inline mask sum_is_safe(Pair total) noexcept nogil:
    return less(absolute(total.high) + absolute(total.low), power_of_two(SUM_LIMIT))


cdef inline void sum_add_rows(Sum* s, const Source* source) noexcept nogil:
    cdef Row row = first_row(source)
    cdef Py_ssize_t left = source.rows
    # The mean of equal values must be exact. Any sum of them is if they have bits to spare, and
    # a tree is if it has no gaps, or only two leaves.
    if source.form == FLOATS:
        sum_add_tree(s, source, powers(source, NULL))
        left = 0
    elif not source.gaps:
        while left >= 8:
            sum_add_tree(s, source, powers_of_8(source, &row, NULL))
            left -= 8
        if left & 4:
            sum_add_tree(s, source, powers_of_4(source, &row, NULL))
        if left & 2:
            sum_add_tree(s, source, powers_of_2(source, &row, NULL))
        left &= 1
    elif source.form == DOUBLES:
        for _ in range(left >> 1):
            sum_add_tree(s, source, powers_of_2(source, &row, NULL))
        left &= 1
    while left:
        sum_add_value(s, source, fetch(source, &row))
        left -= 1
    if not source.gaps:
        s.count += splat(source.rows * source.repeats)
    if source.form == STAGED:  # keep the low part small, so that it holds integers exactly
        s.total = sum_normalised(s.total)


cdef inline void sum_add_tree(Sum* s, const Source* source, Powers tree) noexcept nogil:
    s.total = plus(s.total, tree.first)
    if source.gaps:
        s.count += tree.count


cdef inline void sum_add_value(Sum* s, const Source* source, Value value) noexcept nogil:
    if source.form == STAGED:
        s.total = plus(s.total, select(value.present, value.high, splat(-0.0)))
        s.total.low += keep(value.present, value.low)
        s.count += keep(value.present, splat(source.repeats))
    else:
        sum_add_tree(s, source, Powers(if_present(source, value, splat(1)),
                                       if_present(source, value, value.high),
                                       value.low, value.low, value.low))


cdef inline Pair sum_normalised(Pair total) noexcept nogil:
    cdef mask adjust = less(splat(0), absolute(total.low))  # neither -0 nor infinity is lost
    cdef Pair exact = plus(single(total.high), total.low)
    return Pair(select(adjust, exact.high, total.high), keep(adjust, exact.low))


cdef void sum_redo(Sum* s, Source* source, mask lanes) noexcept nogil:
    """Add the rows again, scaled down. What is then not finite came from such a value."""
    cdef Sum shrunk = s[0]
    shrunk.scale = source.scale = power_of_two(SUM_RESCALE)
    shrunk.total = times(s.total, shrunk.scale / s.scale)
    sum_add_rows(&shrunk, source)
    shrunk.count = s.count
    blend(s, lanes, &shrunk, SUM_FIELDS)


cdef inline void sum_combine(Sum* s, const Sum* other) noexcept nogil:
    cdef Pair added = other.total
    cdef vec scale = smaller(s.scale, other.scale)
    if unlikely(any_lane(differ(scale, splat(1)))):
        s.total = times(s.total, scale / s.scale)
        added = times(added, scale / other.scale)
    s.total = plus(s.total, added.high)
    s.total = sum_normalised(Pair(s.total.high, s.total.low + added.low))
    s.count += other.count
    s.scale = scale


cdef inline Pair sum_project(const Sum* s, const Projection* how, mask* faults) noexcept nogil:
    cdef Pair result = s.total
    cdef mask spoiled, undefined
    cdef vec inverse, share
    if how.statistic == SUM_COUNT:
        return single(s.count)
    if how.statistic == MEAN:
        inverse = 1 / s.count
        share = result.high * inverse
        result.high = share + (remainder(result.high, share, s.count) + result.low) * inverse
    elif how.statistic == SUM_AS_IS:
        result = sum_normalised(result)
    elif not gives_integers(how):
        result.high = rounded(result) + splat(0)

    if unlikely(any_lane(differ(s.scale, splat(1)) | is_zero(s.count))):
        spoiled, undefined = is_zero(s.scale), is_nan(s.total.high)
        result.high = canonical(select(is_finite(s.total.high), result.high / s.scale,
                                       s.total.high))
        report(faults, EMPTY, is_zero(s.count))
        report(faults, INVALID, undefined & ~spoiled)
        report(faults, OVERFLOW,
               is_finite(s.total.high) & equal(absolute(result.high), splat(INFINITY)))
    return result


# The light state of moving windows.
cdef struct LightSum:
    vec count
    Pair total
    vec infinities  # their own sum, which no overflow can spoil


cdef inline void light_start(LightSum* s) noexcept nogil:
    s.count, s.total, s.infinities = splat(0), single(splat(-0.0)), splat(0)


cdef inline void light_push(LightSum* s, const Source* source,
                            const Scaling* scalings) noexcept nogil:
    cdef Row row = first_row(source)
    cdef Value value = fetch(source, &row)
    s.count += if_present(source, value, splat(1))
    s.total = plus(s.total, if_present(source, value, value.high))
    if source.gaps:
        s.infinities += keep(is_infinite(value.high), value.high)


cdef inline mask light_join(LightSum* s, const LightSum* other,
                            const Scaling* scalings) noexcept nogil:
    s.count += other.count
    s.total = plus_pair(s.total, other.total)
    s.infinities += other.infinities
    return ~sum_is_safe(s.total) & is_zero(s.infinities)


cdef inline void light_expand(Sum* s, const LightSum* light,
                              const Scaling* scalings) noexcept nogil:
    cdef mask finite = is_zero(light.infinities)
    s.count, s.scale = light.count, select(finite, splat(1), power_of_two(SUM_RESCALE))
    s.total = Pair(select(finite, light.total.high, light.infinities), light.total.low)


cdef inline void light_contract(LightSum* light, const Sum* s,
                                const Scaling* scalings) noexcept nogil:
    light.count, light.total = s.count, times(s.total, 1 / s.scale)
    light.infinities = keep(~is_finite(s.total.high), s.total.high)


# For results that are narrower than doubles, plain sums have digits and range to spare.
cdef struct RoughSum:
    vec count, total


cdef inline void rough_start(RoughSum* s) noexcept nogil:
    s[0] = RoughSum(splat(0), splat(-0.0))


cdef inline void rough_push(RoughSum* s, const Source* source, const Scaling* _) noexcept nogil:
    cdef Row row = first_row(source)
    cdef Value value = fetch(source, &row)
    s.count += if_present(source, value, splat(1))
    s.total += if_present(source, value, value.high)


cdef inline mask rough_join(RoughSum* s, const RoughSum* other, Scaling* _) noexcept nogil:
    s[0] = RoughSum(s.count + other.count, s.total + other.total)
    return ~every_lane()


cdef inline void rough_expand(Sum* s, const RoughSum* light, const Scaling* _) noexcept nogil:
    s.count, s.total.high = light.count, light.total


cdef inline Pair rough_project(const Sum* s, const Projection* how, mask* _) noexcept nogil:
    if how.statistic == SUM_COUNT:
        return single(s.count)
    cdef vec total = s.total.high if how.statistic == SUM_AS_IS else s.total.high + 0
    return single(canonical(total * (1 / s.count) if how.statistic == MEAN else total))


cdef inline Steps sum_steps(Project project) noexcept nogil:
    static_assert(sizeof(Sum) == SUM_FIELDS * sizeof(vec))
    return Steps(SUM_FIELDS, 2 * BLOCK_ROWS, <Init>sum_init, <Reduce>sum_reduce,
                 <Combine>sum_combine, project)


cdef int sum_kernel(const Request* request) noexcept nogil:
    return drive_with_masks(sum_steps(<Project>sum_project), request)


cdef int sum_windows(const Request* request) noexcept nogil:
    if request.action == SLIDE and request.rough:
        return slide(
            sum_steps(<Project>rough_project),
            Sliding(planes=1, fields=2, varying=2, start=<Init>rough_start, push=<Push>rough_push,
                    join=<Join>rough_join, expand=<Expand>rough_expand, contract=NULL), request)
    return take_windows(
        sum_steps(<Project>sum_project),
        Sliding(planes=1, fields=4, varying=3, start=<Init>light_start, push=<Push>light_push,
                join=<Join>light_join, expand=<Expand>light_expand,
                contract=<Contract>light_contract), request)


SUM = {
    "kernel": entry(<void*>sum_kernel),
    "fields": {"count": "count", "high": "value", "low": "value", "scale": "scale_or_zero"},
}
KERNELS = {
    "sum": SUM | {
        "projections": {
            "sum": SUM_FROM_ZERO, "signed_sum": SUM_AS_IS, "mean": MEAN, "count": SUM_COUNT,
        },
        "condensing": (EXACT_SUM, NARROW_INTEGERS),
        "slides": (entry(<void*>sum_windows), REALS),
        "masks": MACHINE_FLOATS,
    },
    "wrapped_sum": SUM | {
        "projections": {"sum": SUM_FROM_ZERO, "signed_sum": SUM_FROM_ZERO},
        "condensing": (WRAPPED_SUM, INTEGERS),
    },
    "nonzero": SUM | {
        "projections": {"count_nonzero": SUM_FROM_ZERO},
        "condensing": (COUNT_NONZERO, REALS),
    },
}
