from ...base.checks cimport check, static_assert
from .tiling cimport *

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
