# Codes for integers that need no hashing: those in a small range, and those that are in order.
cimport numpy as cnp

from ....base.kernel cimport *
from ....base.simd.vectors cimport prefetch
from ...core.arrays cimport type_of
from ...core.jobs.threads cimport Job, Work, job_of, run_job, watch_over
from ...core.scratch cimport Scratch, ceil_divide

import numpy

cnp.import_array()

cdef enum:
    STEP = 1024  # labels that are read at once
    MOST_GROUPS = 0x7fffffff

ctypedef fused integer:
    int8_t
    int16_t
    int32_t
    uint8_t
    uint16_t
    uint32_t

ctypedef fused number:
    int32_t
    int64_t

# A label's offset is its distance from `low`, or -1 unless it is from `low` to `high`.
cdef struct Labels:
    const void* data
    Py_ssize_t count
    Type type
    uint64_t low, high  # the bits of two values of that type


cdef Labels read_labels(cnp.ndarray array, object low, int32_t span) except *:
    cdef Type type = type_of(array.descr)
    if (type == NO_TYPE or not among(type, SIGNED | UNSIGNED | ANY_SIZE) or array.ndim != 1
            or not cnp.PyArray_ISCARRAY_RO(array)):
        raise TypeError("the labels must be a contiguous array of integers")
    bits = 8 * size_of(type)
    least = -(1 << bits - 1) if type & SIGNED else 0
    if span < 0 or not least <= low < least + (1 << bits):
        raise ValueError(f"{array.dtype} has no range of {span} values from {low}")
    low, high = (low, min(low + span, least + (1 << bits)) - 1) if span else (1, 0)
    return Labels(array.data, len(array), type, low % 2 ** 64, high % 2 ** 64)


cdef inline bint offsets_of(int32_t* out, const integer* x, Py_ssize_t count,
                            const Labels* labels) noexcept nogil:
    cdef integer low = <integer>labels.low, high = <integer>labels.high, inside, beyond = 0
    cdef Py_ssize_t i
    for i in range(count):
        inside = (low <= x[i]) & (x[i] <= high)
        out[i] = <int32_t>(<uint32_t>x[i] - <uint32_t>low) | (<int32_t>inside - 1)
        beyond |= (inside ^ 1) & (x[i] >= 0)
    return beyond != 0


cdef inline bint offsets_of_long(int32_t* out, const int64_t* x, Py_ssize_t count,
                                 const Labels* labels) noexcept nogil:
    """By sign bits, since not every CPU compares vectors of 64-bit integers."""
    cdef int64_t low = labels.low, width = labels.high - labels.low, offset, outside, beyond = 0
    cdef int64_t sign = -(labels.type == INT64)
    cdef Py_ssize_t first = 0, i
    while first < count:
        for i in range(8):
            prefetch(x + first + 512 + 8 * i)
        for i in range(first, min(first + 64, count)):
            offset = x[i] - low
            outside = offset | (width - offset)
            out[i] = <int32_t>offset | <int32_t>(<uint64_t>outside >> 32) >> 31
            beyond |= outside & ~(x[i] & sign)
        first += 64
    return beyond < 0


cdef bint find_offsets(int32_t* out, const Labels* labels, Py_ssize_t first,
                       Py_ssize_t count) noexcept nogil:
    """Returns whether any label is neither in the range nor negative."""
    cdef const void* data = <const char*>labels.data + first * size_of(labels.type)
    if labels.type == INT8:
        return offsets_of(out, <const int8_t*>data, count, labels)
    if labels.type == INT16:
        return offsets_of(out, <const int16_t*>data, count, labels)
    if labels.type == INT32:
        return offsets_of(out, <const int32_t*>data, count, labels)
    if labels.type == UINT8:
        return offsets_of(out, <const uint8_t*>data, count, labels)
    if labels.type == UINT16:
        return offsets_of(out, <const uint16_t*>data, count, labels)
    if labels.type == UINT32:
        return offsets_of(out, <const uint32_t*>data, count, labels)
    return offsets_of_long(out, <const int64_t*>data, count, labels)


cdef int in_steps(void* plan, Work work, Py_ssize_t count) except -1:
    """Runs a job with a unit for each STEP labels. It only moves memory, so its tasks are long."""
    cdef Job job = job_of(plan, work, ceil_divide(count, STEP), 256, NULL, 0)
    job.brief = count <= STEP
    return run_job(&job)


