# The contract of kernels/order, which prepares lines for the line kernels, and makes their passes.
from .line cimport *

# Some lines side by side. Strip s has its rows from keys + s * rows * STRIP.
cdef struct Columns:
    Type type
    char* keys  # a gap is NaN, or the largest integer
    Py_ssize_t rows, lanes  # to be sorted, they need one row more than their lines
    uint32_t* masked  # the number of values in each lane that a mask left out
    bint has_mask
    Patch upcoming  # memory to prefetch: rows of cache lines
    Patch[2] written  # likewise, of the marks and the copy that follow a kernel that takes PANELS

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

# A histogram of some bits of the keys, for each of some values of the bits above those.
cdef struct Digits:
    int shift, bits
    const uint64_t* prefixes
    const int64_t* slots  # a hash table of their numbers; -1 where it is empty
    int slot_bits

# 2**bits piles. Each but the first starts at one of these ordinals.
cdef struct Splitters:
    const int64_t* tree  # its root is at 1, and the lesser and greater child of i at 2i and 2i + 1
    int bits

cdef struct Sums:
    double first, second

# kernels/order registers each of these by its name here.
cdef struct Ordering:
    # lines.pyx. `append` takes one row of a tile, whose first value is at `place` in its line.
    void (*append)(Line* line, const Tile* tile, const double* weights, double place) noexcept nogil
    void (*select)(const Line* line, const Room* room, Py_ssize_t ranks) noexcept nogil
    # sorting.pyx. The sorted items are in one of the two arrays, or NULL after an interruption.
    Item* (*sort)(const Line* line, const Room* room) noexcept nogil
    Item* (*sort_items)(Item* items, Item* spare, Py_ssize_t count,
                        const Room* room) noexcept nogil
    # `deal` puts a line's items in `out`, pile by pile, and lists where each pile starts.
    void (*deal)(const Line* line, const Room* room, Splitters splitters, Item* out,
                 uint32_t* starts) noexcept nogil
    # columns.pyx
    void (*lay)(const Columns* columns, const Tile* tile, Py_ssize_t row) noexcept nogil
    int (*run_columns)(const LineKernel* kernel, const Columns* columns, Network network,
                       const Room* room, Number* results, Py_ssize_t pitch) noexcept nogil
    # passes.pyx
    void (*focus)(Line* line, const char* keys, const Focus* focus) noexcept nogil
    void (*sift)(const Line* line, Number low, Number high, char* inside, Py_ssize_t* counts,
                 const char* upcoming) noexcept nogil
    void (*count_digits)(const Line* line, const Digits* digits, double* counts) noexcept nogil
    Number (*from_digits)(Type type, uint64_t digits) noexcept nogil
    Sums (*sums)(const Line* line, double pivot, double scale) noexcept nogil


cdef inline size_t slot_of(uint64_t prefix, int slot_bits) noexcept nogil:
    """Where the search of Digits.slots starts: Fibonacci hashing."""
    return prefix * 0x9e3779b97f4a7c15ULL >> (64 - slot_bits)
