# A tile of a layout: the counter of each loop, and where each operand has its first value.
cdef struct Cursor:
    Py_ssize_t[MAX_AXES + 3] counters
    Py_ssize_t[MAX_OPERANDS] addresses

cdef enum:
    MAX_PIECES = 256


cdef void seek(Cursor* cursor, const Layout* layout, const Operands* operands,
               Py_ssize_t step) noexcept nogil:
    cdef int loop, i
    cdef const Axis* axis
    for i in range(operands.count):
        cursor.addresses[i] = operands.addresses[i]
    for loop in range(layout.loop_count - 1, -1, -1):
        axis = &layout.loops[loop]
        cursor.counters[loop] = 0
        if step and axis.length > 1:  # an empty axis counts as one step
            cursor.counters[loop] = step % axis.length
            step //= axis.length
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
                      Py_ssize_t steps) noexcept nogil:
    cdef int i
    steps *= axis.multiple
    for i in range(operands):
        cursor.addresses[i] += steps * axis.strides[i]


cdef inline Py_ssize_t rows_at(const Cursor* cursor, const Layout* layout) noexcept nogil:
    return min(layout.tile_rows,
               layout.rows.length - cursor.counters[layout.row_loop] * layout.tile_rows)


cdef inline Py_ssize_t panel_columns_at(const Cursor* cursor, const Layout* layout) noexcept nogil:
    return min(layout.panel_columns,
               layout.columns.length - cursor.counters[layout.panel_loop] * layout.panel_columns)


cdef inline Py_ssize_t strip_at(const Cursor* cursor, const Layout* layout) noexcept nogil:
    """The tile's first column, counted within its panel."""
    return cursor.counters[layout.loop_count - 1] * layout.tile_columns


cdef inline Py_ssize_t columns_at(const Cursor* cursor, const Layout* layout) noexcept nogil:
    """Zero or less for the strips that the last panel lacks."""
    return min(layout.tile_columns, panel_columns_at(cursor, layout) - strip_at(cursor, layout))


cdef inline Patch patch_of(const Layout* layout, const Py_ssize_t* addresses, int operand,
                           Py_ssize_t rows, Py_ssize_t columns) noexcept nogil:
    return Patch(<char*>addresses[operand], rows, columns, layout.rows.strides[operand],
                 layout.columns.strides[operand])


cdef const char** list_pieces(const char** out, const char** end, Patch patch) noexcept nogil:
    """List the memory of a patch for prefetching, unless it is too thinly spread."""
    cdef Py_ssize_t inner = patch.columns, outer = patch.rows, i, j
    cdef Py_ssize_t step = patch.column_stride, jump = patch.row_stride
    if inner == 1 or (outer > 1 and llabs(jump) < llabs(step)):
        inner, outer, step, jump = outer, inner, jump, step
    cdef Py_ssize_t length = inner * step
    if jump == 0:
        outer = 1
    elif 0 < jump <= length + LINE:
        length, outer = outer * jump, 1
    if step > 2 * LINE or length < 2 * LINE:
        return out
    cdef Py_ssize_t pieces = (length + PIECE - 1) // PIECE
    for i in range(outer):
        pieces = min(pieces, end - out)
        for j in range(pieces):
            out[j] = patch.data + i * jump + j * PIECE
        out += pieces
    return out
