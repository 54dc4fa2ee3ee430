# The weighted sum and mean. Products keep half as many digits again, so that equal values have
# exactly that mean. A value of zero weight takes no part, unless the reducer's parameter is 1.
from ..driver.tiles cimport *
from ..driver.totals cimport Total, no_total, total_of, total_plus

cdef struct WeightedSum:
    vec count
    Total total, weight  # the total's exponent is infinite after a NaN

cdef enum:
    WEIGHTED_FIELDS = 7

cdef enum:
    SUM, MEAN, COUNT, WEIGHT

cdef struct Term:
    vec count, weight
    Pair value


cdef inline void weighted_init(WeightedSum* s) noexcept nogil:
    s.count, s.total, s.weight = splat(0), no_total(), no_total()


cdef inline void weighted_combine(WeightedSum* s, const WeightedSum* other) noexcept nogil:
    s.count += other.count
    s.total, s.weight = total_plus(s.total, other.total), total_plus(s.weight, other.weight)


cdef inline Term fetch_term(const Source* source, Row* row) noexcept nogil:
    cdef vec weight = partner(source, row[0], 1).high
    cdef Value value = fetch(source, row)
    cdef mask present = value.present & differ(weight, splat(NAN if source.parameter else 0))
    cdef Term term
    term.count, term.weight = keep(present, splat(1)), if_present(source, value, weight)
    term.value = Pair(keep(present, value.high), keep(present, value.low))
    return term


cdef inline Pair product_of(vec x, vec y) noexcept nogil:
    """The high part is of the first 26 bits of each, and so exact."""
    cdef mask leading = every_lane() << 27
    cdef vec x_top = keep(leading, x), y_top = keep(leading, y)
    return Pair(x_top * y_top, x_top * (y - y_top) + (x - x_top) * y)


cdef inline void weighted_reduce(WeightedSum* s, const Source* source) noexcept nogil:
    cdef Row row = first_row(source)
    cdef Pair total = single(splat(0)), weight = total, product
    cdef vec size = splat(0)
    cdef mask activity = ~every_lane()  # tells zeros from products that vanished
    cdef WeightedSum block, careful
    cdef Source copy
    cdef Term term
    block.count = splat(0)
    for _ in range(source.rows):
        term = fetch_term(source, &row)
        product = product_of(term.value.high, term.weight)
        if source.form == STAGED:
            product.low += term.value.low * term.weight
        total, weight = plus_pair(total, product), plus(weight, term.weight)
        size, activity = size + absolute(product.high), activity | bits(term.value.high)
        block.count += term.count
    block.total = total_of(plus(single(total.high), total.low), splat(0))
    block.weight = total_of(weight, splat(0))
    cdef mask doubt = (is_extreme(size, ~is_zero(from_bits(activity)))
                       | is_extreme(absolute(weight.high), ~is_zero(weight.high)))
    if unlikely(any_lane(doubt)):
        copy = source[0]
        sum_carefully(&careful, &copy)
        blend(&block, doubt, &careful, WEIGHTED_FIELDS)
    if unlikely(any_lane(is_nan(size))):
        block.total.exponent = select(has_nan(source), splat(INFINITY), block.total.exponent)
    weighted_combine(s, &block)


cdef inline mask has_nan(const Source* source) noexcept nogil:
    cdef Row row = first_row(source)
    cdef mask found = ~every_lane()
    cdef Term term
    for _ in range(source.rows):
        term = fetch_term(source, &row)
        found |= is_nan(term.value.high) | is_nan(term.weight)
    return found


cdef inline mask is_extreme(vec size, mask nonzero) noexcept nogil:
    return less(size, power_of_two(-700)) & nonzero | less(power_of_two(700), size)


cdef void sum_carefully(WeightedSum* s, const Source* source) noexcept nogil:
    """With the exponent taken out of each factor."""
    cdef Row row = first_row(source)
    cdef WeightedSum one
    cdef Binary x, weight
    cdef Pair product
    cdef Term term
    weighted_init(s)
    for _ in range(source.rows):
        term = fetch_term(source, &row)
        x, weight = taken_apart(term.value.high), taken_apart(term.weight)
        product = product_of(x.mantissa, weight.mantissa)
        one.count, one.weight = term.count, total_of(single(weight.mantissa), weight.exponent)
        one.total = total_of(product, x.exponent + weight.exponent)
        weighted_combine(s, &one)


cdef inline Total near_one(Total total) noexcept nogil:
    """With a high part from 1 to 2 by size, unless it is zero or not finite."""
    cdef mask finite = is_finite(total.value.high)
    cdef Pair value = plus(single(total.value.high), keep(finite, total.value.low))
    cdef Binary parts = taken_apart(value.high)
    return total_of(Pair(parts.mantissa, scaled(value.low, -parts.exponent)),
                    total.exponent + parts.exponent)


cdef inline Pair weighted_project(const WeightedSum* s, const Projection* how,
                                  mask* faults) noexcept nogil:
    if how.statistic == COUNT:
        return single(s.count)
    cdef Total total = near_one(s.weight if how.statistic == WEIGHT else s.total), weight
    cdef vec result = total.value.high, rest
    if how.statistic == MEAN:
        weight = near_one(s.weight)
        result /= weight.value.high
        rest = (remainder(total.value.high, result, weight.value.high) + total.value.low
                - result * weight.value.low) / weight.value.high
        result += keep(is_finite(rest), rest)
        total.exponent -= weight.exponent
        report(faults, DIVIDE, is_zero(weight.value.high) & ~is_zero(s.count))
    cdef mask finite = is_finite(result)
    result = canonical(scaled(result, total.exponent))
    report(faults, EMPTY, is_zero(s.count))
    report(faults, INVALID,
           is_nan(result) & less(s.total.exponent, splat(INFINITY)) & ~is_zero(s.count))
    report(faults, OVERFLOW, finite & ~is_finite(result))
    return single(result)


cdef int weighted_sum_kernel(const Request* request) noexcept nogil:
    static_assert(sizeof(WeightedSum) == WEIGHTED_FIELDS * sizeof(vec))
    return drive_simply(
        Steps(WEIGHTED_FIELDS, 0, <Init>weighted_init, <Reduce>weighted_reduce,
              <Combine>weighted_combine, <Project>weighted_project), request)


KERNELS = {
    "weighted_sum": {
        "kernel": entry(<void*>weighted_sum_kernel),
        "planes": 2,
        "fields": {"count": "count"} | dict.fromkeys(
            ("high", "low", "exponent", "weight", "weight_low", "weight_exponent"), "value"),
        "projections": {"sum": SUM, "mean": MEAN, "count": COUNT, "weight": WEIGHT},
    },
}
