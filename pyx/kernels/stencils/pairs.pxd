# The form PAIRS, from float64 and back.
from ...base.stencil cimport *
from ..driver.exact cimport *


cdef inline Pair split(vec x) noexcept nogil:
    """The leading bits lose nothing by their scale, even if they are subnormal. The addition
    makes a NaN quiet, so that they are NaN too."""
    cdef vec leading = from_bits(bits(x + splat(0)) & ~bits(splat(0)) << PAIR_SHIFT)
    return Pair(leading * splat(1.0 / (1 << PAIR_SHIFT)), x - leading)


cdef inline Pair joined(Pair a, Pair b) noexcept nogil:
    cdef Pair exact = plus(single(a.high), b.high)
    return Pair(exact.high, a.low + (b.low + exact.low * splat(1 << PAIR_SHIFT)))


cdef inline vec divided(Pair total, vec n) noexcept nogil:
    """The leading part gets its scale back before the division, unless it could then overflow."""
    cdef vec scale = splat(1 << PAIR_SHIFT), rest = total.low * (1 / n)
    cdef vec leading = total.high * scale / n
    cdef mask large = ~less(absolute(total.high), power_of_two(1023 - PAIR_SHIFT))
    if not unlikely(any_lane(large)):
        return leading + rest
    leading = select(large, total.high / n * scale, leading)
    return canonical(leading + keep(is_finite(total.high), rest))
