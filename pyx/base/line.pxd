# The contract of a line kernel, which needs all the values of a line at once, and so has no state.
#
# It is given float32, float64, int64 or uint64; the tape widens all else to one of those. A value
# on its way through a kernel is a key: the same, but with the top bit of a uint64 flipped.
#
# A module in kernels/lines registers it as kernel.pxd says, with those of these entries that apply:
#
#   line         entry(an OfLine), for lines along axes, in groups and in boxes
#   slide_line   entry(a SlideLine), for windows with any bounds, such as moving ones
#   mark         entry(a Mark), which gives a truth for each value, once its line has its outputs
#   position     entry(a FindPosition), from which the engine lists Room.positions
#   outputs      their number for a line, if not 1; or a function of Python's LineKernel and the
#                line's length, which gives that, and may refuse the options
#   options      their number, if it has any
#   takes        which of the flags below it takes
#   types        the set of types that it takes, if not all four
#   picks        true if its outputs are values of the line, or lie between them; see `exact`
#   spares       3, if it uses the last of Room.spare
#
# The other entries only make it quicker:
#
#   strip        entry(an OfStrip), for SORTED lines
#   unsorted     entry(an OfStrip), for short lines of k or n outputs. They are in their own order,
#                with NaN for gaps and no counts, and may be overwritten
#   slide_strip  entry(a SlideStrip), for short moving windows of floats
#   weed         entry(a Weed), which leaves out of a line the keys that cannot matter
#   pile         entry(an OfPile), with which all threads share one long line of n outputs
#   split, census, conclude
#                entry() of the three steps of Counting, with which all threads count one long line
from ..base.bounds cimport Bounds  # as ".bounds", Cython would confuse it with the engine's
from .kernel cimport *
from .passes cimport *
from .piles cimport *

# What a kernel may take.
cdef enum:
    PLACES = 1  # tags that are the place of each key in its line
    WEIGHTS = 2  # tags that are weights, if there are any
    SORTED = 4  # short lines that were sorted side by side, and so have no tags
    GAPS = 8  # lines with no keys, or with a NaN that is not skipped. Else all outputs are NaN
    PASSES = 16  # lines that are too long to copy, of which it asks for passes
    DISTINCT = 32  # piles whose tallies count the distinct keys
    PANELS = 64  # all of a panel's strips at once, with no counts

cdef enum:
    MAX_OPTIONS = 8
    STRIP = 64  # bytes of neighbouring lines that are sorted together
    STRIP_WORDS = 16  # of 32 bits
    MOST_DIGIT = 11  # bits, by which a sort counts

# The keys of one line, in their order, but with neither NaN nor masked values. An OfLine may
# overwrite them and their tags.
cdef struct Line:
    Type type
    char* keys
    double* tags  # NULL, or one for each key
    Py_ssize_t count, nans
    bint is_sorted
    Passes* passes  # or NULL. With them it has no keys, and a pass finds its count

# A sorted line in each lane. Its rows have STRIP bytes, and the gaps come last.
cdef struct Strip:
    Type type
    char* keys
    Py_ssize_t rows
    Py_ssize_t lanes  # of PANELS. Each strip starts one row after the end of the last
    uint32_t[STRIP_WORDS] counts  # each lane's is in all of its words; 0 where NaN spoils it
    uint32_t[STRIP_WORDS] nans  # likewise. They spoil no lane for a kernel that takes GAPS

# The windows of some consecutive rows.
cdef struct Slide:
    Bounds bounds
    Py_ssize_t row, rows  # the first, and their number
    Py_ssize_t earliest  # for a line: the first row of all whose window stops where `row`'s does
    Py_ssize_t min_count  # at least 1, unless the kernel takes GAPS
    char* sorted  # for a strip: two rows more than a window has
    bint first  # that holds nothing yet
    Number* results
    Py_ssize_t pitch

# A quantile lies between the values of two ranks, which are equal where the fraction is 0.
cdef struct Position:
    Py_ssize_t low, high
    double fraction

# One worker's scratch, and two services. Each array has room for STRIP more.
cdef struct Room:
    char* spare[3]  # each for the keys of a line
    Item* items  # two for each key of a line that has tags
    Py_ssize_t* counts  # and then, for the sort, one for each value of two digits
    Position* positions  # for each level, and each count of a strip or a short window; or NULL
    # Each of these for two of every level, or for every value of a sliding line.
    Py_ssize_t* ranks
    Number* picked
    Number* low
    Number* high
    double* fractions
    Watch* watch  # a loop over a line must look at it, since that can have any length
    # From some ascending `ranks` to `picked`, through the first two spares.
    void (*select)(const Line* line, const Room* room, Py_ssize_t ranks) noexcept nogil
    # A stable sort of the keys with their tags, into `items`. Returns NULL if it is interrupted.
    Item* (*sort)(const Line* line, const Room* room) noexcept nogil

