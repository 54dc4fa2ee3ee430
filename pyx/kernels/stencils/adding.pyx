# Adds up the taps along one axis of a tile, in place, for each form of parts.
from ...base.stencil cimport *
from ..driver.exact cimport *
from .pairs cimport divided, joined, split

cdef enum:
    FEW_TAPS = 3  # which are quicker one by one than by van Herk's method
    FEW_PLAIN_TAPS = 7  # likewise than in lanes, unless they are PAIRS

# One part, or two that go together.
cdef struct Parts:
    double* data
    Py_ssize_t to_next


cdef void add_taps(const Stencil* stencil, const Planes* planes, const Sweep* sweep,
                   Watch* watch) noexcept nogil:
    cdef Py_ssize_t to_next = planes.to_next_part // sizeof(double), part
    cdef double* x = <double*>planes.values
    cdef double* spare = <double*>planes.spares
    if stencil.form == PAIRS:
        add_parts(PAIRS, Parts(x, to_next), spare, sweep[0], watch)
    elif stencil.form == WHOLES:
        add_parts(WHOLES, Parts(x, to_next), spare, sweep[0], watch)
    for part in range(0 if stencil.form == DOUBLES else 2, stencil.parts):
        add_parts(DOUBLES, Parts(x + part * to_next, 0), spare, sweep[0], watch)


cdef inline void add_parts(Form form, Parts x, double* spare, Sweep sweep,
                           Watch* watch) noexcept nogil:
    cdef bint is_narrow = sweep.step % LANES != 0
    if form != PAIRS:
        sweep.splits, sweep.divisor = False, 0
    if sweep.taps <= (FEW_PLAIN_TAPS if is_narrow and form != PAIRS else FEW_TAPS):
        add_singly(form, x, sweep)
    elif is_narrow:
        add_in_lanes(form, x, Parts(spare, x.to_next), sweep, watch)
    else:
        for _ in range(sweep.lines):
            add_blocks(form, x, sweep, watch)
            x.data += sweep.pitch


cdef inline void add_singly(Form form, Parts x, Sweep sweep) noexcept nogil:
    cdef Py_ssize_t at = 0, tap
    cdef Pair total
    while at < (sweep.lines - 1) * sweep.pitch + sweep.outputs:
        total = get(form, x, at, sweep.splits)
        for tap in range(1, sweep.taps):
            total = added(form, total, get(form, x, at + tap * sweep.step, sweep.splits))
        put(form, x, at, total, sweep.divisor)
        at += WIDTH


cdef inline void add_blocks(Form form, Parts x, Sweep sweep, Watch* watch) noexcept nogil:
    """One line, by van Herk's method. In rows of one step, and blocks of as many rows as there are
    taps, each window is a suffix of one block and a prefix of the next."""
    cdef Py_ssize_t step = sweep.step, block = sweep.taps * step, start = 0, first, at, stop
    cdef Pair total
    while start < sweep.outputs and not interrupted_between(watch, start, start + block):
        first, stop = start, min(start + block, sweep.outputs)
        while first < start + step:
            at = first + block - step
            total = get(form, x, at, sweep.splits)
            while at > first:
                if at < stop:
                    put(form, x, at, total, 0)
                at -= step
                total = added(form, total, get(form, x, at, sweep.splits))
            put(form, x, at, total, sweep.divisor)
            total = Pair(splat(0), splat(0))
            while at + step < stop:
                total = added(form, total, get(form, x, at + block, sweep.splits))
                at += step
                put(form, x, at, added(form, get(form, x, at, False), total), sweep.divisor)
            first += WIDTH
        start += block


cdef inline void add_in_lanes(Form form, Parts x, Parts spare, Sweep sweep,
                              Watch* watch) noexcept nogil:
    """Where a step is not whole vectors, LANES lines are interleaved, so that it becomes so.

    Any that are left over are taken as one long line, which is cut into that many.
    """
    cdef Py_ssize_t margin = (sweep.taps - 1) * sweep.step, part
    cdef Sweep lanes = sweep
    while sweep.lines > 0 and not interrupted(watch):
        if sweep.lines < LANES or sweep.outputs < LANES:
            sweep.outputs += (sweep.lines - 1) * sweep.pitch
            sweep.outputs = sweep.pitch = (sweep.outputs // (LANES * LANES) + 1) * LANES
            sweep.lines = LANES
        for part in range(1 + (form != DOUBLES and not sweep.splits)):
            interleave(spare.data + part * x.to_next, x.data + part * x.to_next, sweep.pitch,
                       sweep.outputs + margin, watch)
        lanes.outputs, lanes.step = sweep.outputs * LANES, sweep.step * LANES
        add_blocks(form, spare, lanes, watch)
        for part in range(1 + (form != DOUBLES and not sweep.divisor)):
            separate(x.data + part * x.to_next, spare.data + part * x.to_next, sweep.pitch,
                     sweep.outputs)
        x.data += LANES * sweep.pitch
        sweep.lines -= LANES


cdef void interleave(double* out, const double* x, Py_ssize_t pitch, Py_ssize_t count,
                     Watch* watch) noexcept nogil:
    cdef ptrdiff_t[LANES] offsets
    cdef Py_ssize_t i
    for i in range(LANES):
        offsets[i] = i * pitch * sizeof(double)
    for i in range((count + 1) // 2):
        transpose(<char*>(out + 2 * i * LANES), LANES * sizeof(double),
                  opaque(<const char*>(x + 2 * i)), offsets, sizeof(double))
        if interrupted_at(watch, i):
            return


cdef void separate(double* out, const double* x, Py_ssize_t pitch,
                   Py_ssize_t count) noexcept nogil:
    """The last places may overlap those before them."""
    cdef ptrdiff_t[LANES] offsets
    cdef Py_ssize_t at = 0, i
    for i in range(LANES):
        offsets[i] = i * LANES * sizeof(double)
    while at < count:
        at = min(at, count - LANES)
        for i in range(LANES // 2):
            transpose(<char*>(out + 2 * i * pitch + at), pitch * sizeof(double),
                      <const char*>(x + at * LANES + 2 * i), offsets, sizeof(double))
        at += LANES


cdef inline Pair get(Form form, Parts x, Py_ssize_t at, bint splits) noexcept nogil:
    if form == DOUBLES:
        return single(load(x.data + at))
    if splits:
        return split(load(x.data + at))
    return Pair(load(x.data + at), load(x.data + at + x.to_next))


cdef inline void put(Form form, Parts x, Py_ssize_t at, Pair total, double divisor) noexcept nogil:
    store(x.data + at, divided(total, splat(divisor)) if divisor else total.high)
    if form != DOUBLES and not divisor:
        store(x.data + at + x.to_next, total.low)


cdef inline Pair added(Form form, Pair a, Pair b) noexcept nogil:
    if form == DOUBLES:
        return single(a.high + b.high)
    if form == WHOLES:
        return Pair(from_bits(bits(a.high) + bits(b.high)), from_bits(bits(a.low) + bits(b.low)))
    return joined(a, b)


KERNELS = {"add_taps": entry(<void*>add_taps)}
