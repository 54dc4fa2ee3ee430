# The state of any range of rows.
#
# Where windows are long, a first job finds the state of each cell of rows, and those become the
# leaves of a binary tree for each series. Node n has the children 2n and 2n + 1. A range then needs
# only a few nodes, and the rows at its two ends.
from .....base.reducer cimport *
from ....core.reducing cimport unfold
from ....core.sinks cimport combine_sinks, init_sinks, states_from, states_of
from ....core.slices cimport open_panel, panel_of
from ....core.tapes.tape cimport Tape, try_gaps
from .loading cimport load_runs, reduce_tile, reshaped
from .plan cimport TILE, Plan, Rows, Worker, copy_states


cdef inline void find_middle(Worker* worker) noexcept nogil:
    """Leaves it in `worker.middle`. That of an expanding window goes on from the last one."""
    cdef const Plan* plan = worker.plan
    cdef Py_ssize_t start = worker.batch.middle.start, stop = max(worker.batch.middle.stop, start)
    if start != worker.known.start or stop < worker.known.stop:
        init_sinks(plan.slices.tape, worker.middle, worker.reader.panel.lanes)
        worker.known = Stretch(start, start)
    start, worker.known.stop = worker.known.stop, stop
    cdef Py_ssize_t low = (start + plan.cell - 1) // plan.cell, high = stop // plan.cell
    if plan.cells and low < high:
        add_rows(worker, start, low * plan.cell)
        add_cells(worker, low, high)
        start = high * plan.cell
    add_rows(worker, start, stop)


cdef inline Py_ssize_t fold_of(const Worker* worker) noexcept nogil:
    """So many rows of few series are taken as one."""
    return max(LANES // worker.reader.panel.lanes, 1)


cdef inline void add_rows(Worker* worker, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const Tape* tape = worker.plan.slices.tape
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, fold = fold_of(worker)
    cdef int sink
    if start >= stop:
        return
    init_sinks(tape, worker.folded, fold * lanes)
    while start < stop and not interrupted(worker.plan.watch):
        worker.folding = Rows(start, min(stop - start, TILE // (fold * lanes) * fold), 1)
        load_runs(worker, &worker.folding, 1, worker.folding.count, fold_rows)
        start += worker.folding.count
    for sink in range(tape.sink_count):
        unfold(&tape.sinks[sink].reducer, states_of(tape, worker.folded, sink), lanes, fold,
               worker.plan.directions[sink])
    combine_sinks(tape, worker.middle, worker.folded, lanes)


cdef inline void fold_rows(Worker* worker, int sink, const Tile* flat) noexcept nogil:
    cdef const Tape* tape = worker.plan.slices.tape
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, fold = fold_of(worker)
    cdef Py_ssize_t whole = worker.folding.count // fold, rest = worker.folding.count % fold
    cdef States states = states_of(tape, worker.folded, sink)
    cdef int direction = worker.plan.directions[sink]
    cdef Tile tile = flat[0]
    try_gaps(&tile, &worker.reader.machine, &tape.sinks[sink])
    tile.index, tile.index_stride = direction * worker.folding.origin, direction * fold
    if whole:
        reduce_tile(worker, sink, states, reshaped(&tile, 0, whole, fold * lanes), False)
    tile.index += whole * tile.index_stride
    if rest:
        reduce_tile(worker, sink, states, reshaped(&tile, whole * fold * lanes, 1, rest * lanes),
                    False)


cdef inline States node_of(const Plan* plan, Py_ssize_t series, Py_ssize_t node) noexcept nogil:
    return states_from(plan.trees, 2 * plan.cells * series + node)


cdef inline void add_cells(Worker* worker, Py_ssize_t low, Py_ssize_t high) noexcept nogil:
    cdef const Plan* plan = worker.plan
    cdef const Tape* tape = plan.slices.tape
    low, high = low + plan.cells, high + plan.cells
    while low < high:
        if low & 1:
            combine_sinks(tape, worker.middle, node_of(plan, worker.series, low), 1)
        if high & 1:
            combine_sinks(tape, worker.middle, node_of(plan, worker.series, high - 1), 1)
        low, high = (low + 1) >> 1, high >> 1


cdef inline void open_series(Worker* worker, Py_ssize_t number) noexcept nogil:
    open_panel(&worker.reader, panel_of(&worker.plan.slices, worker.plan.lanes, number))
    worker.series, worker.known = number, Stretch(-1, -1)


cdef inline int find_leaf(const Plan* plan, Worker* worker, Py_ssize_t unit,
                          void* _) noexcept nogil:
    """Neighbouring units have the same cell of neighbouring series."""
    cdef const Tape* tape = plan.slices.tape
    cdef Py_ssize_t series = plan.slices.bands * plan.slices.lanes, cell = unit // series
    open_series(worker, unit % series)
    init_sinks(tape, worker.middle, 1)
    add_rows(worker, cell * plan.cell, (cell + 1) * plan.cell)
    copy_states(node_of(plan, worker.series, plan.cells + cell), worker.middle, tape.fields, 1)
    return 0


cdef inline int find_branches(const Plan* plan, Worker* worker, Py_ssize_t series,
                              void* _) noexcept nogil:
    """They are combined apart, since a kernel also writes the states beside its own."""
    cdef const Tape* tape = plan.slices.tape
    cdef Py_ssize_t node
    for node in range(plan.cells - 1, 0, -1):
        copy_states(worker.middle, node_of(plan, series, 2 * node), tape.fields, 1)
        combine_sinks(tape, worker.middle, node_of(plan, series, 2 * node + 1), 1)
        copy_states(node_of(plan, series, node), worker.middle, tape.fields, 1)
    return 0
