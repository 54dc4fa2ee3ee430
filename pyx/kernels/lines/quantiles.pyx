# Quantiles of lines and of windows. The options are a rule, an alpha and a beta.
from ..order.interpolating cimport TO_DOUBLE, TO_NEIGHBOUR, TO_ZERO, Rounding, interpolate
from ..order.keys cimport *
from ..order.strips cimport all_alike, pick_quantile, slide_sorted
from ..order.windows.cursors cimport Cursor
from ..order.windows.stepped_set cimport SteppedSet, empty_stepped_set, member_from, step_to
from ..order.windows.window cimport Window, move_to, open_window

# NumPy's methods. Those of Hyndman and Fan that interpolate are PLOTTED.
cdef enum Rule:
    LINEAR, LOWER, HIGHER, MIDPOINT, NEAREST, PLOTTED, INVERTED, AVERAGED, CLOSEST


cdef inline Position position_of(const LineKernel* kernel, double q,
                                 Py_ssize_t count) noexcept nogil:
    """Rounded at the same steps as NumPy's, so that the discrete rules choose the same values."""
    cdef Rule rule = <Rule><int>kernel.options[0]
    cdef double alpha = kernel.options[1], beta = kernel.options[2]
    cdef double place = (count - 1) * q
    if rule == PLOTTED:
        place = count * q + (alpha + q * (1 - alpha - beta)) - 1
    elif rule in (INVERTED, AVERAGED, CLOSEST):
        place = count * q - 1 - (0.5 if rule == CLOSEST else 0)
    cdef Py_ssize_t below = <Py_ssize_t>floor(place), last = max(count - 1, 0)
    cdef double fraction = place - below
    if rule == LOWER:
        fraction = 0
    elif rule in (HIGHER, INVERTED):
        fraction = fraction > 0
    elif rule == MIDPOINT:
        fraction = 0.5 * (fraction > 0)
    elif rule == NEAREST:
        fraction = fraction > 0.5 or (fraction == 0.5 and below & 1)
    elif rule == AVERAGED:
        fraction = 1 if fraction > 0 else 0.5
    elif rule == CLOSEST:
        fraction = fraction > 0 or not below & 1
    cdef Py_ssize_t low = min(max(below + (fraction == 1), 0), last)
    cdef Py_ssize_t high = min(max(below + (fraction > 0), 0), last)
    return Position(low, high, fraction if low < high else 0)


cdef inline Rounding rounding_of(const LineKernel* kernel) noexcept nogil:
    if not kernel.exact:
        return TO_DOUBLE
    return TO_ZERO if <int>kernel.options[0] == AVERAGED else TO_NEIGHBOUR


cdef int of_line(const LineKernel* kernel, const Line* line, const Room* room, Number* results,
                 Py_ssize_t pitch) noexcept nogil:
    cdef const Number* found
    cdef Py_ssize_t i
    if line.passes != NULL:
        found = ask(line.passes, LEVELS, &line.passes.focus, 1 + 3 * kernel.levels, 0, 0)
        if found == NULL:
            return 0
        for i in range(kernel.levels):
            room.low[i], room.high[i] = found[1 + 3 * i], found[2 + 3 * i]
            room.fractions[i] = found[3 + 3 * i].real
    elif line.tags == NULL:
        pick_by_rank(kernel, line, room)
    elif not pick_by_weight(kernel, line, room):
        give_nothing(kernel, results, pitch)
        return INVALID
    interpolate(line.type, rounding_of(kernel), room, kernel.levels, room.picked)
    for i in range(kernel.levels):
        results[i * pitch] = room.picked[i]
    return 0


cdef inline void pick_by_rank(const LineKernel* kernel, const Line* line,
                              const Room* room) noexcept nogil:
    cdef Py_ssize_t wanted = 0, rank, i
    cdef Position position
    for i in range(kernel.levels):
        position = position_of(kernel, kernel.q[i], line.count)
        for rank in range(position.low, position.high + 1):
            if wanted == 0 or room.ranks[wanted - 1] < rank:
                room.ranks[wanted], wanted = rank, wanted + 1
        # Until the selection, these say which of the ranks they are.
        room.low[i].whole = wanted - 1 - min(room.ranks[wanted - 1] - position.low, wanted - 1)
        room.high[i].whole = room.low[i].whole + position.high - position.low
        room.fractions[i] = position.fraction
    room.select(line, room, wanted)
    for i in range(kernel.levels):
        room.low[i], room.high[i] = room.picked[room.low[i].whole], room.picked[room.high[i].whole]


