# Exponential windows: weighted means and central sums, whose weights decay. NaN and the infinities
# are gaps.
#
# Without `adjust`, a value's weight depends on the gap before it. So a summary holds its first
# value apart, until it is known what came before.
from ..driver.joining cimport Shares, correlation_of, joined_mean, joined_product, shares_of
from ..driver.scanning cimport *

# In units of 2**exponent, which follows the values as they grow or decay.
cdef struct Variable:
    vec held  # by a summary
    Pair mean
    vec square, exponent

cdef struct Decaying:
    vec count, weight
    vec pending  # the decay since the last value
    vec lead  # that before the held value
    vec retained  # the factor on the weights of the held value and all before it
    Variable x
    vec cross  # the sum of the products of two different weights, for the unbiased forms
    Variable y
    vec product

# Each is the number of fields that it needs.
cdef enum Extent:
    MEANS = 7
    SQUARES = 11
    PRODUCTS = 17

cdef enum:
    MEAN, VAR, STD, COVARIANCE, CORRELATION


cdef inline void decaying_start(Decaying* s, const Scan* _) noexcept nogil:
    s.count = s.weight = s.cross = s.product = splat(0)
    s.pending = s.lead = s.retained = splat(1)
    s.x.held = s.x.square = s.x.exponent = splat(0)
    s.x.mean = single(splat(0))
    s.y = s.x


cdef inline vec decayed(vec factor, vec by, const Scan* scan) noexcept nogil:
    """It stops far above the denormals, which are slow, and far below any other weight."""
    return larger(factor * by, splat(0 if scan.decay.alpha == 1 else 2.0 ** -300))


cdef inline vec flushed(vec x) noexcept nogil:
    return keep(less(power_of_two(-960), absolute(x)), x)


cdef inline mask is_worn_down(vec mean, vec value) noexcept nogil:
    """Whether a zero meets a denormal mean, which any number of them would leave denormal."""
    return at_most(larger(absolute(mean), absolute(value) * power_of_two(60)), power_of_two(-1022))


cdef inline vec in_units(Variable* v, Decaying* s, vec x) noexcept nogil:
    """The value in a variable's units, which change if either would be huge or both tiny."""
    cdef vec value = x * two_to_the(-v.exponent), size, exponent
    size = larger(larger(absolute(value), absolute(v.mean.high)), v.square)
    cdef mask leaves = (less(power_of_two(300), size)
                        | less(size, power_of_two(-100)) & ~is_zero(absolute(x) + size))
    if unlikely(any_lane(leaves)):
        size = larger(absolute(v.mean.high), sqrt(v.square))
        exponent = larger(exponent_of(x), exponent_of(size) + v.exponent)
        set_exponent(v, s, select(leaves, smaller(larger(exponent, splat(-1000)), splat(1000)),
                                  v.exponent))
        value = x * two_to_the(-v.exponent)
    return value


cdef inline vec exponent_of(vec x) noexcept nogil:
    return select(is_zero(x), splat(-INFINITY), taken_apart(x).exponent)


cdef inline void set_exponent(Variable* v, Decaying* s, vec exponent) noexcept nogil:
    cdef vec factor = scaled(splat(1), smaller(v.exponent - exponent, splat(1000)))
    v.mean, v.square = times(v.mean, factor), v.square * factor * factor
    v.exponent, s.product = exponent, s.product * factor


cdef inline vec join_variable(Variable* v, const Variable* other, vec kept, Shares shares,
                              Extent extent) noexcept nogil:
    """Returns the distance between the means."""
    if extent == MEANS:  # which are halved, so that their distance is finite
        v.mean.high = joined_mean(v.mean, other.mean, other.mean.high - v.mean.high, shares).high
        return splat(0)
    cdef vec delta = difference(other.mean, v.mean)
    cdef Pair mean = joined_mean(v.mean, other.mean, delta, shares)
    mean = plus_smaller(single(mean.high), mean.low)
    v.mean = Pair(flushed(mean.high), flushed(mean.low))
    v.square = flushed(joined_product(v.square * kept + other.square, delta, delta, shares))
    return delta


cdef inline void join(Decaying* s, vec kept, const Decaying* other, Extent extent) noexcept nogil:
    """Multiply the weights by `kept`, and add newer ones, which are in the same units."""
    cdef vec mine = s.weight * kept, x, y
    cdef vec inverse = 1 / larger(mine + other.weight, power_of_two(-1022))  # no weight, no shares
    cdef Shares shares = shares_of(mine, other.weight, inverse)
    s.weight = mine + other.weight
    s.cross = s.cross * kept * kept + other.cross + 2 * mine * other.weight
    x = join_variable(&s.x, &other.x, kept, shares, extent)
    if extent == PRODUCTS:
        y = join_variable(&s.y, &other.y, kept, shares, extent)
        s.product = flushed(joined_product(s.product * kept + other.product, x, y, shares))


cdef inline void admit(Decaying* s, vec x, vec y, mask present, const Scan* scan,
                       Extent extent) noexcept nogil:
    """A value or a pair, after the decay that is pending."""
    cdef mask first = present & is_zero(s.count)
    cdef mask joins = present & ~first if scan.summing else present
    cdef vec kept = s.pending, weight = splat(1), total
    cdef Decaying one
    decaying_start(&one, scan)
    if not scan.decay.adjust:  # the weights add up to 1
        total = 1 / (s.pending + scan.decay.alpha)
        kept, weight = s.pending * total, select(first, weight, scan.decay.alpha * total)
    kept, one.weight = select(joins, kept, splat(1)), keep(joins, weight)
    if scan.summing:
        s.x.held, s.y.held = select(first, x, s.x.held), select(first, y, s.y.held)
        s.lead, s.retained = select(first, s.pending, s.lead), decayed(s.retained, kept, scan)
    if extent == MEANS:
        one.x.mean.high = keep(joins, x) * 0.5
    else:
        one.x.mean.high = in_units(&s.x, s, keep(joins, x))
    if extent == PRODUCTS:
        one.y.mean.high = in_units(&s.y, s, keep(joins, y))
    cdef mask vanishes = joins & is_worn_down(s.x.mean.high, one.x.mean.high)
    join(s, kept, &one, extent)
    if extent == MEANS:
        s.x.mean.high = keep(~vanishes, s.x.mean.high)
    s.count, s.pending = s.count + keep(present, splat(1)), select(present, splat(1), s.pending)


