# The contract of the order kernels, which need all the values of a slice, and so have no state.
#
# They take float32, float64, int64 or uint64; the tape widens all else to one of those. A value on
# its way through a kernel is a key: the same, but with the top bit of a uint64 flipped.
from libc.math cimport floor, fma
from libc.stdint cimport int64_t, uint32_t, uint64_t

from .tile cimport *

cdef enum:
    STRIP = 64  # bytes of neighbouring slices that are sorted together
    STRIP_WORDS = 16  # of 32 bits
    STRIP_VECTORS = 4  # on the narrowest target

# A value: a double for the floats, and else the integer.
cdef union Number:
    double real
    uint64_t whole

cdef enum Subject:
    QUANTILES
    DEVIATION  # the median of the distances from the median
    CLIPPED  # the mean, median and std of what sigma clipping leaves
    RANK  # of a moving window's newest value

# NumPy's methods. Those of Hyndman and Fan that interpolate are PLOTTED, with an alpha and a beta.
cdef enum Rule:
    LINEAR, LOWER, HIGHER, MIDPOINT, NEAREST, PLOTTED, INVERTED, AVERAGED, CLOSEST

cdef struct Clipping:
    double lower, upper  # in units of the spread
    Py_ssize_t rounds
    bint about_mean, by_deviation
    bint readmits  # the last bounds alone count, and so a value that was clipped may return
    double ddof

# How an answer between two integers is given. The whole ones are NumPy's, for dates.
cdef enum Rounding:
    TO_DOUBLE
    TO_NEIGHBOUR  # a whole number, rounded towards the nearer of the two, or else up
    TO_ZERO  # a whole number. This is for the rule AVERAGED, so the two are averaged

# What to find of each slice. There are `answers` numbers.
cdef struct Question:
    Subject subject
    Py_ssize_t answers
    bint skipna
    Rounding rounding
    const double* q  # ascending
    Rule rule
    double alpha, beta
    Clipping clipping

# A quantile lies between the values of two ranks, which are equal where the fraction is 0.
cdef struct Position:
    Py_ssize_t low, high
    double fraction

# The keys of one slice, with no gaps.
cdef struct Line:
    Type type
    char* keys
    double* tags  # NULL, or for each key its weight, or else its place in the slice
    Py_ssize_t count, nans

# Some slices side by side. Strip s has its rows from keys + s * rows * STRIP.
cdef struct Columns:
    Type type
    char* keys  # a gap is NaN, or the largest integer
    Py_ssize_t rows, lanes  # to be sorted, they need one row more than their slices
    uint32_t* masked  # the number of values in each lane that a mask left out
    bint has_mask
    Patch upcoming  # memory to prefetch: rows of cache lines

# A bitonic sorting network, in steps that each keep eight rows in registers.
cdef enum Exchange:
    SORT_EIGHT
    # The levels of a merge. Its first compares each row with its mirror image, and the others at
    # ever half the distance. These take the first one, two or three; or three of the others.
    MIRROR_1, MIRROR_2, MIRROR_3, HALVE_3

cdef struct Step:
    Exchange exchange
    uint32_t[8] offsets  # in a strip, ascending. The row after its last holds the largest key

cdef struct Network:
    const Step* steps
    Py_ssize_t count

# One worker's scratch. Each array has room for STRIP more.
cdef struct Room:
    char* spare[3]  # each for the keys of a slice
    char* items  # 32 bytes for each key of a slice, if it is sorted with its tags
    Position* positions  # for each quantile, and each count that Columns or a window can have
    # Each of these for two of every answer, or for every lane.
    Py_ssize_t* ranks
    Number* picked
    Number* low
    Number* high
    double* fractions
    # A kernel whose line can have any length asks now and then whether to abandon its work.
    bint (*interrupted)(void* watch) noexcept nogil
    void* watch  # NULL if nothing can interrupt it

# Some outputs of moving windows. The rows given start with the window before the first of them.
cdef struct Slide:
    Py_ssize_t window, outputs, min_count
    bint first  # `sorted` holds nothing yet
    char* sorted  # window + 2 rows for each strip
    double* results  # a row for each output
    Py_ssize_t pitch

# Narrows a line, before a pass over a long slice counts it.
cdef struct Focus:
    bint bounds  # keep only the values from `low` to `high`
    bint deviations  # then take their distances from the nearer of the two middle values
    Number low, high, lower_middle, upper_middle

# A histogram of some bits of the keys, for each of some values of the bits above those.
cdef struct Digits:
    int shift, bits
    const uint64_t* prefixes
    const int64_t* slots  # a hash table of their numbers; -1 where it is empty
    int slot_bits

cdef struct Sums:
    double first, second

