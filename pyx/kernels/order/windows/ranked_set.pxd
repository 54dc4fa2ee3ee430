# A set of small whole numbers that finds a member by its rank, in logarithmic time: a bit for each
# number, and over the words of bits a tree of counts, in which a node has eight children.
from ..keys cimport *
from .cursors cimport Cursor, step_in_word

cdef extern from * nogil:
    """
    static const int64_t nr_stair[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    """
    const int64_t* STAIR "nr_stair"  # from STAIR + n on, the last n of eight numbers are 1

cdef struct RankedSet:
    size_t leaves  # a power of two. The node of word w is leaves + w
    uint64_t* words
    int64_t* tree  # the members of each node's earlier siblings. Node n has the parent n // 8


cdef inline RankedSet empty_ranked_set(void* memory, size_t length) noexcept nogil:
    """For numbers below a power of two from 64. It takes 3 bits for each, or 80 bytes."""
    cdef size_t leaves = length // 64, nodes = max(2 * leaves, <size_t>8)
    memset(memory, 0, 8 * (nodes + leaves))
    return RankedSet(leaves, <uint64_t*>memory + nodes, <int64_t*>memory)


cdef inline void exchange(RankedSet members, size_t leaving, size_t lost, size_t entering,
                          size_t won) noexcept nogil:
    """Removes one number if `lost` is 1 and not 0, and likewise adds another."""
    members.words[leaving // 64] ^= <uint64_t>lost << leaving % 64
    members.words[entering // 64] ^= <uint64_t>won << entering % 64
    leaving, entering = members.leaves + leaving // 64, members.leaves + entering // 64
    while leaving > 1:
        add_to_later(members.tree, leaving, lost, -1)
        add_to_later(members.tree, entering, won, 1)
        leaving, entering = leaving // 8, entering // 8


cdef inline void add_to_later(int64_t* tree, size_t node, size_t really, int sign) noexcept nogil:
    """Adds the sign to the counts of a node's later siblings, if `really` is 1 and not 0."""
    cdef int64_t* counts = tree + (node & -8)
    cdef const int64_t* ones = STAIR + (~node & 7 & -really)
    cdef mask old, change
    cdef int part
    for part in range(8 // WIDTH):
        old, change = bits(load(counts + part * WIDTH)), bits(load(ones + part * WIDTH))
        store(counts + part * WIDTH, from_bits(old + change if sign > 0 else old - change))


cdef inline Py_ssize_t members_below(RankedSet members, size_t number) noexcept nogil:
    cdef size_t node = members.leaves + number // 64
    cdef Py_ssize_t count = popcount(members.words[number // 64] & ~(<uint64_t>-1 << number % 64))
    while node > 1:
        count, node = count + members.tree[node], node // 8
    return count


cdef inline size_t member_at(RankedSet members, Py_ssize_t rank) noexcept nogil:
    cdef size_t node = trailing_zeros(members.leaves) % 3 == 0, child, number  # the root is 0 or 1
    cdef Py_ssize_t left, beyond
    cdef int level, i
    while node < members.leaves:
        child = 0
        for i in range(1, 8):
            child += members.tree[8 * node + i] <= rank
        node = 8 * node + child
        rank -= members.tree[node]
    cdef uint64_t word = members.words[node - members.leaves]
    number = 0
    for level in range(6):
        left = popcount(word >> number & ~(<uint64_t>-1 << (32 >> level)))
        beyond = rank >= left
        number, rank = number + (32 >> level & -beyond), rank - (left & -beyond)
    return (node - members.leaves) * 64 + number


cdef inline size_t seek(RankedSet members, Cursor* cursor, Py_ssize_t rank) noexcept nogil:
    """As member_at, and at once if that is beside the cursor."""
    if not step_in_word(members.words, cursor, rank):
        cursor[0] = Cursor(member_at(members, rank), rank)
    return cursor.number
