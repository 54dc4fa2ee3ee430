# Values move as unsigned words of their size, through memcpy, since they may be unaligned.
cdef struct Word128:
    uint64_t first, second

ctypedef fused word:
    uint8_t
    uint16_t
    uint32_t
    uint64_t
    Word128


cdef void gather(char* tile, const Patch* patch, int size, Lookahead* ahead) noexcept nogil:
    """Copy a patch into adjacent rows of adjacent columns."""
    if size == 8:
        gather_words(<uint64_t*>tile, patch[0], ahead)
    elif size == 4:
        gather_words(<uint32_t*>tile, patch[0], ahead)
    elif size == 2:
        gather_words(<uint16_t*>tile, patch[0], ahead)
    elif size == 1:
        gather_words(<uint8_t*>tile, patch[0], ahead)
    else:
        gather_words(<Word128*>tile, patch[0], ahead)


cdef inline void gather_words(word* tile, Patch patch, Lookahead* ahead) noexcept nogil:
    cdef Py_ssize_t row, column
    if patch.columns == 1:
        gather_line(tile, patch.data, patch.rows, patch.row_stride, ahead)
    elif patch.row_stride == patch.columns * patch.column_stride:
        gather_line(tile, patch.data, patch.rows * patch.columns, patch.column_stride, ahead)
    elif patch.columns >= 8 and patch.rows >= 8 and 0 < patch.row_stride < patch.column_stride:
        gather_transposed(tile, patch, ahead)
    elif patch.columns >= 8:
        for row in range(patch.rows):
            gather_line(tile + row * patch.columns, patch.data + row * patch.row_stride,
                        patch.columns, patch.column_stride, ahead)
    else:
        for column in range(patch.columns):
            look_ahead(ahead, patch.rows)
            for row in range(patch.rows):
                memcpy(tile + row * patch.columns + column,
                       patch.data + row * patch.row_stride + column * patch.column_stride,
                       sizeof(word))


cdef inline void gather_eight(word* out, const char* data, Py_ssize_t stride) noexcept nogil:
    """Reads all before it writes, so that the compiler can merge the stores."""
    cdef word[8] group
    cdef int i
    for i in range(8):
        memcpy(&group[i], data + i * stride, sizeof(word))
    for i in range(8):
        out[i] = group[i]


cdef inline void gather_transposed(word* tile, Patch patch, Lookahead* ahead) noexcept nogil:
    """Down eight columns at a time. The last eight may overlap those before."""
    cdef Py_ssize_t column = 0, row
    cdef const char* data
    while column < patch.columns:
        column = min(column, patch.columns - 8)
        data = patch.data + column * patch.column_stride
        for row in range(patch.rows):
            if row % 16 == 0:
                look_ahead(ahead, 8 * min(16, patch.rows - row))
            gather_eight(tile + row * patch.columns + column, data, patch.column_stride)
            data = opaque(data + patch.row_stride)
        column += 8


cdef inline void gather_line(word* out, const char* data, Py_ssize_t count, Py_ssize_t stride,
                             Lookahead* ahead) noexcept nogil:
    cdef Py_ssize_t part, i
    while count:
        part = min(count, 128)
        count -= part
        look_ahead(ahead, part)
        if stride == <Py_ssize_t>sizeof(word):
            memcpy(out, data, part * sizeof(word))
            out += part
            data += part * stride
            continue
        while part >= 8:
            gather_eight(out, data, stride)
            out += 8
            data += 8 * stride
            part -= 8
        for i in range(part):
            memcpy(out + i, data + i * stride, sizeof(word))


cdef void scatter(const Patch* patch, const char* tile, int size) noexcept nogil:
    """The reverse of gather."""
    if size == 8:
        scatter_words(patch[0], <const uint64_t*>tile)
    elif size == 4:
        scatter_words(patch[0], <const uint32_t*>tile)
    elif size == 2:
        scatter_words(patch[0], <const uint16_t*>tile)
    elif size == 1:
        scatter_words(patch[0], <const uint8_t*>tile)
    else:
        scatter_words(patch[0], <const Word128*>tile)


cdef inline void scatter_words(Patch patch, const word* tile) noexcept nogil:
    cdef Py_ssize_t row, column
    cdef char* out
    for row in range(patch.rows):
        out = patch.data + row * patch.row_stride
        if patch.column_stride == <Py_ssize_t>sizeof(word):
            memcpy(out, tile, patch.columns * sizeof(word))
        else:
            for column in range(patch.columns):
                memcpy(out + column * patch.column_stride, tile + column, sizeof(word))
        tile += patch.columns


cdef void swap(char* tile, Py_ssize_t count, int size) noexcept nogil:
    """Reverse the bytes of each of `count` numbers."""
    cdef Py_ssize_t i
    cdef uint64_t x
    if size == 2:
        for i in range(count):
            x = (<uint16_t*>tile)[i]
            (<uint16_t*>tile)[i] = <uint16_t>(x << 8 | x >> 8)
    elif size == 4:
        for i in range(count):
            (<uint32_t*>tile)[i] = swapped((<uint32_t*>tile)[i])
    else:
        for i in range(count):
            x = (<uint64_t*>tile)[i]
            (<uint64_t*>tile)[i] = <uint64_t>swapped(<uint32_t>x) << 32 | swapped(x >> 32)


cdef inline uint32_t swapped(uint32_t x) noexcept nogil:
    return x << 24 | (x & 0xff00U) << 8 | (x >> 8 & 0xff00U) | x >> 24


cdef void choose(char* out, const char* condition, const char* yes, const char* no,
                 Py_ssize_t count, int size) noexcept nogil:
    """numpy.where on a tile."""
    if size == 8:
        choose_words(<uint64_t*>out, condition, <uint64_t*>yes, <uint64_t*>no, count)
    elif size == 4:
        choose_words(<uint32_t*>out, condition, <uint32_t*>yes, <uint32_t*>no, count)
    elif size == 2:
        choose_words(<uint16_t*>out, condition, <uint16_t*>yes, <uint16_t*>no, count)
    elif size == 1:
        choose_words(<uint8_t*>out, condition, <uint8_t*>yes, <uint8_t*>no, count)
    else:
        choose_words(<Word128*>out, condition, <Word128*>yes, <Word128*>no, count)


cdef inline void choose_words(word* out, const char* condition, word* yes, word* no,
                              Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    cdef word first, second
    for i in range(count):
        first, second = yes[i], no[i]
        out[i] = first if condition[i] else second
