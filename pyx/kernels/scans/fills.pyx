# Each gap takes the last value before it. One that is out of reach stays as it is.
#
# Masked integers have no value to spare for a gap, so their gaps are marked in a second plane.
from ..driver.gaps cimport *
from ..driver.scanning cimport *

cdef struct Latest:
    vec value
    vec age  # the number of gaps since it; or NEVER more than all so far, if there has been none

cdef enum:
    LIKELY = 3  # places, among which there is usually a value
    WARY = 16  # vectors that don't rely on that once it has failed, so that the branch is foreseen

cdef double NEVER = 2.0 ** 52


cdef inline void start(Latest* s, const Scan* scan) noexcept nogil:
    s.value, s.age = splat(bits_double(plain_gap(scan))), splat(NEVER)


cdef inline vec add(Latest* s, vec x, mask gaps, const Scan* scan) noexcept nogil:
    s.value, s.age = select(gaps, s.value, x), keep(gaps, s.age + splat(1))
    return result_of(s, x, scan)


cdef inline vec result_of(const Latest* s, vec x, const Scan* scan) noexcept nogil:
    return select(at_most(s.age, splat(min(scan.reach.forward, NEVER))), s.value, x)


cdef inline mask gaps_at(const void* row, const Scan* scan, bint marked) noexcept nogil:
    if marked:
        return differ(load(<const char*>row + scan.to_second), splat(0))
    return are_gaps(load(row), scan)


cdef inline vec advance(Latest* s, const char* row, const Scan* scan, mask* _) noexcept nogil:
    return add(s, load(row), gaps_at(row, scan, False), scan)


cdef inline vec advance_marked(Latest* s, const char* row, const Scan* scan,
                               mask* _) noexcept nogil:
    return add(s, load(row), gaps_at(row, scan, True), scan)


cdef inline mask is_empty(const Latest* s) noexcept nogil:
    return at_most(splat(NEVER), s.age)


cdef inline void extend(Latest* s, const Latest* summary, const Scan* _) noexcept nogil:
    s.value = select(is_empty(summary), s.value, summary.value)
    s.age = select(is_empty(summary), s.age + (summary.age - splat(NEVER)), summary.age)


# Along one series, the lanes are adjacent places.
cdef inline void add_one(Latest* s, Series series, Py_ssize_t i, const Scan* scan,
                         bint marked) noexcept nogil:
    """To a state that is the same in every lane."""
    cdef vec x = splat(bits_double(series.values[i]))
    cdef mask gaps = (differ(splat((<double*>series.values)[i + (scan.to_second >> 3)]), splat(0))
                      if marked else are_gaps(x, scan))
    series.results[i] = double_bits(first_lane(add(s, x, gaps, scan)))


cdef inline Latest latest_of(const uint64_t* values, int count, const Scan* scan,
                             bint marked) noexcept nogil:
    """The summary of so many values up to each lane's own."""
    cdef Latest s
    cdef int back
    start(&s, scan)
    for back in range(count - 1, -1, -1):
        add(&s, load(values - back), gaps_at(values - back, scan, marked), scan)
    return s


cdef inline Py_ssize_t add_vectors(Latest* s, Series series, const Scan* scan, bint marked,
                                   bint counts) noexcept nogil:
    """From the second vector on. Each lane moves on by the WIDTH values that end at its new place.

    Returns the place at which it stops. Unless it `counts`, it takes every value to be in reach.
    """
    cdef Py_ssize_t i = WIDTH, wary_until = 0
    cdef Latest summary
    while i + WIDTH <= series.length:
        if i < wary_until or WIDTH <= LIKELY:
            summary = latest_of(series.values + i, WIDTH, scan, marked)
        else:
            summary = latest_of(series.values + i, LIKELY, scan, marked)
            if any_lane(is_empty(&summary) if counts else are_gaps(summary.value, scan)):
                wary_until = i + WARY * WIDTH
                continue
        if counts:
            extend(s, &summary, scan)
            store(series.results + i, result_of(s, load(series.values + i), scan))
        else:
            s.value = select(are_gaps(summary.value, scan), s.value, summary.value)
            s.age = splat(0)
            store(series.results + i, s.value)
        i += WIDTH
    return i


cdef inline void fill_series(Series series, const Scan* scan, bint marked) noexcept nogil:
    cdef double[WIDTH] values, ages
    cdef Py_ssize_t done = min(WIDTH, series.length), i
    cdef Latest s = Latest(splat(series.state[0]), splat(series.state[scan.states.stride]))
    for i in range(done):
        add_one(&s, series, i, scan, marked)
        values[i], ages[i] = first_lane(s.value), first_lane(s.age)
    if done < WIDTH:
        return
    s = Latest(load(values), load(ages))
    if marked or scan.reach.forward < NEVER:
        done = add_vectors(&s, series, scan, marked, True)
    else:
        done = add_vectors(&s, series, scan, False, False)
    store(values, s.value)
    store(ages, s.age)
    s = Latest(splat(values[WIDTH - 1]), splat(ages[WIDTH - 1]))
    for i in range(done, series.length):
        add_one(&s, series, i, scan, marked)


cdef inline void sum_up(Series series, const Scan* scan, bint marked) noexcept nogil:
    """Adds the series to its state. Only the last value matters."""
    cdef double* age = series.state + scan.states.stride
    cdef Py_ssize_t stop = series.length
    while stop >= WIDTH and not any_lane(~gaps_at(series.values + stop - WIDTH, scan, marked)):
        stop -= WIDTH
    while stop and (series.values[stop - 1 + (scan.to_second >> 3)] != 0 if marked
                    else is_gap(series.values[stop - 1], gaps_of(scan))):
        stop -= 1
    if stop:
        series.state[0], age[0] = bits_double(series.values[stop - 1]), 0
    age[0] += series.length - stop


cdef inline int along(Series series, const Scan* scan) noexcept nogil:
    if not scan.summing:
        fill_series(series, scan, False)
    sum_up(series, scan, False)
    return 0


cdef inline int along_marked(Series series, const Scan* scan) noexcept nogil:
    if not scan.summing:
        fill_series(series, scan, True)
    sum_up(series, scan, True)
    return 0


cdef int fill_kernel(const Scan* scan) noexcept nogil:
    if scan.stage == ALONG:
        return drive_along(along, scan)
    return drive_scan(ScanSteps(2, <Start>start, <Advance>advance, <Extend>extend), scan)


cdef int marked_kernel(const Scan* scan) noexcept nogil:
    if scan.stage == ALONG:
        return drive_along(along_marked, scan)
    return drive_scan(ScanSteps(2, <Start>start, <Advance>advance_marked, <Extend>extend), scan)


FILL = {"fields": 2, "projections": {"fill": 0}, "along": 128, "exact": True}
KERNELS = {
    "fill": FILL | {"kernel": entry(<void*>fill_kernel)},
    "marked_fill": FILL | {"kernel": entry(<void*>marked_kernel), "planes": 2},
}
