# Integers, masked values and the last few columns of a tile, laid out for a reducer's vectors.
cimport cython

from ...base.reducer cimport *
from ...base.simd.vectors cimport *
from ..driver.exact cimport Pair, every_lane, from_integer, is_nan, single
from ..driver.lookahead cimport look_ahead

ctypedef fused float_word:
    uint32_t
    uint64_t


cdef void stage(const Request* request, const Tile* tile, Py_ssize_t padded) noexcept nogil:
    """Into the workspace, in rows of `padded` values. The columns past the tile's are absent."""
    cdef int plane
    for plane in range(request.reducer.planes):
        stage_plane(request, tile, plane, padded)


cdef inline void stage_plane(const Request* request, const Tile* tile, int plane,
                             Py_ssize_t padded) noexcept nogil:
    cdef double* staged = &request.workspace.staged[plane * STAGED_PLANE]
    cdef Py_ssize_t count = tile.rows * padded, row, i
    cdef Type type = tile.type if request.reducer.planes == 1 else request.reducer.types[plane]
    cdef int size = size_of(type)
    cdef bint wide = among(type, WIDE_INTEGERS)
    cdef uint64_t* packed = &request.workspace.packed[0]
    cdef uint64_t* present = <uint64_t*>staged + PRESENCE
    cdef const char* data = tile.data + plane_offset(tile, plane)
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
    if type == BOOL:
        for i in range(count):
            staged[i] = data[i] != 0
        data = <char*>staged
    elif not wide and type != FLOAT64:
        check(type == FLOAT32 or among(type, NARROW_INTEGERS))
        request.reducer.memory.cast(<char*>staged, FLOAT64, data, type, count)
        data = <char*>staged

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

    cdef bint signed = type == INT64, skipna = tile.skipna
    for i in range(count // WIDTH):
        x = single(load(data + i * sizeof(vec)))
        if wide:
            x = from_integer(bits(x.high), signed)
        chosen = bits(load(present + i * WIDTH)) if partial else every_lane()
        if skipna:
            chosen &= equal(x.high, x.high)
        store(staged + i * WIDTH, x.high)
        store(staged + LOW_PARTS + i * WIDTH, x.low)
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


cdef bint blank(char* out, const Tile* tile, Lookahead* ahead) noexcept nogil:
    """Copy masked floats, with NaN for the absent ones. Returns whether another NaN counts."""
    cdef Py_ssize_t rows = tile.rows, columns = tile.columns, size = size_of(tile.type)
    cdef Py_ssize_t row, start, count, line
    cdef const unsigned char* where
    cdef const char* data
    cdef bint found = False
    if tile.stride == columns * size and tile.where_stride == columns:
        rows, columns = 1, rows * columns
    for row in range(rows):
        start = 0
        while start < columns:
            count = min(columns - start, 128)
            data = tile.data + row * tile.stride + start * size
            where = tile.where + row * tile.where_stride + start
            look_ahead(ahead, count)
            for line in range(count * size // LINE if row & 1 and not ahead.pace else 0):
                prefetch(data + columns * size + line * LINE)  # the reducer fetches the other rows
            if size == 4:
                found |= blank_row(<uint32_t*>out, <const float*>data, where, count)
            else:
                found |= blank_row(<uint64_t*>out, <const double*>data, where, count)
            out, start = out + count * size, start + count
    return found and not tile.skipna


cdef inline bint blank_row(float_word* out, const cython.floating* x, const unsigned char* where,
                           Py_ssize_t count) noexcept nogil:
    cdef float_word found = 0, absent
    cdef Py_ssize_t whole = count & -WIDTH if cython.floating is double else 0, i
    cdef mask nans = ~every_lane(), gaps
    for i in range(whole // WIDTH):  # the compiler is slow to widen bytes that far
        gaps = zero_bytes(where + i * WIDTH)
        nans |= is_nan(load(x + i * WIDTH)) & ~gaps
        store(out + i * WIDTH, from_bits(bits(load(x + i * WIDTH)) | gaps))
    for i in range(whole, count):
        absent = -<float_word>(where[i] == 0)
        found |= -<float_word>(x[i] != x[i]) & ~absent
        out[i] = (<const float_word*>x)[i] | absent
    return found != 0 or any_lane(nans)


KERNELS = {"stage": entry(<void*>stage), "blank": entry(<void*>blank)}
