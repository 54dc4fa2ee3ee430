# The keys of some ranks in a line: quickselect, with vectors and without branches.
#
# Pivots are drawn at random, so no order of the keys is slow. The answers don't depend on them.
from .keys cimport *

cdef enum:
    FEW = 16  # keys, which are sorted by counting
    SAMPLED = 160  # the fewest keys that repay a pivot from a sample of FEW

# The keys from `start` to `stop` by rank, which lie at those places in some buffer.
cdef struct Part:
    Py_ssize_t start, stop
    const Py_ssize_t* ranks  # those that are wanted: ascending, distinct, and within the part
    Number* picked
    Py_ssize_t wanted


cdef inline Py_ssize_t keep_between(key* out, const key* x, Py_ssize_t count, key low, key high,
                                    Py_ssize_t* below, const char* upcoming) noexcept nogil:
    """In their order, and never NaN. `out` may be `x`. Returns their number."""
    cdef int packing = packing_of(x), lanes = sizeof(vec) // sizeof(key), lane
    cdef vec lows = packed(low), highs = packed(high), under = splat(0), value, inside
    cdef uint32_t[2 * WIDTH] words
    cdef char* end = <char*>out
    cdef Py_ssize_t i = 0, kept, fewer = 0
    cdef key one
    while i + lanes <= count:
        value = load(x + i)
        prefetch(upcoming + i * sizeof(key))
        inside = from_bits(bits(packed_at_most(lows, value, packing))
                           & bits(packed_at_most(value, highs, packing)))
        under = packed_count(under, packed_less(value, lows, packing))
        store(end, chosen_first(inside, value))
        end += chosen_bytes(inside)
        i += lanes
    kept = <key*>end - out
    while i < count:
        one = out[kept] = x[i]
        kept += (low <= one) & (one <= high)
        fewer += one < low
        i += 1
    if below != NULL:
        store(words, under)
        for lane in range(lanes):
            fewer += words[lane * sizeof(key) // 4]
        below[0] = fewer
    return kept


cdef inline Py_ssize_t partition(key* out, const key* x, Py_ssize_t count,
                                 key pivot) noexcept nogil:
    """Those less than the pivot go first. Returns their number."""
    cdef int lanes = sizeof(vec) // sizeof(key)
    cdef vec pivots = packed(pivot), value, lower
    cdef key* left = out
    cdef key* right = out + count
    cdef const key* stop = x + count
    for _ in range(count & (lanes - 1)):  # first, so that the last two vector stores coincide
        left[0] = (right - 1)[0] = x[0]
        left, right, x = left + (x[0] < pivot), right - 1 + (x[0] < pivot), x + 1
    while x < stop:
        value = load(x)
        lower = packed_less(value, pivots, packing_of(x))
        value, right = chosen_first(lower, value), right - lanes
        store(left, value)
        store(right, value)
        left = <key*>(<char*>left + chosen_bytes(lower))
        right = <key*>(<char*>right + chosen_bytes(lower))
        x += lanes
    return left - out


cdef inline Py_ssize_t least_first(key* out, const key* x, Py_ssize_t count,
                                   key least) noexcept nogil:
    """Likewise for those that equal the least key. If all do, `out` may stay as it was."""
    if least == top_of(x):
        return count
    return partition(out, x, count, from_ordinal(ordinal_of(least) + 1, x))


cdef inline key among_few(const key* few, Py_ssize_t count, Py_ssize_t rank) noexcept nogil:
    """The largest key with at most `rank` below it. There is room for FEW."""
    cdef int lanes = sizeof(vec) // sizeof(key), part
    cdef vec[FEW] below
    cdef uint32_t[2 * FEW] words
    cdef Py_ssize_t i
    cdef key found = bottom_of(few), candidate
    for part in range(FEW // lanes):
        below[part] = splat(0)
    for i in range(count):
        for part in range(FEW // lanes):
            below[part] = packed_count(below[part], packed_less(
                packed(few[i]), load(few + part * lanes), packing_of(few)))
    for part in range(FEW // lanes):
        store(words + part * 2 * WIDTH, below[part])
    for i in range(count):
        words[i] = words[i * sizeof(key) // 4]
    for i in range(count):
        candidate = few[i if words[i] <= rank else FEW]
        found = candidate if candidate > found else found
    return found


cdef inline Py_ssize_t draw(uint64_t* seed, Py_ssize_t count) noexcept nogil:
    """A linear congruential generator, with Knuth's constants."""
    seed[0] = seed[0] * 6364136223846793005ULL + 1442695040888963407ULL
    return (seed[0] >> 32) * count >> 32


cdef inline key pivot_for(const key* x, Py_ssize_t count, Py_ssize_t rank,
                          uint64_t* seed) noexcept nogil:
    """One just beyond the rank, which is then likely to fall in the smaller part."""
    cdef key[FEW + 1] few
    cdef key a, b
    cdef Py_ssize_t place, i
    if count < SAMPLED:
        a, b = x[draw(seed, count)], x[draw(seed, count)]
        return max(min(a, b), min(max(a, b), x[draw(seed, count)]))
    for i in range(FEW):
        few[i] = x[draw(seed, count)]
    few[FEW], place = bottom_of(x), <Py_ssize_t>(<double>rank * FEW / count)
    return among_few(&few[0], FEW, min(place + 2, 8) if place < 8 else max(place - 2, 7))


cdef inline void select_ranks(const key* x, const Room* room, Type type, Part part,
                              uint64_t seed) noexcept nogil:
    """Fills in `part.picked`. Parts go back and forth between two spares; the second may be `x`.

    Only a search for more than two ranks may be interrupted, which leaves it unfilled.
    """
    cdef key* spare = <key*>room.spare[0]
    cdef key* other = <key*>room.spare[1]
    cdef Part[32] waiting  # each has more ranks than all that come after it
    cdef const key* sources[32]
    cdef key[FEW + 1] few
    cdef key* out
    cdef key pivot
    cdef Part lower
    cdef Py_ssize_t count, less, i
    cdef int depth = 0
    while True:
        count, out = part.stop - part.start, other if x == spare else spare
        if unlikely(count > WATCHED_STEPS) and part.wanted > 2 and interrupted(room.watch):
            return
        if count > FEW and part.wanted:
            pivot = pivot_for(x + part.start, count, part.ranks[part.wanted // 2] - part.start,
                              &seed)
            less = partition(out + part.start, x + part.start, count, pivot)
            if less == 0:  # the least key may be most of them, so take its ties out
                less = least_first(out + part.start, x + part.start, count, pivot)
                lower = split(&part, less)
                for i in range(lower.wanted):
                    lower.picked[i] = number_of(pivot, type)
            else:
                lower = split(&part, less)
                if part.wanted == 0 or 0 < lower.wanted < part.wanted:
                    lower, part = part, lower
                if lower.wanted:
                    waiting[depth], sources[depth], depth = lower, out, depth + 1
            x = out
            continue
        for i in range(FEW + 1):
            few[i] = bottom_of(x)
        for i in range(count if part.wanted else 0):
            few[i] = x[part.start + i]
        for i in range(part.wanted):
            part.picked[i] = number_of(among_few(&few[0], count, part.ranks[i] - part.start), type)
        if depth == 0:
            return
        depth -= 1
        part, x = waiting[depth], sources[depth]


cdef inline Part split(Part* part, Py_ssize_t count) noexcept nogil:
    """Take some keys off its lower end."""
    cdef Part lower = Part(part.start, part.start + count, part.ranks, part.picked, 0)
    while lower.wanted < part.wanted and part.ranks[lower.wanted] < lower.stop:
        lower.wanted += 1
    part[0] = Part(lower.stop, part.stop, part.ranks + lower.wanted, part.picked + lower.wanted,
                   part.wanted - lower.wanted)
    return lower
