# A task is either a batch of whole panels, whose results it writes, or one chunk of a long
# panel, whose states it leaves in a slot to be combined in order.
from ...base.machine cimport atomic_load, atomic_store
from ..core.jobs.threads cimport Collect, Equip, Job, Work, run_job
from ..core.reducing cimport combine_states, init_states
from ..core.scratch cimport Arena, take
from ..core.tapes.program cimport Program
from ..core.tapes.tape cimport equip_machine
from .layouts.cursor cimport Cursor, outputs_at, seek
from .layouts.layout cimport SHORT
from .layouts.prefetch cimport STRETCH
from .panel cimport is_settled, reduce_tiles, write_results
from .plan cimport TILE_BYTES, plan_sweep, tile_values

static_assert(sizeof(BlockHead) <= LINE)
static_assert(STRETCH % (STREAMS * LINE) == 0)
static_assert(TILE_BYTES // 16 >= WIDE_ROWS * SHORT)  # even the widest type fills a useful tile


cdef int run_sweep(Sweep* sweep) except -1:
    """Needs the tape, operands, scalars and parameters, and adds to the faults."""
    cdef Job job = plan_sweep(sweep)
    job.equip, job.work = <Equip>equip, <Work>sweep_panels
    if sweep.chunks > 1:
        job.work, job.collect = <Work>sweep_chunk, <Collect>collect_chunk
    sweep.tape_faults |= run_job(&job)
    return 0


cdef void equip(Sweep* sweep, Worker* worker, Arena* arena) noexcept nogil:
    worker.workspace, worker.faults = <Workspace*>take(arena, sizeof(Workspace)), sweep.faults
    equip_machine(&worker.machine, sweep.tape, sweep.buffer_size, arena)
    worker.machine.scalars, worker.machine.quiet = sweep.scalars, False
    worker.machine.lookahead = sweep.prefetch.lookahead
    worker.results = <double*>take(arena, 16 * sweep.layout.panel_columns)


cdef int sweep_panels(Sweep* sweep, Worker* worker, Py_ssize_t task, char* block) noexcept nogil:
    cdef const Layout* layout = &sweep.layout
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
        settled = reduce_tiles(sweep, worker, &cursor, layout.tiles, block)
        if not sweep.whole:
            write_results(sweep, worker, block, addresses, columns)
        panel += 1
    return worker.machine.faults


cdef inline void seek_panel(Cursor* cursor, const Sweep* sweep, Py_ssize_t panel) noexcept nogil:
    seek(cursor, &sweep.layout, &sweep.operands, panel * max(sweep.layout.tiles, 1))


cdef int sweep_chunk(Sweep* sweep, Worker* worker, Py_ssize_t task, char* block) noexcept nogil:
    cdef Py_ssize_t panel = task // sweep.chunks, start = task % sweep.chunks * sweep.chunk_tiles
    cdef Py_ssize_t tiles = min(sweep.chunk_tiles, sweep.layout.tiles - start)
    cdef Cursor cursor
    (<BlockHead*>block).skipped = panel * sweep.chunks <= atomic_load(&sweep.settled_task) < task
    if not (<BlockHead*>block).skipped:
        seek(&cursor, &sweep.layout, &sweep.operands, panel * sweep.layout.tiles + start)
        if reduce_tiles(sweep, worker, &cursor, tiles, block):
            atomic_store(&sweep.settled_task, task)
    return worker.machine.faults


cdef Py_ssize_t collect_chunk(Sweep* sweep, Worker* worker, Py_ssize_t task, char* block,
                              char* total) noexcept nogil:
    cdef Py_ssize_t chunk = task % sweep.chunks
    cdef const Reducer* reducer
    cdef Cursor cursor
    cdef int i
    seek_panel(&cursor, sweep, task // sweep.chunks)
    cdef Py_ssize_t columns = outputs_at(&cursor, &sweep.layout)
    for i in range(sweep.tape.sink_count):
        reducer = &sweep.tape.sinks[i].reducer
        if chunk == 0:
            init_states(reducer, states_in(sweep, total, i), columns)
        if not (<BlockHead*>block).skipped:
            combine_states(reducer, states_in(sweep, total, i), states_in(sweep, block, i), columns)
    if chunk < sweep.chunks - 1 and not is_settled(sweep, total, columns, 1):
        return task + 1
    write_results(sweep, worker, total, cursor.addresses, columns)
    return task - chunk + sweep.chunks


def tile_bytes(Program program not None):
    """The most bytes of tiles that one thread uses."""
    return (program.tape.registers + 1) * tile_values(&program.tape) * program.tape.widest
