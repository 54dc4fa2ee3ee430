# Tiles of groups' members, through the tape into states, and those to results.
from ...base.machine cimport add_flags
from ...base.reducer cimport *
from ..core.arrays cimport Strided
from ..core.kernels cimport scatter
from ..core.reducing cimport (field_of, init_states, leave_out, reduce_states, start_request,
                              write_states, write_tile)
from ..core.slices cimport TILE_VALUES, Panel, Reader, Slices, results_of
from ..core.tapes.tape cimport (Machine, Output, Sink, Tape, View, Walk, projection_of, run_tape,
                                try_gaps)
from .members cimport MemberRun

cdef enum:
    MOST_COLUMNS = 1024  # of a tile

cdef struct Groups:
    Slices slices
    Strided[MAX_OPERANDS] outputs
    const int32_t* codes
    Py_ssize_t size  # the number of groups
    double parameter
    bint pads  # NaN in the first input is as good as a mask
    bint indexed  # a state has a position
    Py_ssize_t[MAX_OPERANDS + 1] first_fields  # of each sink, among those of all
    Watch* watch
    unsigned char faults  # of the results

# One worker's, and the tile at hand. Its rows are members from `row` on. Its columns are either
# neighbouring series of one span, or each a span of its own in one series.
cdef struct Gatherer:
    char[TILE_VALUES] present
    double[2 * MOST_COLUMNS] buffer
    Workspace workspace
    Groups* groups
    Reader reader  # for its machine, and the series that are open
    Py_ssize_t first, row  # as in Members; and of the tile
    const MemberRun* spans
    bint across_series
    bint ragged  # some spans end within it
    States states
    Patch* outputs  # NULL, or where it is to be projected at once


cdef inline States states_of(const Groups* groups, States states, int sink) noexcept nogil:
    return States(field_of(states, groups.first_fields[sink]), states.stride)


cdef inline void run_tile(Gatherer* gatherer, Py_ssize_t rows, Py_ssize_t columns) noexcept nogil:
    cdef Walk walk = Walk(load_members, reduce_members, NULL)
    gatherer.reader.machine.rows, gatherer.reader.machine.columns = rows, columns
    run_tape(&gatherer.reader.machine, &walk, gatherer)


cdef inline Py_ssize_t offset_at(const Slices* slices, int input, Py_ssize_t place) noexcept nogil:
    cdef const Py_ssize_t* strides = &slices.inputs[input].strides[0]
    cdef Py_ssize_t offset = 0
    cdef int axis
    for axis in range(slices.ndim - 1, slices.kept, -1):
        offset += place % slices.shape[axis] * strides[axis]
        place //= slices.shape[axis]
    return offset + place * strides[slices.kept]


cdef inline bint load_members(void* context, int input, View* view) noexcept nogil:
    cdef const Gatherer* gatherer = <Gatherer*>context
    if gatherer.across_series and lies_ready(gatherer, input, view):
        return False
    if view.column_stride == 8:
        gather_words(<uint64_t*>view.data, gatherer, input)
    elif view.column_stride == 4:
        gather_words(<uint32_t*>view.data, gatherer, input)
    elif view.column_stride == 2:
        gather_words(<uint16_t*>view.data, gatherer, input)
    elif view.column_stride == 1:
        gather_words(<uint8_t*>view.data, gatherer, input)
    else:
        gather_words(<Word128*>view.data, gatherer, input)
    return gatherer.groups.slices.inputs[input].swapped


cdef inline bint lies_ready(const Gatherer* gatherer, int input, View* view) noexcept nogil:
    """If the rows are evenly spaced, the view is pointed at them."""
    cdef const Slices* slices = &gatherer.groups.slices
    cdef const Strided* array = &slices.inputs[input]
    cdef const uint32_t* order = gatherer.spans.order + gatherer.row
    cdef Py_ssize_t start = offset_at(slices, input, order[0]), stride = view.stride, row
    if array.swapped or not array.aligned or array.strides[slices.kept - 1] != view.column_stride:
        return False
    for row in range(1, gatherer.reader.machine.rows):
        if row == 1:
            stride = offset_at(slices, input, order[1]) - start
        elif offset_at(slices, input, order[row]) != start + row * stride:
            return False
    view.data, view.stride = gatherer.reader.starts[input] + start, stride
    return True


