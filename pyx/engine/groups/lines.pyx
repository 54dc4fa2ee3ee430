# Line kernels by group. A task is some neighbouring groups of a panel of series.
#
# Across many series, a group's members are read as a slice along an axis would be. One series at a
# time goes as in queues.pxd.
cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals

from ...base.order cimport *
from ..core.arrays cimport Strided, known_type
from ..core.jobs.threads cimport TASK_VALUES, Equip, Job, Work, job_of, run_job, watch_over
from ..core.kernels cimport find_line_kernel
from ..core.lines cimport (MOST_LINES, MOST_RESULTS, NETWORK_BYTES, list_positions, run_slices,
                           take_columns, take_line, take_room, write_results)
from ..core.networks cimport list_network
from ..core.scratch cimport Arena, Scratch, ceil_divide, even_part, round_up, take, take_zeros
from ..core.slices cimport (Panel, Slices, count_panels, equip_reader, lanes_nearer, open_panel,
                            panel_of, read_results, read_slices)
from ..core.tapes.program cimport Program
from .members cimport Members, sort_members
from .queues cimport (MOST_ROWS, GroupWorker, Lines, Queue, Shape, count_taken, rounded_rows,
                      run_series)

import numpy

cnp.import_array()

cdef enum:
    MOST_POSITIONS = 1 << 12  # of the levels, for one number of rows
    SHORT_SERIES = 1 << 8  # are taken in panels however they lie
    LINES_BYTES = 1 << 22
    ROW_BYTES = 1024  # of a panel whose groups are all sorted side by side

cdef struct Plan:
    Lines lines
    Slices slices
    Strided output
    Py_ssize_t groups, longest
    Py_ssize_t lanes, pitch  # of a panel of series, and of its results
    Py_ssize_t overhead  # what a group costs beside its members, in members
    Py_ssize_t cost, tasks  # of a task; and in a panel
    Watch* watch


@cython.final
@cython.internal
cdef class Membership:
    """The members of each group, from `find_members`."""
    cdef Scratch memory
    cdef Members members
    cdef Py_ssize_t length, groups

    @property
    def places(self):
        """Those of each group in turn, and then those that have no group."""
        return self.view(self.members.places, self.length)

    @property
    def starts(self):
        """Where each group starts in `places`, and where the last one stops."""
        return self.view(self.members.starts, self.groups + 1)

    cdef cnp.ndarray view(self, Py_ssize_t* data, cnp.npy_intp count):
        cdef cnp.ndarray array = cnp.PyArray_SimpleNewFromData(1, &count, cnp.NPY_INTP, data)
        cnp.PyArray_CLEARFLAGS(array, cnp.NPY_ARRAY_WRITEABLE)
        cnp.set_array_base(array, self)
        return array


def find_members(cnp.ndarray codes not None, int32_t size):
    """A code that is negative or too large is no group's."""
    if codes.dtype != numpy.int32 or codes.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(codes):
        raise TypeError("the codes must be a contiguous array of int32")
    if size < 0:
        raise ValueError(f"there cannot be {size} groups")
    cdef Membership found = Membership()
    found.length, found.groups = len(codes), size
    found.memory = sort_members(&found.members, <int32_t*>codes.data, found.length, size)
    return found


def reduce_group_lines(Program program not None, tuple arrays not None, int kept, kernel,
                       Membership membership not None, Py_ssize_t longest,
                       cnp.ndarray out not None):
    """`out` has an axis for each group's outputs in turn, and then the kept ones.

    A group with more than `longest` members counts as empty. Returns the faults.
    """
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>memset(own.data, 0, sizeof(Plan))
    cdef const Slices* slices = &plan.slices
    cdef LineKernel* found = &plan.lines.kernel
    read_slices(&plan.slices, program, arrays, kept)
    cdef Scratch _levels = find_line_kernel(found, kernel, slices.type, known_type(out.descr),
                                            slices.length)
    read_results(&plan.output, slices, out, found.outputs * membership.groups, False)
    if found.line == NULL or (slices.weights >= 0 and not found.takes & WEIGHTS):
        raise TypeError(f"{kernel.name} cannot take these lines")
    if membership.length != slices.length:
        raise ValueError("there must be a code for each place")
    if out.size == 0:
        return 0
    plan.lines.members, plan.groups = membership.members, membership.groups
    plan.lines.limit = longest
    cdef list _tables = plan_shapes(plan)
    cdef Job job = job_of(plan, <Work>run_groups, count_panels(slices, plan.lanes) * plan.tasks,
                          ceil_divide(plan.cost, cost_before(plan, plan.groups)), <Equip>equip,
                          sizeof(GroupWorker))
    plan.watch = watch_over(&job) if plan.longest > 2 * TASK_VALUES else NULL
    return run_job(&job)


