# From two neighbouring values to the quantile between them. It is rounded once, from twice the
# digits, and so never falls as the fraction rises.
from ...base.line cimport *
from ...base.simd.vectors cimport *
from ..driver.exact cimport Pair, canonical, from_integer, is_finite, plus, power_of_two, single

# How a result between two integers is given. The whole ones are NumPy's, for dates.
cdef enum Rounding:
    TO_DOUBLE
    TO_NEIGHBOUR  # a whole number, rounded towards the nearer of the two, or else up
    TO_ZERO  # a whole number, which is the mean of the two


cdef inline void interpolate(Type type, Rounding rounding, const Room* room, Py_ssize_t count,
                             Number* results) noexcept nogil:
    """Reads and writes whole vectors. A fraction of NaN gives NaN, or 0 for a whole number."""
    cdef Py_ssize_t i = 0
    cdef vec low, high, fraction
    if rounding != TO_DOUBLE:
        for i in range(count):
            results[i].whole = whole_between(room.low[i].whole, room.high[i].whole,
                                             room.fractions[i], rounding)
        return
    while i < count:
        low, high, fraction = load(room.low + i), load(room.high + i), load(room.fractions + i)
        if among(type, ALL_FLOATS):
            low = between(low, high, fraction)
        else:
            low = along(from_integer(bits(low), type == INT64),
                        from_integer(bits(high) - bits(low), False), fraction)
        store(results + i, finished(low, fraction))
        i += WIDTH


cdef inline vec finished(vec result, vec fraction) noexcept nogil:
    """Either zero may be picked from ties, so -0 becomes 0."""
    return canonical(result + (fraction - fraction))


cdef inline vec between(vec low, vec high, vec fraction) noexcept nogil:
    cdef vec middle = (low + high) * 0.5
    if unlikely(any_lane(~is_finite(middle))):
        middle = select(is_finite(middle), middle, low * 0.5 + high * 0.5)
    cdef mask general = (less(splat(0), fraction) & differ(fraction, splat(0.5))
                         & is_finite(middle))
    if not any_lane(general):
        return middle
    cdef mask huge = less(power_of_two(900), larger(-low, high))
    cdef vec down = select(huge, power_of_two(-128), splat(1))
    cdef vec result = along(single(low * down), plus(single(high * down), -low * down), fraction)
    result *= select(huge, power_of_two(128), splat(1))
    return select(general, smaller(larger(result, low), high), middle)


cdef inline vec along(Pair start, Pair distance, vec fraction) noexcept nogil:
    """The product is Dekker's on every target, since a fused one would differ among denormals."""
    cdef Pair a = split_bits(distance.high), b = split_bits(fraction)
    cdef vec product = distance.high * fraction
    cdef vec error = ((a.high * b.high - product) + a.high * b.low + a.low * b.high) + a.low * b.low
    cdef Pair total = plus(start, product)
    return total.high + (total.low + (error + distance.low * fraction))


cdef inline Pair split_bits(vec x) noexcept nogil:
    """Each has 26 bits."""
    cdef vec big = x * 134217729.0, high = big - (big - x)
    return Pair(high, x - high)


cdef inline uint64_t whole_between(uint64_t low, uint64_t high, double fraction,
                                   Rounding rounding) noexcept nogil:
    cdef uint64_t distance = high - low, middle = high - distance // 2
    if not fraction > 0:
        return 0 if isnan(fraction) else low
    if rounding == TO_ZERO:
        return middle - (distance & (<int64_t>middle > 0))
    if fraction < 0.5:
        return low + whole_share(distance, fraction)
    return high - whole_share(distance, 1 - fraction)


cdef inline uint64_t whole_share(uint64_t whole, double fraction) noexcept nogil:
    """Rounded down. The fraction is at most a half."""
    cdef uint64_t rest = whole % 2048 if whole >> 53 else 0
    cdef double top = whole - rest, product = top * fraction, share = floor(product)
    cdef double error = 0
    cdef double[WIDTH] excess
    if whole >> 53:  # not by C's fma, which is not exact on every system
        store(excess, remainder(splat(product), splat(top), splat(fraction)))
        error = rest * fraction - excess[0]
    return <uint64_t>share + <int64_t>floor(product - share + error)
