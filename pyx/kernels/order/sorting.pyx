# A stable sort of keys with their tags, and the dealing of a long line into piles that are sorted.
#
# The items are first ordered by their leading bits, which most often leaves only a few short runs
# that share those. Each run that is out of order is then sorted in the same way. Its keys differ in
# at least 12 bits fewer, so no item is sorted more than six times, and few more than twice.
from .keys cimport *

cdef enum:
    FEW = 4  # items, which are sorted by insertion
    PLACE_BITS = 7  # of the most items that are compared pair by pair
    COMPARED_BITS = 23  # with the place, these fit a float
    LEAST_FLOAT = 1 << 23  # the bits of the least that is normal
    SPARE_BITS = 7  # two digits have this many more than the count, so that few items share both
    SEARCHES = 8  # of the splitters, which go on together

# How to find the leading bits of an ordinal. Half of all floats are between -1 and 1, and most of
# those far smaller than any key, so the ordinals that are unused around zero are cut out first.
cdef struct Leading:
    int64_t unused  # on either side
    int64_t least  # of the ordinals that are left
    int shift


cdef inline uint64_t leading_bits(int64_t ordinal, Leading leading) noexcept nogil:
    ordinal -= max(min(ordinal, leading.unused), -leading.unused)
    return (<uint64_t>ordinal - leading.least) >> leading.shift


cdef Item* sort_line(const Line* line, const Room* room) noexcept nogil:
    """One more item, which is zero, follows them."""
    cdef Item* spare = room.items + line.count + 1
    if not list_items(room.items, line, room.watch):
        return NULL
    room.items[line.count] = spare[line.count] = Item(0, 0)
    return sort_items(room.items, spare, line.count, room)


cdef inline bint list_items(Item* items, const Line* line, Watch* watch) noexcept nogil:
    if line.type == FLOAT32:
        return list_keys(items, <const float*>line.keys, line, watch)
    if line.type == FLOAT64:
        return list_keys(items, <const double*>line.keys, line, watch)
    return list_keys(items, <const int64_t*>line.keys, line, watch)


cdef inline bint list_keys(Item* items, const key* x, const Line* line,
                           Watch* watch) noexcept nogil:
    cdef const double* tags = line.tags
    cdef Stretch read = Stretch(0, 0)
    cdef Py_ssize_t i
    while next_stretch(&read, line.count, watch):
        for i in range(read.start, read.stop):
            items[i] = Item(ordinal_of(x[i]), tags[i])
    return read.stop == line.count


cdef Item* sort_items(Item* items, Item* spare, Py_ssize_t count, const Room* room) noexcept nogil:
    cdef Watch* watch = room.watch
    cdef int64_t least = INT64_MAX, most = INT64_MIN, ordinal
    cdef uint64_t unused = INT64_MAX
    cdef Stretch read = Stretch(0, 0)
    cdef Py_ssize_t i = 1
    if count <= FEW:
        insert_each(items, count)
        return items
    while i < count and items[i - 1].ordinal <= items[i].ordinal:
        if interrupted_at(watch, i):
            return NULL
        i += 1
    if i == count:
        return items
    while next_stretch(&read, count, watch):
        for i in range(read.start, read.stop):
            ordinal = items[i].ordinal
            least, most = min(least, ordinal), max(most, ordinal)
            unused = min(unused, (<uint64_t>ordinal if ordinal > 0 else -<uint64_t>ordinal) - 1)
    cdef bint is_short = count <= min(16 * WIDTH, 1 << PLACE_BITS)
    cdef int digit = min((SPARE_BITS + 64 - leading_zeros(count)) >> 1, MOST_DIGIT)
    cdef Leading leading = Leading(unused, 0, 0)
    leading.least = leading_bits(least, leading)
    leading.shift = max(64 - leading_zeros(leading_bits(most, leading) | 1)
                        - (<int>COMPARED_BITS if is_short else 2 * digit), 0)
    if is_short:
        compare_pairs(spare, items, count, leading)
        items, spare = spare, items
    elif read.stop < count or not sort_by_digits(items, spare, count, leading, digit, room):
        return NULL
    return items if leading.shift == 0 or sort_runs(items, spare, count, leading, room) else NULL


