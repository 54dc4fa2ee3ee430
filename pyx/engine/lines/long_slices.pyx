# Passes over one slice that is too long to copy, on all threads; see Passes in base/line.pxd.
# Each gives the number of values that it saw and of NaNs, and then its own findings.
cimport numpy as cnp

from ...base.machine cimport fetch_add
from ...base.order cimport *
from ..core.arrays cimport dtype_of, known_type
from ..core.jobs.threads cimport TASK_VALUES, Collect, Equip, Job, Work, job_of, run_job
from ..core.kernels cimport find_line_kernel, ordering
from ..core.lines cimport take_line, take_room, written_type
from ..core.scratch cimport Arena, Scratch, ceil_divide, take
from ..core.slices cimport (Panel, Reader, Slices, equip_reader, open_panel, read_slices, read_tile,
                            weights_of, write_patch)
from ..core.tapes.program cimport Program

import numpy

cnp.import_array()

cdef enum:
    STEP_BYTES = 8192  # of keys at once, so that they stay in the first cache
    MOST_BRACKETS = 8
    MOST_BINS = 1 << 24

ctypedef void (*Visit)(Plan* plan, Worker* worker, double* slot) noexcept nogil

cdef struct Bracket:
    Number low, high
    char* keys
    Py_ssize_t capacity
    Py_ssize_t[4] counts

cdef struct Plan:
    Slices slices
    Focus focus
    Visit visit  # of each step
    Py_ssize_t stretch, count, nans
    # A task that adds up floats leaves `bins` totals in its slot, to be added in order.
    Py_ssize_t bins
    double* totals
    int brackets
    Bracket[MOST_BRACKETS] bracket
    Digits digits
    double pivot, scale

cdef struct Worker:
    Reader reader
    Line line
    char* inside
    const char* upcoming


cdef int read_number(Number* number, value, Type type) except -1:
    if among(type, ALL_FLOATS):
        number.real = value
    else:
        number.whole = value & 0xffff_ffff_ffff_ffff
    return 0


cdef object value_of(Number given, Type type):
    if among(type, ALL_FLOATS):
        return given.real
    return <object><int64_t>given.whole if type == INT64 else <object>given.whole


cdef Scratch open_pass(Program program, tuple arrays, focus):
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    memset(plan, 0, sizeof(Plan))
    read_slices(&plan.slices, program, arrays, 1)
    if plan.slices.lanes != 1 or not is_key(plan.slices.type):
        raise ValueError("a pass takes one slice of keys")
    cdef Type type = plan.slices.type
    bounds, middle = focus
    plan.focus.bounds, plan.focus.deviations = bounds is not None, middle is not None
    if bounds is not None and not among(type, ALL_FLOATS):
        raise TypeError("only floats have bounds")
    if bounds is not None:
        read_number(&plan.focus.low, bounds[0], type)
        read_number(&plan.focus.high, bounds[1], type)
    if middle is not None:
        read_number(&plan.focus.lower_middle, middle[0], type)
        read_number(&plan.focus.upper_middle, middle[1], type)
    return own


