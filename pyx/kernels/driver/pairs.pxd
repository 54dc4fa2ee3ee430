# What the reducers of two variables share.
#
# Their state is the first fields of a Central. Without weights, the weight is the count.
from .central cimport *
from .joining cimport correlation_of

cdef enum:
    PAIR_FIELDS = 13
    WEIGHTED_FIELDS = 16

# Every reducer of pairs gives the first three.
cdef enum:
    COUNT, COVARIANCE, CORRELATION, SLOPE, INTERCEPT, STDERR


cdef inline Kind pairs(bint weighted) noexcept nogil:
    return Kind(paired=True, weighted=weighted, shaped=False)


cdef inline Central unpacked(const vec* state, bint weighted) noexcept nogil:
    cdef Central s
    central_init(&s)
    copy_state(<vec*>&s, state, WEIGHTED_FIELDS if weighted else PAIR_FIELDS)
    if not weighted:
        s.weight.total = single(s.count)
    return s


cdef inline void pairs_init(vec* state) noexcept nogil:
    cdef Central s
    central_init(&s)
    copy_state(state, <vec*>&s, WEIGHTED_FIELDS)


cdef inline Pair project_pairs(Central s, const Projection* how, mask* faults) noexcept nogil:
    cdef vec product = rounded(s.product), x = rounded(s.x.square), y = rounded(s.y.square)
    if how.statistic == COUNT:
        return single(s.count)
    if how.statistic == COVARIANCE:
        return in_units(product / freedom_of(&s, how.parameter), s.x.exponent + s.y.exponent, &s,
                        faults)
    return in_units(correlation_of(product, x, y), splat(0), &s, faults)


cdef inline dict pair_statistics():
    return {"count": COUNT, "covariance": COVARIANCE, "correlation": CORRELATION}


cdef inline dict pair_fields(bint weighted, str x_exponent, str y_exponent):
    """The role of each field. The arguments name those that have the places of the exponents."""
    names = ["x_mean", "x_mean_low", "x_square", "x_square_low", x_exponent,
             "y_mean", "y_mean_low", "y_square", "y_square_low", y_exponent,
             "product", "product_low"]
    if weighted:
        names += ["weight", "weight_low", "weight_exponent"]
    return {"count": "count"} | dict.fromkeys(names, "value")
