# Line kernels along axes, on slices that are copied to scratch memory. Short ones may go
# side by side, and the others become lines. Any marks are made while a panel is still in the cache.
cimport numpy as cnp

from ...base.order cimport *
from ..core.arrays cimport Strided, known_type, read_strided
from ..core.calls.launches cimport Run, launch
from ..core.jobs.threads cimport (BRIEF_VALUES, TASK_VALUES, Equip, Job, Work, job_of, run_job,
                                  watch_over)
from ..core.kernels cimport find_line_kernel, memory
from ..core.lines cimport (MOST_RESULTS, NETWORK_BYTES, Worker, list_positions, may_go_unsorted,
                           run_slices, run_unsorted, take_columns, take_line, take_room,
                           write_results)
from ..core.networks cimport list_network
from ..core.scratch cimport Arena, Scratch, ceil_divide, even_part, round_up, take, take_zeros
from ..core.slices cimport (TILE_VALUES, Panel, Reader, Slices, count_panels, equip_reader,
                            lanes_nearer, open_panel, panel_of, read_results, read_slices,
                            read_tile, start_of)
from ..core.tapes.program cimport Program

cnp.import_array()

cdef enum:
    COLUMNS_BYTES = 1 << 14  # of slices side by side, if they are short enough
    ROW_BYTES = 512  # the least of those that is read in one place
    LINES_BYTES = 1 << 20
    MOST_UNSORTED = 65  # outputs of a kernel that takes slices side by side, in their own order
    LINE_OVERHEAD = 400  # what a line costs beside its values, in reads of a strip's row

cdef enum:
    RESULTS, MARKS, COPY

cdef struct Plan:
    Slices slices
    LineKernel kernel
    Strided[3] outputs  # each has NULL data if it is not wanted
    bint side_by_side
    Network network  # with NULL steps unless they are sorted so
    Position* positions
    Py_ssize_t lanes, pitch  # of a panel of slices, and of its results
    Watch* watch


def reduce_lines(Program program not None, tuple arrays not None, int kept, kernel,
                 cnp.ndarray out not None):
    """`out` has an axis for the kernel's outputs, and then the kept ones. Returns the faults."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef Scratch levels = open_plan(plan, program, arrays, kept, kernel, out)
    if out.size == 0:
        return 0
    return launch(<Run>run_plan, own, plan.slices.inputs, arrays, plan.outputs, (out,),
                  (program, levels))


def mark_lines(Program program not None, tuple arrays not None, int kept, kernel, cnp.ndarray out,
               cnp.ndarray marks not None, cnp.ndarray copy):
    """Likewise, with the kernel's marks and a copy of the values. `out` and `copy` may be None."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef Scratch levels = open_plan(plan, program, arrays, kept, kernel, out)
    if plan.kernel.mark == NULL:
        raise TypeError(f"{kernel.name} has no marks")
    read_like(&plan.outputs[MARKS], marks, arrays[0].shape, bool)
    if copy is not None:
        read_like(&plan.outputs[COPY], copy, arrays[0].shape, arrays[0].dtype)
    if plan.slices.bands * plan.slices.lanes == 0:
        return 0
    return launch(<Run>run_plan, own, plan.slices.inputs, arrays, plan.outputs, (out, marks, copy),
                  (program, levels))


cdef int read_like(Strided* strided, array, shape, dtype) except -1:
    if array.shape != shape or array.dtype != dtype or not array.flags.writeable:
        raise ValueError("the results do not go with the arrays")
    return read_strided(strided, array)


cdef Scratch open_plan(Plan* plan, Program program, tuple arrays, int kept, kernel,
                       cnp.ndarray out):
    """Returns the memory of the kernel's levels."""
    cdef const Slices* slices = &plan.slices
    read_slices(&plan.slices, program, arrays, kept)
    cdef Type result = FLOAT64 if out is None else known_type(out.descr)
    cdef Scratch levels = find_line_kernel(&plan.kernel, kernel, slices.type, result, slices.length)
    plan.outputs[RESULTS].data = plan.outputs[MARKS].data = plan.outputs[COPY].data = NULL
    if out is not None:
        read_results(&plan.outputs[RESULTS], slices, out, plan.kernel.outputs, False)
    if plan.kernel.line == NULL or (slices.weights >= 0 and not plan.kernel.takes & WEIGHTS):
        raise TypeError(f"{kernel.name} cannot take these lines")
    return levels


