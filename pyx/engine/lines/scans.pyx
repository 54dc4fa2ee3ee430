# Scans as Python calls them; see base/scan.pxd.
cimport numpy as cnp
from libc.stdlib cimport llabs

from ..core.arrays cimport check_output, dtype_of, known_type, read_strided
from ..core.kernels cimport find_scan
from ..core.scratch cimport Scratch, even_part, take
from .scan_chunks cimport *

import numpy

cnp.import_array()


def scan_fields(str name):
    return find_scan(name)["fields"]


cdef Scratch open_scan(how, dtype):
    """See ndreduce._run.scanning."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef dict declared = find_scan(how.kernel)
    memset(plan, 0, sizeof(Plan))
    plan.kernel, plan.fields = <Scanner>unwrap(declared["kernel"]), declared["fields"]
    plan.planes = declared.get("planes", 1)
    plan.scan.statistic = declared["statistics"][how.statistic]
    plan.scan.type, plan.scan.skipna = known_type(dtype), how.skipna
    (plan.scan.decay.alpha, plan.scan.decay.adjust, plan.scan.decay.ignore_gaps,
     plan.scan.decay.biased, plan.scan.decay.min_count) = how.decay
    return own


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
    """`out` has the kept axes, and one for all the others. Returns the faults.

    `carries` is None, or is given the state of each series at its end. If the scan `resumes`, it
    starts from those.
    """
    cdef Scratch own = open_scan(how, absent.dtype)
    cdef Plan* plan = <Plan*>own.data
    cdef const Slices* slices = &plan.slices
    read_slices(&plan.slices, program, arrays, kept)
    if (slices.type != plan.scan.type or absent.nbytes != 8 or among(slices.type, COMPLEXES)
            or (plan.planes == 2) != (slices.weights >= 0)):
        raise TypeError("the program does not go with the scan")
    memcpy(&plan.absent, absent.data, 8)
    read_strided(&plan.output, out)
    check_output(out)
    if (numpy.shape(out) != (*arrays[0].shape[:kept], slices.length)
            or not among(plan.output.type, REALS)):
        raise ValueError("the results do not go with the arrays")
    cdef Py_ssize_t series = slices.bands * slices.lanes
    cdef bint chunked = slices.lanes < MANY and slices.length >= 2 * SEGMENT
    if carries is None and chunked:
        carries, resumes = numpy.empty((plan.fields, series), float), False
    if carries is not None:
        if (carries.dtype != dtype_of(FLOAT64) or not cnp.PyArray_ISCARRAY(carries)
                or numpy.shape(carries) != (plan.fields, series)):
            raise ValueError(f"expected {series} states of {plan.fields} fields")
        plan.carries = States(<double*>carries.data, series)
        if series and not resumes:
            start_carries(plan, series)
    if series * slices.length == 0:
        return 0
    cdef Job job = Job(plan, scan_chunk, NULL, 0, 1, 1, series * slices.length < BRIEF_VALUES, NULL)
    if chunked:
        plan.parts = ceil_divide(slices.length, CHUNK)
        job.tasks = series * plan.parts
        if find_scan(how.kernel).get("along") and slices.mask < 0:
            job.work = scan_along
    else:
        plan_lanes(plan)
        job.work, job.tasks = scan_lanes, ceil_divide(slices.bands * plan.parts, plan.batch)
        job.watch = NULL if job.brief else &plan.watch
    job.workers = 1 if job.brief else workers_for(job.tasks)
    cdef Scratch scratch = Scratch(take_workers(plan, NULL, job.workers, chunked))
    take_workers(plan, scratch.data, job.workers, chunked)
    run_job(&job)
    return plan.faults


cdef void plan_lanes(Plan* plan) noexcept:
    cdef const Slices* slices = &plan.slices
    cdef const Py_ssize_t* strides = &slices.inputs[0].strides[0]
    cdef Py_ssize_t most = WIDEST
    if llabs(strides[slices.ndim - 1]) < llabs(strides[slices.kept - 1]):  # tiles are transposed
        most = max(min(PANEL_VALUES // slices.length, WIDEST) & -PANEL, PANEL)
    plan.lanes = even_part(slices.lanes, most, 8)
    plan.parts = ceil_divide(slices.lanes, plan.lanes)
    plan.batch = ceil_divide(TASK_VALUES // 2, plan.lanes * slices.length)


cdef Py_ssize_t take_workers(Plan* plan, char* memory, int count, bint chunked) noexcept:
    """Returns the size that they take."""
    cdef char* start = memory
    cdef Worker worker
    cdef int number
    plan.workers = <Worker*>take(&memory, count * sizeof(Worker))
    for number in range(count):
        worker.reader = take_reader(&memory, &plan.slices, start != NULL)
        worker.states = <double*>take(&memory, 8 * plan.fields * STATES_STRIDE)
        worker.values = <double*>take(&memory, 8 * plan.planes * CHUNK * chunked)
        worker.padded = <double*>take(&memory, 8 * plan.planes * TILE_ROOM)
        worker.line = <double*>take(&memory, 8 * PANEL_VALUES)
        worker.results = <double*>take(&memory, 8 * TILE_ROOM)
        worker.buffer = <char*>take(&memory, 8 * TILE_ROOM)
        if start != NULL:
            plan.workers[number] = worker
    return <size_t>memory - <size_t>start
