# Any reducers over windows with any bounds, at a cost that does not depend on their lengths. A task
# is some consecutive windows of a panel of series; splits.pxd has the method.
cimport numpy as cnp

from .....base.queue cimport *
from ....core.calls.launches cimport Run, launch
from ....core.jobs.threads cimport TASK_VALUES, Equip, Job, Work, job_of, run_job, watch_over
from ....core.scratch cimport Arena, Scratch, ceil_divide, even_part, take
from ....core.sinks cimport stride_for, take_states
from ....core.slices cimport (Slices, count_panels, equip_reader, lanes_nearer, read_arrays,
                              read_results)
from ....core.tapes.program cimport Program
from ....core.tapes.tape cimport Tape
from ..bounds cimport check_bounds, newest_of, read_bounds, start_of, write_rows
from .general cimport run_generally
from .light cimport is_light, run_lightly
from .plan cimport COLUMNS, MOST_LANES, TILE, Plan, Worker, results_for
from .ranges cimport find_branches, find_leaf, find_middle, open_series
from .scanning cimport FIRST_SLOT
from .splits cimport count_at_once, split_windows

cnp.import_array()

cdef enum:
    TASK_SIZE = TASK_VALUES // 4
    MOST_CELLS = 256  # of a series whose windows all have one start


def roll_reducers(Program program not None, tuple arrays not None, bounds, tuple out not None,
                  tuple locating not None, double parameter, double min_count):
    """Along the last axis. Each of `out` has that axis first, and then the kept ones.

    `locating` says which of them are positions.
    """
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>memset(own.data, 0, sizeof(Plan))
    cdef const Slices* slices = &plan.slices
    read_arrays(&plan.slices, program, arrays, (<cnp.ndarray?>arrays[0]).ndim - 1 if arrays else 0)
    read_outputs(plan, out, locating, min_count)
    links, plan.parameter = read_bounds(&plan.bounds, bounds, slices.length), parameter
    launch(<Run>run_plan, own, plan.slices.inputs, arrays, plan.outputs, out, program, links)


cdef int run_plan(Plan* plan) except -1:
    cdef const Slices* slices = &plan.slices
    check_bounds(&plan.bounds, slices.length)
    if slices.bands * slices.lanes * plan.bounds.rows == 0:
        return 0
    plan_tasks(plan)
    cdef Py_ssize_t panels = count_panels(slices, plan.lanes)
    cdef Py_ssize_t nodes = stride_for(2 * plan.cells * panels)
    cdef Scratch trees = Scratch(8 * slices.tape.fields * nodes)
    plan.trees = States(<double*>memset(trees.data, 0, 8 * slices.tape.fields * nodes), nodes)
    if plan.cells:
        run(plan, <Work>find_leaf, panels * plan.cells, plan.cell)
        run(plan, <Work>find_branches, panels, plan.cells * COLUMNS)
    run(plan, <Work>run_task, panels * ceil_divide(plan.bounds.rows, plan.task_rows),
        plan.lanes * plan.task_rows)
    return 0


cdef int read_outputs(Plan* plan, tuple out, tuple locating, double min_count) except -1:
    cdef const Tape* tape = plan.slices.tape
    cdef int i
    if not len(out) == len(locating) == tape.output_count:
        raise ValueError(f"the program has {tape.output_count} results")
    for i in range(tape.sink_count):
        if tape.sinks[i].initial >= 0:
            raise TypeError("windows take no initial value")
        plan.directions[i] = 1
    for i in range(tape.output_count):
        read_results(&plan.outputs[i], &plan.slices, <cnp.ndarray?>out[i], plan.slices.length,
                     False)
        if (tape.outputs[i].sink < 0 or tape.outputs[i].field >= 0
                or plan.outputs[i].type != tape.outputs[i].projection.type):
            raise ValueError("the results do not go with the program")
        plan.locating[i] = locating[i]
        if among(plan.outputs[i].type, ALL_FLOATS):
            plan.min_counts[i] = max(min_count, locating[i])
        if plan.locating[i]:
            plan.directions[tape.outputs[i].sink] = -1
    return 0


