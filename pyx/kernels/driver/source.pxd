# A block of rows of one vector of columns: what a reducer's `reduce` step is given.
#
# Floats are read where they lie, and some reducers read their masks too. All else (integers, other
# masked values, the last few columns) is first staged as exact pairs (memory/stage.pyx).
# The driver sets the first five fields to constants, so that the compiler makes a version of the
# step for each case.
from ...base.reducer cimport *
from .exact cimport *

cdef enum Form:
    DOUBLES, FLOATS, STAGED

cdef struct Row:
    const char* data
    const unsigned char* where  # its mask

cdef struct Source:
    Form form
    bint gaps  # some values may be absent
    bint masked  # floats whose gaps are given by a mask. NaN is then a value
    bint first  # the state is as `init` left it
    int fields  # of the state that are in use
    bint wide  # 64-bit integers, which alone have low parts
    const char* data
    const unsigned char* where
    Py_ssize_t stride, where_stride
    Py_ssize_t rows
    vec scale  # a factor on every value
    double repeats  # the number of values that each one stands for
    vec index  # the position of the first row
    double index_stride
    Py_ssize_t to_second, to_third  # as in Tile
    double parameter  # the reducer's
    bint* refused  # unless NULL, this is set in place of taking a slow path

cdef struct Value:
    vec high, low
    mask present


cdef inline Row nth_row(const Source* source, Py_ssize_t number) noexcept nogil:
    return Row(source.data + number * source.stride, source.where + number * source.where_stride)


cdef inline Row first_row(const Source* source) noexcept nogil:
    return nth_row(source, 0)


cdef inline void start_at(Source* source, Py_ssize_t number) noexcept nogil:
    cdef Row row = nth_row(source, number)
    source.data, source.where = row.data, row.where


cdef inline Value fetch(const Source* source, Row* row) noexcept nogil:
    """Read a row, and move on to the next."""
    cdef Row at = row[0]
    cdef vec x = load_floats(at.data) if source.form == FLOATS else load(at.data)
    row.data = opaque(at.data + source.stride)
    if source.form == STAGED:
        return Value(x * source.scale, load(<const double*>at.data + LOW_PARTS) * source.scale,
                     bits(load(<const double*>at.data + PRESENCE)))
    if source.masked:
        row.where = <const unsigned char*>opaque(<const char*>at.where + source.where_stride)
        return Value(x * source.scale, splat(0), ~zero_bytes(at.where))
    return Value(x * source.scale, splat(0), equal(x, x) if source.gaps else every_lane())


cdef inline Value partner(const Source* source, Row row, int plane) noexcept nogil:
    """The value in plane 1 or 2 that goes with the one that `fetch` is about to read."""
    row.data += source.to_second if plane == 1 else source.to_third
    return fetch(source, &row)


cdef inline vec if_present(const Source* source, Value value, vec x) noexcept nogil:
    if source.masked:  # a sum of negative zeros must stay one
        return select(value.present, x, splat(-0.0))
    return keep(value.present, x) if source.gaps else x


cdef inline vec largest(const Source* source) noexcept nogil:
    """Of the absolute values, or NaN if there is one."""
    cdef vec peak = splat(0), size
    cdef mask spoiled = ~every_lane()
    cdef Value value
    cdef Row row = first_row(source)
    for _ in range(source.rows):
        value = fetch(source, &row)
        size = if_present(source, value, absolute(value.high))
        peak, spoiled = larger(size, peak), spoiled | is_nan(size)
    return select(spoiled, splat(NAN), peak)
