# The loops that every reducer shares. A reducer's kernel is one call to drive() with constant
# steps, which the compiler inlines. A step sees the states of one vector of columns, as a struct
# of vectors.

ctypedef void (*Init)(vec* state) noexcept nogil
ctypedef void (*Reduce)(vec* state, const Source* source) noexcept nogil
ctypedef void (*Combine)(vec* state, const vec* other) noexcept nogil
# `faults` has the bits of Fault in each lane.
ctypedef Pair (*Project)(const vec* state, const Projection* how, mask* faults) noexcept nogil

cdef struct Steps:
    int fields  # those of the struct past these are neither stored nor computed
    Condensing condensing
    Init init
    Reduce reduce
    Combine combine
    Project project


cdef inline int drive(Steps steps, const Request* request) noexcept nogil:
    check(request.columns > 0 and request.columns <= request.states.stride)
    if request.step == REDUCE:
        reduce_tile(steps, request)
    elif request.step == PROJECT:
        return project_columns(steps, request)
    elif request.step == COMBINE:
        combine_columns(steps, request.states, request.others, request.columns)
    else:
        init_columns(steps, request.states, request.columns)
    return 0


cdef inline void report(mask* faults, Fault fault, mask lanes) noexcept nogil:
    faults[0] |= lanes & bits(splat(bits_double(fault)))


cdef inline void blend(void* state, mask lanes, const void* other, int fields) noexcept nogil:
    """Replace the given lanes of a state."""
    cdef int f
    for f in range(MAX_FIELDS):  # a constant, so it is unrolled in time to keep states in registers
        if f < fields:
            (<vec*>state)[f] = select(lanes, (<const vec*>other)[f], (<vec*>state)[f])


ctypedef void (*Redo)(vec* state, Source* source, mask lanes) noexcept nogil


cdef inline void rarely(Redo redo, Init init, void* state, const Source* source,
                        mask lanes) noexcept nogil:
    """Call a slow path on copies, so that the fast one can keep the originals in registers."""
    cdef vec[MAX_FIELDS] state_copy
    cdef Source source_copy = source[0]
    init(state_copy)
    copy_state(state_copy, <vec*>state, source.fields)
    redo(state_copy, &source_copy, lanes)
    copy_state(<vec*>state, state_copy, source.fields)


cdef inline void copy_state(vec* state, const vec* other, int fields) noexcept nogil:
    cdef int f
    for f in range(MAX_FIELDS):
        if f < fields:
            state[f] = other[f]


cdef inline void get_state(Steps steps, vec* state, States states, Py_ssize_t at) noexcept nogil:
    cdef int f
    cdef const char* field = <char*>(states.data + at)
    steps.init(state)
    for f in range(MAX_FIELDS):
        if f < steps.fields:
            state[f] = load(field)
            field = opaque(field + states.stride * sizeof(double))


cdef inline void put_state(Steps steps, States states, Py_ssize_t at, vec* state) noexcept nogil:
    cdef int f
    cdef char* field = <char*>(states.data + at)
    for f in range(MAX_FIELDS):
        if f < steps.fields:
            store(field, state[f])
            field = <char*>opaque(field + states.stride * sizeof(double))


cdef inline mask first_lanes(Py_ssize_t count) noexcept nogil:
    cdef double[WIDTH] numbers
    cdef int lane
    for lane in range(WIDTH):
        numbers[lane] = lane
    return less(load(numbers), splat(count))


cdef inline void init_columns(Steps steps, States states, Py_ssize_t columns) noexcept nogil:
    cdef vec[MAX_FIELDS] state
    cdef Py_ssize_t column = 0
    steps.init(state)
    while column < columns:
        put_state(steps, states, column, state)
        column += WIDTH


