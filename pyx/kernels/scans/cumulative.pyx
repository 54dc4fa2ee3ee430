# Running products and extremes, and running sums of integers.
from ..driver.scanning cimport *


cdef inline vec read(const char* row, const Scan* scan, double identity) noexcept nogil:
    cdef vec x = load(row)
    return select(is_nan(x), splat(identity), x) if scan.skipna else x


# The product of floats is NumPy's: it can overflow or vanish, and stay so. A summary keeps its
# exponent apart, since what comes before it may bring it back into range.

cdef inline void product_start(Binary* s, const Scan* _) noexcept nogil:
    s[0] = Binary(splat(1), splat(0))


cdef inline void multiply(Binary* s, Binary factor) noexcept nogil:
    cdef Binary mine = taken_apart(s.mantissa)
    s[0] = Binary(mine.mantissa * factor.mantissa, s.exponent + mine.exponent + factor.exponent)


cdef inline vec product_advance(Binary* s, const char* row, const Scan* scan,
                                mask* faults) noexcept nogil:
    cdef vec x = read(row, scan, 1), before = s.mantissa
    if scan.summing:
        multiply(s, taken_apart(x))
        return x
    s.mantissa *= x
    if unlikely(any_lane(~is_finite(s.mantissa))):
        report(faults, OVERFLOW, is_finite(before) & is_finite(x) & ~is_finite(s.mantissa))
        report(faults, INVALID, is_nan(s.mantissa) & ~is_nan(before) & ~is_nan(x))
        return canonical(s.mantissa)
    return s.mantissa


cdef inline void product_extend(Binary* s, const Binary* summary, const Scan* _) noexcept nogil:
    multiply(s, summary[0])
    s[0] = Binary(scaled(s.mantissa, s.exponent), splat(0))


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
    cdef mask one = every_lane() >> 63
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


cdef void wrapped_sum_along(Scan scan) noexcept nogil:
    cdef uint64_t total = double_bits(scan.states.data[0])
    cdef Py_ssize_t i
    for i in range(scan.rows if scan.summing else 0):
        total += (<const uint64_t*>scan.values)[i]
    for i in range(0 if scan.summing else scan.rows):
        total += (<const uint64_t*>scan.values)[i]
        (<uint64_t*>scan.results)[i] = total
    scan.states.data[0] = bits_double(total)


cdef int plain_kernel(const Scan* scan) noexcept nogil:
    if scan.stage == ALONG:
        wrapped_sum_along(scan[0])
        return 0
    return drive_scan(ScanSteps(1, plain_start, plain_advance, plain_extend), scan)


PLAIN = {"kernel": entry(<void*>plain_kernel), "fields": 1}
SCANS = {
    "product": {"kernel": entry(<void*>product_kernel), "fields": 2, "statistics": {"prod": 0}},
    "wrapped_sum": PLAIN | {"statistics": {"sum": WRAPPED_SUM}, "along": 1},
    "wrapped_product": PLAIN | {"statistics": {"prod": WRAPPED_PRODUCT}},
    "max": PLAIN | {"statistics": {"max": LARGEST}},
    "min": PLAIN | {"statistics": {"min": SMALLEST}},
}
