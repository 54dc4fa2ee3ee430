# Moving quantiles and ranks.
#
# A short window is kept sorted in each lane, at a cost that grows with its length. For a long one,
# a stretch of the series is sorted once, and the window is a set of ranks in that.
from libc.string cimport memset

from ...base.reducer cimport unwrap
from .picking cimport *
from .ranked_set cimport *
from .sorting cimport *


cdef inline double scaled_rank(Py_ssize_t below, Py_ssize_t at_most, Py_ssize_t count,
                               Py_ssize_t min_count) noexcept nogil:
    """From -1 to 1, with ties at their mean. No value is at most a gap."""
    cdef double rank = <double>(below + at_most - count) / max(count - 1, 1)
    return rank if at_most and count >= min_count else NAN


cdef void slide_columns(const Question* question, const Columns* columns, const Slide* slide,
                        const Room* room) noexcept nogil:
    cdef Py_ssize_t width = STRIP // size_of(columns.type), lane = 0
    cdef char* rows
    cdef char* window
    while lane < columns.lanes:
        rows = columns.keys + lane // width * columns.rows * STRIP
        window = slide.sorted + lane // width * (slide.window + 2) * STRIP
        if question.subject == RANK and columns.type == FLOAT32:
            rank_strip(<float*>rows, slide[0], slide.results + lane)
        elif question.subject == RANK:
            rank_strip(<double*>rows, slide[0], slide.results + lane)
        elif columns.type == FLOAT32:
            sort_strip(<float*>rows, <float*>window, slide[0], room[0], slide.results + lane)
        else:
            sort_strip(<double*>rows, <double*>window, slide[0], room[0], slide.results + lane)
        lane += width


cdef inline void rank_strip(real* keys, Slide slide, double* results) noexcept nogil:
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
            results[output * slide.pitch + lane] = scaled_rank(
                below[lane * words], at_most[lane * words],
                entered[lane * words] - left[lane * words], slide.min_count)


