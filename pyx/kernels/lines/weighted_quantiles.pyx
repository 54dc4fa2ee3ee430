# xarray's weighted quantiles. The sorted values lie end to end, each as long as its weight, and a
# quantile is their mean over a span. That is the total weight over Kish's effective count, and q
# moves it from one end to the other. With equal weights this is linear interpolation.
from ..driver.exact cimport Pair, plus, rounded, single
from ..order.keys cimport *

cdef struct Weights:
    double total, span


cdef int of_line(const LineKernel* kernel, const Line* line, const Room* room, Number* results,
                 Py_ssize_t pitch) noexcept nogil:
    cdef Item* items = NULL if line.tags == NULL else room.sort(line, room)
    cdef Weights weights = Weights(0, 0)
    cdef Py_ssize_t first = 0, i
    cdef double start
    if items != NULL:
        weights = accumulate(items, line.count, room.watch)
    if not weights.total > 0:
        give_nothing(kernel, results, pitch)
        return 0
    for i in range(kernel.levels):
        start = kernel.q[i] * (weights.total - weights.span)
        while items[first].tag <= start and not interrupted_at(room.watch, first):
            first += 1
        if interrupted(room.watch):
            break
        results[i * pitch].real = mean_between(items + first, line.type, start,
                                               min(start + weights.span, weights.total), room.watch)
    return 0


cdef inline Weights accumulate(Item* items, Py_ssize_t count, Watch* watch) noexcept nogil:
    """Each tag becomes the place where its value ends. The total is 0 if there are no quantiles.

    The largest weight counts as 1, so that no square overflows and equal weights add up exactly.
    """
    cdef Pair total = single(splat(0)), squares = total
    cdef double largest = 0, weight, end = 0
    cdef Py_ssize_t i
    for i in range(count):
        if not 0 <= items[i].tag < INFINITY or interrupted_at(watch, i):
            return Weights(0, 0)
        largest = max(largest, items[i].tag)
    if largest == 0:
        return Weights(0, 0)
    for i in range(count):
        if interrupted_at(watch, i):
            return Weights(0, 0)
        weight = items[i].tag / largest
        total, squares = plus(total, splat(weight)), plus(squares, splat(weight * weight))
        items[i].tag = end = max(end, value_of(total))
    return Weights(end, value_of(squares) / end)


cdef inline double mean_between(const Item* items, Type type, double start, double stop,
                                Watch* watch) noexcept nogil:
    """The first item ends after `start`. A value with no part of the span has no say."""
    cdef double low = value_at(items.ordinal, type).real, high = low, reached = start, end, mean
    cdef Pair total = single(splat(0))
    cdef Py_ssize_t i = 0
    while reached < stop and not interrupted_at(watch, i):
        end, high = min(items[i].tag, stop), value_at(items[i].ordinal, type).real
        total = plus(total, splat(high * ((end - reached) / (stop - start))))
        reached, i = end, i + 1
    if not (isfinite(low) and isfinite(high)):
        return NAN if low == -high else low + high
    mean = value_of(total)
    if isnan(mean):  # rounding has taken it past the largest double
        return high if high > -low else low
    return min(max(mean, low), high) + 0.0


cdef inline double value_of(Pair total) noexcept nogil:
    cdef double[WIDTH] lanes
    store(lanes, rounded(total))
    return lanes[0]


KERNELS = {
    "weighted_quantiles": {
        "line": entry(<void*>of_line), "takes": WEIGHTS, "types": ALL_FLOATS,
        "outputs": lambda kernel, _: len(kernel.q),
    },
}
