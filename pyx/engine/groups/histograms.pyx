# A histogram of each slice. A long slice is cut into stretches, whose totals are added in order.
# With a second variable, a bin is a pair of bins, and they are numbered in row-major order.
cimport numpy as cnp

from ...base.reducer cimport *
from ...base.simd.vectors cimport prefetch
from ..core.arrays cimport Strided
from ..core.calls.launches cimport Run, launch, link
from ..core.jobs.threads cimport TASK_VALUES, Collect, Equip, Job, Work, job_of, run_job, watch_over
from ..core.kernels cimport copy_doubles, memory
from ..core.scratch cimport Arena, Scratch, ceil_divide
from ..core.slices cimport (TILE_VALUES, Panel, Reader, Slices, count_panels, equip_reader,
                            lanes_nearer, open_panel, panel_of, read_results, read_slices,
                            read_tile, results_of, row_of, weights_of)
from ..core.tapes.program cimport Program
from ..core.tapes.tape cimport Tape, View
from .keys.edges cimport measure_bins, read_bins

import numpy

cnp.import_array()

cdef enum:
    LANE_BYTES = 1 << 18  # of the totals of neighbouring slices
    STEP = 1024  # values that are located at once

cdef cnp.ndarray EVERY_BYTE = numpy.arange(256.0)

# A weight, with its rounding errors; or else a count, in the place of the first.
cdef struct Total:
    double high, low

cdef struct Worker:
    int32_t[STEP] found, found_second
    uint32_t[4][256] of_each_byte  # several, so that equal neighbours do not wait for each other
    Reader reader

cdef struct Plan:
    Slices slices
    Strided output
    Bins bins, second_bins
    Py_ssize_t size  # the number of bins, and that of the total for what is in none
    int second  # the number of the tape's output that is the second variable, or -1
    int32_t[256] of_bytes  # the bin of each
    Py_ssize_t lanes  # of a panel. A slot has size + 1 totals for each
    Py_ssize_t stretch, stretches
    Watch* watch  # a stretch grows with the number of bins


def count_bins(Program program not None, tuple arrays not None, int kept,
               cnp.ndarray edges not None, cnp.ndarray out not None, cnp.ndarray second_edges=None):
    """`out` has an axis for the bins, and then the kept ones."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef const Slices* slices = &plan.slices
    read_slices(&plan.slices, program, arrays, kept)
    read_bins(&plan.bins, edges, False)
    plan.size, plan.second = plan.bins.count, -1
    if second_edges is not None:
        read_second(plan, second_edges)
    read_results(&plan.output, slices, out, plan.size, False)
    if (slices.type not in (FLOAT64, UINT8)
            or plan.output.type != (INT64 if slices.weights < 0 else FLOAT64)):
        raise TypeError("there is no histogram of these types")
    launch(<Run>run_plan, own, plan.slices.inputs, arrays, &plan.output, (out,), program,
           link(&plan.bins.edges, edges) + link(&plan.second_bins.edges, second_edges))


cdef int run_plan(Plan* plan) except -1:
    measure_bins(&plan.bins)
    if plan.second >= 0:
        measure_bins(&plan.second_bins)
    if plan.slices.bands * plan.slices.lanes == 0:
        return 0
    if plan.slices.type == UINT8:
        memory.locate(plan.of_bytes, <double*>EVERY_BYTE.data, 256, &plan.bins)
    cdef Job job = plan_tasks(plan)
    plan.watch = watch_over(&job)
    run_job(&job)
    return 0


cdef int read_second(Plan* plan, cnp.ndarray edges) except -1:
    """The tape stores it where it would the weights, and those after it."""
    cdef const Tape* tape = plan.slices.tape
    cdef int last = tape.output_count - 1
    read_bins(&plan.second_bins, edges, False)
    plan.size, plan.second = plan.size * plan.second_bins.count, plan.slices.weights
    if plan.second < 0 or tape.outputs[last].projection.type != FLOAT64:
        raise TypeError("the program must load a second variable")
    if plan.size >= 2 ** 31:
        raise ValueError(f"there can be at most {2 ** 31 - 1} bins, not {plan.size}")
    plan.slices.weights = last if last > plan.second else -1
    return 0


cdef Job plan_tasks(Plan* plan) noexcept:
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t bins = plan.size + 1, batch = 1
    plan.lanes = 1
    if lanes_nearer(slices) > 0:
        plan.lanes = min(max(LANE_BYTES // (bins * <Py_ssize_t>sizeof(Total)), 1), 16, slices.lanes)
    plan.stretch = max(2 * TASK_VALUES // plan.lanes, 16 * bins)
    plan.stretches = max(ceil_divide(slices.length, plan.stretch), 1)
    if plan.stretches == 1:
        batch = ceil_divide(TASK_VALUES, plan.lanes * (slices.length + bins))
    cdef Job job = job_of(plan, <Work>count_stretch,
                          count_panels(slices, plan.lanes) * plan.stretches, batch, <Equip>equip,
                          sizeof(Worker))
    job.slot_size = plan.lanes * bins * sizeof(Total)
    if plan.stretches > 1:
        job.collect, job.slots = <Collect>add_stretch, job.workers * (1 + 3 * (bins < 1 << 14))
    return job


cdef void equip(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    equip_reader(&worker.reader, &plan.slices, arena)


cdef inline int64_t* count_in(Total* total) noexcept nogil:
    return <int64_t*>total


cdef inline void add_to(Total* total, double x) noexcept nogil:
    """Knuth's two-sum."""
    cdef double high = total.high + x, added = high - total.high
    total.low += (total.high - (high - added)) + (x - added)
    total.high = high


