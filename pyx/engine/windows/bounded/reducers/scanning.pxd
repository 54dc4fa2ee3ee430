# The state after each of some consecutive rows, in a scan that starts anew at every split.
#
# Segments of the rows go side by side. A segment starts with the state that those before it carry
# in, which comes from a quick reduction of each one's tail: its rows from its last restart on.
from .....base.queue cimport *
from ....core.kernels cimport memory
from ....core.reducing cimport combine_states, field_of, leave_out
from ....core.scratch cimport ceil_divide
from ....core.sinks cimport states_from
from ....core.tapes.tape cimport try_gaps
from .loading cimport Take, load_runs, reduce_tile, reshaped
from .plan cimport COLUMNS, MOST_LANES, Rows, Segments, Worker, copy_states
from .splits cimport restart_at

cdef extern from * nogil:
    int trailing_zeros "__builtin_ctz"(uint32_t bits)

cdef enum:
    FIRST_SLOT = FIRST_STEP * MOST_LANES  # of the steps


cdef inline Segments segments_of(Rows rows, Py_ssize_t most) noexcept nogil:
    cdef int shift = 3 if most > 1 else 0  # shorter ones would take less time than their carries
    cdef Segments segments
    while most << shift < rows.count:
        shift += 1
    segments.rows, segments.count = rows, ceil_divide(rows.count, 1 << shift)
    segments.height, segments.shift = min(rows.count, 1 << shift), shift
    return segments


cdef inline int32_t slot_of(const Segments* segments, int32_t number, int32_t lanes) noexcept nogil:
    """Where the series have the state of that number; see base/queue.pxd."""
    cdef int32_t step = number - FIRST_STEP
    cdef int32_t row = step & ((1 << segments.shift) - 1), column = step >> segments.shift
    if step < 0:
        return number * lanes
    return FIRST_SLOT + (row * <int32_t>segments.count + column) * lanes


cdef inline void load_segments(Worker* worker, int side, Take take) noexcept nogil:
    """With no rows, the sinks get no tile."""
    cdef Rows scan = worker.batch.scans[side]
    cdef Segments segments = segments_of(scan, worker.plan.segments)
    cdef Py_ssize_t row, segment, step, i
    cdef int32_t lanes = worker.reader.panel.lanes
    cdef Rows[COLUMNS] runs
    worker.segments = segments
    for i in range(worker.batch.count):
        worker.chosen_slots[i] = slot_of(&segments, worker.batch.chosen[side][i], lanes)
    if scan.count == 0:
        for i in range(worker.plan.slices.tape.sink_count):
            take(worker, i, NULL)
        return
    memset(worker.restarts, 0, segments.height * sizeof(uint32_t))
    for i in range(worker.batch.split_count):
        step = restart_at(scan, worker.batch.splits[i])
        row, segment = step & ((1 << segments.shift) - 1), step >> segments.shift
        worker.restarts[row] |= <uint32_t>(step > 0) << segment
    for segment in range(segments.count):
        step = segment << segments.shift
        runs[segment] = Rows(scan.origin + scan.direction * step,
                             min(segments.height, scan.count - step), scan.direction)
    load_runs(worker, runs, segments.count, segments.height, take)


cdef inline void scan_tile(Worker* worker, int sink, const Tile* flat,
                           States before) noexcept nogil:
    """Into `worker.slots`."""
    cdef const Reducer* reducer = &worker.plan.slices.tape.sinks[sink].reducer
    cdef const Segments* segments = &worker.segments
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, columns = segments.count * lanes, row
    cdef States previous = worker.carries, states = states_from(worker.slots, FIRST_SLOT)
    cdef Tile tile = flat[0]
    try_gaps(&tile, &worker.reader.machine, &worker.plan.slices.tape.sinks[sink])
    copy_states(previous, before, reducer.fields, lanes)
    find_carries(worker, sink, &tile)
    reduce_tile(worker, sink, states, reshaped(&tile, 0, 1, segments.height * columns), True)
    for row in range(segments.height):
        add_positions(worker, sink, states, row)
        copy_restarts(worker.spare, states, worker.restarts[row], reducer.fields, lanes)
        combine_states(reducer, states, previous, columns)
        copy_restarts(states, worker.spare, worker.restarts[row], reducer.fields, lanes)
        previous, states = states, states_from(states, columns)


cdef inline void copy_restarts(States out, States states, uint32_t chosen, int fields,
                               Py_ssize_t lanes) noexcept nogil:
    cdef Py_ssize_t column
    while chosen:
        column, chosen = trailing_zeros(chosen) * lanes, chosen & (chosen - 1)
        copy_states(states_from(out, column), states_from(states, column), fields, lanes)


cdef inline void add_positions(const Worker* worker, int sink, States states,
                               Py_ssize_t row) noexcept nogil:
    """The states have so far counted from that row of each segment."""
    cdef const Segments* segments = &worker.segments
    cdef int field = worker.plan.slices.tape.sinks[sink].reducer.position
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, segment, lane
    cdef double position
    for segment in range(0 if field < 0 else segments.count):
        position = worker.plan.directions[sink] * (
            segments.rows.origin + segments.rows.direction * ((segment << segments.shift) + row))
        for lane in range(lanes):
            field_of(states, field)[segment * lanes + lane] += position


cdef inline void find_carries(Worker* worker, int sink, const Tile* flat) noexcept nogil:
    cdef const Reducer* reducer = &worker.plan.slices.tape.sinks[sink].reducer
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, segments = worker.segments.count, segment
    cdef uint32_t restarted
    if segments == 1:
        return
    restarted = reduce_tails(worker, sink, flat, states_from(worker.carries, lanes))
    for segment in range(segments - 1):
        if not restarted >> segment & 1:
            combine_states(reducer, states_from(worker.carries, (segment + 1) * lanes),
                           states_from(worker.carries, segment * lanes), lanes)


cdef inline uint32_t reduce_tails(Worker* worker, int sink, const Tile* flat,
                                  States tails) noexcept nogil:
    """Returns a bit for each segment that has a restart."""
    cdef const Segments* segments = &worker.segments
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, columns = segments.count * lanes
    cdef Py_ssize_t row = segments.height
    cdef uint32_t every = (1U << (segments.count - 1)) - 1, restarted = 0, found
    cdef char* present = &worker.present[0] + row * columns
    while row and restarted & every != every:
        row, present = row - 1, present - columns
        if row == segments.height - 1:
            memset(present, 1, columns)
        else:
            memcpy(present, present + columns, columns)
            found = worker.restarts[row + 1]
            while found:
                memset(present + trailing_zeros(found) * lanes, 0, lanes)
                found &= found - 1
        restarted |= worker.restarts[row]
    cdef Tile tile = reshaped(flat, row * columns, segments.height - row, columns)
    if restarted:
        leave_out(&tile, present)
        hide_absent(worker, sink, &tile)
    tile.index, tile.index_stride = 0, worker.plan.directions[sink] * segments.rows.direction
    reduce_tile(worker, sink, tails, tile, True)
    add_positions(worker, sink, tails, row)
    return restarted


cdef inline void hide_absent(Worker* worker, int sink, Tile* tile) noexcept nogil:
    """As try_gaps, whose own buffer may hold the whole tile."""
    if (worker.plan.slices.tape.sinks[sink].reducer.planes == 1 and among(tile.type, MACHINE_FLOATS)
            and not memory.blank(<char*>worker.buffer, tile, &worker.reader.machine.lookahead)):
        tile.data, tile.where, tile.skipna = <char*>worker.buffer, NULL, True
