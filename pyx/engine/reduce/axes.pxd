# The axes of a sweep's arrays, put in the order of memory.
from libc.stdlib cimport llabs

from ..core.arrays cimport MAX_AXES
from ..core.tape cimport MAX_OPERANDS

cdef struct Axis:
    Py_ssize_t length
    Py_ssize_t* strides  # one for each operand
    Py_ssize_t multiple  # of the strides, when this is a loop over blocks of an axis
    double span  # bytes that one step covers in all the inputs

# The arrays of a sweep over one common shape: first the inputs, then the outputs, and last a
# pseudo-array whose "address" is the position along the reduced axes, in C order.
cdef struct Operands:
    int count, inputs, ndim
    Py_ssize_t[MAX_AXES] shape
    bint[MAX_AXES] reduced
    Py_ssize_t[MAX_OPERANDS] addresses
    Py_ssize_t[MAX_AXES * MAX_OPERANDS] strides  # [axis * count + operand]


cdef inline int simplify_axes(Axis* axes, Operands* operands, bint reduced) noexcept nogil:
    """The kept or the reduced axes: walked forwards, outermost first, merged where they adjoin."""
    cdef int count = 0, merged = 0, i, j
    cdef Axis axis
    for i in range(operands.ndim):
        if operands.reduced[i] == reduced and operands.shape[i] != 1:
            axis = forwards(operands, i)
            j = count
            while j and axes[j - 1].span < axis.span:
                axes[j] = axes[j - 1]
                j -= 1
            axes[j] = axis
            count += 1
    for i in range(count):
        if merged and adjoin(axes[merged - 1], axes[i], operands.count):
            axes[i].length *= axes[merged - 1].length
            merged -= 1
        axes[merged] = axes[i]
        merged += 1
    return merged


cdef inline Axis forwards(Operands* operands, int number) noexcept nogil:
    cdef Py_ssize_t* strides = &operands.strides[number * operands.count]
    cdef Axis axis = Axis(operands.shape[number], strides, 1, 0)
    cdef double direction = 0
    cdef int i
    for i in range(operands.inputs):
        direction += axis.strides[i]
        axis.span += llabs(axis.strides[i])
    if axis.span == 0:  # broadcast: outermost, so that each pass sees all the distinct values
        axis.span = 1e100
    if direction < 0:
        for i in range(operands.count):
            operands.addresses[i] += (axis.length - 1) * axis.strides[i]
            axis.strides[i] = -axis.strides[i]
    return axis


cdef inline bint adjoin(Axis outer, Axis inner, int operands) noexcept nogil:
    cdef int i
    for i in range(operands):
        if outer.strides[i] != inner.length * inner.strides[i]:
            return False
    return True
