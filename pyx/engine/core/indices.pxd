# Checks the lists of integers that Python gives, such as the places of the members of groups.
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals

from ...base.kernel cimport *


cdef inline void* data_of(cnp.ndarray array, int type, Py_ssize_t count) except NULL:
    if (array is None or not cnp.PyArray_EquivTypenums(cnp.PyArray_TYPE(array), type)
            or not cnp.PyArray_ISCARRAY_RO(array) or array.ndim != 1 or len(array) != count):
        raise TypeError("there must be contiguous integers, one for each row")
    return array.data


cdef inline Py_ssize_t* check_places(cnp.ndarray places, Py_ssize_t length) except? NULL:
    """Some places in a slice of that length. None gives NULL."""
    if places is None:
        return NULL
    cdef Py_ssize_t* listed = <Py_ssize_t*>data_of(places, cnp.NPY_INTP, places.size)
    check_within(listed, places.size, length)
    return listed


cdef inline int check_within(const Py_ssize_t* listed, Py_ssize_t count,
                             Py_ssize_t length) except -1:
    cdef Py_ssize_t least = 0, row
    cdef Stretch part = Stretch(0, 0)
    while next_stretch(&part, count, NULL):
        for row in range(part.start, part.stop):
            least |= listed[row] | (length - 1 - listed[row])
        PyErr_CheckSignals()
    if least < 0:
        raise ValueError("the places must be within the arrays")
    return 0
