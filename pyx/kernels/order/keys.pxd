# The types of keys, and their other forms.
from ...base.order cimport *
from ...base.simd.vectors cimport *

cdef extern from * nogil:
    int popcount "__builtin_popcountll"(uint64_t bits)
    int leading_zeros "__builtin_clzll"(uint64_t bits)
    int trailing_zeros "__builtin_ctzll"(uint64_t bits)

ctypedef fused key:
    float
    double
    int64_t

ctypedef fused real:
    float
    double


cdef inline int packing_of(const key* _) noexcept nogil:
    return 1 if key is float else 0 if key is double else 2


cdef inline key top_of(const key* _) noexcept nogil:
    if key is int64_t:
        return INT64_MAX
    else:
        return INFINITY


cdef inline key bottom_of(const key* _) noexcept nogil:
    if key is int64_t:
        return INT64_MIN
    else:
        return -INFINITY


cdef inline vec packed(key x) noexcept nogil:
    if key is float:
        return in_each_word(float_bits(x))
    elif key is double:
        return splat(x)
    else:
        return splat(bits_double(x))


cdef inline vec in_each_word(uint32_t word) noexcept nogil:
    return splat(bits_double(word * 0x100000001ULL))


cdef inline vec as_doubles(const key* x) noexcept nogil:
    """A vector of doubles, from floats or doubles."""
    return load_floats(x) if key is float else load(x)


cdef inline uint64_t flip_of(Type type) noexcept nogil:
    return <uint64_t>(type == UINT64) << 63


cdef inline Number number_of(key x, Type type) noexcept nogil:
    cdef Number number
    if key is int64_t:
        number.whole = x ^ flip_of(type)
    else:
        number.real = x
    return number


cdef inline int64_t with_sign(int64_t size, int64_t sign) noexcept nogil:
    return (size ^ sign) - sign


cdef inline int64_t ordinal_of(key x) noexcept nogil:
    """Neighbouring keys have neighbouring ordinals, and the two zeros have the same."""
    if key is int64_t:
        return x
    elif key is float:
        return with_sign(float_bits(x) & 0x7fffffff, <int32_t>float_bits(x) >> 31)
    else:
        return with_sign(double_bits(x) & INT64_MAX, <int64_t>double_bits(x) >> 63)


cdef inline key from_ordinal(int64_t ordinal, const key* _) noexcept nogil:
    if key is int64_t:
        return ordinal
    elif key is float:
        return bits_float(<uint32_t>llabs(ordinal) | <uint32_t>(ordinal < 0) << 31)
    else:
        return bits_double(llabs(ordinal) | <uint64_t>(ordinal < 0) << 63)


cdef inline Number value_at(int64_t ordinal, Type type) noexcept nogil:
    if type == FLOAT32:
        return number_of(from_ordinal(ordinal, <const float*>NULL), type)
    if type == FLOAT64:
        return number_of(from_ordinal(ordinal, <const double*>NULL), type)
    return number_of(ordinal, type)


cdef inline key key_of(Number number, Type type, bint upwards, const key* like) noexcept nogil:
    """A double may lie between two floats."""
    cdef key x
    if key is int64_t:
        x = number.whole ^ flip_of(type)
    else:
        x = <key>number.real
    if key is float:
        if upwards:
            return from_ordinal(ordinal_of(x) + <int>(x < number.real), like)
        return from_ordinal(ordinal_of(x) - <int>(x > number.real), like)
    else:
        return x
