# The sizes of a layout's tiles and panels.
from ...base.reducer cimport *
from ..core.scratch cimport ceil_divide, even_part
from ..core.threads cimport TASK_VALUES
from .layout cimport *

cdef enum:
    PANEL_COLUMNS = 3072
    TRANSPOSED_ROWS = 128
    COPIED_BYTES = 1 << 14
    TALL_BYTES = 1 << 17
    TALL_ROWS = 125


cdef inline Py_ssize_t most_values(Tiling tiling, bint adjacent, bint flat) noexcept nogil:
    if not adjacent:  # the tile is copied before it is read, and should stay in L1
        return max(min(tiling.values, COPIED_BYTES // tiling.size), 512)
    return TALL_BYTES // tiling.size if tiling.tall and flat else tiling.values


cdef inline bint size_runs(Layout* layout, Tiling tiling, bint more_follow) noexcept nogil:
    """Returns whether a panel has several runs, to share the cost of making results.

    `more_follow` is whether each output has further runs, along other reduced axes.
    """
    cdef Py_ssize_t values = most_values(tiling, layout.rows.strides[0] == tiling.size, True)
    cdef Py_ssize_t length = layout.rows.length, runs = layout.columns.length, most
    cdef bint apart = (layout.columns.span > 1.25 * length * layout.rows.span
                       or (more_follow and not tiling.condensed))
    layout.tile_rows = min(max(length, 1), values)
    layout.tile_columns = layout.panel_columns = layout.strips = 1
    if runs == 1 or length > values or (length >= LONG_RUN and apart):
        return False
    layout.tile_columns = even_part(
        runs, min(values // length, CONDENSED_VALUES if tiling.condensed else PANEL_RUNS), 1)
    if more_follow or not tiling.condensed:
        most = min(TASK_VALUES // length, PANEL_RUNS)
        if tiling.condensed:  # a wider panel keeps the prefetches right for longer
            most = min(8 * TASK_VALUES // length, CONDENSED_VALUES)
        layout.strips = even_part(ceil_divide(runs, layout.tile_columns),
                                  most // layout.tile_columns, 1)
    layout.panel_columns = layout.strips * layout.tile_columns
    return True


cdef inline void size_columns(Layout* layout, Tiling tiling, bint transposed) noexcept nogil:
    cdef Py_ssize_t columns = layout.columns.length
    cdef bint adjacent = layout.columns.strides[0] == tiling.size
    cdef bint flat = layout.rows.strides[0] == columns * tiling.size
    tiling.tall &= tiling.condensed  # other reducers go down all the rows for each vector
    if adjacent and tiling.tall and columns * tiling.size > 1024:
        layout.tile_rows, layout.strips = even_part(max(layout.rows.length, 1), TALL_ROWS, 1), 1
        layout.tile_columns = layout.panel_columns = even_part(columns, CONDENSED_VALUES, 32)
    else:
        size_tiles(layout, most_values(tiling, adjacent, flat), transposed)


cdef inline void size_tiles(Layout* layout, Py_ssize_t values, bint transposed) noexcept nogil:
    cdef Py_ssize_t rows = max(layout.rows.length, 1), columns = layout.columns.length, most
    layout.strips = 1
    if (columns <= min(values // WIDE_ROWS, CONDENSED_VALUES)
            and not (transposed and columns >= LANES)):
        most = values  # a power of two, so that any fold divides it
        while most * columns > values:
            most >>= 1
        layout.tile_rows = min(rows, most)
        layout.tile_columns = layout.panel_columns = columns
        return
    if transposed:
        layout.tile_rows = even_part(rows, min(TRANSPOSED_ROWS, values // 16), 8)
    else:
        layout.tile_rows = rows if rows <= WIDE_ROWS + WIDE_ROWS // 2 else WIDE_ROWS
        if 0 < layout.columns.strides[0] < 4:  # little memory to wait for, so fewer updates pay
            layout.tile_rows = even_part(rows, min(BLOCK_ROWS, values // 32), 1)
    most = min(values // layout.tile_rows, CONDENSED_VALUES) & -8
    if most % 128 == 0:  # the rows of a copy would compete for the cache
        most -= 16
    layout.tile_columns = even_part(columns, most, 16 if most % 16 == 0 else 8)
    if not transposed and rows > layout.tile_rows:
        layout.strips = even_part(ceil_divide(columns, layout.tile_columns),
                                  PANEL_COLUMNS // layout.tile_columns, 1)
    layout.panel_columns = layout.strips * layout.tile_columns
