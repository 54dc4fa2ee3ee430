# Aims the kernels' Lookahead. A slab is the memory of all the rows and columns at one position of
# the other loops. Where slabs follow one another, stretches are pieces of the input as a whole.
# Where short slabs lie apart, the stretches are the next slabs. In a wide panel, each
# row is a stream already.
from ....base.tile cimport *
from ...core.scratch cimport round_up
from .cursor cimport Cursor, strip_at
from .layout cimport SHORT, Axis, Layout

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void* address)

cdef enum:
    STRETCH = 1 << 14
    NEAR = 1 << 17  # bytes that can be fetched early and still be in the cache when used
    CACHED = 1 << 22  # smaller inputs are likely in a cache, where prefetching only costs
    STREAM_BYTES = 2048  # of a row, from which the CPU finds the stream by itself

cdef struct Prefetch:
    int count  # of inputs, whose strides are those of the first, or a fraction of them
    int[MAX_PREFETCHED] inputs
    bint rows_inner
    bint wide
    double value_bytes
    Py_ssize_t lead  # from the origin of the positions to that of the prefetches
    Py_ssize_t jump  # from slab to slab, or 0 if they follow one another
    Lookahead lookahead  # the part that is the same for all tiles


cdef inline void plan_prefetch(Prefetch* plan, const Layout* layout, int inputs,
                               int readers) noexcept nogil:
    """`readers` is the number of times that each value is handled."""
    cdef int main = 0, shift, i
    for i in range(inputs):
        if (layout.rows.strides[i] + layout.columns.strides[i]
                > layout.rows.strides[main] + layout.columns.strides[main]):
            main = i
    cdef Py_ssize_t row = layout.rows.strides[main], column = layout.columns.strides[main]
    plan.rows_inner = layout.runs or (layout.rows.length > 1 and row < column)
    plan.wide = not plan.rows_inner and layout.tile_columns >= 4 * SHORT and 0 < column <= 8
    cdef Axis inner = layout.rows if plan.rows_inner else layout.columns
    cdef Axis outer = layout.columns if plan.rows_inner else layout.rows
    cdef Py_ssize_t line = inner.length * inner.strides[main]
    cdef Py_ssize_t pitch = outer.strides[main] if outer.length > 1 else line
    cdef Py_ssize_t slab = pitch * outer.length
    cdef Py_ssize_t band = pitch * (layout.tile_columns if plan.rows_inner else layout.tile_rows)
    if layout.runs:  # are read in order, and so need no head start unless they are read again
        band = 0 if readers == 1 else inner.strides[main] * layout.tile_rows * layout.tile_columns
    elif not plan.rows_inner and layout.panel_columns < inner.length and layout.tiles > 1:
        return
    if not (0 < inner.strides[main] <= LINE and line <= pitch <= 2 * line and band <= NEAR):
        return

    plan.jump = 0 if slab >= NEAR else next_slab(layout, main)
    if plan.jump <= slab + slab // 4:
        plan.jump = 0
    elif slab < 32 * LINE:
        return
    cdef Py_ssize_t stretch = slab if plan.jump else STRETCH, jump = plan.jump or STRETCH
    plan.value_bytes = <double>pitch / inner.length
    plan.lead = (0 if plan.jump else round_up(band, STRETCH)) + jump + stretch - stretch // STREAMS
    plan.lookahead.within = -1 if plan.jump else STRETCH - 1
    plan.lookahead.gap = jump - stretch // STREAMS
    plan.lookahead.pace = <Py_ssize_t>(256 * plan.value_bytes / readers) + 1
    for shift in range(4):
        for i in range(inputs):
            if (plan.count < MAX_PREFETCHED and layout.rows.strides[i] * (1 << shift) == row
                    and layout.columns.strides[i] * (1 << shift) == column):
                plan.inputs[plan.count], plan.lookahead.shifts[plan.count] = i, shift
                plan.count += 1
    plan.lookahead.inputs, plan.wide = plan.count, False


cdef inline Py_ssize_t next_slab(const Layout* layout, int operand) noexcept nogil:
    cdef int loop
    for loop in range(layout.loop_count - 2, -1, -1):
        if layout.loops[loop].length > 1 and loop != layout.row_loop and loop != layout.panel_loop:
            return layout.loops[loop].strides[operand]
    return 0


cdef inline void aim(Lookahead* ahead, const Prefetch* plan, const Layout* layout,
                     const Cursor* cursor, Py_ssize_t rows, Py_ssize_t columns) noexcept nogil:
    """For the tile at the cursor. Its position is where it would be if tiles were contiguous."""
    cdef int main = plan.inputs[0], i
    cdef Py_ssize_t row = cursor.counters[layout.row_loop] * layout.tile_rows
    cdef Py_ssize_t column = (cursor.counters[layout.panel_loop] * layout.panel_columns
                              + strip_at(cursor, layout))
    cdef Py_ssize_t down = row * layout.rows.strides[main]
    cdef Py_ssize_t across = column * layout.columns.strides[main]
    cdef Py_ssize_t slab = cursor.addresses[main] - down - across
    cdef Py_ssize_t origin = slab if plan.jump else slab & -STRETCH
    cdef Py_ssize_t start = slab - origin
    if plan.rows_inner:
        start += across + <Py_ssize_t>(row * columns * plan.value_bytes)
    else:
        start += down + <Py_ssize_t>(column * rows * plan.value_bytes)
    ahead[0] = plan.lookahead
    ahead.position, ahead.due = round_up(start, STREAMS * LINE), start << 8
    ahead.end = start + <Py_ssize_t>(rows * columns * plan.value_bytes)
    for i in range(plan.count):
        ahead.origins[i] = cursor.addresses[plan.inputs[i]] + (
            (origin + plan.lead - cursor.addresses[main]) >> ahead.shifts[i])


cdef inline void aim_along(Lookahead* ahead, Patch patch, bint direct) noexcept nogil:
    """At the next tile; or, for a reducer that reads the input itself, just ahead of it."""
    ahead.along = patch.data + (4 * LINE if direct else patch.columns * patch.column_stride)
    ahead.along_stride, ahead.along_size = patch.row_stride, patch.column_stride


cdef inline void fetch_following(Patch patch) noexcept nogil:
    """All of the next tile at once, which suits one of bytes."""
    cdef Py_ssize_t size = patch.columns * patch.column_stride, row, line
    for row in range(patch.rows):
        for line in range(size // LINE + 1):
            prefetch(patch.data + row * patch.row_stride + size + line * LINE)
