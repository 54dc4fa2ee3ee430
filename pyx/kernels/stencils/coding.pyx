# From the values of a tile to the parts of their form, and from the parts of results back.
from ...base.stencil cimport *
from ..driver.exact cimport *
from .pairs cimport divided


cdef void encode(const Stencil* stencil, const Planes* planes, const char* gaps,
                 Py_ssize_t count) noexcept nogil:
    cdef char* values = planes.values
    cdef char* counts = planes.spares  # where they do no harm
    if stencil.form == KEYS:
        recode(stencil, values, planes.to_next_part, gaps, count, False)
        return
    if stencil.counted or stencil.target == COUNT:
        counts = values + (stencil.parts - 1) * planes.to_next_part
    if counts != planes.spares or gaps != NULL or stencil.skipna:
        count_values(stencil, values, gaps, count, <double*>counts)
    if stencil.form == WHOLES:
        split_wholes(<uint64_t*>values, <uint64_t*>(values + planes.to_next_part),
                     stencil.type == INT64, count)


cdef Type decode(const Stencil* stencil, const Planes* planes, Py_ssize_t count) noexcept nogil:
    cdef char* results = planes.results
    cdef const char* second = results + planes.to_next_part
    cdef const double* counts = NULL
    if stencil.form == KEYS:
        recode(stencil, results, 0, NULL, count, True)
        return stencil.type
    if stencil.counted and stencil.target == MEAN:
        counts = <double*>(results + (stencil.parts - 1) * planes.to_next_part)
    if stencil.form == WHOLES and stencil.target == SUM:
        memcpy(results, second, 8 * count)
        return stencil.type
    if stencil.form == WHOLES and not as_doubles(<int64_t*>results, <uint64_t*>second, count):
        divide_wholes(stencil[0], <int64_t*>results, <uint64_t*>second, counts, count)
        return stencil.type if among(stencil.result, INTEGERS) else FLOAT64
    divide_doubles(stencil[0], <double*>results, <double*>second, counts, count)
    return FLOAT64


cdef void recode(const Stencil* stencil, char* x, Py_ssize_t to_next_part, const char* gaps,
                 Py_ssize_t count, bint back) noexcept nogil:
    cdef int size = size_of(stencil.type)
    if size == 1:
        recode_keys(stencil, <int8_t*>x, to_next_part, gaps, count, back, 0)
    elif size == 2:
        recode_keys(stencil, <int16_t*>x, to_next_part, gaps, count, back, 10)
    elif size == 4:
        recode_keys(stencil, <int32_t*>x, to_next_part, gaps, count, back, 23)
    else:
        recode_keys(stencil, <int64_t*>x, to_next_part, gaps, count, back, 52)


cdef inline void recode_keys(const Stencil* stencil, signed_word* x, Py_ssize_t to_next_part,
                             const char* gaps, Py_ssize_t count, bint back,
                             int fraction_bits) noexcept nogil:
    """NaN gets the key that wins, unless it is skipped, and a gap gets the one that loses.

    For a percentile, the gaps come after all the numbers, and before NaN.
    """
    cdef signed_word top = largest_key(x), infinity = top >> fraction_bits << fraction_bits
    cdef signed_word winner = ~top if stencil.target == MINIMUM else top, value, flipped
    cdef signed_word nan = ~winner if stencil.skipna else winner
    cdef signed_word gap = top - among(stencil.type, ALL_FLOATS) if stencil.counted else ~winner
    cdef signed_word* marks = <signed_word*>(<char*>x + to_next_part)
    cdef Py_ssize_t i
    if back:
        nan = infinity | infinity >> 1
    if among(stencil.type, ALL_FLOATS):
        for i in range(count):
            flipped = x[i] ^ (top if x[i] < 0 else 0)
            value = flipped if back else x[i]
            x[i] = nan if <signed_word>(value & top) > infinity else flipped
    elif not among(stencil.type, SIGNED | ANY_SIZE):
        for i in range(count):
            x[i] ^= ~top
    for i in range(0 if gaps == NULL else count):
        value = x[i]
        x[i] = gap if gaps[i] else value
    for i in range(count if gaps != NULL and stencil.counted else 0):
        marks[i] = ~top if gaps[i] else top


