cimport numpy as cnp
from cpython.sequence cimport PySequence_Fast_ITEMS

import operator

import numpy

from ndreduce._core import dtypes

cnp.import_array()
cnp.import_ufunc()

cdef extern from *:
    int PyUFunc_GiveFloatingpointErrors(const char* name, int errors) except -1

cdef dict KINDS = {"b": BOOLEAN, "i": SIGNED, "u": UNSIGNED, "f": FLOATING, "c": COMPLEX}
cdef dict DTYPES = {BFLOAT16: dtypes.BFLOAT16}  # by Type

for each in map(numpy.dtype, dtypes.LETTERS):
    types_by_number[each.num] = KINDS[each.kind] | each.itemsize
    DTYPES[types_by_number[each.num]] = each


cdef cnp.dtype dtype_of(Type type):
    return DTYPES[type]


cdef bint is_bfloat16(cnp.dtype dtype) noexcept:
    return dtype == DTYPES[BFLOAT16]


cdef Type known_type(cnp.dtype dtype) except NO_TYPE:
    if type_of(dtype) == NO_TYPE:
        raise TypeError(f"no kernel takes {dtype}")
    return type_of(dtype)


cpdef int give_errors(str name, int faults) except -1:
    """Warn of, raise or ignore floating-point errors, as numpy.errstate says."""
    faults &= DIVIDE | OVERFLOW | UNDERFLOW | INVALID
    return PyUFunc_GiveFloatingpointErrors(name.encode(), faults) if faults else 0


cdef ArrayObject** read_scalars(tuple scalars, list types) except NULL:
    cdef cnp.ndarray scalar
    cdef Py_ssize_t i
    if unlikely(len(scalars) != len(types)):
        raise TypeError(f"expected {len(types)} scalars")
    for i in range(len(types)):
        scalar = <cnp.ndarray?>scalars[i]
        if unlikely(type_of(scalar.descr) != <Type>types[i] or scalar.ndim
                    or not cnp.PyArray_ISBEHAVED_RO(scalar)):
            raise TypeError(f"expected an aligned scalar of {DTYPES[types[i]]}")
    return <ArrayObject**>PySequence_Fast_ITEMS(scalars)


cdef int read_axes(bint* reduced, int ndim, object axes) except -1:
    """Mark the reduced axes, by the rules of a ufunc's `reduce`."""
    cdef int axis
    for axis in range(ndim):
        reduced[axis] = axes is None
    if axes is None:
        return 0
    if not isinstance(axes, tuple):
        if ndim or axis_number(axes) not in (0, -1):
            reduced[checked_axis(axes, ndim)] = True
        return 0
    for item in axes:
        axis = checked_axis(item, ndim)
        if unlikely(reduced[axis]):
            raise ValueError("duplicate value in 'axis'")
        reduced[axis] = True
    return 0


cdef object axis_number(object axis):
    if type(axis) is int:
        return axis
    if isinstance(axis, (bool, numpy.bool)):
        raise TypeError("an integer is required")
    return operator.index(axis)


cdef int checked_axis(object axis, int ndim) except -1:
    cdef Py_ssize_t number = axis_number(axis)
    if unlikely(not -ndim <= number < ndim):
        raise numpy.exceptions.AxisError(number, ndim)
    return <int>(number + ndim if number < 0 else number)


def reduced_axes(axes, int ndim):
    """The axes that an `axis` argument names, in order."""
    cdef bint[MAX_AXES] reduced
    if not 0 <= ndim <= MAX_AXES:
        raise ValueError(f"an array has from 0 to {MAX_AXES} dimensions, not {ndim}")
    read_axes(reduced, ndim, axes)
    return tuple([axis for axis in range(ndim) if reduced[axis]])


cdef int read_strided(Strided* strided, cnp.ndarray array) except -1:
    cdef int axis
    strided.data, strided.type, strided.plane = array.data, known_type(array.descr), 0
    strided.swapped = cnp.PyArray_ISBYTESWAPPED(array)
    strided.aligned = cnp.PyArray_ISALIGNED(array)
    for axis in range(array.ndim):
        strided.strides[axis] = array.strides[axis]
    return 0


cdef int read_output(Strided* strided, cnp.ndarray out) except -1:
    if not cnp.PyArray_ISBEHAVED(out):
        raise ValueError("the results must be writeable, aligned, and in this machine's byte order")
    return read_strided(strided, out)
