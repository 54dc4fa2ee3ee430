# Covariance and correlation, of pairs that may have weights.
from ..driver.pairs cimport *
from ..driver.windows.queueing cimport *


cdef inline void reduce_pairs(vec* state, const Source* source, bint weighted,
                              Rescue rescue) noexcept nogil:
    cdef Central s = unpacked(state, weighted)
    central_reduce(&s, source, pairs(weighted), rescue)
    copy_state(state, <vec*>&s, WEIGHTED_FIELDS)


cdef inline void combine_pairs(vec* state, const vec* other, bint weighted) noexcept nogil:
    cdef Central s = unpacked(state, weighted), added = unpacked(other, weighted)
    central_combine(&s, &added, pairs(weighted))
    copy_state(state, <vec*>&s, WEIGHTED_FIELDS)


cdef mask plain_rescue(Central* block, const Source* source, mask lanes) noexcept nogil:
    return rescale(block, source, lanes, pairs(False))


cdef inline void plain_reduce(vec* state, const Source* source) noexcept nogil:
    reduce_pairs(state, source, False, plain_rescue)


cdef inline void plain_combine(vec* state, const vec* other) noexcept nogil:
    combine_pairs(state, other, False)


cdef inline Pair plain_project(const vec* state, const Projection* how,
                               mask* faults) noexcept nogil:
    return project_pairs(unpacked(state, False), how, faults)


cdef mask weighted_rescue(Central* block, const Source* source, mask lanes) noexcept nogil:
    return rescale(block, source, lanes, pairs(True))


cdef inline void weighted_reduce(vec* state, const Source* source) noexcept nogil:
    reduce_pairs(state, source, True, weighted_rescue)


cdef inline void weighted_combine(vec* state, const vec* other) noexcept nogil:
    combine_pairs(state, other, True)


cdef inline Pair weighted_project(const vec* state, const Projection* how,
                                  mask* faults) noexcept nogil:
    return project_pairs(unpacked(state, True), how, faults)


# The light state of moving windows. Its pivots are its first pair, which is in every window that
# uses the state.
cdef struct LightVariable:
    vec pivot
    vec first, second  # scaled

cdef struct LightPairs:
    vec count
    LightVariable x, y
    vec product
    vec peak  # the largest size, of x or y
    mask moved  # bit 0 for x and bit 1 for y: it has a value that is not the pivot


cdef inline void light_start(LightPairs* s) noexcept nogil:
    s.x = s.y = LightVariable(splat(0), splat(0), splat(0))
    s.count, s.product, s.peak, s.moved = splat(0), splat(0), splat(0), ~every_lane()


cdef inline mask movement(vec x, vec y) noexcept nogil:
    return differ(x, splat(0)) & in_every_lane(1) | differ(y, splat(0)) & in_every_lane(2)


cdef inline vec distance_of(LightVariable* v, vec value, mask present, mask first) noexcept nogil:
    v.pivot = select(first, value, v.pivot)
    return keep(present, value - v.pivot)


cdef inline void light_push(LightPairs* s, const Source* source,
                            const Scaling* scalings) noexcept nogil:
    cdef Row row = first_row(source)
    cdef Value second = partner(source, row, 1), value = fetch(source, &row)
    cdef vec x = value.high, y = second.high
    cdef mask present = value.present & second.present, first = present & is_zero(s.count)
    s.peak = larger(keep(present, larger(absolute(x), absolute(y))), s.peak)
    x, y = distance_of(&s.x, x, present, first), distance_of(&s.y, y, present, first)
    s.moved |= movement(x, y)
    x, y = x * scalings[0].scale, y * scalings[1].scale
    s.x.first, s.x.second = s.x.first + x, s.x.second + x * x
    s.y.first, s.y.second = s.y.first + y, s.y.second + y * y
    s.count, s.product = s.count + keep(present, splat(1)), s.product + x * y


cdef inline void join_values(LightVariable* v, const LightVariable* other, vec count,
                             vec shift) noexcept nogil:
    cdef Powers gain = gain_of(Powers(count, other.first, splat(0), splat(0), splat(0)), shift)
    v.first += other.first + gain.first
    v.second += other.second + gain.second


cdef inline mask is_doubtful(const LightPairs* s, const LightVariable* v, mask moved,
                             Scaling* scaling) noexcept nogil:
    """Whether too much cancels, or the squares of its distances left the safe range."""
    cdef mask cancels = less(s.count * v.second, 1.0003 * (v.first * v.first))
    cdef mask unfit = -(moved & 1) & ~is_moderate(v.second, 800), finite = ~is_infinite(s.peak)
    scaling.unfit |= unfit & finite
    return (cancels | unfit) & finite


