# A quicker way through one series of floats that the tape reduces as they are. Each value is dealt
# into a small tile, which its group shares with a few others. When one column of a tile is full,
# the tile is reduced, with NaN in its empty places.
#
# The tiles of many groups would not stay in the cache. Their values first wait in a queue for each
# range of groups, and the ranges take turns with one set of tiles.
cimport cython

from ...base.reducer cimport *
from ..core.arrays cimport Strided
from ..core.jobs.threads cimport TASK_VALUES
from ..core.reducing cimport init_states, reduce_plainly
from ..core.scratch cimport Arena, ceil_divide, round_up, take
from ..core.slices cimport Slices
from ..core.tapes.tape cimport Tape
from .tiles cimport Gatherer, Groups, states_of

cdef enum:
    MANY_GROUPS = 1 << 12
    RANGE = 1 << 10  # groups
    QUEUE = 16 * RANGE + 48  # values; not a power of two, or the queues would compete for the cache

cdef struct Buckets:
    size_t groups, rows
    uint8_t* counts  # for each group
    char* tiles  # for each LANES groups

cdef struct Queues:
    size_t count
    uint32_t* lengths
    int32_t* codes  # counted from the start of their range
    char* values

# Some values, with their codes.
cdef struct Hand:
    const char* values
    Py_ssize_t step
    const int32_t* codes
    Py_ssize_t count


cdef inline bint suits_buckets(const Groups* groups) noexcept nogil:
    cdef const Slices* slices = &groups.slices
    cdef const Strided* input = &slices.inputs[0]
    return (slices.tape.plain and not groups.indexed and among(input.type, MACHINE_FLOATS)
            and input.aligned and not input.swapped and slices.ndim == slices.kept + 1
            and 0 < 8 * groups.size <= slices.length)


cdef inline Buckets take_buckets(Arena* arena, size_t groups, int size) noexcept nogil:
    cdef Buckets buckets
    buckets.groups = RANGE if groups > MANY_GROUPS else groups
    buckets.rows = 32 if groups > 256 else 128
    cdef Py_ssize_t padded = round_up(buckets.groups, LANES)
    buckets.counts = <uint8_t*>take(arena, padded)
    buckets.tiles = <char*>take(arena, padded * buckets.rows * size)
    return buckets


cdef inline Queues take_queues(Arena* arena, size_t groups, int size) noexcept nogil:
    cdef Queues queues
    queues.count = ceil_divide(groups, RANGE) if groups > MANY_GROUPS else 0
    queues.lengths = <uint32_t*>take(arena, queues.count * sizeof(uint32_t))
    queues.codes = <int32_t*>take(arena, queues.count * QUEUE * sizeof(int32_t))
    queues.values = <char*>take(arena, queues.count * QUEUE * size)
    return queues


cdef inline void deal_block(Gatherer* gatherer, Buckets buckets, Queues queues, Py_ssize_t first,
                            Py_ssize_t stop, States states) noexcept nogil:
    """Into fresh states, one for each group."""
    cdef const Groups* groups = gatherer.groups
    cdef const Tape* tape = groups.slices.tape
    cdef Py_ssize_t step = groups.slices.inputs[0].strides[groups.slices.kept]
    cdef Py_ssize_t padded = round_up(buckets.groups, LANES), i
    cdef Type type = tape.input_types[0]
    cdef Hand hand
    memset(buckets.counts, 0, padded)
    memset(buckets.tiles, 0xff, padded * buckets.rows * size_of(type))
    memset(queues.lengths, 0, queues.count * sizeof(uint32_t))
    touch_queues(queues, size_of(type), gatherer.groups.watch)
    init_groups(gatherer.groups, states)
    while first < stop and not interrupted(gatherer.groups.watch):
        hand = Hand(gatherer.reader.starts[0] + first * step, step, groups.codes + first,
                    min(TASK_VALUES, stop - first))
        first += hand.count
        if not queues.count:
            deal(gatherer, buckets, hand, states)
        elif type == FLOAT32:
            enqueue(gatherer, buckets, queues, <float*>queues.values, hand, states)
        else:
            enqueue(gatherer, buckets, queues, <double*>queues.values, hand, states)
    for i in range(<Py_ssize_t>queues.count):
        if interrupted(gatherer.groups.watch):
            return
        empty_queue(gatherer, buckets, queues, i, states)
    empty_tiles(gatherer, buckets, states)


cdef inline void touch_queues(Queues queues, int size, Watch* watch) noexcept nogil:
    """Only the start of each, since the rest may never be needed."""
    touch(queues.codes, queues.count * QUEUE * sizeof(int32_t), QUEUE * sizeof(int32_t), watch)
    touch(queues.values, queues.count * QUEUE * size, QUEUE * size, watch)