cdef struct Mixing:
    Labels* keys
    int32_t* sizes
    Py_ssize_t length  # of those
    void* out
    bint wide


def mix_codes(tuple codes not None, tuple sizes not None):
    """The number of each combination of codes, in row-major order, or -1 if a code is negative.

    They are in int32 if that holds them all. For one key, this is a checked copy of its codes.
    """
    if not 0 < len(codes) == len(sizes):
        raise ValueError("there must be a key, and a size for each")
    cdef Scratch keys = Scratch(len(codes) * sizeof(Labels))
    cdef Scratch own_sizes = Scratch(len(codes) * sizeof(int32_t))
    cdef Mixing plan = Mixing(<Labels*>keys.data, <int32_t*>own_sizes.data, len(codes), NULL, False)
    cdef object product = 1
    cdef Py_ssize_t key
    for key in range(plan.length):
        plan.sizes[key] = sizes[key]
        plan.keys[key] = read_labels(<cnp.ndarray?>codes[key], 0, plan.sizes[key])
        product *= plan.sizes[key]
        if plan.keys[key].count != plan.keys[0].count:
            raise ValueError("the keys must have one length")
    if product > INT64_MAX:
        raise ValueError(f"int64 cannot number {product} combinations")
    plan.wide = product > MOST_GROUPS
    cdef cnp.ndarray out = numpy.empty(len(codes[0]), numpy.int64 if plan.wide else numpy.int32)
    plan.out = out.data
    if in_steps(&plan, <Work>mix_step, len(out)):
        for key in range(plan.length):
            if (most := codes[key].max()) >= plan.sizes[key]:
                raise ValueError(f"a code is {most}, but size is {sizes[key]}")
    return out


cdef int mix_step(const Mixing* plan, void* _worker, Py_ssize_t unit, void* _) noexcept nogil:
    cdef Py_ssize_t first = unit * STEP, count = min(STEP, plan.keys.count - first), key
    cdef int32_t[STEP] codes
    cdef bint beyond = False
    if plan.wide:
        memset(<int64_t*>plan.out + first, 0, count * sizeof(int64_t))
    for key in range(plan.length):
        if key == 0 and not plan.wide:
            beyond = find_offsets(<int32_t*>plan.out + first, plan.keys, first, count)
            continue
        beyond |= find_offsets(codes, plan.keys + key, first, count)
        if plan.wide:
            append_digits(<int64_t*>plan.out + first, codes, count, plan.sizes[key])
        else:
            append_digits(<int32_t*>plan.out + first, codes, count, plan.sizes[key])
    return INVALID if beyond else 0


cdef inline void append_digits(number* numbers, const int32_t* digits, Py_ssize_t count,
                               int32_t base) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        numbers[i] = (numbers[i] * base + digits[i]) | -((numbers[i] | digits[i]) < 0)


cdef struct Lookup:
    Labels labels
    const int32_t* table  # by offset, from -1. If it is NULL, the offsets are the codes
    int32_t* codes


def look_up(cnp.ndarray codes not None, cnp.ndarray table not None):
    """`table[code + 1]` for each code, or the table's first entry if it has none for the code."""
    if (table.dtype != numpy.int32 or table.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(table)
            or not len(table)):
        raise TypeError("the table must be a contiguous array of one or more int32")
    return codes_from(read_labels(codes, 0, <object>len(table) - 1), <int32_t*>table.data + 1)


cdef cnp.ndarray codes_from(Labels labels, const int32_t* table):
    cdef cnp.ndarray codes = numpy.empty(labels.count, numpy.int32)
    cdef Lookup plan = Lookup(labels, table, <int32_t*>codes.data)
    in_steps(&plan, <Work>look_up_step, labels.count)
    return codes


cdef int look_up_step(const Lookup* plan, void* _worker, Py_ssize_t unit, void* _) noexcept nogil:
    cdef Py_ssize_t first = unit * STEP, count = min(STEP, plan.labels.count - first), i
    cdef const int32_t* table = plan.table
    cdef int32_t* out = plan.codes + first
    find_offsets(out, &plan.labels, first, count)
    for i in range(0 if table == NULL else count):
        out[i] = table[out[i]]
    return 0


cdef struct Census:
    Labels labels
    Py_ssize_t span
    bint sort
    int32_t* table  # the code of each offset, from -1
    int32_t* offsets  # the offset of each code
    Py_ssize_t size
    Watch* watch