cdef inline void combine_columns(Steps steps, States states, States others,
                                 Py_ssize_t columns) noexcept nogil:
    cdef vec[MAX_FIELDS] state, other
    cdef Py_ssize_t column = 0
    while column < columns:
        get_state(steps, state, states, column)
        get_state(steps, other, others, column)
        steps.combine(state, other)
        if columns - column < WIDTH:
            get_state(steps, other, states, column)
            blend(state, ~first_lanes(columns - column), other, steps.fields)
        put_state(steps, states, column, state)
        column += WIDTH


cdef inline int project_columns(Steps steps, const Request* request) noexcept nogil:
    cdef States states = request.states
    cdef Projection how = request.projection
    cdef Py_ssize_t columns = request.columns, column = 0, lane
    cdef double* results = request.results
    cdef vec[MAX_FIELDS] state
    cdef mask faults, all_faults = ~every_lane()
    cdef uint64_t[WIDTH] lanes
    cdef Pair result
    cdef vec x
    cdef int found = 0
    while column < columns:
        get_state(steps, state, states, column)
        faults = ~every_lane()
        result = steps.project(state, &how, &faults)
        if how.integer:
            x = from_bits(to_integer(result))
        else:  # which NaN an operation returns depends on the order of its operands
            x = select(is_nan(result.high), splat(NAN), result.high)
        if columns - column >= WIDTH:
            store(results + column, x)
        else:
            faults &= first_lanes(columns - column)
            store(lanes, x)
            for lane in range(WIDTH - 1):
                if lane < columns - column:
                    results[column + lane] = bits_double(lanes[lane])
        all_faults |= faults
        column += WIDTH
    store(lanes, from_bits(all_faults))
    for lane in range(WIDTH):
        found |= lanes[lane]
    return found


# A part of a tile, and the states that it goes into.
cdef struct Block:
    Tile tile
    States states
    bint first
    double weight
    const double* rows  # of a condensed tile: the row that each value came from


cdef inline void reduce_tile(Steps steps, const Request* request) noexcept nogil:
    cdef const Tile* tile = &request.tile
    cdef bint condensing = can_condense(steps.condensing, tile)
    cdef Py_ssize_t most_rows = CONDENSED_ROWS if condensing else tile.rows
    cdef Py_ssize_t most_columns = CONDENSED_COLUMNS if condensing else tile.columns
    cdef Py_ssize_t row = 0, column
    cdef Condensed condensed
    cdef Block block
    block.states, block.weight, block.rows = request.states, 1, NULL
    check(tile.rows > 0 and tile.columns == request.columns)
    while row < tile.rows:
        column = 0
        while column < tile.columns:
            block.tile = part_of(tile, row, most_rows, column, most_columns)
            block.states.data = request.states.data + column
            block.first = request.first and row == 0
            if condensing:
                condense_block(steps.condensing, &block, &condensed, request.lookahead)
            reduce_block(steps, &block, request.lookahead)
            column += most_columns
        row += most_rows


cdef inline Tile part_of(const Tile* tile, Py_ssize_t row, Py_ssize_t rows, Py_ssize_t column,
                         Py_ssize_t columns) noexcept nogil:
    cdef Tile part = tile[0]
    part.rows = min(rows, tile.rows - row)
    part.columns = min(columns, tile.columns - column)
    part.data += row * tile.stride
    if column:
        part.data += column * size_of(tile.type)
    part.index += row * tile.index_step
    if tile.where != NULL:
        part.where += row * tile.where_stride + column
    return part


cdef inline void condense_block(Condensing how, Block* block, Condensed* condensed,
                                Lookahead* ahead) noexcept nogil:
    cdef Tile* tile = &block.tile
    if how >= FIRST_LARGEST:
        block.rows = condensed.rows
        if tile.index_step < 0:  # ties go to the row that is met first
            tile.data += (tile.rows - 1) * tile.stride
            tile.index += (tile.rows - 1) * tile.index_step
            tile.stride, tile.index_step = -tile.stride, -tile.index_step
    block.weight = tile.rows
    tile.type = condense(condensed, how, tile, ahead)
    tile.data = <char*>condensed.values
    tile.rows = 1


