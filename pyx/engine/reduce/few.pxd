# A few adjacent values go to their reducer as one tile, with no sweep.
cimport numpy as cnp

from ...base.machine cimport FloatMode, enter_default_mode, restore_mode
from ...base.reducer cimport *
from ..core.jobs.threads cimport BRIEF_VALUES
from ..core.reducing cimport (field_of, reduce_states, start_request, unfold, write_states,
                              write_tile)
from ..core.tapes.tape cimport Sink, Tape, projection_of

cdef enum:
    FEW = 1024  # floats; those that are condensed may be as many as a brief job has


cdef inline int reduce_few(const Tape* tape, cnp.ndarray array, double parameter, char* result,
                           Workspace* workspace) noexcept:
    """Over all axes. Returns the faults, or -1 unless the tape and the array suit."""
    cdef Py_ssize_t count = array.shape[0] if array.ndim == 1 else cnp.PyArray_SIZE(array)
    cdef const Sink* sink = &tape.sinks[0]
    if (tape.length != 2 or not tape.plain or not tape.one_each or count == 0
            or cnp.PyArray_ISBYTESWAPPED(array) or not (
                cnp.PyArray_IS_C_CONTIGUOUS(array)
                or (cnp.PyArray_IS_F_CONTIGUOUS(array) and sink.reducer.position < 0))):
        return -1
    cdef double[MAX_FIELDS * 2 * LANES] fields
    cdef double[2] buffer
    cdef Projection projection = projection_of(&tape.outputs[0], parameter)
    cdef Patch out = Patch(result, 1, 1, 0, 0)
    cdef Lookahead nothing
    cdef Request request
    cdef FloatMode mode
    cdef int faults = -1
    aim_at_nothing(&nothing)
    start_request(&request, &sink.reducer, States(&fields[0], 2 * LANES), workspace, &nothing)
    request.tile = plain_tile(array.data, 0, 1, count, sink.type, sink.skipna)
    enter_default_mode(&mode)
    if sink.condenses and count <= BRIEF_VALUES and cnp.PyArray_ISALIGNED(array):
        request.runs = True
        faults = write_tile(&request, projection, &out, buffer)
    elif not sink.condenses and count <= FEW and among(sink.type, MACHINE_FLOATS):
        if fold_few(&request):
            faults = write_states(&sink.reducer, request.states, projection, &out, buffer)
    restore_mode(&mode)
    return faults


cdef inline void copy_few(double* values, const Tile* tile) noexcept nogil:
    cdef float narrow
    cdef Py_ssize_t i
    if tile.type == FLOAT64:
        memcpy(values, tile.data, tile.columns * sizeof(double))
        return
    for i in range(tile.columns):
        memcpy(&narrow, tile.data + i * sizeof(float), sizeof(float))
        values[i] = narrow


cdef inline bint fold_few(Request* request) noexcept nogil:
    """Reduce to one state, with the last row filled out by gaps. Fails if there is a true NaN."""
    cdef Tile* tile = &request.tile
    cdef double* values = <double*>request.workspace.condensed.values
    cdef Py_ssize_t count = tile.columns, i
    # Each doubling halves the rows, but combining costs as much as some tens of them.
    cdef int doublings = (count > BLOCK_ROWS) + (count > 2 * BLOCK_ROWS) + (count > 4 * BLOCK_ROWS)
    cdef int fold = 1 << doublings
    cdef bint skipna = tile.skipna
    static_assert(FEW + LANES <= CONDENSED_VALUES)
    copy_few(values, tile)
    for i in range(LANES):
        values[count + i] = NAN
    tile[0] = plain_tile(values, fold * 8, count + fold - 1 >> doublings, fold, FLOAT64,
                         skipna or count % fold != 0)
    tile.index_stride, request.has_room = fold, True
    reduce_states(request)
    unfold(request.reducer, request.states, 1, fold, 1)
    return skipna or field_of(request.states, request.reducer.count)[0] == count
