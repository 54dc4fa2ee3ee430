# A stable sort of keys with their tags.
#
# Counting sorts them by their leading digits, which most often leaves only a few short runs of keys
# that share those. Merging sorts the runs, and bounds the time if they are long.
from libc.string cimport memcpy, memset

from .keys cimport *

cdef enum:
    DIGIT = 8  # bits
    DIGITS = 3
    SHORT_RUN = 12

cdef struct Item:
    int64_t ordinal
    double tag


cdef inline Item* sort_line(const key* x, const Line* line, const Room* room) noexcept nogil:
    """The sorted items are in one half of `room.items`."""
    cdef Item* items = <Item*>room.items
    cdef Item* spare = items + line.count + 1
    cdef Py_ssize_t count = line.count, i
    cdef int64_t least = INT64_MAX, most = INT64_MIN
    for i in range(count):
        items[i] = Item(ordinal_of(x[i]), line.tags[i])
        least, most = min(least, items[i].ordinal), max(most, items[i].ordinal)
    items[count] = spare[count] = Item(0, 0)
    if count <= 4 * SHORT_RUN:
        sort_run(items, spare, count)
        return items
    cdef int shift = max(64 - DIGITS * DIGIT - leading_zeros(most - least | 1), 0)
    for i in range(DIGITS):
        sort_by_digit(spare, items, count, least, shift + i * DIGIT)
        items, spare = spare, items
    sort_runs(items, spare, count, least, shift)
    return items


cdef inline void sort_by_digit(Item* out, const Item* items, Py_ssize_t count, int64_t least,
                               int shift) noexcept nogil:
    cdef Py_ssize_t[256] places
    cdef Py_ssize_t total = 0, i
    cdef unsigned char digit
    memset(places, 0, sizeof(places))
    for i in range(count):
        places[<unsigned char>(<uint64_t>(items[i].ordinal - least) >> shift)] += 1
    for i in range(256):
        places[i], total = total, total + places[i]
    for i in range(count):
        digit = <unsigned char>(<uint64_t>(items[i].ordinal - least) >> shift)
        out[places[digit]] = items[i]
        places[digit] += 1


cdef inline void sort_runs(Item* items, Item* spare, Py_ssize_t count, int64_t least,
                           int shift) noexcept nogil:
    """Those of equal leading digits that are out of order."""
    cdef Py_ssize_t i = 1, start
    cdef uint64_t digits
    while i < count:
        if items[i].ordinal < items[i - 1].ordinal:
            start, digits = i, <uint64_t>(items[i].ordinal - least) >> shift
            while start and <uint64_t>(items[start - 1].ordinal - least) >> shift == digits:
                start -= 1
            while i < count and <uint64_t>(items[i].ordinal - least) >> shift == digits:
                i += 1
            sort_run(items + start, spare, i - start)
        i += 1


cdef inline void sort_run(Item* items, Item* spare, Py_ssize_t count) noexcept nogil:
    """By insertion in short runs, and then by merging those."""
    cdef Py_ssize_t run = SHORT_RUN, start, i, j
    cdef Item item
    for i in range(1, count):
        item, j = items[i], i
        while j % SHORT_RUN and item.ordinal < items[j - 1].ordinal:
            items[j], j = items[j - 1], j - 1
        items[j] = item
    while run < count:
        start = 0
        while start + run < count:
            merge(items + start, spare, run, min(run, count - start - run))
            start += 2 * run
        run *= 2


cdef inline void merge(Item* items, Item* spare, Py_ssize_t first,
                       Py_ssize_t second) noexcept nogil:
    """Two runs that adjoin, without a branch on their order."""
    cdef const Item* left = spare
    cdef const Item* right = items + first
    cdef const Item* end = right + second
    cdef size_t swap
    memcpy(spare, items, first * sizeof(Item))
    while left < spare + first and right < end:
        swap = right.ordinal < left.ordinal
        items[0] = (<Item*>(<size_t>left ^ (<size_t>left ^ <size_t>right) & -swap))[0]
        items, left, right = items + 1, left + 1 - swap, right + swap
    memcpy(items, left, (spare + first - left) * sizeof(Item))
