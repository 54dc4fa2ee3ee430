# How the means and central sums of two weighted parts make those of the whole: the formulas of
# Chan, Golub and LeVeque. `delta` is from the first part's mean to the second's.
from ...base.checks cimport unlikely
from .exact cimport *

cdef struct Shares:
    mask second  # is the heavier
    vec step  # from the heavier's mean to the whole's, in deltas
    vec reduced  # the product of the weights over their sum


cdef inline vec inverse_of(vec weight) noexcept nogil:
    return keep(~is_zero(weight), 1 / weight)


cdef inline Shares shares_of(vec first, vec second, vec inverse) noexcept nogil:
    """`inverse` is that of their sum."""
    cdef vec lighter = smaller(first, second)
    cdef mask heavier = less(first, second)
    return Shares(heavier, from_bits(bits(lighter * inverse) ^ heavier << 63),
                  lighter * (larger(first, second) * inverse))


cdef inline Pair joined_mean(Pair first, Pair second, vec delta, Shares shares) noexcept nogil:
    """It moves from that of the heavier part, so that its rounding error is the smaller."""
    return plus(Pair(select(shares.second, second.high, first.high),
                     select(shares.second, second.low, first.low)), delta * shares.step)


cdef inline vec joined_product(vec product, vec x_delta, vec y_delta, Shares shares) noexcept nogil:
    """A sum of products about the parts' means, moved to the whole's."""
    return product + shares.reduced * x_delta * y_delta


cdef inline vec correlation_of(vec product, vec x, vec y) noexcept nogil:
    """One root gives exactly 1 for equal variables, but a product of tiny squares may vanish."""
    cdef vec scale = sqrt(x * y)
    cdef mask tiny = less(scale, power_of_two(-500))
    if unlikely(any_lane(tiny)):
        scale = select(tiny, sqrt(x) * sqrt(y), scale)
        scale = select(is_zero(scale), splat(NAN), scale)
    return smaller(splat(1), larger(splat(-1), product / scale))