cdef list plan_shapes(Plan* plan):
    """Returns the memory of the networks that the groups need, and of their positions."""
    cdef Lines* lines = &plan.lines
    cdef Py_ssize_t size = size_of(plan.slices.type), group, count, rows
    cdef bint[MOST_ROWS + 1] occurs
    cdef Shape* shape
    cdef Scratch positions
    cdef list tables = []
    if lines.kernel.takes & SORTED and plan.slices.weights < 0:
        lines.most_rows = min(NETWORK_BYTES // size, MOST_POSITIONS // lines.kernel.outputs)
    memset(occurs, 0, sizeof(occurs))
    for group in range(plan.groups):
        count = count_taken(lines, group)
        plan.longest = max(plan.longest, count)
        occurs[count if count <= lines.most_rows else 0] = True
        if (group + 1) % WATCHED_STEPS == 0:
            PyErr_CheckSignals()
    plan_tasks(plan)
    for count in range(1, lines.most_rows + 1):
        rows = count if plan.lanes > 1 else rounded_rows(count)
        shape = &lines.shapes[rows]
        if occurs[count] and shape.network.steps == NULL:
            positions = list_positions(&lines.kernel, rows, 1)
            tables += positions, list_network(&shape.network, rows)
            shape.positions, shape.first_row = <Position*>positions.data, lines.queued_rows
            lines.queued_rows, lines.tallest = lines.queued_rows + rows + 1, rows
    return tables


cdef void plan_tasks(Plan* plan) noexcept:
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t size = size_of(slices.type), width = STRIP // size
    cdef Py_ssize_t outputs = plan.lines.kernel.outputs
    cdef bint tiny = slices.lanes >= 16 and slices.length < 4 * plan.groups  # on average
    if slices.lanes < 4 or not (lanes_nearer(slices) > 0 or slices.length <= SHORT_SERIES or tiny):
        plan.lanes = 1
    elif plan.longest <= plan.lines.most_rows and plan.lines.most_rows:
        plan.lanes = min(ROW_BYTES // size, MOST_RESULTS // outputs)
        plan.lanes = even_part(slices.lanes, max(plan.lanes & -width, width), width)
    else:
        plan.lanes = min(LINES_BYTES // (size * max(plan.longest, outputs)), MOST_LINES)
        plan.lanes = min(plan.lanes, slices.lanes) if plan.lanes >= 4 else 1
    plan.overhead = 4 + outputs
    plan.cost = TASK_VALUES // 2 if plan.lanes == 1 else 8 * TASK_VALUES // plan.lanes
    plan.tasks = ceil_divide(cost_before(plan, plan.groups), plan.cost)
    plan.pitch = round_up(plan.lanes, width) if plan.lanes > 1 else 1


cdef inline Py_ssize_t cost_before(const Plan* plan, Py_ssize_t group) noexcept nogil:
    return plan.lines.members.starts[group] + group * plan.overhead


cdef inline Py_ssize_t first_group(const Plan* plan, Py_ssize_t task) noexcept nogil:
    cdef Py_ssize_t low = 0, high = plan.groups, middle
    while low < high:
        middle = (low + high) >> 1
        if cost_before(plan, middle) < task * plan.cost:
            low = middle + 1
        else:
            high = middle
    return low


cdef void equip(const Plan* plan, GroupWorker* worker, Arena* arena) noexcept nogil:
    cdef const Slices* slices = &plan.slices
    cdef const Lines* lines = &plan.lines
    cdef Py_ssize_t size = size_of(slices.type), width = STRIP // size, lane
    cdef Py_ssize_t columns = plan.pitch, outputs = lines.kernel.outputs
    cdef bint tags = slices.weights >= 0 or lines.kernel.takes & PLACES
    equip_reader(&worker.base.reader, slices, arena)
    worker.base.room = take_room(arena, (plan.longest + 2) * size, lines.kernel.spares,
                                 plan.longest if tags else 0, 2 * lines.kernel.levels)
    worker.base.room.watch = plan.watch
    take_columns(arena, &worker.base, lines.tallest + 1, round_up(plan.pitch, width))
    for lane in range(plan.lanes if plan.lanes <= MOST_LINES else 0):
        worker.base.lines[lane] = take_line(arena, slices.type, plan.longest, tags)
    if plan.lanes == 1:
        columns = min(plan.cost // plan.overhead + 1, plan.groups)
        worker.queues = <Queue*>take_zeros(arena, (lines.tallest + 1) * sizeof(Queue))
        worker.queued = <char*>take(arena, lines.queued_rows * STRIP)
        worker.of_strip = <Number*>take(arena, 8 * min(outputs, MOST_POSITIONS) * width)
    # The padding between rows is read too.
    worker.base.results = <Number*>take_zeros(arena, 8 * outputs * columns)
    worker.base.buffer = <char*>take(arena, 8 * outputs * columns)


cdef int run_groups(const Plan* plan, GroupWorker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    cdef const Lines* lines = &plan.lines
    cdef Panel panel = panel_of(&plan.slices, plan.lanes, unit // plan.tasks)
    cdef Py_ssize_t first = first_group(plan, unit % plan.tasks), outputs = lines.kernel.outputs
    cdef Py_ssize_t stop = first_group(plan, unit % plan.tasks + 1), group, count
    cdef const Shape* shape
    cdef int faults = 0
    open_panel(&worker.base.reader, panel)
    if plan.lanes == 1:
        faults = run_series(lines, worker, first, stop)
        write_results(&worker.base, &lines.kernel, &plan.output, first * outputs,
                      (stop - first) * outputs, 1)
        return faults
    for group in range(first, stop):
        count = count_taken(lines, group)
        shape = &lines.shapes[count if count <= lines.most_rows else 0]
        worker.base.reader.places = lines.members.places + lines.members.starts[group]
        worker.base.room.positions = shape.positions
        faults |= run_slices(&worker.base, &lines.kernel, shape.network, count, plan.pitch)
        write_results(&worker.base, &lines.kernel, &plan.output, group * outputs, outputs,
                      plan.pitch)
    return faults
