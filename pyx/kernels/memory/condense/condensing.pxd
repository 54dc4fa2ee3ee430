# An integer sum or product, or an extreme, is the same in any order. So a tile can first be
# condensed to one row in its own type, of which a vector holds up to eight times as many values.
cdef enum Condensing:
    EXACT_SUM  # of integers of up to 32 bits
    WRAPPED_SUM, WRAPPED_PRODUCT  # of any integers, modulo 2**64
    COUNT_NONZERO, ANY_NONZERO, ALL_NONZERO  # what is not condensed must be truth values
    LARGEST, SMALLEST
    FIRST_LARGEST, FIRST_SMALLEST  # also find where it is

# The numbers that a reducer must give to the statistics that are the condensed row itself.
cdef enum:
    CONDENSED_VALUE, CONDENSED_POSITION


cdef inline bint is_of_truth(Condensing how) noexcept nogil:
    return how in (COUNT_NONZERO, ANY_NONZERO, ALL_NONZERO)


cdef inline bint is_verdict(Condensing how) noexcept nogil:
    return how in (ANY_NONZERO, ALL_NONZERO)


cdef inline bint is_extreme(Condensing how) noexcept nogil:
    return how in (LARGEST, SMALLEST, FIRST_LARGEST, FIRST_SMALLEST)
