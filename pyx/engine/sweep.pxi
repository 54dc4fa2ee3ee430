# A task is either a batch of whole panels, whose results it writes, or one chunk of a long
# panel, whose states it leaves in a slot to be combined in order.

# Where a sink's states lie within a block of all the sinks' states.
cdef struct Berth:
    Py_ssize_t offset, stride, fold

cdef struct Sweep:
    const Tape* tape
    Operands operands
    Layout layout
    ArrayObject** scalars
    double[MAX_OPERANDS] ddof  # for each output
    unsigned char[MAX_OPERANDS] faults  # likewise
    int tape_faults
    bint[MAX_OPERANDS] swapped, aligned, in_place  # of each input
    Berth[MAX_SINKS] berths
    Prefetch prefetch
    bint whole  # each tile gives results at once, with no states in between
    bint settles  # a panel's results may be known before its end
    Py_ssize_t batch, chunks, chunk_steps
    Py_ssize_t buffer_size, block_size, worker_size
    char* workers  # each has a Worker, its views, its buffers and, for whole panels, a block
    char* slots  # for chunks: the block of the running total, and then the slots
    Py_ssize_t settled_task  # the later chunks of its panel are not needed

cdef struct Worker:
    Machine machine
    char* block
    unsigned char[MAX_OPERANDS] faults
    double* results  # room for two rows of a panel

# A block of states starts with a line that says whether it holds any.
cdef struct BlockHead:
    bint skipped


cdef int run_sweep(Sweep* sweep) except -1:
    """Needs the tape, operands, scalars and ddof, and adds to the faults."""
    cdef Job job = plan_sweep(sweep)
    cdef const Tape* tape = sweep.tape
    cdef Py_ssize_t machine = round_up(sizeof(Worker), LINE)
    cdef Py_ssize_t results = machine + machine_size(tape, sweep.buffer_size)
    cdef Py_ssize_t block = results + round_up(16 * sweep.layout.panel_columns, LINE)
    cdef Py_ssize_t slots = 0 if sweep.chunks == 1 else job.slots + 1
    sweep.worker_size = block + (0 if slots else sweep.block_size)
    cdef void* memory = allocate(job.workers * sweep.worker_size + slots * sweep.block_size)
    sweep.workers = align(memory)
    sweep.slots = sweep.workers + job.workers * sweep.worker_size
    cdef Worker* worker
    cdef int i, j
    for i in range(job.workers):
        worker = worker_of(sweep, i)
        set_up(&worker.machine, tape, <char*>worker + machine, sweep.buffer_size, sweep.scalars)
        worker.results, worker.block = <double*>(<char*>worker + results), <char*>worker + block
        memset(worker.faults, 0, sizeof(worker.faults))
        worker.machine.lookahead = sweep.prefetch.lookahead
    try:
        run_job(&job)
        for i in range(job.workers):
            sweep.tape_faults |= worker_of(sweep, i).machine.faults
            for j in range(tape.output_count):
                sweep.faults[j] |= worker_of(sweep, i).faults[j]
    finally:
        PyMem_RawFree(memory)
    return 0


cdef inline Worker* worker_of(const Sweep* sweep, int number) noexcept nogil:
    return <Worker*>(sweep.workers + number * sweep.worker_size)


cdef inline States states_in(const Sweep* sweep, char* block, int sink) noexcept nogil:
    return States(<double*>(block + sweep.berths[sink].offset), sweep.berths[sink].stride)


cdef void sweep_panels(void* context, Py_ssize_t task, int number, Py_ssize_t _slot) noexcept nogil:
    cdef Sweep* sweep = <Sweep*>context
    cdef const Layout* layout = &sweep.layout
    cdef Worker* worker = worker_of(sweep, number)
    cdef Py_ssize_t panel = task * sweep.batch, stop = min(panel + sweep.batch, layout.panels)
    cdef Py_ssize_t[MAX_OPERANDS] addresses
    cdef Py_ssize_t columns
    cdef Cursor cursor
    cdef bint settled = True
    cdef int i
    while panel < stop:
        if settled or layout.steps == 0:
            seek_panel(&cursor, sweep, panel)
        columns = outputs_at(&cursor, layout)
        for i in range(sweep.operands.count):
            addresses[i] = cursor.addresses[i]
        settled = reduce_steps(sweep, worker, &cursor, layout.steps, worker.block)
        if not sweep.whole:
            write_results(sweep, worker, worker.block, addresses, columns)
        panel += 1


cdef inline void seek_panel(Cursor* cursor, const Sweep* sweep, Py_ssize_t panel) noexcept nogil:
    seek(cursor, &sweep.layout, &sweep.operands, panel * max(sweep.layout.steps, 1))


cdef void sweep_chunk(void* context, Py_ssize_t task, int number, Py_ssize_t slot) noexcept nogil:
    cdef Sweep* sweep = <Sweep*>context
    cdef Py_ssize_t panel = task // sweep.chunks, start = task % sweep.chunks * sweep.chunk_steps
    cdef Py_ssize_t steps = min(sweep.chunk_steps, sweep.layout.steps - start)
    cdef char* block = sweep.slots + (1 + slot) * sweep.block_size
    cdef Cursor cursor
    (<BlockHead*>block).skipped = panel * sweep.chunks <= atomic_load(&sweep.settled_task) < task
    if not (<BlockHead*>block).skipped:
        seek(&cursor, &sweep.layout, &sweep.operands, panel * sweep.layout.steps + start)
        if reduce_steps(sweep, worker_of(sweep, number), &cursor, steps, block):
            atomic_store(&sweep.settled_task, task)


cdef Py_ssize_t collect_chunk(void* context, Py_ssize_t task, Py_ssize_t slot) noexcept nogil:
    cdef Sweep* sweep = <Sweep*>context
    cdef char* block = sweep.slots + (1 + slot) * sweep.block_size
    cdef Py_ssize_t chunk = task % sweep.chunks
    cdef const Reducer* reducer
    cdef Cursor cursor
    cdef int i
    seek_panel(&cursor, sweep, task // sweep.chunks)
    cdef Py_ssize_t columns = outputs_at(&cursor, &sweep.layout)
    for i in range(sweep.tape.sink_count):
        reducer = sweep.tape.sinks[i].reducer
        if chunk == 0:
            init_states(reducer, states_in(sweep, sweep.slots, i), columns)
        if not (<BlockHead*>block).skipped:
            combine_states(reducer, states_in(sweep, sweep.slots, i), states_in(sweep, block, i),
                           columns)
    if chunk < sweep.chunks - 1 and not is_settled(sweep, sweep.slots, columns, 1):
        return task + 1
    write_results(sweep, worker_of(sweep, 0), sweep.slots, cursor.addresses, columns)
    return task - chunk + sweep.chunks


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
            request.tile.index = addresses[position]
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
    cdef Py_ssize_t column, lane
    for column in range(columns):
        for lane in range(fold):
            if truth[column * fold + lane if sweep.layout.runs else lane * columns + column] == goal:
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
    # Condensing doubles fits no more in a vector, so a few rows of them are better taken at once.
    cdef bint direct = (sink.reducer.condensing in (LARGEST, SMALLEST) and sink.type == FLOAT64
                        and not (runs or sink.skipna) and request.tile.rows <= BLOCK_ROWS)
    if sink.condenses and not direct:
        worker.faults[sink.output] |= write_condensed(sink.reducer, request, runs, output, &patch,
                                                      worker.results)
    else:
        worker.faults[sink.output] |= write_output(
            sink.reducer, request.states, output, sweep.ddof[sink.output], &patch, worker.results,
            request)
