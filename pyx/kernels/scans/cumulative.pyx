# Running products and extremes, and running sums of integers.
from ..driver.scanning cimport *
from ..driver.steps cimport report


cdef inline vec read(const char* row, const Scan* scan, double identity) noexcept nogil:
    cdef vec x = load(row)
    return select(is_nan(x), splat(identity), x) if scan.skipna else x


# The product of floats keeps an exponent apart, so that a result which overflows or vanishes does
# not spoil the later ones. The exponent is a multiple of EXPONENT_STEP, and 0 for ordinary data.
# The mantissa is within a factor of 2**DRIFT of 1, unless it is zero or not finite, and then the
# exponent is 0. So a product whose exponent is two or more steps from 0 is out of range.
cdef enum:
    EXPONENT_STEP = 1000
    DRIFT = 900


cdef inline void product_start(Binary* s, const Scan* _) noexcept nogil:
    s[0] = Binary(splat(1), splat(0))


cdef inline Binary stepped(Binary x) noexcept nogil:
    """The same number, with a mantissa whose own exponent is at most half a step from 0."""
    cdef vec size = absolute(x.mantissa), step = splat(EXPONENT_STEP)
    step = (keep(less(power_of_two(EXPONENT_STEP // 2), size), step)
            - keep(less(size, power_of_two(-EXPONENT_STEP // 2)), step))
    return Binary(x.mantissa * two_to_the(-step), x.exponent + step)


cdef inline void multiply(Binary* s, Binary factor) noexcept nogil:
    cdef Binary a = stepped(s[0]), b = stepped(factor)
    s[0] = stepped(Binary(a.mantissa * b.mantissa, a.exponent + b.exponent))
    s.exponent = keep(is_regular(s.mantissa), s.exponent)


cdef inline vec value_of(const Binary* s) noexcept nogil:
    """The power of two is zero or infinite where the exponent is two or more steps from 0."""
    return s.mantissa * two_to_the(smaller(larger(s.exponent, splat(-1023)), splat(1024)))


cdef inline vec product_advance(Binary* s, const char* row, const Scan* scan,
                                mask* faults) noexcept nogil:
    cdef vec x = read(row, scan, 1), before = s.mantissa, result
    s.mantissa *= x
    cdef mask within = is_moderate(absolute(s.mantissa), DRIFT)
    if not unlikely(any_lane(~(within & is_zero(s.exponent)))):
        return s.mantissa
    # A product that merely stays out of range, or stays zero or not finite, needs no new exponent.
    if unlikely(any_lane(~within & is_regular(before))):
        s.mantissa = before
        multiply(s, Binary(x, splat(0)))
    result = value_of(s)
    report(faults, OVERFLOW, is_finite(s.mantissa) & ~is_finite(result))
    report(faults, INVALID, is_nan(result) & ~is_nan(before) & ~is_nan(x))
    return canonical(result)


cdef inline void product_extend(Binary* s, const Binary* summary, const Scan* _) noexcept nogil:
    multiply(s, summary[0])


cdef int product_kernel(const Scan* scan) noexcept nogil:
    return drive_scan(ScanSteps(2, <Start>product_start, <Advance>product_advance,
                                <Extend>product_extend), scan)


# For all the others, the state is the last result, and a summary is one more value.
cdef enum:
    WRAPPED_SUM, WRAPPED_PRODUCT, LARGEST, SMALLEST


cdef inline mask top_bit(const Scan* scan) noexcept nogil:
    """That which, when flipped, orders unsigned integers as signed ones."""
    return bits(splat(-0.0 if scan.type == UINT64 else 0.0))


cdef inline void plain_start(vec* s, const Scan* scan) noexcept nogil:
    cdef mask one = in_every_lane(1)
    if scan.type == FLOAT64:
        s[0] = splat(NAN if scan.skipna else -INFINITY if scan.statistic == LARGEST else INFINITY)
    elif scan.statistic in (WRAPPED_SUM, WRAPPED_PRODUCT):
        s[0] = from_bits(one if scan.statistic == WRAPPED_PRODUCT else one ^ one)
    else:
        s[0] = from_bits((one << 63 if scan.statistic == LARGEST else ~(one << 63)) ^ top_bit(scan))


cdef inline void plain_extend(vec* s, const vec* x, const Scan* scan) noexcept nogil:
    cdef vec a = s[0], b = x[0]
    if scan.type == FLOAT64:
        s[0] = larger(b, a) if scan.statistic == LARGEST else smaller(b, a)
        s[0] = select(is_nan(a if scan.skipna else b), b, s[0])
    elif scan.statistic == WRAPPED_SUM:
        s[0] = from_bits(bits(a) + bits(b))
    elif scan.statistic == WRAPPED_PRODUCT:
        s[0] = from_bits(bits(a) * bits(b))
    else:
        a, b = from_bits(bits(a) ^ top_bit(scan)), from_bits(bits(b) ^ top_bit(scan))
        a = packed_larger(a, b, 2) if scan.statistic == LARGEST else packed_smaller(a, b, 2)
        s[0] = from_bits(bits(a) ^ top_bit(scan))


cdef inline vec plain_advance(vec* s, const char* row, const Scan* scan, mask* _) noexcept nogil:
    cdef vec x = load(row)
    plain_extend(s, &x, scan)
    return s[0]


cdef inline int wrapped_sum_along(Series series, const Scan* scan) noexcept nogil:
    cdef uint64_t total = double_bits(series.state[0])
    cdef Py_ssize_t i
    for i in range(series.length if scan.summing else 0):
        total += series.values[i]
    for i in range(0 if scan.summing else series.length):
        total += series.values[i]
        series.results[i] = total
    series.state[0] = bits_double(total)
    return 0


cdef int plain_kernel(const Scan* scan) noexcept nogil:
    if scan.stage == ALONG:
        return drive_along(wrapped_sum_along, scan)
    return drive_scan(ScanSteps(1, plain_start, plain_advance, plain_extend), scan)


PLAIN = {"kernel": entry(<void*>plain_kernel), "fields": 1}
KERNELS = {
    "product": {"kernel": entry(<void*>product_kernel), "fields": 2, "projections": {"prod": 0}},
    "wrapped_sum": PLAIN | {"projections": {"sum": WRAPPED_SUM}, "along": 32, "exact": True},
    "wrapped_product": PLAIN | {"projections": {"prod": WRAPPED_PRODUCT}},
    "max": PLAIN | {"projections": {"max": LARGEST}},
    "min": PLAIN | {"projections": {"min": SMALLEST}},
}
