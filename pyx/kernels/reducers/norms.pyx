# The norm of order p, which is the reducer's parameter.
from libc.math cimport M_LOG2E

from ..driver.elementary cimport around_one, exp2, log_near_one, whole_part
from ..driver.tiles cimport *
from ..driver.totals cimport Total, no_total, total_of, total_plus

cdef struct Norm:
    vec count
    Total total  # for an infinite order, the exponent is in units of p: the largest |x| or -|x|


cdef inline bint is_extreme(double p) noexcept nogil:
    """Or so large that the result is the same."""
    return fabs(p) > 2.0 ** 64


cdef inline void norm_init(Norm* s) noexcept nogil:
    s.count, s.total = splat(0), no_total()


cdef inline void norm_combine(Norm* s, const Norm* other) noexcept nogil:
    s.count, s.total = s.count + other.count, total_plus(s.total, other.total)


cdef inline void norm_reduce(Norm* s, const Source* source) noexcept nogil:
    cdef Norm block
    cdef Source copy = source[0]
    if source.parameter == 1 or source.parameter == 2:
        plain_powers(&block, &copy)
    else:
        any_powers(&block, &copy)
    norm_combine(s, &block)


cdef inline void plain_powers(Norm* s, Source* source) noexcept nogil:
    """Sizes or squares, scaled to the largest. Those of float32 are in range as they are."""
    cdef Row row = first_row(source)
    cdef vec peak = splat(0), shift = splat(0)
    cdef Value value
    cdef Powers sums
    if source.form != FLOATS:
        for _ in range(source.rows):
            value = fetch(source, &row)
            peak = larger(if_present(source, value, absolute(value.high)), peak)
        shift = smaller(larger(taken_apart(peak).exponent, splat(-1000)), splat(1000))
        source.scale = two_to_the(-shift)
    sums = powers(source, NULL)
    s.count, s.total = sums.count, total_of(single(sums.second), shift * source.parameter)
    if source.parameter == 1:
        row, s.total.value = first_row(source), single(splat(0))
        for _ in range(source.rows):
            value = fetch(source, &row)
            s.total.value = plus_smaller(s.total.value,
                                         if_present(source, value, absolute(value.high)))


cdef void any_powers(Norm* s, const Source* source) noexcept nogil:
    cdef Row row = first_row(source)
    cdef Value value
    cdef Binary raised
    cdef Norm one
    norm_init(s)
    for _ in range(source.rows):
        value = fetch(source, &row)
        raised = power(absolute(value.high), source.parameter)
        one.count = keep(value.present, splat(1))
        one.total = total_of(single(keep(value.present, raised.mantissa)), raised.exponent)
        norm_combine(s, &one)


cdef inline vec at_limits(vec x, double p) noexcept nogil:
    """Any power or root of zero, infinity or NaN."""
    return canonical(x if p > 0 else 1 / x)


cdef inline Binary power(vec x, double p) noexcept nogil:
    cdef Binary parts, result = Binary(splat(1), x if p > 0 else -x)
    cdef vec product, whole
    if p == 0:
        return Binary(keep(~is_zero(x), splat(1)), splat(0))
    if not is_extreme(p):
        parts = around_one(x)
        product = parts.exponent * p
        whole = whole_part(product)
        result = exp2((product - whole) - remainder(product, parts.exponent, splat(p))
                      + log_near_one(parts.mantissa) * (M_LOG2E * p))
        result.exponent += whole
    return Binary(select(is_regular(x), result.mantissa, at_limits(x, p)),
                  keep(is_regular(x), result.exponent))


cdef vec root(vec total, vec exponent, double p) noexcept nogil:
    cdef Binary parts = around_one(total), result
    cdef vec whole, product, rest
    if is_extreme(p):
        return absolute(exponent)
    exponent += parts.exponent
    whole = nearest_whole(smaller(larger(exponent / splat(p), splat(-2000)), splat(2000)))
    product = whole * p
    rest = (exponent - product) + remainder(product, whole, splat(p))
    rest = (rest + log_near_one(parts.mantissa) * M_LOG2E) / splat(p)
    result = exp2(smaller(larger(rest, splat(-8000)), splat(8000)))
    return scaled(result.mantissa, result.exponent + whole)


cdef inline Pair norm_project(const Norm* s, const Projection* how, mask* faults) noexcept nogil:
    cdef double p = how.parameter
    cdef vec total = rounded(s.total.value), exponent = s.total.exponent, result
    cdef mask regular = is_regular(s.total.value.high)
    report(faults, EMPTY, is_zero(s.count))
    if p == 0:
        return single(total)
    if p == 1:
        result = scaled(total, exponent)
    elif p == 2:
        result = scaled(sqrt(total), exponent * 0.5)
    else:
        result = root(total, exponent, p)
    report(faults, OVERFLOW, regular & ~is_finite(result))
    return single(select(regular, result, at_limits(s.total.value.high, p)))


cdef int norm_kernel(const Request* request) noexcept nogil:
    cdef int fields = sizeof(Norm) // sizeof(vec)
    cdef Request own = request[0]
    own.projection.parameter = request.reducer.parameter
    return drive_simply(
        Steps(fields, BLOCK_ROWS, <Init>norm_init, <Reduce>norm_reduce,
              <Combine>norm_combine, <Project>norm_project), &own)


KERNELS = {
    "norm": {
        "kernel": entry(<void*>norm_kernel),
        "fields": {"count": "count", "high": "value", "low": "value", "exponent": "value"},
        "projections": {"norm": 0},
    },
}
