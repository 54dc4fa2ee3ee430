# Any reducers, by group. Many series go panel by panel (series.pxd), and a few block by block
# (blocks.pxd or buckets.pxd). Each block's states are left in a slot, to be combined in order.
cimport numpy as cnp

from ...base.reducer cimport *
from ..core.jobs.threads cimport TASK_VALUES, Collect, Equip, Job, Work, job_of, run_job, watch_over
from ..core.kernels cimport copy_doubles
from ..core.reducing cimport combine_states, state_patch
from ..core.scratch cimport Arena, Scratch, ceil_divide, even_part, round_up, take
from ..core.slices cimport (Slices, count_panels, equip_reader, lanes_nearer, open_panel, panel_of,
                            read_arrays, read_results)
from ..core.tapes.program cimport Program
from ..core.tapes.tape cimport Tape
from .blocks cimport FOLD_STRIDE, block_length, reduce_block, write_groups
from .buckets cimport Buckets, Queues, deal_block, suits_buckets, take_buckets, take_queues
from .members cimport SPARE_STARTS, Members, sort_members
from .series cimport PANEL, Panels, reduce_panel
from .tiles cimport Gatherer, Groups, states_of

import numpy

cnp.import_array()

cdef enum:
    CACHED_SERIES = 1 << 14  # the longest of which a panel stays in the cache from group to group
    MOST_STATES = 1 << 28  # bytes, beyond which more threads do not get states of their own

cdef struct Worker:
    Gatherer gatherer
    Members members
    Buckets buckets
    Queues queues
    double* states  # of a panel, or of a large group's parts

cdef struct Plan:
    Groups groups
    bint by_panels, by_buckets
    Panels panels
    Py_ssize_t fields  # of all the sinks
    Py_ssize_t block, blocks  # its length; and how many a series has
    Py_ssize_t stride  # of the states of all the groups


def sweep_groups(Program program not None, tuple arrays not None, int kept,
                 cnp.ndarray codes not None, int32_t size, double parameter, tuple out not None,
                 bint pads):
    """Each of `out` has an axis for the groups, and then the kept ones. Returns the faults.

    A code that is negative or too large is no group's.
    `pads` says that every reducer leaves out whatever has NaN in the first array.
    """
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef Groups* groups = &plan.groups
    cdef const Slices* slices = &groups.slices
    read_groups(groups, program, arrays, kept, codes, size, out)
    groups.parameter, plan.fields = parameter, groups.first_fields[program.tape.sink_count]
    groups.pads = pads and not among(slices.inputs[0].type, INTEGERS)
    if slices.bands * slices.lanes * size == 0:
        return 0
    cdef Job job = plan_tasks(plan)
    cdef Scratch _members = sort_for_panels(plan) if plan.by_panels else None
    groups.watch = watch_over(&job)
    cdef int faults = run_job(&job)
    return faults | groups.faults


cdef int read_groups(Groups* groups, Program program, tuple arrays, int kept,
                     cnp.ndarray codes, int32_t size, tuple out) except -1:
    cdef const Tape* tape = &program.tape
    cdef int i
    read_arrays(&groups.slices, program, arrays, kept)
    if (codes.dtype != numpy.int32 or not cnp.PyArray_ISCARRAY_RO(codes)
            or numpy.shape(codes) != (groups.slices.length,)):
        raise ValueError("the codes must be contiguous int32, one for each place")
    if len(out) != tape.output_count:
        raise ValueError(f"the program has {tape.output_count} results")
    for i in range(tape.output_count):
        read_results(&groups.outputs[i], &groups.slices, <cnp.ndarray?>out[i], size, False)
        if tape.outputs[i].sink < 0 or groups.outputs[i].type != tape.outputs[i].projection.type:
            raise ValueError("the results do not go with the program")
    groups.first_fields[0] = 0
    for i in range(tape.sink_count):
        if tape.sinks[i].initial >= 0:
            raise TypeError("groups take no initial value")
        groups.first_fields[i + 1] = groups.first_fields[i] + tape.sinks[i].reducer.fields
    groups.codes, groups.size = <int32_t*>codes.data, size
    groups.indexed, groups.faults = program.indexed, 0
    return 0


