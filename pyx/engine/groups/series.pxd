# Many series that share their labels, as in a climatology. A group's members are the rows of its
# tiles, and a panel of series their columns.
from ...base.reducer cimport *
from ..core.scratch cimport ceil_divide, round_up
from ..core.slices cimport TILE_VALUES, Panel, open_panel, panel_of, results_of
from ..core.tapes.tape cimport Tape
from .members cimport Members, MemberRun, span_of
from .tiles cimport MOST_COLUMNS, Gatherer, Groups, close_spans, run_tile, write_outputs

cdef enum:
    PANEL = 4096  # series

cdef struct Panels:
    Members members
    Py_ssize_t lanes  # of a panel
    Py_ssize_t batch, batches  # groups in a task; and tasks in a panel


cdef inline void reduce_panel(Gatherer* gatherer, const Panels* panels, double* fields,
                              Py_ssize_t task) noexcept nogil:
    """`fields` is the memory of the panel's states."""
    cdef Panel panel = panel_of(&gatherer.groups.slices, panels.lanes, task // panels.batches)
    cdef Py_ssize_t first = task % panels.batches * panels.batch, group
    cdef States states = States(fields, round_up(panels.lanes, 8) + 8)
    gatherer.across_series, gatherer.ragged, gatherer.first = True, False, 0
    for group in range(first, min(first + panels.batch, gatherer.groups.size)):
        reduce_group(gatherer, span_of(panels.members, group), states, group, panel)
        if group % 64 == 63 and interrupted(gatherer.groups.watch):
            return


cdef inline Panel some_lanes(Panel panel, Py_ssize_t first, Py_ssize_t most) noexcept nogil:
    return Panel(panel.band, panel.lane + first, min(most, panel.lanes - first))


cdef inline void reduce_group(Gatherer* gatherer, MemberRun span, States states, Py_ssize_t group,
                              Panel panel) noexcept nogil:
    """A few rows at a time, across the whole panel, so that each is a stream from memory."""
    cdef const Groups* groups = gatherer.groups
    cdef const Tape* tape = groups.slices.tape
    cdef Py_ssize_t lanes = panel.lanes
    cdef Py_ssize_t most = max(TILE_VALUES // round_up(lanes, LANES), WIDE_ROWS), rows, strip, done
    cdef bint whole = (tape.one_each and not groups.indexed  # then it needs no stored states
                       and 0 < span.count <= min(most, BLOCK_ROWS))
    cdef Patch[MAX_OPERANDS] outputs
    cdef int i
    gatherer.spans, gatherer.row, gatherer.outputs = &span, 0, &outputs[0] if whole else NULL
    while gatherer.row < span.count:
        rows, done = min(span.count - gatherer.row, most), 0
        strip = min(TILE_VALUES // rows & -LANES, MOST_COLUMNS)
        while done < lanes:
            open_panel(&gatherer.reader, some_lanes(panel, done, strip))
            gatherer.states = States(states.data + done, states.stride)
            for i in range(tape.output_count if whole else 0):
                outputs[i] = results_of(&groups.slices, &groups.outputs[i], gatherer.reader.panel,
                                        group, 1)
            run_tile(gatherer, rows, min(strip, lanes - done))
            done += strip
        gatherer.row += rows
        if gatherer.row < span.count and interrupted(gatherer.groups.watch):
            return
    if whole:
        return
    close_spans(gatherer, states, lanes, span.count == 0)
    for i in range(ceil_divide(lanes, MOST_COLUMNS)):
        done = i * MOST_COLUMNS
        write_outputs(gatherer, States(states.data + done, states.stride),
                      some_lanes(panel, done, MOST_COLUMNS), group, 1)
