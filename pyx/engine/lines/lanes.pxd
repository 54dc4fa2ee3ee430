# A pass works on tiles whose rows are successive taps along the axis. The columns, or lanes, are
# either neighbouring series, or successive blocks of one series.
from libc.string cimport memset

from ..core.windows cimport *

cdef enum:
    PIECE_VALUES = 2048

# The input or the output of a pass, as one group of lanes sees it.
cdef struct Side:
    const Strided* array
    char* data  # the start of the first lane's series
    Py_ssize_t stride, lane_stride
    Lattice lattice
    Py_ssize_t origin  # the position of the first lane's first row

cdef struct Lanes:
    Py_ssize_t count
    Py_ssize_t padded  # to whole vectors; the columns of a tile
    Py_ssize_t offset  # rows from one lane's start to the next one's: 0 for neighbouring series

# One group of lanes, through one block.
cdef struct Unit:
    Side[MAX_INPUTS] inputs
    Side output
    Lanes lanes
    Py_ssize_t starts  # rows of the first lane at which an output's window may start

# Some rows of a unit, on their way through the tape.
cdef struct Loading:
    const Unit* unit
    Lanes lanes
    Py_ssize_t row, rows
    bint whole
    Tile tile

cdef enum Direction:
    INTO_TILE, FROM_TILE, MARK_TILE


cdef inline bint is_whole(const Side* side, Lanes lanes, Py_ssize_t row,
                          Py_ssize_t rows) noexcept nogil:
    """Whether all of a tile's values are real."""
    rows += (lanes.count - 1) * lanes.offset
    return real_among(&side.lattice, side.origin + row * side.lattice.spacing, rows).count == rows


cdef inline void transfer(Direction direction, const Side* side, Lanes lanes, Py_ssize_t row,
                          Py_ssize_t rows, void* tile, int size, int field) noexcept nogil:
    """Copy a tile's real values from or to the array, or set their places in a tile of bytes."""
    cdef bint together = lanes.offset == 0 or is_whole(side, lanes, row, rows)
    cdef Py_ssize_t lane, pitch = lanes.padded * size, spacing = side.lattice.spacing
    cdef Patch here, there
    cdef Run run
    for lane in range(1 if together else lanes.count):
        run = real_among(&side.lattice, side.origin + (row + lane * lanes.offset) * spacing, rows)
        if run.count == 0:
            continue
        here = Patch(<char*>tile + run.first * pitch + lane * size, run.count,
                     lanes.count if together else 1, run.period * pitch, size)
        there = Patch(side.data + run.index * side.stride + field * side.array.plane, here.rows,
                      here.columns, run.index_stride * side.stride,
                      side.lane_stride + lanes.offset * run.index_stride * side.stride)
        if direction == INTO_TILE:
            memory.copy(&here, &there, size, NULL)
        elif direction == FROM_TILE:
            memory.copy(&there, &here, size, NULL)
        else:
            fill_truth(here)


cdef inline Tile load_piece(Machine* machine, const Unit* unit, Lanes lanes, Py_ssize_t row,
                            Py_ssize_t rows, char* present) noexcept nogil:
    """As one long row, in the machine's registers. `present` may become its mask."""
    cdef Walk walk = Walk(load_lanes, keep_tile, NULL)
    cdef Loading loading
    loading.unit, loading.lanes, loading.row, loading.rows = unit, lanes, row, rows
    loading.whole = is_whole(&unit.inputs[0], lanes, row, rows)
    machine.rows, machine.columns = 1, rows * lanes.padded
    run_tape(machine, &walk, &loading)
    if not loading.whole:
        memset(present, 0, machine.columns)
        transfer(MARK_TILE, &unit.inputs[0], lanes, row, rows, present, 1, 0)
        leave_out(&loading.tile, present)
    return loading.tile


cdef inline bint load_lanes(void* context, int input, View* view) noexcept nogil:
    cdef const Loading* loading = <Loading*>context
    cdef const Side* side = &loading.unit.inputs[input]
    if not loading.whole or loading.lanes.count < loading.lanes.padded:
        memset(view.data, 0, view.stride)
    transfer(INTO_TILE, side, loading.lanes, loading.row, loading.rows, view.data,
             view.column_stride, 0)
    return side.array.swapped


cdef inline void keep_tile(void* context, int _sink, const Tile* tile) noexcept nogil:
    (<Loading*>context).tile = tile[0]
