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


cdef inline void reduce_states(const Reducer* reducer, Request* request) noexcept nogil:
    request.step, request.columns = REDUCE, request.tile.columns
    reducer.kernel(request)


cdef inline void fill_request(Request* request, Tile tile, States states, bint first,
                              Lookahead* nothing) noexcept nogil:
    """A request about a tile, with no prefetching."""
    aim_at_nothing(nothing)
    request.tile, request.states, request.first = tile, states, first
    request.lookahead, request.condensed = nothing, NULL


cdef void reduce_plainly(const Reducer* reducer, States states, Tile tile,
                         bint first) noexcept nogil:
    cdef Lookahead nothing
    cdef Request request
    fill_request(&request, tile, states, first, &nothing)
    reduce_tile(reducer, &request)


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


cdef inline char* place_for(const Patch* patch, int size, double* buffer) noexcept nogil:
    """Where to write a row of an output: into it, or into a buffer that must be scattered."""
    return patch.data if patch.column_stride == size or patch.columns == 1 else <char*>buffer


cdef int write_output(const Reducer* reducer, States states, const Output* output, double ddof,
                      const Patch* patch, double* buffer, Request* pending=NULL) noexcept nogil:
    """Project states into one row of an output. The buffer has room for two such rows."""
    if output.field >= 0:
        scatter(patch[0], states.data + output.field * states.stride, sizeof(double))
        return 0
    cdef bint integer = output.type < FLOAT16
    cdef int size = size_of(output.type), faults
    cdef char* narrow = place_for(patch, size, buffer + patch.columns)
    faults = project_states(reducer, states, patch.columns, output, ddof,
                            <double*>narrow if size == 8 else buffer, pending)
    if integer and size < 8:
        target.cast(narrow, output.type, <char*>buffer, INT64, patch.columns)
    elif size < 8:
        take_faults()
        target.cast(narrow, output.type, <char*>buffer, FLOAT64, patch.columns)
        faults |= take_faults() & (OVERFLOW | UNDERFLOW)
    if narrow != patch.data:
        scatter(patch[0], narrow, size)
    return faults
