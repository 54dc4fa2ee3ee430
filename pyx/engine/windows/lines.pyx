# Line kernels over moving windows. Short ones go side by side, in strips, and a unit is then a
# stretch of the outputs of some series. The others are a case of windows with any bounds.
cimport numpy as cnp

from ...base.bounds cimport Side
from ...base.order cimport *
from ..core.arrays cimport Strided
from ..core.calls.launches cimport Run, launch
from ..core.jobs.threads cimport TASK_VALUES, Equip, Job, Work, job_of, run_job
from ..core.kernels cimport find_line_kernel, ordering
from ..core.lines cimport Worker, list_positions, read_columns, take_columns, take_room
from ..core.scratch cimport Arena, Scratch, ceil_divide, even_part, round_up, take, take_zeros
from ..core.slices cimport (Slices, count_panels, equip_reader, open_panel, panel_of, read_results,
                            read_slices, results_of, write_patch)
from ..core.tapes.program cimport Program
from .bounded.lines cimport Windows, check_kernel, slide_lines

cnp.import_array()

cdef enum:
    SORTED_BYTES = 1024  # the longest window that is quicker in lanes than by ranks
    ROWS_BYTES = 1 << 17  # of series side by side
    ROW_BYTES = 4096
    PIECE = 32  # the fewest outputs for which rows are laid out at once

cdef struct Plan:
    Windows windows
    Strided output
    Py_ssize_t lanes, pitch
    Py_ssize_t piece, stretch  # outputs at once, and in a unit
    Position* positions


