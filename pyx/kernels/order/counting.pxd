# Counts equal keys as a quicksort would find them, with vectors and without branches.
#
# Pivots are drawn at random, so no order of the keys is slow. The answers don't depend on them.
from .keys cimport *
from .selecting cimport least_first, partition, pivot_for

cdef enum:
    FEW = 4  # vectors of keys, which are compared pair by pair

# The keys from `start` to `stop` by rank, which lie at those places in some buffer.
cdef struct Span:
    const char* keys
    Py_ssize_t start, stop

cdef struct Counter:
    Census census
    Py_ssize_t rank  # of the mode's first key


cdef inline Census take_census(const key* x, Py_ssize_t size, const Room* room) noexcept nogil:
    """The keys go back and forth between two spares. After an interruption it means nothing."""
    cdef Counter counter
    cdef Span[64] waiting  # each has more keys than all that come after it
    cdef Span span = Span(<const char*>x, 0, size), other
    cdef uint64_t seed = <uintptr_t>x
    cdef Py_ssize_t count, less
    cdef int depth = 0
    cdef key pivot
    cdef key* out
    counter.census, counter.rank = Census(0, 0, 0, 0), 0
    while True:
        x, count = <const key*>span.keys + span.start, span.stop - span.start
        if count < FEW * <Py_ssize_t>(sizeof(vec) // sizeof(key)):
            count_few(&counter, x, count, span.start)
            if depth == 0:
                return counter.census
            depth -= 1
            span = waiting[depth]
            continue
        if count > WATCHED_STEPS and interrupted(room.watch):
            return counter.census
        span.keys = room.spare[span.keys == room.spare[0]]
        out, pivot = <key*>span.keys + span.start, pivot_for(x, count, count // 2, &seed)
        less = partition(out, x, count, pivot)
        if less == 0:
            less = least_first(out, x, count, pivot)
            counter.census.distinct += 1
            if beats(&counter, less, span.start):
                choose(&counter, pivot, less, span.start)
            span.start += less
            continue
        other = span
        if 2 * less < count:
            span.stop = other.start = span.start + less
        else:
            span.start = other.stop = span.start + less
        waiting[depth], depth = other, depth + 1


cdef inline bint beats(const Counter* counter, Py_ssize_t times, Py_ssize_t rank) noexcept nogil:
    return times + (rank < counter.rank) > counter.census.most


cdef inline void choose(Counter* counter, key x, Py_ssize_t times, Py_ssize_t rank) noexcept nogil:
    counter.census.most, counter.census.mode, counter.rank = times, ordinal_of(x), rank


cdef inline void count_few(Counter* counter, const key* x, Py_ssize_t count,
                           Py_ssize_t first) noexcept nogil:
    """Equal keys have equally many below them, so a bit for each such rank shows all their runs."""
    cdef int lanes = sizeof(vec) // sizeof(key), words = sizeof(key) // 4
    cdef uint32_t[2 * WIDTH * FEW] below
    cdef uint64_t starts = 0, longest
    cdef Py_ssize_t times = 1, part, i
    cdef vec[FEW] keys, fewer
    for part in range(FEW):
        keys[part], fewer[part] = load(x + min(part * lanes, count)), splat(0)
    for i in range(count):
        for part in range(FEW):
            fewer[part] = packed_count(fewer[part],
                                       packed_less(packed(x[i]), keys[part], packing_of(x)))
    for part in range(FEW):
        store(below + part * 2 * WIDTH, fewer[part])
    for i in range(count):
        starts |= 1ULL << below[i * words]
    counter.census.distinct += popcount(starts)
    if not beats(counter, count + 1 - popcount(starts), first):
        return
    longest, starts = starts, starts | 1ULL << count
    while longest & ~(starts >> times):
        longest, times = longest & ~(starts >> times), times + 1
    for i in range(count):
        if below[i * words] == <uint32_t>trailing_zeros(longest):
            if beats(counter, times, first + below[i * words]):
                choose(counter, x[i], times, first + below[i * words])
            return
