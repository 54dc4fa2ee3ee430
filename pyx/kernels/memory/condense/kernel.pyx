# Stands before the kernel of a reducer that declares condensing, and gives it one row in place of
# a tile. Where the tile has all the values, that row is most often the results already.
from ....base.reducer cimport *
from ....base.simd.vectors cimport *
from ...driver.exact cimport every_lane
from ...driver.lookahead cimport look_ahead
from ..numbers cimport number
from .condensing cimport (ALL_NONZERO, ANY_NONZERO, CONDENSED_POSITION, CONDENSED_VALUE,
                          FIRST_LARGEST, FIRST_SMALLEST, LARGEST, SMALLEST, WRAPPED_PRODUCT,
                          Condensing, is_extreme, is_of_truth, is_verdict)

# The loops, which are made for each type and so must share a module.
include "totals.pxi"
include "order.pxi"
include "column_extremes.pxi"
include "run_extremes.pxi"
include "types.pxi"


cdef inline double* spare_plane(Workspace* work, int plane) noexcept nogil:
    """A reducer that condenses has one input, and so stages only plane 0."""
    static_assert(<int>CONDENSED_VALUES <= <int>STAGED_PLANE)
    return &work.staged[plane * STAGED_PLANE]


cdef int condensing_kernel(const Request* request) noexcept nogil:
    if request.action not in (REDUCE, WHOLE) or not pays(request):
        return request.reducer.uncondensed(request)
    if request.action == WHOLE:
        return project_tile(request)
    cdef Tile rest = request.tile
    cdef Py_ssize_t most = rest.rows if request.runs else CONDENSED_ROWS
    cdef Request part
    part.reducer, part.action, part.states = request.reducer, REDUCE, request.states
    part.lookahead, part.workspace = request.lookahead, request.workspace
    part.runs, part.first, part.has_room = request.runs, request.first, False
    while rest.rows > 0:
        part.tile = rest
        part.tile.rows = min(rest.rows, most)
        condense_tile(&part)
        reduce_condensed(&part)
        skip_rows(&rest, most)
        rest.rows, part.first = rest.rows - most, False
    return 0


cdef inline bint pays(const Request* request) noexcept nogil:
    cdef const Tile* tile = &request.tile
    cdef Condensing how = <Condensing>request.reducer.condensing
    if tile.where != NULL or not among(tile.type, request.reducer.condensed_types):
        return False
    if not request.runs and tile.columns > CONDENSED_VALUES:  # a window's tile may be so wide
        return False
    if request.runs or is_of_truth(how):
        return True
    if request.action == WHOLE:  # no more doubles fit in a vector, so a few rows are taken at once
        return tile.type != FLOAT64 or tile.skipna or tile.rows > BLOCK_ROWS
    return tile.columns >= LANES and (tile.rows >= 4 or among(tile.type, NARROW_INTEGERS))


cdef inline void condense_tile(const Request* request) noexcept nogil:
    condense(request.workspace, <Condensing>request.reducer.condensing, &request.tile, request.runs,
             request.lookahead)


cdef int reduce_condensed(Request* request) noexcept nogil:
    """Put the condensed row in the tile's place: as floats, if they hold it exactly."""
    cdef Tile* tile = &request.tile
    cdef Condensed* row = &request.workspace.condensed
    cdef char* doubles = <char*>spare_plane(request.workspace, 1)
    cdef Condensing how = <Condensing>request.reducer.condensing
    cdef bint exact = is_of_truth(how) or (among(tile.type, NARROW_INTEGERS)
                                           and how != WRAPPED_PRODUCT)
    tile.rows, tile.columns = 1, tile.rows if request.runs else tile.columns
    tile.data, tile.type = <char*>row.values, row.type
    tile.skipna &= row.has_nan
    if exact:
        request.reducer.memory.cast(doubles, FLOAT64, tile.data, tile.type, tile.columns)
        tile.data, tile.type = doubles, FLOAT64
    request.condensed, request.columns = row, tile.columns
    return request.reducer.uncondensed(request)


cdef int project_tile(const Request* request) noexcept nogil:
    cdef const Tile* tile = &request.tile
    cdef const Projection* wanted = &request.projection
    cdef Condensed* row = &request.workspace.condensed
    cdef Condensing how = <Condensing>request.reducer.condensing
    cdef Request rest
    condense_tile(request)
    cdef bint position = row.located and wanted.statistic == CONDENSED_POSITION, ready
    cdef bint empty = row.has_nan and tile.skipna
    if position:
        ready = tile.index == 0 and tile.index_stride == 1 and not empty
    else:
        ready = is_verdict(how) or (wanted.statistic == CONDENSED_VALUE
                                    and (is_extreme(how) or among(wanted.type, INTEGERS)))
    if not ready:
        rest = request[0]
        return reduce_condensed(&rest)
    request.reducer.memory.cast(request.narrow, wanted.type,
                                <char*>row.offsets if position else <char*>row.values,
                                INT32 if position else row.type, request.columns)
    return NARROWED | (EMPTY if empty else 0)


KERNELS = {"condense": entry(<void*>condensing_kernel)}
