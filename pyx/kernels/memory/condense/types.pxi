# Picks the loops for a tile's type. Most are plain loops that the compiler vectorises.

cdef void condense(Workspace* work, Condensing how, const Tile* tile, bint runs,
                   Lookahead* ahead) noexcept nogil:
    check(tile.rows <= CONDENSED_VALUES if runs
          else tile.rows <= CONDENSED_ROWS and tile.columns <= CONDENSED_VALUES)
    cdef Condensed* out = &work.condensed
    cdef Type type = tile.type
    if size_of(type) == 1 and is_verdict(how):  # bytes serve as truth values
        type, how = BOOL, LARGEST if how == ANY_NONZERO else SMALLEST
    out.type, out.located, out.has_nan = type, how in (FIRST_LARGEST, FIRST_SMALLEST), False
    out.repeats = tile.columns if runs else tile.rows
    if type == FLOAT64:
        condense_numbers(work, how, tile[0], runs, <const double*>tile.data, ahead)
    elif type == FLOAT32:
        condense_numbers(work, how, tile[0], runs, <const float*>tile.data, ahead)
    elif type == INT64:
        condense_numbers(work, how, tile[0], runs, <const int64_t*>tile.data, ahead)
    elif type == UINT64:
        condense_numbers(work, how, tile[0], runs, <const uint64_t*>tile.data, ahead)
    elif type == INT32:
        condense_numbers(work, how, tile[0], runs, <const int32_t*>tile.data, ahead)
    elif type == UINT32:
        condense_numbers(work, how, tile[0], runs, <const uint32_t*>tile.data, ahead)
    elif type == INT16:
        condense_numbers(work, how, tile[0], runs, <const int16_t*>tile.data, ahead)
    elif type == UINT16:
        condense_numbers(work, how, tile[0], runs, <const uint16_t*>tile.data, ahead)
    elif type == INT8:
        condense_numbers(work, how, tile[0], runs, <const int8_t*>tile.data, ahead)
    else:
        condense_numbers(work, how, tile[0], runs, <const uint8_t*>tile.data, ahead)
    if is_verdict(how):
        counts_to_truth(out, how == ALL_NONZERO, tile.rows if runs else tile.columns)


cdef void condense_numbers(Workspace* work, Condensing how, Tile tile, bint runs, const number* x,
                           Lookahead* ahead) noexcept nogil:
    """Each call below has constant arguments, and so gets loops of its own."""
    cdef Condensed* out = &work.condensed
    cdef bint truth = number is uint8_t and out.type == BOOL
    cdef bint skipna = (number is float or number is double) and tile.skipna
    if is_extreme(how):
        if how in (SMALLEST, FIRST_SMALLEST):
            pick_extremes(work, tile, runs, x, Order(True, skipna, truth, out.located), ahead)
        else:
            pick_extremes(work, tile, runs, x, Order(False, skipna, truth, out.located), ahead)
    elif is_of_truth(how) or (truth and how != WRAPPED_PRODUCT):
        count_nonzero(work, tile, runs, x, ahead)
    elif number is float or number is double:
        check(False)
    elif how == WRAPPED_PRODUCT:
        totals(work, tile, runs, x, <uint64_t>1, truth, ahead)
    elif sizeof(number) <= 2:
        totals(work, tile, runs, x, <int32_t>0, False, ahead)
    else:
        totals(work, tile, runs, x, <uint64_t>0, False, ahead)


cdef inline void pick_extremes(Workspace* work, Tile tile, bint runs, const number* x, Order order,
                               Lookahead* ahead) noexcept nogil:
    cdef Condensed* out = &work.condensed
    cdef number* values = <number*>out.values
    cdef bint smallest = order.smallest
    cdef Py_ssize_t i
    cdef int nan = 0
    if runs and order.skipna:
        run_extremes(work, tile, x, Order(smallest, True, False, order.locate), ahead)
    elif runs:
        run_extremes(work, tile, x, Order(smallest, False, order.truth, order.locate), ahead)
    elif order.skipna and order.locate:
        column_extremes(work, tile, x, Order(smallest, True, False, True), ahead)
    elif order.skipna:
        column_extremes(work, tile, x, Order(smallest, True, False, False), ahead)
    elif order.locate:
        column_extremes(work, tile, x, Order(smallest, False, order.truth, True), ahead)
    else:
        column_extremes(work, tile, x, Order(smallest, False, False, False), ahead)
    if number is float or number is double:
        for i in range(tile.rows if runs else tile.columns):
            nan |= values[i] != values[i]
        out.has_nan = nan
        for i in range((tile.rows if runs else tile.columns) if nan else 0):
            values[i] = values[i] if values[i] == values[i] else <number>NAN
