# How the means and central sums of two weighted parts make those of the whole: the formulas of
# Chan, Golub and LeVeque. `delta` is from the first part's mean to the second's.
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


cdef inline vec rescaling_factor(vec square) noexcept nogil:
    """A factor on a variable that brings any sum of its squares within 2**500 of 1."""
    return select(is_moderate(square, 400), splat(1),
                  select(less(square, splat(1)), power_of_two(300), power_of_two(-300)))


cdef inline vec correlation_of(vec product, vec x, vec y) noexcept nogil:
    """One root gives exactly 1 for equal variables, but its argument must stay in range."""
    cdef vec both = x * y, by_x, by_y
    if unlikely(any_lane(~is_moderate(both, 1000))):
        by_x, by_y = rescaling_factor(x), rescaling_factor(y)
        product, both = product * (by_x * by_y), (x * (by_x * by_x)) * (y * (by_y * by_y))
        both = select(is_zero(both), splat(NAN), both)
    return smaller(splat(1), larger(splat(-1), product / sqrt(both)))
