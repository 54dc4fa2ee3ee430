# What both ways through groups share: tiles into states, and states to results.
from ...base.machine cimport add_flags
from ...base.reducer cimport *
from ..core.arrays cimport Strided
from ..core.kernels cimport scatter
from ..core.reducing cimport field_of, start_request, write_states
from ..core.scratch cimport Arena
from ..core.sinks cimport states_of
from ..core.slices cimport Panel, Reader, Slices, equip_reader, results_of
from ..core.tapes.tape cimport Output, Tape, projection_of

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
    Watch* watch
    unsigned char faults  # of the results

# One worker's. The rows of the tile at hand are the members of its groups from `row` on.
cdef struct Gatherer:
    double[2 * MOST_COLUMNS] buffer
    Workspace workspace
    Groups* groups
    Reader reader  # for its machine, and the series that are open
    Py_ssize_t row
    States states  # of the tile's columns


cdef inline void equip_gatherer(Gatherer* gatherer, Groups* groups, Arena* arena) noexcept nogil:
    equip_reader(&gatherer.reader, &groups.slices, arena)
    gatherer.groups, gatherer.reader.machine.quiet = groups, False


cdef inline void request_tile(Request* request, Gatherer* gatherer, int sink,
                              const Tile* tile) noexcept nogil:
    """A position is at first a member's rank in its group."""
    cdef const Tape* tape = gatherer.groups.slices.tape
    start_request(request, &tape.sinks[sink].reducer, states_of(tape, gatherer.states, sink),
                  &gatherer.workspace, &gatherer.reader.machine.lookahead)
    request.tile, request.first = tile[0], gatherer.row == 0
    request.tile.index = gatherer.row


cdef inline double* positions_of(const Groups* groups, States states, int sink) noexcept nogil:
    """NULL if its reducer keeps none."""
    cdef int field = groups.slices.tape.sinks[sink].reducer.position
    return NULL if field < 0 else field_of(states_of(groups.slices.tape, states, sink), field)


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
        own = states_of(tape, states, output.sink)
        out = results_of(&groups.slices, &groups.outputs[i], panel, group, count)
        out = out if count == 1 else flipped(out)
        if output.field >= 0:
            scatter(out, field_of(own, output.field), sizeof(double))
        else:
            add_flags(&groups.faults, write_states(
                &tape.sinks[output.sink].reducer, own, projection_of(output, groups.parameter),
                &out, gatherer.buffer))
