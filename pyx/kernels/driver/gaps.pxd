# What a gap is to the kernels that fill one: NaN, or among integers with skipna the ticks of NaT.
from ...base.scan cimport *
from ...base.simd.vectors cimport *

# The bits of a gap, less those that don't count, are among the `count` numbers from `first` on.
cdef struct Gaps:
    uint64_t counted, first, count


cdef inline Gaps gaps_of(const Scan* scan) noexcept nogil:
    if scan.type == FLOAT64:
        return Gaps(INT64_MAX, double_bits(INFINITY) + 1, <uint64_t>1 << 52)
    return Gaps(<uint64_t>-1, <uint64_t>INT64_MIN, scan.skipna)


cdef inline bint is_gap(uint64_t value, Gaps gaps) noexcept nogil:
    return (value & gaps.counted) - gaps.first < gaps.count


cdef inline mask are_gaps(vec x, const Scan* scan) noexcept nogil:
    if scan.type == FLOAT64:
        return differ(x, x)
    return bits(packed_less(x, splat(bits_double(<uint64_t>INT64_MIN + scan.skipna)), 2))


cdef inline uint64_t plain_gap(const Scan* scan) noexcept nogil:
    return double_bits(NAN) if scan.type == FLOAT64 else <uint64_t>INT64_MIN


cdef inline uint64_t either(bint condition, uint64_t yes, uint64_t no) noexcept nogil:
    """By arithmetic, since a branch would often be mispredicted."""
    cdef uint64_t chosen = -<uint64_t>condition
    return yes & chosen | no & ~chosen
