# The work on one panel: its tiles through the tape, and its states to results.

cdef bint reduce_steps(const Sweep* sweep, Worker* worker, Cursor* cursor, Py_ssize_t steps,
                       char* block) noexcept nogil:
    """Reduce tiles of one panel into a block. Returns whether the results settled early."""
    cdef const Layout* layout = &sweep.layout
    cdef const Tape* tape = sweep.tape
    cdef Machine* machine = &worker.machine
    cdef Py_ssize_t columns = panel_columns_at(cursor, layout), outputs = outputs_at(cursor, layout)
    cdef Py_ssize_t step, strip, rows, width
    cdef Py_ssize_t[MAX_OPERANDS] addresses
    cdef bint settled = False
    cdef int i
    if steps == 0:
        for i in range(tape.sink_count):
            init_states(tape.sinks[i].reducer, states_in(sweep, block, i), columns)
        return False
    for step in range(steps):
        rows, width = rows_at(cursor, layout), columns_at(cursor, layout)
        strip = strip_at(cursor, layout)
        for i in range(sweep.operands.count):
            addresses[i] = cursor.addresses[i]
        if sweep.prefetch.count:
            aim(&machine.lookahead, &sweep.prefetch, layout, cursor, rows, width)
        advance(cursor, layout, sweep.operands.count)
        if width <= 0:
            continue
        machine.rows, machine.columns = (width, rows) if layout.runs else (rows, width)
        run_tape(sweep, worker, addresses, block, strip, step < layout.strips)
        if sweep.settles and strip + width == columns and step + 1 < steps:
            settled = is_settled(sweep, block, outputs, columns // outputs * sweep.berths[0].fold)
            if settled:
                break
    for i in range(tape.sink_count):
        unfold_panel(tape.sinks[i].reducer, states_in(sweep, block, i), layout, columns,
                     sweep.berths[i].fold, sweep.operands.count - 1)
    return settled


cdef void run_tape(const Sweep* sweep, Worker* worker, const Py_ssize_t* addresses, char* block,
                   Py_ssize_t strip, bint first) noexcept nogil:
    cdef const Tape* tape = sweep.tape
    cdef Machine* machine = &worker.machine
    cdef const Instruction* instruction
    cdef int position = sweep.operands.count - 1, i, number
    cdef Patch patch
    cdef Request request
    machine.clean = False
    for i in range(tape.length):
        instruction = &tape.instructions[i]
        number = instruction.number
        if instruction.operation == LOAD:
            patch = tile_of(&sweep.layout, addresses, number, machine.rows, machine.columns)
            load_tile(machine, instruction, &patch, sweep.in_place[number], sweep.swapped[number])
        elif instruction.operation == SINK:
            request.tile = tile_for(machine, instruction, &tape.sinks[number])
            # As of the panel's first column: those of a merged one get their offsets at the end.
            request.tile.index = (addresses[position]
                                  - strip * sweep.layout.columns.strides[position])
            request.tile.index_step = sweep.layout.rows.strides[position]
            request.states = states_in(sweep, block, number)
            request.states.data += strip * sweep.berths[number].fold
            request.first, request.lookahead, request.condensed = first, &machine.lookahead, NULL
            machine.lookahead.along = NULL
            if sweep.prefetch.wide and number < tape.inputs:  # each sink fetches one input
                patch = tile_of(&sweep.layout, addresses, number, machine.rows, machine.columns)
                aim_along(&machine.lookahead, patch, request.tile.data == patch.data)
            if sweep.whole:
                write_whole(sweep, worker, &tape.sinks[number], addresses, &request)
            elif not sweep.layout.runs:
                reduce_folded(tape.sinks[number].reducer, &request, sweep.berths[number].fold)
            elif tape.sinks[number].condenses:
                reduce_condensed(tape.sinks[number].reducer, &request, True)
            else:
                fold_runs(tape.sinks[number].reducer, &request, sweep.berths[number].fold)
            machine.clean = False
        elif instruction.operation == STORE:
            store_tile(&machine.views[instruction.arguments[0]],
                       tile_of(&sweep.layout, addresses, number, machine.rows, machine.columns))
        else:
            evaluate(machine, instruction)


cdef bint is_settled(const Sweep* sweep, char* block, Py_ssize_t columns,
                     Py_ssize_t fold) noexcept nogil:
    if not sweep.settles:
        return False
    cdef States states = states_in(sweep, block, 0)
    cdef const double* truth = states.data + states.stride
    cdef double goal = sweep.tape.sinks[0].reducer.condensing in (ANY_NONZERO, LARGEST,
                                                                  FIRST_LARGEST)
    cdef Py_ssize_t column, lane, column_step = 1, lane_step = columns
    if sweep.layout.runs:
        column_step, lane_step = fold, 1
    for column in range(columns):
        for lane in range(fold):
            if truth[column * column_step + lane * lane_step] == goal:
                break
        else:
            return False
    return True


cdef void write_results(const Sweep* sweep, Worker* worker, char* block,
                        const Py_ssize_t* addresses, Py_ssize_t columns) noexcept nogil:
    cdef const Tape* tape = sweep.tape
    cdef const Sink* sink
    cdef const Output* output
    cdef Patch patch
    cdef int i
    for i in range(tape.sink_count):
        sink = &tape.sinks[i]
        if sink.initial >= 0:
            add_initial(sink.reducer, states_in(sweep, block, i), columns,
                        <char*>addresses[sink.initial], tape.input_types[sink.initial],
                        worker.results)
    for i in range(tape.output_count):
        output = &tape.outputs[i]
        if output.sink >= 0:
            patch = patch_of(&sweep.layout, addresses, tape.inputs + i, 1, columns)
            worker.faults[i] |= write_output(
                tape.sinks[output.sink].reducer, states_in(sweep, block, output.sink), output,
                sweep.ddof[i], &patch, worker.results)


cdef void write_whole(const Sweep* sweep, Worker* worker, const Sink* sink,
                      const Py_ssize_t* addresses, Request* request) noexcept nogil:
    """Write a sink's one output from a tile that has all the values."""
    cdef const Output* output = &sweep.tape.outputs[sink.output]
    cdef bint runs = sweep.layout.runs
    cdef Patch patch = patch_of(&sweep.layout, addresses, sweep.tape.inputs + sink.output, 1,
                                request.tile.rows if runs else request.tile.columns)
    worker.faults[sink.output] |= write_from_tile(sink.reducer, request, runs, output,
                                                  sweep.ddof[sink.output], &patch, worker.results)
