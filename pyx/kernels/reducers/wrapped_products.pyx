# The product of integers, modulo 2**64.
from ..driver.tiles cimport *
from ..memory.condense.condensing cimport CONDENSED_VALUE, WRAPPED_PRODUCT

cdef struct WrappedProduct:
    vec count
    mask product


cdef inline void wrapped_init(WrappedProduct* s) noexcept nogil:
    s[0] = WrappedProduct(splat(0), to_integer(single(splat(1))))


cdef inline void wrapped_reduce(WrappedProduct* s, const Source* source) noexcept nogil:
    cdef Value value
    cdef Row row = first_row(source)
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
    cdef int fields = sizeof(WrappedProduct) // sizeof(vec)
    return drive(Steps(fields, BLOCK_ROWS, <Init>wrapped_init, <Reduce>wrapped_reduce,
                       <Combine>wrapped_combine, <Project>wrapped_project), request)


KERNELS = {
    "wrapped_product": {
        "kernel": entry(<void*>wrapped_product_kernel),
        "fields": {"count": "count", "bits": "value"},
        "projections": {"prod": CONDENSED_VALUE},
        "condensing": (WRAPPED_PRODUCT, INTEGERS),
    },
}
