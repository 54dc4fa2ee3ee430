# NumPy's types, inner loops and floating-point errors.

ctypedef void (*UfuncLoop)(char** args, const cnp.npy_intp* count, const cnp.npy_intp* steps,
                           void* data) noexcept nogil

cdef extern from *:
    """
    /* Not every NumPy declares this field for Cython. */
    #define nr_loop_types(ufunc) (((PyUFuncObject *)(ufunc))->types)
    """
    const char* loop_types "nr_loop_types"(cnp.ufunc ufunc)
    enum:
        LAST_NUMBER "NPY_HALF"  # of the types that have kernels
        PY_LITTLE_ENDIAN
    ctypedef struct ArrayObject "PyArrayObject"
    char* array_data "PyArray_BYTES"(ArrayObject* array) nogil
    object make_scalar "PyArray_Scalar"(void* value, cnp.dtype dtype, void* base)
    int PyUFunc_GiveFloatingpointErrors(const char* name, int errors) except -1

# In the order of Type.
cdef tuple DTYPES = tuple(map(numpy.dtype, "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16".split()))

cdef int[LAST_NUMBER + 1] types_by_number


cdef void learn_types() except *:
    for number in range(LAST_NUMBER + 1):
        types_by_number[number] = -1
    for code in "?bBhHiIlLqQefdFD":
        types_by_number[numpy.dtype(code).num] = DTYPES.index(numpy.dtype(code))


learn_types()


cdef inline int type_of(cnp.dtype dtype) noexcept:
    """A Type, or -1."""
    if 0 <= dtype.type_num <= LAST_NUMBER:
        return types_by_number[dtype.type_num]
    return -1


cdef inline int take_faults() noexcept nogil:
    """The floating-point errors on this thread since the last call."""
    cdef int flags = fetestexcept(FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID)
    if not flags:
        return 0
    feclearexcept(flags)
    return ((DIVIDE if flags & FE_DIVBYZERO else 0) | (OVERFLOW if flags & FE_OVERFLOW else 0)
            | (UNDERFLOW if flags & FE_UNDERFLOW else 0) | (INVALID if flags & FE_INVALID else 0))


def give_errors(str name, int faults):
    """Warn of, raise or ignore floating-point errors, as numpy.errstate says."""
    faults &= DIVIDE | OVERFLOW | UNDERFLOW | INVALID
    PyUFunc_GiveFloatingpointErrors(name.encode(), faults)
