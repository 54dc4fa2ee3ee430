# One pass of van Herk's method. The axis is cut into blocks of the window's length. A window is a
# suffix of one block and a prefix of the next, so nothing is ever subtracted.
#
# Long blocks are taken in pieces. A first scan backwards leaves the suffix from the start of each
# piece as a checkpoint, so that only one piece's suffixes are ever kept.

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


cdef void run_unit(const Pass* plan, Py_ssize_t number, Scanner* scanner) noexcept nogil:
    cdef const Method* method = plan.method
    cdef Unit unit = unit_of(plan, number)
    cdef bint quick = (method.reducer.traits & SLIDES and method.skipna
                       and method.output.type >= FLOAT16
                       and (method.type == FLOAT64 or not method.reducer.traits & CONDENSES_FLOATS)
                       and not plan.geometry.input.plane and not plan.geometry.output.plane)
    if not quick:
        scan_block(plan, &unit, scanner, GENERAL)
    elif scan_block(plan, &unit, scanner, QUICK):
        scan_block(plan, &unit, scanner, MENDING)


cdef enum Manner:
    QUICK  # by the reducer's SLIDE
    GENERAL  # by its four steps
    MENDING  # likewise, for only the results that QUICK left in doubt

# Some rows of a block. `after` has NULL data at the block's end.
cdef struct Piece:
    Py_ssize_t row, rows
    States after
    States carry  # the prefix so far; or, for a checkpoint, where it goes
    bint checkpoint


cdef bint scan_block(const Pass* plan, const Unit* unit, Scanner* scanner,
                     Manner manner) noexcept nogil:
    """Returns whether any result is in doubt."""
    cdef Py_ssize_t size = plan.geometry.windows[plan.axis].size, turn, number
    cdef Py_ssize_t pieces = ceil_divide(size, plan.rows)
    cdef States checkpoints = States(<double*>(scanner + 1), checkpoint_room(size) + 8)
    cdef bint doubt = False
    cdef Piece piece
    if unit.starts == 0:
        return False
    for turn in range(1 - pieces, ceil_divide(unit.starts, plan.rows)):  # back, and then forth
        if interrupted(plan.geometry.watch):
            return False
        piece.checkpoint, number = turn < 0, llabs(turn)
        piece.row = number * plan.rows
        piece.rows = min(plan.rows, size - piece.row)
        piece.after = States(checkpoints.data + number * plan.lanes, checkpoints.stride)
        if number == pieces - 1:
            piece.after.data = NULL
        piece.carry = States(&scanner.carry[0], MOST_LANES + 8)
        if piece.checkpoint:
            piece.carry = States(checkpoints.data + (number - 1) * plan.lanes, checkpoints.stride)
        if manner == QUICK:
            doubt |= slide_piece(plan, unit, scanner, &piece)
        else:
            scan_piece(plan, unit, scanner, &piece, manner)
    return doubt


cdef void load_doubles(const Method* method, const Side* side, Lanes lanes, Scanner* scanner,
                       Py_ssize_t row, Py_ssize_t rows, double* out) noexcept nogil:
    cdef Tile tile = load_piece(side, lanes, row, rows, FLOAT64, <char*>out, <char*>scanner.raw,
                                scanner.present)
    cdef Py_ssize_t i
    if method.type != FLOAT64:  # an integer that may have been rounded puts its windows in doubt
        for i in range(tile.columns):
            out[i] = out[i] if fabs(out[i]) < 2.0 ** 53 else INFINITY
    if tile.where != NULL:
        for i in range(tile.columns):
            out[i] = out[i] if tile.where[i] else NAN


cdef bint slide_piece(const Pass* plan, const Unit* unit, Scanner* scanner,
                      const Piece* piece) noexcept nogil:
    """Positions count backwards from the block's start, so that the newest of equal values wins."""
    cdef const Method* method = plan.method
    cdef Py_ssize_t size = plan.geometry.windows[plan.axis].size
    cdef Lanes lanes = unit.lanes
    cdef Request request
    request.following = NULL
    if not piece.checkpoint and lanes.offset:  # each lane's next block is the next lane
        lanes.count = lanes.padded = lanes.padded + 1
        request.following = &scanner.values[1]
    elif not piece.checkpoint:
        load_doubles(method, &unit.input, lanes, scanner, size + piece.row, piece.rows,
                     scanner.following)
        request.following = &scanner.following[0]
    load_doubles(method, &unit.input, lanes, scanner, piece.row, piece.rows, scanner.values)
    request.step, request.columns, request.first = SLIDE, unit.lanes.padded, piece.row == 0
    request.states, request.others = piece.carry, piece.after
    request.tile = Tile(<char*>scanner.values, lanes.padded * 8, piece.rows, request.columns,
                        FLOAT64, True, NULL, 0, -piece.row, -size)
    request.projection = Projection(method.output.statistic, False, GIVES_NAN, method.ddof)
    request.results, request.min_count = scanner.results, method.min_count
    request.upcoming = <char*>scanner.values
    if lanes.offset and unit.input.stride == sizeof(double):  # this piece's share of the next unit
        request.upcoming = unit.input.data + sizeof(double) * (
            unit.input.origin + (size + piece.row) * plan.lanes + size)
    cdef bint doubt = method.reducer.kernel(&request)
    if not piece.checkpoint:
        store_results(plan, unit, scanner, piece, QUICK)
    return doubt