def slide_order(Program program not None, tuple arrays not None, kernel, cnp.ndarray out not None,
                Py_ssize_t window, Py_ssize_t low, Py_ssize_t min_count):
    """Along the last axis. The window of output o starts at o - low."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef Windows* windows = &plan.windows
    cdef const Slices* slices = &windows.slices
    read_slices(&windows.slices, program, arrays, out.ndim - 1)
    read_results(&plan.output, slices, out, out.shape[out.ndim - 1], True)
    windows.outputs, windows.min_count = &plan.output, max(min_count, 1)
    cdef Scratch levels = find_line_kernel(&windows.kernel, kernel, slices.type, plan.output.type,
                                           window)
    check_kernel(windows, 1)
    if (slices.ndim != out.ndim or not 0 < window <= 2 * slices.length + 1
            or not -slices.length <= low < window):
        raise ValueError("the windows do not go with the arrays")
    if out.size == 0:
        return
    # Each window goes with its last row, which may be beyond the series.
    windows.row, windows.rows = window - 1 - low, out.shape[out.ndim - 1]
    windows.bounds.before, windows.bounds.after = Side(NULL, window - 1), Side(NULL, 0)
    windows.bounds.rows, windows.bounds.longest = windows.row + windows.rows, window
    windows.bounds.reach, windows.bounds.places = 0, NULL
    launch(<Run>run_plan, own, windows.slices.inputs, arrays, &plan.output, (out,),
           (program, levels))


cdef int run_plan(Plan* plan) except -1:
    cdef Windows* windows = &plan.windows
    cdef const Slices* slices = &windows.slices
    cdef Py_ssize_t size = size_of(slices.type), width = STRIP // size
    windows.outputs = &plan.output  # of this copy of the plan
    if (among(slices.type, ALL_FLOATS) and windows.kernel.slide_strip != NULL
            and windows.bounds.longest * size * width <= SORTED_BYTES * min(slices.lanes, width)):
        return slide_strips(plan)
    return slide_lines(windows)


cdef int slide_strips(Plan* plan) except -1:
    cdef const Windows* windows = &plan.windows
    cdef Py_ssize_t window = windows.bounds.longest, size = size_of(windows.slices.type)
    plan.piece = min(max(PIECE, window), windows.rows)
    cdef Py_ssize_t row_bytes = min(max(ROWS_BYTES // (window + plan.piece), STRIP), ROW_BYTES)
    plan.lanes = even_part(windows.slices.lanes, (row_bytes & -STRIP) // size, STRIP // size)
    plan.pitch = round_up(plan.lanes, STRIP // size)
    plan.stretch = min(max(1024, 16 * window), windows.rows)
    cdef Scratch positions = list_positions(&windows.kernel, window, windows.min_count)
    cdef Job job = job_of(
        plan, <Work>slide_stretch,
        count_panels(&windows.slices, plan.lanes) * ceil_divide(windows.rows, plan.stretch),
        ceil_divide(TASK_VALUES // 4, plan.lanes * plan.stretch), <Equip>equip, sizeof(Worker))
    plan.positions = <Position*>positions.data
    return run_job(&job)


cdef void equip(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    cdef const Slices* slices = &plan.windows.slices
    cdef Py_ssize_t window = plan.windows.bounds.longest, results = 8 * plan.piece * plan.pitch
    equip_reader(&worker.reader, slices, arena)
    worker.room = take_room(arena, 0, 0, 0, 0)
    worker.room.positions = plan.positions
    worker.results = <Number*>take_zeros(arena, results)  # the padding between rows is read too
    worker.buffer = <char*>take(arena, results)
    take_columns(arena, worker, window + plan.piece, plan.pitch)
    worker.sorted = <char*>take(arena, (window + 2) * plan.pitch * size_of(slices.type))


cdef int slide_stretch(const Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    """Neighbouring units have the same outputs of neighbouring panels."""
    cdef const Windows* windows = &plan.windows
    cdef Py_ssize_t panels = ceil_divide(windows.slices.lanes, plan.lanes)
    cdef Py_ssize_t stretches = ceil_divide(windows.rows, plan.stretch)
    cdef Py_ssize_t output = unit // panels % stretches * plan.stretch
    cdef Py_ssize_t stop = min(output + plan.stretch, windows.rows)
    cdef Slide slide
    slide.bounds, slide.min_count = windows.bounds, windows.min_count
    slide.pitch, slide.first = plan.pitch, True
    open_panel(&worker.reader, panel_of(&windows.slices, plan.lanes,
                                        unit // panels // stretches * panels + unit % panels))
    while output < stop:
        slide.row, slide.rows = windows.row + output, min(plan.piece, stop - output)
        slide_columns(windows, worker, &slide)
        write_patch(results_of(&windows.slices, &plan.output, worker.reader.panel, output,
                               slide.rows),
                    plan.output.type, worker.results, plan.pitch, FLOAT64, worker.buffer)
        output, slide.first = output + plan.piece, False
    return 0


cdef void slide_columns(const Windows* windows, Worker* worker, Slide* slide) noexcept nogil:
    """The first row may lie before the series, and the last beyond it."""
    cdef Columns* columns = &worker.columns
    cdef Py_ssize_t window = slide.bounds.longest, length = windows.slices.length
    cdef Py_ssize_t origin = slide.row - window, rows = window + slide.rows, strip
    cdef Py_ssize_t start = min(max(-origin, 0), rows), width = STRIP // size_of(columns.type)
    columns.lanes = worker.reader.panel.lanes
    lay_gaps(columns, 0, start)
    lay_gaps(columns, max(min(length - origin, rows), start), rows)
    read_columns(worker, origin, min(origin + rows, length))
    for strip in range(ceil_divide(columns.lanes, width)):
        slide.sorted = worker.sorted + strip * (window + 2) * STRIP
        slide.results = worker.results + strip * width
        windows.kernel.slide_strip(&windows.kernel, columns.type,
                                   columns.keys + strip * columns.rows * STRIP, slide, &worker.room)


cdef inline void lay_gaps(const Columns* columns, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Tile tile = plain_tile(NULL, 0, stop - start, columns.lanes, columns.type, False)
    if start < stop:
        ordering.lay(columns, &tile, start)