def number_range(cnp.ndarray labels not None, low, int32_t span, bint sort):
    """Codes for the labels among `span` values from `low`, and each code's distance from `low`.

    The codes count the values that occur, in ascending order or else in order of appearance.
    """
    cdef Census plan
    plan.labels, plan.span, plan.sort, plan.size = read_labels(labels, low, span), span, sort, 0
    cdef cnp.ndarray table = numpy.empty(plan.span + 1, numpy.int32)
    cdef cnp.ndarray offsets = numpy.empty(min(plan.span, len(labels)) + 1, numpy.int32)
    cdef Job job = job_of(&plan, <Work>take_census, 1, 1, NULL, 0)
    plan.table, plan.offsets = <int32_t*>table.data + 1, <int32_t*>offsets.data
    plan.watch = watch_over(&job)
    run_job(&job)
    codes = codes_from(plan.labels, NULL if sort and plan.size == span else plan.table)
    return codes, offsets[:plan.size]


cdef int take_census(Census* plan, void* _worker, Py_ssize_t _unit, void* _) noexcept nogil:
    """It stops reading once every value has been seen."""
    cdef Py_ssize_t first = 0, size = 0, count, i
    cdef int32_t* table = plan.table
    cdef int32_t[STEP] offsets
    if not fill(table, -1, plan.span * sizeof(int32_t), plan.watch):
        return 0
    cdef int32_t* outside = table - 1
    outside[0] = 0  # as if it had been seen
    while first < plan.labels.count and size < plan.span:
        count = min(STEP, plan.labels.count - first)
        find_offsets(offsets, &plan.labels, first, count)
        for i in range(count):
            if table[offsets[i]] < 0:
                table[offsets[i]], plan.offsets[size] = size, offsets[i]
                size += 1
        first += count
        if interrupted_between(plan.watch, first - count, first):
            return 0
    outside[0], plan.size = -1, size
    if plan.sort:
        number_in_order(plan)
    return 0


cdef void number_in_order(Census* plan) noexcept nogil:
    """It has no branch, and so writes one offset too many, and codes that no label has."""
    cdef Stretch stretch = Stretch(0, 0)
    cdef Py_ssize_t size = 0, i
    cdef bint seen
    while next_stretch(&stretch, plan.span, plan.watch):
        for i in range(stretch.start, stretch.stop):
            seen = plan.table[i] >= 0
            plan.table[i], plan.offsets[size] = size, i
            size += seen


cdef struct Runs:
    Labels labels
    int32_t* codes
    void* keys
    Py_ssize_t size  # or -1 once a label is less than the one before
    Watch* watch


def number_runs(cnp.ndarray labels not None):
    """The codes and the keys of some int32 or int64. It gives None unless they are in order."""
    cdef Runs plan
    plan.labels = read_labels(labels, 0, 0)
    if plan.labels.type not in (INT32, INT64) or not len(labels):
        raise TypeError("the labels must be one or more int32 or int64")
    cdef cnp.ndarray codes = numpy.empty(len(labels), numpy.int32), keys = numpy.empty_like(labels)
    cdef Job job = job_of(&plan, <Work>find_runs, 1, 1, NULL, 0)
    plan.codes, plan.keys, plan.watch = <int32_t*>codes.data, keys.data, watch_over(&job)
    run_job(&job)
    if not 0 <= plan.size <= MOST_GROUPS:
        return None
    keys.resize(plan.size, refcheck=False)
    return codes, keys


cdef int find_runs(Runs* plan, void* _worker, Py_ssize_t _unit, void* _) noexcept nogil:
    if plan.labels.type == INT32:
        plan.size = count_runs(plan, <const int32_t*>plan.labels.data, <int32_t*>plan.keys)
    else:
        plan.size = count_runs(plan, <const int64_t*>plan.labels.data, <int64_t*>plan.keys)
    return 0


cdef inline Py_ssize_t count_runs(const Runs* plan, const number* x, number* keys) noexcept nogil:
    cdef Stretch stretch = Stretch(0, 0)
    cdef int32_t* codes = plan.codes
    cdef number label, last = x[0]
    cdef Py_ssize_t code = 0, i
    while next_stretch(&stretch, plan.labels.count, plan.watch):
        for i in range(stretch.start, stretch.stop):
            label = x[i]
            if unlikely(label < last):
                return -1
            code += label != last
            codes[i], keys[code], last = <int32_t>code, label, label
    return code + 1
