# A few adjacent values go to their reducer as one tile, with no sweep.
cimport numpy as cnp
from libc.math cimport NAN
from libc.string cimport memcpy

from ...base.checks cimport static_assert
from ...base.machine cimport FloatMode, enter_default_mode, restore_mode
from ..core.scratch cimport ceil_divide
from ..core.tape cimport *
from ..core.threads cimport BRIEF_VALUES
from .folding cimport *

cdef enum:
    FEW = 1024  # floats; those that are condensed may be as many as a brief job has


cdef inline int reduce_few(const Tape* tape, cnp.ndarray array, double parameter, char* result,
                           Workspace* workspace) noexcept:
    """Over all axes. Returns the faults, or -1 unless the tape and the array suit."""
    cdef Py_ssize_t count = cnp.PyArray_SIZE(array)
    cdef const Sink* sink = &tape.sinks[0]
    if (tape.length != 2 or not tape.plain or not tape.one_each or count == 0
            or not cnp.PyArray_IS_C_CONTIGUOUS(array) or cnp.PyArray_ISBYTESWAPPED(array)):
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
        if count <= BLOCK_ROWS:
            faults = repeat_few(&request, projection, result)
        elif pad_few(&request):
            faults = write_states(&sink.reducer, request.states, projection, &out, buffer)
    restore_mode(&mode)
    return faults


cdef inline double float_at(const char* data, Py_ssize_t i, Type type) noexcept nogil:
    cdef double wide
    cdef float narrow
    if type == FLOAT64:
        memcpy(&wide, data + i * sizeof(double), sizeof(double))
        return wide
    memcpy(&narrow, data + i * sizeof(float), sizeof(float))
    return narrow


cdef inline int repeat_few(Request* request, Projection projection, char* result) noexcept nogil:
    """As one block with the same column in each lane, which spares combining them."""
    cdef Tile* tile = &request.tile
    cdef double[BLOCK_ROWS * LANES] values
    cdef double[2 * LANES] results, buffer
    cdef int size = size_of(projection.type), lane
    cdef Patch out = tile_patch(results, 1, LANES, size)
    cdef Py_ssize_t i
    for i in range(tile.columns):
        for lane in range(LANES):
            values[i * LANES + lane] = float_at(tile.data, i, tile.type)
    tile[0] = plain_tile(values, LANES * 8, tile.columns, LANES, FLOAT64, tile.skipna)
    cdef int faults = write_tile(request, projection, &out, buffer)
    memcpy(result, results, size)
    return faults


cdef inline bint pad_few(Request* request) noexcept nogil:
    """Reduce to one state, with the last row filled out by gaps. Fails if there is a true NaN."""
    cdef Tile* tile = &request.tile
    cdef double* values = <double*>request.workspace.condensed.values
    cdef double spoiled = 0
    cdef Py_ssize_t count = tile.columns, i
    static_assert(FEW + LANES <= CONDENSED_VALUES)
    if tile.type == FLOAT64:
        memcpy(values, tile.data, count * sizeof(double))
    else:
        for i in range(count):
            values[i] = float_at(tile.data, i, FLOAT32)
    for i in range(0 if tile.skipna else count):
        spoiled = 1 if values[i] != values[i] else spoiled
    if spoiled:
        return False
    for i in range(LANES):
        values[count + i] = NAN
    tile[0] = plain_tile(values, LANES * 8, ceil_divide(count, LANES), LANES, FLOAT64, True)
    tile.index_stride = LANES
    reduce_states(request)
    unfold(request.reducer, request.states, 1, LANES, 1)
    return True
