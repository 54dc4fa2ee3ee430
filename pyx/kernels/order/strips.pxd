# A quantile of each lane of a sorted strip. A short moving window is kept as one, at a cost that
# grows with its length.
from ..driver.exact cimport every_lane
from .interpolating cimport TO_DOUBLE, Rounding, between, finished, interpolate
from .keys cimport *

cdef enum:
    STRIP_VECTORS = 4  # on the narrowest target


cdef inline bint all_alike(const uint32_t* counts) noexcept nogil:
    cdef mask first = bits(in_each_word(counts[0])), others = ~every_lane()
    cdef int part
    for part in range(STRIP // <int>sizeof(vec)):
        others |= bits(load(counts + part * 2 * WIDTH)) ^ first
    others = shift_down((others | shift_down(others, 32)) << 32, 12)
    return not any_lane(differ(from_bits(others | bits(splat(1))), splat(1)))


cdef inline void pick_quantile(const key* strip, Type type, Rounding rounding,
                               const uint32_t* counts, bint alike, const Position* positions,
                               Number* results) noexcept nogil:
    """`counts` has that of each lane in each of its words, and `positions` one for each count."""
    cdef Py_ssize_t width = STRIP // sizeof(key), lane
    cdef Number[STRIP_WORDS] low, high
    cdef double[STRIP_WORDS] fractions
    cdef const Position* position = positions + counts[0]
    cdef Room room
    if key is not int64_t:
        if alike:
            for lane in range(width // WIDTH):
                store(results + lane * WIDTH, finished(
                    between(as_doubles(strip + position.low * width + lane * WIDTH),
                            as_doubles(strip + position.high * width + lane * WIDTH),
                            splat(position.fraction)), splat(position.fraction)))
            return
        type = FLOAT64
    for lane in range(width):
        position = positions + counts[lane * sizeof(key) // 4]
        low[lane] = number_of(strip[position.low * width + lane], type)
        high[lane] = number_of(strip[position.high * width + lane], type)
        fractions[lane] = position.fraction
    room.low, room.high, room.fractions = low, high, fractions
    interpolate(type, rounding, &room, width, results)


cdef inline void slide_sorted(real* keys, Slide slide, const Position* positions) noexcept nogil:
    """After the window's rows comes one of infinities, and then one with its counts."""
    cdef real* window = <real*>slide.sorted
    cdef Py_ssize_t width = STRIP // sizeof(real), size = slide.bounds.longest, output, i
    cdef uint32_t* counts = <uint32_t*>(window + (size + 1) * width)
    if slide.first:
        memset(counts, 0, STRIP)
        for i in range((size + 1) * width):
            window[i] = INFINITY
        for i in range(size):
            replace(window, size, <real*>NULL, keys + i * width)
    for output in range(slide.rows):
        replace(window, size, keys + output * width, keys + (output + size) * width)
        pick_quantile(window, FLOAT64, TO_DOUBLE, counts, all_alike(counts), positions,
                      slide.results + output * slide.pitch)


cdef inline void replace(real* window, Py_ssize_t size, real* leaving,
                         real* entering) noexcept nogil:
    """Close the rows up over the old value, and open them again for the new. Gaps sort last."""
    cdef int packing = packing_of(window), parts = STRIP // sizeof(vec), part
    cdef vec top = packed(top_of(window)), closed, following, change
    cdef vec[STRIP_VECTORS] old, new, current, previous
    cdef vec* rows = <vec*>window
    cdef Py_ssize_t i
    for part in range(parts):
        new[part] = (<vec*>entering)[part]
        old[part] = packed(<real>NAN) if leaving == NULL else (<vec*>leaving)[part]
        change = packed_count(either_nan(new[part], new[part], packing),
                              either_nan(old[part], old[part], packing))
        rows[(size + 1) * parts + part] = packed_count(rows[(size + 1) * parts + part],
                                                       packed_count(splat(0), change))
        new[part] = packed_smaller(new[part], top, packing)
        old[part] = packed_smaller(old[part], top, packing)
        current[part], previous[part] = rows[part], packed(bottom_of(window))
    for i in range(size):
        for part in range(parts):
            following = rows[(i + 1) * parts + part]
            closed = packed_select(packed_less(current[part], old[part], packing), current[part],
                                   following)
            rows[i * parts + part] = packed_larger(
                previous[part], packed_smaller(closed, new[part], packing), packing)
            current[part], previous[part] = following, closed
