# Counts the keys of one long line, on all threads.
#
# A sample divides the range of the keys into piles, and each chunk of the line is split into those.
# A task then gathers a pile from all the chunks, and counts it within the cache. A common key has
# a pile to itself, of which only the size is kept.
cimport numpy as cnp

from ...base.machine cimport fetch_add
from ...base.order cimport *
from ..core.arrays cimport Strided, read_output
from ..core.indices cimport check_places
from ..core.jobs.threads cimport Equip, Job, Work, job_of, run_job, watch_over
from ..core.kernels cimport find_line_kernel
from ..core.lines cimport Worker, read_lines, take_line, take_room, written_type
from ..core.scratch cimport Arena, Scratch, ceil_divide
from ..core.slices cimport Panel, Slices, equip_reader, open_panel, read_slices, write_patch
from ..core.tapes.program cimport Program
from .sample cimport sorted_sample

cnp.import_array()

cdef enum:
    CHUNK = 1 << 15  # rows
    PILE_KEYS = 1 << 14  # that a pile should have on average
    FEWEST_CUTS = 64
    MOST_CUTS = 512  # of the sample. Each may start two piles
    SAMPLES = 16  # for each cut

cdef struct Plan:
    Slices slices
    LineKernel kernel
    const Py_ssize_t* places  # of the rows, or NULL
    Py_ssize_t rows, chunks, piles
    int64_t[2 * MOST_CUTS + 2] edges  # the least ordinal of each pile, and a bound on the last
    char* keys  # of which each chunk takes the next
    Py_ssize_t taken, nans
    Py_ssize_t* firsts  # of each chunk's keys
    Share* shares  # of each chunk in each pile
    Py_ssize_t[2 * MOST_CUTS + 1] sizes
    Census[2 * MOST_CUTS + 1] censuses
    Py_ssize_t largest  # pile that is kept
    Watch* watch


