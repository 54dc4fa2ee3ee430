# A tile's rows run along one reduced axis and its columns along one kept axis. All other axes,
# and the moves from tile to tile, are loops:
#
#   kept loops        one pass of the inner loops is a panel: some outputs, and all their values
#     reduced loops
#       strips        the tiles that lie side by side in a wide panel
#
# Where the reduced axis is the inner one in memory, a tile is either copied transposed, or, if the
# axis is long, kept as it lies: then each of its rows is a run, the values of one output.
# Where two reduced axes are the inner ones, they may be the rows and columns of a merged panel.
#
# Nothing here depends on addresses, threads or the CPU target, and so no result does.
from ....base.tile cimport *

cdef enum:
    SHORT = 16  # an axis of less is a poor choice for a tile
    LONG_RUN = 384  # innermost reduced axes of this length are read as they lie
    CONDENSED_RUN = 32  # and of this length, if they are only condensed
    MERGED_ROWS = 64  # the fewest that repay the combining of a merged panel's columns
    MERGED_COLUMNS = 1024
    PANEL_RUNS = 64

cdef struct Axis:
    Py_ssize_t length
    Py_ssize_t* strides  # one for each operand
    Py_ssize_t multiple  # of the strides, when this is a loop over blocks of an axis
    double span  # bytes that one step covers in all the inputs

# The arrays of a sweep over one common shape: first the inputs, then the outputs, and last a
# pseudo-array whose "address" is the position along the reduced axes, in C order.
cdef struct Operands:
    int count, inputs, ndim
    Py_ssize_t[MAX_AXES] shape
    bint[MAX_AXES] reduced
    Py_ssize_t[MAX_OPERANDS] addresses
    Py_ssize_t[MAX_AXES * MAX_OPERANDS] strides  # [axis * count + operand]

cdef struct Layout:
    Axis rows, columns
    bint runs  # tiles are kept with a row for each of these columns
    bint merged  # the columns run along a reduced axis too, and a panel has one output
    Py_ssize_t tile_rows, tile_columns, panel_columns
    Axis[MAX_AXES + 3] loops  # outermost first; the last is over strips
    int loop_count, row_loop, panel_loop
    Py_ssize_t panels, strips
    Py_ssize_t tiles  # in a panel

# What a tape asks of its tiles.
cdef struct Tiling:
    Py_ssize_t values  # in a tile that stays in the cache
    int size  # of the first input's values
    bint condensed  # they are all condensed
    bint tall  # they are read once, or only condensed, so they may be large if read in place

cdef void plan_layout(Layout* layout, Operands* operands, Tiling tiling) noexcept nogil
