# From two neighbouring values to the quantile between them. It is rounded once, from twice the
# digits, and so never falls as the fraction rises.
from ...base.checks cimport unlikely
from ...base.order cimport *
from ..driver.exact cimport *


cdef inline void interpolate(Type type, Rounding rounding, const Room* room, Py_ssize_t count,
                             double* results) noexcept nogil:
    """Reads and writes whole vectors. A fraction of NaN gives NaN."""
    cdef Py_ssize_t i = 0
    cdef vec low, high, fraction
    if rounding != TO_DOUBLE:
        for i in range(count):
            (<Number*>results)[i].whole = whole_between(room.low[i].whole, room.high[i].whole,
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
    cdef Pair a = halves(distance.high), b = halves(fraction)
    cdef vec product = distance.high * fraction
    cdef vec error = ((a.high * b.high - product) + a.high * b.low + a.low * b.high) + a.low * b.low
    cdef Pair total = plus(start, product)
    return total.high + (total.low + (error + distance.low * fraction))


cdef inline Pair halves(vec x) noexcept nogil:
    """Each has 26 bits."""
    cdef vec big = x * 134217729.0, high = big - (big - x)
    return Pair(high, x - high)
