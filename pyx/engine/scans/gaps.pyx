# Kernels that bridge gaps; see base/scan.pxd. A task is a chunk of a panel of series.
#
# Each tile is written with its outer gaps still open. One of those is written again once the value
# after it has been seen: at once within a chunk, and between chunks in their order.
cimport numpy as cnp

from ...base.machine cimport atomic_load, atomic_store, sched_yield
from ...base.scan cimport *
from ..core.arrays cimport known_type
from ..core.calls.launches cimport Run, launch
from ..core.jobs.threads cimport (BRIEF_VALUES, TASK_VALUES, Equip, Job, Work, job_of, run_job,
                                  watch_over)
from ..core.scratch cimport Arena, Scratch, ceil_divide, take
from ..core.slices cimport (TILE_VALUES, Slices, count_panels, equip_reader, lanes_nearer,
                            open_panel, panel_of)
from ..core.tapes.program cimport Program
from .lanes cimport Plan, Worker, output_at, run_series, write_results
from .opening cimport open_scan

import numpy

cnp.import_array()

cdef enum:
    MOST_SERIES = 256  # of a panel
    NEAR_SERIES = 32  # the fewest, where they lie side by side

cdef struct GapPlan:
    Plan common
    Py_ssize_t chunk  # its places
    Ends[MOST_SERIES] earlier  # of the chunks that have had their turn

cdef struct GapWorker:
    Ends[MOST_SERIES] of_tile, of_chunk
    Worker common


def bridge_gaps(Program program not None, tuple arrays not None, int kept, how,
                cnp.ndarray absent not None, cnp.ndarray out not None, cnp.ndarray x):
    """As scan_series. `x` is None, or the ascending coordinate of each place."""
    cdef Scratch own = Scratch(sizeof(GapPlan))
    cdef GapPlan* plan = <GapPlan*>own.data
    cdef Plan* common = &plan.common
    cdef const Slices* slices = &common.slices
    open_scan(common, program, arrays, kept, how, absent, out, True)
    if slices.ndim != kept + 1:
        raise ValueError("a series must lie along one axis")
    if x is not None:
        if (numpy.shape(x) != (slices.length,) or not cnp.PyArray_ISCARRAY_RO(x)
                or x.dtype not in ("f8", "i8", "u8")):
            raise TypeError("x must be contiguous numbers of 64 bits, with one for each value")
        common.scan.bridging.x = <uint64_t*>x.data
        common.scan.bridging.x_is_real = known_type(x.descr) == FLOAT64
    if out.size == 0:
        return 0
    return launch(<Run>run_plan, own, common.slices.inputs, arrays, &common.output, (out,),
                  (program, x))


cdef int run_plan(GapPlan* plan) except -1:
    cdef Plan* common = &plan.common
    cdef const Slices* slices = &common.slices
    common.along = True
    common.lanes = min(max(TILE_VALUES // slices.length,
                           NEAR_SERIES if lanes_nearer(slices) > 0 else 1),
                       MOST_SERIES, slices.lanes)
    plan.chunk = min(TASK_VALUES // common.lanes, slices.length)
    common.chunks = ceil_divide(slices.length, plan.chunk)
    cdef Job job = job_of(plan, <Work>bridge_chunk,
                          count_panels(slices, common.lanes) * common.chunks,
                          TASK_VALUES // (common.lanes * plan.chunk), <Equip>equip,
                          sizeof(GapWorker))
    if slices.bands * slices.lanes * slices.length < BRIEF_VALUES:
        job.brief, job.workers = True, 1
    elif common.chunks > 1:
        common.watch = watch_over(&job)
    return run_job(&job)


cdef void equip(const GapPlan* plan, GapWorker* worker, Arena* arena) noexcept nogil:
    equip_reader(&worker.common.reader, &plan.common.slices, arena)
    worker.common.padded = <double*>take(arena, 8 * TILE_VALUES)
    worker.common.results = <double*>take(arena, 8 * TILE_VALUES)
    worker.common.buffer = <char*>take(arena, 8 * TILE_VALUES)


cdef int bridge_chunk(GapPlan* plan, GapWorker* worker, Py_ssize_t task, void* _) noexcept nogil:
    cdef Plan* common = &plan.common
    cdef Py_ssize_t chunk = task % common.chunks, place = chunk * plan.chunk
    cdef Py_ssize_t stop = min(place + plan.chunk, common.slices.length), lanes, lane
    cdef Ends* ends = worker.of_chunk
    cdef End nothing = End(0, -1)
    cdef Scan scan = common.scan
    open_panel(&worker.common.reader, panel_of(&common.slices, common.lanes, task // common.chunks))
    lanes, scan.bridging.ends = worker.common.reader.panel.lanes, worker.of_tile
    for lane in range(lanes):
        ends[lane].first = ends[lane].last = nothing
    while place < stop:
        scan.bridging.place, place = place, min(place + TILE_VALUES // lanes, stop)
        run_series(common, &worker.common, &scan, scan.bridging.place, place)
        if interrupted(common.watch):
            return 0
        join(common, &worker.common, ends, worker.of_tile)

    if common.chunks > 1:
        while atomic_load(&common.turn) != task:
            if interrupted(common.watch):
                return 0
            sched_yield()
        ends = plan.earlier
        if chunk:
            join(common, &worker.common, ends, worker.of_chunk)
        else:
            memcpy(ends, worker.of_chunk, lanes * sizeof(Ends))
    for lane in range(lanes if scan.reach.outside and stop == common.slices.length else 0):
        if ends[lane].first.place >= 0:
            bridge(common, &worker.common, lane, nothing, ends[lane].first)
            bridge(common, &worker.common, lane, ends[lane].last, nothing)
    if common.chunks > 1:
        atomic_store(&common.turn, task + 1)
    return 0


cdef void join(const Plan* plan, Worker* worker, Ends* ends, const Ends* later) noexcept nogil:
    """Extends the ends of each open series over its next places, and bridges the gap between."""
    cdef Py_ssize_t lane
    for lane in range(worker.reader.panel.lanes):
        if later[lane].first.place < 0:
            continue
        if ends[lane].first.place < 0:
            ends[lane].first = later[lane].first
        else:
            bridge(plan, worker, lane, ends[lane].last, later[lane].first)
        ends[lane].last = later[lane].last


cdef void bridge(const Plan* plan, Worker* worker, Py_ssize_t lane, End before,
                 End after) noexcept nogil:
    cdef Py_ssize_t place = before.place + 1
    cdef Py_ssize_t stop = plan.slices.length if after.place < 0 else after.place
    cdef Scan scan
    cdef Patch out
    cdef Ends sides
    sides.first, sides.last = before, after
    while place < stop and not interrupted(plan.watch):
        scan = plan.scan
        scan.stage, scan.bridging.ends, scan.bridging.place = BRIDGE, &sides, place
        scan.columns, scan.results = min(stop - place, TILE_VALUES), <char*>worker.results
        plan.kernel(&scan)
        out = flipped(output_at(plan, worker, place, scan.columns))
        out.data, out.rows = out.data + lane * out.row_stride, 1
        write_results(plan, worker, out, worker.results, 0)
        place += scan.columns
