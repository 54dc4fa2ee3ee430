# The types of values. Each is a kind and a size in bytes, and each of those is one bit. So a set of
# types is some kinds and some sizes.
#
# Whatever takes `*` from base/ also gets these names of C's, and the checks.
from libc.math cimport INFINITY, NAN, fabs, floor, isfinite, isnan
from libc.stdint cimport (INT64_MAX, INT64_MIN, int8_t, int16_t, int32_t, int64_t, uint8_t,
                          uint16_t, uint32_t, uint64_t, uintptr_t)
from libc.stdlib cimport llabs
from libc.string cimport memcpy, memset

from .checks cimport *

cdef enum:
    ANY_SIZE = 31
    BOOLEAN = 32
    SIGNED = 64
    UNSIGNED = 128
    FLOATING = 256
    COMPLEX = 512
    SHORTENED = 1024

cdef enum Type:
    NO_TYPE = 0
    BOOL = BOOLEAN | 1
    INT8 = SIGNED | 1
    INT16 = SIGNED | 2
    INT32 = SIGNED | 4
    INT64 = SIGNED | 8
    UINT8 = UNSIGNED | 1
    UINT16 = UNSIGNED | 2
    UINT32 = UNSIGNED | 4
    UINT64 = UNSIGNED | 8
    FLOAT16 = FLOATING | 2
    FLOAT32 = FLOATING | 4
    FLOAT64 = FLOATING | 8
    COMPLEX64 = COMPLEX | 8
    COMPLEX128 = COMPLEX | 16
    BFLOAT16 = SHORTENED | 2  # the top half of a float32. It can only be loaded, and cast

# Sets of types.
cdef enum:
    INTEGERS = BOOLEAN | SIGNED | UNSIGNED | ANY_SIZE
    NARROW_INTEGERS = BOOLEAN | SIGNED | UNSIGNED | 1 | 2 | 4  # which a double holds exactly
    WIDE_INTEGERS = SIGNED | UNSIGNED | 8
    ALL_FLOATS = FLOATING | ANY_SIZE
    MACHINE_FLOATS = FLOATING | 4 | 8  # which vectors load as they are
    REALS = INTEGERS | FLOATING
    COMPLEXES = COMPLEX | ANY_SIZE

# A value or an output: a double, or else an integer.
cdef union Number:
    double real
    uint64_t whole

# Values move as unsigned words of their size, through memcpy, since they may be unaligned.
cdef struct Word128:
    uint64_t first, second

ctypedef fused word:
    uint8_t
    uint16_t
    uint32_t
    uint64_t
    Word128


cdef inline int size_of(Type type) noexcept nogil:
    return <int>type & ANY_SIZE


cdef inline bint among(Type type, int types) noexcept nogil:
    return <int>type & ~types == 0
