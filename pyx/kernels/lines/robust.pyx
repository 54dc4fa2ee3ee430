# The median of the distances from the median, of lines and of windows.
from ..order.keys cimport *
from ..order.medians cimport median_deviation, middle_of
from ..order.windows.cursors cimport Cursor
from ..order.windows.deviations cimport CURSORS, window_deviation
from ..order.windows.ranked_set cimport RankedSet, empty_ranked_set
from ..order.windows.window cimport Window, move_to, open_window


cdef int deviation_line(const LineKernel* _, const Line* line, const Room* room, Number* results,
                        Py_ssize_t _pitch) noexcept nogil:
    if line.type == FLOAT32:
        results.real = deviation_of(<const float*>line.keys, line, room)
    elif line.type == FLOAT64:
        results.real = deviation_of(<const double*>line.keys, line, room)
    else:
        results.real = deviation_of(<const int64_t*>line.keys, line, room)
    return 0


cdef inline double deviation_of(const key* x, const Line* line, const Room* room) noexcept nogil:
    return median_deviation(x, line, middle_of(x, line, room), room) + 0.0


cdef void slide_line(const LineKernel* _, const Line* line, const Slide* slide,
                     const Room* room) noexcept nogil:
    cdef Window window
    if not open_window(&window, line, slide, room):
        return
    cdef RankedSet members = empty_ranked_set(room.spare[0], set_length(line.count + 1))
    if line.type == FLOAT32:
        slide_deviation(<const float*>NULL, line.type, window, members, slide[0])
    elif line.type == FLOAT64:
        slide_deviation(<const double*>NULL, line.type, window, members, slide[0])
    else:
        slide_deviation(<const int64_t*>NULL, line.type, window, members, slide[0])


cdef inline void slide_deviation(const key* like, Type type, Window window, RankedSet members,
                                 Slide slide) noexcept nogil:
    cdef Cursor[CURSORS] cursors
    cdef Py_ssize_t i
    memset(cursors, 0, sizeof(cursors))
    for i in range(slide.rows):
        if (interrupted_at(window.watch, i)
                or not move_to(&window, members, &slide.bounds, slide.row + i, cursors, CURSORS)):
            return
        slide.results[i].real = NAN
        if window.count >= slide.min_count:
            slide.results[i].real = window_deviation(like, type, &window, members, cursors) + 0.0


KERNELS = {
    "deviation": {
        "line": entry(<void*>deviation_line), "slide_line": entry(<void*>slide_line),
        "takes": SORTED | PASSES,
    },
}
