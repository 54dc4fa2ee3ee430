# The k best keys of a line, in order. The option says whether those are the largest.
#
# The outputs are k values, their k places, and the number of them that are not gaps. The line is
# scratch: its keys are turned so that the best is the least, and those that cannot win are dropped.
from libc.math cimport copysign
from libc.math cimport sqrt as square_root

from ..order.keys cimport *

cdef enum:
    BLOCK = 128  # keys that are compared with the bound at once
    SPARE_KEYS = 24  # beyond those wanted, that are quicker to sort than to drop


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
    for i in range(line.count if largest else 0):
        keys[i] = turned(keys[i])
    if line.count > 4 * wanted + SPARE_KEYS:
        drop_beyond(bound_of(keys, line, wanted, room), keys, &line, wanted, room.watch)
    if line.count > wanted + wanted // 2 + SPARE_KEYS:
        drop_beyond(least_but(wanted - 1, keys, &line, room), keys, &line, wanted, room.watch)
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


cdef inline key bound_of(const key* keys, Line line, Py_ssize_t wanted,
                         const Room* room) noexcept nogil:
    """A key that at least so many reach, and few more, in whatever order they are.

    Laid in rows, each column has a least key, and the bound is one of those. All that pass it lie
    in fewer columns than are wanted, so at worst they are about as many as a row has.
    """
    cdef Py_ssize_t lanes = sizeof(vec) // sizeof(key), row, column
    cdef Py_ssize_t width = <Py_ssize_t>square_root(<double>wanted * line.count)
    cdef key* least = <key*>room.spare[1]
    width = width & -lanes if width & -lanes >= 2 * wanted else (width + lanes - 1) & -lanes
    memcpy(least, keys, width * sizeof(key))
    for row in range(1, line.count // width):
        for column in range(width // lanes):
            store(least + column * lanes, packed_smaller(
                load(least + column * lanes), load(keys + row * width + column * lanes),
                packing_of(keys)))
    row = line.count // width * width
    for column in range(line.count - row):
        least[column] = min(least[column], keys[row + column])
    line.keys, line.count = <char*>least, width
    return least_but(wanted - 1, keys, &line, room)


cdef inline void drop_beyond(key bound, key* keys, Line* line, Py_ssize_t wanted,
                             Watch* watch) noexcept nogil:
    """Once enough are kept, those that only equal the bound go too, since ties go by order."""
    cdef uint32_t[2 * BLOCK + STRIP_WORDS] listed
    cdef Py_ssize_t kept = 0, start = 0, count, place, i
    cdef double* tags = line.tags
    cdef key x
    while start < line.count and not interrupted_between(watch, start, start + BLOCK):
        count = min(line.count - start, BLOCK)
        for i in range(list_within(listed, keys + start, count, bound, kept < wanted)):
            place = start + listed[i * sizeof(key) // 4]
            x = keys[place]
            keys[kept], tags[kept] = x, tags[place]
            kept += (x < bound) | (kept < wanted)
        start += BLOCK
    line.count = kept


cdef inline Py_ssize_t list_within(uint32_t* listed, const key* keys, Py_ssize_t count, key bound,
                                   bint or_equal) noexcept nogil:
    """The places of the keys below a bound, each in all the words of a key. Returns how many."""
    cdef int packing = packing_of(keys), lanes = sizeof(vec) // sizeof(key), i
    cdef uint32_t[2 * WIDTH] words
    cdef char* end = <char*>listed
    for i in range(2 * WIDTH):
        words[i] = i * 4 // sizeof(key)
    cdef vec places = load(words), bounds = packed(bound), x, within
    for i in range(count // lanes):
        x = load(keys + i * lanes)
        within = packed_at_most(x, bounds, packing) if or_equal else packed_less(x, bounds, packing)
        store(end, chosen_first(within, places))
        end += chosen_bytes(within)
        places = from_bits(bits(places) + bits(in_each_word(lanes)))
    for i in range(count & -lanes, count):
        (<uint32_t*>end)[0] = i
        end += sizeof(key) * (keys[i] <= bound)
    return (end - <char*>listed) // sizeof(key)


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
        "outputs": count_outputs, "options": 1, "takes": PLACES | GAPS, "picks": True,
    },
}
