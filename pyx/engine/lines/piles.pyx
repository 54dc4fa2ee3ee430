# One long line on all threads, with an output for each value, or with its keys counted.
#
# A sample divides the range of the keys into piles of about one size. Each chunk of the line deals
# its items into those, and its gaps into one more. A task then gathers a pile from all the chunks,
# sorts it within the cache, and gives it to the kernel. Equal keys always share a pile.
#
# To count keys, a chunk first merges most of its repeats, and a pile is hashed and not sorted.
cimport numpy as cnp

from ...base.machine cimport fetch_add
from ...base.order cimport *
from ..core.arrays cimport Strided, known_type, read_output
from ..core.indices cimport check_places
from ..core.jobs.threads cimport Equip, Job, Work, job_of, run_job, watch_over
from ..core.kernels cimport find_line_kernel, ordering
from ..core.lines cimport Worker, read_lines, take_line, take_room, written_type
from ..core.scratch cimport Arena, Scratch, ceil_divide
from ..core.slices cimport Panel, Slices, equip_reader, open_panel, read_slices, write_patch
from ..core.tapes.program cimport Program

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
    Item* items  # each chunk takes the next of them, up to one more than its rows
    Py_ssize_t taken, nans
    Py_ssize_t* firsts  # of each chunk's items
    uint32_t* starts  # in each chunk, of each pile, and the end of the gaps
    Tally[(1 << MOST_BITS) + 2] before  # each pile, the gaps, and the end
    Census[1 << MOST_BITS] censuses
    Py_ssize_t largest  # pile
    Watch* watch


def place_by_piles(Program program not None, tuple arrays not None, kernel, cnp.ndarray places,
                   cnp.ndarray out not None):
    """The arrays have one slice. `out` has a float64 for each of its values, or of those places."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef Strided output
    cdef tuple _memory = plan_piles(plan, program, arrays, kernel, places, FLOAT64)
    if plan.kernel.pile == NULL:
        raise TypeError(f"{kernel.name} cannot take this line in piles")
    read_output(&output, out)
    if output.type != FLOAT64 or not cnp.PyArray_ISCARRAY(out) or out.size != plan.rows:
        raise ValueError("the results do not go with the arrays")
    if plan.rows == 0:
        return
    plan.results = <Number*>output.data
    if read_rows(plan, <Work>deal_chunk, plan.chunks) & INVALID:
        out.fill(numpy.nan)
        return
    count_piles(plan)
    if plan.kernel.takes & DISTINCT:
        run_piles(plan, <Work>count_distinct_keys, plan.piles)
        for pile in range(plan.piles):
            plan.before[pile + 1].distinct += plan.before[pile].distinct
    run_piles(plan, <Work>give_pile, plan.piles + 1)


def count_by_piles(Program program not None, tuple arrays not None, kernel, cnp.ndarray places,
                   cnp.ndarray out not None):
    """Likewise, but `out` has the kernel's one output."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef Strided output
    cdef Census census = Census(0, 0, 0)
    cdef Number[2] results
    cdef tuple _memory = plan_piles(plan, program, arrays, kernel, places, known_type(out.descr))
    if plan.kernel.counting.conclude == NULL:
        raise TypeError(f"{kernel.name} cannot count this line in piles")
    read_output(&output, out)
    if out.size != 1 or not among(output.type, REALS):
        raise ValueError("the results do not go with the arrays")
    read_rows(plan, <Work>count_chunk, plan.chunks)
    count_piles(plan)
    if plan.largest:
        run_piles(plan, <Work>take_census, plan.piles)
    for pile in range(plan.piles):
        census = joined(census, plan.censuses[pile])
    results[0] = plan.kernel.counting.conclude(&plan.kernel, census, plan.nans, plan.slices.type)
    write_patch(Patch(output.data, 1, 1, 0, 0), output.type, &results[0], 1,
                written_type(&plan.kernel, plan.slices.type), <char*>&results[1])


cdef tuple plan_piles(Plan* plan, Program program, tuple arrays, kernel, cnp.ndarray places,
                      Type result):
    """Returns the memory that the plan points to."""
    cdef const Slices* slices = &plan.slices
    memset(plan, 0, sizeof(Plan))
    read_slices(&plan.slices, program, arrays, 1)
    plan.places = check_places(places, slices.length)
    plan.rows = slices.length if places is None else len(places)
    cdef Scratch levels = find_line_kernel(&plan.kernel, kernel, slices.type, result, plan.rows)
    if slices.lanes != 1 or slices.weights >= 0:
        raise TypeError(f"{kernel.name} cannot take this line in piles")
    while plan.bits < MOST_BITS and plan.rows >> plan.bits > PILE_ITEMS:
        plan.bits += 1
    plan.piles, plan.chunks = 1 << plan.bits, ceil_divide(plan.rows, CHUNK)
    cdef Scratch items = Scratch((plan.rows + plan.chunks) * sizeof(Item))
    cdef Scratch firsts = Scratch(plan.chunks * sizeof(Py_ssize_t))
    cdef Scratch starts = Scratch(plan.chunks * (plan.piles + 2) * sizeof(uint32_t))
    plan.items, plan.firsts = <Item*>items.data, <Py_ssize_t*>firsts.data
    plan.starts = <uint32_t*>starts.data
    if plan.rows:
        read_rows(plan, <Work>choose_splitters, 1)
    return levels, items, firsts, starts


