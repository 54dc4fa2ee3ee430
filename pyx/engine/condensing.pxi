# A reducer that condenses (see contract.pxd) is given one row in place of a tile. Where the tile
# has all the values, that row is most often the results already.

cdef inline bint can_condense(const Reducer* reducer, Type type) noexcept nogil:
    cdef Condensing how = reducer.condensing
    if how == EXACT_SUM:
        return type <= UINT32
    return is_of_truth(how) or is_extreme(how) or (how != NOTHING and type <= UINT64)


cdef void reduce_tile(const Reducer* reducer, Request* request) noexcept nogil:
    """Reduce each column, condensed if that pays. The request's tile is left as it is."""
    cdef const Tile* tile = &request.tile
    cdef Request part
    cdef Py_ssize_t row = 0
    cdef bint pays = (2 * LANES <= tile.columns <= CONDENSED_VALUES
                      and (tile.rows >= 4 or tile.type < INT64))
    if (not can_condense(reducer, tile.type) or tile.where != NULL
            or not (pays or is_of_truth(reducer.condensing))):
        reduce_states(reducer, request)
        return
    part.states, part.lookahead = request.states, request.lookahead
    while row < tile.rows:
        part.tile, part.first = tile[0], request.first and row == 0
        skip_rows(&part.tile, row)
        part.tile.rows = min(tile.rows - row, CONDENSED_ROWS)
        reduce_condensed(reducer, &part, False)
        row += CONDENSED_ROWS


cdef void reduce_condensed(const Reducer* reducer, Request* request, bint runs) noexcept nogil:
    cdef Condensed condensed
    cdef double[CONDENSED_VALUES] doubles
    target.condense(&condensed, reducer.condensing, &request.tile, runs, request.lookahead)
    stand_in(reducer, request, &condensed, runs, doubles)
    reduce_states(reducer, request)


cdef void stand_in(const Reducer* reducer, Request* request, const Condensed* condensed, bint runs,
                   double* doubles) noexcept nogil:
    """Put the condensed row in the tile's place: as floats, if they hold it exactly."""
    cdef Tile* tile = &request.tile
    cdef bint exact = is_of_truth(reducer.condensing) or (
        tile.type <= UINT32 and reducer.condensing != WRAPPED_PRODUCT)
    tile.rows, tile.columns = 1, tile.rows if runs else tile.columns
    tile.data, tile.type = <char*>condensed.values, condensed.type
    tile.skipna &= condensed.has_nan
    request.condensed = condensed
    if exact:
        target.cast(<char*>doubles, FLOAT64, tile.data, tile.type, tile.columns)
        tile.data, tile.type = <char*>doubles, FLOAT64


cdef inline int write_from_tile(const Reducer* reducer, Request* request, bint runs,
                                const Output* output, double ddof, const Patch* patch,
                                double* buffer) noexcept nogil:
    """As write_output, from a tile that has all the values."""
    cdef const Tile* tile = &request.tile
    # Condensing doubles fits no more in a vector, so a few rows of them are better taken at once.
    cdef bint direct = (is_extreme(reducer.condensing) and tile.type == FLOAT64
                        and not (runs or tile.skipna) and tile.rows <= BLOCK_ROWS)
    if direct or tile.where != NULL or not can_condense(reducer, tile.type):
        return write_output(reducer, request.states, output, ddof, patch, buffer, request)
    return write_condensed(reducer, request, runs, output, patch, buffer)


cdef int write_condensed(const Reducer* reducer, Request* request, bint runs, const Output* output,
                         const Patch* patch, double* buffer) noexcept nogil:
    cdef Condensed condensed
    cdef double[CONDENSED_VALUES] doubles
    cdef const Tile* tile = &request.tile
    cdef Condensing how = reducer.condensing
    target.condense(&condensed, how, tile, runs, request.lookahead)
    cdef bint position = condensed.located and output.statistic == 1, ready
    cdef bint empty = condensed.has_nan and tile.skipna
    if position:
        ready = tile.index == 0 and tile.index_step == 1 and not empty
    elif is_extreme(how):
        ready = output.statistic == 0
    else:
        ready = is_verdict(how) or (output.statistic == 0 and output.type < FLOAT16)
    if not ready:
        stand_in(reducer, request, &condensed, runs, doubles)
        return write_output(reducer, request.states, output, 0, patch, buffer, request)
    cdef char* place = place_for(patch, size_of(output.type), buffer)
    if position:
        target.cast(place, output.type, <char*>condensed.offsets, INT32, patch.columns)
    else:
        target.cast(place, output.type, <char*>condensed.values, condensed.type, patch.columns)
    if place != patch.data:
        scatter(patch[0], place, size_of(output.type))
    return EMPTY if empty else 0
