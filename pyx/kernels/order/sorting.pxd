# A stable sort of keys with their tags.
#
# Counting sorts them by their leading digits, which most often leaves only a few short runs of keys
# that share those. Merging sorts the runs, and bounds the time if they are long.
#
# Each step returns whether it finished, which it does unless it is interrupted.
from .keys cimport *

cdef enum:
    DIGIT = 8  # bits
    DIGITS = 3
    SHORT_RUN = 12


cdef inline Item* sort_line(const key* x, const Line* line, const Room* room) noexcept nogil:
    """The sorted items are in one half of `room.items`. Returns NULL if it is interrupted."""
    cdef Watch* watch = room.watch
    cdef Item* items = room.items
    cdef Item* spare = items + line.count + 1
    cdef Py_ssize_t count = line.count, i
    cdef int64_t least = INT64_MAX, most = INT64_MIN
    cdef Stretch read = Stretch(0, 0)
    while next_stretch(&read, count, watch):
        for i in range(read.start, read.stop):
            items[i] = Item(ordinal_of(x[i]), line.tags[i])
            least, most = min(least, items[i].ordinal), max(most, items[i].ordinal)
    if read.stop < count:
        return NULL
    items[count] = spare[count] = Item(0, 0)
    if count <= 4 * SHORT_RUN:
        return items if sort_run(items, spare, count, watch) else NULL
    # Counting writes to 256 places at once, and the system would stop to supply them all together.
    if count > 16 * WATCHED_STEPS and not fill(spare, 0, count * sizeof(Item), watch):
        return NULL
    cdef int shift = max(64 - DIGITS * DIGIT - leading_zeros(most - least | 1), 0)
    for i in range(DIGITS):
        if not sort_by_digit(spare, items, count, least, shift + i * DIGIT, watch):
            return NULL
        items, spare = spare, items
    return items if sort_runs(items, spare, count, least, shift, watch) else NULL


cdef inline bint sort_by_digit(Item* out, const Item* items, Py_ssize_t count, int64_t least,
                               int shift, Watch* watch) noexcept nogil:
    cdef Py_ssize_t[256] places
    cdef Py_ssize_t total = 0, i
    cdef unsigned char digit
    cdef Stretch counted = Stretch(0, 0), moved = Stretch(0, 0)
    memset(places, 0, sizeof(places))
    while next_stretch(&counted, count, watch):
        for i in range(counted.start, counted.stop):
            places[<unsigned char>(<uint64_t>(items[i].ordinal - least) >> shift)] += 1
    if counted.stop < count:
        return False
    for i in range(256):
        places[i], total = total, total + places[i]
    while next_stretch(&moved, count, watch):
        for i in range(moved.start, moved.stop):
            digit = <unsigned char>(<uint64_t>(items[i].ordinal - least) >> shift)
            out[places[digit]] = items[i]
            places[digit] += 1
    return moved.stop == count


cdef inline bint sort_runs(Item* items, Item* spare, Py_ssize_t count, int64_t least,
                           int shift, Watch* watch) noexcept nogil:
    """Those of equal leading digits that are out of order."""
    cdef Py_ssize_t i = 1, checked = 0, start
    cdef uint64_t digits
    while i < count:
        if items[i].ordinal < items[i - 1].ordinal:
            start, digits = i, <uint64_t>(items[i].ordinal - least) >> shift
            while start and <uint64_t>(items[start - 1].ordinal - least) >> shift == digits:
                start -= 1
            while i < count and <uint64_t>(items[i].ordinal - least) >> shift == digits:
                i += 1
            if (not sort_run(items + start, spare, i - start, watch)
                    or interrupted_between(watch, checked, i)):
                return False
            checked = i
        i += 1
    return True


cdef inline bint sort_run(Item* items, Item* spare, Py_ssize_t count,
                          Watch* watch) noexcept nogil:
    """By insertion in short runs, and then by merging those."""
    cdef Py_ssize_t run = SHORT_RUN, start, i, j
    cdef Item item
    for i in range(1, count):
        if interrupted_at(watch, i):
            return False
        item, j = items[i], i
        while j % SHORT_RUN and item.ordinal < items[j - 1].ordinal:
            items[j], j = items[j - 1], j - 1
        items[j] = item
    while run < count:
        start = 0
        while start + run < count:
            if (not merge(items + start, spare, run, min(run, count - start - run), watch)
                    or interrupted_between(watch, start, start + 2 * run)):
                return False
            start += 2 * run
        run *= 2
    return True


cdef inline bint merge(Item* items, Item* spare, Py_ssize_t first, Py_ssize_t second,
                       Watch* watch) noexcept nogil:
    """Two runs that adjoin, without a branch on their order."""
    cdef const Item* left = spare
    cdef const Item* right = items + first
    cdef const Item* end = right + second
    cdef size_t swap, done = 0
    memcpy(spare, items, first * sizeof(Item))
    while left < spare + first and right < end:
        if interrupted_at(watch, done):
            return False
        swap = right.ordinal < left.ordinal
        items[done] = (<Item*>(<size_t>left ^ (<size_t>left ^ <size_t>right) & -swap))[0]
        done, left, right = done + 1, left + 1 - swap, right + swap
    memcpy(items + done, left, (spare + first - left) * sizeof(Item))
    return True
