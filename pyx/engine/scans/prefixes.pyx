# Scans as Python calls them; see base/scan.pxd.
cimport numpy as cnp

from ...base.scan cimport *
from ..core.arrays cimport dtype_of, give_errors
from ..core.calls.launches cimport Run, launch
from ..core.jobs.threads cimport (BRIEF_VALUES, TASK_VALUES, Equip, Job, Work, job_of, run_job,
                                  watch_over, workers_for)
from ..core.kernels cimport copy_doubles, declarations
from ..core.scratch cimport Arena, Scratch, ceil_divide, even_part, take
from ..core.slices cimport TILE_VALUES, Slices, count_panels, equip_reader, lanes_nearer
from ..core.tapes.program cimport Program
from .chunks cimport scan_along, scan_chunk
from .lanes cimport (CHUNK, MANY, PANEL, PANEL_VALUES, SEGMENT, STATES_STRIDE, TILE_ROOM, WIDEST,
                     Plan, Worker, fields_of, scan_lanes)
from .opening cimport open_scan

import numpy

cnp.import_array()


def scan_fields(str name):
    return declarations["scans", name]["fields"]


cdef void start_carries(const Plan* plan, Py_ssize_t count) noexcept nogil:
    cdef double[MAX_SCAN_FIELDS * LANES] first
    cdef Scan scan = plan.scan
    scan.stage, scan.states, scan.columns = START, States(&first[0], LANES), LANES
    plan.kernel(&scan)
    copy_doubles(fields_of(plan, plan.carries, count),
                 Patch(<char*>first, plan.fields, count, 8 * LANES, 0))


def scan_series(Program program not None, tuple arrays not None, int kept, how,
                cnp.ndarray absent not None, cnp.ndarray out not None, cnp.ndarray carries,
                bint resumes):
    """`out` has the kept axes, and one for all the others.

    `carries` is None, or is given the state of each series at its end. If the scan `resumes`, it
    starts from those.
    """
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef const Slices* slices = &plan.slices
    open_scan(plan, program, arrays, kept, how, absent, out, False)
    cdef Py_ssize_t series = slices.bands * slices.lanes
    cdef dict declared = declarations["scans", how.kernel]
    plan.along = (0 < declared.get("along", 0) <= slices.length
                  and (slices.lanes < MANY or lanes_nearer(slices) < 0))
    plan.exact = declared.get("exact", False)
    if carries is not None:
        if (carries.dtype != dtype_of(FLOAT64) or not cnp.PyArray_ISCARRAY(carries)
                or numpy.shape(carries) != (plan.fields, series)):
            raise ValueError(f"expected {series} states of {plan.fields} fields")
        plan.carries = States(<double*>carries.data, series)
        if series and not resumes:
            start_carries(plan, series)
    if series * slices.length == 0:
        return
    if carries is None:
        launch(<Run>run_plan, own, plan.slices.inputs, arrays, &plan.output, (out,), program)
    else:
        run_plan(plan)


cdef int run_plan(Plan* plan) except -1:
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t series = slices.bands * slices.lanes
    cdef bint chunked = (slices.lanes < MANY
                         and slices.length >= (CHUNK if plan.along else 2 * SEGMENT))
    if plan.along and plan.exact and workers_for(2) == 1:
        chunked = False  # which spares the run that sums each chunk up
    cdef Scratch carries
    if chunked and plan.carries.data == NULL:
        carries = Scratch(8 * plan.fields * series)
        plan.carries = States(<double*>carries.data, series)
        start_carries(plan, series)
    cdef Job job
    if chunked:
        plan.chunks = ceil_divide(slices.length, CHUNK)
        job = job_of(plan, <Work>scan_chunk, series * plan.chunks, 1, <Equip>equip, sizeof(Worker))
        if plan.along:
            job.work = <Work>scan_along
    else:
        plan.lanes = panel_lanes(plan)
        job = job_of(plan, <Work>scan_lanes, count_panels(slices, plan.lanes),
                     ceil_divide(TASK_VALUES // 2, plan.lanes * slices.length), <Equip>equip,
                     sizeof(Worker))
    if series * slices.length < BRIEF_VALUES:
        job.brief, job.workers = True, 1
    elif not chunked:
        plan.watch = watch_over(&job)
    return give_errors("accumulate", run_job(&job))


cdef Py_ssize_t panel_lanes(const Plan* plan) noexcept:
    cdef const Slices* slices = &plan.slices
    if not plan.along:
        return even_part(slices.lanes, most_lanes(slices), 8)
    return slices.lanes if lanes_nearer(slices) > 0 else max(TILE_VALUES // slices.length, 1)


cdef Py_ssize_t most_lanes(const Slices* slices) noexcept:
    if lanes_nearer(slices) >= 0:
        return WIDEST
    return max(min(PANEL_VALUES // slices.length, WIDEST) & -PANEL, PANEL)  # tiles are transposed


cdef void equip(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    equip_reader(&worker.reader, &plan.slices, arena)
    worker.states = <double*>take(arena, 8 * plan.fields * STATES_STRIDE)
    worker.values = <double*>take(arena, 8 * plan.planes * CHUNK if plan.chunks else 0)
    worker.padded = <double*>take(arena, 8 * plan.planes * TILE_ROOM)
    worker.line = <double*>take(arena, 8 * PANEL_VALUES)
    worker.results = <double*>take(arena, 8 * TILE_ROOM)
    worker.buffer = <char*>take(arena, 8 * TILE_ROOM)
