# Products. That of floats keeps its exponent apart, so that the order of the factors cannot make
# it overflow or vanish on the way. That of integers wraps.

cdef struct Product:
    vec count
    vec mantissa  # in [1, 2) by size, unless it is zero or not finite
    vec exponent  # NaN after a NaN

cdef enum:
    PRODUCT_FIELDS = 3


cdef inline void product_init(Product* s) noexcept nogil:
    s[0] = Product(splat(0), splat(1), splat(0))


cdef inline Product product_of(vec x) noexcept nogil:
    cdef mask tiny = less(absolute(x), power_of_two(-1022))
    cdef mask exponent_bits = bits(splat(INFINITY))
    cdef vec units = power_of_two(52)
    cdef vec normal = select(tiny, x * power_of_two(64), x)
    cdef vec mantissa = from_bits(bits(normal) & ~exponent_bits | bits(splat(1)))
    cdef vec biased = from_bits((bits(normal) & exponent_bits) >> 52 | bits(units)) - units
    cdef mask regular = is_finite(x) & differ(x, splat(0))
    return Product(splat(1), select(regular, mantissa, x),
                   keep(regular, biased - (1023 + keep(tiny, splat(64)))))


cdef inline void product_reduce(Product* s, const Source* source) noexcept nogil:
    cdef Product factor, rows
    cdef Value value
    cdef const char* row = source.data
    cdef mask spoiled = ~every_lane()
    product_init(&rows)
    for _ in range(source.rows):
        value = fetch(source, &row)
        value.high = select(value.present, value.high, splat(1)) if source.gaps else value.high
        factor = product_of(value.high)
        spoiled |= is_nan(value.high)
        rows.count += if_present(source, value, factor.count)
        rows.mantissa *= factor.mantissa
        rows.exponent += factor.exponent
    rows.exponent = select(spoiled, splat(NAN), rows.exponent)
    product_combine(s, &rows)


cdef inline void product_combine(Product* s, const Product* other) noexcept nogil:
    cdef Product both = product_of(s.mantissa * other.mantissa)
    s[0] = Product(s.count + other.count, both.mantissa,
                   both.exponent + s.exponent + other.exponent)


cdef inline Pair product_project(const Product* s, const Projection* how,
                                 mask* faults) noexcept nogil:
    cdef vec exponent = smaller(larger(s.exponent, splat(-2000)), splat(2000))
    cdef vec inner = smaller(larger(exponent, splat(-1000)), splat(1000))
    cdef vec result = s.mantissa * product_power(inner) * product_power(exponent - inner)
    cdef mask regular = is_finite(s.mantissa) & differ(s.mantissa, splat(0))
    report(faults, EMPTY, is_zero(s.count))
    report(faults, INVALID, is_nan(result) & ~is_nan(s.exponent))
    report(faults, OVERFLOW, regular & ~is_finite(result))
    report(faults, UNDERFLOW, regular & less(absolute(result), power_of_two(-1022))
           & differ(result * product_power(-inner) * product_power(inner - exponent), s.mantissa))
    return single(canonical(result))


cdef inline vec product_power(vec exponent) noexcept nogil:
    return from_bits(bits(exponent + (power_of_two(52) + 1023)) << 52)


cdef int product_kernel(const Request* request) noexcept nogil:
    static_assert(sizeof(Product) == PRODUCT_FIELDS * sizeof(vec))
    return drive(Steps(PRODUCT_FIELDS, <Init>product_init, <Reduce>product_reduce,
                       <Combine>product_combine, <Project>product_project), request)


cdef struct WrappedProduct:
    vec count
    mask product

cdef enum:
    WRAPPED_FIELDS = 2


cdef inline void wrapped_init(WrappedProduct* s) noexcept nogil:
    s[0] = WrappedProduct(splat(0), to_integer(single(splat(1))))


cdef inline void wrapped_reduce(WrappedProduct* s, const Source* source) noexcept nogil:
    cdef Value value
    cdef const char* row = source.data
    for _ in range(source.rows):
        value = fetch(source, &row)
        s.count += keep(value.present, splat(1))
        s.product *= to_integer(Pair(select(value.present, value.high, splat(1)),
                                     keep(value.present, value.low)))


cdef inline void wrapped_combine(WrappedProduct* s, const WrappedProduct* other) noexcept nogil:
    s.count += other.count
    s.product *= other.product


cdef inline Pair wrapped_project(const WrappedProduct* s, const Projection* how,
                                 mask* faults) noexcept nogil:
    report(faults, EMPTY, is_zero(s.count))
    return from_integer(s.product, True)


cdef int wrapped_product_kernel(const Request* request) noexcept nogil:
    static_assert(sizeof(WrappedProduct) == WRAPPED_FIELDS * sizeof(vec))
    return drive(Steps(WRAPPED_FIELDS, <Init>wrapped_init, <Reduce>wrapped_reduce,
                       <Combine>wrapped_combine, <Project>wrapped_project), request)


register("product", product_kernel, PRODUCT_FIELDS, 0, NOTHING, "count mantissa exponent", "prod")
register("wrapped_product", wrapped_product_kernel, WRAPPED_FIELDS, 0, WRAPPED_PRODUCT,
         "count bits", "prod")
