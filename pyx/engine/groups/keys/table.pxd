# A hash table that numbers labels in order of first appearance. It has open addressing.
#
# It knows a label by a print of 96 bits, which is the label itself if that fits. Otherwise it
# is a hash, and labels with equal prints are compared. Slots depend on a random seed, so no choice
# of labels crowds them, and the codes depend on the labels alone.
from ....base.kernel cimport *

cdef extern from * nogil:
    """
    #define NR_GOLDEN UINT64_C(0x9e3779b97f4a7c15)
    static const int64_t nr_ones_then_zeros[4] = {-1, -1, 0, 0};
    static inline uint64_t nr_folded_product(uint64_t a, uint64_t b) {
        __uint128_t product = (__uint128_t)a * b;
        return (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    """
    const uint64_t GOLDEN "NR_GOLDEN"  # 2**64 over the golden ratio
    const int64_t* ONES_THEN_ZEROS "nr_ones_then_zeros"  # 16 bytes of each
    uint64_t folded_product "nr_folded_product"(uint64_t a, uint64_t b)
    void prefetch "__builtin_prefetch"(const void* address)

cdef enum:
    STEP = 256  # labels that are hashed at once
    AHEAD = 16  # labels from the one that is looked up to the one whose slot is prefetched
    SHORT = 11  # the most bytes that fit in a print beside their number
    HASHED = (SHORT + 1) << 24  # the tail of a print whose head is a hash
    MISSING = (SHORT + 2) << 24  # and that of a string that is not there
    REPEAT = (SHORT + 3) << 24  # and that of a label that is known to equal the one before it

# Whether the labels at two places are equal.
ctypedef bint (*Compare)(void* labels, Py_ssize_t first, Py_ssize_t second) noexcept nogil

cdef struct Prints:
    uint64_t[STEP] heads
    uint32_t[STEP] tails  # unused for labels that are one word

cdef struct Slot:
    uint64_t head
    uint32_t tail
    uint32_t number  # one more than the code, or 0 if the slot is empty

cdef struct Table:
    Slot* slots
    int bits  # there are 2**bits slots
    uint64_t seed
    Py_ssize_t size, most  # the keys that it has, and that it may have
    Py_ssize_t* firsts  # the place of each key's first label


cdef inline size_t home_of(const Table* table, uint64_t head, uint32_t tail) noexcept nogil:
    """The top bits, so that a larger table has its keys in about the same order."""
    cdef uint64_t word = ((head ^ table.seed) + tail * table.seed) * GOLDEN
    return (word ^ word >> 32) * GOLDEN >> 64 - table.bits


cdef inline Py_ssize_t number_prints(Table* shared, int32_t* codes, const Prints* prints,
                                     Py_ssize_t first, Py_ssize_t count, Compare compare,
                                     void* labels) noexcept nogil:
    """Of the labels from `first`. Returns how many were done before the table was full.

    For labels that are one word, `compare` is NULL.
    """
    cdef Table table = shared[0]
    cdef size_t last = (<size_t>1 << table.bits) - 1, at
    cdef size_t[STEP + AHEAD] homes
    cdef Py_ssize_t i
    cdef Slot* slot
    cdef uint64_t head
    cdef uint32_t tail
    for i in range(count):
        homes[i] = home_of(&table, prints.heads[i], 0 if compare == NULL else prints.tails[i])
    for i in range(AHEAD):
        homes[count + i] = 0
        prefetch(table.slots + homes[i])
    for i in range(count):
        prefetch(table.slots + homes[i + AHEAD])
        at, head, tail = homes[i], prints.heads[i], 0 if compare == NULL else prints.tails[i]
        if tail == REPEAT:
            codes[first + i] = codes[first + i - 1]
            continue
        while True:
            slot = table.slots + at
            if unlikely(slot.number == 0):
                if shared.size == table.most:
                    return i
                table.firsts[shared.size] = first + i
                shared.size += 1
                slot[0] = Slot(head, tail, <uint32_t>shared.size)
                break
            if slot.head == head and slot.tail == tail and (
                    tail != HASHED or compare(labels, table.firsts[slot.number - 1], first + i)):
                break
            at = at + 1 & last
        codes[first + i] = <int32_t>(slot.number - 1)
    return count


cdef inline void move_keys(Table* table, const Table* old, Watch* watch) noexcept nogil:
    cdef size_t last = (<size_t>1 << table.bits) - 1, at
    cdef Stretch stretch = Stretch(0, 0)
    cdef Py_ssize_t i
    while next_stretch(&stretch, <Py_ssize_t>1 << old.bits, watch):
        for i in range(stretch.start, stretch.stop):
            if old.slots[i].number:
                at = home_of(table, old.slots[i].head, old.slots[i].tail)
                while table.slots[at].number:
                    at = at + 1 & last
                table.slots[at] = old.slots[i]


cdef inline uint64_t eight_bytes(const char* data) noexcept nogil:
    cdef uint64_t word = 0
    memcpy(&word, data, 8)
    return word


cdef inline void take_print(Prints* prints, Py_ssize_t i, const char* data, Py_ssize_t length,
                            Py_ssize_t readable, uint64_t seed) noexcept nogil:
    """Of some bytes. No branch tells short ones apart, since their lengths are hard to predict."""
    cdef const char* mask = <const char*>ONES_THEN_ZEROS + 16 - min(length, SHORT)
    cdef uint64_t head = seed * length
    cdef char[16] padded
    cdef Py_ssize_t start = 0
    if length > SHORT:
        while start < length - 8:
            head = folded_product(head ^ eight_bytes(data + start), seed)
            start += 8
        prints.heads[i] = folded_product(head ^ eight_bytes(data + length - 8), seed)
        prints.tails[i] = HASHED
        return
    if unlikely(readable < 16):
        memset(padded, 0, 16)
        data = <const char*>memcpy(padded, data, length) if length else padded
    prints.heads[i] = eight_bytes(data) & eight_bytes(mask)
    prints.tails[i] = <uint32_t>(eight_bytes(data + 8) & eight_bytes(mask + 8) | length << 24)


cdef inline bint same_bytes(const char* first, const char* second,
                            Py_ssize_t length) noexcept nogil:
    """Of eight or more."""
    cdef Py_ssize_t i = 0
    while i < length - 8:
        if eight_bytes(first + i) != eight_bytes(second + i):
            return False
        i += 8
    return eight_bytes(first + length - 8) == eight_bytes(second + length - 8)
