# Line kernels over moving windows. A unit is a stretch of the outputs of some series.
cimport numpy as cnp

from ...base.order cimport *
from ..core.arrays cimport Strided
from ..core.jobs.threads cimport TASK_VALUES, Equip, Job, Work, job_of, run_job, watch_over
from ..core.kernels cimport find_line_kernel, ordering
from ..core.lines cimport (Worker, list_positions, read_columns, read_lines, take_columns,
                           take_line, take_room, written_type)
from ..core.scratch cimport Arena, Scratch, ceil_divide, even_part, round_up, take, take_zeros
from ..core.slices cimport (Slices, count_panels, equip_reader, open_panel, panel_of, read_results,
                            read_slices, results_of, write_patch)
from ..core.tapes.program cimport Program

cnp.import_array()

cdef enum:
    SORTED_BYTES = 1024  # the longest window that is quicker in lanes than by ranks
    ROWS_BYTES = 1 << 17  # of series side by side
    ROW_BYTES = 4096
    LINES = 8  # neighbouring series with long windows, which share cache lines
    PIECE = 32  # the fewest outputs for which rows are laid out at once

cdef struct Plan:
    Slices slices
    LineKernel kernel
    Strided output
    Py_ssize_t window, low, outputs, min_count
    bint sorts  # in lanes
    Py_ssize_t lanes, pitch
    Py_ssize_t piece, stretch  # outputs at once, and in a unit
    Position* positions
    Watch* watch  # a task has at least one whole window, which can take any time