cdef inline void gather_words(word* out, const Gatherer* gatherer, int input) noexcept nogil:
    cdef const Slices* slices = &gatherer.groups.slices
    cdef const Machine* machine = &gatherer.reader.machine
    cdef Py_ssize_t rows = machine.rows, columns = machine.columns, row, column
    cdef Py_ssize_t step = slices.inputs[input].strides[slices.kept - gatherer.across_series]
    cdef const char* data = gatherer.reader.starts[input]
    cdef const uint32_t* order = gatherer.spans.order + gatherer.row
    if gatherer.across_series:
        for row in range(rows):
            data = gatherer.reader.starts[input] + offset_at(slices, input, order[row])
            if step == sizeof(word) and columns >= 16:
                memcpy(out + row * columns, data, columns * sizeof(word))
                continue
            for column in range(columns):
                memcpy(out + row * columns + column, data + column * step, sizeof(word))
        return
    if gatherer.ragged:  # all bits set make a NaN, in either byte order
        memset(out, 0xff * (input == 0 and gatherer.groups.pads), rows * columns * sizeof(word))
    for column in range(columns):
        order = gatherer.spans[column].order + gatherer.row
        rows = min(gatherer.spans[column].count - gatherer.row, machine.rows)
        if slices.ndim == slices.kept + 1:
            data = gatherer.reader.starts[input] + gatherer.first * step
            for row in range(rows):
                memcpy(out + row * columns + column, data + order[row] * step, sizeof(word))
            continue
        for row in range(rows):
            memcpy(out + row * columns + column,
                   data + offset_at(slices, input, gatherer.first + order[row]), sizeof(word))


cdef inline void reduce_members(void* context, int number, const Tile* tile) noexcept nogil:
    """A position is at first a member's rank in its span."""
    cdef Gatherer* gatherer = <Gatherer*>context
    cdef const Groups* groups = gatherer.groups
    cdef const Sink* sink = &groups.slices.tape.sinks[number]
    cdef Py_ssize_t row, column
    cdef Request request
    start_request(&request, &sink.reducer, states_of(groups, gatherer.states, number),
                  &gatherer.workspace, &gatherer.reader.machine.lookahead)
    request.tile, request.first = tile[0], gatherer.row == 0
    request.tile.index = gatherer.row
    if gatherer.ragged and not groups.pads:
        memset(gatherer.present, 1, tile.rows * tile.columns)
        for column in range(tile.columns):
            for row in range(max(gatherer.spans[column].count - gatherer.row, 0), tile.rows):
                gatherer.present[row * tile.columns + column] = 0
        leave_out(&request.tile, gatherer.present)
    try_gaps(&request.tile, &gatherer.reader.machine, sink)
    if gatherer.outputs == NULL:
        reduce_states(&request)
    else:
        add_flags(&gatherer.groups.faults, write_tile(
            &request, projection_of(&groups.slices.tape.outputs[sink.output], groups.parameter),
            &gatherer.outputs[sink.output], gatherer.buffer))


cdef inline void close_spans(const Gatherer* gatherer, States states, Py_ssize_t columns,
                             bint empty) noexcept nogil:
    """After their last tile, if they had any. Ranks become places."""
    cdef const Tape* tape = gatherer.groups.slices.tape
    cdef const Reducer* reducer
    cdef const MemberRun* span
    cdef double* positions
    cdef Py_ssize_t column
    cdef int i
    for i in range(tape.sink_count):
        reducer = &tape.sinks[i].reducer
        if empty:
            init_states(reducer, states_of(gatherer.groups, states, i), columns)
        if reducer.position >= 0:
            for column in range(columns):
                positions = field_of(states_of(gatherer.groups, states, i), reducer.position)
                span = gatherer.spans + (0 if gatherer.across_series else column)
                if isfinite(positions[column]):
                    positions[column] = gatherer.first + span.order[<Py_ssize_t>positions[column]]


cdef inline void write_outputs(Gatherer* gatherer, States states, Panel panel, Py_ssize_t group,
                               Py_ssize_t count) noexcept nogil:
    """Of up to MOST_COLUMNS series of one group, or groups of one series."""
    cdef Groups* groups = gatherer.groups
    cdef const Tape* tape = groups.slices.tape
    cdef const Output* output
    cdef States own
    cdef Patch out
    cdef int i
    for i in range(tape.output_count):
        output = &tape.outputs[i]
        own = states_of(groups, states, output.sink)
        out = results_of(&groups.slices, &groups.outputs[i], panel, group, count)
        out = out if gatherer.across_series else flipped(out)
        if output.field >= 0:
            scatter(out, field_of(own, output.field), sizeof(double))
        else:
            add_flags(&groups.faults, write_states(
                &tape.sinks[output.sink].reducer, own, projection_of(output, groups.parameter),
                &out, gatherer.buffer))
