# The weighted variance, skewness and kurtosis. Weights count as repeats.
from ..driver.central cimport *

cdef struct WeightedMoments:
    vec count
    Variable x
    Weight weight
    vec third, fourth

cdef enum:
    VARIANCE_FIELDS = 9
    SHAPE_FIELDS = 11

cdef enum:
    VAR, STD, COUNT, SKEW, KURTOSIS


cdef inline Kind kind(bint shaped) noexcept nogil:
    return Kind(paired=False, weighted=True, shaped=shaped)


cdef inline Central unpacked(const WeightedMoments* s) noexcept nogil:
    cdef Central central
    central_init(&central)
    central.count, central.x, central.weight = s.count, s.x, s.weight
    central.third, central.fourth = s.third, s.fourth
    return central


cdef inline void pack(WeightedMoments* s, const Central* central) noexcept nogil:
    s.count, s.x, s.weight = central.count, central.x, central.weight
    s.third, s.fourth = central.third, central.fourth


cdef inline void moments_init(WeightedMoments* s) noexcept nogil:
    cdef Central central
    central_init(&central)
    pack(s, &central)


cdef mask moments_rescue(Central* block, const Source* source, mask lanes) noexcept nogil:
    return rescale(block, source, lanes, kind(True))


cdef inline void moments_reduce(WeightedMoments* s, const Source* source) noexcept nogil:
    cdef Central central = unpacked(s)
    central_reduce(&central, source, kind(source.fields == SHAPE_FIELDS), moments_rescue)
    pack(s, &central)


cdef inline void moments_combine(WeightedMoments* s, const WeightedMoments* other) noexcept nogil:
    cdef Central central = unpacked(s), added = unpacked(other)
    central_combine(&central, &added, kind(True))
    pack(s, &central)


cdef inline Pair moments_project(const WeightedMoments* state, const Projection* how,
                                 mask* faults) noexcept nogil:
    cdef Central s = unpacked(state)
    cdef vec square = rounded(s.x.square), weight = rounded(s.weight.total)
    if how.statistic == COUNT:
        return single(s.count)
    if how.statistic == VAR:
        return in_units(square / freedom_of(&s, how.parameter), 2 * s.x.exponent, &s, faults)
    if how.statistic == STD:
        return in_units(sqrt(square / freedom_of(&s, how.parameter)), s.x.exponent, &s, faults)
    return single(shape_of(weight, square / weight, s.third, s.fourth, how.statistic == SKEW))


cdef inline Steps moments_steps(int fields) noexcept nogil:
    static_assert(sizeof(WeightedMoments) == SHAPE_FIELDS * sizeof(vec))
    return Steps(fields, 0, <Init>moments_init, <Reduce>moments_reduce, <Combine>moments_combine,
                 <Project>moments_project)


cdef int variance_kernel(const Request* request) noexcept nogil:
    return drive_simply(moments_steps(VARIANCE_FIELDS), request)


cdef int shape_kernel(const Request* request) noexcept nogil:
    return drive_simply(moments_steps(SHAPE_FIELDS), request)


FIELDS = {"count": "count"} | dict.fromkeys(
    ("mean", "mean_low", "square", "square_low", "exponent", "weight", "weight_low",
     "weight_exponent"), "value")
PROJECTIONS = {"var": VAR, "std": STD, "count": COUNT}
KERNELS = {
    "weighted_variance": {
        "kernel": entry(<void*>variance_kernel),
        "planes": 2,
        "fields": FIELDS,
        "projections": PROJECTIONS,
    },
    "weighted_shape": {
        "kernel": entry(<void*>shape_kernel),
        "planes": 2,
        "fields": FIELDS | {"third": "value", "fourth": "value"},
        "projections": PROJECTIONS | {"skew": SKEW, "kurtosis": KURTOSIS},
    },
}
