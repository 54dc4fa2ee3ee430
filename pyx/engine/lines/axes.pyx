# Line kernels along axes, on slices that are copied to scratch memory. Short ones may be sorted
# side by side, and the others become lines.
cimport numpy as cnp

from ...base.order cimport *
from ..core.arrays cimport Strided, known_type
from ..core.jobs.threads cimport (BRIEF_VALUES, TASK_VALUES, Equip, Job, Work, job_of, run_job,
                                  watch_over)
from ..core.kernels cimport find_line_kernel
from ..core.lines cimport (MOST_RESULTS, NETWORK_BYTES, Worker, list_positions, run_slices,
                           take_columns, take_line, take_room, write_results)
from ..core.networks cimport list_network
from ..core.scratch cimport Arena, Scratch, ceil_divide, even_part, round_up, take, take_zeros
from ..core.slices cimport (Reader, Slices, count_panels, equip_reader, lanes_nearer, open_panel,
                            panel_of, read_results, read_slices)
from ..core.tapes.program cimport Program

cnp.import_array()

cdef enum:
    COLUMNS_BYTES = 1 << 14  # of slices side by side, if they are short enough
    ROW_BYTES = 512  # the least of those that is read in one place
    LINES_BYTES = 1 << 20

cdef struct Plan:
    Slices slices
    LineKernel kernel
    Strided output
    Network network  # with NULL steps for lines
    Position* positions
    Py_ssize_t lanes, pitch  # of a panel of slices, and of its results
    Watch* watch


def reduce_lines(Program program not None, tuple arrays not None, int kept, kernel,
                 cnp.ndarray out not None):
    """`out` has an axis for the kernel's outputs, and then the kept ones. Returns the faults."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef const Slices* slices = &plan.slices
    read_slices(&plan.slices, program, arrays, kept)
    cdef Scratch _levels = find_line_kernel(&plan.kernel, kernel, slices.type,
                                            known_type(out.descr), slices.length)
    read_results(&plan.output, slices, out, plan.kernel.outputs, False)
    if plan.kernel.line == NULL or (slices.weights >= 0 and not plan.kernel.takes & WEIGHTS):
        raise TypeError(f"{kernel.name} cannot take these lines")
    if out.size == 0:
        return 0
    cdef tuple _tables = plan_panels(plan)
    cdef Py_ssize_t values = plan.lanes * (slices.length + plan.kernel.outputs)
    cdef Job job = job_of(plan, <Work>run_panel, count_panels(slices, plan.lanes),
                          ceil_divide(TASK_VALUES // 4, values), <Equip>equip, sizeof(Worker))
    job.brief = job.units * values < BRIEF_VALUES
    plan.watch = watch_over(&job) if slices.length > 2 * TASK_VALUES else NULL
    return run_job(&job)


cdef tuple plan_panels(Plan* plan):
    """Returns the memory of any network, and of its positions."""
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t size = size_of(slices.type), width = STRIP // size
    cdef Py_ssize_t slice_bytes = max(slices.length, 1) * size, lanes = 1
    if not (plan.kernel.takes & SORTED and 0 < slices.length * size <= NETWORK_BYTES
            and slices.lanes >= 4 and slices.weights < 0
            and plan.kernel.outputs * slices.length <= MOST_RESULTS):
        if lanes_nearer(slices) > 0:
            lanes = min(max(LINES_BYTES // slice_bytes, 1), 2 * width, slices.lanes)
        plan.lanes, plan.pitch, plan.network.steps, plan.positions = lanes, lanes, NULL, NULL
        return None
    cdef Scratch steps = list_network(&plan.network, slices.length)
    cdef Scratch positions = list_positions(&plan.kernel, slices.length, 1)
    lanes = min(max(COLUMNS_BYTES // slice_bytes, ROW_BYTES // size), 512,
                MOST_RESULTS // plan.kernel.outputs)
    plan.lanes = even_part(slices.lanes, max(lanes & -width, width), width)
    plan.pitch, plan.positions = round_up(plan.lanes, width), <Position*>positions.data
    return steps, positions


cdef void equip(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t results = 8 * plan.kernel.outputs * plan.pitch, lane
    cdef bint tags = slices.weights >= 0 or plan.kernel.takes & PLACES
    equip_reader(&worker.reader, slices, arena)
    worker.room = take_room(arena, slices.length * size_of(slices.type), plan.kernel.spares,
                            slices.length if tags else 0, 2 * plan.kernel.levels)
    worker.room.positions, worker.room.watch = plan.positions, plan.watch
    # The padding between rows is read too.
    worker.results = <Number*>(take_zeros(arena, results) if plan.pitch > 1
                               else take(arena, results))
    worker.buffer = <char*>take(arena, min(results, 8 * WATCHED_STEPS * plan.pitch))
    if plan.network.steps != NULL:
        take_columns(arena, worker, slices.length + 1, plan.pitch)
    for lane in range(plan.lanes if plan.network.steps == NULL else 0):
        worker.lines[lane] = take_line(arena, slices.type, slices.length, tags)


cdef int run_panel(const Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    open_panel(&worker.reader, panel_of(&plan.slices, plan.lanes, unit))
    worker.columns.upcoming = following(&worker.reader)
    cdef int faults = run_slices(worker, &plan.kernel, plan.network, plan.slices.length, plan.pitch)
    write_results(worker, &plan.kernel, &plan.output, 0, plan.kernel.outputs, plan.pitch)
    return faults


cdef inline Patch following(const Reader* reader) noexcept nogil:
    """The cache lines of the next slices, if those lie in rows or in one piece."""
    cdef const Slices* slices = reader.slices
    cdef const Strided* input = &slices.inputs[0]
    cdef Py_ssize_t along = input.strides[slices.kept - 1], down = input.strides[slices.ndim - 1]
    cdef Py_ssize_t lanes = reader.panel.lanes
    cdef Patch lines = Patch(reader.starts[0] + lanes * along, slices.shape[slices.ndim - 1],
                             ceil_divide(lanes * along, LINE), down, LINE)
    if 0 < down < along <= slices.length * down + LINE:
        lines.rows = 1
    elif not 0 < along <= LINE:
        lines.columns = 0
    return lines
