# Integers, masked values and the last few columns of a tile, laid out for a reducer's vectors.
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from ...base.checks cimport check
from ...base.reducer cimport *
from ..driver.exact cimport *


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


def install(table):
    cdef Memory* memory = <Memory*>unwrap(table)
    memory.stage = stage
