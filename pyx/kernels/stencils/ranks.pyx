# A percentile of large boxes, or of those with gaps. The tile is sorted once, and a box is then a
# set of ranks. From one place to the next, only the ends of its runs of taps change.
from ...base.stencil cimport *
from ..order.windows.cursors cimport Cursor
from ..order.windows.stepped_set cimport SteppedSet, empty_stepped_set, flip, step_to

# The ranks of the numbers come first, then those of NaN, and then those of the gaps.
cdef struct Box:
    SteppedSet members
    Cursor cursor
    size_t first_nan, first_gap
    Py_ssize_t numbers, values  # of its members, those before each of these


cdef void slide_ranks(const Stencil* stencil, Footprint footprint, const Planes* planes,
                      const char* gaps, Py_ssize_t count, const Ranking* ranking) noexcept nogil:
    cdef Watch* watch = ranking.room.watch
    cdef Py_ssize_t length = count + footprint.runs[footprint.count - 1].stop - 1, i, run
    cdef Py_ssize_t values = 0, rank = 0
    cdef int64_t* results = <int64_t*>planes.results
    cdef const uint32_t* ranks = ranking.ranks
    cdef Box box
    cdef const int64_t* keys = <int64_t*>planes.values
    cdef const Item* items = rank_keys(&box, stencil, keys, gaps, length, ranking)
    if items == NULL:
        return
    box.members = empty_stepped_set(ranking.members, set_length(length + 1))
    box.cursor, box.numbers, box.values = Cursor(0, 0), 0, 0
    for run in range(footprint.count):
        for i in range(footprint.runs[run].start, footprint.runs[run].stop):
            change(&box, ranks[i], 1)
            if interrupted_at(watch, i):
                return
    for i in range(count):
        for run in range(footprint.count if i else 0):
            change(&box, ranks[i - 1 + footprint.runs[run].stop], 1)
            change(&box, ranks[i - 1 + footprint.runs[run].start], -1)
        if unlikely(box.values != values):
            values = box.values
            rank = min(<Py_ssize_t>(values * stencil.percent / 100), values - 1)
        if interrupted_between(watch, i * footprint.count, (i + 1) * footprint.count):
            return
        if values and not step_to(box.members, &box.cursor, rank, watch):
            return
        results[i] = items[box.cursor.number].ordinal if 0 < values == box.numbers else INT64_MAX


cdef inline const Item* rank_keys(Box* box, const Stencil* stencil, const int64_t* keys,
                                  const char* gaps, Py_ssize_t length,
                                  const Ranking* ranking) noexcept nogil:
    """Returns the numbers in order, or NULL if it is interrupted."""
    cdef bint has_nan = among(stencil.type, ALL_FLOATS), is_gap, is_nan
    cdef Py_ssize_t numbers = 0, nans = 0, absent = 0, i
    cdef Item* items = ranking.room.items
    cdef Watch* watch = ranking.room.watch
    for i in range(length):
        is_gap = gaps != NULL and gaps[i] != 0
        is_nan = has_nan & (keys[i] == INT64_MAX) & (not is_gap)
        items[numbers] = Item(keys[i], i)
        numbers, absent = numbers + (not (is_gap | is_nan)), absent + is_gap
        if interrupted_at(watch, i):
            return NULL
    box.first_nan, box.first_gap, absent = numbers, length - absent, 0
    for i in range(length if numbers < length else 0):  # those of the numbers are yet to be found
        is_gap = gaps != NULL and gaps[i] != 0
        ranking.ranks[i] = box.first_gap + absent if is_gap else numbers + nans
        absent, nans = absent + is_gap, nans + (has_nan & (keys[i] == INT64_MAX) & (not is_gap))
    items = ranking.sort(items, items + length + 1, numbers, &ranking.room)
    for i in range(0 if items == NULL else numbers):
        ranking.ranks[<Py_ssize_t>items[i].tag] = i
        if interrupted_at(watch, i):
            return NULL
    return items


cdef inline void change(Box* box, size_t rank, int sign) noexcept nogil:
    flip(box.members, rank)
    box.cursor.below += sign * <int>(rank < box.cursor.number)
    box.numbers += sign * <int>(rank < box.first_nan)
    box.values += sign * <int>(rank < box.first_gap)


KERNELS = {"slide_ranks": entry(<void*>slide_ranks)}