# Each module of kernels/order installs its own. Those that return an int return faults.
cdef struct Ordering:
    # lines.pyx. `append` takes one row of a tile, whose first value is at `place` in its slice.
    void (*append)(Line* line, const Tile* tile, const double* weights, double place) noexcept nogil
    int (*answer_line)(const Question* question, const Line* line, const Room* room,
                       double* results, Py_ssize_t pitch) noexcept nogil
    # columns.pyx
    void (*lay)(const Columns* columns, const Tile* tile, Py_ssize_t row) noexcept nogil
    int (*answer_columns)(const Question* question, const Columns* columns, Network network,
                          const Room* room, double* results, Py_ssize_t pitch) noexcept nogil
    # sliding.pyx
    void (*slide_columns)(const Question* question, const Columns* columns, const Slide* slide,
                          const Room* room) noexcept nogil
    void (*slide_line)(const Question* question, const Line* line, const Slide* slide,
                       const Room* room) noexcept nogil
    # passes.pyx
    void (*focus)(Line* line, const char* keys, const Focus* focus) noexcept nogil
    void (*sift)(const Line* line, Number low, Number high, char* inside, Py_ssize_t* counts,
                 const char* upcoming) noexcept nogil
    void (*count_digits)(const Line* line, const Digits* digits, double* counts) noexcept nogil
    Number (*from_digits)(Type type, uint64_t digits) noexcept nogil
    Sums (*sums)(const Line* line, double pivot, double scale) noexcept nogil
    void (*select)(const Line* line, const Room* room, Py_ssize_t ranks) noexcept nogil
    void (*interpolate)(Type type, const Room* room, Py_ssize_t count,
                        double* results) noexcept nogil


cdef inline Position position_of(const Question* question, double q,
                                 Py_ssize_t count) noexcept nogil:
    """Rounded at the same steps as NumPy's, so that the discrete rules choose the same values."""
    cdef Rule rule = question.rule
    cdef double place = (count - 1) * q
    if rule == PLOTTED:
        place = count * q + (question.alpha + q * (1 - question.alpha - question.beta)) - 1
    elif rule in (INVERTED, AVERAGED, CLOSEST):
        place = count * q - 1 - (0.5 if rule == CLOSEST else 0)
    cdef Py_ssize_t below = <Py_ssize_t>floor(place), last = max(count - 1, 0)
    cdef double fraction = place - below
    if rule == LOWER:
        fraction = 0
    elif rule in (HIGHER, INVERTED):
        fraction = fraction > 0
    elif rule == MIDPOINT:
        fraction = 0.5 * (fraction > 0)
    elif rule == NEAREST:
        fraction = fraction > 0.5 or (fraction == 0.5 and below & 1)
    elif rule == AVERAGED:
        fraction = 1 if fraction > 0 else 0.5
    elif rule == CLOSEST:
        fraction = fraction > 0 or not below & 1
    cdef Py_ssize_t low = min(max(below + (fraction == 1), 0), last)
    cdef Py_ssize_t high = min(max(below + (fraction > 0), 0), last)
    return Position(low, high, fraction if low < high else 0)


cdef inline Py_ssize_t set_length(Py_ssize_t count) noexcept nogil:
    """The ranks in a long window are a set of a power of two."""
    cdef Py_ssize_t length = 64
    while length < count:
        length *= 2
    return length


cdef inline size_t slot_of(uint64_t prefix, int slot_bits) noexcept nogil:
    """Where the search of Digits.slots starts: Fibonacci hashing."""
    return prefix * 0x9e3779b97f4a7c15ULL >> (64 - slot_bits)


cdef inline Rounding whole_rounding(Rule rule) noexcept nogil:
    return TO_ZERO if rule == AVERAGED else TO_NEIGHBOUR


cdef inline uint64_t whole_between(uint64_t low, uint64_t high, double fraction,
                                   Rounding rounding) noexcept nogil:
    cdef uint64_t distance = high - low, middle = high - distance // 2
    if not fraction > 0:
        return low
    if rounding == TO_ZERO:
        return middle - (distance & (<int64_t>middle > 0))
    if fraction < 0.5:
        return low + whole_share(distance, fraction)
    return high - whole_share(distance, 1 - fraction)


cdef inline uint64_t whole_share(uint64_t whole, double fraction) noexcept nogil:
    """Rounded down. The fraction is at most a half."""
    cdef uint64_t rest = whole % 2048 if whole >> 53 else 0
    cdef double top = whole - rest, product = top * fraction, share = floor(product)
    cdef double error = fma(top, fraction, -product) + rest * fraction if whole >> 53 else 0
    return <uint64_t>share + <int64_t>floor(product - share + error)
