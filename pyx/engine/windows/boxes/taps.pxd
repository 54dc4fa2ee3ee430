# A box is some rows and columns of outputs, along two axes, taken as one row of a tile. Its taps
# are visited in row-major order, leaving out those that are real in none of its windows.
from ....base.kernel cimport *
from ....base.simd.vectors cimport prefetch
from ...core.jobs.threads cimport TASK_VALUES
from ...core.kernels cimport fill_truth, gather, memory
from ...core.scratch cimport ceil_divide, even_part
from ...core.tapes.tape cimport MAX_INPUTS
from ..geometry cimport Geometry, Lattice, Run, Window, count_below, lattice_of, real_among

cdef enum:
    BOX_OUTPUTS = 512

cdef struct Boxes:
    Geometry geometry
    int row_axis, column_axis  # the row axis is -1 if there is none
    Py_ssize_t rows, columns
    Py_ssize_t count, batch  # of boxes: in all, and in a task
    Lattice[MAX_AXES] lattices

# One tap of all the windows of a box.
cdef struct Tap:
    Patch[MAX_INPUTS] values  # the real ones, in each input
    Patch places  # theirs in the box, in values rather than bytes
    Py_ssize_t first_place
    Py_ssize_t reach  # from the first tap, in values of a C-contiguous input
    bint whole  # all are real

cdef struct Box:
    Py_ssize_t rows, columns, count
    Patch outputs
    Py_ssize_t[MAX_AXES] starts  # the position of the first window's first tap
    Py_ssize_t[MAX_AXES] first_tap, stop_tap, tap
    bint more
    size_t visited


