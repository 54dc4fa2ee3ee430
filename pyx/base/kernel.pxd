# What all kernels share: how they are registered, and the faults that they return.
#
# A module has a dict, KERNELS, from the name of each kernel to its declaration. The folder says
# which contract it keeps: reducer.pxd for reducers/, scan.pxd for scans/, and line.pxd for lines/.
# In the other folders a declaration is just entry(a function).
from .tile cimport *
from .watch cimport *

cdef extern from "Python.h":
    object PyCapsule_New(void* pointer, const char* name, void* destructor)
    void* PyCapsule_GetPointer(object capsule, const char* name) except NULL

# The first four are NumPy's floating-point error bits.
cdef enum Fault:
    DIVIDE = 1
    OVERFLOW = 2
    UNDERFLOW = 4
    INVALID = 8
    EMPTY = 16  # a slice had no values
    NO_FREEDOM = 32  # a slice had no more values than ddof
    NEGATIVE_POWER = 64  # of an integer, in a fused expression
    DOUBT = 128  # SLIDE could not vouch for some results, and marked them as -NaN
    NARROWED = 256  # no fault: the results are at Request.narrow
    UNFIT = 512  # with DOUBT: another Scaling may settle some of them


cdef inline object entry(void* pointer):
    """A pointer, wrapped to pass from one module to another."""
    return PyCapsule_New(pointer, NULL, NULL)


cdef inline void* unwrap(object wrapped) except? NULL:
    return NULL if wrapped is None else PyCapsule_GetPointer(wrapped, NULL)
