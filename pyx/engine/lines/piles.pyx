# One long line with an output for each value, on all threads.
#
# A sample divides the range of the keys into piles of about one size. Each chunk of the line deals
# its items into those, and its gaps into one more. A task then gathers a pile from all the chunks,
# sorts it within the cache, and gives it to the kernel. Equal keys always share a pile.
cimport numpy as cnp

from ...base.order cimport *
from ..core.arrays cimport Strided, read_output
from ..core.indices cimport check_places
from ..core.jobs.threads cimport Equip, Job, Work, job_of, run_job, watch_over
from ..core.kernels cimport find_line_kernel, ordering
from ..core.lines cimport Worker, read_lines, take_line, take_room
from ..core.scratch cimport Arena, Scratch, ceil_divide
from ..core.slices cimport Panel, Slices, equip_reader, open_panel, read_slices
from ..core.tapes.program cimport Program
from .sample cimport sorted_sample

import numpy

cnp.import_array()

cdef enum:
    CHUNK = 1 << 14  # rows
    PILE_ITEMS = 1 << 14  # the most that a pile should have on average
    MOST_BITS = 10  # of the number of a pile
    SAMPLES = 16  # for each pile

cdef struct Plan:
    Slices slices
    LineKernel kernel
    const Py_ssize_t* places  # of the rows, or NULL
    Py_ssize_t rows, chunks, piles  # the pile of gaps comes after those
    Number* results
    int64_t[1 << MOST_BITS] splitters
    int bits
    Item* items  # each chunk has room for one more than its rows
    uint32_t* starts  # in each chunk, of each pile, and the end of the gaps
    Tally[(1 << MOST_BITS) + 2] before  # each pile, the gaps, and the end
    Py_ssize_t largest  # pile
    Watch* watch


