# Order statistics of many short slices at once: one in each lane, through a sorting network.
from libc.string cimport memcpy, memset

from ...base.reducer cimport EMPTY, unwrap
from .network cimport *
from .picking cimport *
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
    cdef Py_ssize_t width = STRIP // sizeof(key), rows = columns.rows - 1, first = 0, i
    cdef uint32_t[STRIP_WORDS] counts
    cdef bint empty = False, alike
    cdef Fetching ahead
    ahead.patch, ahead.row = columns.upcoming, 0
    while first < columns.lanes:
        sort_strip(keys, rows, network, counts, &ahead)
        empty |= count_values(counts, keys, columns, first, question.skipna)
        if question.subject == QUANTILES:
            alike = all_alike(counts)
            for i in range(question.answers):
                pick_quantile(keys, columns.type, question.rounding, counts, alike,
                              room.positions + i * columns.rows, results + i * pitch + first)
        else:
            for i in range(min(width, columns.lanes - first)):
                answer_lane(question, keys + i, counts[i * sizeof(key) // 4], columns.type, room,
                            results + first + i, pitch)
        keys, first = keys + width * columns.rows, first + width
    return EMPTY if empty else 0


cdef inline bint count_values(uint32_t* counts, const key* _, const Columns* columns,
                              Py_ssize_t first, bint skipna) noexcept nogil:
    """From those of NaN. One that NaN spoils has none. Returns whether any other has none."""
    cdef int32_t rows = columns.rows - 1, gaps, spoiled, empty = 0
    cdef int32_t[STRIP_WORDS] masked
    cdef int word
    memset(masked, 0, STRIP)
    for word in range(STRIP_WORDS if columns.has_mask else 0):
        masked[word] = columns.masked[first + word * 4 // sizeof(key)]
    for word in range(STRIP_WORDS):
        gaps = max(<int32_t>counts[word], masked[word])
        spoiled = (gaps > masked[word]) & (not skipna)
        empty |= (gaps == rows) & ~spoiled
        counts[word] = (rows - gaps) & (spoiled - 1)
    return empty


cdef inline void answer_lane(const Question* question, const key* column, Py_ssize_t count,
                             Type type, const Room* room, double* results,
                             Py_ssize_t pitch) noexcept nogil:
    cdef key* line = <key*>room.spare[0]
    cdef Py_ssize_t i
    for i in range(count):
        line[i] = column[i * (STRIP // sizeof(key))]
    answer_robustly(question, line, count, type, True, room, results, pitch)


def install_ordering(table):
    cdef Ordering* ordering = <Ordering*>unwrap(table)
    ordering.lay, ordering.answer_columns = lay, answer_columns
