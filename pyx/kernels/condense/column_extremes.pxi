# The extreme of each of a tile's columns. Four rows at a time challenge the leaders.

cdef inline void column_extremes(Condensed* out, Tile tile, const number* x, Order order,
                                 Lookahead* ahead) noexcept nogil:
    cdef number[CONDENSED_VALUES] best, found  # local, so the compiler knows they overlap nothing
    cdef Py_ssize_t step = tile.stride // <Py_ssize_t>sizeof(number), row = 1, c
    cdef int32_t last = tile.rows - 1
    cdef bint backwards = tile.index_step < 0
    if backwards:  # ties go to the row that is met first
        x, step = x + last * step, -step
    memcpy(best, x, tile.columns * sizeof(number))
    if order.locate:
        memset(found, 0, tile.columns * sizeof(number))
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
            out.offsets[c] = last - <int32_t>found[c] if backwards else <int32_t>found[c]


cdef inline void challenge(number* best, number* found, const number* x, Py_ssize_t step,
                           Py_ssize_t row, int rows, Py_ssize_t columns,
                           Order order) noexcept nogil:
    cdef Py_ssize_t width = sizeof(vec) // sizeof(number), c = 0
    cdef number value, leader, place, here = <number>row
    cdef int i
    cdef bint wins
    x += row * step
    if (number is float or number is double) and columns >= width:
        while c < columns:
            c = min(c, columns - width)  # a second challenge changes nothing
            challenge_vector(best + c, found + c, x + c, step, here, rows, order)
            c += width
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


cdef inline void challenge_vector(number* best, number* found, const number* x, Py_ssize_t step,
                                  number here, int rows, Order order) noexcept nogil:
    cdef bint floats = number is float
    cdef vec leader = load(best), value, place = load(found) if order.locate else leader
    cdef mask wins, vacant, nan
    cdef int i
    for i in range(rows):
        value = load(x + i * step)
        wins = bits(packed_less(value, leader, floats) if order.smallest
                    else packed_less(leader, value, floats))
        vacant = bits(either_nan(leader, leader, floats))
        leader = better_vector(value, leader, order.smallest, floats)
        if order.skipna:
            wins |= vacant
            leader = from_bits(bits(leader) & ~vacant | bits(value) & vacant)
        else:
            nan = bits(either_nan(value, value, floats))
            wins |= nan & ~vacant
            leader = from_bits(bits(leader) | nan)
        place = packed_larger(keep(wins, packed(<number>(here + <number>i))), place, floats)
    store(best, leader)
    if order.locate:
        store(found, place)
