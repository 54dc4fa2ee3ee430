# The k best keys of a line, in order. The option says whether those are the largest.
#
# The outputs are k values, their k places, and the number of them that are not gaps. For the
# largest the keys are turned, so that the best is the least. Those that cannot win are dropped,
# most often before they are copied.
from libc.math cimport copysign
from libc.math cimport sqrt as square_root

from ..order.keys cimport *

cdef enum:
    BLOCK = 64  # vectors that are compared with the bound at once
    FEWEST_WEEDED = 128  # of a tile, beside 32 for each that is wanted. Others wait for their line
    SPARE_KEYS = 24  # beyond those wanted, that are quicker to sort than to drop

# Some keys that are to be weeded.
cdef struct Field:
    const char* keys
    const double* tags  # or NULL for a tile, whose places count from the first, and may hold NaN
    Py_ssize_t count, first
    bint turns


cdef bint weed_tile(const LineKernel* kernel, Line* line, const Tile* tile, Py_ssize_t place,
                    const Room* room) noexcept nogil:
    cdef Field field = Field(tile.data, NULL, tile.columns, place, kernel.options[0] != 0)
    cdef Py_ssize_t k = kernel.outputs // 2
    if tile.where != NULL or line.type == UINT64 or tile.columns < FEWEST_WEEDED + 32 * k:
        return False
    if line.type == FLOAT32:
        return weed(<float*>line.keys, line, field, k, room)
    if line.type == FLOAT64:
        return weed(<double*>line.keys, line, field, k, room)
    return weed(<int64_t*>line.keys, line, field, k, room)


cdef int of_line(const LineKernel* kernel, const Line* line, const Room* room, Number* results,
                 Py_ssize_t pitch) noexcept nogil:
    if line.type == FLOAT32:
        list_best(kernel, <float*>line.keys, line[0], room, results, pitch)
    elif line.type == FLOAT64:
        list_best(kernel, <double*>line.keys, line[0], room, results, pitch)
    else:
        list_best(kernel, <int64_t*>line.keys, line[0], room, results, pitch)
    return 0


