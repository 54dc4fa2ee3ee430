# A quantile of each lane of a sorted strip.
from .interpolating cimport *
from .keys cimport *


cdef inline bint all_alike(const uint32_t* counts) noexcept nogil:
    cdef mask first = bits(splat(bits_double(counts[0] * 0x100000001ULL))), others = ~every_lane()
    cdef int part
    for part in range(STRIP // <int>sizeof(vec)):
        others |= bits(load(counts + part * 2 * WIDTH)) ^ first
    return not any_lane(differ(from_bits((others | others >> 32) << 32 >> 12 | bits(splat(1))),
                               splat(1)))


cdef inline void pick_quantile(const key* strip, Type type, Rounding rounding,
                               const uint32_t* counts, bint alike, const Position* positions,
                               double* results) noexcept nogil:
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
                    between(widened(strip + position.low * width + lane * WIDTH),
                            widened(strip + position.high * width + lane * WIDTH),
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
