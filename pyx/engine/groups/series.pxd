# Many series that share their labels, as in a climatology. A group's members are the rows of its
# tiles, and a panel of series their columns.
from ...base.machine cimport add_flags
from ...base.reducer cimport *
from ..core.arrays cimport Strided
from ..core.jobs.threads cimport TASK_VALUES, Equip, Job, Work, job_of, run_job, watch_over
from ..core.kernels cimport memory
from ..core.places cimport load_places, offset_at
from ..core.reducing cimport reduce_states, write_tile
from ..core.scratch cimport Arena, Scratch, ceil_divide, even_part, round_up, take
from ..core.sinks cimport init_sinks, states_from, take_states
from ..core.slices cimport (TILE_VALUES, Panel, Reader, Slices, count_panels, lanes_nearer,
                            open_panel, panel_of, results_of, start_of)
from ..core.tapes.tape cimport Sink, Tape, View, Walk, projection_of, run_tape, try_gaps
from .members cimport Members, count_members, sort_members
from .tiles cimport (MOST_COLUMNS, Gatherer, Groups, equip_gatherer, positions_of, request_tile,
                     write_outputs)

cdef enum:
    PANEL = 4096  # series
    CACHED_SERIES = 1 << 14  # the longest of which a panel stays in the cache from group to group

cdef struct Panels:
    Groups* groups
    Members members
    bint turns  # each panel is first copied, with its series side by side
    Py_ssize_t lanes  # of a panel
    Py_ssize_t batch, batches  # groups in a task; and tasks in a panel

cdef struct PanelWorker:
    Gatherer gatherer
    Panel read  # where the reader finds the panel at hand
    States states  # of that
    const Py_ssize_t* places  # of the group at hand
    Patch* outputs  # NULL, or where its one tile is to be projected at once
    Slices turned  # a copy of the panel with its series side by side, if they do not lie so


cdef inline bint suits_panels(const Slices* slices) noexcept nogil:
    if slices.length <= CACHED_SERIES:
        return slices.lanes >= LANES // 2
    return slices.lanes >= LANES and lanes_nearer(slices) >= 0


