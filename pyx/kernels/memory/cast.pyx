# From any type to any other, as `astype` converts. The common pairs have a loop of their own, and
# the others pass through a type that changes nothing.
from ...base.kernel cimport *
from ...base.simd.vectors cimport *
from .numbers cimport number


cdef void cast(char* out, Type to, const char* x, Type of, Py_ssize_t count) noexcept nogil:
    cdef Type between = to
    cdef bint truncates = to != BOOL and among(to, NARROW_INTEGERS)
    cdef Py_ssize_t i
    if to == of and to != BOOL:
        memcpy(out, x, count * size_of(to))
        return
    if among(of, COMPLEXES) or among(to, COMPLEXES):
        cast_complex(out, to, x, of, count)
        return
    if of == FLOAT16 or of == BFLOAT16 or (of == BOOL and among(to, ALL_FLOATS)):
        between = FLOAT32
    elif of == BOOL and to != BOOL:
        between = UINT8
    elif to == FLOAT16 and of != FLOAT64:
        between = FLOAT64
    elif truncates and of != INT64:
        between = INT64

    if between != to:
        cast_through(between, out, to, x, of, count)
    elif of == FLOAT16:
        for i in range(count):
            (<float*>out)[i] = half_to_float((<const uint16_t*>x)[i])
    elif of == BFLOAT16:
        for i in range(count):
            (<uint32_t*>out)[i] = <uint32_t>(<const uint16_t*>x)[i] << 16
    elif to == FLOAT16:
        for i in range(count):
            (<uint16_t*>out)[i] = double_to_half((<const double*>x)[i])
    elif of == BOOL and to == FLOAT32:
        for i in range(count):
            (<float*>out)[i] = x[i] != 0
    elif of == BOOL:
        cast_numbers(out, BOOL, <const uint8_t*>x, count)
    elif truncates:
        truncate(out, size_of(to), <const uint64_t*>x, count)
    elif of == INT8:
        cast_numbers(out, to, <const int8_t*>x, count)
    elif of == UINT8:
        cast_numbers(out, to, <const uint8_t*>x, count)
    elif of == INT16:
        cast_numbers(out, to, <const int16_t*>x, count)
    elif of == UINT16:
        cast_numbers(out, to, <const uint16_t*>x, count)
    elif of == INT32:
        cast_numbers(out, to, <const int32_t*>x, count)
    elif of == UINT32:
        cast_numbers(out, to, <const uint32_t*>x, count)
    elif of == INT64:
        cast_numbers(out, to, <const int64_t*>x, count)
    elif of == UINT64:
        cast_numbers(out, to, <const uint64_t*>x, count)
    elif of == FLOAT32:
        cast_numbers(out, to, <const float*>x, count)
    else:
        cast_numbers(out, to, <const double*>x, count)


cdef void cast_through(Type between, char* out, Type to, const char* x, Type of,
                       Py_ssize_t count) noexcept nogil:
    cdef double[256] buffer
    cdef Py_ssize_t part
    while count:
        part = min(count, 256)
        cast(<char*>buffer, between, x, of, part)
        cast(out, to, <char*>buffer, between, part)
        out, x, count = out + size_of(to) * part, x + size_of(of) * part, count - part


