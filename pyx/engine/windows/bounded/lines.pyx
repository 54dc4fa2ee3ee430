# A unit is a stretch of the rows of a panel of series, which it takes a piece at a time.
cimport numpy as cnp

from ....base.bounds cimport start_of, stop_of
from ...core.calls.launches cimport Run, launch
from ...core.jobs.threads cimport TASK_VALUES, Equip, Job, Work, job_of, run_job, watch_over
from ...core.kernels cimport find_line_kernel
from ...core.lines cimport (MOST_LINES, Worker, list_positions, read_lines, take_line, take_room,
                            written_type)
from ...core.scratch cimport Arena, Scratch, ceil_divide, round_up, take, take_zeros
from ...core.slices cimport (TILE_VALUES, Panel, count_panels, equip_reader, open_panel, panel_of,
                             read_results, read_slices, results_of, write_patch)
from ...core.tapes.program cimport Program
from .bounds cimport check_bounds, read_bounds, write_rows
from .pieces cimport capacity_for, cut_near, earliest_of, end_of_piece

cnp.import_array()

cdef enum:
    TASK_SIZE = TASK_VALUES // 8
    MOST_LISTED = 1 << 14  # the longest window for which positions are found beforehand
    LINES = 8  # neighbouring series, which share cache lines

cdef struct Plan:
    const Windows* windows
    Py_ssize_t capacity  # the most values, and rows, of a piece
    Py_ssize_t lanes, stretch  # of a unit
    Position* positions
    Watch* watch  # a task has at least one whole window, which can take any time


def roll_order(Program program not None, tuple arrays not None, kernel, bounds, tuple out not None,
               Py_ssize_t min_count):
    """Along the last axis. Each of `out` has that axis first, and then the kept ones."""
    cdef Scratch own = Scratch(sizeof(Windows) + len(out) * sizeof(Strided))
    cdef Windows* windows = <Windows*>own.data
    cdef Strided* outputs = <Strided*>(windows + 1)
    cdef const Slices* slices = &windows.slices
    cdef Py_ssize_t i
    if not (arrays and out):
        raise ValueError("there must be values and results")
    read_slices(&windows.slices, program, arrays, (<cnp.ndarray?>arrays[0]).ndim - 1)
    for i in range(len(out)):
        read_results(&outputs[i], slices, <cnp.ndarray?>out[i], slices.length, False)
    links = read_bounds(&windows.bounds, bounds, slices.length)
    windows.outputs, windows.row, windows.rows = outputs, 0, windows.bounds.rows
    levels = find_line_kernel(&windows.kernel, kernel, slices.type, outputs.type, slices.length)
    check_kernel(windows, len(out))
    windows.min_count = max(min_count, 0 if windows.kernel.takes & GAPS else 1)
    launch(<Run>run_plan, own, windows.slices.inputs, arrays, outputs, out, (program, levels),
           links)


cdef int run_plan(Windows* windows) except -1:
    windows.outputs = <Strided*>(windows + 1)  # of this copy of the plan
    check_bounds(&windows.bounds, windows.slices.length)
    if windows.slices.bands * windows.slices.lanes * windows.rows:
        slide_lines(windows)
    return 0


cdef int check_kernel(const Windows* windows, Py_ssize_t outputs) except -1:
    cdef bint suits = (windows.kernel.slide_line != NULL and windows.kernel.outputs == outputs
                       and windows.slices.weights < 0
                       and (among(windows.outputs.type, ALL_FLOATS) or windows.kernel.exact
                            or windows.kernel.takes & GAPS))
    cdef Py_ssize_t i
    for i in range(outputs):
        suits &= windows.outputs[i].type == windows.outputs.type
    if not suits:
        raise TypeError("there is no such statistic of windows")
    return 0


cdef int slide_lines(const Windows* windows) except -1:
    """There must be some results."""
    cdef Plan plan = plan_units(windows)
    cdef Job job = job_of(
        &plan, <Work>slide_stretch,
        count_panels(&windows.slices, plan.lanes) * ceil_divide(windows.rows, plan.stretch),
        ceil_divide(TASK_SIZE, plan.lanes * plan.stretch), <Equip>equip, sizeof(Worker))
    cdef Scratch positions
    if windows.bounds.longest <= MOST_LISTED:
        positions = list_positions(&windows.kernel, windows.bounds.longest, windows.min_count)
        plan.positions = <Position*>positions.data
    plan.watch = watch_over(&job)
    return run_job(&job)


