# Many groups. A task is a range of them, whose values it takes block by block.
#
# If the codes ascend, each range has a stretch of the series. Otherwise a series is first dealt
# into a pile for each range. That goes in rounds, so that the piles grow only with the groups.
from ...base.reducer cimport *
from ..core.jobs.threads cimport TASK_VALUES, Equip, Job, Work, job_of, run_job, watch_over
from ..core.scratch cimport Arena, Scratch, ceil_divide, even_part, take
from ..core.sinks cimport stride_for, take_states
from ..core.slices cimport Reader, Slices, open_panel, panel_of
from .blocks cimport BlockWorker, equip_for_blocks, reduce_hand, write_groups
from .dealing cimport Hand, Piles, Piling, count_below, count_piles, deal, input_size, take_piles
from .tiles cimport Groups

cdef struct Ranges:
    Groups* groups
    Piling piling  # of codes into ranges
    # The round at hand, if there are piles. Threads deal it in pieces.
    Piles piles
    Reader reader  # only for its series
    Py_ssize_t series, length, piece
    uint32_t* starts  # for each piece, of its share of each pile
    double* totals  # the states of one range after another's, unless there is only one round

cdef struct RangeWorker:
    BlockWorker blocks
    States states


cdef inline int sweep_sorted(Groups* groups) except -1:
    cdef Ranges ranges
    cdef const Slices* slices = &groups.slices
    ranges.groups, ranges.piling = groups, piling_of(groups.size, 10)
    return run_ranges(&ranges, <Work>reduce_sorted_range, slices.bands * slices.lanes,
                      slices.length)


cdef inline Piling piling_of(Py_ssize_t groups, int shift) noexcept nogil:
    return Piling(0, shift, ceil_divide(groups, 1 << shift))


cdef inline Piling range_of(const Ranges* ranges, Py_ssize_t number) noexcept nogil:
    cdef Py_ssize_t base = number << ranges.piling.shift
    return Piling(base, 0, min(1 << ranges.piling.shift, ranges.groups.size - base))


cdef inline int run_ranges(Ranges* ranges, Work work, Py_ssize_t series,
                           Py_ssize_t length) except -1:
    cdef Py_ssize_t each = (length + ranges.groups.size) // ranges.piling.piles
    cdef Job job = job_of(ranges, work, series * ranges.piling.piles,
                          ceil_divide(TASK_VALUES, each), <Equip>equip_for_ranges,
                          sizeof(RangeWorker))
    ranges.groups.watch = watch_over(&job)
    return run_job(&job)


cdef inline void equip_for_ranges(const Ranges* ranges, RangeWorker* worker,
                                  Arena* arena) noexcept nogil:
    equip_for_blocks(&worker.blocks, ranges.groups, 1 << ranges.piling.shift, arena)
    worker.states = take_states(arena, ranges.groups.slices.tape, 1 << ranges.piling.shift)


cdef inline int reduce_sorted_range(const Ranges* ranges, RangeWorker* worker, Py_ssize_t unit,
                                    void* _) noexcept nogil:
    cdef const Groups* groups = ranges.groups
    cdef Reader* reader = &worker.blocks.runs.gatherer.reader
    cdef Py_ssize_t series = unit // ranges.piling.piles, length = groups.slices.length
    cdef Piling piling = range_of(ranges, unit % ranges.piling.piles)
    cdef Py_ssize_t first = count_below(groups.codes, length, piling.base)
    cdef Py_ssize_t count = count_below(groups.codes + first, length - first,
                                        piling.base + piling.piles)
    open_panel(reader, panel_of(&groups.slices, 1, series))
    reduce_hand(&worker.blocks, Hand(reader, NULL, groups.codes, first, count), piling,
                worker.states, True)
    write_groups(&worker.blocks, worker.states, series, piling)
    return reader.machine.faults


cdef inline int sweep_scattered(Groups* groups) except -1:
    cdef const Slices* slices = &groups.slices
    cdef Py_ssize_t longest = even_part(slices.length, min(max(16 * groups.size, 1 << 20), 1 << 30),
                                        1)
    cdef Arena arena = Arena(NULL, 0)
    cdef Ranges ranges
    cdef Py_ssize_t series
    cdef int shift = 10, faults = 0
    while shift < 14 and groups.size >> shift > 256:
        shift += 1
    ranges.groups, ranges.piling = groups, piling_of(groups.size, shift)
    ranges.reader.slices, ranges.piece = slices, max(TASK_VALUES, 256 * ranges.piling.piles)
    take_round(&arena, &ranges, longest)
    cdef Scratch memory = Scratch(arena.used)
    arena = Arena(memory.data, 0)
    take_round(&arena, &ranges, longest)
    for series in range(slices.bands * slices.lanes):
        ranges.series, ranges.piles.origin = series, 0
        open_panel(&ranges.reader, panel_of(slices, 1, series))
        while ranges.piles.origin < slices.length:
            ranges.length = min(longest, slices.length - ranges.piles.origin)
            deal_round(&ranges)
            faults |= run_ranges(&ranges, <Work>reduce_pile, 1, ranges.length)
            ranges.piles.origin += longest
    return faults


