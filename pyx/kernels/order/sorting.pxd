# A stable merge sort of keys with their tags. It merges from both ends at once, without branches.
from .keys cimport *

cdef struct Item:
    int64_t ordinal
    double tag


cdef inline Item* sort_line(const key* x, const Line* line, const Room* room) noexcept nogil:
    """The sorted items are in one half of `room.items`."""
    cdef Py_ssize_t length = sorted_length(line.count), run = 1, start, i
    cdef Item* items = <Item*>room.items
    cdef Item* spare = items + length
    for i in range(line.count):
        items[i] = Item(ordinal_of(x[i]), line.tags[i])
    for i in range(line.count, length):
        items[i] = spare[i] = Item(INT64_MAX, 0)
    while run < line.count:
        start = 0
        while start < line.count:
            merge(spare + start, items + start, run)
            start += 2 * run
        items, spare, run = spare, items, 2 * run
    return items


cdef inline void merge(Item* out, const Item* items, Py_ssize_t run) noexcept nogil:
    cdef const Item* left = items
    cdef const Item* right = items + run
    cdef const Item* left_end = right - 1
    cdef const Item* right_end = left_end + run
    cdef Py_ssize_t i, swap
    for i in range(run):
        swap = right.ordinal < left.ordinal
        out[i] = either(swap, right, left)[0]
        left, right = left + 1 - swap, right + swap
        swap = right_end.ordinal < left_end.ordinal
        out[2 * run - 1 - i] = either(swap, left_end, right_end)[0]
        left_end, right_end = left_end - swap, right_end - 1 + swap


cdef inline const Item* either(size_t condition, const Item* yes, const Item* no) noexcept nogil:
    return <Item*>(<size_t>no ^ (<size_t>no ^ <size_t>yes) & -condition)
