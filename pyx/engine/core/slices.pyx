cimport numpy as cnp

from .arrays cimport read_output, read_strided
from .kernels cimport gather, memory
from .places cimport load_places
from .tapes.tape cimport Walk, run_tape

import numpy

cnp.import_array()


cdef int read_arrays(Slices* slices, Program program, tuple arrays, int kept) except -1:
    """All but what the tape stores."""
    cdef const Tape* tape = &program.tape
    cdef int i
    if program.scalar_types or not 0 < len(arrays) == tape.inputs <= MAX_INPUTS:
        raise TypeError("the program was made for other arrays")
    shape = numpy.shape(arrays[0])
    if not 0 < kept < len(shape):
        raise ValueError("there must be a kept axis and a reduced one")
    for i in range(tape.inputs):
        read_strided(&slices.inputs[i], <cnp.ndarray?>arrays[i])
        if arrays[i].shape != shape or slices.inputs[i].type != tape.input_types[i]:
            raise TypeError("the program was made for other arrays")
    slices.tape, slices.kept, slices.ndim = tape, kept, len(shape)
    slices.bands, slices.lanes, slices.length = 1, shape[kept - 1], 1
    for i in range(slices.ndim):
        slices.shape[i] = shape[i]
        slices.bands *= slices.shape[i] if i < kept - 1 else 1
        slices.length *= slices.shape[i] if i >= kept else 1
    return 0


cdef int read_slices(Slices* slices, Program program, tuple arrays, int kept) except -1:
    cdef const Tape* tape = &program.tape
    cdef int i
    read_arrays(slices, program, arrays, kept)
    if tape.sink_count or not 0 < tape.output_count <= MAX_INPUTS:
        raise TypeError("the program must only load its arrays")
    types = [tape.outputs[i].projection.type for i in range(tape.output_count)]
    slices.type = types[0]
    slices.mask = types.index(BOOL, 1) if BOOL in types[1:] else -1
    slices.weights = types.index(FLOAT64, 1) if FLOAT64 in types[1:] else -1
    return 0


cdef int read_results(Strided* output, const Slices* slices, cnp.ndarray out, Py_ssize_t count,
                      bint last) except -1:
    """`out` has the kept axes, and a first or last one of `count`. The output has that one last."""
    cdef int axis
    cdef bint fits = out.ndim == slices.kept + 1 and out.shape[slices.kept * last] == count
    read_output(output, out)
    for axis in range(slices.kept if fits else 0):
        fits &= out.shape[axis + 1 - last] == slices.shape[axis]
        output.strides[axis] = out.strides[axis + 1 - last]
    if not fits or not among(output.type, REALS):
        raise ValueError("the results do not go with the arrays")
    output.strides[slices.kept] = out.strides[slices.kept * last]
    return 0


cdef Tile read_tile(Reader* reader, Py_ssize_t start, Py_ssize_t stop, bint across) noexcept nogil:
    """As many places from `start` on as fit. Each slice is a row, or if `across` a column."""
    cdef const Slices* slices = reader.slices
    cdef Walk walk = Walk(load_patch, NULL, keep_view)
    cdef Py_ssize_t lanes = reader.panel.lanes
    cdef Py_ssize_t count = min(stop - start, TILE_VALUES // <unsigned>lanes)
    if reader.places == NULL:
        count = find_patches(reader, start, count, across)
    else:
        reader.tile_places, reader.across, walk.load = reader.places + start, across, load_listed
    reader.machine.rows = count if across else lanes
    reader.machine.columns = lanes if across else count
    run_tape(&reader.machine, &walk, reader)
    cdef Tile tile = plain_tile(reader.stored[0].data, reader.stored[0].stride, reader.machine.rows,
                                reader.machine.columns, slices.type, False)
    if slices.mask >= 0:
        tile.where = <unsigned char*>reader.stored[slices.mask].data
        tile.where_stride = reader.stored[slices.mask].stride
    return tile


cdef inline Py_ssize_t find_patches(Reader* reader, Py_ssize_t start, Py_ssize_t count,
                                    bint across) noexcept nogil:
    """Of as many of some places as are evenly spaced. Returns their number."""
    cdef const Slices* slices = reader.slices
    cdef int last = slices.ndim - 1, axis, i
    cdef Py_ssize_t index
    cdef const Py_ssize_t* strides
    cdef Patch patch
    for i in range(slices.tape.inputs):
        reader.patches[i].data = reader.starts[i]
    for axis in range(last, slices.kept - 1, -1):
        index = start
        if axis > slices.kept:
            index, start = start % slices.shape[axis], start // slices.shape[axis]
        if axis == last:
            count = min(count, slices.shape[axis] - index)
        for i in range(slices.tape.inputs):
            reader.patches[i].data += index * slices.inputs[i].strides[axis]
    for i in range(slices.tape.inputs):
        strides = &slices.inputs[i].strides[0]
        patch = Patch(reader.patches[i].data, count, reader.panel.lanes, strides[last],
                      strides[slices.kept - 1])
        reader.patches[i] = patch if across else flipped(patch)
    return count


cdef bint load_listed(void* context, int input, View* view) noexcept nogil:
    cdef const Reader* reader = <Reader*>context
    return load_places(reader, input, reader.tile_places, reader.across, view)


cdef bint load_patch(void* context, int input, View* view) noexcept nogil:
    cdef const Reader* reader = <Reader*>context
    cdef const Strided* array = &reader.slices.inputs[input]
    cdef Patch patch = reader.patches[input]
    if patch.column_stride == view.column_stride and array.aligned and not array.swapped:
        view.data, view.stride = patch.data, patch.row_stride
    else:
        gather(view.data, patch, view.column_stride, NULL)
    return array.swapped


cdef void keep_view(void* context, int operand, const View* view) noexcept nogil:
    cdef Reader* reader = <Reader*>context
    reader.stored[operand - reader.slices.tape.inputs] = view[0]


cdef void write_patch(Patch out, Type type, const void* results, Py_ssize_t pitch, Type given,
                      char* buffer) noexcept nogil:
    """From rows of 8-byte results of the given type. The buffer has room for them all."""
    cdef Patch source = in_own_type(out, type, results, pitch, given, buffer)
    memory.copy(&out, &source, size_of(type), NULL)
