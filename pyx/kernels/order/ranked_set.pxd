# A set of small whole numbers that finds a member by its rank, in logarithmic time: a bit for each
# number, and over the words of bits a binary tree of counts.
from ...base.bounds cimport start_of, stop_of
from .keys cimport *

cdef struct RankedSet:
    size_t leaves  # a power of two
    uint64_t* words
    Py_ssize_t* tree  # node n has the children 2n and 2n + 1, and node 1 counts all

# A place in a set, and the number of members before it.
cdef struct Cursor:
    size_t number
    Py_ssize_t below

# A window that moves: a stretch of the series is sorted once, and the window is a set of ranks.
cdef struct RankedWindow:
    const Item* items
    const Py_ssize_t* ranks  # of the value at each place; -1 for a gap
    RankedSet members
    Py_ssize_t origin  # the row of place 0
    Py_ssize_t start, stop  # the places that it has
    Watch* watch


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


cdef inline bint rank_places(RankedWindow* window, const Line* line, const Slide* slide,
                             const Room* room) noexcept nogil:
    """Returns False if it is interrupted."""
    cdef const Item* items = room.sort(line, room)
    cdef Py_ssize_t* ranks = room.ranks
    cdef Py_ssize_t origin = start_of(&slide.bounds, slide.earliest), i
    cdef Py_ssize_t places = stop_of(&slide.bounds, slide.row + slide.rows - 1) - origin
    if items == NULL or not fill(ranks, 0xff, places * sizeof(Py_ssize_t), room.watch):
        return False
    for i in range(line.count):
        if interrupted_at(room.watch, i):
            return False
        ranks[<Py_ssize_t>items[i].tag] = i
    window.items, window.ranks, window.origin, window.watch = items, ranks, origin, room.watch
    rewind(window, line, room)
    return True


cdef inline void rewind(RankedWindow* window, const Line* line, const Room* room) noexcept nogil:
    """To before the first place."""
    window.members = empty_set(room.spare[0], set_length(line.count + 1))
    window.start = window.stop = 0


cdef inline bint move_to(RankedWindow* window, const Bounds* bounds, Py_ssize_t row,
                         Cursor* cursors, int count) noexcept nogil:
    """To the window of a row, keeping some cursors right. Returns False if it is interrupted."""
    cdef Py_ssize_t start = start_of(bounds, row) - window.origin
    cdef Py_ssize_t stop = stop_of(bounds, row) - window.origin
    while window.stop < stop:
        if not pass_place(window, window.stop, 1, cursors, count):
            return False
        window.stop += 1
    while window.start < start:
        if not pass_place(window, window.start, -1, cursors, count):
            return False
        window.start += 1
    return True


cdef inline bint pass_place(RankedWindow* window, Py_ssize_t place, Py_ssize_t change,
                            Cursor* cursors, int count) noexcept nogil:
    """Its value enters if the change is 1, and leaves if it is -1."""
    cdef Py_ssize_t rank = window.ranks[place]
    cdef int i
    toggle(window.members, max(rank, 0), change * (rank >= 0))
    for i in range(count):
        cursors[i].below += change * (<size_t>rank < cursors[i].number)
    return not interrupted_at(window.watch, place)


cdef inline Py_ssize_t count_of(const RankedWindow* window) noexcept nogil:
    return window.members.tree[1]
