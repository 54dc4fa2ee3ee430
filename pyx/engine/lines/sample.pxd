# A sorted sample of one long line, from which the range of its keys is divided into piles.
from ...base.order cimport *
from ..core.kernels cimport ordering
from ..core.lines cimport Worker, read_lines
from ..core.slices cimport Panel, open_panel


cdef inline const Item* sorted_sample(Worker* worker, const Py_ssize_t* places, Py_ssize_t rows,
                                      Py_ssize_t count) noexcept nogil:
    """Of some of the rows, which may have places. Its size is the count of the worker's line."""
    cdef Py_ssize_t* sampled = <Py_ssize_t*>worker.room.spare[0]
    cdef Py_ssize_t step = rows // count, row, i
    for i in range(count):
        row = i * step + slot_of(i, 32) % step  # which no period of the values follows
        sampled[i] = row if places == NULL else places[row]
    worker.reader.places = sampled
    open_panel(&worker.reader, Panel(0, 0, 1))
    read_lines(worker, 0, count)
    return ordering.sort(&worker.lines[0], &worker.room)
