# NumPy's types, axes and floating-point errors.
cimport numpy as cnp

from ...base.kernel cimport *
from ...base.machine cimport (FE_DIVBYZERO, FE_INVALID, FE_OVERFLOW, FE_UNDERFLOW, feclearexcept,
                              fetestexcept)

cdef extern from *:
    enum:
        LAST_NUMBER "NPY_HALF"  # of the dtypes that have kernels
    ctypedef struct ArrayObject "PyArrayObject"
    char* array_data "PyArray_BYTES"(ArrayObject* array) nogil

cdef struct Strided:
    char* data
    Py_ssize_t[MAX_AXES] strides
    Type type
    bint swapped, aligned
    Py_ssize_t plane  # for an array of states, the bytes from field to field; else 0

cdef Type[LAST_NUMBER + 1] types_by_number

cdef cnp.dtype dtype_of(Type type)
cdef bint is_bfloat16(cnp.dtype dtype) noexcept
cdef Type known_type(cnp.dtype dtype) except NO_TYPE
cpdef int give_errors(str name, int faults) except -1
cdef ArrayObject** read_scalars(tuple scalars, list types) except NULL
cdef int read_axes(bint* reduced, int ndim, object axes) except -1
cdef int read_strided(Strided* strided, cnp.ndarray array) except -1
cdef int read_output(Strided* strided, cnp.ndarray out) except -1


cdef inline Type type_of_number(int number) noexcept:
    return types_by_number[number] if 0 <= number <= LAST_NUMBER else NO_TYPE


cdef inline Type type_of(cnp.dtype dtype) noexcept:
    if dtype.type_num == cnp.NPY_VOID and is_bfloat16(dtype):
        return BFLOAT16
    return type_of_number(dtype.type_num)


cdef inline int take_faults() noexcept nogil:
    """The floating-point errors on this thread since the last call."""
    cdef int flags = fetestexcept(FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID)
    if not flags:
        return 0
    feclearexcept(flags)
    return ((DIVIDE if flags & FE_DIVBYZERO else 0) | (OVERFLOW if flags & FE_OVERFLOW else 0)
            | (UNDERFLOW if flags & FE_UNDERFLOW else 0) | (INVALID if flags & FE_INVALID else 0))
