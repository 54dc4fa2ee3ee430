# Moving quantiles and ranks. A task is a stretch of outputs of some series.
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdlib cimport llabs
from libc.string cimport memset

from .questions cimport *

cnp.import_array()

cdef enum:
    SORTED_BYTES = 1024  # the longest window that is quicker in lanes than by ranks
    ROWS_BYTES = 1 << 17  # of series side by side
    ROW_BYTES = 4096
    LINES = 8  # neighbouring series with long windows, which share cache lines
    PIECE = 32  # the fewest outputs for which rows are laid out at once

cdef struct Plan:
    Slices slices
    Question question
    Strided output
    Py_ssize_t window, low, outputs, min_count
    bint sorts  # in lanes
    Py_ssize_t lanes, pitch, panels
    Py_ssize_t piece, stretch, stretches  # outputs at once and in a unit; units in a series
    Py_ssize_t units, batch
    Position* positions  # of the quantile, for each count that a window can have
    Worker* workers
    Watch watch  # a task has at least one whole window, which can take any time

cdef struct Worker:
    Reader* reader
    Room room
    Columns columns
    Line[LINES] lines
    Slide slide
    char* buffer


def slide_order(Program program not None, tuple arrays not None, question, cnp.ndarray out not None,
                Py_ssize_t window, Py_ssize_t low, Py_ssize_t min_count):
    """Along the last axis. The window of output o starts at o - low."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef const Slices* slices = &plan.slices
    read_ordered(&plan.slices, program, arrays, out.ndim - 1)
    cdef Scratch _levels = read_kernel(&plan.question, question)
    read_strided(&plan.output, out)
    check_output(out)
    if (among(slices.type, INTEGERS) and among(plan.output.type, INTEGERS)
            and plan.question.subject == QUANTILES):
        plan.question.rounding = whole_rounding(plan.question.rule)
    if (plan.question.subject not in (QUANTILES, RANK) or plan.question.answers != 1
            or not (among(plan.output.type, ALL_FLOATS) or plan.question.rounding != TO_DOUBLE)):
        raise TypeError("there is no such moving statistic")
    if (slices.ndim != out.ndim
            or (<object>out).shape[:slices.kept] != arrays[0].shape[:slices.kept]
            or not 0 < window <= 2 * slices.length + 1 or not -slices.length <= low < window):
        raise ValueError("the windows do not go with the arrays")
    if out.size == 0:
        return
    plan.window, plan.low, plan.min_count = window, low, max(min_count, 1)
    plan.outputs = out.shape[out.ndim - 1]
    plan_units(plan)
    cdef Py_ssize_t tasks = ceil_divide(plan.units, plan.batch)
    cdef Job job = Job(plan, slide_units, NULL, tasks, 1, workers_for(tasks), False, &plan.watch)
    cdef Scratch scratch = Scratch(take_workers(plan, NULL, job.workers))
    take_workers(plan, scratch.data, job.workers)
    if plan.question.subject == QUANTILES:
        find_positions(plan)
    run_job(&job)


cdef int find_positions(Plan* plan) except -1:
    cdef Py_ssize_t start = 0, stop
    while start <= plan.window:
        stop = min(start + WATCHED_STEPS, plan.window + 1)
        list_positions(plan.positions, &plan.question, 0, start, stop, plan.min_count)
        PyErr_CheckSignals()
        start = stop
    return 0


cdef void plan_units(Plan* plan) noexcept:
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t size = size_of(slices.type), width = STRIP // size, row_bytes
    cdef const Py_ssize_t* strides = &slices.inputs[0].strides[0]
    plan.sorts = (among(slices.type, ALL_FLOATS)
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
    plan.panels = ceil_divide(slices.lanes, plan.lanes)
    plan.stretches = ceil_divide(plan.outputs, plan.stretch)
    plan.units = slices.bands * plan.panels * plan.stretches
    plan.batch = ceil_divide(TASK_VALUES // 4, plan.lanes * plan.stretch)


cdef Py_ssize_t take_workers(Plan* plan, char* memory, int count) noexcept:
    """Returns the size that they take."""
    cdef Py_ssize_t size = size_of(plan.slices.type), rows = plan.window + plan.piece
    cdef Py_ssize_t row_bytes = plan.pitch * size * plan.sorts, length = 0 if plan.sorts else rows
    cdef Py_ssize_t results = 8 * (plan.piece if plan.sorts else plan.lanes) * plan.pitch
    cdef char* start = memory
    cdef Worker worker
    cdef int number, lane
    plan.positions = <Position*>take(&memory, (plan.window + 1) * sizeof(Position))
    plan.workers = <Worker*>take(&memory, count * sizeof(Worker))
    for number in range(count):
        worker.reader = take_reader(&memory, &plan.slices, start != NULL)
        worker.room = take_room(&memory, set_length(length + 1), 1, length, length)
        worker.room.positions, worker.room.watch = plan.positions, &plan.watch
        worker.columns.type, worker.columns.rows = plan.slices.type, rows
        worker.columns.keys = <char*>take(&memory, rows * row_bytes)
        worker.columns.masked = <uint32_t*>take(&memory, 4 * plan.lanes)
        if not plan.sorts:
            for lane in range(plan.lanes):
                worker.lines[lane] = Line(plan.slices.type, <char*>take(&memory, length * size + 8),
                                          <double*>take(&memory, 8 * length + 8), 0, 0)
        worker.slide.window, worker.slide.min_count = plan.window, plan.min_count
        worker.slide.sorted = <char*>take(&memory, (plan.window + 2) * row_bytes)
        worker.slide.results, worker.slide.pitch = <double*>take(&memory, results), plan.pitch
        worker.buffer = <char*>take(&memory, results)
        if start != NULL:
            if plan.sorts or plan.lanes > 1:  # the padding between rows is read too
                memset(worker.slide.results, 0, results)
            plan.workers[number] = worker
    return <size_t>memory - <size_t>start


cdef void slide_units(void* context, Py_ssize_t task, int number, Py_ssize_t _slot) noexcept nogil:
    cdef Plan* plan = <Plan*>context
    cdef const Slices* slices = &plan.slices
    cdef const Py_ssize_t* strides = &plan.output.strides[0]
    cdef Worker* worker = &plan.workers[number]
    cdef Py_ssize_t unit, band, lane, output, stop
    cdef Patch out
    for unit in range(task * plan.batch, min((task + 1) * plan.batch, plan.units)):
        lane, band = unit % plan.panels * plan.lanes, unit // plan.panels // plan.stretches
        output = unit // plan.panels % plan.stretches * plan.stretch
        stop = min(output + plan.stretch, plan.outputs)
        open_slices(worker.reader, band, lane)
        worker.columns.lanes, worker.slide.first = min(plan.lanes, slices.lanes - lane), True
        while output < stop:
            worker.slide.outputs = min(plan.piece, stop - output)
            out = Patch(plan.output.data + offset_of(slices, strides, band, lane)
                        + output * strides[slices.kept], worker.slide.outputs, worker.columns.lanes,
                        strides[slices.kept], strides[slices.kept - 1])
            if plan.sorts:
                slide_columns(plan, worker, output - plan.low - 1)
                write_patch(out, plan.output.type, worker.slide.results, plan.pitch, FLOAT64,
                            worker.buffer)
            else:
                slide_lines(plan, worker, output - plan.low - 1)
                write_lines(plan, worker, out)
            output, worker.slide.first = output + plan.piece, False


cdef void slide_columns(const Plan* plan, Worker* worker, Py_ssize_t origin) noexcept nogil:
    """`origin` is the place of the first row, which may lie before the series."""
    cdef Py_ssize_t rows = plan.window + worker.slide.outputs, row = min(max(-origin, 0), rows)
    cdef Py_ssize_t stop = max(min(plan.slices.length - origin, rows), row)
    cdef Tile tile
    lay_gaps(&worker.columns, 0, row)
    lay_gaps(&worker.columns, stop, rows)
    while row < stop:
        tile = read_tile(worker.reader, worker.columns.lanes, origin + row, origin + stop, True)
        ordering.lay(&worker.columns, &tile, row)
        row += tile.rows
    ordering.slide_columns(&plan.question, &worker.columns, &worker.slide, &worker.room)


cdef void slide_lines(Plan* plan, Worker* worker, Py_ssize_t origin) noexcept nogil:
    """Likewise, but the results have a row for each series."""
    cdef Py_ssize_t lanes = worker.columns.lanes, place = max(origin, 0), lane
    cdef Py_ssize_t stop = min(origin + plan.window + worker.slide.outputs, plan.slices.length)
    cdef Slide slide = worker.slide
    cdef Tile tile, row
    for lane in range(lanes):
        worker.lines[lane].count = 0
    while place < stop:
        tile = read_tile(worker.reader, lanes, place, stop, False)
        for lane in range(lanes):
            row = row_of(tile, lane)
            ordering.append(&worker.lines[lane], &row, NULL, place - origin)
        place += tile.columns
        if lanes == 1 and place < stop and interrupted(&plan.watch):  # long windows go one by one
            return
    for lane in range(lanes):
        ordering.slide_line(&plan.question, &worker.lines[lane], &slide, &worker.room)
        slide.results += plan.pitch


cdef void write_lines(Plan* plan, const Worker* worker, Patch out) noexcept nogil:
    """`out` has a column for each series. Nothing is written once the job is interrupted."""
    cdef Py_ssize_t first = 0, count
    while first < out.rows and not interrupted(&plan.watch):
        count = min(WATCHED_STEPS, out.rows - first)
        write_patch(Patch(out.data + first * out.row_stride, out.columns, count, out.column_stride,
                          out.row_stride),
                    plan.output.type, worker.slide.results + first, plan.pitch,
                    FLOAT64 if plan.question.rounding == TO_DOUBLE else plan.slices.type,
                    worker.buffer)
        first += count


cdef inline void lay_gaps(const Columns* columns, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Tile tile = plain_tile(NULL, 0, stop - start, columns.lanes, columns.type, False)
    if start < stop:
        ordering.lay(columns, &tile, start)
