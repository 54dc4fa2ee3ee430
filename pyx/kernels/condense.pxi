# An integer sum or an extreme is the same in any order, so many rows can first be condensed to
# one in their own type, where a vector holds up to eight times as many values. The reducer then
# takes that row. These are plain loops that the compiler vectorises.

cdef enum Condensing:
    NOTHING
    EXACT_SUM  # of integers of up to 32 bits
    WRAPPED_SUM  # of any integers, modulo 2**64
    LARGEST, SMALLEST
    FIRST_LARGEST, FIRST_SMALLEST  # also find its row

cdef enum:
    CONDENSED_ROWS = 127  # a row number fits any type
    CONDENSED_COLUMNS = 1536

cdef struct Condensed:
    uint64_t[CONDENSED_COLUMNS] values
    double[CONDENSED_COLUMNS + LANES] rows  # where each extreme was

cdef extern from "math.h" nogil:
    bint unordered "isunordered"(double a, double b)  # a macro, which takes floats as they are

ctypedef fused accumulator:
    int32_t
    uint64_t


cdef inline bint can_condense(Condensing how, const Tile* tile) noexcept nogil:
    if how == NOTHING or tile.where != NULL or tile.rows < 4 or tile.columns < 2 * LANES:
        return False
    return how >= LARGEST or tile.type <= (UINT32 if how == EXACT_SUM else UINT64)


cdef Type condense(Condensed* out, Condensing how, const Tile* tile,
                   Lookahead* ahead) noexcept nogil:
    """Returns the type of the condensed row."""
    check(tile.rows <= CONDENSED_ROWS and tile.columns <= CONDENSED_COLUMNS)
    cdef Type type = tile.type
    if type == FLOAT64:
        return condense_numbers(out, how, tile[0], <const double*>tile.data, ahead)
    if type == FLOAT32:
        return condense_numbers(out, how, tile[0], <const float*>tile.data, ahead)
    if type == INT64:
        return condense_numbers(out, how, tile[0], <const int64_t*>tile.data, ahead)
    if type == UINT64:
        return condense_numbers(out, how, tile[0], <const uint64_t*>tile.data, ahead)
    if type == INT32:
        return condense_numbers(out, how, tile[0], <const int32_t*>tile.data, ahead)
    if type == UINT32:
        return condense_numbers(out, how, tile[0], <const uint32_t*>tile.data, ahead)
    if type == INT16:
        return condense_numbers(out, how, tile[0], <const int16_t*>tile.data, ahead)
    if type == UINT16:
        return condense_numbers(out, how, tile[0], <const uint16_t*>tile.data, ahead)
    if type == INT8:
        return condense_numbers(out, how, tile[0], <const int8_t*>tile.data, ahead)
    return condense_numbers(out, how, tile[0], <const uint8_t*>tile.data, ahead)


cdef inline Type condense_numbers(Condensed* out, Condensing how, Tile tile, const number* x,
                                  Lookahead* ahead) noexcept nogil:
    cdef bint truth = number is uint8_t and tile.type == BOOL
    if how < LARGEST:
        if number is float or number is double:
            return tile.type
        elif truth:
            count_true(out, tile, ahead)
            return UINT8
        elif sizeof(number) <= 2:
            sum_rows(<int32_t*>out.values, tile, x, ahead)
            return INT32
        else:
            sum_rows(<uint64_t*>out.values, tile, x, ahead)
            return INT64
    if (number is float or number is double) and tile.skipna:
        pick_extremes(out, how, tile, x, True, False, ahead)
    elif truth and how >= FIRST_LARGEST:
        pick_extremes(out, how, tile, x, False, True, ahead)
    else:
        pick_extremes(out, how, tile, x, False, False, ahead)
    return tile.type


cdef inline void count_true(Condensed* out, Tile tile, Lookahead* ahead) noexcept nogil:
    cdef uint8_t[CONDENSED_COLUMNS] count
    cdef Py_ssize_t row, column
    memset(count, 0, tile.columns)
    for row in range(tile.rows):
        look_ahead(ahead, tile.columns)
        for column in range(tile.columns):
            count[column] += tile.data[row * tile.stride + column] != 0
    memcpy(out.values, count, tile.columns)


