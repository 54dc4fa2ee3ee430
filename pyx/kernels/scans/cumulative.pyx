# Running sums, products and extremes.
from ..driver.scanning cimport *


cdef inline vec read(const char* row, const Scan* scan, double identity) noexcept nogil:
    cdef vec x = load(row)
    return select(is_nan(x), splat(identity), x) if scan.skipna else x


# The sum of floats keeps its rounding errors. From the first value that could make it overflow,
# it is kept scaled down.
cdef struct Sum:
    Pair total
    vec limit  # the largest value that needs no care; -1 once it is scaled

cdef enum:
    SHRINK = 64


cdef inline void sum_start(Sum* s, const Scan* _) noexcept nogil:
    s.total, s.limit = single(splat(-0.0)), power_of_two(1024 - SHRINK)


cdef inline vec shrink(Sum* s, mask lanes) noexcept nogil:
    """Returns the scale."""
    cdef mask newly = lanes & less(splat(0), s.limit)
    s.total = times(s.total, select(newly, power_of_two(-SHRINK), splat(1)))
    s.limit = select(lanes, splat(-1), s.limit)
    return select(less(s.limit, splat(0)), power_of_two(-SHRINK), splat(1))


cdef inline vec sum_advance(Sum* s, const char* row, const Scan* scan, mask* faults) noexcept nogil:
    cdef vec x = load(row), scale, before = s.total.high, result
    x = keep(equal(x, x), x) if scan.skipna else x
    cdef mask large = less(s.limit, absolute(x))
    if not unlikely(any_lane(large)):
        s.total = plus(s.total, x)
        return canonical(rounded(s.total))
    scale = shrink(s, large)
    s.total = plus(s.total, x * scale)
    result = (s.total.high + keep(is_finite(s.total.high), s.total.low)) / scale
    report(faults, OVERFLOW, is_finite(s.total.high) & ~is_finite(result))
    report(faults, INVALID, is_nan(result) & ~is_nan(before) & ~is_nan(x))
    return canonical(result)


cdef inline void sum_extend(Sum* s, const Sum* summary, const Scan* _) noexcept nogil:
    cdef Sum added = summary[0]
    cdef mask large = less(smaller(s.limit, added.limit), splat(0))
    if unlikely(any_lane(large)):
        shrink(s, large)
        shrink(&added, large)
    s.total = plus_pair(s.total, added.total)


cdef int sum_kernel(const Scan* scan) noexcept nogil:
    return drive_scan(ScanSteps(3, <Start>sum_start, <Advance>sum_advance, <Extend>sum_extend),
                      scan)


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


cdef int plain_kernel(const Scan* scan) noexcept nogil:
    return drive_scan(ScanSteps(1, plain_start, plain_advance, plain_extend), scan)


PLAIN = {"kernel": entry(<void*>plain_kernel), "fields": 1}
SCANS = {
    "sum": {"kernel": entry(<void*>sum_kernel), "fields": 3, "statistics": {"sum": 0}},
    "product": {"kernel": entry(<void*>product_kernel), "fields": 2, "statistics": {"prod": 0}},
    "wrapped_sum": PLAIN | {"statistics": {"sum": WRAPPED_SUM}},
    "wrapped_product": PLAIN | {"statistics": {"prod": WRAPPED_PRODUCT}},
    "max": PLAIN | {"statistics": {"max": LARGEST}},
    "min": PLAIN | {"statistics": {"min": SMALLEST}},
}
