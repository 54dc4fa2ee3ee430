# A block of rows of one vector of columns: what a reducer's `reduce` step is given.
#
# Floats are read where they lie. All else (integers, masked values, the last few columns) is
# first staged as exact pairs. The driver sets the first four fields to constants, so that
# the compiler makes a version of the step for each case.

cdef enum Form:
    DOUBLES, FLOATS, STAGED

cdef enum:
    STAGE = 512  # values in each of the three planes of a stage: high, low and present

cdef struct Source:
    Form form
    bint gaps  # some values may be absent
    bint first  # the state is as `init` left it
    int fields  # of the state that are in use
    bint wide  # 64-bit integers, which alone have low parts
    const char* data
    Py_ssize_t stride
    Py_ssize_t rows
    vec scale  # a factor on every value
    double weight  # the number of values that each one stands for
    vec index  # the position of the first row
    double index_step
    bint* refused  # unless NULL, this is set in place of taking a slow path

cdef struct Value:
    vec high, low
    mask present


cdef inline Value fetch(const Source* source, const char** row) noexcept nogil:
    """Read a row, and move on to the next. The first is at `source.data`."""
    cdef const char* at = row[0]
    cdef vec x = load_floats(at) if source.form == FLOATS else load(at)
    row[0] = opaque(at + source.stride)
    if source.form == STAGED:
        return Value(x * source.scale, load(<const double*>at + STAGE) * source.scale,
                     bits(load(<const double*>at + 2 * STAGE)))
    return Value(x * source.scale, splat(0), equal(x, x) if source.gaps else every_lane())


cdef inline vec if_present(const Source* source, Value value, vec x) noexcept nogil:
    return keep(value.present, x) if source.gaps else x


cdef inline vec magnitude(const Source* source) noexcept nogil:
    """The sum of the absolute values: zero only if all are, and NaN only if one is."""
    cdef vec total = splat(0)
    cdef Value value
    cdef const char* row = source.data
    for _ in range(source.rows):
        value = fetch(source, &row)
        total += if_present(source, value, absolute(value.high))
    return total


# The number of values, and the sums of the powers of their distances from a pivot.
# The compiler drops those that a reducer does not use.
cdef struct Powers:
    vec count, first, second, third, fourth


cdef inline Powers add_powers(Powers a, Powers b) noexcept nogil:
    return Powers(a.count + b.count, a.first + b.first, a.second + b.second,
                  a.third + b.third, a.fourth + b.fourth)


cdef inline Powers powers_of_1(const Source* source, const char** row,
                               const Pair* pivot) noexcept nogil:
    """About zero, if the pivot is NULL."""
    cdef Value value = fetch(source, row)
    cdef vec d = value.high if pivot == NULL else minus(value.high, pivot.high)
    if source.form == STAGED:
        d += value.low if pivot == NULL else value.low - pivot.low
    d = if_present(source, value, d)
    return Powers(if_present(source, value, splat(1)), d, d * d, d * d * d, (d * d) * (d * d))


cdef inline Powers powers_of_2(const Source* source, const char** row,
                               const Pair* pivot) noexcept nogil:
    cdef Powers half = powers_of_1(source, row, pivot)
    return add_powers(half, powers_of_1(source, row, pivot))


cdef inline Powers powers_of_4(const Source* source, const char** row,
                               const Pair* pivot) noexcept nogil:
    cdef Powers half = powers_of_2(source, row, pivot)
    return add_powers(half, powers_of_2(source, row, pivot))


cdef inline Powers powers_of_8(const Source* source, const char** row,
                               const Pair* pivot) noexcept nogil:
    cdef Powers half = powers_of_4(source, row, pivot)
    return add_powers(half, powers_of_4(source, row, pivot))


cdef inline Powers powers(const Source* source, const Pair* pivot) noexcept nogil:
    """Of all the rows, summed in trees of eight."""
    cdef vec zero = splat(-0.0)
    cdef Powers total = Powers(zero, zero, zero, zero, zero)
    cdef const char* row = source.data
    if source.rows & 7:
        if source.rows & 1:
            total = powers_of_1(source, &row, pivot)
        if source.rows & 2:
            total = add_powers(total, powers_of_2(source, &row, pivot))
        if source.rows & 4:
            total = add_powers(total, powers_of_4(source, &row, pivot))
    cdef Py_ssize_t trees = source.rows >> 3
    while trees:
        total = add_powers(total, powers_of_8(source, &row, pivot))
        trees -= 1
    if not source.gaps:
        total.count = splat(source.rows)
    return total


cdef void stage(double* planes, const Tile* tile, Py_ssize_t padded) noexcept nogil:
    """Stage a tile in rows of `padded` values. The columns past the tile's are absent."""
    cdef Py_ssize_t count = tile.rows * padded, row, i
    cdef int size = size_of(tile.type)
    cdef bint wide = tile.type == INT64 or tile.type == UINT64
    cdef uint64_t[STAGE] packed
    cdef uint64_t* present = <uint64_t*>planes + 2 * STAGE
    cdef const char* data = tile.data
    cdef const unsigned char* where
    cdef Patch patch
    cdef Pair x
    cdef mask chosen = every_lane()
    check(count <= STAGE and tile.columns <= padded and padded % LANES == 0)

    if padded != tile.columns or (tile.rows > 1 and tile.stride != padded * size):
        patch = Patch(<char*>data, tile.rows, tile.columns, tile.stride, size)
        data = <char*>packed
        if size == 8:
            pad_words(packed, patch, padded)
        elif size == 4:
            pad_words(<uint32_t*>packed, patch, padded)
        elif size == 2:
            pad_words(<uint16_t*>packed, patch, padded)
        else:
            pad_words(<uint8_t*>packed, patch, padded)
    if tile.type == BOOL:
        for i in range(count):
            planes[i] = data[i] != 0
        data = <char*>planes
    elif not wide and tile.type != FLOAT64:
        check(tile.type != FLOAT16 and tile.type < FLOAT64)
        cast(<char*>planes, FLOAT64, data, tile.type, count)
        data = <char*>planes

    cdef bint partial = tile.where != NULL or padded != tile.columns
    if partial:
        for row in range(tile.rows):
            for i in range(LANES):
                present[(row + 1) * padded - 1 - i] = 0
            if tile.where == NULL:
                for i in range(tile.columns):
                    present[row * padded + i] = <uint64_t>-1
            else:
                where = tile.where + row * tile.where_stride
                for i in range(tile.columns):
                    present[row * padded + i] = -<uint64_t>(where[i] != 0)

    cdef bint signed = tile.type == INT64, skipna = tile.skipna
    for i in range(count // WIDTH):
        x = single(load(data + i * sizeof(vec)))
        if wide:
            x = from_integer(bits(x.high), signed)
        chosen = bits(load(present + i * WIDTH)) if partial else every_lane()
        if skipna:
            chosen &= equal(x.high, x.high)
        store(planes + i * WIDTH, x.high)
        store(planes + STAGE + i * WIDTH, x.low)
        store(present + i * WIDTH, from_bits(chosen))


cdef inline void pad_words(word* out, Patch patch, Py_ssize_t padded) noexcept nogil:
    cdef Py_ssize_t row, column
    cdef const word* x
    for row in range(patch.rows):
        x = <const word*>(patch.data + row * patch.row_stride)
        memset(out + padded - LANES, 0, LANES * sizeof(word))
        for column in range(patch.columns):
            out[column] = x[column]
        out += padded
