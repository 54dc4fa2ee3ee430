# The least-squares line of pairs that may have weights.
#
# The slope's error needs the residual: the sum of the squares of y's distances from the line. That
# follows from the comoments by a subtraction, which cancels where the fit is close. There the state
# keeps the residual as well. A block's comes from a second pass over its rows, and that of two
# joined parts is a sum of squares, in which nothing cancels.
from ..driver.joining cimport inverse_of, joined_product, shares_of
from ..driver.pairs cimport *

cdef struct Fit:
    Central moments
    # The residual over y's sum of squares, which has no units. It is valid only for a close fit.
    vec unexplained

cdef enum:
    CLOSE = -16  # a fit is close if it leaves less than 2**CLOSE of y's sum of squares
    EXPONENT_SPAN = 4096  # more than twice the size of any exponent


cdef inline Fit unpacked_fit(const vec* state, bint weighted) noexcept nogil:
    cdef Fit fit
    fit.moments = unpacked(state, weighted)
    fit.unexplained = fit.moments.y.exponent
    fit.moments.y.exponent = nearest_whole(fit.moments.x.exponent * (1.0 / EXPONENT_SPAN))
    fit.moments.x.exponent -= fit.moments.y.exponent * <double>EXPONENT_SPAN
    return fit


cdef inline void pack_fit(vec* state, const Fit* fit) noexcept nogil:
    """Weighted comoments fill the largest state, so two exponents share a field to make room."""
    cdef Central s = fit.moments
    s.x.exponent += s.y.exponent * <double>EXPONENT_SPAN
    s.y.exponent = fit.unexplained
    copy_state(state, <vec*>&s, WEIGHTED_FIELDS)


cdef inline vec slope_of(const Central* s) noexcept nogil:
    return rounded(s.product) / rounded(s.x.square)


cdef inline vec rough_residual(const Central* s) noexcept nogil:
    """Its error is a few ulp of y's sum of squares. It is NaN where x is constant."""
    return rounded(s.y.square) - slope_of(s) * rounded(s.product)


cdef inline mask is_close(const Central* s) noexcept nogil:
    return less(absolute(rough_residual(s)), power_of_two(CLOSE) * rounded(s.y.square))


cdef inline vec residual_of(const Fit* fit) noexcept nogil:
    return select(is_close(&fit.moments), fit.unexplained * rounded(fit.moments.y.square),
                  larger(splat(0), rough_residual(&fit.moments)))


cdef inline vec residual_of_rows(const Central* block, const Source* source,
                                 bint weighted) noexcept nogil:
    """Reads the rows that the block summarises once more."""
    cdef Scales scales = Scales(two_to_the(-block.x.exponent), two_to_the(-block.y.exponent),
                                two_to_the(-block.weight.exponent))
    cdef vec slope = slope_of(block), total = splat(0), miss
    cdef Row row = first_row(source)
    cdef Observation one
    for _ in range(source.rows):
        one = observe(source, &row, pairs(weighted), scales)
        miss = (difference(Pair(one.y.high, one.y.low), block.y.mean)
                - slope * difference(Pair(one.x.high, one.x.low), block.x.mean))
        miss = one.weight * miss * miss if weighted else miss * miss
        total += keep(one.present, miss) if source.gaps or weighted else miss
    return total


cdef inline vec residual_of_part(const Fit* part, const Central* whole) noexcept nogil:
    """The part's residual about a line through its own means, with the slope of the whole.

    A part whose x is constant, or varies so little that its squares may have vanished in the units
    of the whole, has no slope of its own.
    """
    cdef vec x = rounded(part.moments.x.square), turn = slope_of(&part.moments) - slope_of(whole)
    return select(less(power_of_two(-200) * rounded(whole.x.square), x),
                  residual_of(part) + x * turn * turn, rounded(part.moments.y.square))


cdef inline vec joined_residual(const Fit* a, const Fit* b, const Central* whole) noexcept nogil:
    """All three must have the same exponents."""
    cdef vec first = rounded(a.moments.weight.total), second = rounded(b.moments.weight.total)
    cdef vec miss = (difference(b.moments.y.mean, a.moments.y.mean)
                     - slope_of(whole) * difference(b.moments.x.mean, a.moments.x.mean))
    return joined_product(residual_of_part(a, whole) + residual_of_part(b, whole), miss, miss,
                          shares_of(first, second, inverse_of(first + second)))


