# The work on one panel: its tiles through the tape, and its states to results.
from ...base.machine cimport add_flags
from ...base.reducer cimport *
from ..core.kernels cimport gather, memory, scatter
from ..core.reducing cimport (field_of, init_states, reduce_plainly, reduce_states, start_request,
                              try_doubles, write_states, write_tile)
from ..core.tapes.tape cimport (Machine, Output, Sink, Tape, View, Walk, projection_of, run_tape,
                                try_gaps)
from .folding cimport fold_runs, reduce_folded, unfold_panel
from .layouts.cursor cimport (Cursor, advance, columns_at, outputs_at, panel_columns_at, patch_of,
                              rows_at, strip_at, tile_of)
from .layouts.layout cimport Layout
from .layouts.prefetch cimport aim, aim_along, fetch_following
from .sweep cimport Sweep, Worker, states_in

# The tile at hand.
cdef struct Visit:
    const Sweep* sweep
    Worker* worker
    Py_ssize_t[MAX_OPERANDS] addresses
    char* block  # of the states
    Py_ssize_t strip
    bint first  # of its strip


cdef inline bint reduce_tiles(const Sweep* sweep, Worker* worker, Cursor* cursor, Py_ssize_t tiles,
                              char* block) noexcept nogil:
    """Reduce tiles of one panel into a block. Returns whether the results settled early."""
    cdef const Layout* layout = &sweep.layout
    cdef const Tape* tape = sweep.tape
    cdef Machine* machine = &worker.machine
    cdef Py_ssize_t columns = panel_columns_at(cursor, layout), outputs = outputs_at(cursor, layout)
    cdef Py_ssize_t tile, rows, width
    cdef Walk walk = Walk(load_tile, reduce_tile, store_tile)
    cdef Visit visit
    cdef bint settled = False
    cdef int i
    if tiles == 0:
        for i in range(tape.sink_count):
            init_states(&tape.sinks[i].reducer, states_in(sweep, block, i), columns)
        return False
    visit.sweep, visit.worker, visit.block = sweep, worker, block
    for tile in range(tiles):
        rows, width = rows_at(cursor, layout), columns_at(cursor, layout)
        visit.strip, visit.first = strip_at(cursor, layout), tile < layout.strips
        for i in range(sweep.operands.count):
            visit.addresses[i] = cursor.addresses[i]
        if sweep.prefetch.count:
            aim(&machine.lookahead, &sweep.prefetch, layout, cursor, rows, width)
        advance(cursor, layout, sweep.operands.count)
        if width <= 0:
            continue
        machine.rows, machine.columns = (width, rows) if layout.runs else (rows, width)
        run_tape(machine, &walk, &visit)
        if sweep.settles and visit.strip + width == columns and tile + 1 < tiles:
            settled = is_settled(sweep, block, outputs,
                                 columns // outputs * sweep.placements[0].fold)
            if settled:
                break
    for i in range(tape.sink_count):
        unfold_panel(&tape.sinks[i].reducer, states_in(sweep, block, i), layout, columns,
                     sweep.placements[i].fold, sweep.operands.count - 1)
    return settled


cdef inline Patch patch_at(const Visit* visit, int operand) noexcept nogil:
    cdef const Machine* machine = &visit.worker.machine
    return tile_of(&visit.sweep.layout, visit.addresses, operand, machine.rows, machine.columns)


cdef inline bint load_tile(void* context, int input, View* view) noexcept nogil:
    cdef Visit* visit = <Visit*>context
    cdef Patch patch = patch_at(visit, input)
    if not visit.sweep.in_place[input]:
        gather(view.data, patch, view.column_stride, &visit.worker.machine.lookahead)
        return visit.sweep.swapped[input]
    if visit.sweep.prefetch.wide and input and view.column_stride == 1:  # no reducer fetches a mask
        fetch_following(patch)
    view.data = patch.data
    if patch.rows > 1:
        view.stride = patch.row_stride
    return False


cdef inline void store_tile(void* context, int operand, const View* view) noexcept nogil:
    cdef Patch out = patch_at(<Visit*>context, operand)
    cdef Patch tile = Patch(view.data, out.rows, out.columns, view.stride, view.column_stride)
    memory.copy(&out, &tile, view.column_stride, NULL)


cdef inline void reduce_tile(void* context, int number, const Tile* tile) noexcept nogil:
    cdef const Visit* visit = <Visit*>context
    cdef const Sweep* sweep = visit.sweep
    cdef const Sink* sink = &sweep.tape.sinks[number]
    cdef Machine* machine = &visit.worker.machine
    cdef Py_ssize_t fold = sweep.placements[number].fold
    cdef int position = sweep.operands.count - 1
    cdef Request request
    cdef Patch patch
    start_request(&request, &sink.reducer, states_in(sweep, visit.block, number),
                  visit.worker.workspace, &machine.lookahead)
    request.states.data += visit.strip * fold
    request.tile, request.first = tile[0], visit.first
    request.runs = sweep.layout.runs and sink.condenses
    # As of the panel's first column: those of a merged one get their offsets at the end.
    request.tile.index = (visit.addresses[position]
                          - visit.strip * sweep.layout.columns.strides[position])
    request.tile.index_stride = sweep.layout.rows.strides[position]
    if among(sink.type, WIDE_INTEGERS) and not sink.condenses and sink.reducer.planes == 1:
        try_doubles(&request.tile, <double*>(machine.buffers + machine.spare * machine.buffer_size))
    if sweep.whole or not sink.reads_mask:  # only unmasked rows go straight to results
        try_gaps(&request.tile, machine, sink)
    machine.lookahead.along = NULL
    if sweep.prefetch.wide and number < sweep.tape.inputs:  # each sink fetches one input
        patch = patch_at(visit, number)
        aim_along(&machine.lookahead, patch, request.tile.data == patch.data)
    if sweep.whole:
        write_whole(visit, sink.output, &request)
    elif not sweep.layout.runs:
        reduce_folded(&request, fold)
    elif request.runs:
        reduce_states(&request)
    else:
        fold_runs(&request, fold)


cdef inline bint is_settled(const Sweep* sweep, char* block, Py_ssize_t columns,
                            Py_ssize_t fold) noexcept nogil:
    if not sweep.settles:
        return False
    cdef States states = states_in(sweep, block, 0)
    cdef const Sink* sink = &sweep.tape.sinks[0]
    cdef Py_ssize_t column, lane, column_stride = 1, lane_stride = columns
    if sweep.layout.runs:
        column_stride, lane_stride = fold, 1
    for column in range(columns):
        for lane in range(fold):
            if sink.reducer.settled(states, column * column_stride + lane * lane_stride, sink.type):
                break
        else:
            return False
    return True


cdef inline void write_results(const Sweep* sweep, Worker* worker, char* block,
                               const Py_ssize_t* addresses, Py_ssize_t columns) noexcept nogil:
    cdef const Tape* tape = sweep.tape
    cdef const Sink* sink
    cdef const Output* output
    cdef States states
    cdef Patch patch
    cdef Type type
    cdef int i
    for i in range(tape.sink_count):
        sink = &tape.sinks[i]
        if sink.initial >= 0:
            type = tape.input_types[sink.initial]
            gather(worker.results, Patch(<char*>addresses[sink.initial], 1, columns, 0, 0),
                   size_of(type), NULL)
            reduce_plainly(&sink.reducer, states_in(sweep, block, i),
                           plain_tile(worker.results, 0, 1, columns, type, False), False,
                           worker.workspace)
    for i in range(tape.output_count):
        output = &tape.outputs[i]
        if output.sink < 0:
            continue
        states = states_in(sweep, block, output.sink)
        patch = patch_of(&sweep.layout, addresses, tape.inputs + i, 1, columns)
        if output.field >= 0:
            scatter(patch, field_of(states, output.field), sizeof(double))
        else:
            add_flags(worker.faults + i, write_states(
                &tape.sinks[output.sink].reducer, states,
                projection_of(output, sweep.parameters[i]), &patch, worker.results))


cdef inline void write_whole(const Visit* visit, int output, Request* request) noexcept nogil:
    """Write a sink's one output from a tile that has all the values."""
    cdef const Sweep* sweep = visit.sweep
    cdef Patch patch = patch_of(&sweep.layout, visit.addresses, sweep.tape.inputs + output, 1,
                                request.tile.rows if sweep.layout.runs else request.tile.columns)
    add_flags(visit.worker.faults + output, write_tile(
        request, projection_of(&sweep.tape.outputs[output], sweep.parameters[output]), &patch,
        visit.worker.results))