cdef inline void insert_each(Item* items, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef Item item
    for i in range(1, count):
        item, j = items[i], i
        while j and item.ordinal < items[j - 1].ordinal:
            items[j], j = items[j - 1], j - 1
        items[j] = item


cdef void compare_pairs(Item* out, const Item* items, Py_ssize_t count,
                        Leading leading) noexcept nogil:
    """An item's place is the number of smaller ones, which vectors count with no branch."""
    cdef uint32_t[(1 << PLACE_BITS) + 2 * STRIP_WORDS] words, places
    cdef Py_ssize_t first = 0, i
    cdef vec left, right, below_left, below_right, other
    for i in range(count):
        words[i] = (leading_bits(items[i].ordinal, leading) << PLACE_BITS | i) + LEAST_FLOAT
    memset(words + count, 0, 2 * sizeof(vec))
    while first < count:
        left, right = load(words + first), load(words + first + 2 * WIDTH)
        below_left = below_right = splat(0)
        for i in range(count):
            other = packed(bits_float(words[i]))
            below_left = packed_count(below_left, packed_less(other, left, 1))
            below_right = packed_count(below_right, packed_less(other, right, 1))
        store(places + first, below_left)
        store(places + first + 2 * WIDTH, below_right)
        first += 4 * WIDTH
    for i in range(count):
        out[places[i]] = items[i]


cdef bint sort_by_digits(Item* items, Item* spare, Py_ssize_t count, Leading leading, int bits,
                         const Room* room) noexcept nogil:
    """By counting: to `spare` by the lower digit, and back by the higher."""
    cdef Py_ssize_t* lower = room.counts
    cdef Py_ssize_t* higher = lower + (1 << bits)
    cdef Watch* watch = room.watch
    cdef Stretch counted = Stretch(0, 0), moved
    cdef Py_ssize_t size = 1 << bits, low = 0, high = 0, place, i
    cdef size_t digit
    memset(lower, 0, 2 * size * sizeof(Py_ssize_t))
    while next_stretch(&counted, count, watch):
        for i in range(counted.start, counted.stop):
            digit = leading_bits(items[i].ordinal, leading)
            lower[digit & (size - 1)] += 1
            higher[digit >> bits] += 1
    for i in range(size):
        lower[i], low = low, low + lower[i]
        higher[i], high = high, high + higher[i]
    # Counting writes to many places at once, and the system would stop to supply them all together.
    if counted.stop < count or (count > 16 * WATCHED_STEPS
                                and not touch(spare, count * sizeof(Item), PAGE, watch)):
        return False
    for _ in range(2):
        moved = Stretch(0, 0)
        while next_stretch(&moved, count, watch):
            for i in range(moved.start, moved.stop):
                digit = leading_bits(items[i].ordinal, leading) & (size - 1)
                place = lower[digit]
                spare[place], lower[digit] = items[i], place + 1
        if moved.stop < count:
            return False
        items, spare, lower, leading.shift = spare, items, higher, leading.shift + bits
    return True


cdef inline bint sort_runs(Item* items, Item* spare, Py_ssize_t count, Leading leading,
                           const Room* room) noexcept nogil:
    """Those of equal leading bits that are out of order. Returns False if it is interrupted."""
    cdef Py_ssize_t i = 1, checked = 0, start
    cdef uint64_t shared
    cdef Item* found
    while i < count:
        if unlikely(items[i].ordinal < items[i - 1].ordinal):
            start, shared = i, leading_bits(items[i].ordinal, leading)
            while start and leading_bits(items[start - 1].ordinal, leading) == shared:
                start -= 1
            while i < count and leading_bits(items[i].ordinal, leading) == shared:
                i += 1
            found = sort_items(items + start, spare, i - start, room)
            if found == NULL or interrupted_between(room.watch, checked, i):
                return False
            if found == spare:
                memcpy(items + start, spare, (i - start) * sizeof(Item))
            checked = i
        i += 1
    return True


cdef void deal(const Line* line, const Room* room, Splitters splitters, Item* out,
               uint32_t* starts) noexcept nogil:
    """`starts` ends with the count. The first spare of the room holds each item's pile."""
    cdef uint32_t* piles = <uint32_t*>room.spare[0]
    cdef Item* items = room.items
    cdef Py_ssize_t count = line.count, size = 1 << splitters.bits, i
    list_items(items, line, NULL)
    memset(items + count, 0, SEARCHES * sizeof(Item))
    for i in range((count + SEARCHES - 1) // SEARCHES):
        find_piles(piles + i * SEARCHES, items + i * SEARCHES, splitters)
    memset(starts, 0, (size + 1) * sizeof(uint32_t))
    for i in range(count):
        starts[piles[i]] += 1
    for i in range(size):
        starts[i + 1] += starts[i]
    for i in range(count - 1, -1, -1):
        starts[piles[i]] -= 1
        out[starts[piles[i]]] = items[i]


cdef inline void find_piles(uint32_t* piles, const Item* items, Splitters splitters) noexcept nogil:
    """Binary searches, with no branch."""
    cdef size_t[SEARCHES] nodes
    cdef int i
    for i in range(SEARCHES):
        nodes[i] = 1
    for _ in range(splitters.bits):
        for i in range(SEARCHES):
            nodes[i] = 2 * nodes[i] + (splitters.tree[nodes[i]] <= items[i].ordinal)
            nodes[i] = <size_t>opaque(<char*>nodes[i])  # as vectors, they would take twice as long
    for i in range(SEARCHES):
        piles[i] = nodes[i] - (1 << splitters.bits)


KERNELS = {"sort": entry(<void*>sort_line), "sort_items": entry(<void*>sort_items),
           "deal": entry(<void*>deal)}