cdef cnp.ndarray run_pass(Plan* plan, Visit visit, Py_ssize_t bins):
    """Returns the totals."""
    cdef cnp.ndarray totals = numpy.zeros(bins, float)
    plan.visit, plan.bins, plan.totals = visit, bins, <double*>totals.data
    plan.stretch = max(TASK_VALUES, 16 * bins)
    cdef Job job = job_of(plan, <Work>visit_stretch, ceil_divide(plan.slices.length, plan.stretch),
                          1, <Equip>equip, sizeof(Worker))
    if bins:
        job.collect, job.slot_size = <Collect>add_slot, bins * sizeof(double)
        job.slots = max(min(job.tasks, job.workers * (1 + 1024 // bins)), 1)
    run_job(&job)
    return totals


cdef void equip(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    equip_reader(&worker.reader, &plan.slices, arena)
    worker.line = take_line(arena, plan.slices.type, STEP_BYTES // size_of(plan.slices.type),
                            plan.slices.weights >= 0)
    worker.inside = <char*>take(arena, STEP_BYTES + STRIP)


cdef int visit_stretch(Plan* plan, Worker* worker, Py_ssize_t task, double* slot) noexcept nogil:
    cdef Py_ssize_t place = task * plan.stretch, count = 0, nans = 0
    cdef Py_ssize_t stop = min(place + plan.stretch, plan.slices.length)
    cdef Py_ssize_t step = STEP_BYTES // size_of(plan.slices.type)
    cdef Tile tile
    memset(slot, 0, plan.bins * sizeof(double))
    open_panel(&worker.reader, Panel(0, 0, 1))
    while place < stop:
        tile = read_tile(&worker.reader, place, min(place + step, stop), False)
        worker.upcoming = worker.reader.patches[0].data + STEP_BYTES
        worker.line.type, worker.line.count, worker.line.nans = plan.slices.type, 0, 0
        if plan.focus.bounds and plan.slices.tape.output_count == 1:  # bounds drop NaN too
            worker.line.count = tile.columns
            ordering.focus(&worker.line, tile.data, &plan.focus)
        else:
            ordering.append(&worker.line, &tile, weights_of(&worker.reader, 0), 0)
            ordering.focus(&worker.line, worker.line.keys, &plan.focus)
        plan.visit(plan, worker, slot)
        count, nans = count + worker.line.count, nans + worker.line.nans
        place += tile.columns
    fetch_add(&plan.count, count)
    fetch_add(&plan.nans, nans)
    return 0


cdef Py_ssize_t add_slot(const Plan* plan, void* _worker, Py_ssize_t task, const double* slot,
                         void* _) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(plan.bins):
        plan.totals[i] += slot[i]
    return task + 1


def sift(Program program not None, tuple arrays not None, focus, list brackets not None):
    """A bracket is a low value, a high one, and the most keys to keep of those between.

    For each this gives the numbers below, at the low end, inside and at the high end, and the keys
    inside, for `select`; or None for those, if they were too many.
    """
    cdef Scratch own = open_pass(program, arrays, focus)
    cdef Plan* plan = <Plan*>own.data
    cdef bint distances = plan.focus.deviations and plan.slices.type == INT64
    cdef Type type = UINT64 if distances else plan.slices.type
    cdef Bracket* bracket
    if len(brackets) > MOST_BRACKETS:
        raise ValueError(f"a pass takes at most {MOST_BRACKETS} brackets")
    buffers, found = [], []
    for low, high, capacity in brackets:
        buffers.append(numpy.empty(capacity, dtype_of(type)))
        bracket, plan.brackets = &plan.bracket[plan.brackets], plan.brackets + 1
        read_number(&bracket.low, low, type)
        read_number(&bracket.high, high, type)
        bracket.keys, bracket.capacity = (<cnp.ndarray>buffers[len(buffers) - 1]).data, capacity
    run_pass(plan, sift_step, 0)
    for i, keys in enumerate(buffers):
        counts = plan.bracket[i].counts
        found.append((counts, keys[:counts[2]] if counts[2] <= len(keys) else None))
    return plan.count, plan.nans, found


cdef void sift_step(Plan* plan, Worker* worker, double* _) noexcept nogil:
    cdef Py_ssize_t size = size_of(worker.line.type), start
    cdef Py_ssize_t[4] counts
    cdef Bracket* bracket
    cdef int i, j
    for i in range(plan.brackets):
        bracket = &plan.bracket[i]
        ordering.sift(&worker.line, bracket.low, bracket.high, worker.inside, counts,
                      worker.upcoming)
        for j in range(4):
            start = fetch_add(&bracket.counts[j], counts[j]) if counts[j] else 0
            if j == 2 and start + counts[j] <= bracket.capacity:
                memcpy(bracket.keys + start * size, worker.inside, counts[j] * size)


cdef Scratch own_room(Room* room, Py_ssize_t key_bytes, Py_ssize_t numbers):
    """For the calling thread, with one spare. Returns its memory."""
    cdef Arena arena = Arena(NULL, 0)
    take_room(&arena, key_bytes, 1, 0, numbers)
    cdef Scratch scratch = Scratch(arena.used)
    arena = Arena(scratch.data, 0)
    room[0] = take_room(&arena, key_bytes, 1, 0, numbers)
    return scratch


def select(cnp.ndarray keys not None, list ranks not None):
    """The values of some ranks, which ascend, among keys from `sift`. It reorders them."""
    cdef Line line = Line(known_type(keys.descr), keys.data, NULL, len(keys), 0, False, NULL)
    cdef Room room
    cdef Py_ssize_t i
    if (not is_key(line.type) or keys.ndim != 1 or not cnp.PyArray_ISCARRAY(keys)
            or line.count >= 2 ** 32 or numpy.isnan(keys).any()):
        raise TypeError("these are not keys")
    if ranks != sorted(set(ranks)) or not all([0 <= rank < line.count for rank in ranks]):
        raise ValueError("the ranks must ascend, and be among the keys")
    cdef Scratch _scratch = own_room(&room, keys.nbytes, len(ranks))
    room.spare[1] = keys.data
    for i in range(len(ranks)):
        room.ranks[i] = ranks[i]
    ordering.select(&line, &room, len(ranks))
    return [value_of(room.picked[i], line.type) for i in range(len(ranks))]


def count_digits(Program program not None, tuple arrays not None, focus, list prefixes not None,
                 int shift, int bits):
    """For each prefix, the number or weight of the keys that have each value of the next bits."""
    cdef Scratch own = open_pass(program, arrays, focus)
    cdef Plan* plan = <Plan*>own.data
    cdef int slot_bits = (16 * len(prefixes)).bit_length()
    if not (prefixes and 0 < bits <= 16 and 0 <= shift <= 64 - bits
            and len(prefixes) << bits <= MOST_BINS):
        raise ValueError("there are no such digits")
    cdef cnp.ndarray listed = numpy.array(prefixes, numpy.uint64).ravel()
    cdef cnp.ndarray table = numpy.full(1 << slot_bits, -1, numpy.int64)
    cdef int64_t* slots = <int64_t*>table.data
    cdef size_t slot
    plan.digits = Digits(shift, bits, <uint64_t*>listed.data, slots, slot_bits)
    for i in range(len(prefixes)):
        slot = slot_of(prefixes[i], slot_bits)
        while slots[slot] >= 0:
            slot = (slot + 1) % <size_t>len(table)
        slots[slot] = i
    counts = run_pass(plan, count_step, len(prefixes) << bits)
    return plan.count, plan.nans, counts.reshape(len(prefixes), -1)


cdef void count_step(Plan* plan, Worker* worker, double* slot) noexcept nogil:
    ordering.count_digits(&worker.line, &plan.digits, slot)


def from_digits(dtype, uint64_t digits):
    """The value whose key has all these digits."""
    return value_of(ordering.from_digits(known_type(dtype), digits), known_type(dtype))


def add_powers(Program program not None, tuple arrays not None, focus, double pivot, double scale):
    """The sums of the scaled distances from a pivot, and of their squares."""
    cdef Scratch own = open_pass(program, arrays, focus)
    cdef Plan* plan = <Plan*>own.data
    if not among(plan.slices.type, ALL_FLOATS):
        raise TypeError("only floats have powers")
    plan.pivot, plan.scale = pivot, scale
    sums = run_pass(plan, add_step, 2)
    return plan.count, plan.nans, sums


cdef void add_step(Plan* plan, Worker* worker, double* slot) noexcept nogil:
    cdef Sums sums = ordering.sums(&worker.line, plan.pivot, plan.scale)
    slot[0] += sums.first
    slot[1] += sums.second


def resume_line(kernel, cnp.dtype dtype not None, list found not None, cnp.ndarray out not None):
    """Run a kernel on the numbers that all passes so far have found, among keys of a dtype.

    Returns the next pass: a goal, bounds, middle values, a pivot and a scale. Or else fills `out`.
    """
    cdef Type type = known_type(dtype), result = known_type(out.descr)
    cdef LineKernel own
    cdef Scratch _levels = find_line_kernel(&own, kernel, type, result, 0)
    if not own.takes & PASSES:
        raise TypeError(f"{kernel.name} takes no passes")
    if numpy.shape(out) != (own.outputs,) or not (cnp.PyArray_ISCARRAY(out)
                                                  and among(result, REALS)):
        raise ValueError("the results do not go with the kernel")
    cdef Room room
    cdef Scratch _scratch = own_room(&room, 8 * (len(found) + 2 * own.outputs), own.levels)
    cdef Number* numbers = <Number*>room.spare[0]
    cdef Number* results = numbers + len(found)
    cdef Py_ssize_t i
    for i, value in enumerate(found):
        read_number(numbers + i, value, UINT64 if isinstance(value, int) else FLOAT64)
    cdef Passes passes
    memset(&passes, 0, sizeof(Passes))
    passes.found, passes.left = numbers, len(found)
    cdef Line line = Line(type, NULL, NULL, 0, 0, False, &passes)
    own.line(&own, &line, &room, results, 1)
    if passes.left >= 0:
        write_patch(tile_patch(out.data, 1, own.outputs, size_of(result)), result, results, 0,
                    written_type(&own, type), <char*>(results + own.outputs))
        return None
    cdef Focus focus = passes.wanted
    bounds = value_of(focus.low, type), value_of(focus.high, type)
    middle = value_of(focus.lower_middle, type), value_of(focus.upper_middle, type)
    return (<int>passes.goal, bounds if focus.bounds else None,
            middle if focus.deviations else None, passes.pivot, passes.scale)


def positions(kernel, Py_ssize_t count):
    """The two ranks of each level among some values, and the fraction between them."""
    cdef LineKernel own
    cdef Scratch _levels = find_line_kernel(&own, kernel, FLOAT64, FLOAT64, count)
    cdef Position position
    if own.position == NULL:
        raise TypeError(f"{kernel.name} has no positions")
    found = []
    for q in kernel.q:
        position = own.position(&own, q, count)
        found.append((position.low, position.high, position.fraction))
    return found
