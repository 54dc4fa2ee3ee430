# A pass works on tiles whose rows are successive taps along the axis. The columns, or lanes, are
# either neighbouring series, or successive blocks of one series.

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

cdef enum Direction:
    INTO_TILE, FROM_TILE, MARK_TILE


cdef bint is_whole(const Side* side, Lanes lanes, Py_ssize_t row, Py_ssize_t rows) noexcept nogil:
    """Whether all of a tile's values are real."""
    rows += (lanes.count - 1) * lanes.offset
    return real_among(&side.lattice, side.origin + row * side.lattice.step, rows).count == rows


cdef void transfer(Direction direction, const Side* side, Lanes lanes, Py_ssize_t row,
                   Py_ssize_t rows, void* tile, int size, int field=0) noexcept nogil:
    """Copy a tile's real values from or to the array, or set their places in a tile of bytes."""
    cdef bint together = lanes.offset == 0 or is_whole(side, lanes, row, rows)
    cdef Py_ssize_t lane, pitch = lanes.padded * size, step = side.lattice.step
    cdef Patch here, there
    cdef Run run
    for lane in range(1 if together else lanes.count):
        run = real_among(&side.lattice, side.origin + (row + lane * lanes.offset) * step, rows)
        if run.count == 0:
            continue
        here = Patch(<char*>tile + run.first * pitch + lane * size, run.count,
                     lanes.count if together else 1, run.period * pitch, size)
        there = Patch(side.data + run.index * side.stride + field * side.array.plane, here.rows,
                      here.columns, run.index_step * side.stride,
                      side.lane_stride + lanes.offset * run.index_step * side.stride)
        if direction == INTO_TILE:
            target.copy(&here, &there, size, NULL)
        elif direction == FROM_TILE:
            target.copy(&there, &here, size, NULL)
        else:
            fill_truth(here)


cdef Tile load_piece(const Side* side, Lanes lanes, Py_ssize_t row, Py_ssize_t rows, Type type,
                     char* tile, char* raw, char* present) noexcept nogil:
    """As one long row. `present` is filled in only if some values are absent."""
    cdef Py_ssize_t count = rows * lanes.padded
    cdef int size = size_of(side.array.type)
    cdef bint whole = is_whole(side, lanes, row, rows)
    check(count <= PIECE_VALUES + SLIDE_ROWS)
    if side.array.type == type:
        raw = tile
    if not whole or lanes.count < lanes.padded:
        memset(raw, 0, count * size)
    cdef const unsigned char* where = NULL
    if not whole:
        where = <unsigned char*>present
        memset(present, 0, count)
        transfer(MARK_TILE, side, lanes, row, rows, present, 1)
    transfer(INTO_TILE, side, lanes, row, rows, raw, size)
    tile = converted(raw, side.array, type, tile, count)
    return Tile(tile, 0, 1, count, type, False, where, 0, 0, 0)
