# Sorts each lane of a strip, by the steps that the engine has listed.
from .keys cimport *

# Where the prefetching of a patch has come to. It goes down the rows, and then along them.
cdef struct Fetching:
    Patch patch
    Py_ssize_t row


cdef inline void fetch_line(Fetching* ahead) noexcept nogil:
    if ahead.patch.columns > 0:
        prefetch(ahead.patch.data + ahead.row * ahead.patch.row_stride)
        ahead.row += 1
        if ahead.row == ahead.patch.rows:
            ahead.patch.data += LINE
            ahead.row, ahead.patch.columns = 0, ahead.patch.columns - 1


cdef inline void order(vec* rows, int i, int j, int packing) noexcept nogil:
    rows[i], rows[j] = (packed_smaller(rows[i], rows[j], packing),
                        packed_larger(rows[i], rows[j], packing))


cdef inline void compare_across(vec* rows, int flipped, int packing) noexcept nogil:
    """Each row with that whose number differs in some bits."""
    cdef int i
    for i in range(8):
        if i < i ^ flipped:
            order(rows, i, i ^ flipped, packing)


cdef inline void sort_eight(vec* rows, int packing) noexcept nogil:
    """Batcher's odd-even merges, which take the fewest comparisons."""
    cdef int i
    compare_across(rows, 1, packing)
    compare_across(rows, 2, packing)
    order(rows, 1, 2, packing)
    order(rows, 5, 6, packing)
    compare_across(rows, 4, packing)
    order(rows, 2, 4, packing)
    order(rows, 3, 5, packing)
    for i in range(1, 7, 2):
        order(rows, i, i + 1, packing)


cdef inline void take_step(char* strip, const Step* step, Exchange exchange,
                           int packing) noexcept nogil:
    cdef vec[8] rows
    cdef int part, i
    for part in range(STRIP // <int>sizeof(vec)):
        for i in range(8):
            rows[i] = (<vec*>(strip + step.offsets[i]))[part]
        if exchange == SORT_EIGHT:
            sort_eight(rows, packing)
        else:
            compare_across(rows, 4 if exchange == HALVE_3 else 7, packing)
        if exchange >= MIRROR_2:
            compare_across(rows, 2, packing)
        if exchange >= MIRROR_3:
            compare_across(rows, 1, packing)
        for i in range(8):
            (<vec*>(strip + step.offsets[i]))[part] = rows[i]


cdef inline void sort_strip(key* keys, Py_ssize_t rows, Network network, uint32_t* nans,
                            Fetching* ahead) noexcept nogil:
    """NaN is counted, and sorted as infinity."""
    cdef int packing = packing_of(keys), parts = STRIP // sizeof(vec), part
    cdef vec top = packed(top_of(keys)), x, count
    cdef vec* strip = <vec*>keys
    cdef Step step
    cdef Py_ssize_t i
    for part in range(parts):
        count, strip[rows * parts + part] = splat(0), top
        for i in range(0 if key is int64_t else rows):
            x = strip[i * parts + part]
            count = packed_count(count, either_nan(x, x, packing))
            strip[i * parts + part] = packed_smaller(x, top, packing)
        store(nans + part * 2 * WIDTH, count)
    for i in range(network.count):
        step = network.steps[i]
        for _ in range(3 if rows < 64 else 1):
            fetch_line(ahead)
        if step.exchange == HALVE_3:
            take_step(<char*>keys, &step, HALVE_3, packing)
        elif step.exchange == SORT_EIGHT:
            take_step(<char*>keys, &step, SORT_EIGHT, packing)
        else:
            take_step(<char*>keys, &step, step.exchange, packing)
