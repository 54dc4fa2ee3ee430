# A counting sort that moves the values themselves: some neighbouring places of one series are dealt
# into piles by their codes. It reads each input in order, so memory streams.
from ...base.kernel cimport *
from ...base.simd.vectors cimport prefetch
from ..core.kernels cimport gather
from ..core.places cimport offset_at
from ..core.scratch cimport Arena, take
from ..core.slices cimport TILE_VALUES, Reader, Slices
from ..core.tapes.tape cimport MAX_INPUTS
from .tiles cimport Groups

cdef enum:
    AHEAD = 256  # values, by which the prefetching leads

# The codes from `base` on make piles of 2**shift. All others go to one more pile, which comes last.
cdef struct Piling:
    uint32_t base, shift, piles

# Values that have been dealt: for each input, its words as they were.
cdef struct Piles:
    char* values[MAX_INPUTS]
    uint32_t* places  # counted from `origin`. NULL if no state has a position
    int32_t* codes  # NULL unless they are to be dealt again
    Py_ssize_t origin

# What is to be dealt: `count` values from `first` on. With no piles, they are of the open series.
cdef struct Hand:
    const Reader* reader
    const Piles* piles
    const int32_t* codes  # of all
    Py_ssize_t first, count

cdef struct Dealer:
    Piling piling
    const int32_t* codes
    uint32_t* cursors  # for each pile, where its next value goes. NULL keeps them in their order
    int32_t* dealt_codes  # or NULL


