# States that outlive a sweep, for streams and Dask: float64 arrays with a row for each output
# and a column for each field.

cdef enum:
    STORED_COLUMNS = 256  # states that are brought into the kernels' layout at once
    STORED_STRIDE = STORED_COLUMNS + 8
    STORED_TASK = 32 * STORED_COLUMNS

cdef struct Stored:
    const Reducer* reducer
    Patch first, second, out  # a row for each field
    Output output
    double ddof
    Py_ssize_t faults


cdef Patch fields_of(cnp.ndarray states, const Reducer* reducer, Py_ssize_t count) except *:
    if (states.dtype != DTYPES[FLOAT64] or states.ndim != 2 or states.shape[0] != count
            or states.shape[1] != reducer.fields):
        raise ValueError(f"expected {count} states of {reducer.name.decode()}")
    return Patch(states.data, reducer.fields, count, states.strides[1], states.strides[0])


def combine_stored(str name, cnp.ndarray first, cnp.ndarray second, cnp.ndarray out):
    """Combine two arrays of states into a third, which may be one of them."""
    cdef Stored stored
    stored.reducer = find_reducer(name)
    stored.first = fields_of(first, stored.reducer, len(out))
    stored.second = fields_of(second, stored.reducer, len(out))
    stored.out = fields_of(out, stored.reducer, len(out))
    if not cnp.PyArray_ISWRITEABLE(out):
        raise ValueError("out is read-only")
    run_stored(&stored, combine_part)


def project_stored(str name, cnp.ndarray states, detail, dtype, double ddof):
    """A statistic of each state, and the faults."""
    cdef Stored stored
    cdef cnp.ndarray results = numpy.empty(len(states), dtype)
    stored.reducer = find_reducer(name)
    stored.first = fields_of(states, stored.reducer, len(states))
    stored.out = Patch(results.data, 1, len(states), 0, results.itemsize)
    stored.output, stored.ddof = output_for(stored.reducer, 0, detail, dtype), ddof
    stored.faults = 0
    run_stored(&stored, project_part)
    return results, stored.faults


cdef int run_stored(Stored* stored, Work work) except -1:
    cdef Py_ssize_t tasks = ceil_divide(stored.out.columns, STORED_TASK)
    cdef Job job = Job(stored, work, NULL, tasks, 1, workers_for(tasks),
                       stored.out.columns <= STORED_COLUMNS, NULL)
    return run_job(&job)


cdef inline Patch some_columns(Patch patch, Py_ssize_t start) noexcept nogil:
    patch.data += start * patch.column_stride
    patch.columns = min(patch.columns - start, STORED_COLUMNS)
    return patch


cdef States bring(double* buffer, const Reducer* reducer, Patch patch) noexcept nogil:
    cdef States states = States(buffer, STORED_STRIDE)
    copy_doubles(state_patch(reducer, states, patch.columns), patch)
    return states


cdef void combine_part(void* context, Py_ssize_t task, int _worker,
                       Py_ssize_t _slot) noexcept nogil:
    cdef const Stored* stored = <Stored*>context
    cdef const Reducer* reducer = stored.reducer
    cdef double[MAX_FIELDS * STORED_STRIDE] first, second
    cdef Py_ssize_t start = task * STORED_TASK
    cdef States states
    cdef Patch out
    while start < min((task + 1) * STORED_TASK, stored.out.columns):
        out = some_columns(stored.out, start)
        states = bring(first, reducer, some_columns(stored.first, start))
        combine_states(reducer, states, bring(second, reducer, some_columns(stored.second, start)),
                       out.columns)
        copy_doubles(out, state_patch(reducer, states, out.columns))
        start += STORED_COLUMNS


cdef void project_part(void* context, Py_ssize_t task, int _worker,
                       Py_ssize_t _slot) noexcept nogil:
    cdef Stored* stored = <Stored*>context
    cdef double[MAX_FIELDS * STORED_STRIDE] fields
    cdef double[2 * STORED_COLUMNS] buffer
    cdef Py_ssize_t start = task * STORED_TASK
    cdef States states
    cdef Patch out
    while start < min((task + 1) * STORED_TASK, stored.out.columns):
        out = some_columns(stored.out, start)
        states = bring(fields, stored.reducer, some_columns(stored.first, start))
        fetch_or(&stored.faults,
                 write_output(stored.reducer, states, &stored.output, stored.ddof, &out, buffer))
        start += STORED_COLUMNS
