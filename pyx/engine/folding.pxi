# A narrow tile is folded: `fold` rows are taken as one, so each output has that many states, which
# are combined at the end. A run is a tile of one column, and its states lie side by side.

cdef Py_ssize_t choose_fold(const Layout* layout, Py_ssize_t wanted) noexcept nogil:
    """The fold that gives about `wanted` columns."""
    cdef Py_ssize_t columns = 1 if layout.runs else layout.columns.length
    cdef Py_ssize_t fold = 1, rows = layout.tile_rows
    if columns > layout.tile_columns:
        return 1
    while fold * columns < LANES and 2 * fold <= rows:
        fold *= 2
    while ((fold * columns < wanted or (fold * columns % LANES and columns < 4 * SHORT))
           and 16 * fold <= rows):
        fold *= 2
    return fold


cdef void reduce_folded(const Reducer* reducer, Request* request, Py_ssize_t fold) noexcept nogil:
    cdef Tile* tile = &request.tile
    cdef Py_ssize_t columns = tile.columns, rest = tile.rows & (fold - 1)
    if fold == 1:
        reduce_tile(reducer, request)
        return
    check(tile.stride == columns * size_of(tile.type))
    if request.first and tile.rows < fold:
        init_states(reducer, request.states, fold * columns)
    tile.rows = <unsigned>tile.rows // <unsigned>fold
    tile.columns *= fold
    tile.stride *= fold
    tile.where_stride *= fold
    tile.index_step *= fold
    if tile.rows:
        reduce_tile(reducer, request)
    if rest:
        skip_rows(tile, tile.rows)
        tile.rows, tile.columns, request.first = 1, rest * columns, False
        reduce_tile(reducer, request)


cdef void fold_runs(const Reducer* reducer, const Request* request, Py_ssize_t fold) noexcept nogil:
    """Reduce a tile whose rows are runs."""
    cdef const Tile* runs = &request.tile
    cdef Request one
    cdef Py_ssize_t run
    one.lookahead, one.condensed = request.lookahead, NULL
    for run in range(runs.rows):
        one.tile = runs[0]
        skip_rows(&one.tile, run)
        one.tile.rows, one.tile.columns, one.tile.index = runs.columns, 1, runs.index
        one.tile.stride, one.tile.where_stride = size_of(runs.type), 1
        one.states = States(request.states.data + run * fold, request.states.stride)
        one.first = request.first
        reduce_folded(reducer, &one, fold)


cdef inline void unfold_panel(const Reducer* reducer, States states, const Layout* layout,
                              Py_ssize_t columns, Py_ssize_t fold, int position) noexcept nogil:
    """Leave one state for each output. `position` is the number of that operand."""
    if fold > 1:
        if layout.runs and columns > 1:
            interleave_runs(reducer, states, columns, fold)
        unfold(reducer, states, columns, fold, layout.rows.strides[position])
    if layout.merged:
        unfold(reducer, states, 1, columns, layout.columns.strides[position])


cdef void interleave_runs(const Reducer* reducer, States states, Py_ssize_t runs,
                          Py_ssize_t fold) noexcept nogil:
    """Lay the states of runs out as those of a folded tile's columns."""
    cdef double[LANES * PANEL_RUNS] buffer
    cdef double* field = states.data
    check(fold * runs <= LANES * PANEL_RUNS)
    for _ in range(reducer.fields):
        memcpy(buffer, field, fold * runs * sizeof(double))
        gather(field, Patch(<char*>buffer, fold, runs, sizeof(double), fold * sizeof(double)),
               sizeof(double))
        field += states.stride


cdef void unfold(const Reducer* reducer, States states, Py_ssize_t columns, Py_ssize_t fold,
                 double index_step) noexcept nogil:
    """Combine the states of folded rows, in a tree, into the first `columns`."""
    cdef double* index = states.data + (reducer.fields - 1) * states.stride
    cdef Py_ssize_t row, column, half
    if reducer.traits & INDEXED:  # so far, each position is that of its fold's first row
        for row in range(1, fold):
            for column in range(columns):
                index[row * columns + column] += row * index_step
    while fold > 1:
        half = fold >> 1
        fold -= half
        combine_states(reducer, states, States(states.data + fold * columns, states.stride),
                       half * columns)
