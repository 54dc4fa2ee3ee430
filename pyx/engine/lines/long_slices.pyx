# Passes over one slice that is too long to copy, on all threads. ndreduce._run.long_slices makes
# statistics of them. Each gives the number of values that it saw and of NaNs, and then its own.
cimport numpy as cnp
from libc.string cimport memcpy, memset

from ...base.machine cimport fetch_add
from ..core.arrays cimport known_type
from .questions cimport *

import numpy

cnp.import_array()

cdef enum:
    STEP_BYTES = 8192  # of keys at once, so that they stay in the first cache
    MOST_BRACKETS = 8
    MOST_BINS = 1 << 24

ctypedef void (*Visit)(Pass* plan, Worker* worker, Py_ssize_t slot) noexcept nogil

cdef struct Bracket:
    Number low, high
    char* keys
    Py_ssize_t capacity
    Py_ssize_t[4] counts

cdef struct Pass:
    Slices slices
    Focus focus
    Visit visit  # of each step
    Py_ssize_t stretch, count, nans
    Worker* workers
    # A task that adds up floats leaves `bins` totals in its slot, to be added in order.
    Py_ssize_t bins
    double* slots
    double* totals
    int brackets
    Bracket[MOST_BRACKETS] bracket
    Digits digits
    double pivot, scale

cdef struct Worker:
    Reader* reader
    Line line
    char* inside
    const char* upcoming


cdef Scratch open_pass(Program program, tuple arrays, focus):
    cdef Scratch own = Scratch(sizeof(Pass))
    cdef Pass* plan = <Pass*>own.data
    memset(plan, 0, sizeof(Pass))
    read_ordered(&plan.slices, program, arrays, 1)
    if plan.slices.lanes != 1:
        raise ValueError("a pass takes one slice")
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


cdef Type focused_type(const Pass* plan) noexcept:
    return UINT64 if plan.focus.deviations and plan.slices.type == INT64 else plan.slices.type