cdef inline void join_fits(Fit* s, Fit other, bint weighted) noexcept nogil:
    match_exponents(&s.moments, &other.moments)
    cdef Fit before = s[0]
    central_combine(&s.moments, &other.moments, pairs(weighted))
    cdef mask close = is_close(&s.moments)
    s.unexplained = splat(0)
    if unlikely(any_lane(close)):
        s.unexplained = keep(close, joined_residual(&before, &other, &s.moments)
                             / rounded(s.moments.y.square))


cdef inline void reduce_fit(vec* state, const Source* source, bint weighted,
                            Rescue rescue) noexcept nogil:
    cdef Fit s = unpacked_fit(state, weighted), block
    block.moments = block_after(&s.moments, source, pairs(weighted), rescue)
    cdef mask close = is_close(&block.moments)
    block.unexplained = splat(0)
    if unlikely(any_lane(close)):
        block.unexplained = keep(close, residual_of_rows(&block.moments, source, weighted)
                                 / rounded(block.moments.y.square))
    if source.first:
        s = block
    else:
        join_fits(&s, block, weighted)
    pack_fit(state, &s)


cdef inline void combine_fits(vec* state, const vec* other, bint weighted) noexcept nogil:
    cdef Fit s = unpacked_fit(state, weighted)
    join_fits(&s, unpacked_fit(other, weighted), weighted)
    pack_fit(state, &s)


cdef inline Pair project_fit(Fit fit, const Projection* how, mask* faults) noexcept nogil:
    cdef Central s = fit.moments
    if how.statistic not in (SLOPE, INTERCEPT, STDERR):
        return project_pairs(s, how, faults)
    cdef vec slope = slope_of(&s), error
    if how.statistic == SLOPE:
        return in_units(slope, s.y.exponent - s.x.exponent, &s, faults)
    if how.statistic == INTERCEPT:
        return in_units(difference(s.y.mean, times(s.x.mean, slope)), s.y.exponent, &s, faults)
    error = sqrt(residual_of(&fit)) / sqrt(rounded(s.x.square) * freedom_of(&s, 2))
    # A line through two points has no error. The weight's exponent may be odd.
    error *= sqrt(two_to_the(-s.weight.exponent))
    error = select(equal(scaled(rounded(s.weight.total), s.weight.exponent), splat(2)),
                   slope - slope, error)
    return in_units(error, s.y.exponent - s.x.exponent, &s, faults)


cdef mask plain_rescue(Central* block, const Source* source, mask lanes) noexcept nogil:
    return rescale(block, source, lanes, pairs(False))


cdef inline void plain_reduce(vec* state, const Source* source) noexcept nogil:
    reduce_fit(state, source, False, plain_rescue)


cdef inline void plain_combine(vec* state, const vec* other) noexcept nogil:
    combine_fits(state, other, False)


cdef inline Pair plain_project(const vec* state, const Projection* how,
                               mask* faults) noexcept nogil:
    return project_fit(unpacked_fit(state, False), how, faults)


cdef mask weighted_rescue(Central* block, const Source* source, mask lanes) noexcept nogil:
    return rescale(block, source, lanes, pairs(True))


cdef inline void weighted_reduce(vec* state, const Source* source) noexcept nogil:
    reduce_fit(state, source, True, weighted_rescue)


cdef inline void weighted_combine(vec* state, const vec* other) noexcept nogil:
    combine_fits(state, other, True)


cdef inline Pair weighted_project(const vec* state, const Projection* how,
                                  mask* faults) noexcept nogil:
    return project_fit(unpacked_fit(state, True), how, faults)


cdef int regression_kernel(const Request* request) noexcept nogil:
    return drive_simply(Steps(PAIR_FIELDS, 0, pairs_init, plain_reduce, plain_combine,
                              plain_project), request)


cdef int weighted_regression_kernel(const Request* request) noexcept nogil:
    return drive_simply(Steps(WEIGHTED_FIELDS, 0, pairs_init, weighted_reduce, weighted_combine,
                              weighted_project), request)


PROJECTIONS = pair_statistics() | {"slope": SLOPE, "intercept": INTERCEPT, "stderr": STDERR}
KERNELS = {
    "regression": {
        "kernel": entry(<void*>regression_kernel),
        "planes": 2,
        "fields": pair_fields(False, "exponents", "unexplained"),
        "projections": PROJECTIONS,
    },
    "weighted_regression": {
        "kernel": entry(<void*>weighted_regression_kernel),
        "planes": 3,
        "fields": pair_fields(True, "exponents", "unexplained"),
        "projections": PROJECTIONS,
    },
}
