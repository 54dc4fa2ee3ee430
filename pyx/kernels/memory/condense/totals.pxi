# Sums and products of integers. The identity, 0 or 1, says which, and its type is one that holds
# the sum of a piece of a run, or of CONDENSED_ROWS rows.

cdef enum:
    PIECE_BYTES = 1024  # of a run, between prefetches

ctypedef fused accumulator:
    uint16_t
    int32_t
    uint64_t


cdef inline void totals(Workspace* work, Tile tile, bint runs, const number* x,
                        accumulator identity, bint truth, Lookahead* ahead) noexcept nogil:
    cdef Condensed* out = &work.condensed
    if runs:
        run_totals(<uint64_t*>out.values, tile, x, identity, truth, ahead)
        out.type = INT64
    else:
        column_totals(work, tile, x, identity, truth, ahead)
        out.type = UINT16 if accumulator is uint16_t else INT32 if accumulator is int32_t else INT64


cdef void count_nonzero(Workspace* work, Tile tile, bint runs, const number* x,
                        Lookahead* ahead) noexcept nogil:
    if sizeof(number) <= 2 and not runs:  # gcc vectorises no loop that ends in one short count
        totals(work, tile, False, x, <uint16_t>0, True, ahead)
    elif sizeof(number) <= 4:
        totals(work, tile, runs, x, <int32_t>0, True, ahead)
    else:
        totals(work, tile, runs, x, <uint64_t>0, True, ahead)


cdef void counts_to_truth(Condensed* out, bint every, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t extreme = <Py_ssize_t>out.repeats if every else 0
    if out.type == UINT16:
        compare_counts(out, <uint16_t*>out.values, <uint16_t>extreme, every, count)
    elif out.type == INT32:
        compare_counts(out, <int32_t*>out.values, <int32_t>extreme, every, count)
    else:
        compare_counts(out, <uint64_t*>out.values, <uint64_t>extreme, every, count)
    out.type = BOOL


cdef inline void compare_counts(Condensed* out, const accumulator* counts, accumulator extreme,
                                bint every, Py_ssize_t count) noexcept nogil:
    cdef uint8_t[CONDENSED_VALUES] truth
    cdef Py_ssize_t i
    for i in range(count):
        truth[i] = (counts[i] == extreme) == every
    memcpy(out.values, truth, count)


cdef inline accumulator with_value(accumulator total, number x, bint product,
                                   bint truth) noexcept nogil:
    cdef accumulator value = <accumulator>(x != 0) if truth else <accumulator>x
    return total * value if product else total + value


cdef inline accumulator total_of_four(const number* x, Py_ssize_t stride, accumulator identity,
                                      bint truth) noexcept nogil:
    cdef accumulator total = identity
    cdef int i
    for i in range(4):
        total = with_value(total, x[i * stride], identity == 1, truth)
    return total


cdef inline void column_totals(Workspace* work, Tile tile, const number* x, accumulator identity,
                               bint truth, Lookahead* ahead) noexcept nogil:
    cdef accumulator* total = <accumulator*>unshared(spare_plane(work, 1))
    cdef accumulator four
    cdef Py_ssize_t stride = tile.stride // <Py_ssize_t>sizeof(number), left = tile.rows - 1, c
    look_ahead(ahead, tile.columns)
    for c in range(tile.columns):
        total[c] = with_value(identity, x[c], identity == 1, truth)
    x += stride
    while left >= 4:
        look_ahead(ahead, 4 * tile.columns)
        for c in range(tile.columns):
            four = total_of_four(x + c, stride, identity, truth)
            total[c] = total[c] * four if identity else total[c] + four
        x += 4 * stride
        left -= 4
    while left:
        look_ahead(ahead, tile.columns)
        for c in range(tile.columns):
            total[c] = with_value(total[c], x[c], identity == 1, truth)
        x += stride
        left -= 1
    memcpy(work.condensed.values, total, tile.columns * sizeof(accumulator))


cdef inline void run_totals(uint64_t* out, Tile tile, const number* x, accumulator identity,
                            bint truth, Lookahead* ahead) noexcept nogil:
    cdef Py_ssize_t whole = PIECE_BYTES // sizeof(number), run, left, i
    cdef const number* piece
    cdef accumulator part, four
    cdef uint64_t total
    for run in range(tile.rows):
        piece = x + run * (tile.stride // <Py_ssize_t>sizeof(number))
        total, left = identity, tile.columns
        while left:
            part = identity
            look_ahead(ahead, min(left, whole))
            if left >= whole:
                for i in range(whole // 4):
                    four = total_of_four(piece + i, whole // 4, identity, truth)
                    part = part * four if identity else part + four
                piece += whole
                left -= whole
            else:
                for i in range(left):
                    part = with_value(part, piece[i], identity == 1, truth)
                left = 0
            total = total * <uint64_t>part if identity else total + <uint64_t>part
        out[run] = total