def slide_order(Program program not None, tuple arrays not None, kernel, cnp.ndarray out not None,
                Py_ssize_t window, Py_ssize_t low, Py_ssize_t min_count):
    """Along the last axis. The window of output o starts at o - low."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef const Slices* slices = &plan.slices
    read_slices(&plan.slices, program, arrays, out.ndim - 1)
    plan.window, plan.low, plan.min_count = window, low, max(min_count, 1)
    plan.outputs = out.shape[out.ndim - 1]
    read_results(&plan.output, slices, out, plan.outputs, True)
    cdef Scratch _levels = find_line_kernel(&plan.kernel, kernel, slices.type, plan.output.type,
                                            window)
    if (plan.kernel.slide_line == NULL or plan.kernel.outputs != 1 or slices.weights >= 0
            or not (among(plan.output.type, ALL_FLOATS) or plan.kernel.exact)):
        raise TypeError("there is no such moving statistic")
    if (slices.ndim != out.ndim or not 0 < window <= 2 * slices.length + 1
            or not -slices.length <= low < window):
        raise ValueError("the windows do not go with the arrays")
    if out.size == 0:
        return
    plan_units(plan)
    cdef Scratch positions = list_positions(&plan.kernel, window, plan.min_count)
    cdef Job job = job_of(
        plan, <Work>slide_stretch,
        count_panels(slices, plan.lanes) * ceil_divide(plan.outputs, plan.stretch),
        ceil_divide(TASK_VALUES // 4, plan.lanes * plan.stretch), <Equip>equip, sizeof(Worker))
    plan.positions, plan.watch = <Position*>positions.data, watch_over(&job)
    run_job(&job)


cdef void plan_units(Plan* plan) noexcept:
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t size = size_of(slices.type), width = STRIP // size, row_bytes
    cdef const Py_ssize_t* strides = &slices.inputs[0].strides[0]
    plan.sorts = (among(slices.type, ALL_FLOATS) and plan.kernel.slide_strip != NULL
                  and plan.window * size * width <= SORTED_BYTES * min(slices.lanes, width))
    if plan.sorts:
        plan.piece = min(max(PIECE, plan.window), plan.outputs)
        row_bytes = min(max(ROWS_BYTES // (plan.window + plan.piece), STRIP), ROW_BYTES) & -STRIP
        plan.lanes = even_part(slices.lanes, row_bytes // size, width)
        plan.pitch, plan.stretch = round_up(plan.lanes, width), max(1024, 16 * plan.window)
    else:
        plan.piece = min(set_length(max(3 * plan.window, 2048)) - plan.window - 1, plan.outputs)
        plan.pitch, plan.stretch = round_up(plan.piece, LANES), plan.piece
        plan.lanes = 1
        if llabs(strides[slices.kept - 1]) < LINE and plan.window <= TASK_VALUES // LINES:
            plan.lanes = min(slices.lanes, LINES)
    plan.stretch = min(plan.stretch, plan.outputs)


cdef void equip(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    cdef Py_ssize_t rows = plan.window + plan.piece, length = 0 if plan.sorts else rows, lane
    cdef Py_ssize_t results = 8 * (plan.piece if plan.sorts else plan.lanes) * plan.pitch
    equip_reader(&worker.reader, &plan.slices, arena)
    worker.room = take_room(arena, set_length(length + 1), 1, length, length)
    worker.room.positions, worker.room.watch = plan.positions, plan.watch
    # The padding between rows is read too.
    worker.results = <Number*>(take_zeros(arena, results) if plan.sorts or plan.lanes > 1
                               else take(arena, results))
    worker.buffer = <char*>take(arena, results)
    if plan.sorts:
        take_columns(arena, worker, rows, plan.pitch)
        worker.sorted = <char*>take(arena,
                                    (plan.window + 2) * plan.pitch * size_of(plan.slices.type))
    for lane in range(0 if plan.sorts else plan.lanes):
        worker.lines[lane] = take_line(arena, plan.slices.type, length, True)


cdef int slide_stretch(const Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    """Neighbouring units have the same outputs of neighbouring panels."""
    cdef Py_ssize_t panels = ceil_divide(plan.slices.lanes, plan.lanes)
    cdef Py_ssize_t stretches = ceil_divide(plan.outputs, plan.stretch)
    cdef Py_ssize_t output = unit // panels % stretches * plan.stretch
    cdef Py_ssize_t stop = min(output + plan.stretch, plan.outputs)
    cdef Slide slide = Slide(plan.window, 0, plan.min_count, True, NULL, worker.results, plan.pitch)
    open_panel(&worker.reader, panel_of(&plan.slices, plan.lanes,
                                        unit // panels // stretches * panels + unit % panels))
    while output < stop:
        slide.outputs = min(plan.piece, stop - output)
        if plan.sorts:
            slide_columns(plan, worker, slide, output)
        else:
            slide_lines(plan, worker, slide, output)
        output, slide.first = output + plan.piece, False
    return 0


cdef void slide_columns(const Plan* plan, Worker* worker, Slide slide,
                        Py_ssize_t output) noexcept nogil:
    """The first row may lie before the series, and the last beyond it."""
    cdef Columns* columns = &worker.columns
    cdef Py_ssize_t origin = output - plan.low - 1, rows = plan.window + slide.outputs, strip
    cdef Py_ssize_t start = min(max(-origin, 0), rows), width = STRIP // size_of(columns.type)
    cdef Py_ssize_t stop = max(min(plan.slices.length - origin, rows), start)
    columns.lanes = worker.reader.panel.lanes
    lay_gaps(columns, 0, start)
    lay_gaps(columns, stop, rows)
    read_columns(worker, origin, min(origin + rows, plan.slices.length))
    for strip in range(ceil_divide(columns.lanes, width)):
        slide.sorted = worker.sorted + strip * (plan.window + 2) * STRIP
        slide.results = worker.results + strip * width
        plan.kernel.slide_strip(columns.type, columns.keys + strip * columns.rows * STRIP, &slide,
                                &worker.room)
    write_patch(results_of(&plan.slices, &plan.output, worker.reader.panel, output, slide.outputs),
                plan.output.type, worker.results, plan.pitch, FLOAT64, worker.buffer)


cdef void slide_lines(const Plan* plan, Worker* worker, Slide slide,
                      Py_ssize_t output) noexcept nogil:
    """The results have a row for each series. Nothing is written once the job is interrupted."""
    cdef Py_ssize_t origin = output - plan.low - 1, lane
    cdef Stretch part = Stretch(0, 0)
    if not read_lines(worker, origin,
                      min(origin + plan.window + slide.outputs, plan.slices.length)):
        return
    for lane in range(worker.reader.panel.lanes):
        slide.results = worker.results + lane * plan.pitch
        plan.kernel.slide_line(&plan.kernel, &worker.lines[lane], &slide, &worker.room)
    while next_stretch(&part, slide.outputs, NULL) and not interrupted(plan.watch):
        write_patch(flipped(results_of(&plan.slices, &plan.output, worker.reader.panel,
                                       output + part.start, part.stop - part.start)),
                    plan.output.type, worker.results + part.start, plan.pitch,
                    written_type(&plan.kernel, plan.slices.type), worker.buffer)


cdef inline void lay_gaps(const Columns* columns, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Tile tile = plain_tile(NULL, 0, stop - start, columns.lanes, columns.type, False)
    if start < stop:
        ordering.lay(columns, &tile, start)
