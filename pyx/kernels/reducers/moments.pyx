# Variance, skewness and kurtosis. The steps are in driver/pivoted.pxd.
from ..driver.pivoted cimport *
from ..driver.windows.queueing cimport *

# The light state of a moving variance. Its pivot is its first value, which is in every window that
# uses the state, or else that of the state that it was contracted from.
cdef struct LightMoments:
    vec count, pivot
    vec first, second  # scaled
    vec peak  # the largest size, which tells zeros and infinities from squares that left the range


cdef inline void light_start(LightMoments* s) noexcept nogil:
    s[0] = LightMoments(splat(0), splat(0), splat(0), splat(0), splat(0))


cdef inline void light_push(LightMoments* s, const Source* source,
                            const Scaling* scaling) noexcept nogil:
    cdef Row row = first_row(source)
    cdef Value value = fetch(source, &row)
    s.pivot = select(is_zero(s.count) & value.present, value.high, s.pivot)
    cdef vec d = keep(value.present, (value.high - s.pivot) * scaling.scale)
    s.count += keep(value.present, splat(1))
    s.first += d
    s.second += d * d
    s.peak = larger(absolute(value.high), s.peak)


cdef inline mask light_join(LightMoments* s, const LightMoments* other,
                            Scaling* scaling) noexcept nogil:
    s.pivot = select(is_zero(s.count), other.pivot, s.pivot)
    cdef vec shift = (other.pivot - s.pivot) * scaling.scale, zero = splat(0)
    cdef Powers gain = gain_of(Powers(other.count, other.first, zero, zero, zero), shift)
    s.peak = larger(other.peak, s.peak)
    s.count += other.count
    s.first += other.first + gain.first
    s.second += other.second + gain.second
    cdef mask cancels = less(s.count * s.second, 1.0003 * (s.first * s.first))
    cdef vec pivot = s.pivot * scaling.scale
    cdef mask in_range = moments_in_range(s.second + pivot * pivot, VARIANCE_FIELDS)
    cdef mask matters = less(splat(0), s.peak) & less(s.peak, splat(INFINITY))
    scaling.unfit |= ~in_range & matters
    return (cancels | ~in_range) & matters


cdef inline void light_expand(Moments* s, const LightMoments* light,
                              const Scaling* scaling) noexcept nogil:
    s.count, s.scale, s.pivot.high = light.count, scaling.scale, light.pivot * scaling.scale
    s.first.high, s.second.high = light.first, light.second


cdef inline void light_contract(LightMoments* light, const Moments* s,
                                const Scaling* scaling) noexcept nogil:
    cdef vec factor = scaling.scale / s.scale
    cdef vec peak = select(is_finite(s.second.high), moments_size(s), splat(INFINITY))
    cdef vec second = select(is_finite(peak), rounded(s.second) * factor * factor, peak)
    light[0] = LightMoments(s.count, s.pivot.high / s.scale, rounded(s.first) * factor, second,
                            peak)


# The light state of a moving skewness or kurtosis. Higher powers about a far pivot would cancel too
# much, so these stay about the mean. It has its own scale, and so no result is ever in doubt.
cdef struct LightShape:
    vec count, scale
    Pair mean  # its high part is the first value, and its low part the distance from that
    vec second, third, fourth


cdef inline Moments as_moments(const LightShape* s) noexcept nogil:
    return moments_from(Powers(s.count, splat(0), s.second, s.third, s.fourth), s.mean, s.scale)


cdef inline LightShape as_light(const Moments* s) noexcept nogil:
    """Its pivot must be its mean."""
    cdef LightShape light
    light.count, light.scale, light.mean = s.count, s.scale, s.pivot
    light.second, light.third, light.fourth = rounded(s.second), s.third, s.fourth
    return light


cdef inline void shape_start(LightShape* s) noexcept nogil:
    s.count, s.scale, s.mean = splat(0), splat(1), single(splat(0))
    s.second = s.third = s.fourth = splat(-0.0)  # which the compiler need not add


cdef inline void shape_push(LightShape* s, const Source* source, Scaling* scaling) noexcept nogil:
    cdef Row row = first_row(source)
    cdef Value value = fetch(source, &row)
    cdef vec x = keep(value.present, value.high), scale = moments_scale_for(absolute(x))
    cdef mask only_zeros = is_zero(s.mean.high) & is_zero(s.second)
    cdef LightShape one
    shape_start(&one)
    one.scale = select(is_zero(x), s.scale, select(only_zeros, scale, smaller(scale, s.scale)))
    one.count, one.mean.high = keep(value.present, splat(1)), x * one.scale
    shape_join(s, &one, scaling)


