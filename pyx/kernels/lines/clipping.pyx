# Sigma clipping. It is written for vectors: of a sorted strip each lane has a line of its own, and
# of a single line, copied or in passes, all the lanes are alike.
from libc.float cimport DBL_MAX

from ..driver.exact cimport canonical, is_finite, is_zero, power_of_two
from ..order.keys cimport *
from ..order.medians cimport Middle, ask_middle, median_deviation, middle_of, sums_of
from ..order.selecting cimport keep_between

cdef enum:
    BLOCK = 16  # rows that are added up before they join the total
    BATCH = 8  # vectors that take their rounds in turn

# The options, each of which is a double.
cdef struct Clipping:
    double lower, upper  # in units of the spread
    double rounds  # -1 for no limit
    double about_mean, by_deviation
    double readmits  # the last bounds alone count, and so a value that was clipped may return
    double ddof
    # The outputs are the mean, median and std of what is kept. With this, they are the least and
    # the most that a value can be and be kept, and the bounds of the last round.
    double bounds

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

cdef struct Outputs:
    Number* results
    Py_ssize_t pitch


cdef int clip_line(const LineKernel* kernel, const Line* line, const Room* room, Number* results,
                   Py_ssize_t pitch) noexcept nogil:
    cdef const Clipping* how = <const Clipping*>kernel.options
    cdef Number[4 * WIDTH] lanes
    cdef Single single
    cdef Py_ssize_t i
    single.whole = line
    if line.type == FLOAT32:
        clip(<const float*>NULL, &single, 1, how, room, Outputs(&lanes[0], WIDTH))
    else:
        clip(<const double*>NULL, &single, 1, how, room, Outputs(&lanes[0], WIDTH))
    for i in range(kernel.outputs):
        results[i * pitch] = lanes[i * WIDTH]
    return 0


cdef void clip_strips(const LineKernel* kernel, const Strip* strip, const Room* room,
                      Number* results, Py_ssize_t pitch) noexcept nogil:
    cdef const Clipping* how = <const Clipping*>kernel.options
    cdef Py_ssize_t size = size_of(strip.type), lane = 0, place
    cdef Lanes[BATCH] batch
    cdef Outputs outputs
    cdef int vectors
    while lane < strip.lanes:
        outputs, vectors = Outputs(results + lane, pitch), 0
        while vectors < BATCH and lane < strip.lanes:
            place = ((lane * size) & -STRIP) * (strip.rows + 1) + (lane * size) % STRIP
            batch[vectors] = Lanes(strip.keys + place, strip.rows)
            vectors, lane = vectors + 1, lane + WIDTH
        if strip.type == FLOAT32:
            clip(<const float*>NULL, &batch[0], vectors, how, room, outputs)
        else:
            clip(<const double*>NULL, &batch[0], vectors, how, room, outputs)


cdef inline void clip(const real* like, source* batch, int vectors, const Clipping* how,
                      const Room* room, Outputs outputs) noexcept nogil:
    """A round is one long chain of steps, so the CPU is given several that it can overlap."""
    cdef Kept[BATCH] kept
    cdef uint64_t pending = 0, turn  # a bit for each vector
    cdef Py_ssize_t rounds = 0
    cdef int i
    for i in range(vectors):
        choose(like, batch + i, &kept[i], splat(-DBL_MAX), splat(DBL_MAX), room)
        kept[i].low = kept[i].high = splat(NAN)
        kept[i].changing = less(splat(0), kept[i].count)
        pending |= any_lane(kept[i].changing) << i
    while pending and not interrupted(room.watch):
        turn, rounds = pending, rounds + 1
        while turn:
            i = take_lowest(&turn)
            find_bounds(like, batch + i, &kept[i], how, room, outputs_of(outputs, i))
        turn, pending = 0 if rounds == how.rounds else pending, 0
        while turn:
            i = take_lowest(&turn)
            pending |= narrow(like, batch + i, &kept[i], room) << i
    for i in range(vectors):
        finish(like, batch + i, &kept[i], how, room, outputs_of(outputs, i))


cdef inline int take_lowest(uint64_t* members) noexcept nogil:
    cdef int lowest = trailing_zeros(members[0])
    members[0] &= members[0] - 1
    return lowest


cdef inline void find_bounds(const real* like, source* values, Kept* kept, const Clipping* how,
                             const Room* room, Outputs outputs) noexcept nogil:
    """A lane that has no values left keeps its last ones."""
    cdef Moments moments = moments_of(like, values, kept, room)
    cdef vec center = mean_of(moments, kept.count) if how.about_mean else moments.median, spread
    if how.by_deviation:  # times the std of a normal distribution whose deviation is 1
        spread = deviations_of(like, values, kept, room) * 1.482602218505602
    else:
        spread = std_of(moments, kept.count, 0)
    kept.low = select(kept.changing, center - spread * how.lower, kept.low)
    kept.high = select(kept.changing, center + spread * how.upper, kept.high)
    if not how.bounds:  # they stand, if nothing more is clipped
        give_statistics(moments, kept.count, how.ddof, outputs)