cdef inline void list_best(const LineKernel* kernel, key* keys, Line line, const Room* room,
                           Number* results, Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t k = kernel.outputs // 2, wanted = min(k, line.count), i
    cdef bint largest = kernel.options[0] != 0
    cdef Number* places = results + k * pitch
    cdef key best
    results[2 * k * pitch] = whole_output(kernel, wanted)
    if not fill_with_gaps(kernel, &line, results, pitch, room.watch) or wanted == 0:
        return
    cdef Field field = Field(line.keys, line.tags, line.count, 0, largest)
    line.count = 0
    if not weed(keys, &line, field, wanted, room):
        line.count = field.count
    for i in range(line.count if largest else 0):
        keys[i] = turned(keys[i])
    if line.count > wanted + wanted // 2 + SPARE_KEYS:
        best = least_but(wanted - 1, keys, &line, room)
        field.count, field.turns, line.count = line.count, False, 0
        keep_within(keys, &line, field, best, wanted, room.watch)
    if key is not int64_t:  # the sort makes the two zeros one, so the tag keeps the sign
        for i in range(line.count):
            line.tags[i] = copysign(line.tags[i], keys[i])
    cdef const Item* items = room.sort(&line, room)
    for i in range(0 if items == NULL else min(wanted, line.count)):
        best = from_ordinal(items[i].ordinal, keys)
        if key is not int64_t:
            best = <key>copysign(best, items[i].tag)
        results[i * pitch] = number_of(turned(best) if largest else best, line.type)
        places[i * pitch] = whole_output(kernel, <Py_ssize_t>fabs(items[i].tag))
        if interrupted_at(room.watch, i):
            return


cdef inline key turned(key x) noexcept nogil:
    if key is int64_t:
        return ~x
    else:
        return -x


cdef inline bint fill_with_gaps(const LineKernel* kernel, const Line* line, Number* results,
                                Py_ssize_t pitch, Watch* watch) noexcept nogil:
    """The first gaps fill the outputs that no key does. Returns False if it is interrupted."""
    cdef Py_ssize_t k = kernel.outputs // 2, filled = line.count, passed = 0, place = 0
    cdef bint present
    while filled < k:
        present = passed < line.count and line.tags[passed] == place
        results[filled * pitch].real = NAN if kernel.has_nan else 0
        results[(k + filled) * pitch] = whole_output(kernel, place)
        filled, passed, place = filled + 1 - present, passed + present, place + 1
        if interrupted_at(watch, place):
            return False
    return True


cdef inline key least_but(Py_ssize_t rank, const key* keys, const Line* line,
                          const Room* room) noexcept nogil:
    room.ranks[0] = rank
    room.select(line, room, 1)
    return key_of(room.picked[0], line.type, False, keys)


cdef inline vec load_turned(const key* x, bint turns) noexcept nogil:
    return from_bits(bits(load(x)) ^ bits(packed(turned(<key>0) if turns else <key>0)))


cdef inline bint weed(key* out, Line* line, Field field, Py_ssize_t wanted,
                      const Room* room) noexcept nogil:
    """Adds the best keys to a line, and few more, in whatever order they are. Or returns False.

    Laid in rows, each column has a least key, and the bound is one of those. All that pass it lie
    in fewer columns than are wanted, so at worst they are about as many as a row has.
    """
    if wanted == 0 or field.count <= 4 * wanted + SPARE_KEYS:
        return False
    cdef Py_ssize_t lanes = sizeof(vec) // sizeof(key), row, column
    cdef Py_ssize_t width = <Py_ssize_t>square_root(<double>wanted * field.count)
    cdef const key* x = <const key*>field.keys
    cdef key* least = <key*>room.spare[1]
    width = width & -lanes if width & -lanes >= 2 * wanted else (width + lanes - 1) & -lanes
    for column in range(width):
        least[column] = top_of(x)
    for row in range((field.count // lanes * lanes + width - 1) // width):
        for column in range(min(width, field.count - row * width) // lanes):
            store(least + column * lanes, packed_smaller(
                load_turned(x + row * width + column * lanes, field.turns),
                load(least + column * lanes), packing_of(x)))
    cdef Line of_least = Line(line.type, <char*>least, NULL, width, 0, False, NULL)
    cdef key bound = least_but(wanted - 1, x, &of_least, room)
    if bound == top_of(x) and field.tags == NULL:  # as it is for a column of NaN
        return False
    keep_within(out, line, field, bound, wanted, room.watch)
    return True


cdef inline void keep_within(key* out, Line* line, Field field, key bound, Py_ssize_t wanted,
                             Watch* watch) noexcept nogil:
    """Once enough are kept, those that only equal the bound go too, since ties go by order."""
    cdef Py_ssize_t lanes = sizeof(vec) // sizeof(key), vectors = field.count // lanes
    cdef Py_ssize_t enough = line.count + wanted, start = 0, hits, i
    cdef const key* x = <const key*>field.keys
    cdef Py_ssize_t[BLOCK + 1] found
    cdef vec limit
    while start < vectors and not interrupted_between(watch, start, start + BLOCK):
        limit, hits = packed(bound), 0
        for i in range(start, min(start + BLOCK, vectors)):
            prefetch(x + field.count + i * lanes)
            found[hits] = i * lanes
            hits += chosen_bytes(passing(x + i * lanes, field, limit, line.count < enough)) != 0
        for i in range(hits):
            keep_passing(out, line, field, found[i],
                         passing(x + found[i], field, limit, line.count < enough))
        start += BLOCK
    for i in range(vectors * lanes, field.count):
        if (turned(x[i]) if field.turns else x[i]) <= bound:
            keep_key(out, line, field, i)


cdef inline vec passing(const key* x, Field field, vec limit, bint or_equal) noexcept nogil:
    if or_equal:
        return packed_at_most(load_turned(x, field.turns), limit, packing_of(x))
    return packed_less(load_turned(x, field.turns), limit, packing_of(x))


cdef inline void keep_passing(key* out, Line* line, Field field, Py_ssize_t first,
                              vec passes) noexcept nogil:
    cdef uint32_t[2 * WIDTH] lanes  # the number of each, in all of its words
    cdef Py_ssize_t count = chosen_bytes(passes) // sizeof(key), i
    for i in range(2 * WIDTH):
        lanes[i] = i * 4 // sizeof(key)
    store(lanes, chosen_first(passes, load(lanes)))
    for i in range(count):
        keep_key(out, line, field, first + lanes[i * sizeof(key) // 4])


cdef inline void keep_key(key* out, Line* line, Field field, Py_ssize_t i) noexcept nogil:
    out[line.count] = (<const key*>field.keys)[i]
    line.tags[line.count] = field.first + i if field.tags == NULL else field.tags[i]
    line.count += 1


cdef void of_strip(const LineKernel* kernel, const Strip* strip, const Room* _, Number* results,
                   Py_ssize_t pitch) noexcept nogil:
    if strip.type == FLOAT32:
        pick_best(kernel, <float*>strip.keys, strip, results, pitch)
    elif strip.type == FLOAT64:
        pick_best(kernel, <double*>strip.keys, strip, results, pitch)
    else:
        pick_best(kernel, <int64_t*>strip.keys, strip, results, pitch)


cdef inline void pick_best(const LineKernel* kernel, key* keys, const Strip* strip, Number* results,
                           Py_ssize_t pitch) noexcept nogil:
    """One output after another, in all the lanes at once. A key that has won becomes a gap.

    Where only gaps are left, the first row that has not won is next, which is among the first k.
    """
    cdef Py_ssize_t width = STRIP // sizeof(key), k = kernel.outputs // 2, row, lane, i
    cdef bint largest = kernel.options[0] != 0
    cdef uint32_t[STRIP_WORDS] rows, counts
    cdef uint64_t[STRIP_WORDS] won
    cdef key best
    for i in range(strip.rows * width if largest else 0):
        keys[i] = turned(keys[i])
    for lane in range(width):
        won[lane] = counts[lane] = 0
    for i in range(k):
        find_least(rows, keys, strip.rows)
        for lane in range(width):
            row = rows[lane * sizeof(key) // 4]
            row = row if row < strip.rows else min(trailing_zeros(~won[lane]), strip.rows - 1)
            best = keys[row * width + lane]
            won[lane] |= <uint64_t>(row < 64) << (row & 63)
            if key is int64_t:
                keys[row * width + lane], counts[lane] = INT64_MAX, counts[lane] + 1
            else:
                keys[row * width + lane], counts[lane] = NAN, counts[lane] + (best == best)
            results[i * pitch + lane] = number_of(turned(best) if largest else best, strip.type)
            results[(k + i) * pitch + lane] = whole_output(kernel, row)
    for lane in range(width):
        results[2 * k * pitch + lane] = whole_output(kernel, counts[lane])


cdef inline void find_least(uint32_t* found, const key* keys, Py_ssize_t rows) noexcept nogil:
    """The first row that has each lane's least key, or `rows` if all are like gaps."""
    cdef int packing = packing_of(keys), parts = STRIP // sizeof(vec), part
    cdef vec least, first, row, x
    cdef Py_ssize_t i
    for part in range(parts):
        least = packed(from_ordinal(min(ordinal_of(top_of(keys)), INT64_MAX - 1), keys))
        first = row = in_each_word(rows)
        for i in range(rows - 1, -1, -1):
            x = (<const vec*>keys)[i * parts + part]
            row = from_bits(bits(row) - bits(in_each_word(1)))
            first = packed_select(packed_at_most(x, least, packing), row, first)
            least = packed_smaller(x, least, packing)
        store(found + part * 2 * WIDTH, first)


def count_outputs(kernel, _length):
    if kernel.width < 1 or kernel.width % 2 == 0:
        raise ValueError(f"top_k cannot have {kernel.width} outputs")
    return kernel.width


KERNELS = {
    "top_k": {
        "line": entry(<void*>of_line), "unsorted": entry(<void*>of_strip),
        "weed": entry(<void*>weed_tile), "outputs": count_outputs, "options": 1,
        "takes": PLACES | GAPS, "picks": True,
    },
}
