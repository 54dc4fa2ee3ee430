cimport numpy as cnp

from ..core.arrays cimport known_type, read_strided
from ..core.tapes.tape cimport projection_of

import numpy

cnp.import_array()


cdef Window window_of(tuple numbers) except *:
    length, size, stride, low, dilation, base_dilation, outputs = numbers
    if (min(length, outputs) < 0 or min(size, stride, dilation, base_dilation) < 1
            or max(stride, dilation, base_dilation) >= 2 ** 31
            or max(length * base_dilation, size * dilation, outputs * stride, abs(low)) > 2 ** 48):
        raise ValueError(f"there is no such window: {numbers}")
    return Window(length, size, stride, low, dilation, base_dilation, outputs)


def empty_windows(tuple numbers):
    """For each output along one axis, whether it has no real tap."""
    cdef Window window = window_of(numbers)
    cdef Lattice taps = lattice_of(window.dilation, window.base_dilation, window.length)
    cdef cnp.ndarray empty = numpy.empty(window.outputs, bool)
    cdef Py_ssize_t i
    for i in range(window.outputs):
        empty.data[i] = real_among(&taps, i * window.stride - window.low, window.size).count == 0
    return empty


cdef int read_geometry(Geometry* geometry, windows, tuple arrays, cnp.ndarray per_window) except -1:
    cdef cnp.ndarray array
    cdef int axis, i
    geometry.ndim, geometry.input_count = per_window.ndim, len(arrays)
    if per_window.ndim == 0 or len(windows) != per_window.ndim:
        raise ValueError("there must be a window for each axis")
    if not 0 < len(arrays) <= MAX_INPUTS:
        raise ValueError(f"windows take from 1 to {MAX_INPUTS} arrays")
    for axis in range(geometry.ndim):
        geometry.windows[axis] = window_of(tuple(windows[axis]))
        if geometry.windows[axis].outputs != per_window.shape[axis]:
            raise ValueError("the windows do not go with the results")
    for i in range(geometry.input_count):
        array = <cnp.ndarray?>arrays[i]
        if numpy.shape(array) != tuple([window[0] for window in windows]):
            raise ValueError("the windows do not go with the arrays")
        read_strided(&geometry.inputs[i], array)
    read_strided(&geometry.output, per_window)
    return 0


cdef Method method_of(Program program, const Geometry* geometry, Type result, double parameter,
                      cnp.ndarray initial) except *:
    cdef const Tape* tape = &program.tape
    cdef Method method
    cdef int i
    if (tape.sink_count != 1 or tape.output_count != 1 or not tape.one_each or program.scalar_types
            or tape.outputs[0].projection.type != result):
        raise TypeError("the program must give one statistic, of the results' type")
    if ([tape.input_types[i] for i in range(tape.inputs)]
            != [geometry.inputs[i].type for i in range(geometry.input_count)]):
        raise TypeError("the program was made for other arrays")
    method.tape = tape
    method.reducer = &program.tape.sinks[0].reducer
    method.projection = projection_of(&tape.outputs[0], parameter)
    method.initial, method.initial_type = NULL, NO_TYPE
    if initial is not None:
        method.initial, method.initial_type = initial.data, known_type(initial.descr)
        if (initial.ndim or initial.itemsize != 8 or not among(method.initial_type, REALS)
                or method.reducer.planes > 1):
            raise TypeError("the initial value must be a real scalar of 64 bits")
    return method
