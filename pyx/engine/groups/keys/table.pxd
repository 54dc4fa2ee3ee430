# A hash table that numbers labels in order of first appearance. It has open addressing.
#
# It knows a label by a word of 64 bits, which is the label itself if that fits. Otherwise the word
# is a hash with the top bit set, and labels with equal words are compared. Slots depend on a random
# seed, so no choice of labels crowds them, and the codes depend on the labels alone.
from ....base.kernel cimport *

cdef extern from * nogil:
    """
    #define NR_HASHED (UINT64_C(1) << 63)
    #define NR_GOLDEN UINT64_C(0x9e3779b97f4a7c15)
    static inline uint64_t nr_folded_product(uint64_t a, uint64_t b) {
        __uint128_t product = (__uint128_t)a * b;
        return (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    """
    const uint64_t HASHED "NR_HASHED"
    const uint64_t GOLDEN "NR_GOLDEN"  # 2**64 over the golden ratio
    uint64_t folded_product "nr_folded_product"(uint64_t a, uint64_t b)
    void prefetch "__builtin_prefetch"(const void* address)

cdef enum:
    STEP = 256  # labels that are hashed at once
    AHEAD = 16  # labels from the one that is looked up to the one whose slot is prefetched

# Whether the labels at two places are equal.
ctypedef bint (*Compare)(void* labels, Py_ssize_t first, Py_ssize_t second) noexcept nogil

cdef struct Slot:
    uint64_t word
    int64_t number  # one more than the code, or 0 if the slot is empty

cdef struct Table:
    Slot* slots
    int bits  # there are 2**bits slots
    uint64_t seed
    Py_ssize_t size, most  # the keys that it has, and that it may have
    Py_ssize_t* firsts  # the place of each key's first label


cdef inline size_t home_of(const Table* table, uint64_t word) noexcept nogil:
    """The top bits, so that a larger table has its keys in about the same order."""
    word = (word ^ table.seed) * GOLDEN
    return (word ^ word >> 32) * GOLDEN >> 64 - table.bits


cdef inline Py_ssize_t number_words(Table* shared, int32_t* codes, const uint64_t* words,
                                    Py_ssize_t first, Py_ssize_t count, Compare compare,
                                    void* labels) noexcept nogil:
    """Of up to STEP labels from `first`. Returns how many were done before the table was full."""
    cdef Table table = shared[0]
    cdef size_t last = (<size_t>1 << table.bits) - 1, at
    cdef size_t[STEP + AHEAD] homes
    cdef Py_ssize_t i
    cdef Slot* slot
    for i in range(count):
        homes[i] = home_of(&table, words[i])
    for i in range(AHEAD):
        homes[count + i] = 0
        prefetch(table.slots + homes[i])
    for i in range(count):
        prefetch(table.slots + homes[i + AHEAD])
        at = homes[i]
        while True:
            slot = table.slots + at
            if unlikely(slot.number == 0):
                if shared.size == table.most:
                    return i
                table.firsts[shared.size] = first + i
                shared.size += 1
                slot[0] = Slot(words[i], shared.size)
                break
            if slot.word == words[i] and (
                    compare == NULL or words[i] < HASHED
                    or compare(labels, table.firsts[slot.number - 1], first + i)):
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
                at = home_of(table, old.slots[i].word)
                while table.slots[at].number:
                    at = at + 1 & last
                table.slots[at] = old.slots[i]


cdef inline uint64_t eight_bytes(const char* data) noexcept nogil:
    cdef uint64_t word = 0
    memcpy(&word, data, 8)
    return word


cdef inline uint64_t word_of(const char* data, Py_ssize_t length, Py_ssize_t readable,
                             uint64_t seed) noexcept nogil:
    """Of some bytes. Up to seven are their own word, with their number in its top byte."""
    cdef uint64_t word = 0
    cdef Py_ssize_t i
    if length < 8:
        if readable >= 8:
            word = eight_bytes(data) & (<uint64_t>1 << 8 * length) - 1
        else:
            for i in range(length):
                word |= <uint64_t><uint8_t>data[i] << 8 * i
        return word | <uint64_t>length << 56
    word = seed * length
    for i in range((length - 1) >> 3):
        word = folded_product(word ^ eight_bytes(data + 8 * i), seed)
    return folded_product(word ^ eight_bytes(data + length - 8), seed) | HASHED


cdef inline bint same_bytes(const char* first, const char* second,
                            Py_ssize_t length) noexcept nogil:
    """Of eight or more."""
    cdef uint64_t differences = eight_bytes(first + length - 8) ^ eight_bytes(second + length - 8)
    cdef Py_ssize_t i
    for i in range((length - 1) >> 3):
        differences |= eight_bytes(first + 8 * i) ^ eight_bytes(second + 8 * i)
    return differences == 0
