# Counts equal keys by hashing, with no probing and no branch.
#
# In each round the first key to reach a slot takes it, and those that find another there are left
# for the next. Each round draws another hash, so no keys can be chosen to collide, and the
# answers don't depend on it.
from .keys cimport *

cdef enum:
    FIRST_SLOTS = 1 << 12  # which stay in the nearer caches, and suffice for few distinct keys
    GROWTH = 16  # of a table that was crowded
    AHEAD = 16  # keys, whose slots in a large table are prefetched


cdef inline Count* list_counts(const Line* line, const Room* room) noexcept nogil:
    """A count of one for each key, in the room's items. Returns NULL if it is interrupted."""
    if line.type == FLOAT32:
        return list_ones(<Count*>room.items, <const float*>line.keys, line.count, room.watch)
    if line.type == FLOAT64:
        return list_ones(<Count*>room.items, <const double*>line.keys, line.count, room.watch)
    return list_ones(<Count*>room.items, <const int64_t*>line.keys, line.count, room.watch)


cdef inline Count* list_ones(Count* counts, const key* x, Py_ssize_t size,
                             Watch* watch) noexcept nogil:
    cdef Stretch part = Stretch(0, 0)
    cdef Py_ssize_t i
    while next_stretch(&part, size, watch):
        for i in range(part.start, part.stop):
            counts[i].ordinal, counts[i].times = ordinal_of(x[i]), 1
    return counts if part.stop == size else NULL


cdef inline Census take_census(Count* counts, Py_ssize_t size, Watch* watch) noexcept nogil:
    """Of counts whose keys may repeat. They are overwritten, and so are as many after them."""
    cdef Count* table = counts + size
    cdef Py_ssize_t slots = FIRST_SLOTS, distinct
    cdef uint64_t seed = <uintptr_t>counts
    cdef Census census = Census(0, 0, 0)
    while size:
        slots = min(slots, size + size // 2, table - counts)
        size = fill_table(table, slots, counts, size, &seed, watch)
        distinct = census.distinct
        if size < 0 or not read_table(&census, table, slots, watch):
            break
        slots *= GROWTH if 8 * (census.distinct - distinct) > 7 * slots else 1
    return census


cdef inline Py_ssize_t thin_out(Count* counts, Py_ssize_t size) noexcept nogil:
    """Adds up most of the repeats, if there are many. Likewise, and returns the new size."""
    cdef Count* table = counts + size
    cdef Py_ssize_t slots = min(FIRST_SLOTS, size), taken = 0, i
    cdef uint64_t seed = <uintptr_t>counts
    size = fill_table(table, slots, counts, size, &seed, NULL)
    for i in range(slots):
        table[taken] = table[i]
        taken += table[i].times != 0
    memcpy(counts + size, table, taken * sizeof(Count))
    return size + taken


cdef inline size_t slot_for(int64_t ordinal, uint64_t factor, size_t slots) noexcept nogil:
    """The second multiplication scatters keys that are evenly spaced."""
    cdef uint64_t mixed = <uint64_t>ordinal * factor
    return ((mixed ^ mixed >> 32) * factor >> 32) * slots >> 32


cdef inline Py_ssize_t fill_table(Count* table, Py_ssize_t slots, Count* counts, Py_ssize_t size,
                                  uint64_t* seed, Watch* watch) noexcept nogil:
    """One round. Returns the number of counts that are left, or -1 if it is interrupted."""
    seed[0] = seed[0] * 6364136223846793005ULL + 1442695040888963407ULL
    cdef uint64_t factor = seed[0] | 1
    cdef Stretch part = Stretch(0, 0)
    cdef Py_ssize_t left = 0, i
    cdef int64_t fits
    cdef Count count, held
    cdef Count* slot
    if not fill(table, 0, slots * sizeof(Count), watch):
        return -1
    while next_stretch(&part, size, watch):
        for i in range(part.start, part.stop):
            if slots > GROWTH * FIRST_SLOTS:
                prefetch(table + slot_for(counts[i + AHEAD].ordinal, factor, slots))
            count = counts[i]
            slot = table + slot_for(count.ordinal, factor, slots)
            held = slot[0]
            fits = -<int64_t>((held.times == 0) | (held.ordinal == count.ordinal))
            slot.ordinal = held.ordinal | count.ordinal & fits
            slot.times = held.times + (count.times & fits)
            counts[left] = count
            left += 1 + fits
    return left if part.stop == size else -1


cdef inline bint read_table(Census* census, const Count* table, Py_ssize_t slots,
                            Watch* watch) noexcept nogil:
    """Returns False if it is interrupted."""
    cdef Stretch part = Stretch(0, 0)
    cdef Census found
    cdef int64_t others
    cdef Py_ssize_t i
    while next_stretch(&part, slots, watch):
        found = Census(0, 0, INT64_MAX)
        for i in range(part.start, part.stop):
            found.distinct += table[i].times != 0
            found.most = max(found.most, table[i].times)
        for i in range(part.start, part.stop):
            others = -<int64_t>(table[i].times != found.most)
            found.mode = min(found.mode, table[i].ordinal & ~others | INT64_MAX & others)
        census[0] = joined(census[0], found)
    return part.stop == slots
