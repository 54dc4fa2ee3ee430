# Runs of values of any lengths, turned into the columns of a tile.
from ...base.reducer cimport *
from ...base.simd.vectors cimport *


cdef void lay_runs(char* out, const char* x, const Runs* runs, int size,
                   uint64_t padding) noexcept nogil:
    """It reads as many values of each run as the tile has rows, even past the run's end."""
    if size == 8:
        lay_words(<uint64_t*>out, x, runs[0], padding)
    elif size == 4:
        lay_words(<uint32_t*>out, x, runs[0], padding)
    elif size == 2:
        lay_words(<uint16_t*>out, x, runs[0], padding)
    elif size == 1:
        lay_words(<uint8_t*>out, x, runs[0], padding)
    else:
        lay_words(<Word128*>out, x, runs[0], padding)


cdef inline void lay_words(word* out, const char* x, Runs runs, uint64_t padding) noexcept nogil:
    cdef Py_ssize_t size = sizeof(word), step = 16 // size, last = runs.rows - step, strip, row
    cdef ptrdiff_t[LANES] offsets
    cdef word* line
    cdef int i
    for strip in range(runs.columns // LANES):
        line, row = out + strip * LANES, 0
        for i in range(LANES):
            offsets[i] = runs.firsts[strip * LANES + i] * size
        if size in (4, 8) and last >= 0:
            while row < last:
                transpose(<char*>(line + row * runs.columns), runs.columns * size, x + row * size,
                          offsets, size)
                row += step
            transpose(<char*>(line + last * runs.columns), runs.columns * size, x + last * size,
                      offsets, size)
            continue
        for row in range(runs.rows):
            for i in range(LANES):
                memcpy(line + row * runs.columns + i, x + offsets[i] + row * size, size)
    pad_runs(out, runs, padding)


cdef inline void pad_runs(word* out, Runs runs, uint64_t padding) noexcept nogil:
    cdef Py_ssize_t column
    cdef word pad, value
    cdef int32_t row
    if word is Word128:
        pad = Word128(padding, padding)
    else:
        pad = <word>padding
    for row in range(max(runs.shortest, 0), runs.rows):
        for column in range(runs.columns):
            value = out[row * runs.columns + column]
            out[row * runs.columns + column] = value if row < runs.lengths[column] else pad


cdef void mark_runs(char* present, const Runs* given) noexcept nogil:
    """A mask for that tile. Eight lengths are compared at once, as the bytes of a word."""
    cdef Runs runs = given[0]
    cdef uint64_t ones = 0x0101010101010101ULL, left = 0, flags
    cdef uint8_t[LANES] lengths
    cdef Py_ssize_t strip
    cdef int32_t row
    cdef int i
    for strip in range(runs.columns // LANES):
        for row in range(runs.rows):
            if row % 64 == 0:
                for i in range(LANES):
                    lengths[i] = 127 + min(max(runs.lengths[strip * LANES + i] - row, 0), 64)
                memcpy(&left, lengths, LANES)
            flags, left = left >> 7 & ones, left - ones
            memcpy(present + row * runs.columns + strip * LANES, &flags, LANES)


KERNELS = {"lay_runs": entry(<void*>lay_runs), "mark_runs": entry(<void*>mark_runs)}
