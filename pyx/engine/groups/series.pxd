# Many series that share their labels, as in a climatology. A group's members are the rows of its
# tiles, and a panel of series their columns.
from ..core.scratch cimport ceil_divide
from .tiles cimport *

cdef enum:
    PANEL = 4096  # series

cdef struct Panels:
    Members members
    Py_ssize_t lanes, count  # of a panel; and panels in a band
    Py_ssize_t batch, batches  # groups in a task; and tasks in a panel


cdef inline void reduce_panel(Gatherer* gatherer, const Panels* panels, double* memory,
                              Py_ssize_t task) noexcept nogil:
    """`memory` is for the panel's states."""
    cdef const Grouping* grouping = gatherer.grouping
    cdef Py_ssize_t first = task % panels.batches * panels.batch, panel = task // panels.batches
    cdef Py_ssize_t band = panel // panels.count, lane = panel % panels.count * panels.lanes
    cdef Py_ssize_t lanes = min(panels.lanes, grouping.slices.lanes - lane), group
    cdef States states = States(memory, round_up(panels.lanes, 8) + 8)
    gatherer.across_series, gatherer.ragged, gatherer.first = True, False, 0
    for group in range(first, min(first + panels.batch, grouping.groups)):
        reduce_group(gatherer, panels, states, group, band, lane, lanes)
        if group % 64 == 63 and interrupted(&gatherer.grouping.watch):
            return


cdef inline void reduce_group(Gatherer* gatherer, const Panels* panels, States states,
                              Py_ssize_t group, Py_ssize_t band, Py_ssize_t lane,
                              Py_ssize_t lanes) noexcept nogil:
    """A few rows at a time, across the whole panel, so that each is a stream from memory."""
    cdef const Grouping* grouping = gatherer.grouping
    cdef const Tape* tape = grouping.slices.tape
    cdef Span span = span_of(panels.members, group)
    cdef Py_ssize_t most = max(TILE_VALUES // round_up(lanes, LANES), WIDE_ROWS), rows, strip, done
    cdef bint whole = (tape.one_each and not grouping.indexed  # then it needs no stored states
                       and 0 < span.count <= min(most, BLOCK_ROWS))
    cdef Patch[MAX_OPERANDS] outputs
    cdef int i
    gatherer.spans, gatherer.row, gatherer.outputs = &span, 0, &outputs[0] if whole else NULL
    while gatherer.row < span.count:
        rows, done = min(span.count - gatherer.row, most), 0
        strip = min(TILE_VALUES // rows & -LANES, MOST_COLUMNS)
        while done < lanes:
            open_series(gatherer, band, lane + done)
            gatherer.states = States(states.data + done, states.stride)
            if whole:
                for i in range(tape.output_count):
                    outputs[i] = output_of(grouping, i, group, band, lane + done,
                                           min(strip, lanes - done), True)
            run_tile(gatherer, rows, min(strip, lanes - done))
            done += strip
        gatherer.row += rows
        if gatherer.row < span.count and interrupted(&gatherer.grouping.watch):
            return
    if whole:
        return
    close_spans(gatherer, states, lanes, span.count == 0)
    for i in range(ceil_divide(lanes, MOST_COLUMNS)):
        done = i * MOST_COLUMNS
        write_outputs(gatherer, States(states.data + done, states.stride), group, band, lane + done,
                      min(MOST_COLUMNS, lanes - done))
