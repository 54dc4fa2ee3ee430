# A histogram of each slice. A long slice is cut into stretches, whose totals are added in order.
cimport numpy as cnp
from libc.math cimport fabs, isfinite
from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport llabs
from libc.string cimport memset

from ...base.bins cimport *
from ..core.arrays cimport Strided, check_output, read_strided
from ..core.copying cimport copy_doubles
from ..core.kernels cimport find_function
from ..core.scratch cimport Scratch, ceil_divide, take
from ..core.slices cimport *
from ..core.threads cimport *
from .touching cimport PAGE, touch

import numpy

cnp.import_array()

cdef enum:
    LANE_BYTES = 1 << 18  # of the totals of neighbouring slices
    STEP = 1024  # values that are located at once

# A weight, with its rounding errors; or else a count, in the place of the first.
cdef struct Total:
    double high, low

cdef struct Worker:
    Reader* reader
    int32_t* found

cdef struct Plan:
    Slices slices
    Strided output
    Bins bins
    Locate locate
    int32_t[256] of_bytes  # the bin of each
    Py_ssize_t lanes, panels, batch  # slices at once; such panels in a band, and in a task
    Py_ssize_t stretch, stretches
    Total* slots  # each has bins.count + 1 for each lane; the sums of stretches follow them
    Py_ssize_t sums
    Worker* workers
    Watch watch  # a stretch grows with the number of bins

# Some values whose bins are wanted.
cdef struct Search:
    Bins bins
    Locate locate
    const double* values
    int32_t* codes
    Py_ssize_t count


cdef int read_bins(Bins* bins, cnp.ndarray edges, bint right) except -1:
    if (edges.dtype != numpy.float64 or edges.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(edges)
            or not 2 <= len(edges) < 2 ** 31):
        raise ValueError("the edges must be a contiguous array of two or more float64")
    cdef const double* at = <double*>edges.data
    cdef Py_ssize_t count = len(edges) - 1, i
    cdef double scale = count / (at[count] - at[0]), slack = 0
    for i in range(count):
        if not at[i] <= at[i + 1]:
            raise ValueError("the edges must not decrease")
        slack = max(slack, fabs((at[i + 1] - at[0]) * scale - (i + 1)))
    bins[0] = Bins(at, count, scale, slack + 1e-6 if isfinite(scale) and scale > 0 else 1, right)
    return 0


def find_bins(cnp.ndarray values not None, cnp.ndarray edges not None, bint right):
    """The bin of each value, or -1."""
    cdef Search search
    search.locate = <Locate>find_function("locate")
    read_bins(&search.bins, edges, right)
    if values.dtype != numpy.float64 or values.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(values):
        raise TypeError("the values must be a contiguous array of float64")
    cdef cnp.ndarray codes = numpy.empty(len(values), numpy.int32)
    search.values, search.count = <double*>values.data, len(values)
    search.codes = <int32_t*>codes.data
    cdef Job job = Job(&search, find_stretch, NULL, ceil_divide(search.count, WATCHED_STEPS), 1, 1,
                       False, NULL)
    run_job(&job)
    return codes


cdef void find_stretch(void* context, Py_ssize_t task, int _number,
                       Py_ssize_t _slot) noexcept nogil:
    cdef const Search* search = <Search*>context
    cdef Py_ssize_t first = task * WATCHED_STEPS, outside = search.bins.count, i
    cdef Py_ssize_t count = min(WATCHED_STEPS, search.count - first)
    cdef int32_t* out = search.codes + first
    search.locate(out, search.values + first, count, &search.bins)
    for i in range(count):
        out[i] = -1 if out[i] == outside else out[i]


