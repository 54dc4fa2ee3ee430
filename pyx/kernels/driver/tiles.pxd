# The loops that take a tile into states, or straight to results. A reducer's kernel is one call to
# drive() with constant steps, which the compiler inlines.
from .lookahead cimport look_ahead, look_along
from .steps cimport *

# The optional paths of a kernel.
cdef enum:
    STRAIGHT = 1  # from a few rows to their results
    MASKS = 2  # through masked floats where they lie

# How the values of a tile are marked as absent.
cdef enum Absence:
    NEVER, BY_NAN, BY_MASK, BY_STAGING

# A part of a tile, and the states that it goes into.
cdef struct Block:
    const Request* request
    Tile tile
    States states
    bint first
    double repeats
    const int32_t* offsets  # NULL, or those of a condensed tile


cdef inline int drive(Steps steps, const Request* request) noexcept nogil:
    return take_action(steps, request, STRAIGHT)


cdef inline int drive_with_masks(Steps steps, const Request* request) noexcept nogil:
    """As drive(), for a reducer that declares `masks`. It takes longer to compile."""
    return take_action(steps, request, STRAIGHT | MASKS)


cdef inline int drive_simply(Steps steps, const Request* request) noexcept nogil:
    """Always through stored states. That compiles in half the time, and costs slow steps little."""
    return take_action(steps, request, 0)


cdef inline int take_action(Steps steps, const Request* request, int paths) noexcept nogil:
    check(request.columns > 0 and request.columns <= request.states.stride)
    cdef Ending ending
    if request.action == COMBINE:
        combine_columns(steps, request.states, request.others, request.columns)
        return 0
    if request.action == INIT:
        init_columns(steps, request.states, request.columns)
        return 0
    ending.request, ending.done, ending.faults = request, 0, ~every_lane()
    if request.action != PROJECT:
        take_tile(steps, request, &ending, paths)
    return 0 if request.action == REDUCE else project_columns(steps, &ending)


cdef inline void take_tile(Steps steps, const Request* request, Ending* ending,
                           int paths) noexcept nogil:
    cdef Block block
    check(request.tile.rows > 0 and request.tile.columns == request.columns)
    block.tile, block.states, block.first = request.tile, request.states, request.first
    block.request, block.repeats, block.offsets = request, 1, NULL
    if request.condensed != NULL:
        block.repeats = request.condensed.repeats
        if request.condensed.located:
            block.offsets = &request.condensed.offsets[0]
    if request.action == WHOLE and paths & STRAIGHT:
        project_block(steps, &block, ending, request.lookahead)
    if block.tile.columns:
        reduce_block(steps, &block, paths & MASKS, request.lookahead)


cdef inline Tile part_of(const Tile* tile, Py_ssize_t row, Py_ssize_t rows, Py_ssize_t column,
                         Py_ssize_t columns) noexcept nogil:
    cdef Tile part = tile[0]
    part.rows = min(rows, tile.rows - row)
    part.columns = min(columns, tile.columns - column)
    skip_rows(&part, row)
    if column:
        part.data += column * size_of(tile.type)
    if tile.where != NULL:
        part.where += column
    return part


cdef inline bint lies_ready(const Tile* tile) noexcept nogil:
    return tile.where == NULL and among(tile.type, MACHINE_FLOATS)


cdef inline void project_block(Steps steps, Block* block, Ending* ending,
                               Lookahead* ahead) noexcept nogil:
    """Take a few rows of floats to results, storing no state. Leaves the rest in the block."""
    cdef Tile* tile = &block.tile
    check(block.first)
    if not lies_ready(tile) or tile.rows > BLOCK_ROWS or tile.columns < LANES:
        return
    if tile.type == FLOAT64:
        project_rows(steps, block, DOUBLES, ending, ahead)
    else:
        project_rows(steps, block, FLOATS, ending, ahead)
    tile[0] = part_of(tile, 0, tile.rows, ending.done, tile.columns)
    block.states.data += ending.done
    if block.offsets != NULL:
        block.offsets += ending.done