cdef cnp.ndarray run_pass(Pass* plan, Visit visit, Py_ssize_t bins):
    """Returns the totals."""
    cdef cnp.ndarray totals = numpy.zeros(bins, float)
    plan.visit, plan.bins, plan.totals = visit, bins, <double*>totals.data
    plan.stretch = max(TASK_VALUES, 16 * bins)
    cdef Py_ssize_t tasks = ceil_divide(plan.slices.length, plan.stretch)
    cdef Job job = Job(plan, visit_stretch, NULL, tasks, 1, workers_for(tasks), False, NULL)
    if bins:
        job.collect, job.slots = add_slot, max(min(tasks, job.workers * (1 + 1024 // bins)), 1)
    cdef Scratch scratch = Scratch(take_workers(plan, NULL, &job))
    take_workers(plan, scratch.data, &job)
    run_job(&job)
    return totals


cdef Py_ssize_t take_workers(Pass* plan, char* memory, const Job* job) noexcept:
    """Returns the size that they take."""
    cdef char* start = memory
    cdef Worker worker
    cdef int number
    plan.workers = <Worker*>take(&memory, job.workers * sizeof(Worker))
    plan.slots = <double*>take(&memory, job.slots * plan.bins * sizeof(double))
    for number in range(job.workers):
        worker.reader = take_reader(&memory, &plan.slices, start != NULL)
        worker.line.keys = <char*>take(&memory, STEP_BYTES + STRIP)
        worker.inside = <char*>take(&memory, STEP_BYTES + STRIP)
        worker.line.tags = <double*>take(&memory, 2 * STEP_BYTES + STRIP)
        if plan.slices.weights < 0:
            worker.line.tags = NULL
        if start != NULL:
            plan.workers[number] = worker
    return <size_t>memory - <size_t>start


cdef void visit_stretch(void* context, Py_ssize_t task, int number, Py_ssize_t slot) noexcept nogil:
    cdef Pass* plan = <Pass*>context
    cdef Worker* worker = &plan.workers[number]
    cdef Py_ssize_t place = task * plan.stretch, count = 0, nans = 0
    cdef Py_ssize_t stop = min(place + plan.stretch, plan.slices.length)
    cdef Py_ssize_t step = STEP_BYTES // size_of(plan.slices.type)
    cdef Tile tile
    memset(plan.slots + slot * plan.bins, 0, plan.bins * sizeof(double))
    open_slices(worker.reader, 0, 0)
    while place < stop:
        tile = read_tile(worker.reader, 1, place, min(place + step, stop), False)
        worker.upcoming = worker.reader.patches[0].data + STEP_BYTES
        worker.line.type, worker.line.count, worker.line.nans = plan.slices.type, 0, 0
        if plan.focus.bounds and plan.slices.tape.output_count == 1:  # bounds drop NaN too
            worker.line.count = tile.columns
            ordering.focus(&worker.line, tile.data, &plan.focus)
        else:
            ordering.append(&worker.line, &tile, weights_of(worker.reader, 0), 0)
            ordering.focus(&worker.line, worker.line.keys, &plan.focus)
        plan.visit(plan, worker, slot)
        count, nans = count + worker.line.count, nans + worker.line.nans
        place += tile.columns
    fetch_add(&plan.count, count)
    fetch_add(&plan.nans, nans)


cdef Py_ssize_t add_slot(void* context, Py_ssize_t task, Py_ssize_t slot) noexcept nogil:
    cdef const Pass* plan = <Pass*>context
    cdef Py_ssize_t i
    for i in range(plan.bins):
        plan.totals[i] += plan.slots[slot * plan.bins + i]
    return task + 1


def sift(Program program not None, tuple arrays not None, focus, list brackets not None):
    """A bracket is a low value, a high one, and the most keys to keep of those between.

    For each this gives the numbers below, at the low end, inside and at the high end, and the keys
    inside, for `select`; or None for those, if they were too many.
    """
    cdef Scratch own = open_pass(program, arrays, focus)
    cdef Pass* plan = <Pass*>own.data
    cdef Type type = focused_type(plan)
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


cdef void sift_step(Pass* plan, Worker* worker, Py_ssize_t _slot) noexcept nogil:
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


def select(cnp.ndarray keys not None, list ranks not None):
    """The values of some ranks, which ascend, among keys from `sift`. It reorders them."""
    cdef Line line = Line(known_type(keys.descr), keys.data, NULL, len(keys), 0)
    cdef Py_ssize_t key_bytes = line.count * keys.itemsize, i
    cdef char* memory = NULL
    if (not (among(line.type, MACHINE_FLOATS) or among(line.type, WIDE_INTEGERS)) or keys.ndim != 1
            or not cnp.PyArray_ISCARRAY(keys) or line.count >= 2 ** 32 or numpy.isnan(keys).any()):
        raise TypeError("these are not keys")
    if ranks != sorted(set(ranks)) or not all([0 <= rank < line.count for rank in ranks]):
        raise ValueError("the ranks must ascend, and be among the keys")
    take_room(&memory, key_bytes, 1, 0, len(ranks))
    cdef Scratch scratch = Scratch(<size_t>memory)
    memory = scratch.data
    cdef Room room = take_room(&memory, key_bytes, 1, 0, len(ranks))
    room.spare[1] = keys.data
    for i in range(len(ranks)):
        room.ranks[i] = ranks[i]
    ordering.select(&line, &room, len(ranks))
    return [value_of(room.picked[i], line.type) for i in range(len(ranks))]


def count_digits(Program program not None, tuple arrays not None, focus, list prefixes not None,
                 int shift, int bits):
    """For each prefix, the number or weight of the keys that have each value of the next bits."""
    cdef Scratch own = open_pass(program, arrays, focus)
    cdef Pass* plan = <Pass*>own.data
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


cdef void count_step(Pass* plan, Worker* worker, Py_ssize_t slot) noexcept nogil:
    ordering.count_digits(&worker.line, &plan.digits, plan.slots + slot * plan.bins)


def from_digits(dtype, uint64_t digits):
    """The value whose key has all these digits."""
    return value_of(ordering.from_digits(known_type(dtype), digits), known_type(dtype))


def add_powers(Program program not None, tuple arrays not None, focus, double pivot, double scale):
    """The sums of the scaled distances from a pivot, and of their squares."""
    cdef Scratch own = open_pass(program, arrays, focus)
    cdef Pass* plan = <Pass*>own.data
    if not among(plan.slices.type, ALL_FLOATS):
        raise TypeError("only floats have powers")
    plan.pivot, plan.scale = pivot, scale
    sums = run_pass(plan, add_step, 2)
    return plan.count, plan.nans, sums


cdef void add_step(Pass* plan, Worker* worker, Py_ssize_t slot) noexcept nogil:
    cdef Sums sums = ordering.sums(&worker.line, plan.pivot, plan.scale)
    plan.slots[2 * slot] += sums.first
    plan.slots[2 * slot + 1] += sums.second


def positions(question, Py_ssize_t count):
    """The two ranks of each quantile among some values, and the fraction between them."""
    cdef Question asked
    read_kernel(&asked, question)
    cdef Position position
    found = []
    for q in question.q:
        position = position_of(&asked, q, count)
        found.append((position.low, position.high, position.fraction))
    return found


def interpolate(dtype, low, high, double fraction):
    """Between two values of a dtype that the order kernels take."""
    cdef Type type = known_type(dtype)
    cdef Number[LANES] lows, highs
    cdef double[LANES] fractions
    cdef Room room
    cdef int lane
    for lane in range(LANES):
        read_number(&lows[lane], low, type)
        read_number(&highs[lane], high, type)
        fractions[lane] = fraction
    room.low, room.high, room.fractions = lows, highs, fractions
    ordering.interpolate(type, &room, 1, fractions)
    return fractions[0]


def interpolate_dates(question, int64_t low, int64_t high, double fraction):
    if not 0 <= fraction <= 1:
        raise ValueError(f"{fraction} is no fraction")
    return <int64_t>whole_between(low, high, fraction, whole_rounding(question.options[0]))
