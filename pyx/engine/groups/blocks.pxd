# One series, a block of places at a time. The values of a block are dealt into a run for each
# group, unless they lie so already. With few groups, a task is a stretch of the series, whose
# states are left in a slot to be combined in order.
from ...base.reducer cimport *
from ..core.jobs.threads cimport TASK_VALUES, Collect, Equip, Job, Work, job_of, run_job, watch_over
from ..core.scratch cimport Arena, ceil_divide, even_part, take
from ..core.sinks cimport combine_sinks, init_sinks, states_from, stride_for
from ..core.slices cimport Slices, open_panel, panel_of
from .dealing cimport Hand, Piling, ascend, count_piles, deal, find_runs, take_piles
from .runs cimport RunWorker, equip_for_runs, reduce_runs
from .tiles cimport MOST_COLUMNS, Groups, write_outputs

cdef enum:
    FEW_GROUPS = 1 << 15  # whose runs stay in the cache while they are dealt

cdef struct BlockWorker:
    RunWorker runs
    uint32_t* starts
    uint32_t* cursors

cdef struct Stretches:
    Groups* groups
    Py_ssize_t length, count  # of one; and in a series


cdef inline Py_ssize_t block_length(Py_ssize_t groups) noexcept nogil:
    """Long enough to repay a visit to every state, and otherwise short enough for the cache."""
    return max(1 << 14, min(32 * groups, max(1 << 17, 16 * groups)))


cdef inline void equip_for_blocks(BlockWorker* worker, Groups* groups, Py_ssize_t size,
                                  Arena* arena) noexcept nogil:
    """For up to `size` groups at a time."""
    equip_for_runs(&worker.runs, groups, arena)
    worker.runs.piles = take_piles(arena, groups, min(block_length(size), groups.slices.length),
                                   False)
    worker.starts = <uint32_t*>take(arena, 4 * (size + 2))
    worker.cursors = <uint32_t*>take(arena, 4 * (size + 2))


cdef inline void reduce_hand(BlockWorker* worker, Hand hand, Piling piling, States states,
                             bint fresh) noexcept nogil:
    """Into a state for each pile. `fresh` ones hold nothing yet."""
    cdef const Groups* groups = worker.runs.gatherer.groups
    cdef Py_ssize_t stop = hand.first + hand.count
    cdef Py_ssize_t length = even_part(hand.count, block_length(piling.piles), 1)
    if fresh and hand.count == 0:
        init_sinks(groups.slices.tape, states, piling.piles)
    while hand.first < stop:
        hand.count = min(length, stop - hand.first)
        make_runs(worker, hand, piling)
        reduce_runs(&worker.runs, worker.starts, piling.piles, states, fresh)
        hand.first, fresh = hand.first + hand.count, False
        if hand.first < stop and interrupted(groups.watch):
            return


cdef inline void make_runs(BlockWorker* worker, Hand hand, Piling piling) noexcept nogil:
    cdef uint32_t* starts = worker.starts
    cdef uint32_t* cursors = worker.cursors
    cdef Py_ssize_t i
    worker.runs.piles.origin = hand.first if hand.piles == NULL else hand.piles.origin
    if ascend(hand.codes + hand.first, hand.count):
        find_runs(starts, hand, piling)
        cursors = NULL
    else:
        count_piles(starts + 1, hand, piling)
        starts[0] = 0
        for i in range(piling.piles):
            starts[i + 1] += starts[i]
    deal(&worker.runs.piles, worker.runs.gatherer.groups, hand, piling, starts, cursors)


cdef inline void write_groups(BlockWorker* worker, States states, Py_ssize_t series,
                              Piling piling) noexcept nogil:
    cdef const Slices* slices = &worker.runs.gatherer.groups.slices
    cdef Py_ssize_t done = 0
    while done < piling.piles:
        write_outputs(&worker.runs.gatherer, states_from(states, done), panel_of(slices, 1, series),
                      piling.base + done, min(MOST_COLUMNS, piling.piles - done))
        done += MOST_COLUMNS


cdef inline int sweep_stretches(Groups* groups) except -1:
    cdef const Slices* slices = &groups.slices
    cdef Stretches stretches
    stretches.groups, stretches.length = groups, max(2 * TASK_VALUES, block_length(groups.size))
    stretches.count = max(ceil_divide(slices.length, stretches.length), 1)
    cdef Job job = job_of(&stretches, <Work>reduce_stretch,
                          slices.bands * slices.lanes * stretches.count, 1,
                          <Equip>equip_for_stretches, sizeof(BlockWorker))
    job.slot_size = 8 * groups.slices.tape.fields * stride_for(groups.size)
    if stretches.count > 1:
        job.collect = <Collect>collect_stretch
        if job.workers > 1 and groups.size < FEW_GROUPS // 8:  # more tasks between waits
            job.slots *= 8
    groups.watch = watch_over(&job)
    return run_job(&job)


cdef inline void equip_for_stretches(const Stretches* stretches, BlockWorker* worker,
                                     Arena* arena) noexcept nogil:
    equip_for_blocks(worker, stretches.groups, stretches.groups.size, arena)


cdef inline int reduce_stretch(const Stretches* stretches, BlockWorker* worker, Py_ssize_t task,
                               double* slot) noexcept nogil:
    cdef const Groups* groups = stretches.groups
    cdef Py_ssize_t series = task // stretches.count
    cdef Py_ssize_t first = task % stretches.count * stretches.length
    cdef States states = States(slot, stride_for(groups.size))
    cdef Piling piling = Piling(0, 0, groups.size)
    open_panel(&worker.runs.gatherer.reader, panel_of(&groups.slices, 1, series))
    reduce_hand(worker, Hand(&worker.runs.gatherer.reader, NULL, groups.codes, first,
                             min(stretches.length, groups.slices.length - first)),
                piling, states, True)
    if stretches.count == 1:
        write_groups(worker, states, series, piling)
    return worker.runs.gatherer.reader.machine.faults


cdef inline Py_ssize_t collect_stretch(const Stretches* stretches, BlockWorker* worker,
                                       Py_ssize_t task, double* slot, double* total) noexcept nogil:
    cdef const Groups* groups = stretches.groups
    cdef States totals = States(total, stride_for(groups.size))
    if task % stretches.count == 0:
        memcpy(total, slot, 8 * groups.slices.tape.fields * totals.stride)
    else:
        combine_sinks(groups.slices.tape, totals, States(slot, totals.stride), groups.size)
    if (task + 1) % stretches.count == 0:
        write_groups(worker, totals, task // stretches.count, Piling(0, 0, groups.size))
    return task + 1
