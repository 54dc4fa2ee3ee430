# Arithmetic on vectors that keeps its rounding errors.
from ...base.kernel cimport *
from ...base.simd.vectors cimport *

# A number as the unevaluated sum of two doubles. It holds any 64-bit integer exactly.
cdef struct Pair:
    vec high, low

# mantissa * 2**exponent, which has no limit to its range.
cdef struct Binary:
    vec mantissa, exponent


cdef inline int faults_in(mask faults) noexcept nogil:
    cdef uint64_t[WIDTH] lanes
    cdef int found = 0, lane
    store(lanes, from_bits(faults))
    for lane in range(WIDTH):
        found |= lanes[lane]
    return found


cdef inline vec power_of_two(int exponent) noexcept nogil:
    return splat(bits_double(<uint64_t>(1023 + exponent) << 52))


cdef inline mask is_moderate(vec x, int limit) noexcept nogil:
    return less(power_of_two(-limit), x) & less(x, power_of_two(limit))


cdef inline vec two_to_the(vec exponent) noexcept nogil:
    """For whole numbers from -1022 to 1023. For -1023 it is zero."""
    return from_bits(bits(exponent + (power_of_two(52) + 1023)) << 52)


cdef inline vec scaled(vec x, vec exponent) noexcept nogil:
    """x * 2**exponent, for x near 1 and any whole exponent."""
    cdef vec outer = smaller(larger(exponent, splat(-2000)), splat(2000))
    cdef vec inner = smaller(larger(outer, splat(-1000)), splat(1000))
    return x * two_to_the(inner) * two_to_the(outer - inner)


cdef inline Binary taken_apart(vec x) noexcept nogil:
    """Zero, an infinity or NaN is its own mantissa, with exponent 0."""
    cdef mask tiny = less(absolute(x), power_of_two(-1022))
    cdef mask exponent_bits = bits(splat(INFINITY))
    cdef vec units = power_of_two(52)
    cdef vec normal = select(tiny, x * power_of_two(64), x)
    cdef vec mantissa = from_bits(bits(normal) & ~exponent_bits | bits(splat(1)))
    cdef vec biased = from_bits(shift_down(bits(normal) & exponent_bits, 52) | bits(units)) - units
    cdef mask regular = is_finite(x) & differ(x, splat(0))
    return Binary(select(regular, mantissa, x),
                  keep(regular, biased - (1023 + keep(tiny, splat(64)))))


cdef inline vec nearest_whole(vec x) noexcept nogil:
    """For sizes below 2**51."""
    cdef vec units = 1.5 * power_of_two(52)
    return (x + units) - units


cdef inline mask is_nan(vec x) noexcept nogil:
    return differ(x, x)


cdef inline vec canonical(vec x) noexcept nogil:
    """Which NaN an operation returns depends on the order of its operands, and so on the target."""
    return select(is_nan(x), splat(NAN), x)


cdef inline mask is_zero(vec x) noexcept nogil:
    return equal(x, splat(0))


cdef inline mask is_finite(vec x) noexcept nogil:
    return less(absolute(x), splat(INFINITY))


cdef inline mask is_regular(vec x) noexcept nogil:
    return is_finite(x) & ~is_zero(x)


cdef inline mask is_infinite(vec x) noexcept nogil:
    return equal(absolute(x), splat(INFINITY))


cdef inline mask every_lane() noexcept nogil:
    return is_zero(splat(0))


cdef inline mask in_every_lane(uint64_t word) noexcept nogil:
    return bits(splat(bits_double(word)))


cdef inline Pair single(vec x) noexcept nogil:
    return Pair(x, splat(-0.0))  # unlike +0, the compiler may drop an addition of it


cdef inline Pair plus(Pair total, vec x) noexcept nogil:
    """Add, and keep the rounding error in the low part (Knuth's two-sum)."""
    cdef vec high = total.high + x
    cdef vec added = high - total.high
    return Pair(high, total.low + ((total.high - (high - added)) + (x - added)))


cdef inline Pair plus_smaller(Pair total, vec x) noexcept nogil:
    """Cheaper than plus(). Where x is the larger, this one addition is left uncompensated."""
    cdef vec high = total.high + x
    return Pair(high, total.low + (x - (high - total.high)))


cdef inline Pair plus_pair(Pair total, Pair x) noexcept nogil:
    return plus(Pair(total.high, total.low + x.low), x.high)


cdef inline Pair times(Pair x, vec factor) noexcept nogil:
    return Pair(x.high * factor, x.low * factor)


cdef inline Pair negated(Pair x) noexcept nogil:
    return Pair(-x.high, -x.low)


cdef inline vec difference(Pair a, Pair b) noexcept nogil:
    return (a.high - b.high) + (a.low - b.low)


cdef inline vec rounded(Pair x) noexcept nogil:
    return x.high + x.low


cdef inline mask to_integer(Pair x) noexcept nogil:
    """A whole number below 2**104, modulo 2**64."""
    # Adding 1.5 * 2**(52 + n) rounds to a multiple of 2**n, whose count is left in the low bits.
    cdef vec wraps = 1.5 * power_of_two(116)
    cdef vec words = 1.5 * power_of_two(84)
    cdef vec units = 1.5 * power_of_two(52)
    cdef vec high = x.high - ((x.high + wraps) - wraps)
    cdef vec top = high + words
    cdef vec rest = (high - (top - words)) + x.low
    return (bits(top) << 32) + (bits(rest + units) - bits(units))


cdef inline Pair from_integer(mask x, bint signed) noexcept nogil:
    """The nearest double, and the exact remainder."""
    cdef vec words = power_of_two(84)
    cdef vec units = power_of_two(52)
    cdef mask biased = x ^ bits(splat(-0.0)) if signed else x
    cdef vec top = from_bits(shift_down(biased, 32) | bits(words))
    cdef vec rest = from_bits(shift_down(x << 32, 32) | bits(units)) - units
    return plus_smaller(single(top - (words + power_of_two(63) if signed else words)), rest)
