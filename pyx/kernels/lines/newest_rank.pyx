# The rank of a moving window's newest value.
from ..order.keys cimport *
from ..order.ranked_set cimport RankedWindow, members_below, move_on, open_window


cdef inline double scaled_rank(Py_ssize_t below, Py_ssize_t at_most, Py_ssize_t count,
                               Py_ssize_t min_count) noexcept nogil:
    """From -1 to 1, with ties at their mean. No value is at most a gap."""
    cdef double rank = <double>(below + at_most - count) / max(count - 1, 1)
    return rank if at_most and count >= min_count else NAN


cdef void slide_strip(Type type, char* rows, const Slide* slide, const Room* _) noexcept nogil:
    if type == FLOAT32:
        rank_strip(<float*>rows, slide[0])
    else:
        rank_strip(<double*>rows, slide[0])


cdef inline void rank_strip(real* keys, Slide slide) noexcept nogil:
    cdef int packing = packing_of(keys), parts = STRIP // sizeof(vec), words = sizeof(real) // 4
    cdef const vec* rows = <vec*>keys
    cdef uint32_t[STRIP_WORDS] below, at_most, entered, left
    cdef vec newest, x, fewer, no_more
    cdef Py_ssize_t output, i
    cdef int part, lane
    memset(entered, 0, STRIP)
    memset(left, 0, STRIP)
    for i in range(slide.window):
        count_present(entered, rows + i * parts, packing)
    for output in range(slide.outputs):
        count_present(left, rows + output * parts, packing)
        count_present(entered, rows + (output + slide.window) * parts, packing)
        for part in range(parts):
            newest = rows[(output + slide.window) * parts + part]
            fewer = no_more = splat(0)
            for i in range(output + 1, output + slide.window + 1):
                x = rows[i * parts + part]
                fewer = packed_count(fewer, packed_less(x, newest, packing))
                no_more = packed_count(no_more, packed_at_most(x, newest, packing))
            store(below + part * 2 * WIDTH, fewer)
            store(at_most + part * 2 * WIDTH, no_more)
        for lane in range(STRIP_WORDS // words):
            slide.results[output * slide.pitch + lane].real = scaled_rank(
                below[lane * words], at_most[lane * words],
                entered[lane * words] - left[lane * words], slide.min_count)


cdef inline void count_present(uint32_t* counts, const vec* row, int packing) noexcept nogil:
    cdef int part
    for part in range(STRIP // <int>sizeof(vec)):
        store(counts + part * 2 * WIDTH, packed_count(
            load(counts + part * 2 * WIDTH), packed_at_most(row[part], row[part], packing)))


cdef void slide_line(const LineKernel* _, const Line* line, const Slide* given,
                     const Room* room) noexcept nogil:
    cdef Slide slide = given[0]
    cdef RankedWindow window
    cdef Py_ssize_t output, count, i
    if not (open_window(&window, line, slide, room[0])
            and find_ties(window.items, line.count, room)):
        return
    for output in range(slide.outputs):
        if interrupted_at(room.watch, output):
            return
        i = window.ranks[output + slide.window]
        count = move_on(window.members, window.ranks[output], i)
        slide.results[output].real = NAN if i < 0 else scaled_rank(
            members_below(window.members, room.low[i].whole),
            members_below(window.members, room.high[i].whole), count, slide.min_count)


cdef inline bint find_ties(const Item* items, Py_ssize_t count, const Room* room) noexcept nogil:
    """For each item, where those that equal it start and stop: in `low` and `high`.

    Returns False if it is interrupted.
    """
    cdef Py_ssize_t start = 0, stop = count, i
    for i in range(count):
        if interrupted_at(room.watch, i):
            return False
        start = start if items[i].ordinal == items[start].ordinal else i
        room.low[i].whole = start
    for i in range(count - 1, -1, -1):
        if interrupted_at(room.watch, i):
            return False
        stop = stop if items[i].ordinal == items[stop - 1].ordinal else i + 1
        room.high[i].whole = stop
    return True


KERNELS = {
    "newest_rank": {
        "slide_line": entry(<void*>slide_line), "slide_strip": entry(<void*>slide_strip),
    },
}
