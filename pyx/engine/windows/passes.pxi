# Cuts a pass along one axis into units: a group of lanes, through one block of the window's length.

cdef enum:
    MOST_LANES = 512
    SCAN_STRIDE = PIECE_VALUES + MOST_LANES + 8

cdef struct Pass:
    const Method* method
    const Geometry* geometry
    int axis
    int lane_axis  # -1 if the lanes are blocks
    Py_ssize_t lanes, rows  # of a full tile
    Py_ssize_t classes  # of outputs whose taps interleave, when windows are dilated
    Py_ssize_t blocks, groups
    Py_ssize_t units  # each is one group of lanes, through one block

cdef struct Unit:
    Side input, output
    Lanes lanes
    Py_ssize_t starts  # rows of the first lane at which an output's window may start

# One worker's scratch. The checkpoints follow it.
cdef struct Scanner:
    double[PIECE_VALUES + SLIDE_ROWS] raw, values, following, results
    char[PIECE_VALUES + SLIDE_ROWS] present
    double[MAX_FIELDS * SCAN_STRIDE] suffixes, prefixes
    double[MAX_FIELDS * (MOST_LANES + 8)] carry


cdef inline Py_ssize_t checkpoint_room(Py_ssize_t size) noexcept nogil:
    """In states."""
    return max(min(8 * size + 256, 1 << 14), LANES * (size // SLIDE_ROWS + 1))


cdef inline Py_ssize_t scanner_size(const Method* method, Py_ssize_t size) noexcept nogil:
    return round_up(sizeof(Scanner) + (checkpoint_room(size) + 8) * method.reducer.fields * 8, LINE)


cdef void plan_pass(Pass* plan, const Method* method, const Geometry* geometry,
                    int axis) noexcept nogil:
    """The windows of the other axes count for nothing here but their number of outputs."""
    cdef Window window = geometry.windows[axis]
    cdef const Py_ssize_t* strides = &geometry.input.strides[0]
    cdef Py_ssize_t starts = (window.outputs - 1) * window.stride // window.dilation + 1
    cdef Py_ssize_t series = 1, neighbours = 1, length
    cdef int other, lane_axis = -1
    plan.method, plan.geometry, plan.axis = method, geometry, axis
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
    if not beside and plan.blocks >= min(neighbours, SHORT):
        lane_axis = -1

    cdef Py_ssize_t available = plan.blocks if lane_axis < 0 else neighbours
    cdef Py_ssize_t rows = min(window.size, SHORT if beside else SLIDE_ROWS // 2)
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


cdef Unit unit_of(const Pass* plan, Py_ssize_t number) noexcept nogil:
    cdef const Geometry* geometry = plan.geometry
    cdef Window window = geometry.windows[plan.axis]
    cdef Py_ssize_t lane = number % plan.groups * plan.lanes, block = lane, index, available
    cdef Unit unit
    cdef int axis
    number //= plan.groups
    unit.input.array, unit.output.array = &geometry.input, &geometry.output
    unit.input.data, unit.output.data = geometry.input.data, geometry.output.data
    unit.input.lane_stride = unit.output.lane_stride = 0
    available, unit.lanes.offset = plan.blocks, window.size
    if plan.lane_axis >= 0:
        block = number % plan.blocks
        number //= plan.blocks
        available, unit.lanes.offset = geometry.windows[plan.lane_axis].outputs, 0
        unit.input.lane_stride = geometry.input.strides[plan.lane_axis]
        unit.output.lane_stride = geometry.output.strides[plan.lane_axis]
    unit.lanes.count = min(plan.lanes, available - lane)
    unit.lanes.padded = round_up(unit.lanes.count, LANES)

    unit.output.origin = (number % plan.classes * window.stride
                          + block * window.size * window.dilation)
    unit.input.origin = unit.output.origin - window.low
    unit.starts = steps_below(unit.output.origin, window.dilation, window.size,
                              (window.outputs - 1) * window.stride + 1)
    number //= plan.classes
    for axis in range(geometry.ndim - 1, -1, -1):
        index = lane if axis == plan.lane_axis else 0
        if number and axis != plan.axis and axis != plan.lane_axis:
            index = number % geometry.windows[axis].outputs
            number //= geometry.windows[axis].outputs
        unit.input.data += index * geometry.input.strides[axis]
        unit.output.data += index * geometry.output.strides[axis]
    unit.input.stride = geometry.input.strides[plan.axis]
    unit.output.stride = geometry.output.strides[plan.axis]
    unit.input.lattice = lattice_of(window.dilation, window.base_dilation, window.length)
    unit.output.lattice = lattice_of(window.dilation, window.stride, window.outputs)
    return unit