cdef inline bint pick_by_weight(const LineKernel* kernel, const Line* line,
                                const Room* room) noexcept nogil:
    """The first value at which the share of the weight reaches q. Fails if there is no weight."""
    cdef Item* items = room.sort(line, room)
    cdef Py_ssize_t at = 0, i
    if items == NULL:
        return False
    for i in range(1, line.count):
        items[i].tag += items[i - 1].tag
    cdef double total = items[line.count - 1].tag
    if not 0 < total < INFINITY:
        return False
    for i in range(kernel.levels):
        while at < line.count - 1 and (items[at].tag == 0 or items[at].tag / total < kernel.q[i]):
            at += 1
        room.low[i] = room.high[i] = value_at(items[at].ordinal, line.type)
        room.fractions[i] = 0
    return True


cdef void of_strip(const LineKernel* kernel, const Strip* strip, const Room* room, Number* results,
                   Py_ssize_t pitch) noexcept nogil:
    if strip.type == FLOAT32:
        pick_levels(kernel, <const float*>strip.keys, strip, room, results, pitch)
    elif strip.type == FLOAT64:
        pick_levels(kernel, <const double*>strip.keys, strip, room, results, pitch)
    else:
        pick_levels(kernel, <const int64_t*>strip.keys, strip, room, results, pitch)


cdef inline void pick_levels(const LineKernel* kernel, const key* keys, const Strip* strip,
                             const Room* room, Number* results, Py_ssize_t pitch) noexcept nogil:
    cdef Rounding rounding = rounding_of(kernel) if key is int64_t else TO_DOUBLE
    cdef bint alike = all_alike(strip.counts)
    cdef Py_ssize_t i
    for i in range(kernel.levels):
        pick_quantile(keys, strip.type, rounding, strip.counts, alike,
                      room.positions + i * (strip.rows + 1), results + i * pitch)


cdef void slide_strip(const LineKernel* _, Type type, char* rows, const Slide* slide,
                      const Room* room) noexcept nogil:
    if type == FLOAT32:
        slide_sorted(<float*>rows, slide[0], room.positions)
    else:
        slide_sorted(<double*>rows, slide[0], room.positions)


cdef void slide_line(const LineKernel* kernel, const Line* line, const Slide* slide,
                     const Room* room) noexcept nogil:
    """The levels share the sort."""
    cdef Window window
    cdef Py_ssize_t level
    if not open_window(&window, line, slide, room):
        return
    for level in range(kernel.levels):
        if not slide_level(kernel, level, line, window, slide[0], room[0]):
            return


cdef inline bint slide_level(const LineKernel* kernel, Py_ssize_t level, const Line* line,
                             Window window, Slide slide, Room room) noexcept nogil:
    """The cursor takes at most two steps for each value that enters or leaves.

    Returns False if it is interrupted.
    """
    cdef SteppedSet members = empty_stepped_set(room.spare[0], set_length(line.count + 1))
    cdef Type type = line.type
    cdef Cursor cursor = Cursor(0, 0)
    cdef Stretch part = Stretch(0, 0)
    cdef Position position = Position(0, 0, NAN)
    cdef Py_ssize_t count = 0, i
    cdef size_t upper = 0
    while next_stretch(&part, slide.rows, room.watch):
        for i in range(part.stop - part.start):
            if not move_to(&window, members, &slide.bounds, slide.row + part.start + i, &cursor, 1):
                return False
            if room.positions != NULL:
                count = window.count
                position = room.positions[level * (slide.bounds.longest + 1) + count]
            elif count != window.count:
                count = window.count
                position = position_of(kernel, kernel.q[level], count)
                position.fraction = NAN if count < slide.min_count else position.fraction
            if count:
                if not step_to(members, &cursor, position.low, room.watch):
                    return False
                upper = member_from(members, cursor.number + position.high - position.low)
            room.low[i] = value_at(window.items[cursor.number].ordinal, type)
            room.high[i] = value_at(window.items[upper].ordinal, type)
            room.fractions[i] = position.fraction
        interpolate(type, rounding_of(kernel), &room, part.stop - part.start,
                    slide.results + level * slide.pitch + part.start)
    return part.stop == slide.rows


def count_levels(kernel, _length):
    if not all([0 <= each <= 1 for each in kernel.options[1:]]):
        raise ValueError(f"there is no such method: {kernel.options}")
    return len(kernel.q)


KERNELS = {
    "quantiles": {
        "line": entry(<void*>of_line), "strip": entry(<void*>of_strip),
        "slide_line": entry(<void*>slide_line), "slide_strip": entry(<void*>slide_strip),
        "position": entry(<void*>position_of), "outputs": count_levels, "options": 3,
        "takes": WEIGHTS | SORTED | PASSES, "picks": True,
    },
}