cdef inline mask light_join(LightPairs* s, const LightPairs* other,
                            Scaling* scalings) noexcept nogil:
    cdef vec x = distance_of(&s.x, other.x.pivot, ~is_zero(other.count), is_zero(s.count))
    cdef vec y = distance_of(&s.y, other.y.pivot, ~is_zero(other.count), is_zero(s.count))
    s.moved |= other.moved | movement(x, y)
    x, y = x * scalings[0].scale, y * scalings[1].scale
    join_values(&s.x, &other.x, other.count, x)
    join_values(&s.y, &other.y, other.count, y)
    s.product += other.product + (x * (other.y.first + other.count * y) + y * other.x.first)
    s.count += other.count
    s.peak = larger(other.peak, s.peak)
    s.product = select(is_infinite(s.peak), splat(NAN), s.product)
    return (is_doubtful(s, &s.x, s.moved, &scalings[0])
            | is_doubtful(s, &s.y, shift_down(s.moved, 1), &scalings[1]))


cdef inline void light_expand(vec* state, const LightPairs* light,
                              const Scaling* scalings) noexcept nogil:
    """Without the means, which no moving statistic needs."""
    cdef vec share = 1 / light.count, x = light.x.first, y = light.y.first
    cdef Central s
    central_init(&s)
    s.count, s.product.high = light.count, light.product - x * (y * share)
    s.x.square.high = light.x.second - x * (x * share)
    s.y.square.high = light.y.second - y * (y * share)
    s.x.exponent, s.y.exponent = scalings[0].exponent, scalings[1].exponent
    copy_state(state, <vec*>&s, PAIR_FIELDS)


cdef inline vec contract_variable(LightVariable* light, const Variable* v, vec count,
                                  const Scaling* scaling) noexcept nogil:
    """Returns the factor on its distances. A flat variable has none, and so takes 0."""
    cdef vec factor = keep(~is_zero(v.square.high), scaled(splat(1), v.exponent - scaling.exponent))
    cdef vec offset = v.mean.low * factor
    light[0] = LightVariable(v.mean.high * two_to_the(v.exponent), count * offset,
                             rounded(v.square) * factor * factor + count * offset * offset)
    return factor


cdef inline void light_contract(LightPairs* light, const vec* state,
                                const Scaling* scalings) noexcept nogil:
    cdef Central s = unpacked(state, False)
    cdef vec x = contract_variable(&light.x, &s.x, s.count, &scalings[0])
    cdef vec y = contract_variable(&light.y, &s.y, s.count, &scalings[1])
    light.count, light.moved = s.count, movement(s.x.square.high, s.y.square.high)
    light.product = rounded(s.product) * x * y + light.x.first * (s.y.mean.low * y)
    light.peak = keep(~is_finite(s.x.square.high + s.y.square.high), splat(INFINITY))


cdef inline Steps plain_steps() noexcept nogil:
    static_assert(sizeof(Central) == (WEIGHTED_FIELDS + 2) * sizeof(vec))
    return Steps(PAIR_FIELDS, 0, pairs_init, plain_reduce, plain_combine, plain_project)


cdef int comoments_kernel(const Request* request) noexcept nogil:
    return drive_simply(plain_steps(), request)


cdef int comoments_windows(const Request* request) noexcept nogil:
    cdef int fields = sizeof(LightPairs) // sizeof(vec)
    return take_windows(
        plain_steps(),
        Sliding(planes=2, fields=fields, varying=fields, start=<Init>light_start,
                push=<Push>light_push, join=<Join>light_join, expand=<Expand>light_expand,
                contract=<Contract>light_contract), request)


cdef int weighted_comoments_kernel(const Request* request) noexcept nogil:
    return drive_simply(Steps(WEIGHTED_FIELDS, 0, pairs_init, weighted_reduce, weighted_combine,
                              weighted_project), request)


PROJECTIONS = pair_statistics()
KERNELS = {
    "comoments": {
        "kernel": entry(<void*>comoments_kernel),
        "planes": 2,
        "fields": pair_fields(False, "x_exponent", "y_exponent"),
        "projections": PROJECTIONS,
        "slides": (entry(<void*>comoments_windows), FLOAT64),
    },
    "weighted_comoments": {
        "kernel": entry(<void*>weighted_comoments_kernel),
        "planes": 3,
        "fields": pair_fields(True, "x_exponent", "y_exponent"),
        "projections": PROJECTIONS,
    },
}