cdef inline void init_groups(Groups* groups, States states) noexcept nogil:
    cdef const Tape* tape = groups.slices.tape
    cdef Stretch part = Stretch(0, 0)
    cdef int i
    while next_stretch(&part, round_up(groups.size, LANES), groups.watch):
        for i in range(tape.sink_count):
            init_states(&tape.sinks[i].reducer,
                        states_of(groups, States(states.data + part.start, states.stride), i),
                        part.stop - part.start)


cdef inline void enqueue(Gatherer* gatherer, Buckets buckets, Queues queues,
                         cython.floating* values, Hand hand, States states) noexcept nogil:
    cdef size_t groups = gatherer.groups.size, code, queue, length
    cdef Py_ssize_t i
    for i in range(hand.count):
        code = <uint32_t>hand.codes[i]
        if code >= groups:
            continue
        queue = code // RANGE
        length = queues.lengths[queue]
        values[queue * QUEUE + length] = (<const cython.floating*>(hand.values + i * hand.step))[0]
        queues.codes[queue * QUEUE + length], queues.lengths[queue] = code % RANGE, length + 1
        if length + 1 == QUEUE:
            empty_queue(gatherer, buckets, queues, queue, states)


cdef inline void empty_queue(Gatherer* gatherer, Buckets buckets, Queues queues, size_t queue,
                             States states) noexcept nogil:
    cdef int size = size_of(gatherer.groups.slices.tape.input_types[0])
    states.data += queue * RANGE
    deal(gatherer, buckets, Hand(queues.values + queue * QUEUE * size, size,
                                 queues.codes + queue * QUEUE, queues.lengths[queue]), states)
    empty_tiles(gatherer, buckets, states)
    queues.lengths[queue] = 0


cdef inline void deal(Gatherer* gatherer, Buckets buckets, Hand hand, States states) noexcept nogil:
    if gatherer.groups.slices.tape.input_types[0] == FLOAT32:
        deal_floats(gatherer, buckets, <float*>buckets.tiles, hand, states)
    else:
        deal_floats(gatherer, buckets, <double*>buckets.tiles, hand, states)


cdef inline void deal_floats(Gatherer* gatherer, Buckets buckets, cython.floating* tiles, Hand hand,
                             States states) noexcept nogil:
    cdef bint skips = gatherer.groups.pads
    cdef size_t code, count
    cdef cython.floating x
    cdef Py_ssize_t i
    for i in range(hand.count):
        code = <uint32_t>hand.codes[i]
        x = (<const cython.floating*>(hand.values + i * hand.step))[0]
        if code >= buckets.groups:
            continue
        count = buckets.counts[code]
        tiles[place_of(buckets, code, count)], buckets.counts[code] = x, count + 1
        if not skips and x != x:  # in a tile it would pass for an empty place
            reduce_nan(gatherer, code, states)
        if count + 1 == buckets.rows:
            empty_tile(gatherer, buckets, code & -LANES, states)


cdef inline size_t place_of(Buckets buckets, size_t group, size_t row) noexcept nogil:
    return (group & -LANES) * buckets.rows + row * LANES + group % LANES


cdef inline void empty_tiles(Gatherer* gatherer, Buckets buckets, States states) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(ceil_divide(buckets.groups, LANES)):
        empty_tile(gatherer, buckets, i * LANES, states)


cdef inline void empty_tile(Gatherer* gatherer, Buckets buckets, size_t group,
                            States states) noexcept nogil:
    cdef Type type = gatherer.groups.slices.tape.input_types[0]
    cdef int size = size_of(type), rows = 0, lane
    cdef char* tile = buckets.tiles + place_of(buckets, group, 0) * size
    for lane in range(LANES):
        rows = max(rows, buckets.counts[group + lane])
        buckets.counts[group + lane] = 0
    if rows:
        reduce_into(gatherer, plain_tile(tile, LANES * size, rows, LANES, type, True), states,
                    group)
        memset(tile, 0xff, rows * LANES * size)


cdef inline void reduce_nan(Gatherer* gatherer, size_t group, States states) noexcept nogil:
    cdef double[LANES] row
    cdef unsigned char[LANES] where
    cdef Tile tile = plain_tile(row, 0, 1, LANES, FLOAT64, False)
    memset(row, 0xff, sizeof(row))
    memset(where, 0, LANES)
    where[group % LANES], tile.where = True, &where[0]
    reduce_into(gatherer, tile, states, group & -LANES)


cdef inline void reduce_into(Gatherer* gatherer, Tile tile, States states,
                             size_t group) noexcept nogil:
    cdef const Tape* tape = gatherer.groups.slices.tape
    cdef bint padded = tile.skipna
    cdef int i
    states.data += group
    for i in range(tape.sink_count):
        tile.skipna = padded or tape.sinks[i].skipna
        reduce_plainly(&tape.sinks[i].reducer, states_of(gatherer.groups, states, i), tile, False,
                       &gatherer.workspace)
