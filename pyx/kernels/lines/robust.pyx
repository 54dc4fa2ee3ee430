# The median of the distances from the median; and the mean, median and std of the finite values
# that sigma clipping leaves.
from libc.float cimport DBL_MAX
from libc.math cimport sqrt as square_root

from ..order.keys cimport *
from ..order.medians cimport Middle, ask_middle, median_deviation, middle_of, midpoint, sums_of
from ..order.selecting cimport keep_between
from ..order.windows.cursors cimport Cursor
from ..order.windows.deviations cimport CURSORS, window_deviation
from ..order.windows.ranked_set cimport RankedSet, empty_ranked_set
from ..order.windows.window cimport Window, move_to, open_window

# The options of clipping, each of which is a double.
cdef struct Clipping:
    double lower, upper  # in units of the spread
    double rounds  # -1 for no limit
    double about_mean, by_deviation
    double readmits  # the last bounds alone count, and so a value that was clipped may return
    double ddof

cdef struct Moments:
    double mean, std


cdef int deviation_line(const LineKernel* _, const Line* line, const Room* room, Number* results,
                        Py_ssize_t _pitch) noexcept nogil:
    if line.type == FLOAT32:
        results.real = deviation_of(<const float*>line.keys, line, room)
    elif line.type == FLOAT64:
        results.real = deviation_of(<const double*>line.keys, line, room)
    else:
        results.real = deviation_of(<const int64_t*>line.keys, line, room)
    return 0


cdef inline double deviation_of(const key* x, const Line* line, const Room* room) noexcept nogil:
    return median_deviation(x, line, middle_of(x, line, room), room) + 0.0


cdef void slide_line(const LineKernel* _, const Line* line, const Slide* slide,
                     const Room* room) noexcept nogil:
    cdef Window window
    if not open_window(&window, line, slide, room):
        return
    cdef RankedSet members = empty_ranked_set(room.spare[0], set_length(line.count + 1))
    if line.type == FLOAT32:
        slide_deviation(<const float*>NULL, line.type, window, members, slide[0])
    elif line.type == FLOAT64:
        slide_deviation(<const double*>NULL, line.type, window, members, slide[0])
    else:
        slide_deviation(<const int64_t*>NULL, line.type, window, members, slide[0])


cdef inline void slide_deviation(const key* like, Type type, Window window, RankedSet members,
                                 Slide slide) noexcept nogil:
    cdef Cursor[CURSORS] cursors
    cdef Py_ssize_t i
    memset(cursors, 0, sizeof(cursors))
    for i in range(slide.rows):
        if (interrupted_at(window.watch, i)
                or not move_to(&window, members, &slide.bounds, slide.row + i, cursors, CURSORS)):
            return
        slide.results[i].real = NAN
        if window.count >= slide.min_count:
            slide.results[i].real = window_deviation(like, type, &window, members, cursors) + 0.0


cdef int clip_line(const LineKernel* kernel, const Line* line, const Room* room, Number* results,
                   Py_ssize_t pitch) noexcept nogil:
    cdef const Clipping* how = <const Clipping*>kernel.options
    # With constants, the compiler makes a version of its own for short lines.
    cdef Line short_line = Line(line.type, line.keys, NULL, line.count, 0, True, NULL)
    if line.type == FLOAT32 and line.is_sorted:
        clip(<const float*>NULL, short_line, how, room, results, pitch)
    elif line.is_sorted:
        clip(<const double*>NULL, short_line, how, room, results, pitch)
    elif line.type == FLOAT32:
        clip(<const float*>NULL, line[0], how, room, results, pitch)
    else:
        clip(<const double*>NULL, line[0], how, room, results, pitch)
    return 0