cdef inline void sum_rows(accumulator* out, Tile tile, const number* x,
                          Lookahead* ahead) noexcept nogil:
    cdef accumulator[CONDENSED_COLUMNS] total
    cdef Py_ssize_t step = tile.stride // <Py_ssize_t>sizeof(number), left = tile.rows - 1, c
    for c in range(tile.columns):
        total[c] = <accumulator>x[c]
    x += step
    while left >= 4:
        look_ahead(ahead, 4 * tile.columns)
        for c in range(tile.columns):
            total[c] += (<accumulator>x[c] + <accumulator>x[c + step]
                         + <accumulator>x[c + 2 * step] + <accumulator>x[c + 3 * step])
        x += 4 * step
        left -= 4
    while left:
        look_ahead(ahead, tile.columns)
        for c in range(tile.columns):
            total[c] += <accumulator>x[c]
        x += step
        left -= 1
    memcpy(out, total, tile.columns * sizeof(accumulator))


cdef inline void pick_extremes(Condensed* out, Condensing how, Tile tile, const number* x,
                               bint skipna, bint truth, Lookahead* ahead) noexcept nogil:
    if how == FIRST_LARGEST:
        extremes(out, tile, x, Order(False, skipna, truth, True), ahead)
    elif how == FIRST_SMALLEST:
        extremes(out, tile, x, Order(True, skipna, truth, True), ahead)
    elif how == LARGEST:
        extremes(out, tile, x, Order(False, skipna, False, False), ahead)
    else:
        extremes(out, tile, x, Order(True, skipna, False, False), ahead)


cdef struct Order:
    bint smallest, skipna
    bint truth  # all nonzero values tie
    bint locate


cdef inline bint beats(number x, number best, Order order) noexcept nogil:
    if order.truth:
        return (x != 0) < (best != 0) if order.smallest else (x != 0) > (best != 0)
    if number is float or number is double:
        if order.skipna:
            return (x < best if order.smallest else x > best) | (best != best)
        return (not (x >= best if order.smallest else x <= best)) & (best == best)
    else:
        return x < best if order.smallest else x > best


cdef inline void extremes(Condensed* out, Tile tile, const number* x, Order order,
                          Lookahead* ahead) noexcept nogil:
    cdef number[CONDENSED_COLUMNS] best, found
    cdef Py_ssize_t step = tile.stride // <Py_ssize_t>sizeof(number), row = 1, c
    for c in range(tile.columns):
        best[c] = x[c]
        found[c] = 0
    look_ahead(ahead, tile.columns)
    while row + 4 <= tile.rows:
        look_ahead(ahead, 4 * tile.columns)
        challenge(&best[0], &found[0], x, step, row, 4, tile.columns, order)
        row += 4
    while row < tile.rows:
        look_ahead(ahead, tile.columns)
        challenge(&best[0], &found[0], x, step, row, 1, tile.columns, order)
        row += 1
    memcpy(out.values, best, tile.columns * sizeof(number))
    if order.locate:
        for c in range(tile.columns):
            out.rows[c] = <double><int32_t>found[c]


cdef inline void challenge(number* best, number* found, const number* x, Py_ssize_t step,
                           Py_ssize_t row, int rows, Py_ssize_t columns,
                           Order order) noexcept nogil:
    cdef number value, leader, place, here = <number>row
    cdef Py_ssize_t c
    cdef int i
    cdef bint wins
    x += row * step
    if (number is float or number is double) and rows == 4 and not (order.locate or order.skipna):
        for c in range(columns):  # the plain comparison is one instruction; NaN is seen to apart
            leader = best[c]
            for i in range(4):
                value = x[i * step + c]
                leader = value if (value < leader if order.smallest else value > leader) else leader
            wins = unordered(x[c], x[step + c]) | unordered(x[2 * step + c], x[3 * step + c])
            best[c] = <number>NAN if wins else leader
        return
    for c in range(columns):
        leader, place = best[c], found[c]
        for i in range(rows):
            value = x[i * step + c]
            wins = beats(value, leader, order)
            leader = value if wins else leader
            place = <number>(here + <number>i) if wins else place
        best[c] = leader
        if order.locate:
            found[c] = place