def place_by_piles(Program program not None, tuple arrays not None, kernel, cnp.ndarray places,
                   cnp.ndarray out not None):
    """The arrays have one slice. `out` has a float64 for each of its values, or of those places."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>memset(own.data, 0, sizeof(Plan))
    cdef const Slices* slices = &plan.slices
    cdef Strided output
    read_slices(&plan.slices, program, arrays, 1)
    plan.places = check_places(places, slices.length)
    plan.rows = slices.length if places is None else len(places)
    cdef Scratch _levels = find_line_kernel(&plan.kernel, kernel, slices.type, FLOAT64, plan.rows)
    if plan.kernel.pile == NULL or slices.lanes != 1 or slices.weights >= 0:
        raise TypeError(f"{kernel.name} cannot take this line in piles")
    read_output(&output, out)
    if output.type != FLOAT64 or not cnp.PyArray_ISCARRAY(out) or out.size != plan.rows:
        raise ValueError("the results do not go with the arrays")
    if plan.rows == 0:
        return
    while plan.bits < MOST_BITS and plan.rows >> plan.bits > PILE_ITEMS:
        plan.bits += 1
    plan.piles, plan.chunks = 1 << plan.bits, ceil_divide(plan.rows, CHUNK)
    cdef Scratch items = Scratch((plan.rows + plan.chunks) * sizeof(Item))
    cdef Scratch starts = Scratch(plan.chunks * (plan.piles + 2) * sizeof(uint32_t))
    plan.items, plan.starts = <Item*>items.data, <uint32_t*>starts.data
    plan.results = <Number*>output.data
    read_rows(plan, <Work>choose_splitters, 1)
    if read_rows(plan, <Work>deal_chunk, plan.chunks) & INVALID:
        out.fill(numpy.nan)
        return
    count_piles(plan)
    if plan.kernel.takes & DISTINCT:
        run_piles(plan, <Work>count_distinct_keys, plan.piles)
        for pile in range(plan.piles):
            plan.before[pile + 1].distinct += plan.before[pile].distinct
    run_piles(plan, <Work>give_pile, plan.piles + 1)


cdef int read_rows(Plan* plan, Work work, Py_ssize_t units) except -1:
    cdef Job job = job_of(plan, work, units, 1, <Equip>equip_dealer, sizeof(Worker))
    return run_job(&job)


cdef void equip_dealer(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    equip_reader(&worker.reader, &plan.slices, arena)
    worker.room = take_room(arena, CHUNK * sizeof(Py_ssize_t), 1, CHUNK, 0)
    worker.lines[0] = take_line(arena, plan.slices.type, CHUNK, True)


cdef int choose_splitters(Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    """A key that fills several piles of the sample gets one to itself, which needs no sorting."""
    cdef const Item* sample = sorted_sample(worker, plan.places, plan.rows,
                                            min(SAMPLES * plan.piles, plan.rows))
    cdef Py_ssize_t count = worker.lines[0].count, node, i
    cdef int64_t ordinal, former = INT64_MAX
    for i in range(1, plan.piles if count else 0):
        ordinal = sample[i * count // plan.piles].ordinal
        node = (plan.piles + i) // (2 * (i & -i))  # the i-th of the tree, from left to right
        plan.splitters[node] = ordinal + (ordinal == former and ordinal < INT64_MAX)
        former = ordinal
    return 0


cdef inline uint32_t* starts_in(const Plan* plan, Py_ssize_t chunk) noexcept nogil:
    return plan.starts + chunk * (plan.piles + 2)


cdef int deal_chunk(const Plan* plan, Worker* worker, Py_ssize_t chunk, void* _) noexcept nogil:
    """The fault is INVALID if NaN spoils the line."""
    cdef Py_ssize_t start = chunk * CHUNK, stop = min(start + CHUNK, plan.rows), i
    cdef Line* line = &worker.lines[0]
    cdef Item* items = plan.items + chunk * (CHUNK + 1)
    worker.reader.places = plan.places
    open_panel(&worker.reader, Panel(0, 0, 1))
    read_lines(worker, start, stop)
    if line.nans and not plan.kernel.skipna:
        return INVALID
    for i in range(line.count):
        line.tags[i] += start
    ordering.deal(line, &worker.room, Splitters(&plan.splitters[0], plan.bits), items,
                  starts_in(plan, chunk))
    list_gaps(items + line.count, line, start, stop, NULL)
    starts_in(plan, chunk)[plan.piles + 1] = stop - start
    touch(plan.results + start, (stop - start) * sizeof(Number), PAGE, NULL)
    return 0


cdef void count_piles(Plan* plan) noexcept:
    cdef Py_ssize_t chunk, pile
    for chunk in range(plan.chunks):
        for pile in range(plan.piles + 2):
            plan.before[pile].keys += starts_in(plan, chunk)[pile]
    for pile in range(plan.piles + 1):
        plan.largest = max(plan.largest, size_of_pile(plan, pile))


cdef inline Py_ssize_t size_of_pile(const Plan* plan, Py_ssize_t pile) noexcept nogil:
    return plan.before[pile + 1].keys - plan.before[pile].keys


cdef int run_piles(Plan* plan, Work work, Py_ssize_t piles) except -1:
    """Each worker has room for the largest pile, so there are few if that is much of the line."""
    cdef Job job = job_of(plan, work, piles, 1, <Equip>equip_sorter, sizeof(Worker))
    job.workers = min(job.workers, 2 * plan.rows // plan.largest)
    plan.watch = watch_over(&job)
    return run_job(&job)


cdef void equip_sorter(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    worker.room = take_room(arena, 0, 0, plan.largest, 0)
    worker.room.watch = plan.watch


cdef inline const Item* sorted_pile(const Plan* plan, const Room* room,
                                    Py_ssize_t pile) noexcept nogil:
    """Returns NULL if it is interrupted."""
    cdef Py_ssize_t count = 0, chunk, more
    cdef Item* items = room.items
    cdef const uint32_t* starts
    for chunk in range(plan.chunks):
        starts = starts_in(plan, chunk) + pile
        more = starts[1] - starts[0]
        memcpy(items + count, plan.items + chunk * (CHUNK + 1) + starts[0], more * sizeof(Item))
        count += more
        if interrupted_between(plan.watch, count - more, count):
            return NULL
    return ordering.sort_items(items, items + count, count, room)


cdef int count_distinct_keys(Plan* plan, Worker* worker, Py_ssize_t pile, void* _) noexcept nogil:
    cdef const Item* items = sorted_pile(plan, &worker.room, pile)
    if items != NULL:
        plan.before[pile + 1].distinct = count_distinct(items, size_of_pile(plan, pile))
    return 0


cdef int give_pile(const Plan* plan, Worker* worker, Py_ssize_t number, void* _) noexcept nogil:
    cdef Pile pile
    pile.items = sorted_pile(plan, &worker.room, number)
    pile.count, pile.of_gaps = size_of_pile(plan, number), number == plan.piles
    pile.before, pile.whole = plan.before[number], plan.before[plan.piles]
    pile.gaps = size_of_pile(plan, plan.piles)
    if pile.items != NULL:
        plan.kernel.pile(&plan.kernel, &pile, plan.results, 1, plan.watch)
    return 0
