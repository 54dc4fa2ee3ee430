# A scan of one long series. A task is a chunk of it, whose segments go side by side.
from libc.string cimport memcpy

from ..core.scratch cimport ceil_divide
from ..core.turns cimport *
from .scan_lanes cimport *


cdef inline void scan_chunk(void* context, Py_ssize_t task, int number,
                            Py_ssize_t _slot) noexcept nogil:
    cdef Plan* plan = <Plan*>context
    cdef Worker* worker = &plan.workers[number]
    cdef Py_ssize_t series = task // plan.parts, start = task % plan.parts * CHUNK
    cdef Py_ssize_t band = series // plan.slices.lanes, lane = series % plan.slices.lanes
    cdef Py_ssize_t stop = min(start + CHUNK, plan.slices.length)
    cdef Py_ssize_t segments = (stop - start) // SEGMENT, panel, count
    cdef States carry = States(plan.carries.data + series, plan.carries.stride)
    cdef Scan scan = plan.scan
    cdef Patch out
    cdef int faults = 0
    open_slices(worker.reader, band, lane)
    scan.stage, scan.columns = START, WIDEST
    scan.states, scan.summing = States(worker.states, STATES_STRIDE), True
    plan.kernel(&scan)
    for panel in range(ceil_divide(segments, PANEL)):
        load_panel(plan, worker, panel, start, min(PANEL, segments - panel * PANEL))
        run_panel(plan, worker, scan, panel)

    wait_turn(&plan.turn, task)
    scan.stage, scan.columns, scan.carry, scan.summing = CHAIN, segments, carry, False
    plan.kernel(&scan)
    if start + segments * SEGMENT < stop:  # the last few values, in one lane
        scan.states.data += WIDEST - LANES
        copy_doubles(fields_of(plan, scan.states, 1), fields_of(plan, carry, 1))
        faults = run_rows(plan, worker, &scan, band, lane, 1, start + segments * SEGMENT, stop)
        copy_doubles(fields_of(plan, carry, 1), fields_of(plan, scan.states, 1))
    end_turn(&plan.turn, task)

    for panel in range(ceil_divide(segments, PANEL)):
        faults |= run_panel(plan, worker, scan, panel)
        count = min(PANEL, segments - panel * PANEL)
        out = output_at(plan, band, lane, start + panel * PANEL_VALUES)
        if plan.output.type == scan.type:
            copy_doubles(Patch(out.data, count, SEGMENT, SEGMENT * out.row_stride, out.row_stride),
                         Patch(<char*>worker.results, count, SEGMENT, 8, 8 * PANEL))
        else:
            gather(worker.line, Patch(<char*>worker.results, count, SEGMENT, 8, 8 * PANEL), 8, NULL)
            out = Patch(out.data, 1, count * SEGMENT, 0, out.row_stride)
            faults |= write_results(plan, worker, out, worker.line, 0)
    fetch_or(&plan.faults, faults)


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
            tile = read_tile(worker.reader, 1, start + done, start + count, False)
            line = plane_of(worker, &tile, plane).data
            if tile.columns < count or tile.where != NULL:
                memcpy(worker.line + done, line, 8 * tile.columns)
                hide_masked(plan, &tile, worker.line + done, 0)
                line = <char*>worker.line
            done += tile.columns
        memset(values, 0, 8 * PANEL_VALUES * (segments < PANEL))
        copy_doubles(Patch(<char*>values, SEGMENT, segments, 8 * PANEL, 8),
                     Patch(line, SEGMENT, segments, 8, 8 * SEGMENT))


cdef inline int run_panel(const Plan* plan, Worker* worker, Scan scan,
                          Py_ssize_t panel) noexcept nogil:
    scan.stage, scan.states.data = RUN, worker.states + panel * PANEL
    scan.values, scan.to_second = <char*>(worker.values + panel * PANEL_VALUES), 8 * CHUNK
    scan.rows, scan.columns, scan.stride = SEGMENT, PANEL, 8 * PANEL
    scan.results, scan.results_stride = <char*>worker.results, 8 * PANEL
    return plan.kernel(&scan)


cdef inline void scan_along(void* context, Py_ssize_t task, int number,
                            Py_ssize_t _slot) noexcept nogil:
    """As scan_chunk, for a kernel that takes a chunk as one segment."""
    cdef Plan* plan = <Plan*>context
    cdef Worker* worker = &plan.workers[number]
    cdef Py_ssize_t series = task // plan.parts, start = task % plan.parts * CHUNK
    cdef Py_ssize_t band = series // plan.slices.lanes, lane = series % plan.slices.lanes
    cdef Scan scan = plan.scan
    open_slices(worker.reader, band, lane)
    scan.stage, scan.columns, scan.states = START, LANES, States(worker.states, STATES_STRIDE)
    plan.kernel(&scan)
    run_along(plan, worker, scan, True, band, lane, start)
    wait_turn(&plan.turn, task)
    scan.stage, scan.columns = CHAIN, 1
    scan.carry = States(plan.carries.data + series, plan.carries.stride)
    plan.kernel(&scan)
    end_turn(&plan.turn, task)
    fetch_or(&plan.faults, run_along(plan, worker, scan, False, band, lane, start))


cdef inline int run_along(const Plan* plan, Worker* worker, Scan scan, bint summing,
                          Py_ssize_t band, Py_ssize_t lane, Py_ssize_t place) noexcept nogil:
    cdef Py_ssize_t stop = min(place + CHUNK, plan.slices.length)
    cdef bint direct
    cdef Patch out
    cdef Tile tile
    cdef int faults = 0
    scan.stage, scan.summing = ALONG, summing
    while place < stop:
        tile = read_tile(worker.reader, 1, place, stop, False)
        out = output_at(plan, band, lane, place)
        direct = plan.output.type == scan.type and out.row_stride == 8
        scan.values, scan.rows = tile.data, tile.columns
        scan.results = out.data if direct else <char*>worker.results
        faults |= plan.kernel(&scan)
        if not direct and not summing:
            faults |= write_results(plan, worker, Patch(out.data, 1, scan.rows, 0, out.row_stride),
                                    worker.results, 0)
        place += tile.columns
    return faults
