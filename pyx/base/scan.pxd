# The contract of a scan: a reducer that gives a result after every value.
#
# A long series is cut into segments, one in each lane. A first run sums each up, a chain turns
# those summaries into the states with which the segments start, and a second run gives the results.
#
# Within groups there are no segments. Each group has a state, which its values advance in turn.
#
# A kernel that bridges gaps needs the value after a gap too, so it has no state and only two
# stages. ALONG bridges the gaps within each row, and reports its Ends. The walk then asks it to
# BRIDGE those that lie between tiles.
#
# A module in kernels/scans registers them as kernel.pxd says, each with these entries:
#
#   kernel      entry(the kernel)
#   fields      the number of vectors in its state
#   projections the number for each statistic, by name
#   planes      the number of inputs, if not 1
#   along       if it takes ALONG, the length of series from which that is quicker than lanes
#   exact       true if its results don't depend on where a series is cut
#   bridges     true if it bridges gaps
from .reducer cimport *

cdef enum:
    MAX_SCAN_FIELDS = 17

cdef enum Stage:
    START  # states of no values
    RUN  # add rows to the states, and write any results
    ALONG  # likewise, but row i is part of one series, whose state is in column i
    GROUPED  # as RUN, with the states of each row's group. Their stride is 1 or a multiple of LANES
    CHAIN  # replace each summary with the carry, and add it to that
    BRIDGE  # write one row of results, for places that all lie in the gap between two ends

# As pandas defines them.
cdef struct Decay:
    double alpha
    bint adjust, ignore_gaps, biased
    double min_count

# Which places of a gap are filled.
cdef struct Reach:
    Py_ssize_t forward, backward  # so many after the value before it, and before the one after it
    double max_gap  # the greatest distance between those two values
    bint outside  # a gap that lacks one of them takes the other

cdef struct End:
    uint64_t value  # its bits
    Py_ssize_t place  # -1 if there is no value

cdef struct Ends:
    End first, last

cdef struct Bridging:
    const uint64_t* x  # the ascending coordinate of each place; or NULL for the place itself
    bint x_is_real  # they are the bits of doubles
    Py_ssize_t place  # of the first column
    Ends* ends  # for each row

cdef struct Grouping:
    const uint32_t* codes  # of each row; one that is no group's gives NaN, or 0 for integers
    const uint16_t* order  # NULL, or the only rows to run
    Py_ssize_t size
    Py_ssize_t pitch  # in doubles, from one group's states to the next one's
    bint are_far  # the states don't all fit the cache

cdef struct Scan:
    Stage stage
    States states
    Py_ssize_t columns  # to START and RUN, a multiple of LANES
    Type type  # of the values and the results: float64, int64 or uint64
    int statistic
    bint skipna
    bint summing  # the states are summaries: more may come before them
    Decay decay
    Reach reach
    # RUN, ALONG and GROUPED
    const char* values
    Py_ssize_t rows, stride, to_second
    char* results  # unless summing
    Py_ssize_t results_stride
    Lookahead* ahead  # of RUN and ALONG: NULL, or its `along` is memory that is needed later
    # GROUPED
    Grouping groups
    # CHAIN
    States carry  # one state
    # ALONG and BRIDGE, of a kernel that bridges gaps
    Bridging bridging

# Returns faults.
ctypedef int (*Scanner)(const Scan* scan) noexcept nogil
