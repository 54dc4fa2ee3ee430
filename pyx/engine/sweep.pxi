# A task is either a batch of whole panels, whose results it writes, or one chunk of a long
# panel, whose states it leaves in a slot to be combined in order.

cdef enum:
    TILE_BYTES = 1 << 16  # more than L1 holds, which costs less than more calls would
    TILE_VALUES = 1 << 14
    CONDENSED_BYTES = 256  # the length of row that condensing needs to run at full speed
    CHUNK_ROWS = 512  # at least, so that combining a chunk costs little beside reducing it
    SLOT_BYTES = 1 << 20  # for all the slots together, unless the workers need more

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
    bint tall  # the tape only condenses, and can do so in place: tiles need not fit the cache
    bint whole  # each tile gives results at once, with no states in between
    int settles  # the trait of a lone sink that can stop early
    Py_ssize_t batch, chunks, chunk_steps
    Py_ssize_t buffer_size, block_size, worker_size
    char* workers  # each has a Worker, its views, its buffers and, for whole panels, a block
    char* slots  # for chunks: the block of the running total, and then the slots
    Py_ssize_t settled_panel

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


cdef inline Py_ssize_t tile_values(const Tape* tape) noexcept nogil:
    """Fewer where more tiles must share the cache, down to where calls would cost more."""
    cdef int halvings = (tape.registers > 3) + (tape.registers > 6) + 2 * (tape.registers > 16)
    return min(max(512, (TILE_BYTES >> halvings) // <unsigned>tape.widest), TILE_VALUES)


cdef Job plan_sweep(Sweep* sweep) noexcept:
    cdef const Tape* tape = sweep.tape
    cdef Layout* layout = &sweep.layout
    sweep.tall = tape.condenses and sweep.aligned[0] and not sweep.swapped[0]
    plan_layout(layout, &sweep.operands, tile_values(tape),
                size_of(tape.input_types[0]) if sweep.tall else 0)
    cdef bint folded = plan_states(sweep)
    cdef Py_ssize_t tile = layout.tile_rows * layout.tile_columns
    cdef double values = <double>tile * layout.steps * layout.panels
    cdef int readers = tape.sink_count + plan_loads(sweep, folded or layout.tile_columns < SHORT)
    sweep.whole = (tape.sink_count == tape.output_count == 1 and tape.sinks[0].initial < 0
                   and tape.outputs[0].field < 0 and layout.steps == 1 and not folded
                   and layout.tile_rows <= BLOCK_ROWS)
    # A few long rows that are read once are streams that the CPU follows best by itself.
    if sweep.whole and sweep.in_place[0] and layout.tile_columns * tape.widest >= CACHE_WAY // 2:
        readers = 0
    sweep.prefetch.count, sweep.prefetch.wide = 0, False
    aim_at_nothing(&sweep.prefetch.lookahead)
    if readers and values * tape.widest >= CACHED:
        plan_prefetch(&sweep.prefetch, layout, tape.inputs, readers)
    sweep.buffer_size = round_up(tile * tape.widest, LINE)
    if sweep.tall and sweep.in_place[0]:
        sweep.buffer_size = 0
    sweep.settles = 0
    if tape.sink_count == 1 and tape.output_count == 1:
        sweep.settles = tape.sinks[0].reducer.traits & (SETTLES_ON_TRUE | SETTLES_ON_FALSE)
    sweep.settled_panel = -1

    cdef Job job = Job(sweep, sweep_panels, NULL, 1, 1, 1, values * tape.length <= BRIEF_VALUES,
                       NULL)
    sweep.batch, sweep.chunks, sweep.chunk_steps = layout.panels, 1, layout.steps
    if layout.panels == 1 and layout.steps <= 1:
        return job
    cdef Py_ssize_t task_values = TASK_VALUES // (1 + tape.length // 16)
    cdef Py_ssize_t task_steps = ceil_divide(task_values, max(tile, 64))
    cdef Py_ssize_t passes = max(ceil_divide(task_steps, layout.strips),
                                 CHUNK_ROWS // (layout.tile_rows * (1 + tape.length // 16)))
    if layout.steps < 2 * passes * layout.strips:
        sweep.batch = ceil_divide(task_steps, max(layout.steps, 1))
        sweep.batch = ceil_divide(layout.panels, max(layout.panels // sweep.batch, 1))
        job.tasks = ceil_divide(layout.panels, sweep.batch)
        job.workers = workers_for(job.tasks)
        return job
    sweep.chunk_steps = layout.strips * ceil_divide(layout.steps // layout.strips,
                                                    layout.steps // (passes * layout.strips))
    sweep.chunks = ceil_divide(layout.steps, sweep.chunk_steps)
    job.work, job.collect, job.tasks = sweep_chunk, collect_chunk, layout.panels * sweep.chunks
    job.workers = workers_for(job.tasks)
    if job.workers > 1:
        job.slots = min(job.tasks, max(2 * job.workers, min(SLOT_BYTES // sweep.block_size, 256)))
    return job


cdef bint plan_states(Sweep* sweep) noexcept nogil:
    """Returns whether any sink folds."""
    cdef const Sink* sink
    cdef Berth* berth
    cdef Py_ssize_t wanted
    cdef bint folded = False
    cdef int i
    sweep.block_size = LINE
    for i in range(sweep.tape.sink_count):
        sink = &sweep.tape.sinks[i]
        berth, wanted = &sweep.berths[i], LANES
        if condenses(sink):
            wanted = CONDENSED_BYTES // <unsigned>size_of(sink.type)
        berth.fold = choose_fold(&sweep.layout, wanted)
        berth.stride = round_up(berth.fold * sweep.layout.panel_columns + LANES, LINE // 8)
        berth.offset = sweep.block_size
        sweep.block_size += sink.reducer.fields * berth.stride * sizeof(double)
        folded |= berth.fold > 1
    return folded


cdef int plan_loads(Sweep* sweep, bint flat) noexcept nogil:
    """Find the inputs whose tiles need no copy, and count the others. `flat` rows must abut."""
    cdef const Layout* layout = &sweep.layout
    cdef int i, size, copied = 0
    for i in range(sweep.tape.inputs):
        size = size_of(sweep.tape.input_types[i])
        sweep.in_place[i] = (
            sweep.aligned[i] and not sweep.swapped[i]
            and (layout.tile_columns == 1 or layout.columns.strides[i] == size)
            and (layout.tile_rows == 1 or not flat
                 or layout.rows.strides[i] == layout.tile_columns * size))
        if layout.rows.strides[i] or layout.columns.strides[i]:
            copied += not sweep.in_place[i]
    return copied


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
        columns = panel_columns_at(&cursor, layout)
        for i in range(sweep.operands.count):
            addresses[i] = cursor.addresses[i]
        settled = reduce_steps(sweep, worker, &cursor, layout.steps, worker.block)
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
    (<BlockHead*>block).skipped = atomic_load(&sweep.settled_panel) == panel
    if not (<BlockHead*>block).skipped:
        seek(&cursor, &sweep.layout, &sweep.operands, panel * sweep.layout.steps + start)
        if reduce_steps(sweep, worker_of(sweep, number), &cursor, steps, block):
            atomic_store(&sweep.settled_panel, panel)


cdef Py_ssize_t collect_chunk(void* context, Py_ssize_t task, Py_ssize_t slot) noexcept nogil:
    cdef Sweep* sweep = <Sweep*>context
    cdef char* block = sweep.slots + (1 + slot) * sweep.block_size
    cdef Py_ssize_t chunk = task % sweep.chunks
    cdef const Reducer* reducer
    cdef Cursor cursor
    cdef int i
    seek_panel(&cursor, sweep, task // sweep.chunks)
    cdef Py_ssize_t columns = panel_columns_at(&cursor, &sweep.layout)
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
    cdef Py_ssize_t columns = panel_columns_at(cursor, layout), step, strip
    cdef Py_ssize_t[MAX_OPERANDS] addresses
    cdef bint settled = False
    cdef int i
    if steps == 0:
        for i in range(tape.sink_count):
            init_states(tape.sinks[i].reducer, states_in(sweep, block, i), columns)
        return False
    for step in range(steps):
        machine.rows, machine.columns = rows_at(cursor, layout), columns_at(cursor, layout)
        strip = strip_at(cursor, layout)
        for i in range(sweep.operands.count):
            addresses[i] = cursor.addresses[i]
        if sweep.prefetch.count:
            aim(&machine.lookahead, &sweep.prefetch, layout, cursor, machine.rows, machine.columns)
        advance(cursor, layout, sweep.operands.count)
        if machine.columns <= 0:
            continue
        run_tape(sweep, machine, addresses, block, strip, step < layout.strips)
        if sweep.settles and strip + machine.columns == columns and step + 1 < steps:
            settled = is_settled(sweep, block, columns, sweep.berths[0].fold)
            if settled:
                break
    for i in range(tape.sink_count):
        unfold(tape.sinks[i].reducer, states_in(sweep, block, i), columns, sweep.berths[i].fold,
               layout.rows.strides[sweep.operands.count - 1])
    return settled


cdef void run_tape(const Sweep* sweep, Machine* machine, const Py_ssize_t* addresses, char* block,
                   Py_ssize_t strip, bint first) noexcept nogil:
    cdef const Tape* tape = sweep.tape
    cdef const Instruction* instruction
    cdef int position = sweep.operands.count - 1, i, number
    cdef Patch patch
    cdef Request request
    machine.clean = False
    for i in range(tape.length):
        instruction = &tape.instructions[i]
        number = instruction.number
        if instruction.operation == LOAD:
            patch = patch_of(&sweep.layout, addresses, number, machine.rows, machine.columns)
            load_tile(machine, instruction, &patch, sweep.in_place[number], sweep.swapped[number])
        elif instruction.operation == SINK:
            request.tile = tile_for(machine, instruction, &tape.sinks[number])
            request.tile.index = addresses[position]
            request.tile.index_step = sweep.layout.rows.strides[position]
            request.states = states_in(sweep, block, number)
            request.states.data += strip
            request.first, request.lookahead = first, &machine.lookahead
            machine.lookahead.along = NULL
            if sweep.prefetch.wide and number < tape.inputs:  # each sink fetches one input
                patch = patch_of(&sweep.layout, addresses, number, machine.rows, machine.columns)
                aim_along(&machine.lookahead, patch, request.tile.data == patch.data)
            if sweep.whole:
                machine.pending = request
            else:
                reduce_folded(tape.sinks[number].reducer, &request, sweep.berths[number].fold)
            machine.clean = False
        elif instruction.operation == STORE:
            store_tile(&machine.views[instruction.arguments[0]],
                       patch_of(&sweep.layout, addresses, number, machine.rows, machine.columns))
        else:
            evaluate(machine, instruction)


cdef bint is_settled(const Sweep* sweep, char* block, Py_ssize_t columns,
                     Py_ssize_t fold) noexcept nogil:
    if not sweep.settles:
        return False
    cdef States states = states_in(sweep, block, 0)
    cdef const double* truth = states.data + states.stride
    cdef double goal = 1 if sweep.settles == SETTLES_ON_TRUE else 0
    cdef Py_ssize_t column, lane
    for column in range(columns):
        for lane in range(fold):
            if truth[lane * columns + column] == goal:
                break
        else:
            return False
    return True


cdef void write_results(const Sweep* sweep, Worker* worker, char* block,
                        const Py_ssize_t* addresses, Py_ssize_t columns) noexcept nogil:
    cdef const Tape* tape = sweep.tape
    cdef const Sink* sink
    cdef const Output* output
    cdef Request* pending = &worker.machine.pending if sweep.whole else NULL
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
            worker.faults[i] |= write_output(tape.sinks[output.sink].reducer,
                                             states_in(sweep, block, output.sink), output,
                                             sweep.ddof[i], &patch, worker.results, pending)
