cimport cython
cimport numpy as cnp
from cpython.ref cimport Py_INCREF

cdef extern from *:
    object new_array "PyArray_NewFromDescr"(type kind, cnp.dtype dtype, int ndim,
                                            const cnp.npy_intp* shape, const cnp.npy_intp* strides,
                                            void* data, int flags, void* base)

cnp.import_array()


@cython.final
cdef class Form:
    """All of an array but its values: the dtype, the shape and the strides."""

    def __cinit__(self, cnp.ndarray model):
        cdef int axis
        self.dtype, self.ndim = model.dtype, model.ndim
        for axis in range(model.ndim):
            self.shape[axis], self.strides[axis] = model.shape[axis], model.strides[axis]

    cdef object array(self, char* data):
        """A view that must not outlive the data; or with NULL a new array, if the form is dense."""
        Py_INCREF(self.dtype)  # which the array takes
        return new_array(cnp.ndarray, self.dtype, self.ndim, self.shape, self.strides, data, 0,
                         NULL)


def is_dense(result):
    """Whether it is an array whose values fill a block of memory from its start."""
    if type(result) is not cnp.ndarray:
        return False
    step = result.itemsize
    for stride, length in sorted(zip(result.strides, result.shape)):
        if length > 1 and stride != step:
            return False
        step *= length
    return True