# Writes output i at results[i * pitch], and returns the faults.
ctypedef int (*OfLine)(const LineKernel* kernel, const Line* line, const Room* room,
                       Number* results, Py_ssize_t pitch) noexcept nogil
# Likewise, with a column for each lane.
ctypedef void (*OfStrip)(const LineKernel* kernel, const Strip* strip, const Room* room,
                         Number* results, Py_ssize_t pitch) noexcept nogil
# Adds some keys of a tile's one row to a line, with their places, or else returns False.
ctypedef bint (*Weed)(const LineKernel* kernel, Line* line, const Tile* tile, Py_ssize_t place,
                      const Room* room) noexcept nogil
# Writes the output of each of its places, as an OfLine would.
ctypedef void (*OfPile)(const LineKernel* kernel, const Pile* pile, Number* results,
                        Py_ssize_t pitch, Watch* watch) noexcept nogil
# The line has the values from the start of the earliest window on, and its tags count from there.
# Each of the kernel's outputs is a row of the results. If it is interrupted, it may leave out some.
ctypedef void (*SlideLine)(const LineKernel* kernel, const Line* line, const Slide* slide,
                           const Room* room) noexcept nogil
# Every window has the longest's length, and a row of the results. The rows given start with the
# window before the first, and have NaN for gaps.
ctypedef void (*SlideStrip)(const LineKernel* kernel, Type type, char* rows, const Slide* slide,
                            const Room* room) noexcept nogil
# Writes a byte for each value of a tile, in adjacent columns. Each row of the tile is of one line,
# or if `across` each column. The results are as from an OfStrip.
ctypedef void (*Mark)(const Tile* tile, bint across, const Number* results, Py_ssize_t pitch,
                      const Patch* marks) noexcept nogil
ctypedef Position (*FindPosition)(const LineKernel* kernel, double q,
                                  Py_ssize_t count) noexcept nogil

# The steps by which a long line is counted: in chunks, in piles, and as a whole.
cdef struct Counting:
    # Orders the keys by pile, drops the piles of one key, and returns how many keys are left.
    Py_ssize_t (*split)(const Line* line, const Room* room, const int64_t* edges, Py_ssize_t piles,
                        Share* shares) noexcept nogil
    Census (*census)(const LineKernel* kernel, const Line* line, const Room* room) noexcept nogil
    Number (*conclude)(const LineKernel* kernel, Census census, Type type) noexcept nogil

# A declaration, as the engine has read it for one call.
cdef struct LineKernel:
    OfLine line
    OfStrip strip, unsorted
    Weed weed
    OfPile pile
    SlideLine slide_line
    SlideStrip slide_strip
    Mark mark
    FindPosition position
    Counting counting
    int takes, spares
    const double* q  # the levels, which ascend
    Py_ssize_t levels, outputs
    double[MAX_OPTIONS] options
    bint skipna
    bint has_nan  # the results' type does
    bint exact  # it picks integers for integer results. Its outputs are then whole, and else real


cdef inline bint is_key(Type type) noexcept nogil:
    return among(type, MACHINE_FLOATS) or among(type, WIDE_INTEGERS)


cdef inline int run_line(const LineKernel* kernel, const Line* line, const Room* room,
                         Number* results, Py_ssize_t pitch) noexcept nogil:
    cdef bint spoiled = line.nans and not kernel.skipna
    if kernel.takes & GAPS or (line.count and not spoiled):
        return kernel.line(kernel, line, room, results, pitch)
    give_nothing(kernel, results, pitch)
    return 0 if spoiled else EMPTY


cdef inline void give_nothing(const LineKernel* kernel, Number* results,
                              Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(kernel.outputs):
        results[i * pitch].real = NAN if kernel.has_nan else 0


cdef inline bint list_gaps(Item* gaps, const Line* line, Py_ssize_t start, Py_ssize_t stop,
                           Watch* watch) noexcept nogil:
    """The places that a line lacks. It writes one item more. Returns False if it is interrupted."""
    cdef Py_ssize_t found = 0, passed = 0, place
    cdef bint present
    for place in range(start, stop if line.count < stop - start else start):
        present = (passed < line.count) & (line.tags[passed] == place)
        gaps[found] = Item(0, place)
        found, passed = found + 1 - present, passed + present
        if interrupted_at(watch, place):
            return False
    return True


cdef inline Number whole_output(const LineKernel* kernel, Py_ssize_t whole) noexcept nogil:
    """A count or a place, from a kernel that picks."""
    cdef Number output
    if kernel.exact:
        output.whole = whole
    else:
        output.real = whole
    return output


cdef inline Py_ssize_t set_length(Py_ssize_t count) noexcept nogil:
    """The ranks in a long window are a set of a power of two."""
    cdef Py_ssize_t length = 64
    while length < count:
        length *= 2
    return length