cdef inline int sweep_panels(Groups* groups) except -1:
    cdef const Slices* slices = &groups.slices
    cdef Panels panels
    panels.groups = groups
    panels.turns, panels.batch = False, groups.size
    if lanes_nearer(slices) < 0:
        panels.turns = slices.shape[slices.ndim - 1] >= LANES
        panels.lanes = even_part(slices.lanes, LANES * max(1024 // (slices.length + 1), 1), LANES)
    else:
        panels.lanes = even_part(slices.lanes, PANEL, LANES)
        panels.batch = even_part(groups.size, max(
            2 * TASK_VALUES * groups.size // (panels.lanes * (slices.length + groups.size)), 1), 1)
    panels.batches = ceil_divide(groups.size, panels.batch)
    cdef Scratch _members = sort_members(&panels.members, groups.codes, slices.length, groups.size)
    cdef Job job = job_of(&panels, <Work>reduce_panel,
                          count_panels(slices, panels.lanes) * panels.batches,
                          ceil_divide(TASK_VALUES, panels.lanes * (slices.length + groups.size)),
                          <Equip>equip_for_panels, sizeof(PanelWorker))
    groups.watch = watch_over(&job)
    return run_job(&job)


cdef inline void equip_for_panels(const Panels* panels, PanelWorker* worker,
                                  Arena* arena) noexcept nogil:
    cdef Slices* turned = &worker.turned
    cdef int size, i
    equip_gatherer(&worker.gatherer, panels.groups, arena)
    worker.states = take_states(arena, panels.groups.slices.tape, panels.lanes)
    if not panels.turns:
        return
    turned[0] = panels.groups.slices
    turned.kept, turned.ndim, turned.shape[0], turned.shape[1] = 1, 2, panels.lanes, turned.length
    for i in range(turned.tape.inputs):
        size = size_of(turned.inputs[i].type)
        turned.inputs[i].data = <char*>take(arena, panels.lanes * turned.length * size)
        turned.inputs[i].strides[0], turned.inputs[i].strides[1] = size, panels.lanes * size
        turned.inputs[i].aligned = True


cdef inline Panel turn_panel(PanelWorker* worker, Panel panel) noexcept nogil:
    """Returns the copy, to which the reader is then pointed. The next panel is prefetched."""
    cdef Reader* reader = &worker.gatherer.reader
    cdef const Slices* slices = &worker.gatherer.groups.slices
    cdef const Strided* given
    cdef const Strided* copy
    cdef Patch to, of
    cdef Py_ssize_t inner = slices.shape[slices.ndim - 1], row
    cdef int i
    for i in range(slices.tape.inputs):
        given = &slices.inputs[i]
        copy = &worker.turned.inputs[i]
        for row in range(slices.length // inner if slices.length else 0):
            to = Patch(copy.data + row * inner * copy.strides[1], inner, panel.lanes,
                       copy.strides[1], copy.strides[0])
            of = Patch(start_of(slices, given, panel) + offset_at(slices, i, row * inner), inner,
                       panel.lanes, given.strides[slices.ndim - 1], given.strides[slices.kept - 1])
            memory.copy(&to, &of, copy.strides[0], NULL)
        if i == 0 and slices.length == inner > 0 and of.row_stride == copy.strides[0]:
            of.data += panel.lanes * of.column_stride
            aim_at_rows(&reader.machine.lookahead, flipped(of))
    reader.slices = &worker.turned
    return Panel(0, 0, panel.lanes)


cdef inline void aim_at_rows(Lookahead* ahead, Patch upcoming) noexcept nogil:
    """Reducers then prefetch its first rows, while they handle as many values as it has."""
    cdef int i
    ahead.inputs = min(ceil_divide(upcoming.rows, STREAMS), MAX_PREFETCHED)
    ahead.position, ahead.due, ahead.within, ahead.gap = 0, 0, -1, upcoming.row_stride
    ahead.end = STREAMS * upcoming.columns * upcoming.column_stride
    ahead.pace = ceil_divide(256 * STREAMS * upcoming.column_stride, upcoming.rows)
    for i in range(ahead.inputs):
        ahead.origins[i] = <Py_ssize_t>upcoming.data + i * STREAMS * upcoming.row_stride


cdef inline int reduce_panel(const Panels* panels, PanelWorker* worker, Py_ssize_t task,
                             void* _) noexcept nogil:
    cdef const Groups* groups = panels.groups
    cdef Panel panel = panel_of(&groups.slices, panels.lanes, task // panels.batches)
    cdef Py_ssize_t first = task % panels.batches * panels.batch, group
    worker.read = turn_panel(worker, panel) if panels.turns else panel
    for group in range(first, min(first + panels.batch, groups.size)):
        worker.places = panels.members.places + panels.members.starts[group]
        reduce_group(worker, group, count_members(panels.members, group), panel)
        if group % 64 == 63 and interrupted(groups.watch):
            break
    return worker.gatherer.reader.machine.faults


cdef inline Panel some_lanes(Panel panel, Py_ssize_t first, Py_ssize_t most) noexcept nogil:
    return Panel(panel.band, panel.lane + first, min(most, panel.lanes - first))


cdef inline void reduce_group(PanelWorker* worker, Py_ssize_t group, Py_ssize_t count,
                              Panel panel) noexcept nogil:
    """A few rows at a time, across the whole panel, so that each is a stream from memory."""
    cdef Gatherer* gatherer = &worker.gatherer
    cdef const Groups* groups = gatherer.groups
    cdef const Tape* tape = groups.slices.tape
    cdef Walk walk = Walk(load_members, reduce_members, NULL)
    cdef Py_ssize_t lanes = panel.lanes, rows, strip, done
    cdef Py_ssize_t most = max(TILE_VALUES // round_up(lanes, LANES), WIDE_ROWS)
    cdef bint whole = (tape.one_each and not groups.indexed  # then it needs no stored states
                       and 0 < count <= min(most, BLOCK_ROWS))
    cdef Patch[MAX_OPERANDS] outputs
    cdef int i
    gatherer.row, worker.outputs = 0, &outputs[0] if whole else NULL
    while gatherer.row < count:
        rows, done = min(count - gatherer.row, most), 0
        strip = min(TILE_VALUES // rows & -LANES, MOST_COLUMNS)
        while done < lanes:
            open_panel(&gatherer.reader, some_lanes(worker.read, done, strip))
            gatherer.states = states_from(worker.states, done)
            for i in range(tape.output_count if whole else 0):
                outputs[i] = results_of(&groups.slices, &groups.outputs[i],
                                        some_lanes(panel, done, strip), group, 1)
            gatherer.reader.machine.rows = rows
            gatherer.reader.machine.columns = gatherer.reader.panel.lanes
            run_tape(&gatherer.reader.machine, &walk, worker)
            done += strip
        gatherer.row += rows
        if gatherer.row < count and interrupted(groups.watch):
            return
    if not whole:
        finish_group(worker, group, count, panel)


cdef inline bint load_members(void* context, int input, View* view) noexcept nogil:
    cdef const PanelWorker* worker = <PanelWorker*>context
    return load_places(&worker.gatherer.reader, input, worker.places + worker.gatherer.row, True,
                       view)


cdef inline void reduce_members(void* context, int number, const Tile* tile) noexcept nogil:
    cdef PanelWorker* worker = <PanelWorker*>context
    cdef Groups* groups = worker.gatherer.groups
    cdef const Sink* sink = &groups.slices.tape.sinks[number]
    cdef Request request
    request_tile(&request, &worker.gatherer, number, tile)
    try_gaps(&request.tile, &worker.gatherer.reader.machine, sink)
    if worker.outputs == NULL:
        reduce_states(&request)
    else:
        add_flags(&groups.faults, write_tile(
            &request, projection_of(&groups.slices.tape.outputs[sink.output], groups.parameter),
            &worker.outputs[sink.output], worker.gatherer.buffer))


cdef inline void finish_group(PanelWorker* worker, Py_ssize_t group, Py_ssize_t count,
                              Panel panel) noexcept nogil:
    """Ranks become places, and states results."""
    cdef const Groups* groups = worker.gatherer.groups
    cdef double* positions
    cdef Py_ssize_t i
    cdef int sink
    if count == 0:
        init_sinks(groups.slices.tape, worker.states, panel.lanes)
    for sink in range(groups.slices.tape.sink_count):
        positions = positions_of(groups, worker.states, sink)
        for i in range(0 if positions == NULL else panel.lanes):
            if isfinite(positions[i]):
                positions[i] = worker.places[<Py_ssize_t>positions[i]]
    for i in range(ceil_divide(panel.lanes, MOST_COLUMNS)):
        write_outputs(&worker.gatherer, states_from(worker.states, i * MOST_COLUMNS),
                      some_lanes(panel, i * MOST_COLUMNS, MOST_COLUMNS), group, 1)
