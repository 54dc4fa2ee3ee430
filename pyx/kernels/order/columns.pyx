# Order statistics of many short slices at once: one in each lane, through a sorting network.
from libc.string cimport memcpy, memset

from ...base.reducer cimport EMPTY, unwrap
from .interpolating cimport interpolate
from .robust cimport *


cdef void lay(const Columns* columns, const Tile* tile, Py_ssize_t row) noexcept nogil:
    """Copy a tile to the rows from `row` on. One with no data is all gaps."""
    cdef Py_ssize_t size = columns.lanes * size_of(columns.type), start = 0, i
    cdef char* out
    while start < size:
        out = columns.keys + start * columns.rows + row * STRIP
        if tile.data == NULL:
            memset(out, 0xff, tile.rows * STRIP)
        elif start + STRIP <= size:
            for i in range(tile.rows):
                memcpy(out + i * STRIP, tile.data + i * tile.stride + start, STRIP)
        else:
            memset(out, 0, tile.rows * STRIP)
            for i in range(tile.rows):
                memcpy(out + i * STRIP, tile.data + i * tile.stride + start, size - start)
        start += STRIP
    if columns.type == FLOAT32 and tile.where != NULL:
        leave_out(<float*>columns.keys, columns, tile, row)
    elif columns.type == FLOAT64 and tile.where != NULL:
        leave_out(<double*>columns.keys, columns, tile, row)
    elif columns.type == UINT64 or tile.where != NULL:
        leave_out(<int64_t*>columns.keys, columns, tile, row)


cdef inline void leave_out(key* keys, const Columns* columns, const Tile* tile,
                           Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t width = STRIP // sizeof(key), lane, i, masked
    cdef key[2] choices
    cdef key* column
    cdef bint absent
    for lane in range(columns.lanes):
        column, masked = column_of(keys, columns, lane) + row * width, 0
        for i in range(tile.rows):
            absent = tile.where != NULL and tile.where[i * tile.where_stride + lane] == 0
            if key is int64_t:
                choices[0], choices[1] = column[i * width] ^ flip_of(columns.type), INT64_MAX
            else:
                choices[0], choices[1] = column[i * width], NAN
            column[i * width], masked = choices[absent], masked + absent
        columns.masked[lane] += masked


cdef inline key* column_of(key* keys, const Columns* columns, size_t lane) noexcept nogil:
    cdef size_t width = STRIP // sizeof(key)
    return keys + lane // width * width * columns.rows + lane % width


cdef int answer_columns(const Question* question, const Columns* columns, Network network,
                        const Room* room, double* results, Py_ssize_t pitch) noexcept nogil:
    if columns.type == FLOAT32:
        return answer_keys(question, <float*>columns.keys, columns, network, room, results, pitch)
    if columns.type == FLOAT64:
        return answer_keys(question, <double*>columns.keys, columns, network, room, results, pitch)
    return answer_keys(question, <int64_t*>columns.keys, columns, network, room, results, pitch)


cdef int answer_keys(const Question* question, key* keys, const Columns* columns, Network network,
                     const Room* room, double* results, Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t width = STRIP // sizeof(key), first = 0, lane, gaps, least, most, i
    cdef Py_ssize_t* counts = <Py_ssize_t*>room.picked  # 0 also where NaN spoils the slice
    cdef uint32_t[STRIP_WORDS] nans
    cdef bint spoiled, empty = False
    least, most = columns.rows, 0
    while first < columns.lanes:
        sort_strip(column_of(keys, columns, first), columns.rows, network, nans)
        for lane in range(first, min(first + width, columns.lanes)):
            gaps = max(nans[(lane - first) * sizeof(key) // 4], columns.masked[lane])
            spoiled = (gaps > columns.masked[lane]) & (not question.skipna)
            empty |= (gaps == columns.rows) & (not spoiled)
            counts[lane] = 0 if spoiled else columns.rows - gaps
            least, most = min(least, counts[lane]), max(most, counts[lane])
        first += width
    if question.subject != QUANTILES:
        answer_each(question, keys, columns, counts, room, results, pitch)
        return EMPTY if empty else 0
    for i in range(question.answers):
        for lane in range(least, most + 1):
            room.positions[lane] = position_of(question, question.q[i], lane)
        room.positions[0].fraction = NAN
        pick(keys, columns, counts, room)
        interpolate(columns.type, question.exact, room, columns.lanes, results + i * pitch)
    return EMPTY if empty else 0


cdef inline void sort_strip(key* keys, Py_ssize_t rows, Network network,
                            uint32_t* nans) noexcept nogil:
    """NaN is counted, and sorted as infinity."""
    cdef int packing = packing_of(keys), parts = STRIP // sizeof(vec), part
    cdef vec top = packed(top_of(keys)), a, b
    cdef vec* strip = <vec*>keys
    cdef vec* first
    cdef vec* second
    cdef Py_ssize_t i
    for part in range(parts):
        b = splat(0)
        for i in range(0 if key is int64_t else rows):
            a = strip[i * parts + part]
            b = packed_count(b, either_nan(a, a, packing))
            strip[i * parts + part] = packed_smaller(a, top, packing)
        store(nans + part * 2 * WIDTH, b)
    for i in range(network.count):
        first = strip + network.pairs[2 * i] * parts
        second = strip + network.pairs[2 * i + 1] * parts
        for part in range(parts):
            a, b = first[part], second[part]
            first[part], second[part] = packed_smaller(a, b, packing), packed_larger(a, b, packing)


cdef inline void pick(key* keys, const Columns* columns, const Py_ssize_t* counts,
                      const Room* room) noexcept nogil:
    cdef Py_ssize_t width = STRIP // sizeof(key), lane
    cdef Columns local = columns[0]
    cdef Room at = room[0]
    cdef const Position* position
    cdef const key* column
    for lane in range(local.lanes):
        column, position = column_of(keys, &local, lane), at.positions + counts[lane]
        at.low[lane] = number_of(column[position.low * width], local.type)
        at.high[lane] = number_of(column[position.high * width], local.type)
        at.fractions[lane] = position.fraction


cdef inline void answer_each(const Question* question, key* keys, const Columns* columns,
                             const Py_ssize_t* counts, const Room* room, double* results,
                             Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t width = STRIP // sizeof(key), lane, i
    cdef key* line = <key*>room.spare[0]
    cdef const key* column
    for lane in range(columns.lanes):
        column = column_of(keys, columns, lane)
        for i in range(counts[lane]):
            line[i] = column[i * width]
        answer_robustly(question, line, counts[lane], columns.type, True, room, results + lane,
                        pitch)


def install_ordering(table):
    cdef Ordering* ordering = <Ordering*>unwrap(table)
    ordering.lay, ordering.answer_columns = lay, answer_columns
