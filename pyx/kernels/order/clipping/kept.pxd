# The values between two bounds, and their median, sums and deviation. This is all that differs, for
# sigma clipping, between a single line and the lanes of a sorted strip.
from ...driver.exact cimport is_finite
from ..keys cimport *
from ..medians cimport Middle, ask_middle, median_deviation, middle_of, sums_of
from ..selecting cimport keep_between

cdef enum:
    BLOCK = 16  # rows that are added up before they join the total

# One vector's lanes of a sorted strip.
cdef struct Lanes:
    const char* keys
    Py_ssize_t rows

cdef struct Single:
    const Line* whole
    Line kept
    Middle middle  # of what is kept, once it is found

ctypedef fused source:
    Single
    Lanes

# The values from `least` to `most`, which are finite.
cdef struct Kept:
    vec least, most, count
    vec first  # of Lanes: the row where they start
    vec low, high  # the bounds of the last round
    mask changing  # the lanes that need another round

# The sums are of the scaled distances from the median, and of their squares.
cdef struct Moments:
    vec median, first, second, scale, inverse


cdef inline void choose(const real* like, source* values, Kept* kept, vec least, vec most,
                        const Room* room) noexcept nogil:
    cdef Passes* passes
    cdef Number low, high
    kept.least, kept.most = least, most
    if source is Lanes:
        count_ends(like, values[0], kept)
    else:
        low.real, high.real = in_lane(least, 0), in_lane(most, 0)
        values.kept, passes = values.whole[0], values.whole.passes
        if passes != NULL:
            passes.focus.low, passes.focus.high, passes.focus.bounds = low, high, True
            values.kept.count = ask_middle(passes, passes.focus, &values.middle)
        else:
            values.kept.keys = room.spare[2]
            values.kept.count = keep_between(
                <real*>values.kept.keys, <const real*>values.whole.keys, values.whole.count,
                key_of(low, FLOAT64, True, like), key_of(high, FLOAT64, False, like), NULL,
                values.whole.keys)
        kept.count = splat(values.kept.count)


cdef inline void count_ends(const real* like, Lanes lanes, Kept* kept) noexcept nogil:
    """What is left out lies at the ends of a sorted lane, where the gaps are infinities."""
    cdef vec below = splat(0), above = splat(0)
    cdef mask low, high
    cdef Py_ssize_t i
    for i in range(lanes.rows):
        low = less(row_at(like, lanes, i), kept.least)
        high = less(kept.most, row_at(like, lanes, lanes.rows - 1 - i))
        below, above = below + keep(low, splat(1)), above + keep(high, splat(1))
        if i & 1 and not any_lane(low | high):  # a test of every row would be mispredicted
            break
    kept.first, kept.count = below, larger(splat(lanes.rows) - below - above, splat(0))


cdef inline vec median_of(const real* like, source* values, const Kept* kept,
                          const Room* room) noexcept nogil:
    cdef vec low, high, middle
    if source is Lanes:
        middle = kept.first + 0.5 * kept.count
        low = row_at(like, values[0], (values.rows - 1) >> 1)
        high = row_at(like, values[0], values.rows >> 1)
        if any_lane(differ(middle, splat(0.5 * values.rows))):
            low, high = picked(like, values[0], middle - 0.5), picked(like, values[0], middle)
    else:
        values.middle = middle_of(<const real*>values.kept.keys, &values.kept, room)
        low, high = splat(values.middle.low.real), splat(values.middle.high.real)
    middle = (low + high) * 0.5
    return (middle if real is float else
            select(is_finite(middle), middle, low * 0.5 + high * 0.5)) + 0.0


cdef inline void add_up(const real* like, source* values, const Kept* kept, Moments* moments,
                        vec down, vec up) noexcept nogil:
    """The scale is `down`, which comes before the subtraction, times `up`, which comes after."""
    cdef Sums sums
    if source is Lanes:
        if any_lane(less(kept.count, splat(values.rows))):
            add_rows(like, values[0], kept, moments, down, up)
        else:
            add_rows(like, values[0], <const Kept*>NULL, moments, down, up)
    else:
        sums = sums_in(<const real*>values.kept.keys, &values.kept, in_lane(moments.median, 0),
                       in_lane(moments.scale, 0))
        moments.first, moments.second = splat(sums.first), splat(sums.second)


cdef inline void add_rows(const real* like, Lanes lanes, const Kept* kept, Moments* moments,
                          vec down, vec up) noexcept nogil:
    """`kept` is NULL if all the values are."""
    cdef vec first, second, x, distance
    cdef Py_ssize_t start = 0, i
    moments.first = moments.second = splat(0)
    while start < lanes.rows:
        first = second = splat(0)
        for i in range(start, min(start + BLOCK, lanes.rows)):
            x = row_at(like, lanes, i)
            distance = (x * down - moments.median * down) * up
            if kept != NULL:
                distance = keep(equal(x, smaller(larger(x, kept.least), kept.most)), distance)
            first, second = first + distance, second + distance * distance
        moments.first, moments.second = moments.first + first, moments.second + second
        start += BLOCK


cdef inline Sums sums_in(const real* x, const Line* line, double pivot,
                         double scale) noexcept nogil:
    if line.passes == NULL:
        return sums_of(x, line.count, pivot, scale)
    cdef const Number* found = ask(line.passes, SUMS, &line.passes.focus, 2, pivot, scale)
    return Sums(NAN, NAN) if found == NULL else Sums(found[0].real, found[1].real)


cdef inline vec deviations_of(const real* like, source* values, const Kept* kept,
                              const Room* room) noexcept nogil:
    cdef real* x = <real*>room.spare[2]
    cdef Line line = Line(FLOAT32 if real is float else FLOAT64, <char*>x, NULL, 0, 0, True, NULL)
    cdef double[WIDTH] found
    cdef Py_ssize_t lane, first, i
    if source is Single:
        return splat(median_deviation(x, &values.kept, values.middle, room))
    else:
        for lane in range(WIDTH):
            first = <Py_ssize_t>in_lane(kept.first, lane)
            line.count = <Py_ssize_t>in_lane(keep(kept.changing, kept.count), lane)
            found[lane] = NAN
            for i in range(line.count):
                x[i] = (<const real*>(values.keys + (first + i) * STRIP))[lane]
            if line.count:
                found[lane] = median_deviation(x, &line, middle_of(x, &line, room), room)
        return load(found)


cdef inline vec row_at(const real* _, Lanes lanes, Py_ssize_t row) noexcept nogil:
    return as_doubles(<const real*>(lanes.keys + row * STRIP))


cdef inline vec picked(const real* _, Lanes lanes, vec rows) noexcept nogil:
    """Each lane's value in a row of its own. Those are rounded towards zero."""
    cdef int32_t[WIDTH] places
    cdef double[WIDTH] values
    cdef int lane
    store_integers(places, rows)
    for lane in range(WIDTH):
        values[lane] = (<const real*>(lanes.keys + places[lane] * STRIP))[lane]
    return load(values)


cdef inline double in_lane(vec x, Py_ssize_t lane) noexcept nogil:
    cdef double[WIDTH] lanes
    store(lanes, x)
    return lanes[lane]
