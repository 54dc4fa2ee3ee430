# A few adjacent values go to their reducer as one tile, with no sweep.

cdef enum:
    FEW = 4 * BLOCK_ROWS  # floats; those that are condensed may be as many as a brief job has


cdef int reduce_few(const Tape* tape, cnp.ndarray array, double ddof, char* result) noexcept:
    """Over all axes. Returns the faults, or -1 unless the tape and the array suit."""
    cdef Py_ssize_t count = cnp.PyArray_SIZE(array)
    cdef const Sink* sink = &tape.sinks[0]
    if (tape.length != 2 or not tape.plain or not tape.one_each or count == 0
            or not cnp.PyArray_IS_C_CONTIGUOUS(array) or cnp.PyArray_ISBYTESWAPPED(array)):
        return -1
    cdef double[MAX_FIELDS * 2 * LANES] fields
    cdef States states = States(&fields[0], 2 * LANES)
    cdef Patch patch = Patch(result, 1, 1, 0, 0)
    cdef FloatMode mode
    cdef int faults = -1
    enter_default_mode(&mode)
    if sink.condenses and count <= BRIEF_VALUES and cnp.PyArray_ISALIGNED(array):
        faults = condense_few(tape, array.data, count, states, &patch)
    elif not sink.condenses and count <= FEW and sink.type >= FLOAT32:
        if count <= BLOCK_ROWS:
            faults = repeat_few(tape, array.data, count, states, result, ddof)
        else:
            faults = pad_few(tape, array.data, count, states, &patch, ddof)
    restore_mode(&mode)
    return faults


cdef inline int condense_few(const Tape* tape, const char* data, Py_ssize_t count, States states,
                             const Patch* out) noexcept nogil:
    cdef const Sink* sink = &tape.sinks[0]
    cdef double[2] buffer
    cdef Lookahead nothing
    cdef Request request
    fill_request(&request, Tile(data, 0, 1, count, sink.type, sink.skipna, NULL, 0, 0, 1), states,
                 True, &nothing)
    return write_condensed(sink.reducer, &request, True, &tape.outputs[0], out, buffer)


cdef inline double float_at(const char* data, Py_ssize_t i, Type type) noexcept nogil:
    cdef double wide
    cdef float narrow
    if type == FLOAT64:
        memcpy(&wide, data + i * sizeof(double), sizeof(double))
        return wide
    memcpy(&narrow, data + i * sizeof(float), sizeof(float))
    return narrow


cdef inline int repeat_few(const Tape* tape, const char* data, Py_ssize_t count, States states,
                           char* result, double ddof) noexcept nogil:
    """As one block with the same column in each lane, which spares combining them."""
    cdef const Sink* sink = &tape.sinks[0]
    cdef double[BLOCK_ROWS * LANES] values
    cdef double[2 * LANES] results, buffer
    cdef int size = size_of(tape.outputs[0].type), lane
    cdef Patch out = tile_patch(results, 1, LANES, size)
    cdef Lookahead nothing
    cdef Request request
    cdef Py_ssize_t i
    for i in range(count):
        for lane in range(LANES):
            values[i * LANES + lane] = float_at(data, i, sink.type)
    fill_request(&request, Tile(<char*>values, LANES * 8, count, LANES, FLOAT64, sink.skipna, NULL,
                                0, 0, 1), states, True, &nothing)
    cdef int faults = write_output(sink.reducer, states, &tape.outputs[0], ddof, &out, buffer,
                                   &request)
    memcpy(result, results, size)
    return faults


cdef inline int pad_few(const Tape* tape, const char* data, Py_ssize_t count, States states,
                        const Patch* out, double ddof) noexcept nogil:
    """Fills out the last row with gaps. Returns the faults, or -1 if a NaN would pass for one."""
    cdef const Sink* sink = &tape.sinks[0]
    cdef double[FEW + LANES] values
    cdef double[2] buffer
    cdef bint spoiled = False
    cdef Py_ssize_t i
    for i in range(count):
        values[i] = float_at(data, i, sink.type)
    for i in range(0 if sink.skipna else count):
        spoiled |= values[i] != values[i]
    if spoiled:
        return -1
    for i in range(LANES):
        values[count + i] = NAN
    reduce_plainly(sink.reducer, states, Tile(<char*>values, LANES * 8, ceil_divide(count, LANES),
                                              LANES, FLOAT64, True, NULL, 0, 0, LANES), True)
    unfold(sink.reducer, states, 1, LANES, 1)
    return write_output(sink.reducer, states, &tape.outputs[0], ddof, out, buffer)