cdef inline vec advance(Decaying* s, const char* row, const Scan* scan,
                        Extent extent) noexcept nogil:
    cdef vec x = load(row), y = load(row + scan.to_second) if extent == PRODUCTS else x
    cdef mask present = is_finite(x) & is_finite(y)
    cdef vec by = splat(1 - scan.decay.alpha)
    s.pending = decayed(s.pending, select(present, by, splat(1)) if scan.decay.ignore_gaps else by,
                        scan)
    admit(s, x, y, present, scan, extent)
    return select(less(s.count, splat(scan.decay.min_count)), splat(NAN),
                  result_of(s, scan, extent))


cdef inline vec result_of(const Decaying* s, const Scan* scan, Extent extent) noexcept nogil:
    if extent == MEANS:
        return 2 * s.x.mean.high
    if scan.statistic == CORRELATION:
        return canonical(correlation_of(s.product, s.x.square, s.y.square))
    cdef vec total = s.product if extent == PRODUCTS else s.x.square
    cdef vec exponent = s.x.exponent + (s.y.exponent if extent == PRODUCTS else s.x.exponent)
    total = total / s.weight if scan.decay.biased else total * s.weight / s.cross
    if scan.statistic == STD:
        total, exponent = sqrt(total), s.x.exponent
    return canonical(scaled(total, exponent) if unlikely(any_lane(~is_zero(exponent))) else total)


cdef inline void match(Variable* v, Decaying* s, Variable* other, Decaying* theirs) noexcept nogil:
    """Bring both to the units of the larger."""
    cdef vec exponent = larger(size_of_variable(v), size_of_variable(other))
    exponent = select(equal(v.exponent, other.exponent), v.exponent,
                      smaller(larger(exponent, splat(-1000)), splat(1000)))
    set_exponent(v, s, exponent)
    set_exponent(other, theirs, exponent)


cdef inline vec size_of_variable(const Variable* v) noexcept nogil:
    return exponent_of(larger(absolute(v.mean.high), sqrt(v.square))) + v.exponent


cdef inline void extend(Decaying* s, const Decaying* summary, const Scan* scan,
                        Extent extent) noexcept nogil:
    cdef Decaying rest = summary[0]
    cdef mask present = ~is_zero(rest.count)
    s.pending = decayed(s.pending, select(present, rest.lead, rest.pending), scan)
    admit(s, rest.x.held, rest.y.held, present, scan, extent)
    if extent != MEANS and any_lane(differ(s.x.exponent, rest.x.exponent)
                                    | differ(s.y.exponent, rest.y.exponent)):
        match(&s.x, s, &rest.x, &rest)
        match(&s.y, s, &rest.y, &rest)
    join(s, rest.retained, &rest, extent)
    s.count += keep(present, rest.count - 1)
    s.pending = select(present, rest.pending, s.pending)


cdef inline vec means_advance(Decaying* s, const char* row, const Scan* scan,
                              mask* _) noexcept nogil:
    return advance(s, row, scan, MEANS)


cdef inline void means_extend(Decaying* s, const Decaying* summary,
                              const Scan* scan) noexcept nogil:
    extend(s, summary, scan, MEANS)


cdef int means_kernel(const Scan* scan) noexcept nogil:
    return drive_scan(ScanSteps(MEANS, <Start>decaying_start, <Advance>means_advance,
                                <Extend>means_extend), scan)


cdef inline vec squares_advance(Decaying* s, const char* row, const Scan* scan,
                                mask* _) noexcept nogil:
    return advance(s, row, scan, SQUARES)


cdef inline void squares_extend(Decaying* s, const Decaying* summary,
                                const Scan* scan) noexcept nogil:
    extend(s, summary, scan, SQUARES)


cdef int squares_kernel(const Scan* scan) noexcept nogil:
    return drive_scan(ScanSteps(SQUARES, <Start>decaying_start, <Advance>squares_advance,
                                <Extend>squares_extend), scan)


cdef inline vec products_advance(Decaying* s, const char* row, const Scan* scan,
                                 mask* _) noexcept nogil:
    return advance(s, row, scan, PRODUCTS)


cdef inline void products_extend(Decaying* s, const Decaying* summary,
                                 const Scan* scan) noexcept nogil:
    extend(s, summary, scan, PRODUCTS)


cdef int products_kernel(const Scan* scan) noexcept nogil:
    return drive_scan(ScanSteps(PRODUCTS, <Start>decaying_start, <Advance>products_advance,
                                <Extend>products_extend), scan)


static_assert(sizeof(Decaying) == PRODUCTS * sizeof(vec))

KERNELS = {
    "decaying_mean": {
        "kernel": entry(<void*>means_kernel), "fields": MEANS, "projections": {"mean": MEAN},
    },
    "decaying_moments": {
        "kernel": entry(<void*>squares_kernel),
        "fields": SQUARES,
        "projections": {"var": VAR, "std": STD},
    },
    "decaying_comoments": {
        "kernel": entry(<void*>products_kernel),
        "fields": PRODUCTS,
        "projections": {"covariance": COVARIANCE, "correlation": CORRELATION},
        "planes": 2,
    },
}
