# The steps of a bitonic sorting network for any number of rows.
#
# It is that for the next power of two, in which the rows that don't exist hold the largest key.
# Since every comparison puts the larger key in the later row, they never change.
from ...base.order cimport *
from .scratch cimport Scratch


cdef inline Scratch list_network(Network* network, Py_ssize_t rows):
    """Returns the memory of its steps."""
    cdef Scratch steps = Scratch(sizeof(Step) * list_steps(NULL, rows))
    network[0] = Network(<Step*>steps.data, list_steps(<Step*>steps.data, rows))
    return steps


cdef inline Py_ssize_t list_steps(Step* steps, Py_ssize_t rows) noexcept nogil:
    """Returns their number. With NULL it only counts."""
    cdef Py_ssize_t count = add_steps(steps, 0, rows, SORT_EIGHT, 8), size = 16, part
    cdef int levels = 1  # so that those left come in threes
    while size < 2 * rows:
        count = add_steps(steps, count, rows, <Exchange>(MIRROR_1 + levels - 1), size)
        part = size >> levels
        while part > 1:
            count, part = add_steps(steps, count, rows, HALVE_3, part), part >> 3
        size, levels = 2 * size, levels % 3 + 1
    return count


cdef inline Py_ssize_t add_steps(Step* steps, Py_ssize_t count, Py_ssize_t rows, Exchange exchange,
                                 Py_ssize_t size) noexcept nogil:
    """For each part of a size, with a row from each eighth of it."""
    cdef bint mirrors = exchange != SORT_EIGHT and exchange != HALVE_3
    cdef Py_ssize_t eighth = size // 8, first, start, row
    cdef Step step
    cdef int i
    step.exchange = exchange
    for first in range(rows):
        start = first & -size
        if first - start >= eighth:
            continue
        for i in range(8):
            row = first + i * eighth
            if mirrors and i >= 4:
                row = start + size - 1 - (first - start + (7 - i) * eighth)
            step.offsets[i] = min(row, rows) * STRIP
        if step.offsets[4 if exchange == MIRROR_1 else 1] < rows * STRIP:  # it compares real rows
            if steps != NULL:
                steps[count] = step
            count += 1
    return count
