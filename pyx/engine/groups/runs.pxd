# From a run of values for each group to the groups' states. The runs go side by side, each in a
# column of a tile. One that is far longer than its neighbours is cut into columns of its own.
from ...base.reducer cimport *
from ..core.kernels cimport memory
from ..core.reducing cimport leave_out, try_doubles, unfold
from ..core.scratch cimport Arena, round_up
from ..core.sinks cimport combine_sinks, init_sinks, states_from, states_of, take_states
from ..core.slices cimport TILE_VALUES
from ..core.tapes.tape cimport View, Walk, run_tape
from .dealing cimport Piles
from .tiles cimport Gatherer, Groups, equip_gatherer, positions_of, request_tile

cdef enum:
    FOLD = LANES  # the columns of a long run
    SIDE_BY_SIDE = 256  # runs, at most
    LONGEST_COLUMN = 1024
    CACHED_VALUES = TILE_VALUES // 4  # a tile of no more stays in the nearest cache

cdef struct RunWorker:
    char[TILE_VALUES] present
    double[TILE_VALUES] doubles, padded
    uint32_t[SIDE_BY_SIDE] firsts  # of what is left of the runs that are side by side
    int32_t[SIDE_BY_SIDE] lengths
    Gatherer gatherer
    Piles piles
    Runs runs  # of the tile at hand
    States spare  # for the states of a tile, on their way to the groups'


cdef inline void equip_for_runs(RunWorker* worker, Groups* groups, Arena* arena) noexcept nogil:
    equip_gatherer(&worker.gatherer, groups, arena)
    worker.spare = take_states(arena, groups.slices.tape, SIDE_BY_SIDE)


