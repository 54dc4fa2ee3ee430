# The scalings that a reducer's light steps are tried with; see kernels/driver/windows/sliding.pxd.
#
# A scaling has a digit in base 3 for each plane, which stands for the exponent 0, FAR or -FAR.
from ...base.reducer cimport *
from ..core.tapes.tape cimport Sink

cdef enum:
    FAR = 700


cdef inline int count_scalings(const Sink* sink) noexcept nogil:
    if sink.type != FLOAT64:  # no other type has squares out of range
        return 1
    return 3 if sink.reducer.planes == 1 else 3 * 3


cdef inline void set_scaling(Request* request, int scaling) noexcept nogil:
    request.exponents[0], request.exponents[1] = exponent_of(scaling % 3), exponent_of(scaling // 3)


cdef inline double exponent_of(int digit) noexcept nogil:
    return 0 if digit == 0 else FAR if digit == 1 else -<int>FAR


cdef inline bint is_doubted(const char* result, int size) noexcept nogil:
    """Whether it is a NaN with its sign set: more than -inf, as an unsigned number."""
    if size == 8:
        return (<const uint64_t*>result)[0] > 0xfff0000000000000ULL
    if size == 4:
        return (<const uint32_t*>result)[0] > 0xff800000U
    return (<const uint16_t*>result)[0] > 0xfc00U


cdef inline bint any_doubted(const char* results, Py_ssize_t count, int size) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        if is_doubted(results + i * size, size):
            return True
    return False
