# Line kernels that have an output for each value, which goes to that value's place.
#
# The rows are the places of a slice or, with groups, the members of each group in turn. A line is
# a run of rows. A task is some neighbouring lines of a panel of slices, which are read as a stream.
# Short slices with no groups may go to the kernel side by side instead.
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals

from ...base.order cimport *
from ..core.arrays cimport Strided, known_type
from ..core.indices cimport check_places, data_of
from ..core.calls.launches cimport Run, launch
from ..core.jobs.threads cimport (BRIEF_VALUES, TASK_VALUES, Equip, Job, Work, job_of, run_job,
                                  watch_over)
from ..core.kernels cimport find_line_kernel, ordering
from ..core.lines cimport (MOST_LINES, Worker, may_go_unsorted, run_unsorted, take_columns,
                           take_line, take_room, written_type)
from ..core.places cimport write_places
from ..core.scratch cimport Arena, Scratch, ceil_divide, round_up, take, take_zeros
from ..core.slices cimport (Slices, count_panels, equip_reader, lanes_nearer, open_panel, panel_of,
                            read_results, read_slices, read_tile, results_of, row_of, write_patch)
from ..core.tapes.program cimport Program

cnp.import_array()

cdef enum:
    SHORT_SLICE = 128  # values: such slices are taken in panels however they lie
    MOST_ROWS = 64  # of slices that go side by side
    STRIPS_VALUES = 1 << 12  # of a panel of those
    PANEL_VALUES = 1 << 17
    TASK_ROWS = 1 << 14

cdef struct Plan:
    Slices slices
    LineKernel kernel
    Strided output
    const Py_ssize_t* places  # of the rows, or NULL
    const Py_ssize_t* starts  # of the lines, and where the last one stops
    Py_ssize_t lines, rows, longest, lanes
    bint side_by_side
    Py_ssize_t task_rows, tasks  # a task has the lines that start among so many rows; in a panel
    Watch* watch


