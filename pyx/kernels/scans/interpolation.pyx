# Each gap takes the straight line between the values on either side of it.
from libc.float cimport DBL_MIN

from ..driver.gaps cimport *
from ..order.keys cimport trailing_zeros

# Some places of one series.
cdef struct Row:
    const uint64_t* values
    uint64_t* results
    Py_ssize_t start, stop

cdef double[8] LANE_NUMBERS = [0, 1, 2, 3, 4, 5, 6, 7]


cdef inline double distance(const Scan* scan, Py_ssize_t start, Py_ssize_t stop,
                            double scale) noexcept nogil:
    """Integers are subtracted before they are rounded."""
    cdef const uint64_t* x = scan.bridging.x
    if x == NULL:
        return scale * (stop - start)
    if scan.bridging.x_is_real:
        return scale * bits_double(x[stop]) - scale * bits_double(x[start])
    return scale * (x[stop] - x[start])


cdef inline vec distances(const Scan* scan, Py_ssize_t start, Py_ssize_t stop,
                          vec steps) noexcept nogil:
    """Likewise to a vector of places, which are so many steps away."""
    cdef const uint64_t* x = scan.bridging.x
    if x == NULL:
        return steps
    if scan.bridging.x_is_real:
        return load(x + stop) - splat(bits_double(x[start]))
    cdef mask whole = bits(load(x + stop)) - bits(splat(bits_double(x[start])))
    cdef vec high = splat(2.0 ** 84), low = splat(2.0 ** 52)  # whose last bits are 2**32 and 1
    return ((from_bits(shift_down(whole, 32) | bits(high)) - high)
            + (from_bits(shift_down(whole << 32, 32) | bits(low)) - low))


cdef inline void bridge(const Scan* scan, End before, End after, Py_ssize_t start,
                        Row row) noexcept nogil:
    """Writes the row's results from some place up to the value after the gap.

    Most gaps take one vector whatever their length, since its further lanes copy the values.
    """
    cdef double first = bits_double(before.value), last = bits_double(after.value)
    cdef double span = distance(scan, before.place, after.place, 1), slope = (last - first) / span
    cdef bint is_open = span > scan.reach.max_gap, is_plain = scan.type == FLOAT64
    cdef Py_ssize_t stop = min(after.place, row.stop), place
    is_plain &= isfinite(span) & isfinite(slope) & ((fabs(slope) >= DBL_MIN) | (first == last))
    cdef vec steps = load(LANE_NUMBERS) + splat(start - before.place), line
    cdef vec left = splat(after.place - start) - load(LANE_NUMBERS)
    cdef mask reached
    while is_plain and start < stop and start + WIDTH <= row.stop:
        line = splat(first) + splat(slope) * distances(scan, before.place, start, steps)
        reached = (at_most(steps, splat(scan.reach.forward))
                   | at_most(left, splat(scan.reach.backward)))
        line = select(reached & at_most(splat(span), splat(scan.reach.max_gap)), line, splat(NAN))
        store(row.results + (start - row.start),
              select(less(splat(0), left), line, load(row.values + (start - row.start))))
        start, steps, left = start + WIDTH, steps + splat(WIDTH), left - splat(WIDTH)

    if start >= stop:
        return
    cdef double scale = 1 if isfinite(span) else 0.5, share
    cdef double whole = distance(scan, before.place, after.place, scale)
    cdef uint64_t result
    for place in range(start, stop):
        if is_plain:
            result = double_bits(first + slope * distance(scan, before.place, place, 1))
        else:
            share = distance(scan, before.place, place, scale) / whole
            result = (double_bits(weighted(first, last, share)) if scan.type == FLOAT64
                      else nearest_tick(before.value, after.value, share))
        row.results[place - row.start] = either(
            is_reached(scan, before, after, place) & (not is_open), result, plain_gap(scan))


cdef inline double weighted(double first, double last, double share) noexcept nogil:
    """For where the slope is out of range. An infinity outweighs any number."""
    cdef double total = first + last
    if not (isfinite(first) and isfinite(last)):
        return NAN if isnan(total) else total
    if (first < 0) != (last < 0):
        return (1 - share) * first + share * last
    return first + share * (last - first)


cdef inline uint64_t nearest_tick(uint64_t first, uint64_t last, double share) noexcept nogil:
    cdef bint falls = <int64_t>last < <int64_t>first
    cdef uint64_t whole = either(falls, first - last, last - first)
    cdef double rounded = share * whole + 0.5
    cdef uint64_t part = <uint64_t>rounded if rounded < whole else whole
    return first + either(falls, -part, part)


cdef inline bint is_reached(const Scan* scan, End before, End after,
                            Py_ssize_t place) noexcept nogil:
    return ((before.place >= 0) & (place - before.place <= scan.reach.forward)
            | (after.place >= 0) & (after.place - place <= scan.reach.backward))


cdef inline void bridge_ends(const Scan* scan) noexcept nogil:
    cdef End before = scan.bridging.ends.first, after = scan.bridging.ends.last
    cdef uint64_t* results = <uint64_t*>scan.results
    cdef Py_ssize_t start = scan.bridging.place, i
    if before.place >= 0 and after.place >= 0:
        bridge(scan, before, after, start, Row(results, results, start, start + scan.columns))
        return
    for i in range(scan.columns):
        results[i] = either(is_reached(scan, before, after, start + i),
                            after.value if before.place < 0 else before.value, plain_gap(scan))


cdef inline Ends bridge_row(const Scan* scan, const uint64_t* values,
                            uint64_t* results) noexcept nogil:
    """Returns its ends. A word has a bit for each of 64 places, so no branch looks at a value."""
    cdef Py_ssize_t origin = scan.bridging.place, start = 0, count, i
    cdef uint64_t present, edges, bit
    cdef bint in_gap = True
    cdef End found
    cdef Ends ends
    ends.first = ends.last = End(0, -1)
    while start < scan.columns:
        count, present = min(scan.columns - start, 64), 0
        for bit in range(<uint64_t>count):
            results[start + bit] = values[start + bit]
            present |= <uint64_t>(not is_gap(values[start + bit], gaps_of(scan))) << bit
        edges = (present ^ (present << 1 | (not in_gap))) & <uint64_t>-1 >> (64 - count)
        while edges:
            i, edges, in_gap = start + trailing_zeros(edges), edges & (edges - 1), not in_gap
            if in_gap:
                ends.last = End(values[i - 1], origin + i - 1)
                continue
            found = End(values[i], origin + i)
            if ends.first.place < 0:
                ends.first = found
            else:
                bridge(scan, ends.last, found, ends.last.place + 1,
                       Row(values, results, origin, origin + scan.columns))
        start += count
    if not in_gap:
        ends.last = End(values[start - 1], origin + start - 1)
    return ends


cdef int interpolation_kernel(const Scan* given) noexcept nogil:
    cdef Scan scan = given[0]
    cdef Py_ssize_t row
    if scan.stage == BRIDGE:
        bridge_ends(&scan)
        return 0
    for row in range(scan.rows):
        scan.bridging.ends[row] = bridge_row(&scan, <uint64_t*>(scan.values + row * scan.stride),
                                             <uint64_t*>(scan.results + row * scan.results_stride))
    return 0


KERNELS = {
    "interpolation": {"kernel": entry(<void*>interpolation_kernel), "fields": 0,
                      "projections": {"interpolate": 0}, "bridges": True},
}
