# One pass of van Herk's method. The axis is cut into blocks of the window's length. A window is a
# suffix of one block and a prefix of the next, so nothing is ever subtracted.
#
# Long blocks are taken in pieces. A first scan backwards leaves the suffix from the start of each
# piece as a checkpoint, so that only one piece's suffixes are ever kept.
from ....base.reducer cimport *
from ...core.kernels cimport copy_doubles, memory
from ...core.reducing cimport (combine_states, field_of, init_states, narrow, project_states,
                               reduce_plainly, state_patch)
from ...core.scratch cimport ceil_divide
from ...core.tapes.tape cimport Sink
from ..geometry cimport Method, add_initial
from ..scalings cimport any_doubted, count_scalings, is_doubted, set_scaling
from .passes cimport (FROM_TILE, INTO_TILE, MOST_LANES, SCAN_STRIDE, Lanes, Pass, Side, Unit,
                      Worker, checkpoint_room, load_piece, open_unit, transfer)

cdef enum:
    GENERAL = -1
    ROUGH_WINDOW = 1 << 24  # so many roundings of a double are far less than one of a float32

# How a block is scanned.
cdef struct Attempt:
    int scaling  # for the reducer's SLIDE; or GENERAL, for its four steps
    bint only_doubted  # only the results that are still in doubt

# Some rows of a block. `after` has NULL data at the block's end.
cdef struct Piece:
    Py_ssize_t row, rows
    States after
    States carry  # the prefix so far; or, for a checkpoint, where it goes
    bint checkpoint


cdef inline void run_unit(const Pass* plan, Py_ssize_t number, Worker* worker) noexcept nogil:
    cdef const Sink* sink = &plan.method.tape.sinks[0]
    cdef bint quick = (among(sink.type, sink.reducer.sliding_types)
                       and (sink.skipna or among(sink.type, INTEGERS))
                       and among(plan.method.projection.type, ALL_FLOATS)
                       and plan.method.initial == NULL
                       and not plan.geometry.inputs[0].plane and not plan.geometry.output.plane)
    cdef int scaling, doubt
    cdef Unit unit
    open_unit(&unit, plan, number)
    doubt = scan_block(plan, &unit, worker, Attempt(worker.scaling if quick else GENERAL, False))
    for scaling in range(count_scalings(sink)):
        if doubt & UNFIT and scaling != worker.scaling:
            doubt = scan_block(plan, &unit, worker, Attempt(scaling, True))
            if not doubt & UNFIT:
                worker.scaling = scaling
    if doubt:
        scan_block(plan, &unit, worker, Attempt(GENERAL, True))


cdef inline int scan_block(const Pass* plan, const Unit* unit, Worker* worker,
                           Attempt attempt) noexcept nogil:
    """Returns DOUBT and UNFIT, where they hold for any result."""
    cdef Py_ssize_t size = plan.geometry.windows[plan.axis].size, turn, number
    cdef Py_ssize_t pieces = ceil_divide(size, plan.rows)
    cdef States checkpoints = States(worker.checkpoints, checkpoint_room(size) + 8)
    cdef int doubt = 0
    cdef Piece piece
    if unit.starts == 0:
        return 0
    for turn in range(1 - pieces, ceil_divide(unit.starts, plan.rows)):  # back, and then forth
        if interrupted(plan.geometry.watch):
            return 0
        piece.checkpoint, number = turn < 0, llabs(turn)
        piece.row = number * plan.rows
        piece.rows = min(plan.rows, size - piece.row)
        piece.after = States(checkpoints.data + number * plan.lanes, checkpoints.stride)
        if number == pieces - 1:
            piece.after.data = NULL
        piece.carry = States(&worker.carry[0], MOST_LANES + 8)
        if piece.checkpoint:
            piece.carry = States(checkpoints.data + (number - 1) * plan.lanes, checkpoints.stride)
        if attempt.scaling == GENERAL:
            scan_piece(plan, unit, worker, &piece, attempt)
        else:
            doubt |= slide_piece(plan, unit, worker, &piece, attempt)
    return doubt


