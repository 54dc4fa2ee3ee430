# A set of small whole numbers that finds a member by its rank, in logarithmic time: a bit for each
# number, and over the words of bits a binary tree of counts.
from .keys cimport *

cdef struct RankedSet:
    size_t leaves  # a power of two
    uint64_t* words
    Py_ssize_t* tree  # node n has the children 2n and 2n + 1, and node 1 counts all

# A place in a set, and the number of members before it.
cdef struct Cursor:
    size_t number
    Py_ssize_t below

# A long moving window: a stretch of the series is sorted once, and the window is a set of ranks.
cdef struct RankedWindow:
    const Item* items
    const Py_ssize_t* ranks  # of the value at each place; -1 for a gap
    RankedSet members


cdef inline RankedSet empty_set(void* memory, size_t length) noexcept nogil:
    """For numbers below a power of two, which is 64 or more. It takes 3 bits for each."""
    memset(memory, 0, 3 * length // 8)
    return RankedSet(length // 64, <uint64_t*>memory, <Py_ssize_t*>memory + length // 64)


cdef inline void toggle(RankedSet members, size_t number, Py_ssize_t change) noexcept nogil:
    """The change is 1 to add it, -1 to remove it, or 0."""
    cdef size_t node = members.leaves + number // 64
    members.words[number // 64] ^= <uint64_t>(change & 1) << number % 64
    while node:
        members.tree[node] += change
        node >>= 1


cdef inline Py_ssize_t members_below(RankedSet members, size_t number) noexcept nogil:
    cdef size_t node = members.leaves + number // 64
    cdef Py_ssize_t count = popcount(members.words[number // 64] & ~(<uint64_t>-1 << number % 64))
    while node > 1:
        count += members.tree[node - 1] & -(node & 1)
        node >>= 1
    return count


cdef inline size_t member_at(RankedSet members, Py_ssize_t rank) noexcept nogil:
    cdef size_t node = 1, number
    cdef Py_ssize_t left, beyond
    cdef int level
    while node < members.leaves:
        left = members.tree[2 * node]
        beyond = rank >= left
        node, rank = 2 * node + beyond, rank - (left & -beyond)
    cdef uint64_t word = members.words[node - members.leaves]
    number = 0
    for level in range(6):
        left = popcount(word >> number & ~(<uint64_t>-1 << (32 >> level)))
        beyond = rank >= left
        number, rank = number + (32 >> level & -beyond), rank - (left & -beyond)
    return (node - members.leaves) * 64 + number


cdef inline size_t seek(RankedSet members, Cursor* cursor, Py_ssize_t rank) noexcept nogil:
    """As member_at. One beside the cursor is found at once, and without a branch to mispredict."""
    cdef size_t bit = cursor.number % 64, step = rank - cursor.below + 1
    cdef uint64_t word = members.words[cursor.number // 64]
    cdef uint64_t after = word >> bit << bit, before = word ^ after
    cdef uint64_t[3] choices
    choices[0] = before & <uint64_t>1 << (63 - leading_zeros(before | 1))
    choices[1], choices[2] = after, after & (after - 1)
    if step < 3 and choices[step]:
        cursor.number += trailing_zeros(choices[step]) - bit
    else:
        cursor.number = member_at(members, rank)
    cursor.below = rank
    return cursor.number


cdef inline size_t member_after(RankedSet members, size_t member, Py_ssize_t rank) noexcept nogil:
    """`rank` is that of the given member."""
    cdef uint64_t rest = members.words[member // 64] >> member % 64 >> 1
    return member + 1 + trailing_zeros(rest) if rest else member_at(members, rank + 1)


cdef inline bint open_window(RankedWindow* window, const Line* line, Slide slide,
                             Room room) noexcept nogil:
    """At the place before the first output's. Returns False if it is interrupted."""
    cdef const Item* items = room.sort(line, &room)
    cdef RankedSet members = empty_set(room.spare[0], set_length(line.count + 1))
    cdef Py_ssize_t places = slide.window + slide.outputs, i
    if items == NULL or not fill(room.ranks, 0xff, places * sizeof(Py_ssize_t), room.watch):
        return False
    for i in range(line.count):
        if interrupted_at(room.watch, i):
            return False
        room.ranks[<Py_ssize_t>items[i].tag] = i
    for i in range(slide.window):
        if interrupted_at(room.watch, i):
            return False
        toggle(members, max(room.ranks[i], 0), room.ranks[i] >= 0)
    window.items, window.ranks, window.members = items, room.ranks, members
    return True


cdef inline Py_ssize_t move_on(RankedSet members, Py_ssize_t leaving,
                               Py_ssize_t entering) noexcept nogil:
    """Returns the number of members."""
    toggle(members, max(leaving, 0), -(leaving >= 0))
    toggle(members, max(entering, 0), entering >= 0)
    return members.tree[1]