cdef inline void project_rows(Steps steps, const Block* block, Form form, Ending* ending,
                              Lookahead* ahead) noexcept nogil:
    """With the fewest rows, finding out how many there are would take as long as adding them."""
    cdef Py_ssize_t rows = block.tile.rows
    if block.tile.skipna:
        project_floats(steps, block, form, BY_NAN, rows, ending, ahead)
    elif rows == 1:
        project_floats(steps, block, form, NEVER, 1, ending, ahead)
    elif rows == 2:
        project_floats(steps, block, form, NEVER, 2, ending, ahead)
    elif rows == 3:
        project_floats(steps, block, form, NEVER, 3, ending, ahead)
    else:
        project_floats(steps, block, form, NEVER, rows, ending, ahead)


cdef inline void project_floats(Steps steps, const Block* block, Form form, Absence gaps,
                                Py_ssize_t rows, Ending* ending, Lookahead* ahead) noexcept nogil:
    """Stops where a slow path is needed, so that most of a state is known to the compiler."""
    cdef Source source = source_of(steps, block, form, gaps)
    cdef Projection how = ending.request.projection
    cdef double* results = ending.request.results
    cdef Py_ssize_t columns = block.tile.columns & ~(LANES - 1), column = WIDTH, stop
    cdef Py_ssize_t group = columns if ahead.pace == 0 else 32 if rows < 8 else 8
    cdef mask faults = ending.faults
    cdef vec[MAX_FIELDS] state, last
    cdef bint refused = False
    source.rows, source.refused = rows, &refused
    reduce_afresh(steps, state, &source, block, 0)
    if refused:
        return
    steps.init(last)
    copy_state(last, state, steps.fields)
    while column < columns and not refused:
        stop = min(column + group, columns)
        look_ahead(ahead, source.rows * group)
        while column < stop:
            reduce_afresh(steps, state, &source, block, column)
            if unlikely(refused):
                break
            # A step late, so that the division overlaps the sums.
            store(results + column - WIDTH, result_of(steps, last, &how, &faults))
            copy_state(last, state, steps.fields)
            column += WIDTH
    store(results + column - WIDTH, result_of(steps, last, &how, &faults))
    ending.done, ending.faults = column & ~(LANES - 1), faults


cdef inline void reduce_afresh(Steps steps, vec* state, Source* source, const Block* block,
                               Py_ssize_t column) noexcept nogil:
    point(source, block, 0, column)
    steps.init(state)
    steps.reduce(state, source)


cdef inline Source source_of(Steps steps, const Block* block, Form form,
                             Absence gaps) noexcept nogil:
    cdef bint wide = form == STAGED and among(block.tile.type, WIDE_INTEGERS)
    cdef bint masked = gaps == BY_MASK
    return Source(form, gaps != NEVER, masked, True, steps.fields, wide, NULL, NULL,
                  block.tile.stride, block.tile.where_stride * masked, 0, splat(1), block.repeats,
                  splat(0), block.tile.index_stride, block.tile.to_second, block.tile.to_third,
                  block.request.reducer.parameter, NULL)


cdef inline void point(Source* source, const Block* block, Py_ssize_t row,
                       Py_ssize_t column) noexcept nogil:
    cdef Py_ssize_t size = 4 if source.form == FLOATS else 8
    cdef double[WIDTH] offsets
    cdef int lane
    source.data = block.tile.data + row * source.stride + column * size
    if source.masked:
        source.where = block.tile.where + row * source.where_stride + column
    source.index = splat(block.tile.index + row * source.index_stride)
    if block.offsets != NULL:
        for lane in range(WIDTH):
            offsets[lane] = block.offsets[column + lane]
        source.index += load(offsets) * source.index_stride


