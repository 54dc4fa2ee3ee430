# The bin of each value. The edges alone decide: a guess counts only where it cannot be wrong.
from ...base.reducer cimport *
from ...base.simd.vectors cimport *
from ..driver.exact cimport nearest_whole

cdef enum:
    FEW_BINS = 32  # uneven ones, whose edges are quicker to count than to search


cdef void locate(int32_t* out, const double* x, Py_ssize_t count, const Bins* given) noexcept nogil:
    cdef Bins bins = given[0]
    cdef vec low = splat(bins.edges[0]), high = splat(bins.edges[bins.count]), value, guess, whole
    cdef vec none = splat(bins.count), reach = splat(0.5 - bins.slack)
    cdef Py_ssize_t i = 0
    cdef mask inside
    cdef int lane
    while i + WIDTH <= count and bins.slack < 0.5:
        value = load(x + i)
        inside = at_most(low, value) & at_most(value, high)
        guess = (value - low) * bins.scale - 0.5
        whole = nearest_whole(guess)
        store_integers(out + i, select(inside, whole, none))
        if unlikely(any_lane(inside & ~less(absolute(guess - whole), reach))):
            for lane in range(WIDTH):
                out[i + lane] = bin_among(&bins, x[i + lane], max(out[i + lane] - 1, 0), 3)
        i += WIDTH
    while i + WIDTH <= count and bins.count <= FEW_BINS:
        store_integers(out + i, edges_below(&bins, load(x + i)))
        i += WIDTH
    while i < count:
        out[i] = bin_among(&bins, x[i], 0, bins.count)
        i += 1


cdef inline vec edges_below(const Bins* bins, vec x) noexcept nogil:
    """The bin, as the number of edges that are below."""
    cdef vec found = splat(-1), edge
    cdef Py_ssize_t i
    for i in range(bins.count):
        edge = splat(bins.edges[i])
        found += keep(less(edge, x) if bins.right else at_most(edge, x), splat(1))
    return select(at_most(splat(0), found) & at_most(x, splat(bins.edges[bins.count])), found,
                  splat(bins.count))


cdef inline int32_t bin_among(const Bins* bins, double x, Py_ssize_t first,
                              Py_ssize_t count) noexcept nogil:
    """A binary search with no branch, among some bins that must have it if any does."""
    cdef Py_ssize_t half
    cdef double edge
    count = min(count, bins.count - first)
    while count > 1:
        half = count >> 1
        edge = bins.edges[first + half]
        first, count = first + (half & -(edge < x if bins.right else edge <= x)), count - half
    cdef bint above = bins.edges[0] < x if bins.right else bins.edges[0] <= x
    return first if above & (x <= bins.edges[bins.count]) else bins.count


KERNELS = {"locate": entry(<void*>locate)}