cdef inline void plan_taps(Boxes* boxes, bint in_order) noexcept nogil:
    """Boxes `in_order` visit the outputs in row-major order."""
    cdef const Geometry* geometry = &boxes.geometry
    cdef const Window* window
    cdef double taps = 1
    cdef int axis
    boxes.column_axis = inner_axis(geometry, -1, in_order)
    if boxes.column_axis < 0:
        boxes.column_axis = 0
    boxes.row_axis = inner_axis(geometry, boxes.column_axis, in_order)
    boxes.columns = even_part(geometry.windows[boxes.column_axis].outputs, BOX_OUTPUTS, 1)
    boxes.rows, boxes.count = 1, 1
    if boxes.row_axis >= 0:
        boxes.rows = even_part(geometry.windows[boxes.row_axis].outputs,
                               BOX_OUTPUTS // boxes.columns, 1)
    for axis in range(geometry.ndim):
        window = &geometry.windows[axis]
        boxes.lattices[axis] = lattice_of(window.stride, window.base_dilation, window.length)
        boxes.count *= ceil_divide(window.outputs, side_of(boxes, axis))
        taps *= window.size
    boxes.batch = 1 + <Py_ssize_t>(TASK_VALUES / (max(taps, 8) * (boxes.rows * boxes.columns + 64)))


cdef inline int inner_axis(const Geometry* geometry, int besides, bint in_order) noexcept nogil:
    """Of the axes with several outputs: the last, or else the one with the least stride."""
    cdef const Py_ssize_t* strides = &geometry.inputs[0].strides[0]
    cdef int best = -1, axis
    for axis in range(geometry.ndim):
        if axis != besides and geometry.windows[axis].outputs > 1:
            if best < 0 or in_order or llabs(strides[axis]) <= llabs(strides[best]):
                best = axis
    return best


cdef inline Py_ssize_t side_of(const Boxes* boxes, int axis) noexcept nogil:
    if axis == boxes.column_axis:
        return boxes.columns
    return boxes.rows if axis == boxes.row_axis else 1


cdef inline void open_box(Box* box, const Boxes* boxes, Py_ssize_t number) noexcept nogil:
    cdef const Geometry* geometry = &boxes.geometry
    cdef const Window* window
    cdef Py_ssize_t side, count, first, last
    cdef int axis
    box.outputs = Patch(geometry.output.data, 1, 1, 0, geometry.output.strides[boxes.column_axis])
    box.more, box.visited = True, 0
    for axis in range(geometry.ndim - 1, -1, -1):
        window = &geometry.windows[axis]
        side = side_of(boxes, axis)
        count = ceil_divide(window.outputs, side)
        first = number % count * side
        number //= count
        side = min(side, window.outputs - first)
        if axis == boxes.column_axis:
            box.outputs.columns = side
        elif axis == boxes.row_axis:
            box.outputs.rows, box.outputs.row_stride = side, geometry.output.strides[axis]
        box.outputs.data += first * geometry.output.strides[axis]
        box.starts[axis] = first * window.stride - window.low
        last = box.starts[axis] + (side - 1) * window.stride
        box.tap[axis] = box.first_tap[axis] = count_below(last, window.dilation, window.size, 0)
        box.stop_tap[axis] = count_below(box.starts[axis], window.dilation, window.size,
                                         (window.length - 1) * window.base_dilation + 1)
        box.more &= box.first_tap[axis] < box.stop_tap[axis]
    box.rows, box.columns = box.outputs.rows, box.outputs.columns
    box.count = box.rows * box.columns


cdef inline bint next_tap(Tap* tap, Box* box, const Boxes* boxes) noexcept nogil:
    cdef bint real = False
    cdef int axis
    while box.more and not real:
        box.more, box.visited = False, box.visited + 1
        if box.visited % 64 == 0 and interrupted(boxes.geometry.watch):
            return False
        real = locate_tap(tap, box, boxes)
        for axis in range(boxes.geometry.ndim - 1, -1, -1):
            box.tap[axis] += 1
            if box.tap[axis] < box.stop_tap[axis]:
                box.more = True
                break
            box.tap[axis] = box.first_tap[axis]
    return real


cdef inline bint locate_tap(Tap* tap, const Box* box, const Boxes* boxes) noexcept nogil:
    cdef const Geometry* geometry = &boxes.geometry
    cdef Py_ssize_t count, reach, stride
    cdef Patch* values
    cdef Run run
    cdef int axis, i
    tap.places, tap.first_place, tap.reach = Patch(NULL, 1, 1, 0, 0), 0, 0
    for i in range(geometry.input_count):
        tap.values[i] = Patch(geometry.inputs[i].data, 1, 1, 0, 0)
    for axis in range(geometry.ndim):
        count = box.rows if axis == boxes.row_axis else 1
        if axis == boxes.column_axis:
            count = box.columns
        reach = box.tap[axis] * geometry.windows[axis].dilation
        run = real_among(&boxes.lattices[axis], box.starts[axis] + reach, count)
        if run.count == 0:
            return False
        tap.reach = tap.reach * geometry.windows[axis].length + reach
        if axis == boxes.column_axis:
            tap.places.columns, tap.places.column_stride = run.count, run.period
            tap.first_place += run.first
        elif axis == boxes.row_axis:
            tap.places.rows, tap.places.row_stride = run.count, run.period * box.columns
            tap.first_place += run.first * box.columns
        for i in range(geometry.input_count):
            values, stride = &tap.values[i], geometry.inputs[i].strides[axis]
            values.data += run.index * stride
            if axis == boxes.column_axis:
                values.columns, values.column_stride = run.count, run.index_stride * stride
            elif axis == boxes.row_axis:
                values.rows, values.row_stride = run.count, run.index_stride * stride
    tap.whole = tap.places.rows * tap.places.columns == box.count
    return True


cdef inline Patch places_in(const Tap* tap, char* row, int size) noexcept nogil:
    return Patch(row + tap.first_place * size, tap.places.rows, tap.places.columns,
                 tap.places.row_stride * size, tap.places.column_stride * size)


cdef inline void load_tap(const Tap* tap, int input, char* row, Py_ssize_t count, int size,
                          char* pad) noexcept nogil:
    """Windows in which this tap is absent get the `pad` value, or zero bytes if that is NULL."""
    cdef Patch places = places_in(tap, row, size)
    if not tap.whole:
        if pad == NULL:
            memset(row, 0, count * size)
        else:
            gather(row, Patch(pad, 1, count, 0, 0), size, NULL)
    cdef const Patch* values = &tap.values[input]
    cdef Py_ssize_t length = values.columns * size, line
    for line in range(length // LINE if values.rows == 1 and values.column_stride == size else 0):
        prefetch(values.data + length + line * LINE)  # the next box's
    memory.copy(&places, values, size, NULL)


cdef inline void mark_tap(const Tap* tap, char* present, Py_ssize_t count) noexcept nogil:
    memset(present, tap.whole, count)
    if not tap.whole:
        fill_truth(places_in(tap, present, 1))
