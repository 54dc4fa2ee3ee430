# What it is to be more extreme, for numbers and for packed vectors. The compiler vectorises loops
# over integers well, but not those over floats.

cdef struct Order:
    bint smallest, skipna
    bint truth  # all nonzero values tie
    bint locate


cdef inline number ranked(number x, Order order) noexcept nogil:
    """A truth value as 0 or 1. The cap is no constant, or gcc would turn this into a branch."""
    if number is uint8_t:
        return better(x, <number>(255 >> 7 * order.truth), True)
    else:
        return x


cdef inline bint beats(number x, number best, Order order) noexcept nogil:
    if number is float or number is double:
        if order.skipna:
            return (x < best if order.smallest else x > best) | (best != best)
        return (not (x >= best if order.smallest else x <= best)) & (best == best)
    else:
        return x < best if order.smallest else x > best


cdef inline bint is_unbeatable(number x, Order order) noexcept nogil:
    if number is float or number is double:
        return x != x and not order.skipna
    else:
        return order.truth and (x == 0) == order.smallest


cdef inline number better(number x, number best, bint smallest) noexcept nogil:
    """One instruction, which passes over a NaN in x."""
    return x if (x < best if smallest else x > best) else best


cdef inline vec better_vector(vec x, vec best, bint smallest, bint floats) noexcept nogil:
    return packed_smaller(x, best, floats) if smallest else packed_larger(x, best, floats)


cdef inline vec packed(number x) noexcept nogil:
    cdef number[8 * WIDTH] lanes
    cdef size_t i
    for i in range(sizeof(vec) // sizeof(number)):
        lanes[i] = x
    return load(lanes)
