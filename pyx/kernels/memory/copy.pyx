# Values from any strides and byte order into a tile, and back.
from ...base.kernel cimport *
from ...base.simd.vectors cimport *
from ..driver.lookahead cimport look_ahead


cdef void copy(const Patch* out, const Patch* x, int size, Lookahead* ahead) noexcept nogil:
    """Between patches of one shape. The lookahead may be NULL."""
    cdef Patch to = out[0], of = x[0]
    cdef Lookahead nothing
    if ahead == NULL:
        aim_at_nothing(&nothing)
        ahead = &nothing
    if to.columns == 1 or (to.row_stride == size != to.column_stride and to.rows >= 8):
        to, of = flipped(to), flipped(of)
    if to.column_stride == -size:
        to, of = mirrored(to), mirrored(of)
    if size == 8:
        copy_words(<uint64_t*>to.data, to, of, ahead)
    elif size == 4:
        copy_words(<uint32_t*>to.data, to, of, ahead)
    elif size == 2:
        copy_words(<uint16_t*>to.data, to, of, ahead)
    elif size == 1:
        copy_words(<uint8_t*>to.data, to, of, ahead)
    else:
        copy_words(<Word128*>to.data, to, of, ahead)


cdef inline Patch mirrored(Patch patch) noexcept nogil:
    return Patch(patch.data + (patch.columns - 1) * patch.column_stride, patch.rows, patch.columns,
                 patch.row_stride, -patch.column_stride)


cdef inline void copy_words(word* out, Patch to, Patch of, Lookahead* ahead) noexcept nogil:
    cdef Py_ssize_t size = sizeof(word), row, column
    if (to.row_stride == to.columns * to.column_stride
            and of.row_stride == of.columns * of.column_stride):
        to.rows, to.columns = 1, to.rows * to.columns
    if to.column_stride == size and to.columns >= 8:
        if size in (4, 8) and of.row_stride == size < of.column_stride and to.rows >= 4:
            gather_by_shuffles(out, to, of, ahead)
            return
        if to.rows >= 8 and 0 < of.row_stride < of.column_stride:
            gather_transposed(out, to, of, ahead)
            return
        if size == 4 and of.column_stride == 8 and to.columns > 8:
            gather_alternate(out, to, of, ahead)
            return
        for row in range(to.rows):
            gather_line(<word*>(to.data + row * to.row_stride), of.data + row * of.row_stride,
                        to.columns, of.column_stride, ahead)
        return
    if to.rows > to.columns:
        to, of = flipped(to), flipped(of)
    for _ in range(to.rows):
        look_ahead(ahead, to.columns)
        memcpy(to.data, of.data, size)
        for column in range(1 + to.columns % 2, to.columns, 2):  # in pairs, which is quicker
            memcpy(to.data + (column - 1) * to.column_stride,
                   of.data + (column - 1) * of.column_stride, size)
            memcpy(to.data + column * to.column_stride, of.data + column * of.column_stride, size)
        to.data, of.data = to.data + to.row_stride, of.data + of.row_stride


cdef inline void gather_eight(word* out, const char* data, Py_ssize_t stride) noexcept nogil:
    """Reads all before it writes, so that the compiler can merge the stores."""
    cdef word[8] group
    cdef int i
    for i in range(8):
        memcpy(&group[i], data + i * stride, sizeof(word))
    for i in range(8):
        memcpy(out + i, &group[i], sizeof(word))


cdef inline void gather_column(word* out, Patch to, Patch of, Py_ssize_t column) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(to.rows):
        memcpy(<char*>(out + column) + row * to.row_stride, place_in(&of, row, column),
               sizeof(word))


cdef inline void gather_transposed(word* out, Patch to, Patch of, Lookahead* ahead) noexcept nogil:
    """Down eight columns at a time. The last eight may overlap those before them."""
    cdef Py_ssize_t column = 0, left, rows
    cdef const char* data
    cdef char* line
    while column < to.columns:
        if to.columns - column == 1:
            gather_column(out, to, of, column)
            return
        column = min(column, to.columns - 8)
        data, line, left = of.data + column * of.column_stride, <char*>(out + column), to.rows
        while left:
            rows = min(left, 32)
            look_ahead(ahead, 8 * rows)
            for _ in range(rows):
                gather_eight(<word*>line, data, of.column_stride)
                data, line = opaque(data + of.row_stride), line + to.row_stride
            left -= rows
        column += 8


cdef void gather_by_shuffles(word* out, Patch to, Patch of, Lookahead* ahead) noexcept nogil:
    """As gather_transposed, where each column is contiguous. The last rows may overlap too."""
    cdef Py_ssize_t size = sizeof(word), rows = 16 // size, last = to.rows - rows
    cdef Py_ssize_t column = 0, left, steps
    cdef const char* data
    cdef char* line
    cdef ptrdiff_t[8] offsets
    for steps in range(8):
        offsets[steps] = steps * of.column_stride
    while column < to.columns:
        if to.columns - column == 1:
            gather_column(out, to, of, column)
            return
        column = min(column, to.columns - 8)
        data, line = of.data + column * of.column_stride, <char*>(out + column)
        transpose(line + last * to.row_stride, to.row_stride, data + last * size, offsets, size)
        left = (to.rows - 1) // rows
        look_ahead(ahead, 8 * (to.rows - left * rows))
        while left:
            steps = min(left, 8)
            left -= steps
            look_ahead(ahead, 8 * rows * steps)
            for _ in range(steps):
                transpose(line, to.row_stride, data, offsets, size)
                data, line = opaque(data + 16), line + rows * to.row_stride
        column += 8


cdef inline void gather_alternate(word* out, Patch to, Patch of, Lookahead* ahead) noexcept nogil:
    """Every other value, as of a complex array or in pooling: whole vectors, and shuffles."""
    cdef Py_ssize_t size = sizeof(word), last = to.columns - 1, row, column
    cdef const char* data
    for row in range(to.rows):
        out, data, column = <word*>(to.data + row * to.row_stride), of.data + row * of.row_stride, 0
        while column < last:  # what follows the last value may not be the array's
            if column % 64 == 0:
                look_ahead(ahead, min(64, to.columns - column))
            column = min(column, last - 8)
            take_alternate(out + column, data + 2 * size * column)
            column += 8
        memcpy(out + last, data + 2 * size * last, size)


cdef inline void gather_line(word* out, const char* data, Py_ssize_t count, Py_ssize_t stride,
                             Lookahead* ahead) noexcept nogil:
    cdef Py_ssize_t size = sizeof(word), part, i
    while count:
        part = min(count, 128)
        count -= part
        look_ahead(ahead, part)
        if stride == size:
            memcpy(out, data, part * sizeof(word))
        elif stride == -size:  # a constant, so that the loop is vectorised
            for i in range(part):
                memcpy(out + i, data - i * size, sizeof(word))
        if llabs(stride) == size:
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


cdef void mark(Py_ssize_t* out, const char* condition, Py_ssize_t value,
               Py_ssize_t count) noexcept nogil:
    """By arithmetic, or the compiler would use masked stores, which are slow on some CPUs."""
    cdef Py_ssize_t i
    for i in range(count):
        out[i] ^= (out[i] ^ value) & -<Py_ssize_t>(condition[i] != 0)


KERNELS = {"copy": entry(<void*>copy), "swap": entry(<void*>swap),
           "choose": entry(<void*>choose), "mark": entry(<void*>mark)}
