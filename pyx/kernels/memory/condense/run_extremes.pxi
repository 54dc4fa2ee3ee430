# The extreme of each of a tile's runs.

cdef inline void run_extremes(Workspace* work, Tile tile, const number* x, Order order,
                              Lookahead* ahead) noexcept nogil:
    """Finds the piece that has the extreme, and then, if need be, looks for it there."""
    cdef Py_ssize_t length = tile.columns, size = sizeof(number)
    # Longer pieces cost less, unless they are searched or their prefetches come in bursts.
    cdef bint longer = ahead.pace == 0 and (not order.locate or length * size > 16 * PIECE_BYTES)
    cdef Py_ssize_t most = (4 * PIECE_BYTES if longer else PIECE_BYTES) // size
    cdef Py_ssize_t run, left, piece, start, winner, count, place
    cdef bint backwards = tile.index_stride < 0, search = order.locate
    cdef number best, value
    for run in range(tile.rows):
        left, winner, count, best = length, 0, 0, 0
        piece = LINE if order.truth else most  # truth is often known at once
        while left:
            piece = left if left < piece + piece // 2 else piece
            look_ahead(ahead, piece)
            start = left - piece if backwards else length - left
            value = ranked(piece_extreme(x + start, piece, order,
                                         &best if left < length else <number*>NULL), order)
            if left == length or beats(value, best, order):
                best, winner, count = value, start, piece
                if is_unbeatable(best, order):
                    break
            left -= piece
            piece = min(4 * piece, most)
        if number is float or number is double:  # which zero it is must not depend on the target
            search = order.locate or best == 0
        if search:
            place = winner + find(x + winner, count, best, backwards, order.truth)
            best, work.condensed.offsets[run] = x[place], <int32_t>place
        (<number*>work.condensed.values)[run] = best
        x += tile.stride // size


cdef inline number piece_extreme(const number* x, Py_ssize_t count, Order order,
                                 const number* leader) noexcept nogil:
    """Or any leader that it does not beat. Its four parts of whole vectors may overlap."""
    cdef Py_ssize_t width = sizeof(vec) // sizeof(number), i
    cdef Py_ssize_t part = (((count + 3) >> 2) + width - 1) & -width
    cdef number best = x[0]
    if count < width:
        for i in range(count):
            best = x[i] if beats(x[i], best, order) else best
        return best
    cdef const number* second = x + min(part, count - part)
    cdef const number* third = x + min(2 * part, count - part)
    cdef const number* fourth = x + count - part
    if number is float or number is double:
        return float_extreme(x, second, third, fourth, part, count, order, leader)
    else:
        for i in range(part):
            best = better(better(better(x[i], second[i], order.smallest),
                                 better(third[i], fourth[i], order.smallest), order.smallest),
                          best, order.smallest)
        return best


cdef inline number float_extreme(const number* x, const number* second, const number* third,
                                 const number* fourth, Py_ssize_t part, Py_ssize_t count,
                                 Order order, const number* leader) noexcept nogil:
    cdef bint floats = number is float, smallest = order.smallest
    cdef Py_ssize_t width = sizeof(vec) // sizeof(number), i = 0
    cdef number[2 * WIDTH] lanes
    cdef number worst = <number>(INFINITY if smallest else -INFINITY), best
    cdef mask nan = ~every_lane()
    cdef vec a, b, c, d, one = packed(worst), other = one
    while i < part:
        a, b, c, d = load(x + i), load(second + i), load(third + i), load(fourth + i)
        one = better_vector(b, better_vector(a, one, smallest, floats), smallest, floats)
        other = better_vector(d, better_vector(c, other, smallest, floats), smallest, floats)
        if not order.skipna:
            nan |= bits(either_nan(a, b, floats)) | bits(either_nan(c, d, floats))
        i += width
    if unlikely(any_lane(nan)):
        return <number>NAN
    one = better_vector(one, other, smallest, floats)
    if leader != NULL and leader[0] == leader[0]:  # which spares the slow walk through the lanes
        other = packed(leader[0])
        if not any_lane(bits(packed_less(one, other, floats) if smallest
                             else packed_less(other, one, floats))):
            return leader[0]
    store(lanes, one)
    best = lanes[0]
    for i in range(1, width):
        best = better(lanes[i], best, smallest)
    if unlikely(order.skipna and best == worst) and x[find(x, count, worst, False, False)] != worst:
        return <number>NAN
    return best


cdef inline Py_ssize_t find(const number* x, Py_ssize_t count, number wanted, bint backwards,
                            bint truth) noexcept nogil:
    """The first or last place of a value in a piece, or else any place."""
    cdef Py_ssize_t place = count - 1 if backwards else 0
    if isnan(<double>wanted):
        while not isnan(<double>x[place]):
            place += -1 if backwards else 1
        return place
    if sizeof(number) <= 2:
        return find_by_rank(x, <uint16_t>count, wanted, backwards, truth and wanted != 0)
    return find_by_rank(x, <int32_t>count, wanted, backwards, False)


cdef inline Py_ssize_t find_by_rank(const number* x, accumulator count, number wanted,
                                    bint backwards, bint nonzero) noexcept nogil:
    """An early exit would be mispredicted, and keep the loop from being vectorised."""
    cdef accumulator rank = 1 if backwards else count, step = 1 if backwards else -1
    cdef accumulator highest = 1, hit
    cdef Py_ssize_t i
    for i in range(<Py_ssize_t>count):
        hit = rank & -<accumulator>(x[i] != 0 if nonzero else x[i] == wanted)
        highest = hit if hit > highest else highest
        rank += step
    return highest - 1 if backwards else count - highest
