# Loads and writes some places of a panel of slices that are not neighbours, such as the members of
# a group. A place counts the values of a slice in row-major order.
from ...base.kernel cimport *
from ...base.simd.vectors cimport prefetch
from .slices cimport Reader, Slices, in_own_type, lanes_nearer
from .tapes.tape cimport View

cdef enum:
    AHEAD = 64  # places


cdef inline Py_ssize_t offset_at(const Slices* slices, int input, Py_ssize_t place) noexcept nogil:
    cdef const Py_ssize_t* strides = &slices.inputs[input].strides[0]
    cdef Py_ssize_t offset = 0
    cdef int axis
    for axis in range(slices.ndim - 1, slices.kept, -1):
        offset += place % slices.shape[axis] * strides[axis]
        place //= slices.shape[axis]
    return offset + place * strides[slices.kept]


cdef inline bint load_places(const Reader* reader, int input, const Py_ssize_t* places, bint across,
                             View* view) noexcept nogil:
    """A tile of the machine's size. Each slice is a row, or if `across` a column."""
    if across and lies_ready(reader, input, places, view):
        return False
    if view.column_stride == 8:
        gather_words(<uint64_t*>view.data, reader, input, places, across)
    elif view.column_stride == 4:
        gather_words(<uint32_t*>view.data, reader, input, places, across)
    elif view.column_stride == 2:
        gather_words(<uint16_t*>view.data, reader, input, places, across)
    elif view.column_stride == 1:
        gather_words(<uint8_t*>view.data, reader, input, places, across)
    else:
        gather_words(<Word128*>view.data, reader, input, places, across)
    return reader.slices.inputs[input].swapped


cdef inline bint lies_ready(const Reader* reader, int input, const Py_ssize_t* places,
                            View* view) noexcept nogil:
    """If the rows are evenly spaced, the view is pointed at them."""
    cdef const Slices* slices = reader.slices
    cdef Py_ssize_t start = offset_at(slices, input, places[0]), stride = view.stride, row
    if (slices.inputs[input].swapped or not slices.inputs[input].aligned
            or slices.inputs[input].strides[slices.kept - 1] != view.column_stride):
        return False
    for row in range(1, reader.machine.rows):
        if row == 1:
            stride = offset_at(slices, input, places[1]) - start
        elif offset_at(slices, input, places[row]) != start + row * stride:
            return False
    view.data, view.stride = reader.starts[input] + start, stride
    return True


cdef inline void gather_words(word* out, const Reader* reader, int input, const Py_ssize_t* places,
                              bint across) noexcept nogil:
    cdef const Slices* slices = reader.slices
    cdef Py_ssize_t lanes = reader.panel.lanes, lane, i
    cdef Py_ssize_t count = reader.machine.rows if across else reader.machine.columns
    cdef Py_ssize_t step = slices.inputs[input].strides[slices.kept - 1]
    cdef Py_ssize_t down = slices.inputs[input].strides[slices.kept]
    cdef const char* start = reader.starts[input]
    cdef const char* data
    if not across and slices.ndim == slices.kept + 1 and (lanes == 1 or lanes_nearer(slices) < 0):
        for lane in range(lanes):
            for i in range(count):
                memcpy(out + lane * count + i, start + lane * step + places[i] * down, sizeof(word))
        return
    if across and slices.ndim == slices.kept + 1 and lanes == LANES and step == sizeof(word):
        for i in range(count):
            memcpy(out + i * LANES, start + places[i] * down, LANES * sizeof(word))
        return
    for i in range(count):
        data = start + offset_at(slices, input, places[i])
        if i + 16 < count:
            prefetch(start + offset_at(slices, input, places[i + 16]))
        if not across:
            for lane in range(lanes):
                memcpy(out + lane * count + i, data + lane * step, sizeof(word))
        elif step == sizeof(word) and lanes > LANES:
            memcpy(out + i * lanes, data, lanes * sizeof(word))
        else:
            for lane in range(lanes):
                memcpy(out + i * lanes + lane, data + lane * step, sizeof(word))


cdef inline void read_places(Patch out, Patch x, const Py_ssize_t* places, Py_ssize_t step,
                             int size) noexcept nogil:
    """Row i of `out` becomes row places[i * step] from the start of `x`."""
    copy_places(x, places, step, out, size, False)


cdef inline void write_places(Patch out, const Py_ssize_t* places, Type type, const void* results,
                              Py_ssize_t pitch, Type given, char* buffer) noexcept nogil:
    """As write_patch, but row i of the results goes to row places[i] from the start of `out`."""
    cdef Patch tile = in_own_type(out, type, results, pitch, given, buffer)
    copy_places(out, places, 1, tile, size_of(type), True)


cdef inline void copy_places(Patch array, const Py_ssize_t* places, Py_ssize_t step, Patch tile,
                             int size, bint writes) noexcept nogil:
    if size == 8:
        copy_listed(array, places, step, tile, 8, writes)
    elif size == 4:
        copy_listed(array, places, step, tile, 4, writes)
    elif size == 2:
        copy_listed(array, places, step, tile, 2, writes)
    else:
        copy_listed(array, places, step, tile, 1, writes)


cdef inline void copy_listed(Patch array, const Py_ssize_t* places, Py_ssize_t step, Patch tile,
                             int size, bint writes) noexcept nogil:
    """The size is a constant. Each place may be far from the last, and is asked for long before."""
    cdef Py_ssize_t row
    cdef char* there
    cdef char* here
    for row in range(min(AHEAD, tile.rows)):
        prefetch(array.data + places[row * step] * array.row_stride)
    for row in range(tile.rows):
        if row + AHEAD < tile.rows:
            prefetch(array.data + places[(row + AHEAD) * step] * array.row_stride)
        there = array.data + places[row * step] * array.row_stride
        here = tile.data + row * tile.row_stride
        if tile.columns == 1:
            memcpy(there if writes else here, here if writes else there, size)
            continue
        for _ in range(tile.columns):
            memcpy(there if writes else here, here if writes else there, size)
            there, here = there + array.column_stride, here + size
