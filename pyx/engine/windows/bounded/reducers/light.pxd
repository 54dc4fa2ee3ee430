# A batch of windows in the light states of those reducers that slide; see base/queue.pxd.
from .....base.queue cimport *
from ....core.sinks cimport states_of
from ....core.tapes.tape cimport Sink, Tape, projection_of
from ...scalings cimport any_doubted, count_scalings, is_doubted, set_scaling
from .loading cimport load_runs
from .plan cimport Batch, Worker, results_for
from .splits cimport restart_at


cdef inline bint is_light(const Sink* sink) noexcept nogil:
    return sink.type == FLOAT64 and sink.skipna and among(sink.type, sink.reducer.sliding_types)


cdef inline void run_lightly(Worker* worker) noexcept nogil:
    cdef const Batch* batch = &worker.batch
    cdef Py_ssize_t steps = max(batch.scans[0].count, batch.scans[1].count, 1), side, i
    memset(worker.continues, 1, 2 * steps + LANES)
    for side in range(2):
        for i in range(batch.split_count):
            worker.continues[2 * restart_at(batch.scans[side], batch.splits[i]) + side] = False
        worker.continues[side] = True
    load_runs(worker, &batch.scans[0], 2, steps, take_steps)


cdef inline void take_steps(Worker* worker, int sink, const Tile* tile) noexcept nogil:
    """Leaves the results of the sink's outputs, of which some may be in doubt."""
    cdef const Tape* tape = worker.plan.slices.tape
    cdef Py_ssize_t i
    cdef Queue queue
    cdef int output
    if not is_light(&tape.sinks[sink]):
        return
    for i in range(0 if tile.where == NULL else tile.rows * tile.columns):
        (<double*>tile.data)[i] = (<double*>tile.data)[i] if tile.where[i] else NAN
    open_queue(&queue, worker, sink, tile)
    worker.unsettled[sink] = False
    for output in range(tape.output_count):
        if tape.outputs[output].sink == sink:
            queue.request.projection = projection_of(&tape.outputs[output], worker.plan.parameter)
            queue.request.min_count = worker.plan.min_counts[output]
            worker.unsettled[sink] |= try_scalings(&queue, worker, sink,
                                                   results_for(worker, output))


cdef inline void open_queue(Queue* queue, Worker* worker, int sink,
                            const Tile* tile) noexcept nogil:
    cdef const Tape* tape = worker.plan.slices.tape
    cdef Batch* batch = &worker.batch
    cdef Request* request = &queue.request
    cdef int side
    request.reducer = &tape.sinks[sink].reducer
    request.action = QUEUE
    request.states = states_of(tape, worker.middle, sink)
    request.tile, request.columns = tile[0], worker.reader.panel.lanes
    queue.from_middle, queue.continues = batch.from_middle, &worker.continues[0]
    queue.count, queue.scanned = batch.count, worker.light_states
    for side in range(2):
        queue.chosen[side] = &batch.chosen[side][0]
        queue.indices[side] = worker.plan.directions[sink] * batch.scans[side].origin
        queue.index_strides[side] = worker.plan.directions[sink] * batch.scans[side].direction


cdef inline bint try_scalings(Queue* queue, Worker* worker, int sink,
                              double* results) noexcept nogil:
    """First the one that last suited. Returns whether any result is still in doubt."""
    cdef Py_ssize_t count = queue.count * queue.request.columns
    cdef int doubt = attempt(queue, worker.scalings[sink], results), scaling
    for scaling in range(count_scalings(&worker.plan.slices.tape.sinks[sink])):
        if doubt & UNFIT and scaling != worker.scalings[sink]:
            doubt = attempt(queue, scaling, worker.buffer)
            settle(results, worker.buffer, count)
            if not doubt & UNFIT:
                worker.scalings[sink] = scaling
    return doubt and any_doubted(<char*>results, count, sizeof(double))


cdef inline int attempt(Queue* queue, int scaling, double* results) noexcept nogil:
    set_scaling(&queue.request, scaling)
    queue.request.results = results
    return queue.request.reducer.windows(&queue.request)


cdef inline void settle(double* results, const double* others, Py_ssize_t count) noexcept nogil:
    """Only the results in doubt change, so that no window depends on its neighbours' values."""
    cdef Py_ssize_t i
    for i in range(count):
        results[i] = others[i] if is_doubted(<char*>(results + i), sizeof(double)) else results[i]
