# The gates that add, a vector at a time, for each form of parts.
from ...base.stencil cimport *
from ..driver.exact cimport *

# Where a gate reads and writes one part, or two that go together.
cdef struct Addition:
    char* out
    const char* first
    const char* second
    Py_ssize_t to_next_part
    Py_ssize_t size, taps  # the size is that of the results, in bytes


cdef inline void add_parts(const Stencil* stencil, Addition addition) noexcept nogil:
    cdef Py_ssize_t part, start
    if stencil.form == PAIRS:
        add_taps(PAIRS, addition)
    elif stencil.form == WHOLES:
        add_taps(WHOLES, addition)
    for part in range(0 if stencil.form == DOUBLES else 2, stencil.parts):
        start = part * addition.to_next_part
        add_taps(DOUBLES, Addition(addition.out + start, addition.first + start,
                                   addition.second + start, 0, addition.size, addition.taps))


cdef inline void add_taps(Form form, Addition addition) noexcept nogil:
    cdef Py_ssize_t at = 0, to_next = addition.to_next_part
    if addition.taps > 2:
        add_runs(form, addition)
        return
    while at < addition.size:
        put(form, addition.out + at, to_next, added(form, get(form, addition.first + at, to_next),
                                                    get(form, addition.second + at, to_next)))
        at += sizeof(vec)


cdef inline void add_runs(Form form, Addition addition) noexcept nogil:
    """By van Herk's method. In rows of one step, and blocks of as many rows as a run has taps, each
    run is a suffix of one block and a prefix of the next. A row's last vector may overlap."""
    cdef Py_ssize_t step = (addition.second - addition.first) // (addition.taps - 1)
    cdef Py_ssize_t block = addition.taps * step, to_next = addition.to_next_part
    cdef Py_ssize_t start = 0, column, first, at, stop
    cdef const char* x = addition.first
    cdef char* out = addition.out
    cdef Pair total
    while start < addition.size:
        column, stop = 0, min(start + block, addition.size)
        while column < step and start + column < stop:
            first = start + min(column, step - <Py_ssize_t>sizeof(vec))
            at = first + block - step
            total = get(form, x + at, to_next)
            while at > first:
                if at < stop:
                    put(form, out + at, to_next, total)
                at -= step
                total = added(form, total, get(form, x + at, to_next))
            put(form, out + at, to_next, total)
            total = Pair(splat(0), splat(0))
            while at + step < min(first + block, stop):
                total = added(form, total, get(form, x + at + block, to_next))
                at += step
                put(form, out + at, to_next, added(form, get(form, out + at, to_next), total))
            column += sizeof(vec)
        start += block


cdef inline Pair get(Form form, const char* x, Py_ssize_t to_next_part) noexcept nogil:
    return single(load(x)) if form == DOUBLES else Pair(load(x), load(x + to_next_part))


cdef inline void put(Form form, char* out, Py_ssize_t to_next_part, Pair x) noexcept nogil:
    store(out, x.high)
    if form != DOUBLES:
        store(out + to_next_part, x.low)


cdef inline Pair added(Form form, Pair a, Pair b) noexcept nogil:
    if form == DOUBLES:
        return single(a.high + b.high)
    if form == WHOLES:
        return Pair(from_bits(bits(a.high) + bits(b.high)), from_bits(bits(a.low) + bits(b.low)))
    cdef Pair exact = plus(single(a.high), b.high)
    return Pair(exact.high, a.low + (b.low + exact.low * splat(1 << PAIR_SHIFT)))