cdef inline Plan plan_units(const Windows* windows) noexcept:
    """Series are read together if they are short, or if they are neighbours."""
    cdef const Slices* slices = &windows.slices
    cdef const Bounds* bounds = &windows.bounds
    cdef Py_ssize_t whole = bounds.rows - start_of(bounds, windows.row)
    cdef Py_ssize_t capacity = capacity_for(bounds.longest), piece = capacity + 1 - bounds.longest
    cdef Py_ssize_t lanes = min(max(TILE_VALUES // whole, 1), MOST_LINES)
    if (llabs(slices.inputs[0].strides[slices.kept - 1]) < LINE
            and bounds.longest <= TASK_VALUES // LINES):
        lanes = max(lanes, LINES)
    lanes = min(lanes, slices.lanes)
    return Plan(windows, min(capacity, whole), lanes,
                min(piece * ceil_divide(TASK_SIZE, lanes * piece), windows.rows), NULL, NULL)


cdef void equip(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    cdef const Windows* windows = plan.windows
    cdef Py_ssize_t size = 8 * plan.lanes * round_up(min(plan.capacity, windows.rows), LANES)
    cdef Py_ssize_t results = windows.kernel.outputs * size, lane
    equip_reader(&worker.reader, &windows.slices, arena)
    worker.room = take_room(arena, set_length(plan.capacity + 1), 1, plan.capacity, plan.capacity)
    worker.room.positions, worker.room.watch = plan.positions, plan.watch
    # The padding between the series is read too.
    worker.results = <Number*>(take_zeros(arena, results) if plan.lanes > 1
                               else take(arena, results))
    worker.buffer = <char*>take(arena, size)
    for lane in range(plan.lanes):
        worker.lines[lane] = take_line(arena, windows.slices.type, plan.capacity, True)
    worker.reader.places = windows.bounds.places


cdef int slide_stretch(const Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    """Neighbouring units have the same rows of neighbouring panels."""
    cdef const Windows* windows = plan.windows
    cdef Py_ssize_t panels = ceil_divide(windows.slices.lanes, plan.lanes)
    cdef Py_ssize_t stretches = ceil_divide(windows.rows, plan.stretch)
    cdef Py_ssize_t end = start_of_stretch(plan, unit // panels % stretches + 1)
    cdef Slide slide
    slide.bounds, slide.min_count = windows.bounds, windows.min_count
    slide.row = start_of_stretch(plan, unit // panels % stretches)
    open_panel(&worker.reader, panel_of(&windows.slices, plan.lanes,
                                        unit // panels // stretches * panels + unit % panels))
    while slide.row < end:
        slide.earliest = earliest_of(&slide.bounds, slide.row)
        slide.rows = end_of_piece(&slide.bounds, slide.earliest, slide.row, end) - slide.row
        if not slide_piece(windows, worker, &slide):
            break
        slide.row += slide.rows
    return 0


cdef inline Py_ssize_t start_of_stretch(const Plan* plan, Py_ssize_t number) noexcept nogil:
    cdef const Windows* windows = plan.windows
    cdef Py_ssize_t row = windows.row + min(number * plan.stretch, windows.rows)
    return cut_near(&windows.bounds, row) if windows.row < row < windows.bounds.rows else row


cdef inline bint slide_piece(const Windows* windows, Worker* worker, Slide* slide) noexcept nogil:
    """Returns False if it is interrupted, and then writes no more."""
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, pitch = round_up(slide.rows, LANES), lane, i
    cdef Py_ssize_t stop = stop_of(&slide.bounds, slide.row + slide.rows - 1)
    cdef Stretch part = Stretch(0, 0)
    slide.pitch = lanes * pitch
    if not read_lines(worker, start_of(&slide.bounds, slide.earliest),
                      min(stop, windows.slices.length)):
        return False
    for lane in range(lanes):
        slide.results = worker.results + lane * pitch
        windows.kernel.slide_line(&windows.kernel, &worker.lines[lane], slide, &worker.room)
    while next_stretch(&part, slide.rows, NULL):
        for i in range(windows.kernel.outputs):
            if interrupted(worker.room.watch):
                return False
            write_series(windows, worker, &windows.outputs[i], slide.row - windows.row + part.start,
                         part.stop - part.start, worker.results + i * slide.pitch + part.start,
                         pitch)
    return True


cdef inline void write_series(const Windows* windows, Worker* worker, const Strided* output,
                              Py_ssize_t first, Py_ssize_t count, const Number* results,
                              Py_ssize_t pitch) noexcept nogil:
    """The results have a row for each series."""
    cdef Panel panel = worker.reader.panel
    cdef Type given = written_type(&windows.kernel, windows.slices.type)
    cdef Py_ssize_t lane
    if windows.bounds.places == NULL:
        write_patch(flipped(results_of(&windows.slices, output, panel, first, count)), output.type,
                    results, pitch, given, worker.buffer)
        return
    for lane in range(panel.lanes):
        write_rows(&windows.bounds, &windows.slices, output,
                   Panel(panel.band, panel.lane + lane, 1), first, count, results + lane * pitch, 1,
                   given, worker.buffer)
