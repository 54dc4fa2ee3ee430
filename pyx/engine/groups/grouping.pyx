# Any reducers, by group. Many series go panel by panel (series.pxd), and a few block by block
# (blocks.pxd or buckets.pxd). Each block's states are left in a slot, to be combined in order.
cimport numpy as cnp
from libc.stdlib cimport llabs

from ..core.arrays cimport check_output, read_strided
from ..core.scratch cimport Scratch, even_part, take
from .blocks cimport *
from .buckets cimport *
from .series cimport *

import numpy

cnp.import_array()

cdef enum:
    CACHED_SERIES = 1 << 14  # the longest of which a panel stays in the cache from group to group
    MOST_STATES = 1 << 28  # bytes, beyond which more threads do not get states of their own

cdef struct Worker:
    Gatherer* gatherer
    Members members
    Buckets buckets
    Queues queues
    double* states  # of a panel, or of a large group's parts

cdef struct Plan:
    Grouping grouping
    bint by_panels, by_buckets
    Panels panels
    Py_ssize_t fields  # of all the sinks
    Py_ssize_t block, blocks  # its length; and how many a series has
    Py_ssize_t stride  # of the states of all the groups
    double* slots  # the totals follow them
    Py_ssize_t totals
    Worker* workers


def sweep_groups(Program program not None, tuple arrays not None, int kept,
                 cnp.ndarray codes not None, int32_t size, double parameter, tuple out not None,
                 bint pads):
    """Each of `out` has an axis for the groups, and then the kept ones. Returns the faults.

    A code that is negative or too large is no group's.
    `pads` says that every reducer leaves out whatever has NaN in the first array.
    """
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef Grouping* grouping = &plan.grouping
    cdef const Slices* slices = &grouping.slices
    cdef int faults = 0, i
    read_grouping(grouping, program, arrays, kept, codes, size, out)
    grouping.parameter, plan.fields = parameter, grouping.first_fields[program.tape.sink_count]
    grouping.pads = pads and not among(slices.inputs[0].type, INTEGERS)
    if slices.bands * slices.lanes * size == 0:
        return 0
    cdef Job job = Job(plan, NULL, NULL, 0, 1, 1, False, &grouping.watch)
    plan_tasks(plan, &job)
    cdef Scratch scratch = Scratch(take_workers(plan, NULL, &job))
    take_workers(plan, scratch.data, &job)
    cdef Job sorting = Job(plan, sort_for_panels, NULL, 1, 1, 1, False, &grouping.watch)
    if plan.by_panels:
        run_job(&sorting)
    run_job(&job)
    for i in range(job.workers):
        faults |= plan.workers[i].gatherer.faults | plan.workers[i].gatherer.machine.faults
    return faults


cdef int read_grouping(Grouping* grouping, Program program, tuple arrays, int kept,
                       cnp.ndarray codes, int32_t size, tuple out) except -1:
    cdef const Tape* tape = &program.tape
    cdef int i
    read_arrays(&grouping.slices, program, arrays, kept)
    if (codes.dtype != numpy.int32 or not cnp.PyArray_ISCARRAY_RO(codes)
            or numpy.shape(codes) != (grouping.slices.length,)):
        raise ValueError("the codes must be contiguous int32, one for each place")
    if len(out) != tape.output_count:
        raise ValueError(f"the program has {tape.output_count} results")
    for i in range(tape.output_count):
        read_strided(&grouping.outputs[i], <cnp.ndarray?>out[i])
        check_output(out[i])
        if (out[i].shape != (size, *arrays[0].shape[:kept]) or tape.outputs[i].sink < 0
                or grouping.outputs[i].type != tape.outputs[i].projection.type):
            raise ValueError("the results do not go with the program and the arrays")
    grouping.first_fields[0] = 0
    for i in range(tape.sink_count):
        if tape.sinks[i].initial >= 0:
            raise TypeError("groups take no initial value")
        grouping.first_fields[i + 1] = grouping.first_fields[i] + tape.sinks[i].reducer.fields
    grouping.codes, grouping.groups = <int32_t*>codes.data, size
    grouping.indexed = program.indexed
    return 0


