# A reducer's steps, as the engine asks for them.

cdef inline void init_states(const Reducer* reducer, States states,
                             Py_ssize_t columns) noexcept nogil:
    cdef Request request
    request.step, request.states, request.columns = INIT, states, columns
    reducer.kernel(&request)


cdef inline void combine_states(const Reducer* reducer, States states, States others,
                                Py_ssize_t columns) noexcept nogil:
    cdef Request request
    request.step, request.states, request.others, request.columns = COMBINE, states, others, columns
    reducer.kernel(&request)


cdef inline int project_states(const Reducer* reducer, States states, Py_ssize_t columns,
                               const Output* output, double ddof, double* results,
                               Request* pending=NULL) noexcept nogil:
    """As float64 or int64, whichever is of the output's kind. Returns the faults.

    With `pending`, the states are those of its tile alone.
    """
    cdef Request own
    cdef Request* request = &own if pending == NULL else pending
    request.step = PROJECT if pending == NULL else WHOLE
    request.states, request.columns = states, columns
    request.projection = Projection(output.statistic, output.type < FLOAT16, output.undefined, ddof)
    request.results = results
    return reducer.kernel(request)


cdef void reduce_folded(const Reducer* reducer, Request* request, Py_ssize_t fold) noexcept nogil:
    """Reduce a tile, taking every `fold` rows as one."""
    cdef Tile* tile = &request.tile
    cdef Py_ssize_t columns = tile.columns, rest = tile.rows & (fold - 1)
    request.step, request.columns = REDUCE, columns
    if fold == 1:
        reducer.kernel(request)
        return
    check(tile.stride == columns * size_of(tile.type))
    if request.first and tile.rows < fold:
        init_states(reducer, request.states, fold * columns)
    tile.rows = <unsigned>tile.rows // <unsigned>fold
    tile.stride *= fold
    tile.where_stride *= fold
    tile.index_step *= fold
    if tile.rows:
        request.columns = tile.columns = fold * columns
        reducer.kernel(request)
    if rest:
        tile.data += tile.rows * tile.stride
        if tile.where != NULL:
            tile.where += tile.rows * tile.where_stride
        tile.index += tile.rows * tile.index_step
        tile.rows, request.first = 1, False
        request.columns = tile.columns = rest * columns
        reducer.kernel(request)


cdef void unfold(const Reducer* reducer, States states, Py_ssize_t columns, Py_ssize_t fold,
                 double index_step) noexcept nogil:
    """Combine the states of folded rows, in a tree, into the first `columns`."""
    cdef double* index = states.data + (reducer.fields - 1) * states.stride
    cdef Py_ssize_t row, column
    if reducer.traits & INDEXED:  # so far, each position is that of its fold's first row
        for row in range(1, fold):
            for column in range(columns):
                index[row * columns + column] += row * index_step
    while fold > 1:
        fold >>= 1
        combine_states(reducer, states, States(states.data + fold * columns, states.stride),
                       fold * columns)


cdef void reduce_plainly(const Reducer* reducer, States states, Tile tile,
                         bint first) noexcept nogil:
    cdef Lookahead nothing
    cdef Request request
    aim_at_nothing(&nothing)
    request.tile, request.states, request.first, request.lookahead = tile, states, first, &nothing
    reduce_folded(reducer, &request, 1)


cdef inline Patch state_patch(const Reducer* reducer, States states,
                              Py_ssize_t columns) noexcept nogil:
    return Patch(<char*>states.data, reducer.fields, columns, states.stride * sizeof(double),
                 sizeof(double))


cdef inline void copy_doubles(Patch out, Patch x) noexcept nogil:
    target.copy(&out, &x, sizeof(double), NULL)


cdef void add_initial(const Reducer* reducer, States states, Py_ssize_t columns, char* value,
                      Type type, double* buffer) noexcept nogil:
    gather(buffer, Patch(value, 1, columns, 0, 0), size_of(type))
    reduce_plainly(reducer, states, Tile(<char*>buffer, 0, 1, columns, type, False, NULL, 0, 0, 0),
                   False)


cdef int write_output(const Reducer* reducer, States states, const Output* output, double ddof,
                      const Patch* patch, double* buffer, Request* pending=NULL) noexcept nogil:
    """Project states into one row of an output. The buffer has room for two such rows."""
    if output.field >= 0:
        scatter(patch[0], states.data + output.field * states.stride, sizeof(double))
        return 0
    cdef bint integer = output.type < FLOAT16
    cdef int size = size_of(output.type), faults
    cdef bint adjacent = patch.column_stride == size or patch.columns == 1
    cdef char* narrow = patch.data if adjacent else <char*>(buffer + patch.columns)
    faults = project_states(reducer, states, patch.columns, output, ddof,
                            <double*>narrow if size == 8 else buffer, pending)
    if integer and size < 8:
        target.cast(narrow, output.type, <char*>buffer, INT64, patch.columns)
    elif size < 8:
        take_faults()
        target.cast(narrow, output.type, <char*>buffer, FLOAT64, patch.columns)
        faults |= take_faults() & (OVERFLOW | UNDERFLOW)
    if not adjacent:
        scatter(patch[0], narrow, size)
    return faults
