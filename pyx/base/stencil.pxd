# The contract of kernels/stencils, which serves boxes that have no strides and no dilations.
#
# A tile has some outputs' values and all around them that their boxes reach, in row-major order.
# Taken as one long row, it has each tap of every box at a fixed distance from that box's first. So
# the kernels know nothing of axes, and give a result at every place, though only some are wanted.
from .line cimport *

# Python has the same numbers for these three.
cdef enum Target:
    MINIMUM, MAXIMUM, PERCENTILE, SUM, MEAN, COUNT

# What the kernels make of the values. Each *part* is a plane of the tile.
cdef enum Form:
    KEYS  # signed integers of the values' size and order
    DOUBLES  # of narrower values, whose sums need no more
    PAIRS  # of float64: its leading bits, scaled down, and the rest with the errors of their sums
    WHOLES  # of 64-bit integers: their upper halves, and themselves, whose total may wrap

cdef enum Operator:
    LEAST, GREATEST
    SPOIL  # the first operand, unless the second is the key of NaN
    COPY  # the first operand

cdef struct Stencil:
    Target target
    Form form
    Type type, result  # of the values as they are loaded, and of the output
    bint skipna
    # The last part counts the values of each box; otherwise all have `taps`. That of KEYS has
    # the largest key for a value, and the least for a gap.
    bint counted
    int parts
    double taps, percent

# out[i] = operator(first[i + first_shift], second[i + second_shift]), for as many places as there
# are results, and `extra` more. Plane 0 has the values and plane 1 the results; the rest are spare.
# Plane -1 has the values' second part.
cdef struct Gate:
    Py_ssize_t operator
    Py_ssize_t out, first, first_shift, second, second_shift, extra

cdef struct Circuit:
    const Gate* gates
    Py_ssize_t count
    Py_ssize_t chunk  # the results that go through all the gates together: whole cache lines
    Py_ssize_t pitch  # bytes from one spare plane to the next

# The sums along one axis, each of which takes the place of its first tap. All is counted in values.
cdef struct Sweep:
    Py_ssize_t taps, step
    Py_ssize_t lines, pitch  # across the axes before it
    Py_ssize_t outputs  # at the start of each line: some whole steps
    # To spare the tile two readings, the first sweep splits values into PAIRS. And if this is not
    # zero, then the last one divides them by it, and leaves plain doubles.
    bint splits
    double divisor

# Taps that adjoin.
cdef struct TapRun:
    Py_ssize_t start, stop

cdef struct Footprint:
    const TapRun* runs  # which ascend
    Py_ssize_t count

# Those of the first part. Each has room for SLACK values more than it needs. Sums have their
# results in the place of their values, and one spare plane, with room for LANES margins too.
cdef struct Planes:
    char* values
    char* results
    char* spares
    Py_ssize_t to_next_part

# To rank the values of a tile.
cdef struct Ranking:
    Room room  # with items for all of them
    uint32_t* ranks
    void* members  # 2 bits for each number below set_length(the count)
    Item* (*sort)(Item* items, Item* spare, Py_ssize_t count, const Room* room) noexcept nogil

# Where `gaps` is not NULL, it has a byte for each value, which is nonzero if that is absent.
cdef struct Stenciling:
    # coding.pyx. Both work in place, and `decode` returns the type that it leaves.
    void (*encode)(const Stencil* stencil, const Planes* planes, const char* gaps,
                   Py_ssize_t count) noexcept nogil
    Type (*decode)(const Stencil* stencil, const Planes* planes, Py_ssize_t count) noexcept nogil
    # adding.pyx.
    void (*add_taps)(const Stencil* stencil, const Planes* planes, const Sweep* sweep,
                     Watch* watch) noexcept nogil
    # gates.pyx and ranks.pyx, which each give `count` results.
    void (*run_circuit)(const Stencil* stencil, const Circuit* circuit, const Planes* planes,
                        Py_ssize_t count, Watch* watch) noexcept nogil
    void (*slide_ranks)(const Stencil* stencil, Footprint footprint, const Planes* planes,
                        const char* gaps, Py_ssize_t count, const Ranking* ranking) noexcept nogil

ctypedef fused signed_word:
    int8_t
    int16_t
    int32_t
    int64_t

cdef enum:
    SLACK = 2 * LANES * LANES
    PAIR_SHIFT = 27  # bits. So many equal values have exact sums, and none overflows


cdef inline double common_divisor(const Stencil* stencil) noexcept nogil:
    """That of all the totals, or zero if each has its own."""
    return 0 if stencil.counted else stencil.taps if stencil.target == MEAN else 1


cdef inline signed_word largest_key(const signed_word* _) noexcept nogil:
    return INT64_MAX >> (64 - 8 * sizeof(signed_word))
