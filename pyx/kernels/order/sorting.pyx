# A stable sort of keys with their tags, and the dealing of a long line into piles that are sorted.
#
# The items are first ordered by their leading bits, which most often leaves only a few short runs
# that share those. Each run that is out of order is then sorted in the same way. Its keys differ in
# at least 22 bits fewer, so no item is sorted more than three times.
from .keys cimport *

cdef enum:
    FEW = 4  # items, which are sorted by insertion
    PLACE_BITS = 8  # of the most items that can be compared pair by pair
    COMPARED_BITS = 22  # with the place, these fit a float
    LEAST_FLOAT = 1 << 23  # the bits of the least that is normal
    DIGIT = 8  # bits
    DIGITS = 3
    SEARCHES = 8  # of the splitters, which go on together

# Subtracting the least ordinal and shifting leaves the leading bits of a key.
cdef struct Leading:
    int64_t least
    int shift


cdef inline uint64_t leading_bits(Item item, Leading leading) noexcept nogil:
    return (<uint64_t>item.ordinal - leading.least) >> leading.shift


cdef Item* sort_line(const Line* line, const Room* room) noexcept nogil:
    """One more item, which is zero, follows them."""
    cdef Item* spare = room.items + line.count + 1
    if not list_items(room.items, line, room.watch):
        return NULL
    room.items[line.count] = spare[line.count] = Item(0, 0)
    return sort_items(room.items, spare, line.count, room.watch)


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


cdef Item* sort_items(Item* items, Item* spare, Py_ssize_t count, Watch* watch) noexcept nogil:
    cdef int64_t least = INT64_MAX, most = INT64_MIN
    cdef Stretch read = Stretch(0, 0)
    cdef Py_ssize_t i
    if count <= FEW:
        insert_each(items, count)
        return items
    while next_stretch(&read, count, watch):
        for i in range(read.start, read.stop):
            least, most = min(least, items[i].ordinal), max(most, items[i].ordinal)
    if read.stop < count or least == most:
        return NULL if read.stop < count else items
    cdef bint is_short = count <= min(32 * WIDTH, 1 << PLACE_BITS)
    cdef int spread = 64 - leading_zeros(<uint64_t>most - least)
    cdef Leading leading = Leading(
        least, max(spread - (<int>COMPARED_BITS if is_short else DIGITS * DIGIT), 0))
    if is_short:
        compare_pairs(spare, items, count, leading)
    elif not sort_by_digits(spare, items, count, leading, watch):
        return NULL
    return spare if leading.shift == 0 or sort_runs(spare, items, count, leading, watch) else NULL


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
        words[i] = (leading_bits(items[i], leading) << PLACE_BITS | i) + LEAST_FLOAT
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


cdef bint sort_by_digits(Item* out, Item* items, Py_ssize_t count, Leading leading,
                         Watch* watch) noexcept nogil:
    """The digits are odd in number, so that the items go to and fro and end in `out`."""
    cdef Py_ssize_t[DIGITS][1 << DIGIT] places
    cdef Stretch counted = Stretch(0, 0), moved
    cdef Py_ssize_t total, i
    cdef uint64_t digits
    cdef int digit
    memset(places, 0, sizeof(places))
    while next_stretch(&counted, count, watch):
        for i in range(counted.start, counted.stop):
            digits = leading_bits(items[i], leading)
            for digit in range(DIGITS):
                places[digit][<uint8_t>(digits >> digit * DIGIT)] += 1
    # Counting writes to 256 places at once, and the system would stop to supply them all together.
    if counted.stop < count or (count > 16 * WATCHED_STEPS
                                and not touch(out, count * sizeof(Item), PAGE, watch)):
        return False
    for digit in range(DIGITS):
        total, moved = 0, Stretch(0, 0)
        for i in range(1 << DIGIT):
            places[digit][i], total = total, total + places[digit][i]
        while next_stretch(&moved, count, watch):
            for i in range(moved.start, moved.stop):
                digits = <uint8_t>leading_bits(items[i], leading)
                total = places[digit][digits]
                out[total], places[digit][digits] = items[i], total + 1
        if moved.stop < count:
            return False
        items, out, leading.shift = out, items, leading.shift + DIGIT
    return True


cdef inline bint sort_runs(Item* items, Item* spare, Py_ssize_t count, Leading leading,
                           Watch* watch) noexcept nogil:
    """Those of equal leading bits that are out of order. Returns False if it is interrupted."""
    cdef Py_ssize_t i = 1, checked = 0, start
    cdef uint64_t shared
    cdef Item* found
    while i < count:
        if unlikely(items[i].ordinal < items[i - 1].ordinal):
            start, shared = i, leading_bits(items[i], leading)
            while start and leading_bits(items[start - 1], leading) == shared:
                start -= 1
            while i < count and leading_bits(items[i], leading) == shared:
                i += 1
            found = sort_items(items + start, spare, i - start, watch)
            if found == NULL or interrupted_between(watch, checked, i):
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
    cdef size_t[SEARCHES] found
    cdef size_t step = 1 << splitters.bits >> 1
    cdef int i
    for i in range(SEARCHES):
        found[i] = 0
    while step:
        for i in range(SEARCHES):
            found[i] += step & -<size_t>(splitters.ordinals[found[i] + step] <= items[i].ordinal)
        step >>= 1
    for i in range(SEARCHES):
        piles[i] = found[i]


KERNELS = {"sort": entry(<void*>sort_line), "sort_items": entry(<void*>sort_items),
           "deal": entry(<void*>deal)}