cdef inline void reduce_block(Steps steps, const Block* block, Lookahead* ahead) noexcept nogil:
    cdef const Tile* tile = &block.tile
    cdef Py_ssize_t done = 0
    if tile.where == NULL and (tile.type == FLOAT64 or tile.type == FLOAT32):
        done = tile.columns & ~(LANES - 1)
        if tile.type == FLOAT64 and tile.skipna:
            reduce_columns(steps, block, done, DOUBLES, True, ahead)
        elif tile.type == FLOAT64:
            reduce_columns(steps, block, done, DOUBLES, False, ahead)
        elif tile.skipna:
            reduce_columns(steps, block, done, FLOATS, True, ahead)
        else:
            reduce_columns(steps, block, done, FLOATS, False, ahead)
    if done < tile.columns:
        reduce_staged(steps, block, done, ahead)


cdef inline void reduce_staged(Steps steps, const Block* block, Py_ssize_t column,
                               Lookahead* ahead) noexcept nogil:
    cdef double[3 * STAGE] planes
    cdef Py_ssize_t strip = STAGE // BLOCK_ROWS, rows = BLOCK_ROWS, row, padded
    cdef Block part = block[0]
    if block.tile.rows <= 8:
        strip = STAGE if block.tile.rows == 1 else STAGE // 8
    elif block.tile.columns - column <= LANES:
        rows = STAGE // LANES
    while column < block.tile.columns:
        part.states.data = block.states.data + column
        if block.rows != NULL:
            part.rows = block.rows + column
        row = 0
        while row < block.tile.rows:
            part.tile = part_of(&block.tile, row, rows, column, strip)
            part.first = block.first and row == 0
            padded = (part.tile.columns + LANES - 1) & ~(LANES - 1)
            stage(planes, &part.tile, padded)
            part.tile.data, part.tile.stride = <char*>planes, padded * sizeof(double)
            reduce_columns(steps, &part, part.tile.columns, STAGED, True, ahead)
            row += rows
        column += strip


cdef inline void reduce_columns(Steps steps, const Block* block, Py_ssize_t columns, Form form,
                                bint gaps, Lookahead* ahead) noexcept nogil:
    cdef Py_ssize_t done = 0
    cdef bint wide = form == STAGED and (block.tile.type == INT64 or block.tile.type == UINT64)
    cdef Source source = Source(form, gaps, True, steps.fields, wide, NULL, block.tile.stride, 0,
                                splat(1), block.weight, splat(0), block.tile.index_step)
    if block.first:
        done = min(block.tile.rows, BLOCK_ROWS)
        reduce_rows(steps, block, source, 0, done, columns, ahead)
    if done < block.tile.rows:
        source.first = False
        reduce_rows(steps, block, source, done, block.tile.rows - done, columns, ahead)


cdef inline void reduce_rows(Steps steps, const Block* block, Source source, Py_ssize_t row,
                             Py_ssize_t rows, Py_ssize_t columns, Lookahead* ahead) noexcept nogil:
    cdef const char* data = block.tile.data + row * source.stride
    cdef States states = block.states
    cdef Py_ssize_t size = 4 if source.form == FLOATS else 8, column = 0, left
    cdef bint wide = ahead.wide and source.form != STAGED and source.stride > columns * size
    cdef vec[MAX_FIELDS] state
    while column < columns:
        source.data = data + column * size
        if wide and column * size % LINE == 0:
            look_along(source.data, source.stride, rows)
        source.index = splat(block.tile.index + row * source.index_step)
        if block.rows != NULL:
            source.index += load(block.rows + column) * source.index_step
        if source.first:
            steps.init(state)
        else:
            get_state(steps, state, states, column)
        left = rows
        while left:
            source.rows = left if source.first else min(left, BLOCK_ROWS)
            look_ahead(ahead, source.rows * WIDTH)
            steps.reduce(state, &source)
            source.data += source.rows * source.stride
            source.index += source.rows * source.index_step
            left -= source.rows
        put_state(steps, states, column, state)
        column += WIDTH