cdef inline Tile load_doubles(const Unit* unit, Lanes lanes, Worker* worker, bint next_block,
                              Py_ssize_t row, Py_ssize_t rows) noexcept nogil:
    """With NaN for each absent value."""
    cdef Tile tile = load_piece(&worker.machines[next_block], unit, lanes, row, rows,
                                worker.present)
    cdef double* out = <double*>tile.data
    cdef Py_ssize_t i
    if tile.type != FLOAT64:  # an integer that may have been rounded puts its windows in doubt
        out = &worker.following[0] if next_block else &worker.values[0]
        memory.cast(<char*>out, FLOAT64, tile.data, tile.type, tile.columns)
        for i in range(tile.columns):
            out[i] = out[i] if fabs(out[i]) < 2.0 ** 53 else 2.0 ** 1000
    tile.data, tile.type = <char*>out, FLOAT64
    if tile.where != NULL:
        memory.blank(<char*>out, &tile, &worker.machines[next_block].lookahead)
    return tile


cdef inline int slide_piece(const Pass* plan, const Unit* unit, Worker* worker,
                            const Piece* piece, Attempt attempt) noexcept nogil:
    """Positions count backwards from the block's start, so that the newest of equal values wins."""
    cdef const Method* method = plan.method
    cdef Py_ssize_t size = plan.geometry.windows[plan.axis].size
    cdef Lanes lanes = unit.lanes
    cdef const Side* input = &unit.inputs[0]
    cdef bint next_lane = lanes.offset and not piece.checkpoint  # holds each lane's next block
    cdef Request request
    request.following = NULL
    if next_lane:
        lanes.count = lanes.padded = lanes.padded + 1
    elif not piece.checkpoint:
        request.following = <double*>load_doubles(unit, lanes, worker, True, size + piece.row,
                                                  piece.rows).data
    cdef Tile tile = load_doubles(unit, lanes, worker, False, piece.row, piece.rows)
    cdef double* values = <double*>tile.data
    if next_lane:
        request.following = values + 1
    request.reducer, request.action, request.columns = method.reducer, SLIDE, unit.lanes.padded
    request.states, request.others, request.first = piece.carry, piece.after, piece.row == 0
    request.tile = plain_tile(values, lanes.padded * 8, piece.rows, request.columns, FLOAT64, True)
    request.tile.to_second = tile.to_second  # the same in both machines
    request.tile.index, request.tile.index_stride = -piece.row, -size
    request.projection, request.min_count = method.projection, plan.min_count
    set_scaling(&request, attempt.scaling)
    request.results, request.suffixes = worker.results, worker.suffixes
    request.rough = (size_of(method.projection.type) < 8 and size <= ROUGH_WINDOW
                     and among(input.array.type, ALL_FLOATS) and size_of(input.array.type) < 8)
    aim_ahead(request.upcoming, plan, unit, piece)
    cdef int doubt = method.reducer.windows(&request)
    if piece.checkpoint or not store_results(plan, unit, worker, piece, attempt, doubt != 0):
        return 0
    return doubt


cdef inline void aim_ahead(Patch* upcoming, const Pass* plan, const Unit* unit,
                           const Piece* piece) noexcept nogil:
    """At the places of the piece's results, and at as many values of what is loaded later."""
    cdef Py_ssize_t size = plan.geometry.windows[plan.axis].size, row = size + piece.row, lane = 0
    cdef int i
    if unit.lanes.offset or piece.rows == size:
        lane = plan.lanes  # of the next unit
    else:
        row += piece.rows
    upcoming[0] = memory_of(&unit.output, unit.lanes, piece.row, piece.rows, 0)
    for i in range(1, MAX_PLANES):
        upcoming[i] = memory_of(&unit.inputs[min(i, plan.geometry.input_count) - 1], unit.lanes,
                                row, piece.rows, lane)


cdef inline Patch memory_of(const Side* side, Lanes lanes, Py_ssize_t row, Py_ssize_t rows,
                            Py_ssize_t lane) noexcept nogil:
    """Of some rows, from a lane on. Where the lanes are blocks, it is as much memory in one run."""
    cdef char* start = side.data + side.origin * side.stride
    if lanes.offset == 0:
        return Patch(start + row * side.stride + lane * side.lane_stride, rows, lanes.count,
                     side.stride, side.lane_stride)
    if row >= lanes.offset:
        row, lane = row - lanes.offset, lane + 1
    start += (lane * lanes.offset + row * lanes.count) * side.stride
    return Patch(start, rows, lanes.count, LANES * side.stride, rows * side.stride)