cdef inline States from_row(States states, const Unit* unit, Py_ssize_t row) noexcept nogil:
    return States(states.data + row * unit.lanes.padded, states.stride)


cdef void load_states(const Method* method, const Unit* unit, Scanner* scanner, Py_ssize_t row,
                      Py_ssize_t rows, States states) noexcept nogil:
    """A state for each value."""
    cdef const Reducer* reducer = method.reducer
    cdef Py_ssize_t columns = unit.lanes.padded, i
    cdef Tile tile
    cdef int field
    if unit.input.array.plane:
        init_states(reducer, states, rows * columns)
        for field in range(reducer.fields):
            transfer(INTO_TILE, &unit.input, unit.lanes, row, rows,
                     states.data + field * states.stride, sizeof(double), field)
        return
    tile = load_piece(&unit.input, unit.lanes, row, rows, method.type, <char*>scanner.values,
                      <char*>scanner.raw, scanner.present)
    tile.skipna = method.skipna and method.type == FLOAT64
    reduce_plainly(reducer, states, tile, True)
    if reducer.traits & INDEXED:
        for i in range(rows * columns):
            states.data[(reducer.fields - 1) * states.stride + i] -= row + i // columns


cdef void start_from(const Reducer* reducer, States states, States given,
                     Py_ssize_t columns) noexcept nogil:
    if given.data == NULL:
        init_states(reducer, states, columns)
    else:
        copy_doubles(state_patch(reducer, states, columns), state_patch(reducer, given, columns))


cdef void scan_piece(const Pass* plan, const Unit* unit, Scanner* scanner, const Piece* piece,
                     Manner manner) noexcept nogil:
    cdef const Method* method = plan.method
    cdef const Reducer* reducer = method.reducer
    cdef States suffixes = States(&scanner.suffixes[0], SCAN_STRIDE)
    cdef States prefixes = States(&scanner.prefixes[0], SCAN_STRIDE)
    cdef Py_ssize_t columns = unit.lanes.padded, rows = piece.rows, row
    load_states(method, unit, scanner, piece.row, rows, suffixes)
    start_from(reducer, from_row(suffixes, unit, rows), piece.after, columns)
    for row in range(rows - 1, -1, -1):
        combine_states(reducer, from_row(suffixes, unit, row), from_row(suffixes, unit, row + 1),
                       columns)
    if piece.checkpoint:
        start_from(reducer, piece.carry, suffixes, columns)
        return

    start_from(reducer, prefixes, piece.carry if piece.row else States(NULL, 0), columns)
    load_states(method, unit, scanner, plan.geometry.windows[plan.axis].size + piece.row, rows,
                from_row(prefixes, unit, 1))
    for row in range(rows):
        combine_states(reducer, from_row(prefixes, unit, row + 1), from_row(prefixes, unit, row),
                       columns)
    start_from(reducer, piece.carry, from_row(prefixes, unit, rows), columns)
    combine_states(reducer, suffixes, prefixes, rows * columns)

    cdef int field
    if unit.output.array.plane:
        for field in range(reducer.fields):
            transfer(FROM_TILE, &unit.output, unit.lanes, piece.row, rows,
                     suffixes.data + field * suffixes.stride, sizeof(double), field)
        return
    project_states(reducer, suffixes, rows * columns, &method.output, method.ddof, scanner.results)
    for row in range(rows * columns if method.min_count else 0):
        if suffixes.data[row] < method.min_count:
            scanner.results[row] = NAN
    store_results(plan, unit, scanner, piece, manner)


cdef void store_results(const Pass* plan, const Unit* unit, Scanner* scanner, const Piece* piece,
                        Manner manner) noexcept nogil:
    cdef Type type = plan.method.output.type
    cdef Py_ssize_t columns = unit.lanes.padded, count = piece.rows * columns, row, column
    cdef Py_ssize_t newest = piece.row + plan.geometry.windows[plan.axis].size - 1
    cdef char* results = <char*>scanner.results
    cdef int size = size_of(type)
    if plan.method.reducer.traits & INDEXED:  # as a distance from the window's end
        for row in range(piece.rows):
            for column in range(columns):
                scanner.results[row * columns + column] += newest + row
    if size < 8:
        results = <char*>scanner.raw
        target.cast(results, type, <char*>scanner.results, FLOAT64 if type >= FLOAT16 else INT64,
                    count)
    if manner == MENDING:
        memset(scanner.values, 0, count * size)
        transfer(INTO_TILE, &unit.output, unit.lanes, piece.row, piece.rows, scanner.values, size)
        for row in range(count):
            scanner.present[row] = is_doubted(<char*>scanner.values + row * size, size)
        target.choose(results, scanner.present, results, <char*>scanner.values, count, size)
    transfer(FROM_TILE, &unit.output, unit.lanes, piece.row, piece.rows, results, size)


cdef inline bint is_doubted(const char* result, int size) noexcept nogil:
    """Whether it is a NaN with its sign set: more than -inf, as an unsigned number."""
    if size == 8:
        return (<const uint64_t*>result)[0] > 0xfff0000000000000ULL
    if size == 4:
        return (<const uint32_t*>result)[0] > 0xff800000U
    return (<const uint16_t*>result)[0] > 0xfc00U
