# A scan of one long series. A task is a chunk of it, whose segments go side by side.
from ...base.machine cimport atomic_load, atomic_store, sched_yield
from ...base.scan cimport *
from ..core.arrays cimport Strided
from ..core.kernels cimport copy_doubles, gather
from ..core.scratch cimport ceil_divide
from ..core.slices cimport open_panel, panel_of, read_tile, start_of
from .lanes cimport (CHUNK, PANEL, PANEL_VALUES, SEGMENT, STATES_STRIDE, WIDEST, Plan, Worker,
                     fields_of, hide_masked, output_at, plane_of, run_series, write_results)


cdef inline void wait_turn(Py_ssize_t* turn, Py_ssize_t task) noexcept nogil:
    """Tasks are claimed in order and always run, so the one that is waited for is under way."""
    while atomic_load(turn) != task:
        sched_yield()


cdef inline int scan_chunk(Plan* plan, Worker* worker, Py_ssize_t task, void* _) noexcept nogil:
    cdef Py_ssize_t series = task // plan.chunks, start = task % plan.chunks * CHUNK
    cdef Py_ssize_t stop = min(start + CHUNK, plan.slices.length)
    cdef Py_ssize_t segments = (stop - start) // SEGMENT, panel, count
    cdef States carry = States(plan.carries.data + series, plan.carries.stride)
    cdef Scan scan = plan.scan
    cdef Patch out
    cdef int faults = 0
    open_panel(&worker.reader, panel_of(&plan.slices, 1, series))
    scan.stage, scan.columns = START, WIDEST
    scan.states, scan.summing = States(worker.states, STATES_STRIDE), True
    plan.kernel(&scan)
    for panel in range(ceil_divide(segments, PANEL)):
        load_panel(plan, worker, panel, start, min(PANEL, segments - panel * PANEL))
        run_panel(plan, worker, scan, panel, &plan.slices.inputs[0], start + PANEL_VALUES)

    wait_turn(&plan.turn, task)
    scan.stage, scan.columns, scan.carry, scan.summing = CHAIN, segments, carry, False
    plan.kernel(&scan)
    if start + segments * SEGMENT < stop:  # the last few values, in one lane
        scan.states.data += WIDEST - LANES
        copy_doubles(fields_of(plan, scan.states, 1), fields_of(plan, carry, 1))
        faults = run_series(plan, worker, &scan, start + segments * SEGMENT, stop)
        copy_doubles(fields_of(plan, carry, 1), fields_of(plan, scan.states, 1))
    atomic_store(&plan.turn, task + 1)

    for panel in range(ceil_divide(segments, PANEL)):
        faults |= run_panel(plan, worker, scan, panel, &plan.output, start)
        count = min(PANEL, segments - panel * PANEL)
        out = output_at(plan, worker, start + panel * PANEL_VALUES, count * SEGMENT)
        if plan.output.type == scan.type:
            copy_doubles(Patch(out.data, count, SEGMENT, SEGMENT * out.row_stride, out.row_stride),
                         Patch(<char*>worker.results, count, SEGMENT, 8, 8 * PANEL))
        else:
            gather(worker.line, Patch(<char*>worker.results, count, SEGMENT, 8, 8 * PANEL), 8, NULL)
            faults |= write_results(plan, worker, flipped(out), worker.line, 0)
    return faults


cdef inline void load_panel(const Plan* plan, Worker* worker, Py_ssize_t panel, Py_ssize_t start,
                            Py_ssize_t segments) noexcept nogil:
    """Each segment becomes a column."""
    cdef Py_ssize_t count = segments * SEGMENT, done
    cdef double* values
    cdef char* line = NULL
    cdef Tile tile
    cdef int plane
    start += panel * PANEL_VALUES
    for plane in range(plan.planes):
        values, done = worker.values + plane * CHUNK + panel * PANEL_VALUES, 0
        while done < count:
            tile = read_tile(&worker.reader, start + done, start + count, False)
            line = plane_of(worker, &tile, plane).data
            if tile.columns < count or tile.where != NULL:
                memcpy(worker.line + done, line, 8 * tile.columns)
                hide_masked(plan, &tile, worker.line + done, 0)
                line = <char*>worker.line
            done += tile.columns
        memset(values, 0, 8 * PANEL_VALUES * (segments < PANEL))
        copy_doubles(Patch(<char*>values, SEGMENT, segments, 8 * PANEL, 8),
                     Patch(line, SEGMENT, segments, 8, 8 * SEGMENT))


cdef inline int run_panel(const Plan* plan, Worker* worker, Scan scan, Py_ssize_t panel,
                          const Strided* upcoming, Py_ssize_t start) noexcept nogil:
    """Meanwhile it prefetches that panel of a chunk of an array, which begins at `start`."""
    cdef Py_ssize_t stride = upcoming.strides[plan.slices.ndim - 1]
    cdef Lookahead ahead
    ahead.along = (start_of(&plan.slices, upcoming, worker.reader.panel)
                   + (start + panel * PANEL_VALUES) * stride)
    ahead.along_stride, ahead.along_size = PANEL * stride, stride
    scan.ahead = &ahead if plan.slices.ndim == plan.slices.kept + 1 else NULL
    scan.stage, scan.states.data = RUN, worker.states + panel * PANEL
    scan.values, scan.to_second = <char*>(worker.values + panel * PANEL_VALUES), 8 * CHUNK
    scan.rows, scan.columns, scan.stride = SEGMENT, PANEL, 8 * PANEL
    scan.results, scan.results_stride = <char*>worker.results, 8 * PANEL
    return plan.kernel(&scan)


cdef inline int scan_along(Plan* plan, Worker* worker, Py_ssize_t task, void* _) noexcept nogil:
    """As scan_chunk, for a kernel that takes a chunk as one segment.

    Neighbouring series have neighbouring tasks, since they may share their cache lines.
    """
    cdef Py_ssize_t lanes = plan.slices.lanes, start = task // lanes % plan.chunks * CHUNK
    cdef Py_ssize_t series = task // (lanes * plan.chunks) * lanes + task % lanes
    cdef Py_ssize_t stop = min(start + CHUNK, plan.slices.length)
    cdef Scan scan = plan.scan
    open_panel(&worker.reader, panel_of(&plan.slices, 1, series))
    scan.stage, scan.columns = START, LANES
    scan.states, scan.summing = States(worker.states, STATES_STRIDE), True
    plan.kernel(&scan)
    run_series(plan, worker, &scan, start, stop)
    wait_turn(&plan.turn, task)
    scan.stage, scan.columns, scan.summing = CHAIN, 1, False
    scan.carry = States(plan.carries.data + series, plan.carries.stride)
    plan.kernel(&scan)
    atomic_store(&plan.turn, task + 1)
    return run_series(plan, worker, &scan, start, stop)
