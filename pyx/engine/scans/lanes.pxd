# A scan of many series side by side, each in a lane.
from ...base.scan cimport *
from ...base.simd.vectors cimport bits_double, double_bits
from ..core.arrays cimport Strided, take_faults
from ..core.kernels cimport copy_doubles, memory
from ..core.scratch cimport round_up
from ..core.slices cimport (TILE_VALUES, Panel, Reader, Slices, open_panel, panel_of, read_tile,
                            results_of, write_patch)
from ..core.tapes.tape cimport View

cdef enum:
    MANY = 8  # series
    LONG_ROW = 64  # results, which are cast straight into their places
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
    bint along  # each series is a row of a tile, and not a column
    bint exact  # the kernel does not round, so where a series is cut does not matter
    double absent  # what stands for a masked value
    States carries  # of each series
    Py_ssize_t lanes  # of a panel of series
    Py_ssize_t chunks  # in a series, if it is cut into those
    Py_ssize_t turn
    Watch* watch

cdef struct Worker:
    Reader reader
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
    """By their bits, since a branch would often be mispredicted."""
    cdef Py_ssize_t columns = tile.columns, row, i
    cdef uint64_t absent = double_bits(plan.absent), hidden
    cdef const unsigned char* where
    cdef double* line
    for row in range(0 if tile.where == NULL else tile.rows):
        line = values + row * pitch
        where = tile.where + row * tile.where_stride
        for i in range(columns):
            hidden = -<uint64_t>(where[i] == 0)
            line[i] = bits_double(double_bits(line[i]) & ~hidden | absent & hidden)


cdef inline void pad_tile(const Plan* plan, const Worker* worker, const Tile* tile, double* padded,
                          Py_ssize_t pitch) noexcept nogil:
    """Copies each plane, a TILE_ROOM apart, to rows that are filled up with zeros."""
    cdef int plane
    for plane in range(plan.planes):
        if pitch > tile.columns:
            memset(padded + plane * TILE_ROOM, 0, 8 * pitch * tile.rows)
        copy_doubles(Patch(<char*>(padded + plane * TILE_ROOM), tile.rows, tile.columns, 8 * pitch,
                           8), plane_of(worker, tile, plane))
    hide_masked(plan, tile, padded, pitch)


cdef inline Patch output_at(const Plan* plan, const Worker* worker, Py_ssize_t place,
                            Py_ssize_t places) noexcept nogil:
    return results_of(&plan.slices, &plan.output, worker.reader.panel, place, places)


cdef inline Lookahead* next_rows(const Plan* plan, const Worker* worker,
                                 Lookahead* ahead) noexcept nogil:
    """Those after the last tile of values, if the CPU cannot foresee them; or else NULL.

    Along a series that is cut into chunks, it is the same tile of the next chunk.
    """
    cdef Patch last = worker.reader.patches[0]
    ahead.along = last.data + last.rows * last.row_stride
    ahead.along_stride, ahead.along_size = last.row_stride, size_of(plan.slices.inputs[0].type)
    if plan.along:
        ahead.along = last.data + CHUNK * last.column_stride if plan.chunks else NULL
    return ahead if last.column_stride == ahead.along_size and ahead.along != NULL else NULL


cdef inline int run_series(const Plan* plan, Worker* worker, Scan* scan, Py_ssize_t place,
                           Py_ssize_t stop) noexcept nogil:
    """Some places of the open series, whose states are the scan's. Returns the faults."""
    cdef Lookahead ahead
    cdef bint direct
    cdef Patch out
    cdef Tile tile
    cdef int faults = 0
    scan.stage = ALONG if plan.along else RUN
    while place < stop and not interrupted(plan.watch):
        tile = read_tile(&worker.reader, place, stop, not plan.along)
        scan.values, scan.rows, scan.stride = tile.data, tile.rows, tile.stride
        scan.columns = tile.columns if plan.along else round_up(tile.columns, LANES)
        if scan.columns > tile.columns or tile.where != NULL or plan.planes > 1:
            scan.values, scan.stride = <char*>worker.padded, 8 * scan.columns
            scan.to_second = 8 * TILE_ROOM
            pad_tile(plan, worker, &tile, worker.padded, scan.columns)
        out = output_at(plan, worker, place, tile.columns if plan.along else tile.rows)
        place += out.rows
        if plan.along:
            out = flipped(out)
        direct = (plan.output.type == scan.type and out.column_stride == 8
                  and scan.columns == tile.columns)
        scan.results = out.data if direct else <char*>worker.results
        scan.results_stride = out.row_stride if direct else 8 * scan.columns
        scan.ahead = next_rows(plan, worker, &ahead) if place < stop else NULL
        faults |= plan.kernel(scan)
        if not (direct or scan.summing):
            faults |= write_results(plan, worker, out, worker.results, scan.columns)
    return faults


cdef inline int write_results(const Plan* plan, Worker* worker, Patch out, const double* results,
                              Py_ssize_t pitch) noexcept nogil:
    cdef Type type = plan.output.type
    cdef Py_ssize_t row
    take_faults()
    if out.column_stride == size_of(type) and out.columns >= LONG_ROW:
        for row in range(out.rows):
            memory.cast(out.data + row * out.row_stride, type, <char*>(results + row * pitch),
                        plan.scan.type, out.columns)
    else:
        write_patch(out, type, results, pitch, plan.scan.type, worker.buffer)
    return take_faults() & OVERFLOW


cdef inline int scan_lanes(Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    cdef Panel panel = panel_of(&plan.slices, plan.lanes, unit)
    cdef Patch carries = fields_of(plan, plan.carries, panel.lanes)
    cdef Scan scan = plan.scan
    scan.stage, scan.states = START, States(worker.states, STATES_STRIDE)
    scan.columns = round_up(panel.lanes, LANES)
    plan.kernel(&scan)
    if plan.carries.data != NULL:
        carries.data += 8 * (panel.band * plan.slices.lanes + panel.lane)
        copy_doubles(fields_of(plan, scan.states, panel.lanes), carries)
    open_panel(&worker.reader, panel)
    cdef int faults = run_series(plan, worker, &scan, 0, plan.slices.length)
    if plan.carries.data != NULL:
        copy_doubles(carries, fields_of(plan, scan.states, panel.lanes))
    return faults
