# A launch is one run of a walk on some arrays. While a call is being prepared, its launches are
# recorded, so that they can be run again on other arrays of the same layout.
cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.stdint cimport uintptr_t

from ..arrays cimport Strided
from ..scratch cimport Scratch

# Plans the job and runs it, and returns its faults. The plan that it is given may be a copy.
ctypedef int (*Run)(void* plan) except -1

# Where a view starts, in one of a call's arguments or results.
cdef struct Place:
    Py_ssize_t array, offset


@cython.final
cdef class Recording:
    cdef list launches
    cdef list picked  # pairs of a scalar and a view of where it came from
    cdef bint faulted, refused
    # Once the call has returned:
    cdef list arguments, results  # its arrays
    cdef set unread  # the numbers of arguments
    cdef list unwritten  # the bytes of each result, or None if a launch makes it

    cdef object of_call(self, function, PyObject** args, size_t count, PyObject* names)
    cdef Place read(self, cnp.ndarray view) except *
    cdef Place write(self, cnp.ndarray view) except *
    cdef Py_ssize_t make(self, result) except -2


cdef class Launch:
    cdef Py_ssize_t size  # about the memory that it keeps
    cdef bint takes_any_shape

    cdef int bind(self, Recording recording) except -1
    cdef int run(self, PyObject** arguments, PyObject** results) except -1


cdef Recording open_recording()
cdef int launch(Run run, Scratch plan, Strided* inputs, tuple arrays, Strided* outputs, tuple out,
                object kept, tuple links=*) except -1


cdef inline tuple link(const void* pointer, array):
    """A pointer in a plan and its array, such as the codes of groups; or nothing, for no array."""
    return ((<uintptr_t>pointer, array),) if isinstance(array, cnp.ndarray) else ()


cdef inline void put(PyObject** results, Py_ssize_t number, result) noexcept:
    """A call owns its results. They are not in a list, which would be a quarter of a tiny call."""
    Py_INCREF(result)
    Py_XDECREF(results[number])
    results[number] = <PyObject*>result