cdef void plan_tasks(Plan* plan) noexcept:
    """Series go side by side if they are neighbours or short, and their windows are not long."""
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t rows = plan.bounds.rows, longest = max(plan.bounds.longest, 1)
    cdef Py_ssize_t most = 4 * TILE // longest if lanes_nearer(slices) >= 0 else TILE // rows
    plan.cell = TILE
    if start_of(&plan.bounds, rows - 1) == 0:  # then a middle is read only at the start of a task
        plan.cell = max(TASK_SIZE, rows // MOST_CELLS)
        most = MOST_LANES if lanes_nearer(slices) >= 0 else most
    plan.cells, plan.lanes = rows // plan.cell if longest > 2 * plan.cell else 0, 1
    if plan.cells == 0 and most >= LANES and slices.lanes >= LANES // 2:
        plan.lanes = even_part(slices.lanes, min(most, MOST_LANES) & -LANES, LANES)
    plan.segments = plan.most_rows = max(COLUMNS // plan.lanes, 1)
    while 2 * plan.most_rows * plan.lanes <= TILE:
        plan.most_rows *= 2
    plan.task_rows = min(max(TASK_SIZE // plan.lanes, plan.cell), rows)


cdef int run(Plan* plan, Work work, Py_ssize_t units, Py_ssize_t values) except -1:
    """`values` is about how many each unit has."""
    cdef Job job = job_of(plan, work, units, ceil_divide(TASK_SIZE, values), <Equip>equip,
                          sizeof(Worker))
    plan.watch = watch_over(&job)
    return run_job(&job)


cdef void equip(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    cdef const Tape* tape = plan.slices.tape
    worker.plan = plan
    equip_reader(&worker.reader, &plan.slices, arena)
    memset(worker.scalings, 0, sizeof(worker.scalings))
    worker.results = <double*>take(arena, 8 * tape.output_count * (TILE + LANES))
    worker.light_states = <double*>take(
        arena, 16 * LIGHT_FIELDS * (FIRST_STEP + plan.most_rows) * (LANES if plan.lanes > 1 else 1))
    worker.middle = take_states(arena, tape, MOST_LANES)
    worker.folded = take_states(arena, tape, MOST_LANES)
    worker.windows = take_states(arena, tape, TILE)
    worker.slots = take_for_one(arena, FIRST_SLOT + TILE)
    worker.carries = take_for_one(arena, 2 * MOST_LANES)
    worker.spare = take_for_one(arena, MOST_LANES)


cdef inline States take_for_one(Arena* arena, Py_ssize_t columns) noexcept nogil:
    return States(<double*>take(arena, 8 * MAX_FIELDS * stride_for(columns)), stride_for(columns))


cdef int run_task(const Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    """Neighbouring units have the same rows of neighbouring panels."""
    cdef Py_ssize_t panels = count_panels(&plan.slices, plan.lanes), count
    cdef Py_ssize_t row = unit // panels * plan.task_rows
    cdef Py_ssize_t stop = min(row + plan.task_rows, plan.bounds.rows)
    open_series(worker, unit % panels)
    while row < stop and not interrupted(plan.watch):
        count = count_at_once(plan, row, stop - row)
        split_windows(&worker.batch, &plan.bounds, row, count)
        run_batch(worker)
        row += count
    return 0


cdef inline void run_batch(Worker* worker) noexcept nogil:
    cdef const Tape* tape = worker.plan.slices.tape
    cdef bint any_light = False, any_unsettled = False
    cdef int i
    find_middle(worker)
    for i in range(tape.sink_count):
        worker.unsettled[i] = True
        any_light |= is_light(&tape.sinks[i])
    if any_light:
        run_lightly(worker)
    for i in range(tape.sink_count):
        any_unsettled |= worker.unsettled[i]
    if any_unsettled:
        run_generally(worker)
    for i in range(tape.output_count):
        write_output(worker, i)


cdef inline void write_output(Worker* worker, int output) noexcept nogil:
    """A position becomes a distance from the window's last row."""
    cdef const Plan* plan = worker.plan
    cdef const Tape* tape = plan.slices.tape
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, first = worker.batch.first, i, lane
    cdef double* results = results_for(worker, output)
    cdef bint whole = (among(plan.outputs[output].type, INTEGERS)
                       and not is_light(&tape.sinks[tape.outputs[output].sink]))
    for i in range(worker.batch.count if plan.locating[output] else 0):
        for lane in range(lanes):
            results[i * lanes + lane] += newest_of(&plan.bounds, first + i)
    write_rows(&plan.bounds, &plan.slices, &plan.outputs[output], worker.reader.panel, first,
               worker.batch.count, results, lanes, INT64 if whole else FLOAT64,
               <char*>worker.buffer)
