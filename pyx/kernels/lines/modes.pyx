# The commonest keys of a line, and the number of distinct ones.
#
# Short lines are sorted side by side, so that equal keys make runs. Others are partitioned.
# Any NaNs that are not skipped are one more value, which is larger than all the others.
from libc.string cimport memmove

from ..order.counting cimport take_census
from ..order.keys cimport *
from ..order.selecting cimport keep_between, partition
from ..order.windows.counted_set cimport (CountedSet, commonest_member, distinct_members,
                                          empty_counted_set)
from ..order.windows.window cimport Window, move_to, open_window

cdef enum:
    ORIGIN = 1 << 30  # of counts in words, which are then in order as keys of any type

# The options, each of which is a double.
cdef struct Wish:
    double mode  # or else the number of distinct keys
    double dated  # the least integer is NaT, and so loses ties as NaN does

cdef struct Splitting:
    char* kept
    Py_ssize_t count  # of those keys
    const int64_t* edges
    Share* shares


cdef inline Wish wish_of(const LineKernel* kernel) noexcept nogil:
    return (<const Wish*>kernel.options)[0]


cdef inline Number value_output(const LineKernel* kernel, int64_t ordinal,
                                Type type) noexcept nogil:
    cdef Number value = value_at(ordinal, type)
    if among(type, INTEGERS) and not kernel.exact:
        value.real = <double>value.whole if type == UINT64 else <double>ordinal
    return value


cdef Number conclude(const LineKernel* kernel, Census census, Type type) noexcept nogil:
    cdef Py_ssize_t nans = 0 if kernel.skipna else census.nans
    cdef Number result
    if not wish_of(kernel).mode:
        return whole_output(kernel, census.distinct + (nans > 0))
    if census.most >= max(nans, 1):
        return value_output(kernel, census.mode, type)
    if kernel.has_nan:
        result.real = NAN
    else:
        result.whole = INT64_MIN if nans else 0  # of the others, only dates have NaNs
    return result


cdef int of_line(const LineKernel* kernel, const Line* line, const Room* room, Number* results,
                 Py_ssize_t _) noexcept nogil:
    results[0] = conclude(kernel, census_of(kernel, line, room), line.type)
    return 0


cdef Census census_of(const LineKernel* kernel, const Line* line, const Room* room) noexcept nogil:
    cdef int64_t* integers = <int64_t*>line.keys
    cdef Py_ssize_t count = line.count
    cdef Census census
    if line.type == FLOAT32:
        census = take_census(<const float*>line.keys, count, room)
    elif line.type == FLOAT64:
        census = take_census(<const double*>line.keys, count, room)
    else:
        if wish_of(kernel).dated:
            count = keep_between(integers, integers, count, <int64_t>(INT64_MIN + 1), INT64_MAX,
                                 NULL, line.keys)
        census = take_census(integers, count, room)
    census.nans = line.nans + line.count - count
    return census


cdef Py_ssize_t split_line(const Line* line, const Room* room, const int64_t* edges,
                           Py_ssize_t piles, Share* shares) noexcept nogil:
    cdef Splitting splitting = Splitting(line.keys, 0, edges, shares)
    if line.type == FLOAT32:
        split(&splitting, <float*>line.keys, <float*>room.spare[0], line.count, 0, piles)
    elif line.type == FLOAT64:
        split(&splitting, <double*>line.keys, <double*>room.spare[0], line.count, 0, piles)
    else:
        split(&splitting, <int64_t*>line.keys, <int64_t*>room.spare[0], line.count, 0, piles)
    return splitting.count


cdef void split(Splitting* splitting, key* x, key* spare, Py_ssize_t count, Py_ssize_t first,
                Py_ssize_t stop) noexcept nogil:
    """Into some piles, from left to right, so that the keys that are kept overwrite no others."""
    cdef Py_ssize_t middle = (first + stop) // 2, less = count
    if first == middle:
        splitting.shares[first] = Share(splitting.count, count)
        if not has_one_key(splitting.edges + first):
            memmove(<key*>splitting.kept + splitting.count, x, count * sizeof(key))
            splitting.count += count
        return
    if splitting.edges[middle] <= ordinal_of(top_of(x)):
        less = partition(spare, x, count, from_ordinal(splitting.edges[middle], x))
        x, spare = spare, x
    split(splitting, x, spare, less, first, middle)
    split(splitting, x + less, spare + less, count - less, middle, stop)


cdef void of_strip(const LineKernel* kernel, const Strip* strip, const Room* _, Number* results,
                   Py_ssize_t pitch) noexcept nogil:
    if strip.type == FLOAT32:
        measure_runs(kernel, <const float*>strip.keys, strip, results)
    elif strip.type == FLOAT64:
        measure_runs(kernel, <const double*>strip.keys, strip, results)
    else:
        measure_runs(kernel, <const int64_t*>strip.keys, strip, results)