cdef inline void clip(const real* like, Line line, const Clipping* how, const Room* room,
                      Number* results, Py_ssize_t pitch) noexcept nogil:
    cdef Line kept = within(like, line, -INFINITY, INFINITY, True, room)
    cdef Py_ssize_t before, rounds = 0
    cdef double median = NAN, center, spread, low, high
    cdef bint last = False
    cdef Moments moments = Moments(NAN, NAN)
    cdef Middle middle
    while kept.count:
        middle = middle_of(<const real*>kept.keys, &kept, room)
        median = midpoint(middle.low.real, middle.high.real) + 0.0
        moments = moments_of(<const real*>kept.keys, &kept, median, how.ddof if last else 0)
        if last:
            break
        center, spread = moments.mean if how.about_mean else median, moments.std
        if how.by_deviation:  # times the std of a normal distribution whose deviation is 1
            spread = median_deviation(<const real*>kept.keys, &kept, middle, room)
            spread *= 1.482602218505602
        low, high = center - spread * how.lower, center + spread * how.upper
        before, rounds = kept.count, rounds + 1
        last = rounds == how.rounds
        if last and how.readmits and rounds > 1:  # then the same count may be of other values
            before = -1
        else:
            kept = within(like, kept, low, high, False, room)
            last |= kept.count == before
        if last and how.readmits and rounds > 1:
            kept = within(like, line, low, high, True, room)
        if kept.count == before and how.ddof == 0:
            break
    results[0].real = moments.mean if kept.count else NAN
    results[pitch].real = median if kept.count else NAN
    results[2 * pitch].real = moments.std if kept.count else NAN


cdef inline Line within(const real* _, Line line, double low, double high, bint afresh,
                        const Room* room) noexcept nogil:
    """The finite values from `low` to `high`. `afresh` says that the line is the whole one."""
    cdef const real* x = <const real*>line.keys
    cdef Number lower, upper
    cdef Focus* focus
    cdef Middle middle
    lower.real = low if low > -DBL_MAX else -DBL_MAX  # NaN too, of an infinite sigma and no spread
    upper.real = high if high < DBL_MAX else DBL_MAX
    if line.passes != NULL:
        focus = &line.passes.focus
        focus.low.real = lower.real if afresh else max(lower.real, focus.low.real)
        focus.high.real = upper.real if afresh else min(upper.real, focus.high.real)
        focus.bounds = True
        line.count = ask_middle(line.passes, focus[0], &middle)
    elif line.is_sorted:
        while line.count and x[line.count - 1] > upper.real:
            line.count -= 1
        while line.count and x[0] < lower.real:
            x, line.count = x + 1, line.count - 1
        line.keys = <char*>x
    else:
        line.keys = room.spare[2]
        line.count = keep_between(<real*>line.keys, x, line.count, key_of(lower, FLOAT64, True, x),
                                  key_of(upper, FLOAT64, False, x), NULL, <char*>x)
    return line


cdef inline Sums sums_in(const real* x, const Line* line, double pivot,
                         double scale) noexcept nogil:
    if line.passes == NULL:
        return sums_of(x, line.count, pivot, scale)
    cdef const Number* found = ask(line.passes, SUMS, &line.passes.focus, 2, pivot, scale)
    return Sums(NAN, NAN) if found == NULL else Sums(found[0].real, found[1].real)


cdef inline Moments moments_of(const real* x, const Line* line, double median,
                               double ddof) noexcept nogil:
    """The mean is within a std of the median, so sums about that lose at most one bit."""
    cdef double scale = 1, count = line.count
    cdef Sums sums = sums_in(x, line, median, 1)
    if real is double and not 2.0 ** -900 < sums.second <= DBL_MAX:
        scale = 2.0 ** 600 if sums.second < 1 else 2.0 ** -600
        sums = sums_in(x, line, median, scale)
    cdef double shift = sums.first / count, down = min(scale, 1)
    cdef double freedom = count if line.passes != NULL else count - ddof
    cdef double std = square_root((sums.second - sums.first * shift) / freedom) / scale
    if line.passes != NULL:  # these apply ddof to the std, which rounds another way
        std *= square_root(count / (count - ddof))
    return Moments((median * down + shift * (down / scale)) / down, std if count > ddof else NAN)


KERNELS = {
    "deviation": {
        "line": entry(<void*>deviation_line), "slide_line": entry(<void*>slide_line),
        "takes": SORTED | PASSES,
    },
    "clipping": {
        "line": entry(<void*>clip_line), "takes": SORTED | PASSES, "types": ALL_FLOATS,
        "outputs": 3, "options": sizeof(Clipping) // sizeof(double), "spares": 3,
    },
}