cdef inline void take_round(Arena* arena, Ranges* ranges, Py_ssize_t length) noexcept nogil:
    cdef const Groups* groups = ranges.groups
    ranges.piles = take_piles(arena, groups, length, True)
    ranges.starts = <uint32_t*>take(arena, 4 * ceil_divide(length, ranges.piece)
                                    * (ranges.piling.piles + 1))
    if length < groups.slices.length:
        ranges.totals = <double*>take(arena, 8 * ranges.piling.piles * groups.slices.tape.fields
                                      * stride_for(1 << ranges.piling.shift))


cdef inline uint32_t* starts_of(const Ranges* ranges, Py_ssize_t piece) noexcept nogil:
    return ranges.starts + piece * (ranges.piling.piles + 1)


cdef inline Hand hand_of(const Ranges* ranges, Py_ssize_t piece) noexcept nogil:
    cdef Py_ssize_t first = piece * ranges.piece
    return Hand(&ranges.reader, NULL, ranges.groups.codes, ranges.piles.origin + first,
                min(ranges.piece, ranges.length - first))


cdef inline int deal_round(Ranges* ranges) except -1:
    cdef Py_ssize_t pieces = ceil_divide(ranges.length, ranges.piece), pile, piece
    cdef Job job = job_of(ranges, <Work>count_piece, pieces, 1, NULL, 0)
    cdef uint32_t total = 0, count
    run_job(&job)
    for pile in range(ranges.piling.piles + 1):
        for piece in range(pieces):
            count = starts_of(ranges, piece)[pile]
            starts_of(ranges, piece)[pile], total = total, total + count
    job = job_of(ranges, <Work>deal_piece, pieces, 1, NULL, 0)
    job.slot_size = 4 * (ranges.piling.piles + 1)
    return run_job(&job)


cdef inline int count_piece(const Ranges* ranges, void* _worker, Py_ssize_t piece,
                            void* _) noexcept nogil:
    """It also touches its share of the piles, since dealing writes all over them at once."""
    cdef Hand hand = hand_of(ranges, piece)
    cdef Py_ssize_t first = piece * ranges.piece
    cdef int size, i
    count_piles(starts_of(ranges, piece), hand, ranges.piling)
    if ranges.series == ranges.piles.origin == 0:
        for i in range(ranges.groups.slices.tape.inputs):
            size = input_size(ranges.groups, i)
            touch(ranges.piles.values[i] + first * size, hand.count * size, PAGE, NULL)
        touch(ranges.piles.codes + first, 4 * hand.count, PAGE, NULL)
        if ranges.piles.places != NULL:
            touch(ranges.piles.places + first, 4 * hand.count, PAGE, NULL)
    return 0


cdef inline int deal_piece(const Ranges* ranges, void* _worker, Py_ssize_t piece,
                           uint32_t* cursors) noexcept nogil:
    deal(&ranges.piles, ranges.groups, hand_of(ranges, piece), ranges.piling,
         starts_of(ranges, piece), cursors)
    return 0


cdef inline int reduce_pile(const Ranges* ranges, RangeWorker* worker, Py_ssize_t pile,
                            void* _) noexcept nogil:
    cdef Reader* reader = &worker.blocks.runs.gatherer.reader
    cdef Piling piling = range_of(ranges, pile)
    cdef bint first = ranges.piles.origin == 0
    cdef bint last = ranges.piles.origin + ranges.length == ranges.groups.slices.length
    cdef States states = worker.states
    if not (first and last):
        states.data = ranges.totals + pile * ranges.groups.slices.tape.fields * states.stride
    reduce_hand(&worker.blocks, Hand(reader, &ranges.piles, ranges.piles.codes, ranges.starts[pile],
                                     ranges.starts[pile + 1] - ranges.starts[pile]),
                piling, states, first)
    if last:
        write_groups(&worker.blocks, states, ranges.series, piling)
    return reader.machine.faults
