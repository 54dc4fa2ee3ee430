# Many short lines at once: one in each lane, through a sorting network, and then to their kernel.
from .keys cimport *
from .network cimport Fetching, sort_strip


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


cdef int run_columns(const LineKernel* kernel, const Columns* columns, Network network,
                     const Room* room, Number* results, Py_ssize_t pitch) noexcept nogil:
    if columns.type == FLOAT32:
        return run_strips(kernel, <float*>columns.keys, columns, network, room, results, pitch)
    if columns.type == FLOAT64:
        return run_strips(kernel, <double*>columns.keys, columns, network, room, results, pitch)
    return run_strips(kernel, <int64_t*>columns.keys, columns, network, room, results, pitch)


cdef int run_strips(const LineKernel* kernel, key* keys, const Columns* columns, Network network,
                    const Room* room, Number* results, Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t width = STRIP // sizeof(key), first = 0, lane
    cdef Line line = Line(columns.type, room.spare[0], NULL, 0, 0, True, NULL)
    cdef bint skipna = kernel.skipna or kernel.takes & GAPS != 0
    cdef int faults = 0
    cdef Strip strip
    cdef Fetching ahead
    ahead.patch, ahead.row = columns.upcoming, 0
    strip.type, strip.rows = columns.type, columns.rows - 1
    while first < columns.lanes:
        strip.keys = <char*>keys
        sort_strip(keys, strip.rows, network, strip.counts, &ahead)
        if kernel.takes & PANELS:
            fetch_column(columns.written[0], first // width)
            fetch_column(columns.written[1], first // width)
        elif kernel.strip != NULL:
            faults |= EMPTY * count_values(&strip, keys, columns, first, skipna)
            kernel.strip(kernel, &strip, room, results + first, pitch)
        else:
            for lane in range(min(width, columns.lanes - first)):
                copy_lane(&line, keys + lane, strip.rows, strip.counts[lane * sizeof(key) // 4],
                          columns.masked[first + lane])
                faults |= run_line(kernel, &line, room, results + first + lane, pitch)
        keys, first = keys + width * columns.rows, first + width
    if kernel.takes & PANELS:
        strip.keys, strip.lanes = columns.keys, columns.lanes
        kernel.strip(kernel, &strip, room, results, pitch)
    return faults


cdef inline void fetch_column(Patch lines, Py_ssize_t column) noexcept nogil:
    """By the last byte of each, since a row that is not aligned begins in the last panel's line."""
    cdef Py_ssize_t row
    for row in range(lines.rows if column < lines.columns else 0):
        prefetch(lines.data + row * lines.row_stride + (column + 1) * LINE - 1)


cdef inline bint count_values(Strip* strip, const key* _, const Columns* columns, Py_ssize_t first,
                              bint skipna) noexcept nogil:
    """From those of NaN. One that NaN spoils has none. Returns whether any other has none."""
    cdef int32_t rows = columns.rows - 1, gaps, spoiled, empty = 0
    cdef int32_t[STRIP_WORDS] masked
    cdef int word
    memset(masked, 0, STRIP)
    for word in range(STRIP_WORDS if columns.has_mask else 0):
        masked[word] = columns.masked[first + word * 4 // sizeof(key)]
    for word in range(STRIP_WORDS):
        gaps = max(<int32_t>strip.counts[word], masked[word])
        spoiled = (gaps > masked[word]) & (not skipna)
        empty |= (gaps == rows) & ~spoiled
        strip.counts[word], strip.nans[word] = (rows - gaps) & (spoiled - 1), gaps - masked[word]
    return empty != 0


cdef inline void copy_lane(Line* line, const key* column, Py_ssize_t rows, Py_ssize_t nans,
                           Py_ssize_t masked) noexcept nogil:
    """Masked floats were counted among the NaNs."""
    cdef key* keys = <key*>line.keys
    cdef Py_ssize_t count = rows - max(nans, masked), width = STRIP // sizeof(key), i
    line.count, line.nans = count, rows - count - masked
    for i in range((count + 1) >> 1):  # in pairs, since a strip has a row to spare
        keys[2 * i], keys[2 * i + 1] = column[2 * i * width], column[(2 * i + 1) * width]


KERNELS = {"lay": entry(<void*>lay), "run_columns": entry(<void*>run_columns)}
