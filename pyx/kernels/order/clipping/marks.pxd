# Marks the values of a tile that are masked, or lie outside the bounds of their lines.
from ..keys cimport *


cdef inline void mark_rows(const real* x, Tile tile, bint across, const double* least,
                           const double* most, Patch patch) noexcept nogil:
    cdef char* marks = patch.data
    cdef Py_ssize_t row, i
    for row in range(tile.rows):
        x = <const real*>(tile.data + row * tile.stride)
        if across:
            for i in range(tile.columns):
                marks[i] = is_outside(x[i], least[i], most[i])
        else:
            for i in range(tile.columns):
                marks[i] = is_outside(x[i], least[row], most[row])
        for i in range(0 if tile.where == NULL else tile.columns):
            marks[i] |= tile.where[row * tile.where_stride + i] == 0
        marks += patch.row_stride


cdef inline bint is_outside(double x, double least, double most) noexcept nogil:
    return not ((least <= x) & (x <= most))
