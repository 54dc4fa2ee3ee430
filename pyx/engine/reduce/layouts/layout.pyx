from ....base.reducer cimport *
from ...core.jobs.threads cimport TASK_VALUES
from ...core.scratch cimport ceil_divide, even_part

cdef enum:
    PANEL_COLUMNS = 3072
    TRANSPOSED_ROWS = 128
    COPIED_BYTES = 1 << 14
    TALL_BYTES = 1 << 17
    TALL_ROWS = 125

static_assert(<int>TALL_ROWS <= <int>CONDENSED_ROWS)
static_assert(<int>MERGED_COLUMNS <= <int>CONDENSED_VALUES)  # so that they are one panel

cdef Py_ssize_t[MAX_OPERANDS] no_strides


cdef void plan_layout(Layout* layout, Operands* operands, Tiling tiling) noexcept nogil:
    cdef Axis[MAX_AXES] kept, reduced
    cdef int kept_count = simplify_axes(kept, operands, False)
    cdef int reduced_count = simplify_axes(reduced, operands, True)
    cdef Axis unit = Axis(1, &no_strides[0], 1, 0)
    cdef int i
    for i in range(reduced_count):
        if reduced[i].length == 0:  # then no other reduced axis matters
            reduced[0], reduced_count = reduced[i], 1
            break
    cdef int row_axis = reduced_count - 1, column_axis = kept_count - 1

    # Take the innermost axes, unless they would make tiny tiles.
    layout.rows = reduced[row_axis] if reduced_count else unit
    layout.columns = kept[column_axis] if kept_count else unit
    cdef int outer = long_axis(reduced, row_axis, MERGED_ROWS)
    layout.merged = outer >= 0 and should_merge(reduced[outer], layout.rows, layout.columns)
    if layout.merged:
        reduced_count, row_axis, column_axis = reduced_count - 1, outer, -1
        layout.rows, layout.columns = reduced[row_axis], layout.rows
    elif reduced_count > 1 and layout.rows.length * min(layout.columns.length, 64) < LONG_RUN:
        row_axis = long_axis(reduced, reduced_count, LONG_RUN // min(layout.columns.length, 64))
        layout.rows = reduced[row_axis]
    if (not layout.merged and kept_count > 1 and layout.columns.length < SHORT
            and layout.rows.length < LONG_RUN):
        column_axis = long_axis(kept, kept_count, SHORT)
        layout.columns = kept[column_axis]
    cdef bint transposed = layout.rows.length > 1 and layout.rows.span < layout.columns.span
    layout.runs = layout.columns.length == 1 or (transposed and (
        layout.rows.length >= (CONDENSED_RUN if tiling.condensed else LONG_RUN)
        or (layout.columns.length < LANES and layout.rows.length >= SHORT)))
    if not layout.runs:
        size_columns(layout, tiling, transposed)
    elif not size_runs(layout, tiling, reduced_count > 1):
        column_axis, layout.columns = -1, unit

    layout.loop_count = 0
    for i in range(kept_count):
        if i != column_axis:
            add_loop(layout, kept[i])
    layout.panel_loop = insert_loop(layout, 0, layout.columns, layout.panel_columns)
    check(not layout.merged or layout.loops[layout.panel_loop].length == 1)
    layout.panels = product_of_loops(layout, 0)
    kept_count = layout.loop_count
    for i in range(reduced_count):
        if i != row_axis:
            add_loop(layout, reduced[i])
    layout.row_loop = insert_loop(layout, kept_count, layout.rows, layout.tile_rows)
    add_loop(layout, Axis(layout.strips, layout.columns.strides, layout.tile_columns, 0))
    layout.tiles = product_of_loops(layout, kept_count)


cdef inline int simplify_axes(Axis* axes, Operands* operands, bint reduced) noexcept nogil:
    """The kept or the reduced axes: walked forwards, outermost first, merged where they adjoin."""
    cdef int count = 0, merged = 0, i, j
    cdef Axis axis
    for i in range(operands.ndim):
        if operands.reduced[i] == reduced and operands.shape[i] != 1:
            axis = forwards(operands, i)
            j = count
            while j and axes[j - 1].span < axis.span:
                axes[j] = axes[j - 1]
                j -= 1
            axes[j] = axis
            count += 1
    for i in range(count):
        if merged and adjoin(axes[merged - 1], axes[i], operands.count):
            axes[i].length *= axes[merged - 1].length
            merged -= 1
        axes[merged] = axes[i]
        merged += 1
    return merged


cdef inline Axis forwards(Operands* operands, int number) noexcept nogil:
    cdef Py_ssize_t* strides = &operands.strides[number * operands.count]
    cdef Axis axis = Axis(operands.shape[number], strides, 1, 0)
    cdef double direction = 0
    cdef int i
    for i in range(operands.inputs):
        direction += axis.strides[i]
        axis.span += llabs(axis.strides[i])
    if axis.span == 0:  # broadcast: outermost, so that each pass sees all the distinct values
        axis.span = 1e100
    if direction < 0:
        for i in range(operands.count):
            operands.addresses[i] += (axis.length - 1) * axis.strides[i]
            axis.strides[i] = -axis.strides[i]
    return axis


cdef inline bint adjoin(Axis outer, Axis inner, int operands) noexcept nogil:
    cdef int i
    for i in range(operands):
        if outer.strides[i] != inner.length * inner.strides[i]:
            return False
    return True


cdef inline bint should_merge(Axis outer, Axis inner, Axis kept) noexcept nogil:
    """Whether there are many runs that are not long, and few outputs from one to the next."""
    return (LANES // 2 <= inner.length <= MERGED_COLUMNS and outer.length >= MERGED_ROWS
            and (kept.length == 1 or outer.span < kept.span
                 or kept.length * inner.length < LONG_RUN))


cdef int long_axis(const Axis* axes, int count, Py_ssize_t enough) noexcept nogil:
    """The innermost axis that is long enough, or else the longest."""
    cdef int best = count - 1, i
    for i in range(count - 2, -1, -1):
        if axes[best].length < enough and axes[i].length > axes[best].length:
            best = i
    return best


cdef inline void add_loop(Layout* layout, Axis loop) noexcept nogil:
    layout.loops[layout.loop_count] = loop
    layout.loop_count += 1


cdef int insert_loop(Layout* layout, int first, Axis axis, Py_ssize_t block) noexcept nogil:
    """Loop over blocks of an axis, outside the loops from `first` on that move less far."""
    cdef int at = layout.loop_count
    while at > first and layout.loops[at - 1].span < axis.span * block:
        layout.loops[at] = layout.loops[at - 1]
        at -= 1
    layout.loops[at] = Axis(ceil_divide(axis.length, block), axis.strides, block, axis.span * block)
    layout.loop_count += 1
    return at


cdef inline Py_ssize_t product_of_loops(const Layout* layout, int first) noexcept nogil:
    cdef Py_ssize_t product = 1
    cdef int i
    for i in range(first, layout.loop_count):
        product *= layout.loops[i].length
    return product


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
