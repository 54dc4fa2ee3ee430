cdef inline void look_ahead(Lookahead* ahead, Py_ssize_t values) noexcept nogil:
    """Prefetch the share of the next tile that goes with handling `values` values."""
    cdef const char** piece = ahead.next
    cdef const char** end
    cdef int line
    if piece == ahead.end:
        return
    end = piece + min(<Py_ssize_t>(ahead.pace * values + <float>0.95), ahead.end - piece)
    while piece != end:
        for line in range(PIECE // LINE):
            prefetch(piece[0] + line * LINE)
        piece += 1
    ahead.next = end
