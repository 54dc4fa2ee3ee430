# The rounds of sigma clipping. They are written for vectors: of a sorted strip each lane has a line
# of its own, and of a single line, copied or in passes, all the lanes are alike.
from libc.float cimport DBL_MAX

from ..driver.exact cimport canonical, is_finite, is_zero, power_of_two
from ..order.clipping.kept cimport (Kept, Lanes, Moments, Single, add_up, choose, deviations_of,
                                    median_of, source)
from ..order.clipping.marks cimport mark_rows
from ..order.keys cimport *

cdef enum:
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


KERNELS = {
    "clipping": {
        "line": entry(<void*>clip_line), "strip": entry(<void*>clip_strips),
        "mark": entry(<void*>mark_clipped),
        "takes": SORTED | PANELS | PASSES, "types": ALL_FLOATS, "spares": 3,
        "options": sizeof(Clipping) // sizeof(double),
        "outputs": lambda kernel, _: 4 if kernel.options[len(kernel.options) - 1] else 3,
    },
}
