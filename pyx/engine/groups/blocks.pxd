# One series, a block of places at a time. The groups of a block go side by side, each in a column.
# One that has far more members than the others is dealt out over some columns of its own.
from ...base.reducer cimport *
from ..core.kernels cimport copy_doubles
from ..core.reducing cimport state_patch, unfold
from ..core.scratch cimport ceil_divide, round_up
from ..core.slices cimport TILE_VALUES, panel_of
from ..core.tapes.tape cimport Tape
from .members cimport Members, MemberRun, sort_members, span_of
from .tiles cimport MOST_COLUMNS, Gatherer, close_spans, run_tile, states_of, write_outputs

cdef enum:
    FOLD = 16
    FOLD_STRIDE = FOLD + 8
    SIDE_BY_SIDE = 256  # groups, at most


cdef inline Py_ssize_t block_length(Py_ssize_t groups) noexcept nogil:
    """Long enough to repay a visit to every state, and otherwise short enough for the cache."""
    return min(max(1 << 16, 8 * groups), 1 << 30)


cdef inline void reduce_block(Gatherer* gatherer, Members members, Py_ssize_t count, States states,
                              double* folded) noexcept nogil:
    """Into fresh states, one for each group."""
    cdef Py_ssize_t groups = gatherer.groups.size, first = 0, columns, i
    cdef Py_ssize_t large = 2 * (count // groups) + 32 if groups >= LANES else 0
    cdef Py_ssize_t width = TILE_VALUES // (count // groups + 8) & -FOLD
    cdef MemberRun[SIDE_BY_SIDE] spans
    if not sort_members(members.order, members.starts, gatherer.groups.codes + members.first,
                        count, groups, gatherer.groups.watch):
        return
    gatherer.across_series, gatherer.outputs, gatherer.first = False, NULL, members.first
    while first < groups and not interrupted(gatherer.groups.watch):
        columns = min(max(width, FOLD), SIDE_BY_SIDE, groups - first)
        for i in range(round_up(columns, LANES)):
            spans[i] = span_of(members, first + min(i, columns - 1))
            spans[i].count *= i < columns and spans[i].count <= large
        reduce_spans(gatherer, spans, round_up(columns, LANES),
                     States(states.data + first, states.stride))
        for i in range(first, first + columns):
            if span_of(members, i).count > large:
                reduce_large(gatherer, span_of(members, i), States(folded, FOLD_STRIDE),
                             States(states.data + i, states.stride))
        first += columns


cdef inline void reduce_spans(Gatherer* gatherer, const MemberRun* spans, Py_ssize_t columns,
                              States states) noexcept nogil:
    cdef Py_ssize_t shortest = spans[0].count, longest = 0, rows, i
    for i in range(columns):
        shortest, longest = min(shortest, spans[i].count), max(longest, spans[i].count)
    gatherer.spans, gatherer.states, gatherer.row = spans, states, 0
    while gatherer.row < longest:
        rows = min(TILE_VALUES // columns, longest - gatherer.row)
        if not gatherer.groups.pads and gatherer.row + 8 <= shortest:  # masks are slower
            rows = min(rows, shortest - gatherer.row)
        gatherer.ragged = gatherer.row + rows > shortest
        run_tile(gatherer, rows, columns)
        gatherer.row += rows
        if gatherer.row < longest and interrupted(gatherer.groups.watch):
            return
    close_spans(gatherer, states, columns, longest == 0)


cdef inline void reduce_large(Gatherer* gatherer, MemberRun span, States folded,
                              States state) noexcept nogil:
    cdef const Tape* tape = gatherer.groups.slices.tape
    cdef const Reducer* reducer
    cdef MemberRun[FOLD] parts
    cdef States own
    cdef int i
    for i in range(FOLD):
        parts[i] = MemberRun(span.order + span.count * i // FOLD,
                             span.count * (i + 1) // FOLD - span.count * i // FOLD)
    reduce_spans(gatherer, parts, FOLD, folded)
    for i in range(tape.sink_count):
        reducer = &tape.sinks[i].reducer
        own = states_of(gatherer.groups, folded, i)
        unfold(reducer, own, 1, FOLD, 0)
        copy_doubles(state_patch(reducer, states_of(gatherer.groups, state, i), 1),
                     state_patch(reducer, own, 1))


cdef inline void write_groups(Gatherer* gatherer, States states, Py_ssize_t series) noexcept nogil:
    cdef Py_ssize_t groups = gatherer.groups.size, i
    gatherer.across_series = False
    for i in range(ceil_divide(groups, MOST_COLUMNS)):
        if interrupted(gatherer.groups.watch):
            return
        write_outputs(gatherer, States(states.data + i * MOST_COLUMNS, states.stride),
                      panel_of(&gatherer.groups.slices, 1, series), i * MOST_COLUMNS,
                      min(MOST_COLUMNS, groups - i * MOST_COLUMNS))
