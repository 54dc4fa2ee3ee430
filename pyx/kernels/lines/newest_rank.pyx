# The rank of a window's newest value.
from ...base.bounds cimport newest_of
from ..order.keys cimport *
from ..order.windows.ranked_set cimport RankedSet, empty_ranked_set, members_below
from ..order.windows.window cimport AHEAD, Window, move_to, open_window

# The options, each of which is a double. The others count only if it is `ordinal`.
cdef struct Ranking:
    double ordinal  # pandas' ranks, from 1 to the count. Otherwise they are from -1 to 1
    double ties  # where among its equals a value is: 0 for the first, and 1 for the last
    double descending
    double share  # it is divided by the count


cdef inline double rank_of(Ranking how, Py_ssize_t below, Py_ssize_t at_most,
                           Py_ssize_t count) noexcept nogil:
    """From the numbers of values that are below it, and at most it. No value is at most a gap."""
    cdef double rank
    if how.ordinal:
        rank = (count - at_most if how.descending else below) + 1 + how.ties * (at_most - below - 1)
    else:
        rank = <double>(below + at_most - count) / max(count - 1, 1)
    return rank if at_most else NAN


cdef inline double result_of(Ranking how, double rank, Py_ssize_t count,
                             Py_ssize_t min_count) noexcept nogil:
    return NAN if count < min_count else rank / count if how.ordinal and how.share else rank


cdef void slide_strip(const LineKernel* kernel, Type type, char* rows, const Slide* slide,
                      const Room* _) noexcept nogil:
    cdef Ranking how = (<const Ranking*>kernel.options)[0]
    if how.ordinal:
        rank_rows(type, rows, how, slide)
    else:  # with constants, the compiler makes a version of its own
        rank_rows(type, rows, Ranking(0, 0, 0, 0), slide)


cdef inline void rank_rows(Type type, char* rows, Ranking how, const Slide* slide) noexcept nogil:
    if type == FLOAT32:
        rank_strip(<float*>rows, how, slide[0])
    else:
        rank_strip(<double*>rows, how, slide[0])


cdef inline void rank_strip(real* keys, Ranking how, Slide slide) noexcept nogil:
    cdef int packing = packing_of(keys), parts = STRIP // sizeof(vec), words = sizeof(real) // 4
    cdef const vec* rows = <vec*>keys
    cdef uint32_t[STRIP_WORDS] below, at_most, entered, left
    cdef vec newest, x, fewer, no_more
    cdef Py_ssize_t size = slide.bounds.longest, output, count, i
    cdef int part, lane
    memset(entered, 0, STRIP)
    memset(left, 0, STRIP)
    for i in range(size):
        count_present(entered, rows + i * parts, packing)
    for output in range(slide.rows):
        count_present(left, rows + output * parts, packing)
        count_present(entered, rows + (output + size) * parts, packing)
        for part in range(parts):
            newest = rows[(output + size) * parts + part]
            fewer = no_more = splat(0)
            for i in range(output + 1, output + size + 1):
                x = rows[i * parts + part]
                fewer = packed_count(fewer, packed_less(x, newest, packing))
                no_more = packed_count(no_more, packed_at_most(x, newest, packing))
            store(below + part * 2 * WIDTH, fewer)
            store(at_most + part * 2 * WIDTH, no_more)
        for lane in range(STRIP_WORDS // words):
            count = entered[lane * words] - left[lane * words]
            slide.results[output * slide.pitch + lane].real = result_of(
                how, rank_of(how, below[lane * words], at_most[lane * words], count), count,
                slide.min_count)


cdef inline void count_present(uint32_t* counts, const vec* row, int packing) noexcept nogil:
    cdef int part
    for part in range(STRIP // <int>sizeof(vec)):
        store(counts + part * 2 * WIDTH, packed_count(
            load(counts + part * 2 * WIDTH), packed_at_most(row[part], row[part], packing)))


cdef void slide_line(const LineKernel* kernel, const Line* line, const Slide* given,
                     const Room* room) noexcept nogil:
    """As in pandas, an ordinal rank is that of the last value to enter, at the time that it did."""
    cdef Ranking how = (<const Ranking*>kernel.options)[0]
    cdef Slide slide = given[0]
    cdef Window window
    cdef RankedSet members = empty_ranked_set(room.spare[0], set_length(line.count + 1))
    cdef Py_ssize_t output, row, stop
    if not (open_window(&window, line, given, room)
            and move_to(&window, members, &slide.bounds, slide.earliest, NULL, 0)):
        return
    cdef const Room* ties = room if may_tie(window.items, line.count, room.watch) else NULL
    if ties != NULL and not find_ties(window.items, line.count, room):
        return
    if how.ordinal:  # the end of a group cuts a window off, and does not give it gaps
        slide.bounds.reach = -1
    cdef double rank = rank_in(&window, members, ties, how, window.stop - 1)
    for output in range(slide.rows):
        row, stop = slide.row + output, window.stop
        if (interrupted_at(window.watch, output)
                or not move_to(&window, members, &slide.bounds, row, NULL, 0)):
            return
        if window.stop > stop or not how.ordinal:
            rank = rank_in(&window, members, ties, how,
                           newest_of(&slide.bounds, row) - window.origin)
        slide.results[output].real = result_of(how, rank, window.count, slide.min_count)


cdef inline double rank_in(const Window* window, RankedSet members, const Room* ties, Ranking how,
                           Py_ssize_t place) noexcept nogil:
    """`ties` has what find_ties found, or is NULL if there are none."""
    cdef size_t i = window.ranks[place] if window.start <= place < window.stop else window.gap
    cdef Py_ssize_t below
    if i == window.gap:
        return NAN
    if ties == NULL:
        below = members_below(members, i)
        return rank_of(how, below, below + 1, window.count)
    prefetch(ties.low + window.ranks[place + AHEAD])
    prefetch(ties.high + window.ranks[place + AHEAD])
    return rank_of(how, members_below(members, ties.low[i].whole),
                   members_below(members, ties.high[i].whole), window.count)


cdef inline bint may_tie(const Item* items, Py_ssize_t count, Watch* watch) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(1, count):
        if items[i].ordinal == items[i - 1].ordinal or interrupted_at(watch, i):
            return True
    return False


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
        "options": sizeof(Ranking) // sizeof(double),
    },
}