cdef inline mask shape_join(LightShape* s, const LightShape* added, Scaling* _) noexcept nogil:
    cdef LightShape other = added[0]
    cdef Moments a, b
    if unlikely(any_lane(differ(s.scale, other.scale))):
        a, b = as_moments(s), as_moments(&other)
        moments_match_scales(&a, &b)
        s[0], other = as_light(&a), as_light(&b)
    s.mean.high = select(is_zero(s.count), other.mean.high, s.mean.high)
    cdef vec distance = difference(other.mean, s.mean), count = s.count + other.count
    cdef vec step = distance * (other.count / larger(count, splat(1)))
    cdef Powers sums = add_powers(shifted(s, -step), shifted(&other, distance - step))
    s.count, s.mean.low = count, s.mean.low + step
    s.second, s.third, s.fourth = sums.second, sums.third, sums.fourth
    return ~every_lane()


cdef inline Powers shifted(const LightShape* s, vec shift) noexcept nogil:
    cdef Powers sums = Powers(s.count, splat(-0.0), s.second, s.third, s.fourth)
    return add_powers(sums, gain_of(sums, shift))


cdef inline void shape_expand(Moments* s, const LightShape* light, const Scaling* _) noexcept nogil:
    """Only for skewness and kurtosis, which need no pivot, and take an infinity for a NaN."""
    s[0] = as_moments(light)


cdef inline void shape_contract(LightShape* light, const Moments* s,
                                const Scaling* _) noexcept nogil:
    cdef Moments central = s[0]
    cdef vec offset = rounded(s.first) / larger(s.count, splat(1))
    moments_move(&central, Pair(s.pivot.high, s.pivot.low + offset))
    light[0] = as_light(&central)


cdef void redo(Moments* s, Source* source, mask lanes) noexcept nogil:
    moments_redo(s, source, lanes)


cdef inline void reduce(Moments* s, const Source* source) noexcept nogil:
    moments_reduce(s, source, <Redo>redo)


cdef inline Steps moments_steps(int fields) noexcept nogil:
    static_assert(sizeof(Moments) == SHAPE_FIELDS * sizeof(vec))
    cdef Steps steps = Steps(fields, 2 * BLOCK_ROWS, <Init>moments_init, <Reduce>reduce,
                             <Combine>moments_combine, <Project>moments_project)
    if fields == SHAPE_FIELDS:
        steps.project = <Project>shape_project
    return steps


cdef int variance_kernel(const Request* request) noexcept nogil:
    return drive_with_masks(moments_steps(VARIANCE_FIELDS), request)


cdef int variance_windows(const Request* request) noexcept nogil:
    cdef int fields = sizeof(LightMoments) // sizeof(vec)
    return take_windows(
        moments_steps(VARIANCE_FIELDS),
        Sliding(planes=1, fields=fields, varying=fields, start=<Init>light_start,
                push=<Push>light_push, join=<Join>light_join, expand=<Expand>light_expand,
                contract=<Contract>light_contract), request)


cdef int shape_kernel(const Request* request) noexcept nogil:
    return drive(moments_steps(SHAPE_FIELDS), request)


cdef int shape_windows(const Request* request) noexcept nogil:
    return take_windows(
        moments_steps(SHAPE_FIELDS),
        Sliding(planes=1, fields=sizeof(LightShape) // sizeof(vec), varying=0,
                start=<Init>shape_start, push=<Push>shape_push, join=<Join>shape_join,
                expand=<Expand>shape_expand, contract=<Contract>shape_contract), request)


FIELDS = variance_fields()
PROJECTIONS = {
    "var": VAR, "std": STD, "count": MOMENTS_COUNT,
    "mean_square": MEAN_SQUARE, "root_mean_square": ROOT_MEAN_SQUARE,
}
SHAPES = {"skew": SKEW, "kurtosis": KURTOSIS}
UNBIASED_SHAPES = {
    f"unbiased {name}, or {flat}": shape | UNBIASED | flag
    for name, shape in SHAPES.items()
    for flat, flag in (("nan", 0), ("0", FLAT_GIVES_0), ("-3", FLAT_GIVES_MINUS_3))
}
KERNELS = {
    "variance": {
        "kernel": entry(<void*>variance_kernel),
        "fields": FIELDS,
        "projections": PROJECTIONS,
        "slides": (entry(<void*>variance_windows), REALS),
        "masks": MACHINE_FLOATS,
    },
    "shape": {
        "kernel": entry(<void*>shape_kernel),
        "fields": FIELDS | {"third": "value", "fourth": "value"},
        "projections": PROJECTIONS | SHAPES | UNBIASED_SHAPES,
        "slides": (entry(<void*>shape_windows), FLOAT64),
    },
}
