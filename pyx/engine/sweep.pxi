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