cdef Job plan_tasks(Plan* plan) noexcept:
    cdef const Slices* slices = &plan.groups.slices
    cdef Py_ssize_t groups = plan.groups.size
    cdef bint transposed = lanes_nearer(slices) < 0
    cdef Panels* panels = &plan.panels
    plan.by_panels = slices.lanes >= LANES // 2 and slices.length <= (
        CACHED_SERIES if transposed else 1 << 30)
    plan.by_buckets = not plan.by_panels and suits_buckets(&plan.groups)
    if plan.by_panels:
        panels.lanes = even_part(slices.lanes, 2 * LANES if transposed else PANEL, LANES)
        panels.batch = 2 * TASK_VALUES * groups // (panels.lanes * (slices.length + groups))
        panels.batch = even_part(groups, max(panels.batch, 1), 1)
        panels.batches = ceil_divide(groups, panels.batch)
        return job_of(plan, <Work>reduce_panels,
                      count_panels(slices, panels.lanes) * panels.batches, 1, <Equip>equip,
                      sizeof(Worker))
    plan.block = max(2 * TASK_VALUES, 256 * groups) if plan.by_buckets else block_length(groups)
    plan.stride = round_up(groups, 8) + 8
    plan.blocks = max(ceil_divide(slices.length, plan.block), 1)
    cdef Job job = job_of(plan, <Work>reduce_blocks, slices.bands * slices.lanes * plan.blocks, 1,
                          <Equip>equip, sizeof(Worker))
    job.slot_size = 8 * plan.fields * plan.stride
    job.slots = job.workers = min(job.workers, max(MOST_STATES // (job.slot_size + 8), 1))
    if plan.blocks > 1:
        job.collect = <Collect>collect_block
        if job.workers > 1 and groups < plan.block // 64:  # small states: more tasks between waits
            job.slots *= 8
    return job


cdef void equip(Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    cdef const Slices* slices = &plan.groups.slices
    cdef Py_ssize_t columns = round_up(plan.panels.lanes, 8) + 8 if plan.by_panels else FOLD_STRIDE
    equip_reader(&worker.gatherer.reader, slices, arena)
    worker.gatherer.groups, worker.gatherer.reader.machine.quiet = &plan.groups, False
    worker.states = <double*>take(arena, 8 * plan.fields * columns)
    if plan.by_buckets:
        worker.buckets = take_buckets(arena, plan.groups.size, slices.tape.widest)
        worker.queues = take_queues(arena, plan.groups.size, slices.tape.widest)
    elif not plan.by_panels:
        worker.members.order = <uint32_t*>take(arena, 4 * min(slices.length, plan.block))
        worker.members.starts = <uint32_t*>take(arena, 4 * (plan.groups.size + SPARE_STARTS))


cdef Scratch sort_for_panels(Plan* plan):
    """Returns the memory of the members, which all panels share."""
    cdef Py_ssize_t length = plan.groups.slices.length
    cdef Scratch members = Scratch(4 * (length + plan.groups.size + SPARE_STARTS))
    cdef Job job = job_of(plan, <Work>sort_codes, 1, 1, NULL, 0)
    plan.panels.members = Members(0, <uint32_t*>members.data, <uint32_t*>members.data + length)
    plan.groups.watch = watch_over(&job)
    run_job(&job)
    return members


cdef int sort_codes(Plan* plan, void* _worker, Py_ssize_t _unit, void* _) noexcept nogil:
    sort_members(plan.panels.members.order, plan.panels.members.starts, plan.groups.codes,
                 plan.groups.slices.length, plan.groups.size, plan.groups.watch)
    return 0


cdef int reduce_panels(Plan* plan, Worker* worker, Py_ssize_t task, void* _) noexcept nogil:
    reduce_panel(&worker.gatherer, &plan.panels, worker.states, task)
    return worker.gatherer.reader.machine.faults


cdef int reduce_blocks(Plan* plan, Worker* worker, Py_ssize_t task, double* slot) noexcept nogil:
    cdef Py_ssize_t series = task // plan.blocks, first = task % plan.blocks * plan.block
    cdef Py_ssize_t stop = min(first + plan.block, plan.groups.slices.length)
    cdef States states = States(slot, plan.stride)
    open_panel(&worker.gatherer.reader, panel_of(&plan.groups.slices, 1, series))
    if plan.by_buckets:
        deal_block(&worker.gatherer, worker.buckets, worker.queues, first, stop, states)
    else:
        worker.members.first = first
        reduce_block(&worker.gatherer, worker.members, stop - first, states, worker.states)
    if plan.blocks == 1:
        write_groups(&worker.gatherer, states, series)
    return worker.gatherer.reader.machine.faults


cdef Py_ssize_t collect_block(Plan* plan, Worker* worker, Py_ssize_t task, double* slot,
                              double* total) noexcept nogil:
    cdef Stretch part = Stretch(0, 0)
    while next_stretch(&part, plan.groups.size, plan.groups.watch):
        add_states(&plan.groups, States(total + part.start, plan.stride),
                   States(slot + part.start, plan.stride), part.stop - part.start,
                   task % plan.blocks == 0)
    if (task + 1) % plan.blocks == 0:
        write_groups(&worker.gatherer, States(total, plan.stride), task // plan.blocks)
    return task + 1


cdef void add_states(const Groups* groups, States totals, States states, Py_ssize_t columns,
                     bint first_block) noexcept nogil:
    cdef const Reducer* reducer
    cdef States total, own
    cdef int i
    for i in range(groups.slices.tape.sink_count):
        reducer = &groups.slices.tape.sinks[i].reducer
        total, own = states_of(groups, totals, i), states_of(groups, states, i)
        if first_block:
            copy_doubles(state_patch(reducer, total, round_up(columns, LANES)),
                         state_patch(reducer, own, round_up(columns, LANES)))
        else:
            combine_states(reducer, total, own, columns)
