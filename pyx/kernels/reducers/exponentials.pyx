# logsumexp, as peak + log1p(the other terms, relative to the peak's). Keeping the peak's own term
# out of the sum keeps the digits of a result near zero.
from ..driver.elementary cimport exp_near_zero, exponential, logarithm, reduced, whole_part
from ..driver.tiles cimport *

cdef struct Exponentials:
    vec count
    vec peak  # NaN after a NaN
    vec ties  # the number of values that equal it
    Pair rest  # of exp(x - pivot) * 2**BOOST over the others

cdef enum:
    EXPONENTIALS_FIELDS = 5
    NEGLIGIBLE = -800  # a term this far below the pivot is lost even in a denormal result
    BOOST = 200  # keeps such a term a normal number


cdef inline void exponentials_init(Exponentials* s) noexcept nogil:
    s.count, s.peak, s.ties, s.rest = splat(0), splat(-INFINITY), splat(0), single(splat(0))


cdef inline vec pivot_of(vec peak) noexcept nogil:
    """The nearest multiple of 256: it seldom moves, and takes no digits from a small value."""
    return whole_part(peak * (1.0 / 256)) * 256


cdef inline vec term(vec x, vec pivot) noexcept nogil:
    cdef Binary power = exponential(larger(x - pivot, splat(NEGLIGIBLE)))
    return power.mantissa * two_to_the(power.exponent + BOOST)


cdef inline vec higher(vec a, vec b) noexcept nogil:
    return select(is_nan(a), a, larger(a, b))


cdef void raise_peak(Exponentials* s, vec peak) noexcept nogil:
    cdef mask rises = less(s.peak, peak)
    cdef vec pivot = pivot_of(peak), moved = pivot_of(s.peak) - pivot
    cdef Binary factor
    if any_lane(less(moved, splat(0))):
        factor = exponential(keep(rises, larger(moved, splat(4 * NEGLIGIBLE))))
        s.rest = times(s.rest, scaled(factor.mantissa, factor.exponent + BOOST))
        s.rest = times(s.rest, power_of_two(-BOOST))
    s.rest = plus(s.rest, keep(rises, s.ties * term(s.peak, pivot)))
    s.ties = keep(~rises, s.ties)


cdef inline void meet_peak(Exponentials* s, vec other) noexcept nogil:
    cdef vec peak = higher(other, s.peak)
    cdef Exponentials raised = s[0]
    cdef mask rises = less(s.peak, peak) & differ(s.count, splat(0))
    if any_lane(rises):
        raise_peak(&raised, peak)
        blend(s, rises, &raised, EXPONENTIALS_FIELDS)
    s.peak = peak


cdef inline Value fetch_exponent(const Source* source, Row* row,
                                 bint weighted) noexcept nogil:
    """w * exp(x) is exp(x + log(w))."""
    cdef vec weight = partner(source, row[0], 1).high if weighted else splat(1)
    cdef Value value = fetch(source, row)
    if weighted:
        value.high += logarithm(single(weight))
        value.present &= ~is_zero(weight)
    return value


cdef inline void add_exponentials(Exponentials* s, const Source* source,
                                  bint weighted) noexcept nogil:
    """In several short loops, since the CPU cannot overlap the turns of one long one."""
    cdef Row row = first_row(source)
    cdef vec[BLOCK_ROWS] x, factors
    cdef vec peak = splat(-INFINITY), pivot
    cdef mask spoiled = ~every_lane(), tied
    cdef Binary power
    cdef Value value
    cdef Py_ssize_t i
    for i in range(source.rows):
        value = fetch_exponent(source, &row, weighted)
        x[i] = select(value.present, value.high, splat(-INFINITY))
        factors[i] = keep(value.present, splat(1))
        peak, spoiled = larger(x[i], peak), spoiled | is_nan(x[i])
    meet_peak(s, select(spoiled, splat(NAN), peak))
    pivot = pivot_of(s.peak)
    for i in range(source.rows):
        tied = equal(x[i], s.peak)
        s.count, s.ties = s.count + factors[i], s.ties + keep(tied, factors[i])
        power = reduced(larger(x[i] - pivot, splat(NEGLIGIBLE)))
        x[i], factors[i] = power.mantissa, keep(~tied, two_to_the(power.exponent + BOOST))
    for i in range(source.rows):
        x[i] = exp_near_zero(x[i])
    for i in range(source.rows):
        s.rest = plus_smaller(s.rest, x[i] * factors[i])


cdef inline void exponentials_reduce(Exponentials* s, const Source* source) noexcept nogil:
    add_exponentials(s, source, False)


cdef void weighted_reduce(Exponentials* s, const Source* source) noexcept nogil:
    add_exponentials(s, source, True)


cdef inline void exponentials_combine(Exponentials* s, const Exponentials* other) noexcept nogil:
    cdef Exponentials added = other[0]
    meet_peak(s, other.peak)
    meet_peak(&added, s.peak)
    s.count, s.ties = s.count + added.count, s.ties + added.ties
    s.rest = plus_pair(s.rest, added.rest)


cdef inline Pair exponentials_project(const Exponentials* s, const Projection* how,
                                      mask* faults) noexcept nogil:
    cdef vec others = (s.ties - 1) + rounded(s.rest) / term(s.peak, pivot_of(s.peak))
    report(faults, EMPTY, is_zero(s.count))
    return single(select(is_finite(s.peak), s.peak + logarithm(plus(single(splat(1)), others)),
                         canonical(s.peak)))


cdef int logsumexp_kernel(const Request* request) noexcept nogil:
    static_assert(sizeof(Exponentials) == EXPONENTIALS_FIELDS * sizeof(vec))
    return drive_simply(
        Steps(EXPONENTIALS_FIELDS, BLOCK_ROWS, <Init>exponentials_init, <Reduce>exponentials_reduce,
              <Combine>exponentials_combine, <Project>exponentials_project), request)


cdef int weighted_kernel(const Request* request) noexcept nogil:
    return drive_simply(
        Steps(EXPONENTIALS_FIELDS, 0, <Init>exponentials_init, <Reduce>weighted_reduce,
              <Combine>exponentials_combine, <Project>exponentials_project), request)


EXPONENTIALS = {
    "fields": {"count": "count", "peak": "value", "ties": "count", "high": "value", "low": "value"},
    "projections": {"logsumexp": 0},
}
KERNELS = {
    "logsumexp": EXPONENTIALS | {"kernel": entry(<void*>logsumexp_kernel)},
    "weighted_logsumexp": EXPONENTIALS | {"kernel": entry(<void*>weighted_kernel), "planes": 2},
}