cdef inline void count_present(uint32_t* counts, const vec* row, int packing) noexcept nogil:
    cdef int part
    for part in range(STRIP // <int>sizeof(vec)):
        store(counts + part * 2 * WIDTH, packed_count(
            load(counts + part * 2 * WIDTH), packed_at_most(row[part], row[part], packing)))


cdef inline void sort_strip(real* keys, real* window, Slide slide, Room room,
                            double* results) noexcept nogil:
    """After the window's rows comes one of infinities, and then one with its counts."""
    cdef Py_ssize_t width = STRIP // sizeof(real), output, i
    cdef uint32_t* counts = <uint32_t*>(window + (slide.window + 1) * width)
    if slide.first:
        memset(counts, 0, STRIP)
        for i in range((slide.window + 1) * width):
            window[i] = INFINITY
        for i in range(slide.window):
            replace(window, slide.window, <real*>NULL, keys + i * width)
    for output in range(slide.outputs):
        replace(window, slide.window, keys + output * width, keys + (output + slide.window) * width)
        pick_quantile(window, FLOAT64, TO_DOUBLE, counts, all_alike(counts), room.positions,
                      results + output * slide.pitch)


cdef inline void replace(real* window, Py_ssize_t size, real* leaving,
                         real* entering) noexcept nogil:
    """Close the rows up over the old value, and open them again for the new. Gaps sort last."""
    cdef int packing = packing_of(window), parts = STRIP // sizeof(vec), part
    cdef vec top = packed(top_of(window)), closed, following, change
    cdef vec[STRIP_VECTORS] old, new, current, previous
    cdef vec* rows = <vec*>window
    cdef Py_ssize_t i
    for part in range(parts):
        new[part] = (<vec*>entering)[part]
        old[part] = packed(<real>NAN) if leaving == NULL else (<vec*>leaving)[part]
        change = packed_count(either_nan(new[part], new[part], packing),
                              either_nan(old[part], old[part], packing))
        rows[(size + 1) * parts + part] = packed_count(rows[(size + 1) * parts + part],
                                                       packed_count(splat(0), change))
        new[part] = packed_smaller(new[part], top, packing)
        old[part] = packed_smaller(old[part], top, packing)
        current[part], previous[part] = rows[part], packed(bottom_of(window))
    for i in range(size):
        for part in range(parts):
            following = rows[(i + 1) * parts + part]
            closed = packed_select(packed_less(current[part], old[part], packing), current[part],
                                   following)
            rows[i * parts + part] = packed_larger(
                previous[part], packed_smaller(closed, new[part], packing), packing)
            current[part], previous[part] = following, closed


cdef void slide_line(const Question* question, const Line* line, const Slide* slide,
                     const Room* room) noexcept nogil:
    """The line's tags are places among window + outputs. The room's arrays are as long as those.

    If it is interrupted, the results are not all written.
    """
    if line.type == FLOAT32:
        slide_keys(question, <const float*>line.keys, line, slide[0], room[0])
    elif line.type == FLOAT64:
        slide_keys(question, <const double*>line.keys, line, slide[0], room[0])
    else:
        slide_keys(question, <const int64_t*>line.keys, line, slide[0], room[0])


cdef inline void slide_keys(const Question* question, const key* x, const Line* line, Slide slide,
                            Room room) noexcept nogil:
    cdef Item* items = sort_line(x, line, &room)
    if items == NULL:
        return
    cdef RankedSet members = empty_set(room.spare[0], set_length(line.count + 1))
    cdef Py_ssize_t* ranks = room.ranks  # of the value at each place; -1 for a gap
    cdef Py_ssize_t count = 0, output, i
    cdef size_t member
    cdef Cursor cursor = Cursor(0, 0)
    cdef Position position
    if not fill(ranks, 0xff, (slide.window + slide.outputs) * sizeof(Py_ssize_t), &room):
        return
    for i in range(line.count):
        if interrupted_at(&room, i):
            return
        ranks[<Py_ssize_t>items[i].tag] = i
    if question.subject == RANK and not find_ties(items, line.count, &room):
        return
    for i in range(slide.window):
        if interrupted_at(&room, i):
            return
        toggle(members, max(ranks[i], 0), ranks[i] >= 0)
    for output in range(slide.outputs):
        if interrupted_at(&room, output):
            return
        toggle(members, max(ranks[output], 0), -(ranks[output] >= 0))
        i = ranks[output + slide.window]
        toggle(members, max(i, 0), i >= 0)
        cursor.below += (<size_t>i < cursor.number) - (<size_t>ranks[output] < cursor.number)
        count = members.tree[1]
        if question.subject == RANK:
            slide.results[output] = NAN if i < 0 else scaled_rank(
                members_below(members, room.low[i].whole),
                members_below(members, room.high[i].whole), count, slide.min_count)
            continue
        position = room.positions[count]
        member = seek(members, &cursor, position.low) if count else 0
        room.low[output] = number_of(from_ordinal(items[member].ordinal, x), line.type)
        if position.high > position.low:
            member = member_after(members, member, position.low)
        room.high[output] = number_of(from_ordinal(items[member].ordinal, x), line.type)
        room.fractions[output] = position.fraction
    if question.subject != RANK:
        interpolate_all(line.type, question.rounding, room, slide.outputs, slide.results)


cdef inline void interpolate_all(Type type, Rounding rounding, Room room, Py_ssize_t count,
                                 double* results) noexcept nogil:
    cdef Stretch stretch = Stretch(0, 0)
    cdef Room part = room
    while advance(&stretch, count, &room):
        part.low, part.high = room.low + stretch.start, room.high + stretch.start
        part.fractions = room.fractions + stretch.start
        interpolate(type, rounding, &part, stretch.stop - stretch.start, results + stretch.start)


cdef inline bint find_ties(const Item* items, Py_ssize_t count, const Room* room) noexcept nogil:
    """For each item, where those that equal it start and stop: in `low` and `high`.

    Returns False if it is interrupted.
    """
    cdef Py_ssize_t start = 0, stop = count, i
    for i in range(count):
        if interrupted_at(room, i):
            return False
        start = start if items[i].ordinal == items[start].ordinal else i
        room.low[i].whole = start
    for i in range(count - 1, -1, -1):
        if interrupted_at(room, i):
            return False
        stop = stop if items[i].ordinal == items[stop - 1].ordinal else i + 1
        room.high[i].whole = stop
    return True


def install_ordering(table):
    cdef Ordering* ordering = <Ordering*>unwrap(table)
    ordering.slide_columns, ordering.slide_line = slide_columns, slide_line