cdef int read_rows(Plan* plan, Work work, Py_ssize_t units) except -1:
    cdef Job job = job_of(plan, work, units, 1, <Equip>equip_dealer, sizeof(Worker))
    return run_job(&job)


cdef void equip_dealer(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    equip_reader(&worker.reader, &plan.slices, arena)
    worker.room = take_room(arena, CHUNK * sizeof(Py_ssize_t), 1, CHUNK, 0)
    worker.lines[0] = take_line(arena, plan.slices.type, CHUNK, True)


cdef int choose_splitters(Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    """A key that fills several piles of the sample gets one to itself, which needs no sorting."""
    cdef Py_ssize_t* sampled = <Py_ssize_t*>worker.room.spare[0]
    cdef Py_ssize_t count = min(SAMPLES * plan.piles, plan.rows), step = plan.rows // count
    cdef Py_ssize_t row, node, i
    for i in range(count):
        row = i * step + slot_of(i, 32) % step  # which no period of the values follows
        sampled[i] = row if plan.places == NULL else plan.places[row]
    worker.reader.places = sampled
    open_panel(&worker.reader, Panel(0, 0, 1))
    read_lines(worker, 0, count)
    cdef const Item* sample = ordering.sort(&worker.lines[0], &worker.room)
    cdef int64_t ordinal, former = INT64_MAX
    count = worker.lines[0].count
    for i in range(1, plan.piles if count else 0):
        ordinal = sample[i * count // plan.piles].ordinal
        node = (plan.piles + i) // (2 * (i & -i))  # the i-th of the tree, from left to right
        plan.splitters[node] = ordinal + (ordinal == former and ordinal < INT64_MAX)
        former = ordinal
    return 0


cdef inline uint32_t* starts_in(const Plan* plan, Py_ssize_t chunk) noexcept nogil:
    return plan.starts + chunk * (plan.piles + 2)


cdef inline Stretch read_chunk(const Plan* plan, Worker* worker, Py_ssize_t chunk) noexcept nogil:
    """Into the worker's line. Returns its rows."""
    cdef Stretch rows = Stretch(chunk * CHUNK, min((chunk + 1) * CHUNK, plan.rows))
    worker.reader.places = plan.places
    open_panel(&worker.reader, Panel(0, 0, 1))
    read_lines(worker, rows.start, rows.stop)
    return rows


cdef inline Item* deal_line(Plan* plan, Worker* worker, Py_ssize_t chunk,
                            Py_ssize_t gaps) noexcept nogil:
    """Returns the room for its gaps."""
    cdef const Line* line = &worker.lines[0]
    plan.firsts[chunk] = fetch_add(&plan.taken, line.count + gaps + 1)
    cdef Item* items = plan.items + plan.firsts[chunk]
    ordering.deal(line, &worker.room, Splitters(&plan.splitters[0], plan.bits), items,
                  starts_in(plan, chunk))
    starts_in(plan, chunk)[plan.piles + 1] = line.count + gaps
    return items + line.count


cdef int deal_chunk(Plan* plan, Worker* worker, Py_ssize_t chunk, void* _) noexcept nogil:
    """The fault is INVALID if NaN spoils the line."""
    cdef Stretch rows = read_chunk(plan, worker, chunk)
    cdef Py_ssize_t length = rows.stop - rows.start, i
    cdef Line* line = &worker.lines[0]
    if line.nans and not plan.kernel.skipna:
        return INVALID
    for i in range(line.count):
        line.tags[i] += rows.start
    cdef Item* gaps = deal_line(plan, worker, chunk, length - line.count)
    list_gaps(gaps, line, rows.start, rows.stop, NULL)
    touch(plan.results + rows.start, length * sizeof(Number), PAGE, NULL)
    return 0


cdef int count_chunk(Plan* plan, Worker* worker, Py_ssize_t chunk, void* _) noexcept nogil:
    read_chunk(plan, worker, chunk)
    plan.kernel.counting.count_piece(&plan.kernel, &worker.lines[0], &worker.room)
    fetch_add(&plan.nans, worker.lines[0].nans)
    deal_line(plan, worker, chunk, 0)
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


cdef inline bint gather_pile(const Plan* plan, Item* items, Py_ssize_t pile) noexcept nogil:
    """Returns False if it is interrupted."""
    cdef Py_ssize_t count = 0, chunk, more
    cdef const uint32_t* starts
    for chunk in range(plan.chunks):
        starts = starts_in(plan, chunk) + pile
        more = starts[1] - starts[0]
        memcpy(items + count, plan.items + plan.firsts[chunk] + starts[0], more * sizeof(Item))
        count += more
        if interrupted_between(plan.watch, count - more, count):
            return False
    return True


cdef inline const Item* sorted_pile(const Plan* plan, const Room* room,
                                    Py_ssize_t pile) noexcept nogil:
    """Returns NULL if it is interrupted."""
    cdef Py_ssize_t count = size_of_pile(plan, pile)
    if not gather_pile(plan, room.items, pile):
        return NULL
    return ordering.sort_items(room.items, room.items + count, count, room)


cdef int take_census(Plan* plan, Worker* worker, Py_ssize_t pile, void* _) noexcept nogil:
    cdef Item* items = worker.room.items
    cdef Py_ssize_t count = size_of_pile(plan, pile), i
    cdef int64_t times
    if gather_pile(plan, items, pile):
        for i in range(count):
            times = <int64_t>items[i].tag
            memcpy(&items[i].tag, &times, sizeof(times))
        plan.censuses[pile] = plan.kernel.counting.census(<Count*>items, count, plan.watch)
    return 0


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
