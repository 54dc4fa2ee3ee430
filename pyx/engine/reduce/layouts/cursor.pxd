# A position in the loops of a layout.
from ....base.tile cimport *
from .layout cimport Axis, Layout, Operands

# A tile of a layout: the counter of each loop, and where each operand has its first value.
cdef struct Cursor:
    Py_ssize_t[MAX_AXES + 3] counters
    Py_ssize_t[MAX_OPERANDS] addresses


cdef inline void seek(Cursor* cursor, const Layout* layout, const Operands* operands,
                      Py_ssize_t tile) noexcept nogil:
    cdef int loop, i
    cdef const Axis* axis
    for i in range(operands.count):
        cursor.addresses[i] = operands.addresses[i]
    for loop in range(layout.loop_count - 1, -1, -1):
        axis = &layout.loops[loop]
        cursor.counters[loop] = 0
        if tile and axis.length > 1:  # an empty axis counts as one tile
            cursor.counters[loop] = tile % axis.length
            tile //= axis.length
            move(cursor, axis, operands.count, cursor.counters[loop])


cdef inline void advance(Cursor* cursor, const Layout* layout, int operands) noexcept nogil:
    """To the next tile, or from the last to the first."""
    cdef int loop
    cdef const Axis* axis
    for loop in range(layout.loop_count - 1, -1, -1):
        axis = &layout.loops[loop]
        if cursor.counters[loop] + 1 < axis.length:
            cursor.counters[loop] += 1
            move(cursor, axis, operands, 1)
            return
        if cursor.counters[loop]:
            move(cursor, axis, operands, -cursor.counters[loop])
            cursor.counters[loop] = 0


cdef inline void move(Cursor* cursor, const Axis* axis, int operands,
                      Py_ssize_t count) noexcept nogil:
    cdef int i
    count *= axis.multiple
    for i in range(operands):
        cursor.addresses[i] += count * axis.strides[i]


cdef inline Py_ssize_t rows_at(const Cursor* cursor, const Layout* layout) noexcept nogil:
    return min(layout.tile_rows,
               layout.rows.length - cursor.counters[layout.row_loop] * layout.tile_rows)


cdef inline Py_ssize_t panel_columns_at(const Cursor* cursor, const Layout* layout) noexcept nogil:
    return min(layout.panel_columns,
               layout.columns.length - cursor.counters[layout.panel_loop] * layout.panel_columns)


cdef inline Py_ssize_t outputs_at(const Cursor* cursor, const Layout* layout) noexcept nogil:
    return 1 if layout.merged else panel_columns_at(cursor, layout)


cdef inline Py_ssize_t strip_at(const Cursor* cursor, const Layout* layout) noexcept nogil:
    """The tile's first column, counted within its panel."""
    return cursor.counters[layout.loop_count - 1] * layout.tile_columns


cdef inline Py_ssize_t columns_at(const Cursor* cursor, const Layout* layout) noexcept nogil:
    """Zero or less for the strips that the last panel lacks."""
    return min(layout.tile_columns, panel_columns_at(cursor, layout) - strip_at(cursor, layout))


cdef inline Patch tile_of(const Layout* layout, const Py_ssize_t* addresses, int operand,
                          Py_ssize_t rows, Py_ssize_t columns) noexcept nogil:
    """The rows and columns are those of the tile as it is kept."""
    if layout.runs:
        return Patch(<char*>addresses[operand], rows, columns, layout.columns.strides[operand],
                     layout.rows.strides[operand])
    return patch_of(layout, addresses, operand, rows, columns)


cdef inline Patch patch_of(const Layout* layout, const Py_ssize_t* addresses, int operand,
                           Py_ssize_t rows, Py_ssize_t columns) noexcept nogil:
    return Patch(<char*>addresses[operand], rows, columns, layout.rows.strides[operand],
                 layout.columns.strides[operand])