cdef inline void measure_runs(const LineKernel* kernel, const key* keys, const Strip* strip,
                              Number* results) noexcept nogil:
    cdef int packing = packing_of(keys), parts = STRIP // sizeof(vec), words = sizeof(key) // 4
    cdef bint dated = key is int64_t and wish_of(kernel).dated
    cdef vec origin = in_each_word(ORIGIN), bottom = packed(bottom_of(keys))
    cdef vec limit, row, x, former, present, starts, longer, run, most, mode, distinct, nats
    cdef uint32_t[STRIP_WORDS] distincts, mosts, nans
    cdef key[STRIP_WORDS] modes
    cdef Py_ssize_t i
    cdef int part, lane
    for part in range(parts):
        limit = from_bits(bits(load(strip.counts + part * 2 * WIDTH)) | bits(origin))
        row = run = most = origin
        mode = former = bottom
        distinct, nats = splat(0), load(strip.nans + part * 2 * WIDTH)
        for i in range(strip.rows):
            x, present = (<const vec*>keys)[i * parts + part], packed_less(row, limit, packing)
            starts = packed_less(former, x, packing) if i else present
            if dated:
                nats = packed_count(nats, both(present, packed_at_most(x, bottom, packing)))
                present = both(present, packed_less(bottom, x, packing))
            distinct = packed_count(distinct, both(starts, present))
            run = packed_count(packed_select(starts, origin, run), present)
            longer = packed_less(most, run, packing)
            most, mode = packed_select(longer, run, most), packed_select(longer, x, mode)
            former, row = x, from_bits(bits(row) + bits(in_each_word(1)))
        store(distincts + part * 2 * WIDTH, distinct)
        store(mosts + part * 2 * WIDTH, most)
        store(nans + part * 2 * WIDTH, nats)
        store(<char*>modes + part * sizeof(vec), mode)
    for lane in range(STRIP_WORDS // words):
        i = lane * words
        results[lane] = conclude(
            kernel, Census(distincts[i], mosts[i] - ORIGIN, ordinal_of(modes[lane]), nans[i]),
            strip.type)


cdef inline vec both(vec condition, vec other) noexcept nogil:
    return from_bits(bits(condition) & bits(other))


cdef void slide_line(const LineKernel* kernel, const Line* line, const Slide* given,
                     const Room* room) noexcept nogil:
    """Once the keys are numbered, their items make way for the counts."""
    cdef Slide slide = given[0]
    cdef bint of_mode = wish_of(kernel).mode != 0
    cdef Window window
    cdef Py_ssize_t output
    if not open_window(&window, line, given, room):
        return
    cdef Py_ssize_t distinct = number_keys(kernel, window.items, line, room)
    cdef CountedSet members = empty_counted_set(room.items, distinct, of_mode, room.watch)
    for output in range(slide.rows if members.leaves else 0):
        if (interrupted_at(window.watch, output)
                or not move_to(&window, members, &slide.bounds, slide.row + output, NULL, 0)):
            return
        if window.count < slide.min_count or (of_mode and window.count == 0):
            give_nothing(kernel, slide.results + output, 1)
        elif of_mode:
            slide.results[output] = room.picked[commonest_member(members)]
        else:
            slide.results[output] = whole_output(kernel, distinct_members(members))


cdef inline Py_ssize_t number_keys(const LineKernel* kernel, const Item* items, const Line* line,
                                   const Room* room) noexcept nogil:
    """Equal keys get one rank, whose value is in `picked`. Returns their number; 0 if stopped."""
    cdef Py_ssize_t number = 0, i
    for i in range(line.count):
        number += i > 0 and items[i].ordinal != items[i - 1].ordinal
        room.ranks[<Py_ssize_t>items[i].tag] = number
        room.picked[number] = value_output(kernel, items[i].ordinal, line.type)
        if interrupted_at(room.watch, i):
            return 0
    return number + 1


cdef int list_modes(const LineKernel* kernel, const Line* line, const Room* room, Number* results,
                    Py_ssize_t pitch) noexcept nogil:
    """The outputs are how many keys tie, whether NaN does too, and as many of those keys as fit."""
    cdef const Item* items = room.sort(line, room)
    cdef Py_ssize_t nans = 0 if kernel.skipna else line.nans, most = nans, ties = 0, start = 0, i
    for i in range(0 if items == NULL else line.count):
        start = start if items[i].ordinal == items[start].ordinal else i
        if i + 1 - start > most:
            most, ties = i + 1 - start, 0
        if i + 1 - start == most:
            if 2 + ties < kernel.outputs:
                results[(2 + ties) * pitch] = value_output(kernel, items[i].ordinal, line.type)
            ties += 1
        if interrupted_at(room.watch, i):
            break
    for i in range(2 + ties, kernel.outputs):
        results[i * pitch].real = NAN if kernel.has_nan else 0
    results[0], results[pitch] = whole_output(kernel, ties), whole_output(kernel, 0 < nans == most)
    return 0


KERNELS = {
    "census": {
        "line": entry(<void*>of_line), "strip": entry(<void*>of_strip),
        "slide_line": entry(<void*>slide_line), "split": entry(<void*>split_line),
        "census": entry(<void*>census_of), "conclude": entry(<void*>conclude),
        "options": sizeof(Wish) // sizeof(double), "takes": SORTED | GAPS, "picks": True,
    },
    "modes": {
        "line": entry(<void*>list_modes), "outputs": lambda kernel, _: max(kernel.width, 2),
        "takes": PLACES | GAPS, "picks": True,
    },
}
