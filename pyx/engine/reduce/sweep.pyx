# A task is either a batch of whole panels, whose results it writes, or one chunk of a long
# panel, whose states it leaves in a slot to be combined in order.
from cpython.mem cimport PyMem_RawFree
from libc.string cimport memset

from ...base.checks cimport static_assert
from ...base.machine cimport atomic_load, atomic_store
from ..core.program cimport Program
from ..core.scratch cimport align, allocate
from .panel cimport *
from .plan cimport *

static_assert(sizeof(BlockHead) <= LINE)
static_assert(STRETCH % (STREAMS * LINE) == 0)
static_assert(TILE_BYTES // 16 >= WIDE_ROWS * SHORT)  # even the widest type fills a useful tile


cdef int run_sweep(Sweep* sweep) except -1:
    """Needs the tape, operands, scalars and parameters, and adds to the faults."""
    cdef Job job = plan_sweep(sweep)
    job.work = sweep_panels
    if sweep.chunks > 1:
        job.work, job.collect = sweep_chunk, collect_chunk
    cdef const Tape* tape = sweep.tape
    cdef Py_ssize_t machine = round_up(sizeof(Worker), LINE)
    cdef Py_ssize_t results = machine + machine_size(tape, sweep.buffer_size)
    cdef Py_ssize_t block = results + round_up(16 * sweep.layout.panel_columns, LINE)
    cdef Py_ssize_t slots = 0 if sweep.chunks == 1 else job.slots + 1
    sweep.worker_size = block + (0 if slots else sweep.block_size)
    cdef void* scratch = allocate(job.workers * sweep.worker_size + slots * sweep.block_size)
    sweep.workers = align(scratch)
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
        PyMem_RawFree(scratch)
    return 0


cdef inline Worker* worker_of(const Sweep* sweep, int number) noexcept nogil:
    return <Worker*>(sweep.workers + number * sweep.worker_size)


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
        if settled or layout.tiles == 0:
            seek_panel(&cursor, sweep, panel)
        columns = outputs_at(&cursor, layout)
        for i in range(sweep.operands.count):
            addresses[i] = cursor.addresses[i]
        settled = reduce_tiles(sweep, worker, &cursor, layout.tiles, worker.block)
        if not sweep.whole:
            write_results(sweep, worker, worker.block, addresses, columns)
        panel += 1


cdef inline void seek_panel(Cursor* cursor, const Sweep* sweep, Py_ssize_t panel) noexcept nogil:
    seek(cursor, &sweep.layout, &sweep.operands, panel * max(sweep.layout.tiles, 1))


cdef void sweep_chunk(void* context, Py_ssize_t task, int number, Py_ssize_t slot) noexcept nogil:
    cdef Sweep* sweep = <Sweep*>context
    cdef Py_ssize_t panel = task // sweep.chunks, start = task % sweep.chunks * sweep.chunk_tiles
    cdef Py_ssize_t tiles = min(sweep.chunk_tiles, sweep.layout.tiles - start)
    cdef char* block = sweep.slots + (1 + slot) * sweep.block_size
    cdef Cursor cursor
    (<BlockHead*>block).skipped = panel * sweep.chunks <= atomic_load(&sweep.settled_task) < task
    if not (<BlockHead*>block).skipped:
        seek(&cursor, &sweep.layout, &sweep.operands, panel * sweep.layout.tiles + start)
        if reduce_tiles(sweep, worker_of(sweep, number), &cursor, tiles, block):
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
        reducer = &sweep.tape.sinks[i].reducer
        if chunk == 0:
            init_states(reducer, states_in(sweep, sweep.slots, i), columns)
        if not (<BlockHead*>block).skipped:
            combine_states(reducer, states_in(sweep, sweep.slots, i), states_in(sweep, block, i),
                           columns)
    if chunk < sweep.chunks - 1 and not is_settled(sweep, sweep.slots, columns, 1):
        return task + 1
    write_results(sweep, worker_of(sweep, 0), sweep.slots, cursor.addresses, columns)
    return task - chunk + sweep.chunks


def tile_bytes(Program program not None):
    """The most bytes of tiles that one thread uses."""
    return (program.tape.registers + 1) * tile_values(&program.tape) * program.tape.widest
