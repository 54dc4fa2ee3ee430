# A window that moves over a line: the line is sorted once, and the window is a set of its ranks.
from ....base.bounds cimport start_of, stop_of
from ..keys cimport *
from .counted_set cimport CountedSet, recount
from .cursors cimport Cursor
from .ranked_set cimport RankedSet, exchange
from .stepped_set cimport SteppedSet, flip

ctypedef fused Set:
    CountedSet
    RankedSet
    SteppedSet

cdef enum:
    AHEAD = 16  # gaps after the last place, which may be looked at

cdef struct Window:
    const Item* items
    const size_t* ranks  # of the value at each place
    size_t gap  # the rank of every gap, which is one beyond the others. It is never counted
    Py_ssize_t origin  # the row of place 0
    Py_ssize_t start, stop  # the places that it has
    Py_ssize_t count  # of its values
    Stretch steady  # the rows whose windows are just those of the row before, moved by one
    size_t steps  # that it has taken beyond one for each row
    Watch* watch


cdef inline bint open_window(Window* window, const Line* line, const Slide* slide,
                             const Room* room) noexcept nogil:
    """It has no places yet. Returns False if it is interrupted."""
    cdef const Item* items = room.sort(line, room)
    cdef size_t* ranks = <size_t*>room.ranks
    cdef const Bounds* bounds = &slide.bounds
    cdef Py_ssize_t origin = start_of(bounds, slide.earliest), count = line.count, i
    cdef Py_ssize_t places = stop_of(bounds, slide.row + slide.rows - 1) - origin
    cdef Stretch placed = Stretch(0, 0)
    if items == NULL:
        return False
    for i in range(count if count == places else 0, places + AHEAD):
        if interrupted_at(room.watch, i):
            return False
        ranks[i] = count
    while next_stretch(&placed, count, room.watch):
        for i in range(placed.start, placed.stop):
            ranks[<Py_ssize_t>items[i].tag] = i
    window.items, window.ranks, window.gap = items, ranks, count
    window.origin, window.watch, window.steady = origin, room.watch, Stretch(0, 0)
    window.start = window.stop = window.count = window.steps = 0
    if bounds.before.each == bounds.after.each == NULL:
        window.steady = Stretch(max(slide.row, bounds.before.all) + 1,
                                bounds.rows - bounds.after.all)
    return placed.stop == count


cdef inline bint move_to(Window* window, Set members, const Bounds* bounds, Py_ssize_t row,
                         Cursor* cursors, int count) noexcept nogil:
    """To the window of a row, keeping some cursors right. Returns False if it is interrupted."""
    if window.steady.start <= row < window.steady.stop:
        take_step(window, members, True, True, cursors, count)
        return True
    cdef Py_ssize_t start = start_of(bounds, row) - window.origin
    cdef Py_ssize_t stop = stop_of(bounds, row) - window.origin
    while True:
        take_step(window, members, window.start < start, window.stop < stop, cursors, count)
        if not unlikely((window.start ^ start) | (window.stop ^ stop) != 0):
            return True
        window.steps += 1
        if interrupted_at(window.watch, window.steps):
            return False


cdef inline void take_step(Window* window, Set members, Py_ssize_t leaves, Py_ssize_t enters,
                           Cursor* cursors, int count) noexcept nogil:
    """Each end moves by 0 or 1, without a branch. A value may leave before it has entered."""
    cdef size_t old = window.gap ^ (window.gap ^ window.ranks[window.start]) & -leaves
    cdef size_t new = window.gap ^ (window.gap ^ window.ranks[window.stop]) & -enters
    cdef int i
    if Set is RankedSet:
        exchange(members, old, old < window.gap, new, new < window.gap)
    elif Set is CountedSet:
        recount(members, old if old < window.gap else 0, -<int64_t>(old < window.gap))
        recount(members, new if new < window.gap else 0, new < window.gap)
    else:  # no search gets as far as the gaps' bit
        flip(members, old)
        flip(members, new)
    window.start, window.stop = window.start + leaves, window.stop + enters
    window.count += (new < window.gap) - (old < window.gap)
    for i in range(count):
        cursors[i].below += (new < cursors[i].number) - (old < cursors[i].number)
