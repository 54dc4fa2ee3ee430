# A narrow tile is folded: `fold` rows are taken as one, so each output has that many states, which
# are combined at the end. A run is a tile of one column, and its states lie side by side.
from ...base.reducer cimport *
from ..core.kernels cimport fill_truth, gather, memory
from ..core.reducing cimport init_states, reduce_plainly, reduce_states, start_request, unfold
from .layouts.layout cimport PANEL_RUNS, SHORT, Layout


cdef inline Py_ssize_t choose_fold(const Layout* layout, Py_ssize_t wanted) noexcept nogil:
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


cdef inline void reduce_folded(Request* request, Py_ssize_t fold) noexcept nogil:
    cdef Tile* tile = &request.tile
    cdef Py_ssize_t columns = tile.columns, rest = tile.rows & (fold - 1)
    if fold == 1:
        reduce_states(request)
        return
    check(tile.stride == columns * size_of(tile.type))
    if request.first and tile.rows < fold:
        init_states(request.reducer, request.states, fold * columns)
    tile.rows = <unsigned>tile.rows // <unsigned>fold
    tile.columns *= fold
    tile.stride *= fold
    tile.where_stride *= fold
    tile.index_stride *= fold
    if tile.rows:
        reduce_states(request)
    if rest:
        skip_rows(tile, tile.rows)
        tile.rows, tile.columns, request.first = 1, rest * columns, False
        reduce_states(request)


cdef inline void fold_runs(const Request* request, Py_ssize_t fold) noexcept nogil:
    """Reduce a tile whose rows are runs."""
    cdef const Tile* runs = &request.tile
    cdef Py_ssize_t rows = <unsigned>runs.columns // <unsigned>fold, run
    cdef Request one
    start_request(&one, request.reducer, request.states, request.workspace, request.lookahead)
    one.tile, one.first = runs[0], request.first
    one.tile.rows, one.tile.columns, one.tile.stride = rows, fold, fold * size_of(runs.type)
    one.tile.where_stride, one.tile.index_stride = fold, fold * runs.index_stride
    for run in range(runs.rows if rows else 0):
        one.tile.data = runs.data + run * runs.stride
        if runs.where != NULL:
            one.tile.where = runs.where + run * runs.where_stride
        one.states.data = request.states.data + run * fold
        reduce_states(&one)
    if rows * fold < runs.columns:
        reduce_ends(request, rows * fold, fold)


cdef inline void reduce_ends(const Request* request, Py_ssize_t start,
                             Py_ssize_t fold) noexcept nogil:
    """Reduce what is left of all the runs from `start`, as one row with gaps."""
    cdef const Tile* runs = &request.tile
    cdef Py_ssize_t rest = runs.columns - start, count = runs.rows * fold
    cdef int size = size_of(runs.type)
    cdef unsigned char[LANES * PANEL_RUNS] present
    cdef char* values = <char*>request.workspace.condensed.values  # which only condensing uses
    cdef Py_ssize_t plane_size = LANES * PANEL_RUNS * 8
    cdef Patch places, ends
    cdef int plane
    for plane in range(request.reducer.planes):
        places = Patch(values + plane * plane_size, runs.rows, rest, fold * size, size)
        ends = Patch(<char*>runs.data + plane_offset(runs, plane) + start * size, runs.rows, rest,
                     runs.stride, size)
        memset(places.data, 0, count * size)
        memory.copy(&places, &ends, size, NULL)
    memset(present, 0, count)
    places = Patch(<char*>present, runs.rows, rest, fold, 1)
    if runs.where == NULL:
        fill_truth(places)
    else:
        ends = Patch(<char*>runs.where + start, runs.rows, rest, runs.where_stride, 1)
        memory.copy(&places, &ends, 1, NULL)
    reduce_plainly(request.reducer, request.states,
                   Tile(values, 0, 1, count, runs.type, runs.skipna, &present[0], 0,
                        runs.index + start * runs.index_stride, 0, plane_size, 2 * plane_size),
                   request.first and start == 0, request.workspace)


cdef inline void unfold_panel(const Reducer* reducer, States states, const Layout* layout,
                              Py_ssize_t columns, Py_ssize_t fold, int position) noexcept nogil:
    """Leave one state for each output. `position` is the number of that operand."""
    if fold > 1:
        if layout.runs and columns > 1:
            interleave_runs(reducer, states, columns, fold)
        unfold(reducer, states, columns, fold, layout.rows.strides[position])
    if layout.merged:
        unfold(reducer, states, 1, columns, layout.columns.strides[position])


cdef inline void interleave_runs(const Reducer* reducer, States states, Py_ssize_t runs,
                                 Py_ssize_t fold) noexcept nogil:
    """Lay the states of runs out as those of a folded tile's columns."""
    cdef double[LANES * PANEL_RUNS] buffer
    cdef double* field = states.data
    check(fold * runs <= LANES * PANEL_RUNS)
    for _ in range(reducer.fields):
        memcpy(buffer, field, fold * runs * sizeof(double))
        gather(field, Patch(<char*>buffer, fold, runs, sizeof(double), fold * sizeof(double)),
               sizeof(double), NULL)
        field += states.stride