cdef inline States from_row(States states, const Unit* unit, Py_ssize_t row) noexcept nogil:
    return States(states.data + row * unit.lanes.padded, states.stride)


cdef inline void load_states(const Method* method, const Unit* unit, Worker* worker,
                             Py_ssize_t row, Py_ssize_t rows, States states) noexcept nogil:
    """A state for each value."""
    cdef const Reducer* reducer = method.reducer
    cdef Py_ssize_t columns = unit.lanes.padded, i
    cdef Tile tile
    cdef int field
    if unit.inputs[0].array.plane:
        init_states(reducer, states, rows * columns)
        for field in range(reducer.fields):
            transfer(INTO_TILE, &unit.inputs[0], unit.lanes, row, rows,
                     field_of(states, field), sizeof(double), field)
        return
    tile = load_piece(&worker.machines[0], unit, unit.lanes, row, rows, worker.present)
    reduce_plainly(reducer, states, tile, True, &worker.workspace)
    if reducer.position >= 0:
        for i in range(rows * columns):
            field_of(states, reducer.position)[i] -= row + i // columns


cdef inline void start_from(const Reducer* reducer, States states, States given,
                            Py_ssize_t columns) noexcept nogil:
    if given.data == NULL:
        init_states(reducer, states, columns)
    else:
        copy_doubles(state_patch(reducer, states, columns), state_patch(reducer, given, columns))


cdef inline void scan_piece(const Pass* plan, const Unit* unit, Worker* worker,
                            const Piece* piece, Attempt attempt) noexcept nogil:
    cdef const Method* method = plan.method
    cdef const Reducer* reducer = method.reducer
    cdef States suffixes = States(&worker.suffixes[0], SCAN_STRIDE)
    cdef States prefixes = States(&worker.prefixes[0], SCAN_STRIDE)
    cdef Py_ssize_t columns = unit.lanes.padded, rows = piece.rows, row
    load_states(method, unit, worker, piece.row, rows, suffixes)
    start_from(reducer, from_row(suffixes, unit, rows), piece.after, columns)
    for row in range(rows - 1, -1, -1):
        combine_states(reducer, from_row(suffixes, unit, row), from_row(suffixes, unit, row + 1),
                       columns)
    if piece.checkpoint:
        start_from(reducer, piece.carry, suffixes, columns)
        return

    start_from(reducer, prefixes, piece.carry if piece.row else States(NULL, 0), columns)
    load_states(method, unit, worker, plan.geometry.windows[plan.axis].size + piece.row, rows,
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
                     field_of(suffixes, field), sizeof(double), field)
        return
    add_initial(method, suffixes, rows * columns, worker.results, &worker.workspace)
    project_states(reducer, suffixes, rows * columns, method.projection, worker.results)
    for row in range(rows * columns if plan.min_count else 0):
        if field_of(suffixes, reducer.count)[row] < plan.min_count:
            worker.results[row] = NAN
    store_results(plan, unit, worker, piece, attempt, False)


cdef inline bint store_results(const Pass* plan, const Unit* unit, Worker* worker,
                               const Piece* piece, Attempt attempt, bint doubt) noexcept nogil:
    """`doubt` is whether any of them may be in doubt. Returns whether any stored result may be."""
    cdef Type type = plan.method.projection.type
    cdef Py_ssize_t columns = unit.lanes.padded, count = piece.rows * columns, row, column
    cdef Py_ssize_t newest = piece.row + plan.geometry.windows[plan.axis].size - 1
    cdef char* results = <char*>worker.results
    cdef int size = size_of(type)
    if plan.method.reducer.position >= 0:  # as a distance from the window's end
        for row in range(piece.rows):
            for column in range(columns):
                worker.results[row * columns + column] += newest + row
    if size < 8:
        results = <char*>worker.raw
        narrow(results, type, worker.results, count)
    if attempt.only_doubted:
        memset(worker.values, 0, count * size)
        transfer(INTO_TILE, &unit.output, unit.lanes, piece.row, piece.rows, worker.values, size,
                 0)
        for row in range(count):
            worker.present[row] = is_doubted(<char*>worker.values + row * size, size)
        memory.choose(results, worker.present, results, <char*>worker.values, count, size)
        doubt = doubt and any_doubted(results, count, size)
    transfer(FROM_TILE, &unit.output, unit.lanes, piece.row, piece.rows, results, size, 0)
    return doubt
