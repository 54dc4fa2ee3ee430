# reduce_window, tap by tap: with a reducer, whose tile has a row for each tap, or with a function.

cdef enum:
    POOLED_ROWS = 16
    POOLED_STRIDE = BOX_OUTPUTS + 8

cdef struct Pooling:
    Boxes boxes
    Method method
    Function function
    char* pad  # a value that a reducer takes as absent, or NULL; or a function's identity
    Py_ssize_t worker_size, faults
    char* scratch

# One worker's scratch. A function's machine follows it.
cdef struct Pool:
    double[POOLED_ROWS * BOX_OUTPUTS] raw, tile
    char[POOLED_ROWS * BOX_OUTPUTS] present
    double[MAX_FIELDS * POOLED_STRIDE] states
    double[2 * BOX_OUTPUTS] results, buffer


def pool_windows(cnp.ndarray a, cnp.ndarray out, windows, tuple options, cnp.ndarray pad):
    """`pad` is None, or a scalar of exactly the dtype of `a`."""
    cdef Pooling pooling
    read_geometry(&pooling.boxes.geometry, windows, a, out)
    pooling.method = method_of(options, out)
    pooling.method.type = tile_type(pooling.method.reducer, pooling.boxes.geometry.input.type)
    pooling.pad = NULL if pad is None else scalar_data(pad, a.dtype)
    if out.size:
        run_pooling(&pooling, pool_boxes, 0)


def fold_windows(cnp.ndarray a, cnp.ndarray out, windows, tuple traced, cnp.ndarray identity):
    """Returns the function's faults."""
    cdef Pooling pooling
    read_geometry(&pooling.boxes.geometry, windows, a, out)
    cdef Type type = pooling.boxes.geometry.output.type
    pooling.function, pooling.faults = function_of(traced, type, type, type), 0
    pooling.pad = scalar_data(identity, out.dtype)
    if out.size:
        run_pooling(&pooling, fold_boxes, pooling.function.size)
    return pooling.faults


cdef char* scalar_data(cnp.ndarray scalar, dtype) except NULL:
    if scalar.ndim or scalar.dtype != dtype:
        raise TypeError(f"expected a scalar of {dtype}")
    return scalar.data


cdef int run_pooling(Pooling* pooling, Work work, Py_ssize_t extra) except -1:
    cdef Py_ssize_t tasks = plan_taps(&pooling.boxes, False)
    cdef Watch watch
    cdef Job job = Job(pooling, work, NULL, tasks, 1, workers_for(tasks), False, &watch)
    pooling.boxes.geometry.watch = &watch
    pooling.worker_size = round_up(sizeof(Pool) + extra, LINE)
    return run_with_scratch(&job, &pooling.scratch, job.workers * pooling.worker_size)


cdef void pool_boxes(void* context, Py_ssize_t task, int worker, Py_ssize_t _slot) noexcept nogil:
    cdef const Pooling* pooling = <Pooling*>context
    cdef const Boxes* boxes = &pooling.boxes
    cdef Py_ssize_t number
    cdef Box box
    for number in range(task * boxes.batch, min((task + 1) * boxes.batch, boxes.count)):
        open_box(&box, boxes, number)
        pool_box(pooling, &box, <Pool*>(pooling.scratch + worker * pooling.worker_size))


cdef void pool_box(const Pooling* pooling, Box* box, Pool* pool) noexcept nogil:
    cdef const Method* method = &pooling.method
    cdef States states = States(&pool.states[0], POOLED_STRIDE)
    cdef int size = size_of(method.output.type)
    cdef Tile tile = load_taps(pooling, box, pool)
    cdef Patch results = tile_patch(pool.results, 1, tile.columns, size)
    cdef Lookahead nothing
    cdef Request request
    cdef bint first = True
    if tile.rows and not box.more:
        fill_request(&request, tile, states, True, &nothing)
        write_from_tile(method.reducer, &request, False, &method.output, method.ddof, &results,
                        pool.buffer)
    else:
        if tile.rows == 0:
            init_states(method.reducer, states, tile.columns)
        while tile.rows:
            reduce_plainly(method.reducer, states, tile, first)
            tile, first = load_taps(pooling, box, pool), False
        write_output(method.reducer, states, &method.output, method.ddof, &results, pool.buffer)
    scatter(box.outputs, pool.results, size)


cdef Tile load_taps(const Pooling* pooling, Box* box, Pool* pool) noexcept nogil:
    """A row for each of the next taps. There are none at the end."""
    cdef const Strided* input = &pooling.boxes.geometry.input
    cdef Type type = pooling.method.type
    cdef Py_ssize_t columns = round_up(box.count, LANES), rows = 0
    cdef int size = size_of(input.type)
    cdef const unsigned char* where = NULL
    cdef char* raw
    while rows < POOLED_ROWS and next_tap(box, &pooling.boxes):
        raw = <char*>pool.raw + rows * columns * size
        memset(raw + (columns - LANES) * size, 0, LANES * size)
        load_tap(box, raw, size, pooling.pad)
        if pooling.pad == NULL:
            memset(pool.present + (rows + 1) * columns - LANES, 0, LANES)
            mark_tap(box, pool.present + rows * columns)
            if not tap_is_whole(box):
                where = <unsigned char*>pool.present
        rows += 1
    raw = converted(<char*>pool.raw, input, type, <char*>pool.tile, rows * columns)
    return Tile(raw, columns * size_of(type), rows, columns, type,
                pooling.method.skipna and type >= FLOAT32, where, columns, 0, 0)


cdef void fold_boxes(void* context, Py_ssize_t task, int worker, Py_ssize_t _slot) noexcept nogil:
    cdef Pooling* pooling = <Pooling*>context
    cdef const Boxes* boxes = &pooling.boxes
    cdef const Strided* input = &boxes.geometry.input
    cdef Pool* pool = <Pool*>(pooling.scratch + worker * pooling.worker_size)
    cdef Type type = boxes.geometry.output.type
    cdef char* total = <char*>pool.states
    cdef char* identities = total + BOX_OUTPUTS * 16
    cdef char* values
    cdef int size = size_of(type), faults = 0
    cdef Py_ssize_t number
    cdef Box box
    gather(identities, Patch(pooling.pad, 1, BOX_OUTPUTS, 0, 0), size)
    for number in range(task * boxes.batch, min((task + 1) * boxes.batch, boxes.count)):
        open_box(&box, boxes, number)
        memcpy(total, identities, box.count * size)
        while next_tap(&box, boxes):
            load_tap(&box, <char*>pool.raw, size_of(input.type), NULL)
            values = converted(<char*>pool.raw, input, type, <char*>pool.tile, box.count)
            if tap_is_whole(&box):
                faults |= apply(&pooling.function, <char*>(pool + 1), total, values, total,
                                box.count)
                continue
            mark_tap(&box, pool.present)
            target.choose(values, pool.present, values, identities, box.count, size)
            faults |= apply(&pooling.function, <char*>(pool + 1), total, values, values, box.count)
            target.choose(total, pool.present, values, total, box.count, size)
        scatter(box.outputs, total, size)
    fetch_or(&pooling.faults, faults)