cdef void plan_tasks(Plan* plan, Job* job) noexcept:
    cdef const Slices* slices = &plan.grouping.slices
    cdef const Py_ssize_t* strides = &slices.inputs[0].strides[0]
    cdef Py_ssize_t groups = plan.grouping.groups
    cdef bint transposed = llabs(strides[slices.ndim - 1]) < llabs(strides[slices.kept - 1])
    cdef Panels* panels = &plan.panels
    plan.by_panels = slices.lanes >= LANES // 2 and slices.length <= (
        CACHED_SERIES if transposed else 1 << 30)
    plan.by_buckets = not plan.by_panels and suits_buckets(&plan.grouping)
    if plan.by_panels:
        panels.lanes = even_part(slices.lanes, 2 * LANES if transposed else PANEL, LANES)
        panels.count = ceil_divide(slices.lanes, panels.lanes)
        panels.batch = 2 * TASK_VALUES * groups // (panels.lanes * (slices.length + groups))
        panels.batch = even_part(groups, max(panels.batch, 1), 1)
        panels.batches = ceil_divide(groups, panels.batch)
        job.work, job.tasks = reduce_panels, slices.bands * panels.count * panels.batches
        job.workers = workers_for(job.tasks)
        return
    plan.block = max(2 * TASK_VALUES, 256 * groups) if plan.by_buckets else block_length(groups)
    plan.stride = round_up(groups, 8) + 8
    plan.blocks = max(ceil_divide(slices.length, plan.block), 1)
    job.work, job.tasks = reduce_blocks, slices.bands * slices.lanes * plan.blocks
    job.workers = workers_for(min(job.tasks, MOST_STATES // (8 * plan.fields * plan.stride + 8)))
    job.slots = job.workers
    if plan.blocks > 1:
        job.collect = collect_block
        if job.workers > 1 and groups < plan.block // 64:  # small states: more tasks between waits
            job.slots *= 8


cdef Py_ssize_t take_workers(Plan* plan, char* memory, const Job* job) noexcept:
    """Returns the size that they take."""
    cdef const Tape* tape = plan.grouping.slices.tape
    cdef Py_ssize_t register = TILE_VALUES * tape.widest, length = plan.grouping.slices.length
    cdef Py_ssize_t columns = round_up(plan.panels.lanes, 8) + 8 if plan.by_panels else FOLD_STRIDE
    cdef char* start = memory
    cdef char* registers
    cdef Worker worker
    cdef int number
    memset(&worker, 0, sizeof(Worker))
    plan.workers = <Worker*>take(&memory, job.workers * sizeof(Worker))
    if plan.by_panels:
        plan.panels.members = take_members(&memory, length, plan.grouping.groups)
    else:
        plan.totals = job.slots
        plan.slots = <double*>take(&memory,
                                   (job.slots + (plan.blocks > 1)) * 8 * plan.fields * plan.stride)
    for number in range(job.workers):
        worker.gatherer = <Gatherer*>take(&memory, sizeof(Gatherer))
        registers = <char*>take(&memory, machine_size(tape, register))
        worker.states = <double*>take(&memory, 8 * plan.fields * columns)
        if plan.by_buckets:
            worker.buckets = take_buckets(&memory, plan.grouping.groups, tape.widest)
            worker.queues = take_queues(&memory, plan.grouping.groups, tape.widest)
        elif not plan.by_panels:
            worker.members = take_members(&memory, min(length, plan.block), plan.grouping.groups)
        if start != NULL:
            set_up(&worker.gatherer.machine, tape, registers, register, NULL)
            worker.gatherer.grouping, worker.gatherer.faults = &plan.grouping, 0
            plan.workers[number] = worker
    return <size_t>memory - <size_t>start


cdef inline Members take_members(char** memory, Py_ssize_t length, Py_ssize_t groups) noexcept:
    cdef uint32_t* order = <uint32_t*>take(memory, length * sizeof(uint32_t))
    return Members(0, order, <uint32_t*>take(memory, (groups + SPARE_STARTS) * sizeof(uint32_t)))


cdef void sort_for_panels(void* context, Py_ssize_t _task, int _number,
                          Py_ssize_t _slot) noexcept nogil:
    cdef Plan* plan = <Plan*>context
    cdef Grouping* grouping = &plan.grouping
    sort_members(plan.panels.members.order, plan.panels.members.starts, grouping.codes,
                 grouping.slices.length, grouping.groups, &grouping.watch)


cdef void reduce_panels(void* context, Py_ssize_t task, int number,
                        Py_ssize_t _slot) noexcept nogil:
    cdef const Plan* plan = <Plan*>context
    reduce_panel(plan.workers[number].gatherer, &plan.panels, plan.workers[number].states, task)


cdef inline States slot_states(const Plan* plan, Py_ssize_t slot) noexcept nogil:
    return States(plan.slots + slot * plan.fields * plan.stride, plan.stride)


cdef void reduce_blocks(void* context, Py_ssize_t task, int number, Py_ssize_t slot) noexcept nogil:
    cdef Plan* plan = <Plan*>context
    cdef const Slices* slices = &plan.grouping.slices
    cdef Worker* worker = &plan.workers[number]
    cdef Py_ssize_t series = task // plan.blocks
    cdef States states = slot_states(plan, slot if plan.blocks > 1 else number)
    cdef Py_ssize_t first = task % plan.blocks * plan.block
    cdef Py_ssize_t stop = min(first + plan.block, slices.length)
    open_series(worker.gatherer, series // slices.lanes, series % slices.lanes)
    if plan.by_buckets:
        deal_block(worker.gatherer, worker.buckets, worker.queues, first, stop, states)
    else:
        worker.members.first = first
        reduce_block(worker.gatherer, worker.members, stop - first, states, worker.states)
    if plan.blocks == 1:
        write_groups(worker.gatherer, states, series)


cdef Py_ssize_t collect_block(void* context, Py_ssize_t task, Py_ssize_t slot) noexcept nogil:
    cdef Plan* plan = <Plan*>context
    cdef Grouping* grouping = &plan.grouping
    cdef States totals = slot_states(plan, plan.totals), states = slot_states(plan, slot)
    cdef Py_ssize_t first = 0, columns
    while first < grouping.groups and not interrupted(&grouping.watch):
        columns = min(WATCHED_STEPS, grouping.groups - first)
        add_states(grouping, States(totals.data + first, plan.stride),
                   States(states.data + first, plan.stride), columns, task % plan.blocks == 0)
        first += columns
    if (task + 1) % plan.blocks == 0:
        write_groups(plan.workers[0].gatherer, totals, task // plan.blocks)
    return task + 1


cdef void add_states(const Grouping* grouping, States totals, States states, Py_ssize_t columns,
                     bint first_block) noexcept nogil:
    cdef const Reducer* reducer
    cdef States total, own
    cdef int i
    for i in range(grouping.slices.tape.sink_count):
        reducer = &grouping.slices.tape.sinks[i].reducer
        total, own = states_of(grouping, totals, i), states_of(grouping, states, i)
        if first_block:
            copy_doubles(state_patch(reducer, total, round_up(columns, LANES)),
                         state_patch(reducer, own, round_up(columns, LANES)))
        else:
            combine_states(reducer, total, own, columns)