cdef inline Piles take_piles(Arena* arena, const Groups* groups, Py_ssize_t count,
                             bint with_codes) noexcept nogil:
    """A tile's rows may be read past the last value."""
    cdef Piles piles
    cdef int i
    for i in range(groups.slices.tape.inputs):
        piles.values[i] = <char*>take(arena, (count + TILE_VALUES // LANES) * input_size(groups, i))
    piles.places = <uint32_t*>take(arena, 4 * count) if groups.indexed else NULL
    piles.codes, piles.origin = <int32_t*>take(arena, 4 * count) if with_codes else NULL, 0
    return piles


cdef inline int input_size(const Groups* groups, int input) noexcept nogil:
    return size_of(groups.slices.inputs[input].type)


cdef inline uint32_t pile_of(int32_t code, Piling piling) noexcept nogil:
    return min((<uint32_t>code - piling.base) >> piling.shift, piling.piles)


cdef inline bint ascend(const int32_t* codes, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t first = 1, i
    cdef int32_t falls = 0
    while first < count and not falls:
        for i in range(first, min(first + 256, count)):
            falls |= -<int32_t>(codes[i] < codes[i - 1])
        first += 256
    return not falls


cdef inline Py_ssize_t count_below(const int32_t* codes, Py_ssize_t count,
                                   int64_t code) noexcept nogil:
    """Of codes that ascend."""
    cdef Py_ssize_t low = 0, half
    while count:
        half = count >> 1
        if codes[low + half] < code:
            low, count = low + half + 1, count - half - 1
        else:
            count = half
    return low


cdef inline void count_piles(uint32_t* counts, Hand hand, Piling piling) noexcept nogil:
    cdef const int32_t* codes = hand.codes + hand.first
    cdef Py_ssize_t i = 0, j
    memset(counts, 0, 4 * (<size_t>piling.piles + 1))
    while i + 16 <= hand.count:
        prefetch(codes + i + 2 * AHEAD)
        for j in range(16):
            counts[pile_of(codes[i + j], piling)] += 1
        i += 16
    for j in range(i, hand.count):
        counts[pile_of(codes[j], piling)] += 1


cdef inline void find_runs(uint32_t* starts, Hand hand, Piling piling) noexcept nogil:
    """Where each pile starts, and the last ends, among codes that ascend."""
    cdef const int32_t* codes = hand.codes + hand.first
    cdef uint32_t start = count_below(codes, hand.count, piling.base)
    cdef Py_ssize_t done = start, stop, i
    memset(starts, 0, 4 * (<size_t>piling.piles + 2))
    while done < hand.count:
        if done + 64 <= hand.count and codes[done] == codes[done + 63]:  # leap to its run's end
            done += count_below(codes + done, hand.count - done, <int64_t>codes[done] + 1) - 1
        stop = min(done + 64, hand.count)
        for i in range(done, stop):
            starts[1 + <size_t>pile_of(codes[i], piling)] = i + 1
        done = stop
    for i in range(piling.piles + 1):
        starts[i] = start = max(start, starts[i])


cdef inline void deal(const Piles* piles, const Groups* groups, Hand hand, Piling piling,
                      const uint32_t* starts, uint32_t* cursors) noexcept nogil:
    """Each pile is filled from its start. With no cursors, the values stay in their order."""
    cdef Dealer dealer
    cdef Py_ssize_t done
    cdef Patch x
    cdef int input, size
    dealer.piling, dealer.codes = piling, hand.codes + hand.first
    dealer.cursors, dealer.dealt_codes = cursors, piles.codes
    for input in range(groups.slices.tape.inputs):
        size, done = input_size(groups, input), 0
        rewind(dealer, starts)
        while done < hand.count:
            x = next_values(hand, input, done)
            deal_values(piles.values[input], size, x, done, dealer)
            done += x.columns
        dealer.dealt_codes = NULL
    if piles.places == NULL:
        return
    rewind(dealer, starts)
    if hand.piles == NULL:
        deal_places(piles.places, hand.first - piles.origin, hand.count, dealer)
    else:
        deal_values(<char*>piles.places, 4,
                    tile_patch(hand.piles.places + hand.first, 1, hand.count, 4), 0, dealer)


cdef inline void rewind(Dealer dealer, const uint32_t* starts) noexcept nogil:
    if dealer.cursors != NULL:
        memcpy(dealer.cursors, starts, 4 * (<size_t>dealer.piling.piles + 1))


cdef inline Patch next_values(Hand hand, int input, Py_ssize_t done) noexcept nogil:
    """A row of as many as are evenly spaced."""
    cdef const Slices* slices = hand.reader.slices
    cdef Py_ssize_t place = hand.first + done, inner = slices.shape[slices.ndim - 1]
    cdef int size = size_of(slices.inputs[input].type)
    if hand.piles != NULL:
        return tile_patch(hand.piles.values[input] + place * size, 1, hand.count - done, size)
    return Patch(hand.reader.starts[input] + offset_at(slices, input, place), 1,
                 min(hand.count - done, inner - place % inner), 0,
                 slices.inputs[input].strides[slices.ndim - 1])


cdef inline void deal_values(char* out, int size, Patch x, Py_ssize_t done,
                             Dealer dealer) noexcept nogil:
    """A row of values that come after `done` others."""
    dealer.codes += done
    if dealer.cursors == NULL:
        gather(out + done * size, x, size, NULL)
    elif size == 8:
        deal_words(<uint64_t*>out, x, dealer)
    elif size == 4:
        deal_words(<uint32_t*>out, x, dealer)
    elif size == 2:
        deal_words(<uint16_t*>out, x, dealer)
    elif size == 1:
        deal_words(<uint8_t*>out, x, dealer)
    else:
        deal_words(<Word128*>out, x, dealer)


cdef inline void deal_words(word* out, Patch x, Dealer dealer) noexcept nogil:
    """Constants give the compiler a loop for each case."""
    if dealer.piling.shift == 0:
        dealer.piling.shift, dealer.dealt_codes = 0, NULL
        deal_row(out, x, dealer, False)
    else:
        dealer.piling.base = 0
        deal_row(out, x, dealer, True)


cdef inline void deal_row(word* out, Patch x, Dealer dealer, bint far) noexcept nogil:
    """Several places are taken before any is filled, or each would wait for the last one's."""
    cdef const int32_t* end = dealer.codes + x.columns
    cdef uint32_t[LANES] places
    cdef int i
    while end - dealer.codes >= LANES:
        prefetch(x.data + AHEAD * x.column_stride)
        for i in range(LANES):
            places[i] = take_place(dealer, i)
        for i in range(LANES):
            fill_place(out, places[i], x.data, dealer, i, far)
            x.data += x.column_stride
        dealer.codes += LANES
    for i in range(end - dealer.codes):
        fill_place(out, take_place(dealer, i), x.data + i * x.column_stride, dealer, i, far)


cdef inline uint32_t take_place(Dealer dealer, Py_ssize_t i) noexcept nogil:
    cdef uint32_t* cursor = dealer.cursors + pile_of(dealer.codes[i], dealer.piling)
    cdef uint32_t place = cursor[0]
    cursor[0] = place + 1
    return place


cdef inline void fill_place(word* out, size_t place, const char* x, Dealer dealer, int i,
                            bint far) noexcept nogil:
    """`far` piles are too large for the cache, and so are prefetched."""
    if far:
        prefetch(<char*>(out + place) + LINE)
    memcpy(out + place, x, sizeof(word))
    if dealer.dealt_codes != NULL:
        prefetch(<char*>(dealer.dealt_codes + place) + LINE)
        dealer.dealt_codes[place] = dealer.codes[i]


cdef inline void deal_places(uint32_t* out, uint32_t first, uint32_t count,
                             Dealer dealer) noexcept nogil:
    cdef uint32_t i
    for i in range(count):
        out[i if dealer.cursors == NULL else take_place(dealer, i)] = first + i
