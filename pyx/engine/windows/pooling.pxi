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
    cdef const Strided* input = &pooling.boxes.geometry.input
    cdef States states = States(&pool.states[0], POOLED_STRIDE)
    cdef Py_ssize_t columns = round_up(box.count, LANES), rows
    cdef int size = size_of(input.type)
    cdef bint first = True, masked
    cdef char* raw
    cdef Tile tile
    while box.more:
        rows, masked = 0, False
        while rows < POOLED_ROWS and next_tap(box, &pooling.boxes):
            raw = <char*>pool.raw + rows * columns * size
            memset(raw + (columns - LANES) * size, 0, LANES * size)
            load_tap(box, raw, size, pooling.pad)
            if pooling.pad == NULL:
                memset(pool.present + (rows + 1) * columns - LANES, 0, LANES)
                mark_tap(box, pool.present + rows * columns)
                masked |= not tap_is_whole(box)
            rows += 1
        if rows:
            raw = converted(<char*>pool.raw, input, method.type, <char*>pool.tile, rows * columns)
            tile = Tile(raw, columns * size_of(method.type), rows, columns, method.type,
                        method.skipna and method.type >= FLOAT32, NULL, columns, 0, 0)
            if masked:
                tile.where = <unsigned char*>pool.present
            reduce_plainly(method.reducer, states, tile, first)
            first = False
    if first:
        init_states(method.reducer, states, columns)
    cdef Patch results = tile_patch(pool.raw, 1, box.count, size_of(method.output.type))
    write_output(method.reducer, states, &method.output, method.ddof, &results, pool.tile)
    scatter(box.outputs, pool.raw, size_of(method.output.type))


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
