# The product of floats. It keeps its exponent apart, so that the order of the factors cannot make
# it overflow or vanish on the way.
from ..driver.tiles cimport *

cdef struct Product:
    vec count
    vec mantissa  # in [1, 2) by size, unless it is zero or not finite
    vec exponent  # NaN after a NaN

cdef enum:
    PRODUCT_FIELDS = 3
    MODERATE = 24  # a moderate factor has one of the 32 exponents from -MODERATE up


cdef inline void product_init(Product* s) noexcept nogil:
    s[0] = Product(splat(0), splat(1), splat(0))


cdef inline Product product_of(vec x) noexcept nogil:
    cdef Binary parts = taken_apart(x)
    return Product(splat(1), parts.mantissa, parts.exponent)


cdef inline void product_reduce(Product* s, const Source* source) noexcept nogil:
    """A block of moderate factors can neither overflow nor vanish, and so needs no exponents."""
    cdef Row row = first_row(source)
    cdef Factors rows = Factors(splat(0), splat(1), ~every_lane(), ~every_lane())
    cdef Product before = s[0]
    for _ in range(source.rows & 3):
        rows = factors_times(rows, factors_of_1(source, &row))
    for _ in range(source.rows >> 2):
        rows = factors_times(rows, factors_of_4(source, &row))
    cdef Product block = Product(rows.count if source.gaps else splat(source.rows), rows.product,
                                 keep(is_nan(rows.product), splat(NAN)))
    product_combine(s, &block)
    cdef mask excess = shift_down(rows.sizes << 1, 58)  # the exponents' bits above the lowest five
    cdef mask doubt = differ(from_bits(excess << 52), splat(0))
    if source.form == FLOATS and unlikely(any_lane(is_nan(rows.product))):
        doubt |= has_infinity(source)  # which a zero among the same four would hide
    if unlikely(any_lane(doubt)):
        rarely(<Redo>product_redo, <Init>product_init, s, &before, source, doubt)


cdef struct Factors:
    vec count, product
    mask sizes  # the bits of their exponents, counted from that of 2**-MODERATE; none of 0 or NaN
    mask spoiled  # one of them is NaN


cdef inline Factors factors_times(Factors a, Factors b) noexcept nogil:
    return Factors(a.count + b.count, a.product * b.product, a.sizes | b.sizes,
                   a.spoiled | b.spoiled)


cdef inline Factors factors_of_1(const Source* source, Row* row) noexcept nogil:
    cdef Value value = fetch(source, row)
    cdef vec x = select(value.present, value.high, splat(1)) if source.gaps else value.high
    return Factors(if_present(source, value, splat(1)), x, size_above(x, -MODERATE), is_nan(x))


cdef inline Factors factors_of_4(const Source* source, Row* row) noexcept nogil:
    cdef Factors a = factors_of_1(source, row), b = factors_of_1(source, row)
    cdef Factors c = factors_of_1(source, row), d = factors_of_1(source, row)
    cdef Factors four = factors_times(factors_times(a, b), factors_times(c, d))
    if source.form == FLOATS:  # four cannot leave a double's range, so their mean exponent will do
        four.sizes = shift_down(size_above(four.product, -4 * MODERATE) << 1, 3)
    return four


cdef inline mask size_above(vec x, int exponent) noexcept nogil:
    return (bits(x) - bits(power_of_two(exponent))) & less(splat(0), absolute(x))


cdef inline mask has_infinity(const Source* source) noexcept nogil:
    cdef Row row = first_row(source)
    cdef vec peak = splat(0)
    for _ in range(source.rows):
        peak = larger(absolute(factors_of_1(source, &row).product), peak)
    return is_infinite(peak)


cdef void product_redo(Product* s, Source* source, mask lanes) noexcept nogil:
    """Multiply by the rows in these lanes, with the exponent taken out of each, or each four."""
    cdef Row row = first_row(source)
    cdef Product rows, total = s[0]
    cdef Py_ssize_t fours = source.rows >> 2 if source.form == FLOATS else 0
    product_init(&rows)
    for _ in range(fours):
        multiply_apart(&rows, factors_of_4(source, &row))
    for _ in range(source.rows - 4 * fours):
        multiply_apart(&rows, factors_of_1(source, &row))
    product_combine(&total, &rows)
    blend(s, lanes, &total, PRODUCT_FIELDS)


cdef inline void multiply_apart(Product* s, Factors factors) noexcept nogil:
    cdef Binary parts = taken_apart(factors.product)
    s[0] = Product(s.count + factors.count, s.mantissa * parts.mantissa,
                   s.exponent + select(factors.spoiled, splat(NAN), parts.exponent))


cdef inline void product_combine(Product* s, const Product* other) noexcept nogil:
    cdef Product both = product_of(s.mantissa * other.mantissa)
    s[0] = Product(s.count + other.count, both.mantissa,
                   both.exponent + s.exponent + other.exponent)


cdef inline Pair product_project(const Product* s, const Projection* how,
                                 mask* faults) noexcept nogil:
    cdef vec result = scaled(s.mantissa, s.exponent)
    cdef mask regular = is_finite(s.mantissa) & differ(s.mantissa, splat(0))
    report(faults, EMPTY, is_zero(s.count))
    report(faults, INVALID, is_nan(result) & ~is_nan(s.exponent))
    report(faults, OVERFLOW, regular & ~is_finite(result))
    report(faults, UNDERFLOW, regular & less(absolute(result), power_of_two(-1022))
           & differ(scaled(result, -s.exponent), s.mantissa))
    return single(canonical(result))


cdef int product_kernel(const Request* request) noexcept nogil:
    static_assert(MODERATE * BLOCK_ROWS < 1022)
    static_assert(sizeof(Product) == PRODUCT_FIELDS * sizeof(vec))
    return drive(Steps(PRODUCT_FIELDS, BLOCK_ROWS, <Init>product_init, <Reduce>product_reduce,
                       <Combine>product_combine, <Project>product_project), request)


KERNELS = {
    "product": {
        "kernel": entry(<void*>product_kernel),
        "fields": {"count": "count", "mantissa": "value", "exponent": "value"},
        "projections": {"prod": 0},
    },
}