def count_by_piles(Program program not None, tuple arrays not None, kernel, cnp.ndarray places,
                   cnp.ndarray out not None):
    """The arrays have one slice. `out` gets the one output for its values, or for some places."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>memset(own.data, 0, sizeof(Plan))
    cdef const Slices* slices = &plan.slices
    cdef Strided output
    cdef Number[2] results
    read_slices(&plan.slices, program, arrays, 1)
    read_output(&output, out)
    plan.places = check_places(places, slices.length)
    plan.rows = slices.length if places is None else len(places)
    cdef Scratch _levels = find_line_kernel(&plan.kernel, kernel, slices.type, output.type,
                                            plan.rows)
    if plan.kernel.counting.census == NULL or slices.lanes != 1 or slices.weights >= 0:
        raise TypeError(f"{kernel.name} cannot count this line in piles")
    if out.size != 1 or not among(output.type, REALS):
        raise ValueError("the results do not go with the arrays")
    results[0] = plan.kernel.counting.conclude(
        &plan.kernel, count_line(plan) if plan.rows else Census(0, 0, 0, 0), slices.type)
    write_patch(Patch(output.data, 1, 1, 0, 0), output.type, &results[0], 1,
                written_type(&plan.kernel, slices.type), <char*>&results[1])


cdef Census count_line(Plan* plan) except *:
    cdef Scratch keys = Scratch(plan.rows * size_of(plan.slices.type))
    cdef Job job = job_of(plan, <Work>choose_edges, 1, 1, <Equip>equip_reading, sizeof(Worker))
    run_job(&job)
    plan.chunks = ceil_divide(plan.rows, CHUNK)
    cdef Scratch firsts = Scratch(plan.chunks * sizeof(Py_ssize_t))
    cdef Scratch shares = Scratch(plan.chunks * plan.piles * sizeof(Share))
    plan.keys, plan.firsts, plan.shares = keys.data, <Py_ssize_t*>firsts.data, <Share*>shares.data
    job = job_of(plan, <Work>split_chunk, plan.chunks, 1, <Equip>equip_reading, sizeof(Worker))
    run_job(&job)
    measure_piles(plan)
    job = job_of(plan, <Work>count_pile, plan.piles, 1, <Equip>equip_counting, sizeof(Worker))
    # Each worker has room for the largest pile, so there are few if that is much of the line.
    job.workers = min(job.workers, plan.rows // plan.largest)
    plan.watch = watch_over(&job)
    run_job(&job)
    cdef Census census = Census(0, 0, 0, plan.nans), part
    for pile in range(plan.piles):
        part = plan.censuses[pile]
        census.distinct, census.nans = census.distinct + part.distinct, census.nans + part.nans
        if part.most > census.most:
            census.most, census.mode = part.most, part.mode
    return census


cdef void equip_reading(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    """Only the sample, which comes before there are piles, is sorted."""
    cdef bint sorts = plan.piles == 0
    equip_reader(&worker.reader, &plan.slices, arena)
    worker.room = take_room(arena, CHUNK * sizeof(Py_ssize_t), 1, sorts * SAMPLES * MOST_CUTS, 0)
    worker.lines[0] = take_line(arena, plan.slices.type, CHUNK, sorts)


cdef int choose_edges(Plan* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    cdef Py_ssize_t cuts = min(max(plan.rows // PILE_KEYS, FEWEST_CUTS), MOST_CUTS), cut
    cdef const Item* sample = sorted_sample(worker, plan.places, plan.rows,
                                            min(SAMPLES * cuts, plan.rows))
    cdef int64_t ordinal
    plan.edges[0] = INT64_MIN
    for cut in range(worker.lines[0].count // SAMPLES):
        ordinal = sample[cut * SAMPLES].ordinal
        add_edge(plan, ordinal)
        if ordinal < INT64_MAX and ordinal == sample[cut * SAMPLES + SAMPLES // 4].ordinal:
            add_edge(plan, ordinal + 1)
    plan.piles += 1
    plan.edges[plan.piles] = INT64_MIN  # so that the last pile is not taken for that of one key
    return 0


cdef inline void add_edge(Plan* plan, int64_t ordinal) noexcept nogil:
    if ordinal > plan.edges[plan.piles]:
        plan.piles += 1
        plan.edges[plan.piles] = ordinal


cdef int split_chunk(Plan* plan, Worker* worker, Py_ssize_t chunk, void* _) noexcept nogil:
    cdef Line* line = &worker.lines[0]
    worker.reader.places = plan.places
    open_panel(&worker.reader, Panel(0, 0, 1))
    read_lines(worker, chunk * CHUNK, min((chunk + 1) * CHUNK, plan.rows))
    fetch_add(&plan.nans, line.nans)
    cdef Py_ssize_t size = size_of(line.type) * plan.kernel.counting.split(
        line, &worker.room, plan.edges, plan.piles, plan.shares + chunk * plan.piles)
    plan.firsts[chunk] = fetch_add(&plan.taken, size)
    memcpy(plan.keys + plan.firsts[chunk], line.keys, size)
    return 0


cdef void measure_piles(Plan* plan) noexcept:
    cdef Py_ssize_t chunk, pile
    for chunk in range(plan.chunks):
        for pile in range(plan.piles):
            plan.sizes[pile] += plan.shares[chunk * plan.piles + pile].count
    plan.largest = 1
    for pile in range(plan.piles):
        if not has_one_key(plan.edges + pile):
            plan.largest = max(plan.largest, plan.sizes[pile])


cdef void equip_counting(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    worker.room = take_room(arena, plan.largest * size_of(plan.slices.type), 2, 0, 0)
    worker.room.watch = plan.watch


cdef int count_pile(Plan* plan, Worker* worker, Py_ssize_t pile, void* _) noexcept nogil:
    """A pile of one key is counted as a line of only its ordinal, which is an integer key."""
    cdef Line line = Line(plan.slices.type, worker.room.spare[1], NULL, 0, 0, False, NULL)
    cdef Py_ssize_t size = size_of(line.type), times = 1, chunk
    cdef bint is_kept = not has_one_key(plan.edges + pile)
    cdef Share share
    if not is_kept:
        memcpy(line.keys, plan.edges + pile, sizeof(int64_t))
        line.type, line.count, times = INT64, plan.sizes[pile] > 0, plan.sizes[pile]
    for chunk in range(plan.chunks if is_kept else 0):
        share = plan.shares[chunk * plan.piles + pile]
        memcpy(line.keys + line.count * size, plan.keys + plan.firsts[chunk] + share.start * size,
               share.count * size)
        line.count += share.count
        if interrupted_between(plan.watch, line.count - share.count, line.count):
            return 0
    cdef Census found = plan.kernel.counting.census(&plan.kernel, &line, &worker.room)
    plan.censuses[pile] = Census(found.distinct, found.most * times, found.mode, found.nans * times)
    return 0