def place_lines(Program program not None, tuple arrays not None, kernel, cnp.ndarray places,
                cnp.ndarray starts not None, cnp.ndarray out not None):
    """`out` has an axis for the places of a slice, and then the kept ones. Returns the faults."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef const Slices* slices = &plan.slices
    read_slices(&plan.slices, program, arrays, out.ndim - 1)
    cdef Scratch levels = find_line_kernel(&plan.kernel, kernel, slices.type,
                                           known_type(out.descr), slices.length)
    read_results(&plan.output, slices, out, slices.length, False)
    if plan.kernel.line == NULL or plan.kernel.outputs != slices.length or slices.weights >= 0:
        raise TypeError(f"{kernel.name} cannot take these lines")
    plan.places = check_places(places, slices.length)
    plan.rows = read_starts(plan, starts, slices.length if places is None else len(places))
    if out.size == 0 or plan.rows == 0:
        return 0
    if places is not None:  # the plan depends on the groups' sizes, so it is not to be kept
        return run_plan(plan)
    return launch(<Run>run_plan, own, plan.slices.inputs, arrays, &plan.output, (out,),
                  (program, levels, starts))


cdef int run_plan(Plan* plan) except -1:
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t rows = plan.rows
    plan.lanes, plan.side_by_side = 1, goes_side_by_side(plan)
    if plan.side_by_side:
        plan.lanes = round_up(min(STRIPS_VALUES // rows, slices.lanes, 256), STRIP_WORDS)
    elif lanes_nearer(slices) > 0 or slices.length <= SHORT_SLICE:
        plan.lanes = min(max(PANEL_VALUES // plan.longest, 1), MOST_LINES, slices.lanes)
    plan.task_rows = min(max(TASK_ROWS // plan.lanes, plan.longest), rows)
    plan.tasks = ceil_divide(rows, plan.task_rows)
    cdef Py_ssize_t values = plan.lanes * plan.task_rows
    cdef Job job = job_of(plan, <Work>run_strips if plan.side_by_side else <Work>run_task,
                          count_panels(slices, plan.lanes) * plan.tasks,
                          ceil_divide(TASK_ROWS, values), <Equip>equip, sizeof(Worker))
    job.brief = job.units * values < BRIEF_VALUES
    plan.watch = watch_over(&job) if plan.longest > TASK_VALUES else NULL
    return run_job(&job)


cdef Py_ssize_t read_starts(Plan* plan, cnp.ndarray starts, Py_ssize_t rows) except -1:
    """Returns the number of rows that the lines have."""
    cdef Py_ssize_t line
    plan.lines, plan.longest = starts.size - 1, 0
    plan.starts = <Py_ssize_t*>data_of(starts, cnp.NPY_INTP, max(starts.size, 1))
    for line in range(plan.lines):
        if not 0 <= plan.starts[line] <= plan.starts[line + 1] <= rows:
            raise ValueError("the lines must follow one another, within the rows")
        plan.longest = max(plan.longest, plan.starts[line + 1] - plan.starts[line])
        if (line + 1) % WATCHED_STEPS == 0:
            PyErr_CheckSignals()
    return plan.starts[plan.lines] - plan.starts[0]


cdef bint goes_side_by_side(const Plan* plan) noexcept:
    return (may_go_unsorted(&plan.kernel, &plan.slices) and plan.places == NULL
            and plan.longest == plan.slices.length <= MOST_ROWS)


cdef void equip(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t rows = plan.task_rows + (plan.longest if plan.tasks > 1 else 0), lane
    cdef bint tags = plan.kernel.takes & PLACES
    equip_reader(&worker.reader, slices, arena)
    worker.reader.places = plan.places
    worker.room = take_room(arena, plan.longest * size_of(slices.type), plan.kernel.spares,
                            plan.longest if tags else 0, 2 * plan.kernel.levels)
    worker.room.watch = plan.watch
    # The padding between rows is read too.
    worker.results = <Number*>(take_zeros(arena, 8 * rows * plan.lanes) if plan.lanes > 1
                               else take(arena, 8 * rows))
    worker.buffer = <char*>take(arena, 8 * min(rows, WATCHED_STEPS) * plan.lanes)
    if plan.side_by_side:
        take_columns(arena, worker, rows, plan.lanes)
    for lane in range(0 if plan.side_by_side else plan.lanes):
        worker.lines[lane] = take_line(arena, slices.type, plan.longest, tags)


cdef int run_strips(const Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    open_panel(&worker.reader, panel_of(&plan.slices, plan.lanes, unit))
    run_unsorted(worker, &plan.kernel, plan.lanes)
    write_rows(plan, worker, 0, plan.longest)
    return 0


cdef inline Py_ssize_t first_line(const Plan* plan, Py_ssize_t task) noexcept nogil:
    cdef Py_ssize_t low = 0, high = plan.lines, middle
    while low < high:
        middle = (low + high) >> 1
        if plan.starts[middle] - plan.starts[0] < task * plan.task_rows:
            low = middle + 1
        else:
            high = middle
    return low


cdef int run_task(const Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    cdef Py_ssize_t first = first_line(plan, unit % plan.tasks), line, lane
    cdef Py_ssize_t stop = first_line(plan, unit % plan.tasks + 1)
    cdef LineKernel kernel = plan.kernel
    cdef Number* results = worker.results
    cdef int faults = 0
    cdef Tile unread
    unread.columns = 0
    open_panel(&worker.reader, panel_of(&plan.slices, plan.lanes, unit // plan.tasks))
    for line in range(first, stop):
        kernel.outputs = plan.starts[line + 1] - plan.starts[line]
        if not read_line(worker, &unread, plan.starts[line], kernel.outputs, plan.starts[stop]):
            return 0
        for lane in range(worker.reader.panel.lanes if kernel.outputs else 0):
            faults |= run_line(&kernel, &worker.lines[lane], &worker.room, results + lane,
                               plan.lanes)
        results += kernel.outputs * plan.lanes
    write_rows(plan, worker, plan.starts[first], plan.starts[stop] - plan.starts[first])
    return faults


cdef inline bint read_line(Worker* worker, Tile* unread, Py_ssize_t start, Py_ssize_t count,
                           Py_ssize_t end) noexcept nogil:
    """In each lane. A tile may go on to the row `end`. Returns False if it is interrupted."""
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, done = 0, taken, lane
    cdef Tile row
    for lane in range(lanes):
        worker.lines[lane].count = worker.lines[lane].nans = 0
    while done < count:
        if unread.columns == 0:
            unread[0] = read_tile(&worker.reader, start + done, end, False)
        taken = min(unread.columns, count - done)
        for lane in range(lanes):
            row = row_of(unread[0], lane)
            row.columns = taken
            ordering.append(&worker.lines[lane], &row, NULL, done)
        unread.data += taken * size_of(unread.type)
        if unread.where != NULL:
            unread.where += taken
        done, unread.columns = done + taken, unread.columns - taken
        if interrupted_between(worker.room.watch, done - taken, done):
            return False
    return True


cdef inline void write_rows(const Plan* plan, Worker* worker, Py_ssize_t first,
                            Py_ssize_t count) noexcept nogil:
    cdef Type given = written_type(&plan.kernel, plan.slices.type)
    cdef Stretch part = Stretch(0, 0)
    cdef Number* results
    cdef Patch out
    while not interrupted(plan.watch) and next_stretch(&part, count, NULL):
        results = worker.results + part.start * plan.lanes
        out = results_of(&plan.slices, &plan.output, worker.reader.panel,
                         first + part.start if plan.places == NULL else 0, part.stop - part.start)
        if plan.places == NULL:
            write_patch(out, plan.output.type, results, plan.lanes, given, worker.buffer)
        else:
            write_places(out, plan.places + first + part.start, plan.output.type, results,
                         plan.lanes, given, worker.buffer)
