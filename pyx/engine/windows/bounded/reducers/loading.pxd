# Tiles of some runs of consecutive rows. Each run has a column for every open series.
from .....base.reducer cimport *
from ....core.kernels cimport memory
from ....core.places cimport read_places
from ....core.reducing cimport reduce_plainly
from ....core.tapes.tape cimport View, Walk, run_tape
from .plan cimport Rows, Worker

ctypedef void (*Take)(Worker* worker, int sink, const Tile* tile) noexcept nogil

cdef struct Loading:
    Worker* worker
    const Rows* runs
    Py_ssize_t count, height
    Take take


cdef inline void load_runs(Worker* worker, const Rows* runs, Py_ssize_t count, Py_ssize_t height,
                           Take take) noexcept nogil:
    """Gives each sink a tile whose rows adjoin. Short runs are filled out with zeros."""
    cdef Loading loading = Loading(worker, runs, count, height, take)
    cdef Walk walk = Walk(load_input, take_tile, NULL)
    worker.reader.machine.rows = height
    worker.reader.machine.columns = count * worker.reader.panel.lanes
    run_tape(&worker.reader.machine, &walk, &loading)


cdef inline void take_tile(void* context, int sink, const Tile* tile) noexcept nogil:
    (<Loading*>context).take((<Loading*>context).worker, sink, tile)


cdef inline bint load_input(void* context, int input, View* view) noexcept nogil:
    """The last run first, since of two scans that is the one that goes forwards through memory."""
    cdef const Loading* loading = <Loading*>context
    cdef const Worker* worker = loading.worker
    cdef const Py_ssize_t* places = worker.plan.bounds.places
    cdef const Py_ssize_t* strides = &worker.plan.slices.inputs[input].strides[0]
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, kept = worker.plan.slices.kept, i
    cdef int size = view.column_stride
    cdef uint64_t zero = 0
    cdef Patch out, x
    cdef Rows run
    for i in range(loading.count - 1, -1, -1):
        run = loading.runs[i]
        out = Patch(view.data + i * lanes * size, run.count, lanes, view.stride, size)
        x = Patch(worker.reader.starts[input], run.count, lanes, strides[kept], strides[kept - 1])
        if places != NULL:
            read_places(out, x, places + run.origin, run.direction, size)
        elif run.count:
            x.data, x.row_stride = x.data + run.origin * x.row_stride, run.direction * x.row_stride
            memory.copy(&out, &x, size, NULL)
        if run.count < loading.height:
            out.data, out.rows = out.data + run.count * view.stride, loading.height - run.count
            x = Patch(<char*>&zero, out.rows, lanes, 0, 0)
            memory.copy(&out, &x, size, NULL)
    return worker.plan.slices.inputs[input].swapped


cdef inline Tile reshaped(const Tile* flat, Py_ssize_t first, Py_ssize_t rows,
                          Py_ssize_t columns) noexcept nogil:
    """Some of its values, from the `first` on, in rows of another length."""
    cdef Tile tile = flat[0]
    tile.data += first * size_of(tile.type)
    tile.rows, tile.columns = rows, columns
    tile.stride, tile.where_stride = columns * size_of(tile.type), columns
    if tile.where != NULL:
        tile.where += first
    return tile


cdef inline void reduce_tile(Worker* worker, int sink, States states, Tile tile,
                             bint first) noexcept nogil:
    """It is never condensed, since then an extreme would not count its values."""
    cdef Reducer reducer = worker.plan.slices.tape.sinks[sink].reducer
    reducer.kernel = reducer.uncondensed
    reduce_plainly(&reducer, states, tile, first, &worker.workspace)
