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

cdef const Target* target = NULL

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


cdef inline void gather(void* tile, Patch patch, int size, Lookahead* ahead=NULL) noexcept nogil:
    cdef Patch out = tile_patch(tile, patch.rows, patch.columns, size)
    target.copy(&out, &patch, size, ahead)


cdef inline void scatter(Patch patch, const void* tile, int size) noexcept nogil:
    cdef Patch x = tile_patch(tile, patch.rows, patch.columns, size)
    target.copy(&patch, &x, size, NULL)


cdef inline void fill_truth(Patch places) noexcept nogil:
    cdef char true = 1
    cdef Patch value = Patch(&true, places.rows, places.columns, 0, 0)
    target.copy(&places, &value, 1, NULL)


cdef inline void to_native(char* tile, Type type, Py_ssize_t count) noexcept nogil:
    cdef int parts = 2 if type >= COMPLEX64 else 1
    target.swap(tile, count * parts, size_of(type) // parts)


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


def usable_targets():
    """The CPU targets that this machine can run, the best one last."""
    built = importlib.util.find_spec("ndreduce._kernels_avx2") is not None
    return ("baseline", "avx2") if built and has_avx2() else ("baseline",)


def use_target(str name):
    global target
    module = importlib.import_module(f"ndreduce._kernels_{name}")
    target = <const Target*>PyCapsule_GetPointer(module.target, "ndreduce.target")


def field_names(str reducer):
    return tuple(find_reducer(reducer).field_names.decode().split())


cdef const Reducer* find_reducer(str name) except NULL:
    cdef int i
    for i in range(target.reducer_count):
        if target.reducers[i].name.decode() == name:
            return &target.reducers[i]
    raise KeyError(name)


cdef int find_statistic(const Reducer* reducer, str name) except -1:
    return reducer.statistics.decode().split().index(name)
