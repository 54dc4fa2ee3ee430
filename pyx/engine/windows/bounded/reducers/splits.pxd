# Some consecutive windows, as a queue of two stacks would give them. Nothing is ever subtracted.
#
# Each window has a split, and is a suffix of the rows before that and a prefix of those after. The
# windows share a split until one starts at it or beyond, which then has a new split at its own end.
# So one scan backwards gives all the suffixes, and one forwards all the prefixes. The middle, from
# the last start to the last split, is reduced as a whole, and the scan backwards goes on from it.
# If all the windows have one start, they have no suffixes, and the scan forwards does that.
from .....base.queue cimport *
from ..bounds cimport Bounds, start_of, stop_of
from .plan cimport PREFIXES, SUFFIXES, Batch, Plan, Rows


cdef inline Py_ssize_t count_at_once(const Plan* plan, Py_ssize_t first,
                                     Py_ssize_t most) noexcept nogil:
    """The number of windows from the `first` on whose suffixes and prefixes each fit in a scan."""
    cdef const Bounds* bounds = &plan.bounds
    cdef Py_ssize_t low = 1, high = min(most, plan.most_rows), count
    while low < high:
        count = (low + high + 1) >> 1
        if (start_of(bounds, first + count - 1) - start_of(bounds, first) < plan.most_rows
                and stop_of(bounds, first + count - 1) - stop_of(bounds, first) <= plan.most_rows):
            low = count
        else:
            high = count - 1
    return low


cdef inline void split_windows(Batch* batch, const Bounds* bounds, Py_ssize_t first,
                               Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t last = first + count - 1, i
    cdef Py_ssize_t start = start_of(bounds, first), last_start = start_of(bounds, last)
    cdef Py_ssize_t stop = stop_of(bounds, first), last_stop = stop_of(bounds, last)
    cdef bint moves = start < last_start
    batch.first, batch.count = first, count
    batch.scans[SUFFIXES] = Rows(last_start, last_start + 1 - start if moves else 0, -1)
    batch.scans[PREFIXES] = Rows(stop, last_stop - stop, 1)
    batch.splits[0], batch.split_count = stop, 1
    if moves:
        find_splits(batch, bounds[0])
    for i in range(0 if moves else count):
        batch.chosen[SUFFIXES][i] = NO_VALUES
        batch.chosen[PREFIXES][i] = BEFORE_STEPS + stop_of(bounds, first + i) - stop
    for i in range(count, count + LANES):
        batch.chosen[SUFFIXES][i] = batch.chosen[PREFIXES][i] = NO_VALUES
    batch.from_middle = SUFFIXES if moves else PREFIXES
    batch.middle = Stretch(last_start + moves, batch.splits[batch.split_count - 1])


cdef inline void find_splits(Batch* batch, Bounds bounds) noexcept nogil:
    """And each window's two states. With no branches, which would be mispredicted."""
    cdef Py_ssize_t first = batch.first, found = 0, start, stop, i
    cdef Py_ssize_t last_start = batch.scans[SUFFIXES].origin
    cdef Py_ssize_t first_stop = batch.scans[PREFIXES].origin, split = first_stop
    for i in range(batch.count):
        start, stop = start_of(&bounds, first + i), stop_of(&bounds, first + i)
        found += start >= split
        split = stop if start >= split else split
        batch.splits[found] = split
        batch.chosen[SUFFIXES][i] = (FIRST_STEP + last_start - start) & -(start < split)
        batch.chosen[PREFIXES][i] = (BEFORE_STEPS + stop - first_stop) & -(split < stop)
    batch.split_count = found + 1


cdef inline Py_ssize_t restart_at(Rows scan, Py_ssize_t split) noexcept nogil:
    """The step at which a scan starts anew for a split, or 0 if there is none."""
    cdef Py_ssize_t step = split - scan.origin if scan.direction > 0 else scan.origin + 1 - split
    return step if 0 < step < scan.count else 0
