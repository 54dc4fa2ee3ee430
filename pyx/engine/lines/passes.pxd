# Cuts a pass along one axis into units: a group of lanes, through one block of the window's length.
from libc.stdlib cimport llabs

from ..core.scratch cimport even_part
from .lanes cimport *

cdef enum:
    MOST_LANES = 512
    FEW_LANES = 16
    MOST_VALUES = PIECE_VALUES + SLIDE_ROWS  # in a tile, with one lane more
    SCAN_STRIDE = PIECE_VALUES + MOST_LANES + 8

cdef struct Pass:
    const Method* method
    double min_count
    const Geometry* geometry
    int axis
    int lane_axis  # -1 if the lanes are blocks
    Py_ssize_t lanes, rows  # of a full tile
    Py_ssize_t classes  # of outputs whose taps interleave, when windows are dilated
    Py_ssize_t blocks, groups
    Py_ssize_t units  # each is one group of lanes, through one block

# One worker's scratch. The checkpoints follow it, and then the machines' registers.
cdef struct Scanner:
    Machine[2] machines  # for a block, and the next
    int scaling  # of the quick steps: the last that suited
    Workspace workspace
    double[MOST_VALUES] raw, values, following, results
    char[MOST_VALUES] present
    double[MAX_FIELDS * SCAN_STRIDE] suffixes, prefixes
    double[MAX_FIELDS * (MOST_LANES + 8)] carry


cdef inline Py_ssize_t checkpoint_room(Py_ssize_t size) noexcept nogil:
    """In states."""
    return max(min(8 * size + 256, 1 << 14), LANES * (size // SLIDE_ROWS + 1))


cdef inline Py_ssize_t registers_offset(const Method* method, Py_ssize_t size) noexcept nogil:
    """From the start of a scanner, for windows of up to a size."""
    return round_up(sizeof(Scanner) + (checkpoint_room(size) + 8) * method.reducer.fields * 8, LINE)


cdef inline void plan_pass(Pass* plan, const Method* method, double min_count,
                           const Geometry* geometry, int axis) noexcept nogil:
    """The windows of the other axes count for nothing here but their number of outputs."""
    cdef Window window = geometry.windows[axis]
    cdef const Py_ssize_t* strides = &geometry.inputs[0].strides[0]
    cdef Py_ssize_t starts = (window.outputs - 1) * window.stride // window.dilation + 1
    cdef Py_ssize_t series = 1, neighbours = 1, length
    cdef int other, lane_axis = -1
    plan.method, plan.min_count, plan.geometry, plan.axis = method, min_count, geometry, axis
    plan.blocks = ceil_divide(starts, window.size)
    plan.classes = min(window.outputs,
                       window.dilation // lattice_of(window.stride, window.dilation, 0).divisor)
    for other in range(geometry.ndim):
        length = geometry.windows[other].outputs
        if other != axis:
            series *= length
            if (length > neighbours if min(length, neighbours) < 8
                    else llabs(strides[other]) < llabs(strides[lane_axis])):
                lane_axis, neighbours = other, length
    cdef bint beside = neighbours >= 8 and llabs(strides[lane_axis]) < llabs(strides[axis])
    if not beside and plan.blocks >= min(neighbours, FEW_LANES):
        lane_axis = -1

    cdef Py_ssize_t available = plan.blocks if lane_axis < 0 else neighbours
    cdef Py_ssize_t rows = min(window.size, FEW_LANES if beside else SLIDE_ROWS // 2)
    cdef Py_ssize_t lanes = min(PIECE_VALUES // rows, MOST_LANES) & -LANES
    lanes = round_up(even_part(max(available, 1), lanes, LANES), LANES)
    while True:
        rows = even_part(window.size, min(PIECE_VALUES // lanes, SLIDE_ROWS), 1)
        if (ceil_divide(window.size, rows) - 1) * lanes <= checkpoint_room(window.size):
            break
        lanes = round_up(lanes // 2, LANES)
    plan.lane_axis, plan.lanes, plan.rows = lane_axis, lanes, rows
    plan.groups = ceil_divide(available, lanes)
    plan.units = series * plan.classes * plan.groups
    if lane_axis >= 0:
        plan.units = plan.units // neighbours * plan.blocks


cdef inline void open_unit(Unit* unit, const Pass* plan, Py_ssize_t number) noexcept nogil:
    cdef const Geometry* geometry = plan.geometry
    cdef Window window = geometry.windows[plan.axis]
    cdef Py_ssize_t lane = number % plan.groups * plan.lanes, block = lane, available, origin
    cdef Py_ssize_t[MAX_AXES] index
    cdef int axis, i
    number //= plan.groups
    available, unit.lanes.offset = plan.blocks, window.size
    if plan.lane_axis >= 0:
        block = number % plan.blocks
        number //= plan.blocks
        available, unit.lanes.offset = geometry.windows[plan.lane_axis].outputs, 0
    unit.lanes.count = min(plan.lanes, available - lane)
    unit.lanes.padded = round_up(unit.lanes.count, LANES)

    origin = number % plan.classes * window.stride + block * window.size * window.dilation
    unit.starts = count_below(origin, window.dilation, window.size,
                              (window.outputs - 1) * window.stride + 1)
    number //= plan.classes
    for axis in range(geometry.ndim - 1, -1, -1):
        index[axis] = lane if axis == plan.lane_axis else 0
        if number and axis != plan.axis and axis != plan.lane_axis:
            index[axis] = number % geometry.windows[axis].outputs
            number //= geometry.windows[axis].outputs
    unit.output = side_of(plan, &geometry.output, index, origin,
                          lattice_of(window.dilation, window.stride, window.outputs))
    for i in range(geometry.input_count):
        unit.inputs[i] = side_of(plan, &geometry.inputs[i], index, origin - window.low,
                                 lattice_of(window.dilation, window.base_dilation, window.length))


cdef inline Side side_of(const Pass* plan, const Strided* array, const Py_ssize_t* index,
                         Py_ssize_t origin, Lattice lattice) noexcept nogil:
    cdef Side side
    cdef int axis
    side.array, side.data, side.origin, side.lattice = array, array.data, origin, lattice
    side.stride = array.strides[plan.axis]
    side.lane_stride = 0 if plan.lane_axis < 0 else array.strides[plan.lane_axis]
    for axis in range(plan.geometry.ndim):
        side.data += index[axis] * array.strides[axis]
    return side
