# Plans a sweep: the size of its tiles, which inputs need a copy, where the states lie, and how
# the tiles are dealt into tasks.
from ...base.reducer cimport *
from ..core.jobs.threads cimport BRIEF_VALUES, TASK_VALUES, Job, job_of
from ..core.kernels cimport uses_avx2
from ..core.scratch cimport ceil_divide, round_up
from ..core.tapes.tape cimport Sink, Tape
from .folding cimport choose_fold
from .layouts.layout cimport SHORT, Layout, Tiling, plan_layout
from .layouts.prefetch cimport CACHED, STREAM_BYTES, plan_prefetch
from .sweep cimport Placement, Sweep, Worker

cdef enum:
    TILE_BYTES = 1 << 16  # more than L1 holds, which costs less than more calls would
    TILE_VALUES = 1 << 13
    CONDENSED_BYTES = 256  # the length of row that condensing needs to run at full speed
    CHUNK_ROWS = 512  # at least, so that combining a chunk costs little beside reducing it
    SLOT_BYTES = 1 << 20  # for all the slots together, unless the workers need more
    CACHE_SPAN = 4096  # L1 holds only a few lines whose addresses are a multiple of this apart
    MANY_ROWS = 256


cdef inline Py_ssize_t tile_values(const Tape* tape) noexcept nogil:
    """Fewer where more tiles must share the cache, down to where calls would cost more."""
    cdef int tiles = tape.registers + (tape.blanked > 0)
    cdef int halvings = (tiles > 2) + (tiles > 6) + 2 * (tiles > 16)
    return min(max(512, (TILE_BYTES >> halvings) // <unsigned>tape.widest), TILE_VALUES)


cdef inline Job plan_sweep(Sweep* sweep) noexcept:
    """Returns a job that lacks only its functions."""
    cdef const Tape* tape = sweep.tape
    cdef Layout* layout = &sweep.layout
    cdef bint tall = tape.plain and not sweep.swapped[0] and (
        tape.condenses or (tape.sink_count == 1 and among(tape.input_types[0], MACHINE_FLOATS)))
    plan_layout(layout, &sweep.operands,
                Tiling(tile_values(tape), size_of(tape.input_types[0]), tape.condenses, tall))
    cdef bint folded = plan_states(sweep)
    cdef Py_ssize_t tile = layout.tile_rows * layout.tile_columns
    cdef double values = <double>tile * layout.tiles * layout.panels
    cdef int copied = plan_loads(sweep, folded or layout.tile_columns < SHORT)
    cdef int readers = tape.sink_count + tape.blanked + copied
    sweep.whole = (tape.one_each and layout.tiles == 1 and not folded and not layout.merged
                   and (layout.runs or layout.tile_rows <= CONDENSED_ROWS))
    sweep.prefetch.count, sweep.prefetch.wide = 0, False
    aim_at_nothing(&sweep.prefetch.lookahead)
    if readers and values * tape.widest >= CACHED:
        plan_prefetch(&sweep.prefetch, layout, tape.inputs, readers)
    # A few distant rows that are read once are streams that the CPU follows best by itself.
    if (sweep.whole and tape.length == 2 and sweep.in_place[0] and layout.tile_rows <= BLOCK_ROWS
            and layout.tile_columns * tape.widest >= STREAM_BYTES):
        sweep.prefetch.wide = False
    sweep.buffer_size = round_up(tile * tape.widest, LINE)
    if tall and sweep.in_place[0]:
        sweep.buffer_size = 0
    sweep.settles, sweep.settled_task = can_settle(sweep), -1
    cdef Job job = plan_tasks(sweep, tile)
    job.brief, job.slot_size = values * tape.length <= BRIEF_VALUES, sweep.block_size
    return job


cdef inline Job plan_tasks(Sweep* sweep, Py_ssize_t tile) noexcept:
    cdef const Tape* tape = sweep.tape
    cdef const Layout* layout = &sweep.layout
    sweep.batch, sweep.chunks, sweep.chunk_tiles = layout.panels, 1, layout.tiles
    if layout.panels == 1 and layout.tiles <= 1:
        return job_of(sweep, NULL, 1, 1, NULL, sizeof(Worker))
    cdef Py_ssize_t task_values = TASK_VALUES // (1 + tape.length // 16)
    cdef Py_ssize_t task_tiles = ceil_divide(task_values, max(tile, 64))
    cdef Py_ssize_t passes = max(ceil_divide(task_tiles, layout.strips),
                                 CHUNK_ROWS // (layout.tile_rows * (1 + tape.length // 16)))
    if layout.tiles < 2 * passes * layout.strips:
        sweep.batch = ceil_divide(task_tiles, max(layout.tiles, 1))
        sweep.batch = ceil_divide(layout.panels, max(layout.panels // sweep.batch, 1))
        return job_of(sweep, NULL, ceil_divide(layout.panels, sweep.batch), 1, NULL, sizeof(Worker))
    sweep.chunk_tiles = layout.strips * ceil_divide(layout.tiles // layout.strips,
                                                    layout.tiles // (passes * layout.strips))
    sweep.chunks = ceil_divide(layout.tiles, sweep.chunk_tiles)
    cdef Job job = job_of(sweep, NULL, layout.panels * sweep.chunks, 1, NULL, sizeof(Worker))
    if job.workers > 1:
        job.slots = max(min(SLOT_BYTES // sweep.block_size, 256) // job.workers, 1) * job.workers
        job.slots = min(job.slots, job.tasks)
    return job


cdef inline bint can_settle(const Sweep* sweep) noexcept nogil:
    """Some results may be known early. So may a position, if the values come in order."""
    cdef const Tape* tape = sweep.tape
    cdef const Layout* layout = &sweep.layout
    cdef const Sink* sink = &tape.sinks[0]
    if (tape.sink_count != 1 or tape.output_count != 1
            or not among(sink.type, sink.reducer.settling_types)):
        return False
    return sink.reducer.position < 0 or (
        layout.rows.strides[sweep.operands.count - 1] > 0 and not layout.merged
        and layout.tiles == layout.loops[layout.row_loop].length * layout.strips)


cdef inline bint plan_states(Sweep* sweep) noexcept nogil:
    """Returns whether any sink folds."""
    cdef const Sink* sink
    cdef Placement* placement
    cdef Py_ssize_t wanted
    cdef bint folded = False
    cdef int i
    sweep.block_size = LINE
    for i in range(sweep.tape.sink_count):
        sink = &sweep.tape.sinks[i]
        placement, wanted = &sweep.placements[i], LANES
        if sink.condenses:
            wanted = CONDENSED_BYTES // <unsigned>size_of(sink.type)
            if not sweep.tape.condenses:  # its tiles are smaller, and would have too few rows
                wanted = min(wanted, 64)
        placement.fold = 1
        if not (sink.condenses and sweep.layout.runs):
            placement.fold = choose_fold(&sweep.layout, wanted)
        placement.stride = round_up(placement.fold * sweep.layout.panel_columns + LANES, LINE // 8)
        placement.offset = sweep.block_size
        sweep.block_size += sink.reducer.fields * placement.stride * sizeof(double)
        folded |= placement.fold > 1
    return folded


cdef inline int plan_loads(Sweep* sweep, bint flat) noexcept nogil:
    """Find the inputs whose tiles need no copy, and count the others. `flat` rows must adjoin."""
    cdef const Layout* layout = &sweep.layout
    cdef int i, size, copied = 0
    for i in range(sweep.tape.inputs):
        size = size_of(sweep.tape.input_types[i])
        sweep.in_place[i] = sweep.aligned[i] and not sweep.swapped[i]
        if layout.runs:
            sweep.in_place[i] &= layout.tile_rows == 1 or layout.rows.strides[i] == size
        else:
            sweep.in_place[i] &= layout.columns.strides[i] == size and (
                layout.tile_rows == 1 or not flat
                or layout.rows.strides[i] == layout.tile_columns * size)
            sweep.in_place[i] &= not rows_evict_each_other(sweep)
        if layout.rows.strides[i] or layout.columns.strides[i]:
            copied += not sweep.in_place[i]
    return copied


cdef inline bint rows_evict_each_other(const Sweep* sweep) noexcept nogil:
    """A reducer goes down the rows for each vector, and so comes back to each line of the cache.

    A copy reads each line once. With AVX2 that pays for many rows, though float64 loses a little
    where they are far apart.
    """
    cdef Py_ssize_t stride = sweep.layout.rows.strides[0]
    return (uses_avx2 and sweep.tape.plain and not sweep.tape.condenses and stride != 0
            and stride % CACHE_SPAN == 0 and sweep.layout.rows.length >= MANY_ROWS)