cdef inline bint narrow(const real* like, source* values, Kept* kept,
                        const Room* room) noexcept nogil:
    """Returns whether any lane needs another round."""
    cdef vec before = kept.count
    choose(like, values, kept, larger(kept.low, kept.least), smaller(kept.high, kept.most), room)
    kept.changing = less(splat(0), kept.count) & less(kept.count, before)
    return any_lane(kept.changing)


cdef inline void finish(const real* like, source* values, Kept* kept, const Clipping* how,
                        const Room* room, Outputs outputs) noexcept nogil:
    """A bound of NaN, from an infinite sigma and no spread, clips nothing."""
    cdef vec least = larger(kept.low, splat(-DBL_MAX) if how.readmits else kept.least)
    cdef vec most = smaller(kept.high, splat(DBL_MAX) if how.readmits else kept.most)
    cdef int i
    if how.bounds:
        give(outputs, 0, least)
        give(outputs, 1, most)
        give(outputs, 2, canonical(kept.low))
        give(outputs, 3, canonical(kept.high))
        return
    if any_lane(differ(least, kept.least) | differ(most, kept.most) | is_zero(kept.count)):
        choose(like, values, kept, least, most, room)
        if any_lane(less(splat(0), kept.count)):
            give_statistics(moments_of(like, values, kept, room), kept.count, how.ddof, outputs)
        else:
            for i in range(3):
                give(outputs, i, splat(NAN))


cdef inline void give_statistics(Moments moments, vec count, double ddof,
                                 Outputs outputs) noexcept nogil:
    cdef mask some = less(splat(0), count), enough = some & less(splat(ddof), count)
    give(outputs, 0, select(some, mean_of(moments, count), splat(NAN)))
    give(outputs, 1, select(some, moments.median, splat(NAN)))
    give(outputs, 2, select(enough, std_of(moments, count, ddof), splat(NAN)))


cdef inline void give(Outputs outputs, int number, vec result) noexcept nogil:
    store(outputs.results + number * outputs.pitch, result)


cdef inline Outputs outputs_of(Outputs outputs, int vector) noexcept nogil:
    return Outputs(outputs.results + vector * WIDTH, outputs.pitch)


cdef inline Moments moments_of(const real* like, source* values, const Kept* kept,
                               const Room* room) noexcept nogil:
    """The mean is within a std of the median, so sums about that lose at most one bit."""
    cdef Moments moments
    moments.median = median_of(like, values, kept, room)
    moments.scale = moments.inverse = splat(1)
    add_up(like, values, kept, &moments, splat(1), splat(1))
    cdef mask tiny = at_most(moments.second, power_of_two(-900)) & less(splat(0), kept.count)
    cdef mask huge = ~is_finite(moments.second)
    if real is double and unlikely(any_lane(tiny | huge)):
        moments.scale = select(tiny, power_of_two(600), select(huge, power_of_two(-600), splat(1)))
        moments.inverse = 1 / moments.scale
        add_up(like, values, kept, &moments, smaller(moments.scale, splat(1)),
               larger(moments.scale, splat(1)))
    return moments


cdef inline vec mean_of(Moments moments, vec count) noexcept nogil:
    cdef vec down = smaller(moments.scale, splat(1))
    cdef vec mean = moments.median * down + moments.first / count * (down * moments.inverse)
    return mean * larger(moments.inverse, splat(1))


cdef inline vec std_of(Moments moments, vec count, double ddof) noexcept nogil:
    cdef vec std = sqrt((moments.second - moments.first * (moments.first / count)) / (count - ddof))
    return std * moments.inverse


cdef void mark_clipped(const Tile* tile, bint across, const Number* results, Py_ssize_t pitch,
                       const Patch* marks) noexcept nogil:
    """From the outputs that are bounds. What is masked or not finite counts as clipped."""
    cdef const double* least = &results.real
    if tile.type == FLOAT32:
        mark_rows(<const float*>NULL, tile[0], across, least, least + pitch, marks[0])
    else:
        mark_rows(<const double*>NULL, tile[0], across, least, least + pitch, marks[0])


cdef inline void mark_rows(const real* x, Tile tile, bint across, const double* least,
                           const double* most, Patch patch) noexcept nogil:
    cdef char* marks = patch.data
    cdef Py_ssize_t row, i
    for row in range(tile.rows):
        x = <const real*>(tile.data + row * tile.stride)
        if across:
            for i in range(tile.columns):
                marks[i] = is_outside(x[i], least[i], most[i])
        else:
            for i in range(tile.columns):
                marks[i] = is_outside(x[i], least[row], most[row])
        for i in range(0 if tile.where == NULL else tile.columns):
            marks[i] |= tile.where[row * tile.where_stride + i] == 0
        marks += patch.row_stride


cdef inline bint is_outside(double x, double least, double most) noexcept nogil:
    return not ((least <= x) & (x <= most))


# The rest is what differs between a line and lanes.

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


KERNELS = {
    "clipping": {
        "line": entry(<void*>clip_line), "strip": entry(<void*>clip_strips),
        "mark": entry(<void*>mark_clipped),
        "takes": SORTED | PANELS | PASSES, "types": ALL_FLOATS, "spares": 3,
        "options": sizeof(Clipping) // sizeof(double),
        "outputs": lambda kernel, _: 4 if kernel.options[len(kernel.options) - 1] else 3,
    },
}