cdef inline void cast_numbers(char* out, Type to, const number* x, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint64_t top
    if to == BOOL:
        for i in range(count):
            out[i] = x[i] != 0
    elif to == FLOAT32:
        for i in range(count):
            (<float*>out)[i] = <float>x[i]
    elif to == FLOAT64:
        for i in range(count):
            (<double*>out)[i] = <double>x[i]
    elif (number is float or number is double) and to == UINT64:
        for i in range(count):
            top = x[i] >= 2.0 ** 63
            (<uint64_t*>out)[i] = <uint64_t><int64_t>(x[i] - top * 2.0 ** 63) ^ top << 63
    else:
        for i in range(count):
            (<int64_t*>out)[i] = <int64_t>x[i]


cdef bint cast_small(double* out, const uint64_t* x, bint signed, Py_ssize_t count) noexcept nogil:
    """64-bit integers, if all are so small that even the sum of a block of them is exact."""
    cdef double shift = 1.5 * 2.0 ** 52  # has a unit in its last bit
    cdef uint64_t bias = <uint64_t>signed << 46, seen = 0
    cdef Py_ssize_t i
    for i in range(count):
        seen |= x[i] + bias
        out[i] = bits_double(x[i] + double_bits(shift)) - shift
    return seen >> 47 == 0


cdef inline void truncate(char* out, int size, const uint64_t* x, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    if size == 1:
        for i in range(count):
            (<uint8_t*>out)[i] = <uint8_t>x[i]
    elif size == 2:
        for i in range(count):
            (<uint16_t*>out)[i] = <uint16_t>x[i]
    else:
        for i in range(count):
            (<uint32_t*>out)[i] = <uint32_t>x[i]


cdef void cast_complex(char* out, Type to, const char* x, Type of, Py_ssize_t count) noexcept nogil:
    """As pairs of real numbers. Only a cast to bool looks at the imaginary part that it drops."""
    cdef Type to_part = FLOAT32 if to == COMPLEX64 else FLOAT64 if to == COMPLEX128 else to
    cdef Type of_part = FLOAT32 if of == COMPLEX64 else FLOAT64 if of == COMPLEX128 else of
    cdef int size = size_of(to_part)
    cdef double[256] buffer
    cdef char* parts = <char*>buffer
    cdef Py_ssize_t some, i
    if to != to_part and of != of_part:
        cast(out, to_part, x, of_part, 2 * count)
        return
    while count:
        some = min(count, 128)
        if to != to_part:
            cast(parts, to_part, x, of, some)
            memset(out, 0, 2 * size * some)
            for i in range(some):
                if size == 4:
                    (<float*>out)[2 * i] = (<float*>parts)[i]
                else:
                    (<double*>out)[2 * i] = buffer[i]
        elif to == BOOL:
            cast(parts, BOOL, x, of_part, 2 * some)
            for i in range(some):
                out[i] = parts[2 * i] | parts[2 * i + 1]
        else:
            for i in range(some):
                cast(out + i * size, to, x + i * size_of(of), of_part, 1)
        out, x, count = out + size_of(to) * some, x + size_of(of) * some, count - some


cdef inline float half_to_float(uint32_t half) noexcept nogil:
    cdef uint32_t size = half & 0x7fffU
    cdef uint32_t normal = (size << 13) + (0x70000000U if size >= 0x7c00U else 0x38000000U)
    cdef uint32_t subnormal = float_bits(<float><int32_t>size * <float>(1.0 / (1 << 24)))
    return bits_float((subnormal if size < 0x400U else normal) | (half & 0x8000U) << 16)


cdef inline uint16_t double_to_half(double x) noexcept nogil:
    """Compares bits, not numbers, so that the only flag that it can raise is overflow."""
    cdef uint16_t sign = double_bits(x) >> 48 & 0x8000U
    cdef uint64_t size = double_bits(x) << 1 >> 1, least_normal = double_bits(2.0 ** -14)
    cdef bint finite = size < double_bits(INFINITY)
    cdef uint64_t bounded = min(size, double_bits(65536.0)) & -<uint64_t>finite
    # Adding this rounds to the 11 bits of a half, or to the step of its subnormals.
    cdef double shift = bits_double(max(bounded, least_normal) >> 52 << 52) * 2.0 ** 42
    cdef double shifted = bits_double(bounded) + shift
    if not finite:
        return sign | (0x7c00U if size == double_bits(INFINITY) else 0x7e00U)
    if size < least_normal:
        return sign | <uint16_t>double_bits(shifted)
    # Where a half overflows so does this float, which raises the flag.
    return sign | ((float_bits(<float>((shifted - shift) * 2.0 ** 112)) >> 13) - (224 << 10))


KERNELS = {"cast": entry(<void*>cast), "cast_small": entry(<void*>cast_small)}
