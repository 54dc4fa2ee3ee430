# A pass works on tiles whose rows are successive taps along the axis. The columns, or lanes, are
# either neighbouring series, or successive blocks of one series.
#
# A pass is cut into units: a group of lanes, through one block of the window's length.
from ....base.reducer cimport *
from ...core.arrays cimport Strided
from ...core.kernels cimport fill_truth, memory
from ...core.reducing cimport leave_out
from ...core.scratch cimport ceil_divide, even_part, round_up
from ...core.tapes.tape cimport MAX_INPUTS, Machine, View, Walk, run_tape
from ..geometry cimport Geometry, Lattice, Method, Run, Window, count_below, lattice_of, real_among

cdef enum:
    PIECE_VALUES = 2048
    MOST_LANES = 512
    FEW_LANES = 16
    MOST_VALUES = PIECE_VALUES + SLIDE_ROWS  # in a tile, with one lane more
    SCAN_STRIDE = PIECE_VALUES + MOST_LANES + 8

# The input or the output of a pass, as one group of lanes sees it.
cdef struct Side:
    const Strided* array
    char* data  # the start of the first lane's series
    Py_ssize_t stride, lane_stride
    Lattice lattice
    Py_ssize_t origin  # the position of the first lane's first row

cdef struct Lanes:
    Py_ssize_t count
    Py_ssize_t padded  # to whole vectors; the columns of a tile
    Py_ssize_t offset  # rows from one lane's start to the next one's: 0 for neighbouring series

# One group of lanes, through one block.
cdef struct Unit:
    Side[MAX_INPUTS] inputs
    Side output
    Lanes lanes
    Py_ssize_t starts  # rows of the first lane at which an output's window may start

# Some rows of a unit, on their way through the tape.
cdef struct Loading:
    const Unit* unit
    Lanes lanes
    Py_ssize_t row, rows
    bint whole
    Tile tile

cdef enum Direction:
    INTO_TILE, FROM_TILE, MARK_TILE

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

cdef struct Worker:
    double[MOST_VALUES] raw, values, following, results
    char[MOST_VALUES] present
    double[MAX_FIELDS * SCAN_STRIDE] suffixes, prefixes
    double[MAX_FIELDS * (MOST_LANES + 8)] carry
    Workspace workspace
    Machine[2] machines  # for a block, and the next
    int scaling  # of the quick steps: the last that suited
    double* checkpoints
    Geometry box, current  # for several passes: of the box at hand, and of its pass
    char* buffers[2]  # of the states between those


cdef inline bint is_whole(const Side* side, Lanes lanes, Py_ssize_t row,
                          Py_ssize_t rows) noexcept nogil:
    """Whether all of a tile's values are real."""
    rows += (lanes.count - 1) * lanes.offset
    return real_among(&side.lattice, side.origin + row * side.lattice.spacing, rows).count == rows


cdef inline void transfer(Direction direction, const Side* side, Lanes lanes, Py_ssize_t row,
                          Py_ssize_t rows, void* tile, int size, int field) noexcept nogil:
    """Copy a tile's real values from or to the array, or set their places in a tile of bytes."""
    cdef Py_ssize_t lane = 0, pitch = lanes.padded * size, spacing = side.lattice.spacing
    cdef Py_ssize_t start, alike
    cdef Patch here, there
    cdef Run run
    while lane < lanes.count:
        start = side.origin + (row + lane * lanes.offset) * spacing
        run, alike = real_among(&side.lattice, start, rows), 1
        if lanes.offset == 0:
            alike = lanes.count
        elif run.count == rows and spacing % side.lattice.modulus == 0:  # up to the series' end
            alike = count_below(start + (rows - 1) * spacing, lanes.offset * spacing,
                                lanes.count - lane,
                                (side.lattice.length - 1) * side.lattice.modulus + 1)
        here = Patch(<char*>tile + run.first * pitch + lane * size, run.count, alike,
                     run.period * pitch, size)
        there = Patch(side.data + run.index * side.stride + field * side.array.plane, here.rows,
                      here.columns, run.index_stride * side.stride,
                      side.lane_stride + lanes.offset * run.index_stride * side.stride)
        lane += alike
        if run.count == 0:
            continue
        if direction == INTO_TILE:
            memory.copy(&here, &there, size, NULL)
        elif direction == FROM_TILE:
            memory.copy(&there, &here, size, NULL)
        else:
            fill_truth(here)


cdef inline Tile load_piece(Machine* machine, const Unit* unit, Lanes lanes, Py_ssize_t row,
                            Py_ssize_t rows, char* present) noexcept nogil:
    """As one long row, in the machine's registers. `present` may become its mask."""
    cdef Walk walk = Walk(load_lanes, keep_tile, NULL)
    cdef Loading loading
    loading.unit, loading.lanes, loading.row, loading.rows = unit, lanes, row, rows
    loading.whole = is_whole(&unit.inputs[0], lanes, row, rows)
    machine.rows, machine.columns = 1, rows * lanes.padded
    run_tape(machine, &walk, &loading)
    if not loading.whole:
        memset(present, 0, machine.columns)
        transfer(MARK_TILE, &unit.inputs[0], lanes, row, rows, present, 1, 0)
        leave_out(&loading.tile, present)
    return loading.tile


cdef inline bint load_lanes(void* context, int input, View* view) noexcept nogil:
    cdef const Loading* loading = <Loading*>context
    cdef const Side* side = &loading.unit.inputs[input]
    if not loading.whole or loading.lanes.count < loading.lanes.padded:
        memset(view.data, 0, view.stride)
    transfer(INTO_TILE, side, loading.lanes, loading.row, loading.rows, view.data,
             view.column_stride, 0)
    return side.array.swapped


cdef inline void keep_tile(void* context, int _sink, const Tile* tile) noexcept nogil:
    (<Loading*>context).tile = tile[0]


cdef inline Py_ssize_t checkpoint_room(Py_ssize_t size) noexcept nogil:
    """In states."""
    return max(min(8 * size + 256, 1 << 14), LANES * (size // SLIDE_ROWS + 1))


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
