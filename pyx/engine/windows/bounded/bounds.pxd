# Reads and checks the bounds that Python gives, and writes results to the places of their rows.
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX

from ....base.bounds cimport *
from ....base.kernel cimport *
from ...core.arrays cimport Strided
from ...core.calls.launches cimport link
from ...core.indices cimport check_within, data_of
from ...core.places cimport write_places
from ...core.slices cimport Panel, Slices, results_of, write_patch


cdef inline void write_rows(const Bounds* bounds, const Slices* slices, const Strided* output,
                            Panel panel, Py_ssize_t row, Py_ssize_t rows, const void* results,
                            Py_ssize_t pitch, Type given, char* buffer) noexcept nogil:
    """The results of some rows go to those rows' places, as in write_patch."""
    if bounds.places == NULL:
        write_patch(results_of(slices, output, panel, row, rows), output.type, results, pitch,
                    given, buffer)
    else:
        write_places(results_of(slices, output, panel, 0, rows), bounds.places + row, output.type,
                     results, pitch, given, buffer)


cdef inline tuple read_bounds(Bounds* bounds, given, Py_ssize_t length):
    """For an axis of that length. Returns the links to the arrays of `given`."""
    bounds.rows, bounds.longest, bounds.places = length, 0, NULL
    if given.places is not None:
        bounds.rows = len(given.places)
        bounds.places = <Py_ssize_t*>data_of(given.places, cnp.NPY_INTP, bounds.rows)
    bounds.before = read_side(given.before, bounds.rows)
    bounds.after = read_side(given.after, bounds.rows)
    bounds.reach = min(given.reach, 2 ** 62)
    return (link(&bounds.places, given.places) + link(&bounds.before.each, given.before)
            + link(&bounds.after.each, given.after))


cdef inline int check_bounds(Bounds* bounds, Py_ssize_t length) except -1:
    """Reads their lists, and finds the longest window."""
    cdef Stretch part = Stretch(0, 0)
    cdef bint valid = True
    if bounds.places != NULL:
        check_within(bounds.places, bounds.rows, length)
    while valid and next_stretch(&part, bounds.rows, NULL):
        valid = measure(bounds, part)
        PyErr_CheckSignals()
    if not valid:
        raise ValueError("the bounds must move forward, within the arrays")
    return 0


cdef inline Side read_side(given, Py_ssize_t rows) except *:
    if isinstance(given, int):
        return Side(NULL, min(max(given, -2), rows))
    if rows > INT32_MAX:
        raise ValueError("there are too many rows")
    return Side(<int32_t*>data_of(given, cnp.NPY_INT32, rows), 0)


cdef inline bint measure(Bounds* bounds, Stretch part) noexcept nogil:
    """Updates `longest`. Returns whether these rows' windows are valid."""
    cdef Side before = bounds.before, after = bounds.after
    cdef uint32_t wrong = 0, back, ahead, longest = 0  # a negative number has its top bit
    cdef Py_ssize_t row
    if before.each == after.each == NULL:
        bounds.longest = min(before.all + 1 + after.all, bounds.rows)
        return before.all >= 0 and after.all >= -1
    for row in range(max(part.start, 1), part.stop):
        wrong |= <uint32_t>side_of(before, row - 1) + 1 - <uint32_t>side_of(before, row)
        wrong |= <uint32_t>side_of(after, row) + 1 - <uint32_t>side_of(after, row - 1)
    for row in range(part.start, part.stop):
        back, ahead = side_of(before, row), side_of(after, row) + 1
        wrong |= back | (back + ahead) | (<uint32_t>row + ahead)
        longest = max(<int32_t>longest, <int32_t>(back + ahead))
    bounds.longest = max(bounds.longest, min(longest, bounds.rows))
    return wrong >> 31 == 0