def count_bins(Program program not None, tuple arrays not None, int kept,
               cnp.ndarray edges not None, cnp.ndarray out not None):
    """`out` has an axis for the bins, and then the kept ones."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef const Slices* slices = &plan.slices
    cdef cnp.ndarray every_byte = numpy.arange(256.0)
    read_slices(&plan.slices, program, arrays, kept)
    read_bins(&plan.bins, edges, False)
    read_strided(&plan.output, out)
    check_output(out)
    if numpy.shape(out) != (plan.bins.count, *arrays[0].shape[:kept]):
        raise ValueError("the results do not go with the arrays")
    if (slices.type not in (FLOAT64, UINT8)
            or plan.output.type != (INT64 if slices.weights < 0 else FLOAT64)):
        raise TypeError("there is no histogram of these types")
    if out.size == 0:
        return
    plan.locate = <Locate>find_function("locate")
    plan.locate(plan.of_bytes, <double*>every_byte.data, 256, &plan.bins)
    cdef Job job = plan_tasks(plan)
    cdef Scratch scratch = Scratch(take_workers(plan, NULL, &job))
    take_workers(plan, scratch.data, &job)
    run_job(&job)


cdef Job plan_tasks(Plan* plan) noexcept:
    cdef const Slices* slices = &plan.slices
    cdef const Py_ssize_t* strides = &slices.inputs[0].strides[0]
    cdef Py_ssize_t bins = plan.bins.count + 1
    cdef Job job = Job(plan, count_panels, NULL, 0, 1, 1, False, &plan.watch)
    plan.lanes = 1
    if llabs(strides[slices.kept - 1]) < llabs(strides[slices.ndim - 1]):
        plan.lanes = min(max(LANE_BYTES // (bins * <Py_ssize_t>sizeof(Total)), 1), 16, slices.lanes)
    plan.panels = ceil_divide(slices.lanes, plan.lanes)
    plan.stretch = max(2 * TASK_VALUES // plan.lanes, 16 * bins)
    plan.stretches = max(ceil_divide(slices.length, plan.stretch), 1)
    plan.batch = 1 if plan.stretches > 1 else ceil_divide(TASK_VALUES,
                                                          plan.lanes * (slices.length + bins))
    job.tasks = ceil_divide(slices.bands * plan.panels * plan.stretches, plan.batch)
    job.slots = job.workers = workers_for(job.tasks)
    if plan.stretches > 1:
        job.collect, job.slots = add_stretch, job.workers * (1 + 3 * (bins < 1 << 14))
    return job


cdef Py_ssize_t take_workers(Plan* plan, char* memory, const Job* job) noexcept:
    """Returns the size that they take."""
    cdef char* start = memory
    cdef Worker worker
    cdef int number
    plan.workers, plan.sums = <Worker*>take(&memory, job.workers * sizeof(Worker)), job.slots
    plan.slots = <Total*>take(&memory, (job.slots + (plan.stretches > 1)) * plan.lanes
                              * (plan.bins.count + 1) * sizeof(Total))
    for number in range(job.workers):
        worker.reader = take_reader(&memory, &plan.slices, start != NULL)
        worker.found = <int32_t*>take(&memory, STEP * sizeof(int32_t))
        if start != NULL:
            plan.workers[number] = worker
    return <size_t>memory - <size_t>start


cdef inline Total* totals_in(const Plan* plan, Py_ssize_t slot) noexcept nogil:
    return plan.slots + slot * plan.lanes * (plan.bins.count + 1)


cdef inline int64_t* count_in(Total* total) noexcept nogil:
    return <int64_t*>total


cdef inline void add_to(Total* total, double x) noexcept nogil:
    """Knuth's two-sum."""
    cdef double high = total.high + x, added = high - total.high
    total.low += (total.high - (high - added)) + (x - added)
    total.high = high