cdef inline void reduce_runs(RunWorker* worker, const uint32_t* starts, Py_ssize_t count,
                             States states, bint fresh) noexcept nogil:
    """Run i is in the worker's piles from starts[i] on. `fresh` states hold nothing yet."""
    cdef Py_ssize_t mean = (starts[count] - starts[0]) // count, first = 0
    cdef Py_ssize_t width = min(max(CACHED_VALUES // (mean + mean // 2 + 4) & -LANES, LANES),
                                SIDE_BY_SIDE)
    while first < count:
        reduce_neighbours(worker, starts + first, min(width, count - first),
                          states_from(states, first), fresh)
        first += width


cdef inline void reduce_neighbours(RunWorker* worker, const uint32_t* starts, Py_ssize_t count,
                                   States states, bint fresh) noexcept nogil:
    cdef const Groups* groups = worker.gatherer.groups
    cdef Py_ssize_t columns = round_up(count, LANES), i
    cdef int32_t total = starts[count] - starts[0], length, longest = 0
    cdef int32_t most = min(2 * total // columns + 32, LONGEST_COLUMN)
    if count < LANES:  # side by side they would leave lanes idle
        most = 0
    for i in range(count):
        length = starts[i + 1] - starts[i]
        worker.firsts[i], worker.lengths[i] = starts[i], length if length <= most else 0
        longest = max(longest, length)
    for i in range(count, columns):
        worker.firsts[i], worker.lengths[i] = starts[0], 0
    if reduce_columns(worker, columns, states if fresh else worker.spare):
        if not fresh:
            combine_sinks(groups.slices.tape, states, worker.spare, count)
    elif fresh:
        init_sinks(groups.slices.tape, states, count)
    for i in range(count if longest > most else 0):
        if <int32_t>(starts[i + 1] - starts[i]) > most:
            reduce_long_run(worker, starts[i], starts[i + 1] - starts[i], states_from(states, i))


cdef inline void reduce_long_run(RunWorker* worker, uint32_t first, Py_ssize_t length,
                                 States state) noexcept nogil:
    cdef const Groups* groups = worker.gatherer.groups
    cdef int i
    for i in range(FOLD):
        worker.firsts[i] = first + length * i // FOLD
        worker.lengths[i] = first + length * (i + 1) // FOLD - worker.firsts[i]
    reduce_columns(worker, FOLD, worker.spare)
    for i in range(groups.slices.tape.sink_count):
        unfold(&groups.slices.tape.sinks[i].reducer,
               states_of(groups.slices.tape, worker.spare, i), 1, FOLD, 0)
    combine_sinks(groups.slices.tape, state, worker.spare, 1)


cdef inline bint reduce_columns(RunWorker* worker, Py_ssize_t columns,
                                States states) noexcept nogil:
    """Into fresh states, unless all the runs are empty. Returns whether it did."""
    cdef Gatherer* gatherer = &worker.gatherer
    cdef Walk walk = Walk(load_runs, reduce_tile, NULL)
    cdef int32_t shortest = worker.lengths[0], longest = 0, rows = 0
    cdef Py_ssize_t i
    for i in range(columns):
        shortest, longest = min(shortest, worker.lengths[i]), max(longest, worker.lengths[i])
    gatherer.states, gatherer.row = states, 0
    while gatherer.row < longest:
        for i in range(columns if rows else 0):  # one that has ended stays within the piles
            worker.firsts[i] += min(rows, max(worker.lengths[i], 0))
            worker.lengths[i] -= rows
        rows = longest - gatherer.row
        if rows * columns > TILE_VALUES:
            rows = CACHED_VALUES // columns
        worker.runs = Runs(&worker.firsts[0], &worker.lengths[0], shortest - gatherer.row, rows,
                           columns)
        gatherer.reader.machine.rows, gatherer.reader.machine.columns = rows, columns
        run_tape(&gatherer.reader.machine, &walk, worker)
        gatherer.row += rows
    if longest and gatherer.groups.indexed:
        find_places(worker, columns, longest - rows)
    return longest > 0


cdef inline void find_places(RunWorker* worker, Py_ssize_t columns, int32_t passed) noexcept nogil:
    """Each position was a rank in its run, of which so many rows have been passed."""
    cdef const Groups* groups = worker.gatherer.groups
    cdef double* positions
    cdef Py_ssize_t first, i
    cdef int sink
    for sink in range(groups.slices.tape.sink_count):
        positions = positions_of(groups, worker.gatherer.states, sink)
        for i in range(0 if positions == NULL else columns):
            if isfinite(positions[i]):
                first = <Py_ssize_t>worker.firsts[i] - passed - min(worker.lengths[i], 0)
                positions[i] = (worker.piles.origin
                                + worker.piles.places[first + <Py_ssize_t>positions[i]])


cdef inline bint load_runs(void* context, int input, View* view) noexcept nogil:
    """All bits set make a NaN, in either byte order."""
    cdef const RunWorker* worker = <RunWorker*>context
    cdef const Groups* groups = worker.gatherer.groups
    memory.lay_runs(view.data, worker.piles.values[input], &worker.runs, view.column_stride,
                    -<uint64_t>(input == 0 and groups.pads))
    return groups.slices.inputs[input].swapped


cdef inline void reduce_tile(void* context, int number, const Tile* given) noexcept nogil:
    """Reducers take doubles with NaN for gaps several times as fast as integers or masks."""
    cdef RunWorker* worker = <RunWorker*>context
    cdef Request request
    cdef Tile* tile = &request.tile
    request_tile(&request, &worker.gatherer, number, given)
    if worker.runs.shortest < worker.runs.rows and not worker.gatherer.groups.pads:
        memory.mark_runs(worker.present, &worker.runs)
        leave_out(tile, worker.present)
    if request.reducer.planes == 1:
        if among(tile.type, WIDE_INTEGERS):
            try_doubles(tile, worker.doubles)
        elif among(tile.type, NARROW_INTEGERS):
            memory.cast(<char*>worker.doubles, FLOAT64, tile.data, tile.type,
                        tile.rows * tile.columns)
            tile.data, tile.type, tile.stride = <char*>worker.doubles, FLOAT64, 8 * tile.columns
        if (tile.where != NULL and among(tile.type, MACHINE_FLOATS)
                and not memory.blank(<char*>worker.padded, tile, request.lookahead)):
            tile.data, tile.where, tile.skipna = <char*>worker.padded, NULL, True
    request.action, request.columns = REDUCE, tile.columns
    request.reducer.uncondensed(&request)
