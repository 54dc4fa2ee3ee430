# A batch of windows by the four steps that every reducer has.
from .....base.queue cimport *
from ....core.reducing cimport combine_states, field_of, init_states, project_states
from ....core.sinks cimport states_from, states_of
from ....core.tapes.tape cimport Tape, projection_of
from .light cimport is_light, settle
from .plan cimport MOST_LANES, PREFIXES, SUFFIXES, Batch, Worker, copy_states, results_for
from .scanning cimport load_segments, scan_tile, slot_of


cdef inline void run_generally(Worker* worker) noexcept nogil:
    """For the sinks that are unsettled."""
    if worker.batch.from_middle == SUFFIXES:
        load_segments(worker, SUFFIXES, take_suffixes)
    load_segments(worker, PREFIXES, take_prefixes)


cdef inline void scan_side(Worker* worker, int sink, const Tile* tile, int side) noexcept nogil:
    cdef const Tape* tape = worker.plan.slices.tape
    cdef const Reducer* reducer = &tape.sinks[sink].reducer
    cdef Py_ssize_t lanes = worker.reader.panel.lanes
    cdef States before = states_from(worker.slots, slot_of(&worker.segments, BEFORE_STEPS, lanes))
    init_states(reducer, worker.slots, FIRST_STEP * lanes)
    if side == worker.batch.from_middle:
        copy_states(before, states_of(tape, worker.middle, sink), reducer.fields, lanes)
    if worker.segments.rows.count:
        scan_tile(worker, sink, tile, before)


cdef inline void take_suffixes(Worker* worker, int sink, const Tile* tile) noexcept nogil:
    cdef const Tape* tape = worker.plan.slices.tape
    if worker.unsettled[sink]:
        scan_side(worker, sink, tile, SUFFIXES)
        pick_states(worker, sink, states_of(tape, worker.windows, sink), 0, worker.batch.count)


cdef inline void take_prefixes(Worker* worker, int sink, const Tile* tile) noexcept nogil:
    cdef const Tape* tape = worker.plan.slices.tape
    cdef const Batch* batch = &worker.batch
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, done = 0, count
    cdef States windows = states_of(tape, worker.windows, sink)
    cdef int output
    if not worker.unsettled[sink]:
        return
    scan_side(worker, sink, tile, PREFIXES)
    if batch.from_middle == PREFIXES:
        pick_states(worker, sink, windows, 0, batch.count)
    while batch.from_middle == SUFFIXES and done < batch.count:
        count = min(batch.count - done, MOST_LANES // lanes)
        pick_states(worker, sink, worker.spare, done, count)
        combine_states(&tape.sinks[sink].reducer, states_from(windows, done * lanes), worker.spare,
                       count * lanes)
        done += count
    for output in range(tape.output_count):
        if tape.outputs[output].sink == sink:
            project_windows(worker, output, windows)


cdef inline void pick_states(const Worker* worker, int sink, States out, Py_ssize_t first,
                             Py_ssize_t count) noexcept nogil:
    """Those of the last scan that some windows of the batch have."""
    cdef const int32_t* chosen = &worker.chosen_slots[first]
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, i
    cdef const double* x
    cdef double* line
    cdef int field
    for field in range(worker.plan.slices.tape.sinks[sink].reducer.fields):
        line, x = field_of(out, field), field_of(worker.slots, field)
        if lanes == 1:
            for i in range(count):
                line[i] = x[chosen[i]]
            continue
        for i in range(count):
            memcpy(line + i * lanes, x + chosen[i], 8 * lanes)


cdef inline void project_windows(Worker* worker, int output, States windows) noexcept nogil:
    cdef const Tape* tape = worker.plan.slices.tape
    cdef const Reducer* reducer = &tape.sinks[tape.outputs[output].sink].reducer
    cdef bint settles = is_light(&tape.sinks[tape.outputs[output].sink])
    cdef Py_ssize_t count = worker.batch.count * worker.reader.panel.lanes, i
    cdef Projection how = projection_of(&tape.outputs[output], worker.plan.parameter)
    cdef const double* counts = field_of(windows, reducer.count)
    cdef double* results = &worker.buffer[0] if settles else results_for(worker, output)
    cdef double least = worker.plan.min_counts[output], x
    how.type = FLOAT64 if settles else how.type  # a light state gives even its count as that
    project_states(reducer, windows, count, how, results)
    for i in range(count if least else 0):
        x = results[i]
        results[i] = NAN if counts[i] < least else x
    if settles:
        settle(results_for(worker, output), results, count)
