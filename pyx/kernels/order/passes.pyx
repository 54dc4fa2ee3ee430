# What a pass over a long slice does with each tile.
from .keys cimport *
from .medians cimport deviation, sums_of
from .selecting cimport keep_between


cdef void focus(Line* line, const char* keys, const Focus* how) noexcept nogil:
    """With bounds, the keys may be elsewhere than in the line."""
    if line.type == FLOAT32:
        focus_keys(<float*>line.keys, keys, line, how)
    elif line.type == FLOAT64:
        focus_keys(<double*>line.keys, keys, line, how)
    else:
        focus_keys(<int64_t*>line.keys, keys, line, how)
        line.type = UINT64 if how.deviations else line.type


cdef inline void focus_keys(key* x, const char* keys, Line* line, const Focus* how) noexcept nogil:
    cdef key low = key_of(how.lower_middle, line.type, False, x)
    cdef key high = key_of(how.upper_middle, line.type, False, x)
    cdef Py_ssize_t i
    if how.bounds:
        line.count = keep_between(x, <key*>keys, line.count, key_of(how.low, line.type, True, x),
                                  key_of(how.high, line.type, False, x), NULL, keys + 32 * LINE)
    for i in range(line.count if how.deviations else 0):
        x[i] = deviation(x[i], low, high)


cdef void sift(const Line* line, Number low, Number high, char* inside, Py_ssize_t* counts,
               const char* upcoming) noexcept nogil:
    """Count the keys below a bracket, at its low end, inside it, and at its high end.

    Only those inside are kept, so ties take no room.
    """
    if line.type == FLOAT32:
        sift_keys(line, low, high, <float*>inside, counts, upcoming)
    elif line.type == FLOAT64:
        sift_keys(line, low, high, <double*>inside, counts, upcoming)
    else:
        sift_keys(line, low, high, <int64_t*>inside, counts, upcoming)


cdef inline void sift_keys(const Line* line, Number lower, Number upper, key* inside,
                           Py_ssize_t* counts, const char* upcoming) noexcept nogil:
    cdef key low = key_of(lower, line.type, True, inside)
    cdef key high = key_of(upper, line.type, False, inside)
    cdef Py_ssize_t kept = keep_between(inside, <key*>line.keys, line.count, low, high, &counts[0],
                                        upcoming)
    counts[1], counts[2] = kept, 0
    if low < high:
        counts[2] = keep_between(inside, inside, kept, from_ordinal(ordinal_of(low) + 1, inside),
                                 from_ordinal(ordinal_of(high) - 1, inside), &counts[1],
                                 <char*>inside)
    counts[3] = kept - counts[1] - counts[2]


cdef void count_digits(const Line* line, const Digits* digits, double* counts) noexcept nogil:
    """Of the ordinals, counted from the least. With tags, those are added up instead."""
    if line.type == FLOAT32:
        count_keys(<const float*>line.keys, line[0], digits[0], counts)
    elif line.type == FLOAT64:
        count_keys(<const double*>line.keys, line[0], digits[0], counts)
    else:
        count_keys(<const int64_t*>line.keys, line[0], digits[0], counts)


cdef inline void count_keys(const key* x, Line line, Digits digits, double* counts) noexcept nogil:
    cdef uint64_t half = <uint64_t>1 << (8 * sizeof(key) - 1), upper, prefix
    cdef size_t slot, last_slot = (<size_t>1 << digits.slot_bits) - 1
    cdef Py_ssize_t i
    cdef int64_t number
    for i in range(line.count):
        upper = (ordinal_of(x[i]) + half) >> digits.shift
        prefix = upper >> digits.bits
        slot = slot_of(prefix, digits.slot_bits)
        number = digits.slots[slot]
        while number >= 0 and digits.prefixes[number] != prefix:
            slot = (slot + 1) & last_slot
            number = digits.slots[slot]
        if number >= 0:
            counts[upper + ((number - prefix) << digits.bits)] += (
                1 if line.tags == NULL else line.tags[i])


cdef Number from_digits(Type type, uint64_t digits) noexcept nogil:
    return value_at(digits - (<uint64_t>1 << (8 * size_of(type) - 1)), type)


cdef Sums sums(const Line* line, double pivot, double scale) noexcept nogil:
    if line.type == FLOAT32:
        return sums_of(<const float*>line.keys, line.count, pivot, scale)
    return sums_of(<const double*>line.keys, line.count, pivot, scale)


KERNELS = {
    "focus": entry(<void*>focus), "sift": entry(<void*>sift), "sums": entry(<void*>sums),
    "count_digits": entry(<void*>count_digits), "from_digits": entry(<void*>from_digits),
}