cdef void count_panels(void* context, Py_ssize_t task, int number, Py_ssize_t slot) noexcept nogil:
    cdef Plan* plan = <Plan*>context
    cdef const Slices* slices = &plan.slices
    cdef Worker* worker = &plan.workers[number]
    cdef Total* totals = totals_in(plan, slot if plan.stretches > 1 else number)
    cdef Py_ssize_t units = slices.bands * plan.panels * plan.stretches, bins = plan.bins.count + 1
    cdef Py_ssize_t unit, panel, lane, lanes, place, stop, row
    cdef Tile tile
    for unit in range(task * plan.batch, min((task + 1) * plan.batch, units)):
        panel, place = unit // plan.stretches, unit % plan.stretches * plan.stretch
        lane, stop = panel % plan.panels * plan.lanes, min(place + plan.stretch, slices.length)
        lanes = min(plan.lanes, slices.lanes - lane)
        if not touch(totals, plan.lanes * bins * sizeof(Total), PAGE, &plan.watch):
            return
        memset(totals, 0, plan.lanes * bins * sizeof(Total))
        open_slices(worker.reader, panel // plan.panels, lane)
        while place < stop:
            tile = read_tile(worker.reader, lanes, place, min(place + STEP, stop), False)
            for row in range(lanes):
                count_row(plan, row_of(tile, row), weights_of(worker.reader, row), worker.found,
                          totals + row * bins)
            place += tile.columns
            if plan.bins.count > STEP and interrupted(&plan.watch):  # or else the task is short
                return
        if plan.stretches == 1:
            write_totals(plan, totals, panel)


cdef inline void count_row(const Plan* plan, Tile row, const double* weights, int32_t* found,
                           Total* totals) noexcept nogil:
    cdef const uint8_t* small = <const uint8_t*>row.data
    cdef Py_ssize_t i
    if row.type == UINT8 and row.where == NULL and weights == NULL:
        for i in range(row.columns):
            count_in(totals + plan.of_bytes[small[i]])[0] += 1
        return
    if row.type == FLOAT64:
        plan.locate(found, <const double*>row.data, row.columns, &plan.bins)
    if row.type == UINT8:
        for i in range(row.columns):
            found[i] = plan.of_bytes[small[i]]
    if row.where != NULL:
        for i in range(row.columns):
            found[i] = found[i] if row.where[i] else plan.bins.count
    if weights == NULL:
        for i in range(row.columns):
            count_in(totals + found[i])[0] += 1
    if weights != NULL:
        for i in range(row.columns):
            add_to(totals + found[i], weights[i])


cdef Py_ssize_t add_stretch(void* context, Py_ssize_t task, Py_ssize_t slot) noexcept nogil:
    cdef const Plan* plan = <Plan*>context
    cdef Total* sums = totals_in(plan, plan.sums)
    cdef Total* totals = totals_in(plan, slot)
    cdef Py_ssize_t count = plan.lanes * (plan.bins.count + 1), i
    if task % plan.stretches == 0:
        memset(sums, 0, count * sizeof(Total))
    for i in range(count):
        if plan.slices.weights < 0:
            count_in(sums + i)[0] += count_in(totals + i)[0]
        else:
            add_to(sums + i, totals[i].high)
            sums[i].low += totals[i].low
    if (task + 1) % plan.stretches == 0:
        write_totals(plan, sums, task // plan.stretches)
    return task + 1


cdef void write_totals(const Plan* plan, Total* totals, Py_ssize_t panel) noexcept nogil:
    cdef const Slices* slices = &plan.slices
    cdef const Py_ssize_t* strides = &plan.output.strides[0]
    cdef Py_ssize_t lane = panel % plan.panels * plan.lanes, bins = plan.bins.count + 1, i
    cdef Patch out = Patch(plan.output.data, min(plan.lanes, slices.lanes - lane), bins - 1,
                           strides[slices.kept], strides[0])
    out.data += offset_of(slices, strides + 1, panel // plan.panels, lane)
    if slices.weights >= 0:
        for i in range(plan.lanes * bins):
            totals[i].high += totals[i].low if isfinite(totals[i].high) else 0
    copy_doubles(out, Patch(<char*>totals, out.rows, out.columns, bins * sizeof(Total),
                            sizeof(Total)))