cdef inline void reduce_block(Steps steps, const Block* block, bint masks,
                              Lookahead* ahead) noexcept nogil:
    cdef const Tile* tile = &block.tile
    cdef Py_ssize_t done = 0
    if lies_ready(tile) and (steps.float_rows or tile.type == FLOAT64):
        done = tile.columns if block.request.has_room else tile.columns & ~(LANES - 1)
        if tile.type == FLOAT64 and tile.skipna:
            reduce_columns(steps, block, done, DOUBLES, BY_NAN, ahead)
        elif tile.type == FLOAT64:
            reduce_columns(steps, block, done, DOUBLES, NEVER, ahead)
        elif steps.float_rows and tile.skipna:
            reduce_columns(steps, block, done, FLOATS, BY_NAN, ahead)
        elif steps.float_rows:
            reduce_columns(steps, block, done, FLOATS, NEVER, ahead)
    elif masks and among(tile.type, MACHINE_FLOATS) and not tile.skipna:
        done = tile.columns & ~(LANES - 1)
        if tile.type == FLOAT64:
            reduce_columns(steps, block, done, DOUBLES, BY_MASK, ahead)
        else:
            reduce_columns(steps, block, done, FLOATS, BY_MASK, ahead)
    if done < tile.columns:
        reduce_staged(steps, block, done, ahead)


cdef inline void reduce_staged(Steps steps, const Block* block, Py_ssize_t column,
                               Lookahead* ahead) noexcept nogil:
    cdef const Request* request = block.request
    cdef Py_ssize_t strip = STAGE // BLOCK_ROWS, rows = BLOCK_ROWS, row, padded
    cdef Block part = block[0]
    if block.tile.rows <= 8:
        strip = STAGE if block.tile.rows == 1 else STAGE // 8
    elif block.tile.columns - column <= LANES:
        rows = STAGE // LANES
    while column < block.tile.columns:
        part.states.data = block.states.data + column
        if block.offsets != NULL:
            part.offsets = block.offsets + column
        row = 0
        while row < block.tile.rows:
            part.tile = part_of(&block.tile, row, rows, column, strip)
            part.first = block.first and row == 0
            padded = (part.tile.columns + LANES - 1) & ~(LANES - 1)
            request.reducer.memory.stage(request, &part.tile, padded)
            part.tile.data, part.tile.stride = <char*>request.workspace.staged, padded * 8
            part.tile.to_second, part.tile.to_third = STAGED_PLANE * 8, 2 * STAGED_PLANE * 8
            # The padding too, whatever the WIDTH: a step may change a state without adding to it.
            reduce_columns(steps, &part, padded, STAGED, BY_STAGING, ahead)
            row += rows
        column += strip


cdef inline void reduce_columns(Steps steps, const Block* block, Py_ssize_t columns, Form form,
                                Absence gaps, Lookahead* ahead) noexcept nogil:
    cdef Py_ssize_t done = 0
    cdef Source source = source_of(steps, block, form, gaps)
    if block.first:
        done = min(block.tile.rows, BLOCK_ROWS)
        reduce_rows(steps, block, source, 0, done, columns, ahead, True)
    source.first = False
    if form != STAGED and block.tile.rows - done == WIDE_ROWS:
        # Constants make the commonest wide tile a tenth faster.
        reduce_rows(steps, block, source, done, WIDE_ROWS, columns, ahead, ahead.pace != 0)
        return
    # Vectors side by side share cache lines, so one goes down only so far before the next.
    cdef Py_ssize_t most = block.tile.rows if columns <= WIDTH else 4 * BLOCK_ROWS
    while done < block.tile.rows:
        reduce_rows(steps, block, source, done, min(block.tile.rows - done, most), columns, ahead,
                    True)
        done += most


cdef inline void reduce_rows(Steps steps, const Block* block, Source source, Py_ssize_t row,
                             Py_ssize_t rows, Py_ssize_t columns, Lookahead* ahead,
                             bint paced) noexcept nogil:
    cdef States states = block.states
    cdef Py_ssize_t column = 0, left
    cdef Py_ssize_t most = steps.float_rows if source.form == FLOATS else BLOCK_ROWS
    cdef bint along = ahead.along != NULL and source.form != STAGED
    cdef vec[MAX_FIELDS] state
    while column < columns:
        point(&source, block, row, column)
        if along:
            look_along(ahead, row, rows, column)
        if source.first:
            steps.init(state)
        else:
            get_state(steps, state, states, column)
        left = rows
        while left:
            source.rows = left if source.first else min(left, most)
            if paced:
                look_ahead(ahead, source.rows * WIDTH)
            steps.reduce(state, &source)
            start_at(&source, source.rows)
            source.index += source.rows * source.index_stride
            left -= source.rows
        put_state(steps, states, column, state)
        column += WIDTH