cdef int run_plan(Plan* plan) except -1:
    cdef const Slices* slices = &plan.slices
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
    cdef bint sorts = (plan.kernel.takes & SORTED and 0 < slices.length * size <= NETWORK_BYTES
                       and slices.lanes >= 4 and slices.weights < 0
                       and plan.kernel.outputs * slices.length <= MOST_RESULTS)
    plan.side_by_side = sorts or goes_unsorted(plan)
    plan.network.steps, plan.positions = NULL, NULL
    if not plan.side_by_side:
        if lanes_nearer(slices) > 0:
            lanes = min(max(LINES_BYTES // slice_bytes, 1), 2 * width, slices.lanes)
        plan.lanes = plan.pitch = lanes
        return None
    lanes = min(max(COLUMNS_BYTES // slice_bytes, ROW_BYTES // size), 512,
                MOST_RESULTS // plan.kernel.outputs)
    plan.lanes = even_part(slices.lanes, max(lanes & -width, width), width)
    plan.pitch = round_up(plan.lanes, width)
    if not sorts:
        return None
    cdef Scratch steps = list_network(&plan.network, slices.length)
    cdef Scratch positions = list_positions(&plan.kernel, slices.length, 1)
    plan.positions = <Position*>positions.data
    return steps, positions


cdef bint goes_unsorted(const Plan* plan) noexcept:
    """Such a kernel reads a strip once for each output. Neighbours save a transposition too."""
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t width = STRIP // size_of(slices.type), outputs = plan.kernel.outputs
    cdef Py_ssize_t of_line = LINE_OVERHEAD + (3 * slices.length if lanes_nearer(slices) > 0 else 0)
    return (may_go_unsorted(&plan.kernel, slices) and outputs <= MOST_UNSORTED
            and 0 < slices.length * ROW_BYTES <= LINES_BYTES
            and outputs * slices.length <= of_line * width)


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
    worker.marks = <unsigned char*>take(arena, TILE_VALUES * (plan.outputs[MARKS].data != NULL))
    if plan.side_by_side:
        take_columns(arena, worker, slices.length + 1, plan.pitch)
    for lane in range(0 if plan.side_by_side else plan.lanes):
        worker.lines[lane] = take_line(arena, slices.type, slices.length, tags)


cdef int run_panel(const Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    cdef const Slices* slices = &plan.slices
    cdef Panel panel = panel_of(slices, plan.lanes, unit)
    cdef int faults = 0
    open_panel(&worker.reader, panel)
    worker.columns.upcoming = cache_lines(slices, &slices.inputs[0], panel, panel.lanes)
    if plan.outputs[MARKS].data != NULL:
        worker.columns.written[0] = cache_lines(slices, &plan.outputs[MARKS], panel, 0)
    if plan.outputs[COPY].data != NULL:
        worker.columns.written[1] = cache_lines(slices, &plan.outputs[COPY], panel, 0)
    if plan.side_by_side and plan.network.steps == NULL:
        run_unsorted(worker, &plan.kernel, plan.pitch)
    else:
        faults = run_slices(worker, &plan.kernel, plan.network, slices.length, plan.pitch)
    if plan.outputs[RESULTS].data != NULL:
        write_results(worker, &plan.kernel, &plan.outputs[RESULTS], 0, plan.kernel.outputs,
                      plan.pitch)
    if plan.outputs[MARKS].data != NULL:
        mark_panel(plan, worker)
    return faults


cdef void mark_panel(const Plan* plan, Worker* worker) noexcept nogil:
    cdef Reader* reader = &worker.reader
    cdef bint across = lanes_nearer(&plan.slices) > 0 and reader.panel.lanes >= LANES
    cdef Py_ssize_t place = 0
    cdef Patch to, marks
    cdef Tile tile
    while place < plan.slices.length and not interrupted(plan.watch):
        tile = read_tile(reader, place, plan.slices.length, across)
        to = patch_of(reader, &plan.outputs[MARKS], place, &tile, across)
        marks = to if to.column_stride == 1 else tile_patch(worker.marks, to.rows, to.columns, 1)
        plan.kernel.mark(&tile, across, worker.results, plan.pitch, &marks)
        if marks.data != to.data:
            memory.copy(&to, &marks, 1, NULL)
        if plan.outputs[COPY].data != NULL:
            to = patch_of(reader, &plan.outputs[COPY], place, &tile, across)
            memory.copy(&to, &reader.patches[0], size_of(plan.outputs[COPY].type), NULL)
        place += tile.rows if across else tile.columns


cdef inline Patch patch_of(const Reader* reader, const Strided* array, Py_ssize_t place,
                           const Tile* tile, bint across) noexcept nogil:
    """Where the tile that starts at a place lies in another array of the same shape."""
    cdef const Slices* slices = reader.slices
    cdef char* data = start_of(slices, array, reader.panel)
    cdef Py_ssize_t along = array.strides[slices.kept - 1], down = array.strides[slices.ndim - 1]
    cdef int axis
    for axis in range(slices.ndim - 1, slices.kept - 1, -1):
        data += place % slices.shape[axis] * array.strides[axis]
        place //= slices.shape[axis]
    return Patch(data, tile.rows, tile.columns, down if across else along,
                 along if across else down)


cdef inline Patch cache_lines(const Slices* slices, const Strided* array, Panel panel,
                              Py_ssize_t further) noexcept nogil:
    """Of a panel that is moved on by some lanes, if its slices lie in rows or in one piece."""
    cdef Py_ssize_t along = array.strides[slices.kept - 1], down = array.strides[slices.ndim - 1]
    cdef Patch lines = Patch(start_of(slices, array, panel) + further * along,
                             slices.shape[slices.ndim - 1], ceil_divide(panel.lanes * along, LINE),
                             down, LINE)
    if 0 < down < along <= slices.length * down + LINE:
        lines.rows = 1
    elif not 0 < along <= LINE:
        lines.columns = 0
    return lines