cdef int count_stretch(Plan* plan, Worker* worker, Py_ssize_t unit, Total* totals) noexcept nogil:
    cdef Panel panel = panel_of(&plan.slices, plan.lanes, unit // plan.stretches)
    cdef Py_ssize_t place = unit % plan.stretches * plan.stretch, bins = plan.size + 1, row
    cdef Py_ssize_t stop = min(place + plan.stretch, plan.slices.length)
    cdef Tile tile
    if not fill(totals, 0, plan.lanes * bins * sizeof(Total), plan.watch):
        return 0
    open_panel(&worker.reader, panel)
    if (plan.slices.type == UINT8 and plan.slices.tape.inputs == plan.lanes == 1
            and TILE_VALUES <= stop - place <= 2 * TASK_VALUES):
        count_bytes(plan, worker, place, stop, totals)
        place = stop
    while place < stop:
        tile = read_tile(&worker.reader, place, min(place + STEP, stop), False)
        for row in range(panel.lanes):
            count_row(plan, worker, row_of(tile, row), row, totals + row * bins)
        place += tile.columns
        if plan.size > STEP and interrupted(plan.watch):  # or else the task is short
            return 0
    if plan.stretches == 1:
        write_totals(plan, totals, panel)
    return 0


cdef inline void count_row(const Plan* plan, Worker* worker, Tile row, Py_ssize_t lane,
                           Total* totals) noexcept nogil:
    cdef const double* weights = weights_of(&worker.reader, lane)
    cdef int32_t* found = worker.found
    cdef const uint8_t* small = <const uint8_t*>row.data
    cdef Py_ssize_t i
    if row.type == FLOAT64:
        memory.locate(found, <const double*>row.data, row.columns, &plan.bins)
    if row.type == UINT8:
        for i in range(row.columns):
            found[i] = plan.of_bytes[small[i]]
    if plan.second >= 0:
        pair_bins(plan, worker, lane, row.columns)
    if row.where != NULL:
        for i in range(row.columns):
            found[i] = found[i] if row.where[i] else plan.size
    if weights == NULL:
        count_each(totals, found, thin_out(found, row.columns, plan.size), worker.reader.patches[0])
    if weights != NULL:
        for i in range(row.columns):
            add_to(totals + found[i], weights[i])


cdef inline Py_ssize_t thin_out(int32_t* bins, Py_ssize_t count, int32_t outside) noexcept nogil:
    """Drops the values that are in no bin, if they seem to be most, since each addition to their
    total would wait for the last. Returns how many are left."""
    cdef Py_ssize_t kept = 0, i
    if not bins[0] == bins[count // 2] == outside:
        return count
    for i in range(count):
        bins[kept], kept = bins[i], kept + (bins[i] != outside)
    return kept


cdef inline void count_each(Total* totals, const int32_t* bins, Py_ssize_t count,
                            Patch values) noexcept nogil:
    """The values that follow are prefetched meanwhile."""
    cdef const char* upcoming = values.data + count * values.column_stride
    cdef Py_ssize_t done = 0, i
    while done + LANES <= count:
        prefetch(upcoming + done * values.column_stride)
        for i in range(LANES):
            count_in(totals + bins[done + i])[0] += 1
        done += LANES
    for i in range(done, count):
        count_in(totals + bins[i])[0] += 1


cdef inline void count_bytes(const Plan* plan, Worker* worker, Py_ssize_t place, Py_ssize_t stop,
                             Total* totals) noexcept nogil:
    """Counts each of the 256 values, and only then finds their bins."""
    cdef uint64_t eight
    cdef Py_ssize_t i
    cdef Tile tile
    cdef int j
    memset(worker.of_each_byte, 0, sizeof(worker.of_each_byte))
    while place < stop:
        tile = read_tile(&worker.reader, place, stop, False)
        for i in range(tile.columns >> 3):
            memcpy(&eight, tile.data + 8 * i, 8)
            for j in range(8):
                worker.of_each_byte[j & 3][eight >> 8 * j & 255] += 1
        for i in range(tile.columns & -8, tile.columns):
            worker.of_each_byte[0][<uint8_t>tile.data[i]] += 1
        place += tile.columns
    for i in range(256):
        for j in range(4):
            count_in(totals + plan.of_bytes[i])[0] += worker.of_each_byte[j][i]


cdef inline void pair_bins(const Plan* plan, Worker* worker, Py_ssize_t lane,
                           Py_ssize_t count) noexcept nogil:
    cdef const View* view = &worker.reader.stored[plan.second]
    cdef int32_t rows = plan.bins.count, columns = plan.second_bins.count, row, column
    cdef Py_ssize_t i
    memory.locate(worker.found_second, <const double*>(view.data + lane * view.stride), count,
                  &plan.second_bins)
    for i in range(count):
        row, column = worker.found[i], worker.found_second[i]
        worker.found[i] = (row * columns + column if (row < rows) & (column < columns)
                           else rows * columns)


cdef Py_ssize_t add_stretch(const Plan* plan, void* _worker, Py_ssize_t task, Total* totals,
                            Total* sums) noexcept nogil:
    cdef Py_ssize_t count = plan.lanes * (plan.size + 1), i
    if task % plan.stretches == 0:
        memset(sums, 0, count * sizeof(Total))
    for i in range(count):
        if plan.slices.weights < 0:
            count_in(sums + i)[0] += count_in(totals + i)[0]
        else:
            add_to(sums + i, totals[i].high)
            sums[i].low += totals[i].low
    if (task + 1) % plan.stretches == 0:
        write_totals(plan, sums, panel_of(&plan.slices, plan.lanes, task // plan.stretches))
    return task + 1


cdef void write_totals(const Plan* plan, Total* totals, Panel panel) noexcept nogil:
    cdef Py_ssize_t bins = plan.size + 1, i
    cdef Patch out = flipped(results_of(&plan.slices, &plan.output, panel, 0, bins - 1))
    if plan.slices.weights >= 0:
        for i in range(plan.lanes * bins):
            totals[i].high += totals[i].low if isfinite(totals[i].high) else 0
    copy_doubles(out, Patch(<char*>totals, out.rows, out.columns, bins * sizeof(Total),
                            sizeof(Total)))
