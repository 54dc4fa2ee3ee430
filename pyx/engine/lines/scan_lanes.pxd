# A scan of many series side by side, each in a lane.
from libc.string cimport memset

from ...base.machine cimport fetch_or
from ...base.scan cimport *
from ..core.arrays cimport Strided, take_faults
from ..core.copying cimport *
from ..core.slices cimport *
from ..core.threads cimport *

cdef enum:
    MANY = 8  # series
    WIDEST = 512  # lanes
    STATES_STRIDE = WIDEST + 8
    SEGMENT = 128  # values
    PANEL = 16  # segments that are run together
    PANEL_VALUES = PANEL * SEGMENT
    CHUNK_PANELS = 16
    CHUNK = CHUNK_PANELS * PANEL_VALUES
    TILE_ROOM = LANES * TILE_VALUES  # which a tile of one column fills, once it is padded

cdef struct Plan:
    Slices slices
    Strided output
    Scanner kernel
    Scan scan
    int fields, planes
    double absent  # what stands for a masked value
    States carries  # of each series
    Py_ssize_t lanes, batch  # of a panel of series, and panels in a task
    Py_ssize_t parts  # panels in a band, or chunks in a series
    Py_ssize_t turn, faults
    Watch watch
    Worker* workers

cdef struct Worker:
    Reader* reader
    double* states
    double* values  # each plane has room for a chunk
    double* padded  # likewise, for a tile
    double* line  # a panel
    double* results
    char* buffer


cdef inline Patch fields_of(const Plan* plan, States states, Py_ssize_t count) noexcept nogil:
    return Patch(<char*>states.data, plan.fields, count, 8 * states.stride, 8)


cdef inline Patch plane_of(const Worker* worker, const Tile* tile, int plane) noexcept nogil:
    cdef const View* view = &worker.reader.stored[worker.reader.slices.weights if plane else 0]
    return Patch(view.data, tile.rows, tile.columns, view.stride, 8)


cdef inline void hide_masked(const Plan* plan, const Tile* tile, double* values,
                             Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t row, i
    for row in range(0 if tile.where == NULL else tile.rows):
        for i in range(tile.columns):
            values[row * pitch + i] = (values[row * pitch + i]
                                       if tile.where[row * tile.where_stride + i] else plan.absent)


cdef inline Patch output_at(const Plan* plan, Py_ssize_t band, Py_ssize_t lane,
                            Py_ssize_t place) noexcept nogil:
    """With a row for each place. The caller adds the size."""
    cdef const Py_ssize_t* strides = &plan.output.strides[0]
    cdef int kept = plan.slices.kept
    return Patch(plan.output.data + offset_of(&plan.slices, strides, band, lane)
                 + place * strides[kept], 0, 0, strides[kept], strides[kept - 1])


cdef inline int run_rows(Plan* plan, Worker* worker, Scan* scan, Py_ssize_t band, Py_ssize_t lane,
                         Py_ssize_t lanes, Py_ssize_t place, Py_ssize_t stop) noexcept nogil:
    """Of the open series, one in each lane, whose states are the scan's. Returns the faults."""
    cdef Py_ssize_t padded = round_up(lanes, LANES)
    cdef bint direct
    cdef Patch out
    cdef Tile tile
    cdef int faults = 0, plane
    scan.stage, scan.columns = RUN, padded
    while place < stop and not (plan.watch.caller and interrupted(&plan.watch)):
        tile = read_tile(worker.reader, lanes, place, stop, True)
        scan.values, scan.rows, scan.stride = tile.data, tile.rows, tile.stride
        if padded > lanes or tile.where != NULL or plan.planes > 1:
            scan.values, scan.stride = <char*>worker.padded, 8 * padded
            scan.to_second = 8 * TILE_ROOM
            for plane in range(plan.planes):
                if padded > lanes:
                    memset(worker.padded + plane * TILE_ROOM, 0, 8 * padded * tile.rows)
                copy_doubles(Patch(<char*>(worker.padded + plane * TILE_ROOM), tile.rows, lanes,
                                   8 * padded, 8), plane_of(worker, &tile, plane))
            hide_masked(plan, &tile, worker.padded, padded)
        out = output_at(plan, band, lane, place)
        out.rows, out.columns = tile.rows, lanes
        direct = plan.output.type == scan.type and out.column_stride == 8 and padded == lanes
        scan.results = out.data if direct else <char*>worker.results
        scan.results_stride = out.row_stride if direct else 8 * padded
        faults |= plan.kernel(scan)
        if not direct:
            faults |= write_results(plan, worker, out, worker.results, padded)
        place += tile.rows
    return faults


cdef inline int write_results(const Plan* plan, Worker* worker, Patch out, const double* results,
                              Py_ssize_t pitch) noexcept nogil:
    take_faults()
    write_patch(out, plan.output.type, results, pitch, plan.scan.type, worker.buffer)
    return take_faults() & OVERFLOW


cdef inline void scan_lanes(void* context, Py_ssize_t task, int number,
                            Py_ssize_t _slot) noexcept nogil:
    cdef Plan* plan = <Plan*>context
    cdef const Slices* slices = &plan.slices
    cdef Worker* worker = &plan.workers[number]
    cdef Py_ssize_t panel, band, lane, lanes
    cdef Scan scan = plan.scan
    cdef Patch carries
    cdef int faults = 0
    scan.states = States(worker.states, STATES_STRIDE)
    for panel in range(task * plan.batch, min((task + 1) * plan.batch, slices.bands * plan.parts)):
        band, lane = panel // plan.parts, panel % plan.parts * plan.lanes
        lanes = min(plan.lanes, slices.lanes - lane)
        scan.stage, scan.columns = START, round_up(lanes, LANES)
        plan.kernel(&scan)
        carries = fields_of(plan, plan.carries, lanes)
        if plan.carries.data != NULL:
            carries.data += 8 * (band * slices.lanes + lane)
            copy_doubles(fields_of(plan, scan.states, lanes), carries)
        open_slices(worker.reader, band, lane)
        faults |= run_rows(plan, worker, &scan, band, lane, lanes, 0, slices.length)
        if plan.carries.data != NULL:
            copy_doubles(carries, fields_of(plan, scan.states, lanes))
    fetch_or(&plan.faults, faults)
