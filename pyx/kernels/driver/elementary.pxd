# Exponentials and logarithms, within an ulp or so. The system's differ from CPU to CPU; these use
# only the four operations, and so have the same bits everywhere.
from libc.math cimport M_LN2, M_LOG2E, M_SQRT2

from .exact cimport *


cdef inline Pair times_ln2(vec whole) noexcept nogil:
    """The high part is exact below 2**21, since its factor has 32 bits."""
    return Pair(whole * 0.6931471803691238, whole * 1.9082149292705877e-10)


cdef inline vec exp_near_zero(vec r) noexcept nogil:
    """Taylor's series, for sizes up to ln(2) / 2. Its groups do not wait for one another."""
    cdef vec r2 = r * r, r4 = r2 * r2
    cdef vec low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120))
    cdef vec middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880))
    cdef vec high = ((1.0 / 3628800 + r * (1.0 / 39916800))
                     + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800.0)))
    return 1 + (r + r2 * (low + r4 * (middle + r4 * high)))


cdef inline Binary reduced(vec x) noexcept nogil:
    """exp(x), with the logarithm of the mantissa in its place. For sizes below 2**20."""
    cdef vec whole = nearest_whole(x * M_LOG2E)
    cdef Pair taken = times_ln2(whole)
    return Binary((x - taken.high) - taken.low, whole)


cdef inline Binary exponential(vec x) noexcept nogil:
    cdef Binary power = reduced(x)
    return Binary(exp_near_zero(power.mantissa), power.exponent)


cdef inline vec whole_part(vec x) noexcept nogil:
    return select(less(absolute(x), power_of_two(51)), nearest_whole(x), x)


cdef inline Binary exp2(vec x) noexcept nogil:
    """For any finite number."""
    cdef vec whole = whole_part(x)
    return Binary(exp_near_zero((x - whole) * M_LN2), whole)


cdef inline Binary around_one(vec x) noexcept nogil:
    """With a mantissa from sqrt(1/2) to sqrt(2)."""
    cdef Binary parts = taken_apart(x)
    cdef mask high = less(splat(M_SQRT2), parts.mantissa)
    return Binary(select(high, parts.mantissa * 0.5, parts.mantissa),
                  parts.exponent + keep(high, splat(1)))


cdef inline vec log_near_one(vec x) noexcept nogil:
    """The series of 2 * artanh(s), arranged so that its largest term is exact."""
    cdef vec excess = x - 1, s = excess / (x + 1), series = splat(0)
    cdef int power
    for power in range(21, 1, -2):
        series = (series + 2.0 / power) * (s * s)
    return excess - s * (excess - series)


cdef inline vec logarithm(Pair x) noexcept nogil:
    """For finite positive numbers."""
    cdef Binary parts = around_one(x.high)
    cdef Pair taken = times_ln2(parts.exponent)
    return taken.high + (log_near_one(parts.mantissa) + (taken.low + x.low / x.high))