cdef inline void count_values(const Stencil* stencil, char* values, const char* gaps,
                              Py_ssize_t count, double* counts) noexcept nogil:
    """And makes the absent ones zero. The counts may take the values' place."""
    cdef double* x = <double*>values
    cdef bint skipna = stencil.skipna and stencil.type == FLOAT64
    cdef uint64_t present
    cdef Py_ssize_t i
    for i in range(count):
        present = -<uint64_t>((x[i] == x[i]) | (not skipna))
        if gaps != NULL:
            present &= -<uint64_t>(gaps[i] == 0)
        (<uint64_t*>values)[i] &= present
        (<uint64_t*>counts)[i] = double_bits(1) & present


cdef inline void split_wholes(uint64_t* x, uint64_t* copies, bint is_signed,
                              Py_ssize_t count) noexcept nogil:
    cdef uint64_t bias = <uint64_t>is_signed << 31
    cdef Py_ssize_t i
    for i in range(count):
        copies[i] = x[i]
        x[i] = (x[i] >> 32 ^ bias) - bias


cdef inline void divide_doubles(Stencil stencil, double* x, const double* rest,
                                const double* counts, Py_ssize_t count) noexcept nogil:
    """The last sweep has divided PAIRS already, unless they have counts."""
    cdef vec n = splat(common_divisor(&stencil)), fewest = splat(among(stencil.result, INTEGERS))
    cdef Py_ssize_t i = count if stencil.form == PAIRS and counts == NULL else 0
    while i < count:
        if counts != NULL:
            n = larger(load(counts + i), fewest)
        store(x + i, divided(Pair(load(x + i), load(rest + i)), n) if stencil.form == PAIRS
              else canonical(load(x + i) / n + splat(0)))
        i += WIDTH
    for i in range(count if stencil.result == BOOL else 0):  # as a cast to an integer would do
        x[i] = 0 if fabs(x[i]) < 1 else 1


cdef inline int64_t upper_half(int64_t uppers, uint64_t wrapped) noexcept nogil:
    """Of a total, from that of the values' upper halves. The lower ones have carried into it."""
    return uppers + <int64_t>((wrapped - (<uint64_t>uppers << 32)) >> 32)


cdef inline bint is_small(int64_t upper) noexcept nogil:
    """Whether a total has 51 bits at most."""
    return <uint64_t>(upper + (1 << 19)) < 1 << 20


cdef inline bint as_doubles(int64_t* uppers, const uint64_t* wrapped,
                            Py_ssize_t count) noexcept nogil:
    """Puts the totals in the place of the first part, if all are small."""
    cdef double shift = 1.5 * 2.0 ** 52  # has a unit in its last bit
    cdef int64_t large = 0
    cdef Py_ssize_t i
    for i in range(count):
        large |= not is_small(upper_half(uppers[i], wrapped[i]))
    for i in range(0 if large else count):
        (<double*>uppers)[i] = bits_double(wrapped[i] + double_bits(shift)) - shift
    return not large


cdef inline void divide_wholes(Stencil stencil, int64_t* x, const uint64_t* wrapped,
                               const double* counts, Py_ssize_t count) noexcept nogil:
    """By long division, in halves. An integer result is rounded towards zero."""
    cdef bint is_signed = stencil.type == INT64
    cdef int64_t n, upper, high
    cdef uint64_t lower, below, rest
    cdef double taps
    cdef Py_ssize_t i
    for i in range(count):
        taps = stencil.taps if counts == NULL else counts[i]
        n, upper = <int64_t>max(taps, 1.0), upper_half(x[i], wrapped[i])
        high = upper // n - (upper % n < 0)
        lower = <uint64_t>(upper - high * n) << 32 | <uint32_t>wrapped[i]
        below, rest = (<uint64_t>high << 32) + lower // <uint64_t>n, lower % <uint64_t>n
        if among(stencil.result, INTEGERS):
            x[i] = below + (high < 0 and rest > 0)
        elif is_small(upper):
            (<double*>x)[i] = <int64_t>wrapped[i] / taps if taps else NAN
        else:
            (<double*>x)[i] = (<double><int64_t>below if is_signed else <double>below) + rest / taps


KERNELS = {"encode": entry(<void*>encode), "decode": entry(<void*>decode)}
