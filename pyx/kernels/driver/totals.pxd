# A sum that keeps its exponent apart, and so neither overflows nor vanishes.
from .exact cimport *

cdef struct Total:
    Pair value  # times 2**exponent. Between 2**-700 and 2**700 or so by size, unless it cancelled
    vec exponent


cdef inline Total total_of(Pair value, vec exponent) noexcept nogil:
    cdef Total total
    total.value, total.exponent = value, exponent
    return total


cdef inline Total no_total() noexcept nogil:
    return total_of(single(splat(0)), splat(-INFINITY))


cdef inline Total total_plus(Total a, Total b) noexcept nogil:
    cdef vec theirs = select(is_zero(b.value.high), splat(-INFINITY), b.exponent)
    cdef vec exponent = larger(a.exponent, theirs)
    a.value = times(a.value, two_to_the(larger(a.exponent - exponent, splat(-1000))))
    b.value = times(b.value, two_to_the(larger(theirs - exponent, splat(-1000))))
    return total_of(plus_pair(a.value, b.value), exponent)
