# The running sum of floats, which keeps its rounding errors. From the first value that could make
# it overflow, it is kept scaled down.
from ..driver.scanning cimport *
from ..driver.steps cimport first_lanes, report

cdef struct Sum:
    Pair total
    vec limit  # the largest value that needs no care; -1 once it is scaled

cdef enum:
    SHRINK = 64
    BLOCK = 256  # values along a series


cdef inline void sum_start(Sum* s, const Scan* _) noexcept nogil:
    s.total, s.limit = single(splat(-0.0)), power_of_two(1024 - SHRINK)


cdef inline vec shrink(Sum* s, mask lanes) noexcept nogil:
    """Returns the scale."""
    cdef mask newly = lanes & less(splat(0), s.limit)
    s.total = times(s.total, select(newly, power_of_two(-SHRINK), splat(1)))
    s.limit = select(lanes, splat(-1), s.limit)
    return select(less(s.limit, splat(0)), power_of_two(-SHRINK), splat(1))


cdef inline vec sum_advance(Sum* s, const char* row, const Scan* scan, mask* faults) noexcept nogil:
    cdef vec x = load(row), scale, before = s.total.high, result
    x = keep(equal(x, x), x) if scan.skipna else x
    cdef mask large = less(s.limit, absolute(x))
    if not unlikely(any_lane(large)):
        s.total = plus(s.total, x)
        return canonical(rounded(s.total))
    scale = shrink(s, large)
    s.total = plus(s.total, x * scale)
    result = (s.total.high + keep(is_finite(s.total.high), s.total.low)) / scale
    report(faults, OVERFLOW, is_finite(s.total.high) & ~is_finite(result))
    report(faults, INVALID, is_nan(result) & ~is_nan(before) & ~is_nan(x))
    return canonical(result)


cdef inline void sum_extend(Sum* s, const Sum* summary, const Scan* _) noexcept nogil:
    cdef Sum added = summary[0]
    cdef mask large = less(smaller(s.limit, added.limit), splat(0))
    if unlikely(any_lane(large)):
        shrink(s, large)
        shrink(&added, large)
    s.total = plus_pair(s.total, added.total)


cdef inline bint is_plain(const Sum* s, const double* x, bint skipna, double* plain) noexcept nogil:
    """Whether a block needs no care. It is copied, with any NaN that is skipped as zero."""
    cdef mask odd = less(s.limit, splat(0))
    cdef vec value
    cdef int i
    for i in range(BLOCK // WIDTH):
        value = load(x + i * WIDTH)
        value = keep(equal(value, value), value) if skipna else value
        odd |= less(s.limit, absolute(value))
        store(plain + i * WIDTH, value)
    return not any_lane(odd)


cdef inline bint stays(const Sum* s, const double* x) noexcept nogil:
    """Whether the total is NaN, or an infinity that a block leaves as it is."""
    cdef mask changed = is_finite(s.total.high)
    cdef int i
    for i in range(BLOCK // WIDTH):
        changed |= is_nan(s.total.high + load(x + i * WIDTH))
    return not any_lane(changed & ~is_nan(s.total.high))


cdef inline void sum_block(Sum* s, const double* x, double* results, const Lookahead* ahead,
                           Py_ssize_t place) noexcept nogil:
    """Totals within each LANES values are plain sums, and the last of them is added exactly."""
    cdef const double* group
    cdef vec totals = splat(0)
    cdef double[LANES] within
    cdef Pair total = s.total
    cdef int i, part
    for i in range(BLOCK // LANES):
        group = x + i * LANES
        if ahead != NULL:
            look_along(ahead, 0, 1, place + i * LANES)
        for part in range(LANES // WIDTH):
            totals = four_so_far(group, 0, part) + four_so_far(group, 4, part)
            store(within + part * WIDTH, totals)
            store(results + i * LANES + part * WIDTH, total.high + (total.low + totals))
        total = plus(total, splat(within[LANES - 1]))
    s.total = total
    if unlikely(any_lane(is_nan(total.high))):
        for i in range(BLOCK // WIDTH):
            store(results + i * WIDTH, canonical(load(results + i * WIDTH)))


cdef inline vec four_so_far(const double* group, int first, int part) noexcept nogil:
    """In each lane of a part of the group, the total of those of four values that it has met."""
    return ((from_lane(group, first, part) + from_lane(group, first + 1, part))
            + (from_lane(group, first + 2, part) + from_lane(group, first + 3, part)))


cdef inline vec from_lane(const double* group, int lane, int part) noexcept nogil:
    return keep(~first_lanes(lane - part * WIDTH), splat(group[lane]))


cdef inline void total_block(Sum* s, const double* x) noexcept nogil:
    """With as few roundings as sum_block, and with no results."""
    cdef double[2 * LANES] lanes
    cdef Pair total
    cdef const double* at
    cdef int i, part
    for part in range(LANES // WIDTH):
        total = single(splat(-0.0))
        for i in range(BLOCK // (2 * LANES)):
            at = x + 2 * LANES * i + part * WIDTH
            total = plus(total, load(at) + load(at + LANES))
        store(lanes + part * WIDTH, total.high)
        store(lanes + LANES + part * WIDTH, total.low)
    for i in range(LANES):
        s.total = plus_pair(s.total, Pair(splat(lanes[i]), splat(lanes[LANES + i])))


cdef inline int sum_along(Series series, const Scan* scan) noexcept nogil:
    cdef const double* x = <const double*>series.values
    cdef double* results = <double*>series.results
    cdef double[BLOCK] plain
    cdef mask faults = ~every_lane()
    cdef Py_ssize_t start = 0, i
    cdef bint whole
    cdef vec value
    cdef Sum s
    for i in range(3):
        (<vec*>&s)[i] = splat(series.state[i * scan.states.stride])
    while start < series.length:
        whole = start + BLOCK <= series.length
        if whole and is_plain(&s, x + start, scan.skipna, plain):
            if scan.summing:
                total_block(&s, plain)
            else:
                sum_block(&s, plain, results + start, scan.ahead, start)
        elif whole and stays(&s, plain):
            for i in range(0 if scan.summing else BLOCK // WIDTH):
                store(results + start + i * WIDTH, canonical(s.total.high))
        else:
            for i in range(start, min(start + BLOCK, series.length)):
                value = splat(x[i])
                value = sum_advance(&s, <char*>&value, scan, &faults)
                if not scan.summing:
                    results[i] = first_lane(value)
        start += BLOCK
    for i in range(3):
        series.state[i * scan.states.stride] = first_lane((<vec*>&s)[i])
    return 0 if scan.summing else double_bits(first_lane(from_bits(faults)))


cdef int sum_kernel(const Scan* scan) noexcept nogil:
    if scan.stage == ALONG:
        return drive_along(sum_along, scan)
    return drive_scan(ScanSteps(3, <Start>sum_start, <Advance>sum_advance, <Extend>sum_extend),
                      scan)


KERNELS = {
    "sum": {"kernel": entry(<void*>sum_kernel), "fields": 3, "projections": {"sum": 0},
            "along": 256},
}
