# Order statistics of one slice at a time, by selection.
from ...base.reducer cimport EMPTY, INVALID, unwrap
from .interpolating cimport interpolate
from .robust cimport *
from .sorting cimport *


cdef void append(Line* line, const Tile* tile, const double* weights, double place) noexcept nogil:
    if line.type == FLOAT32:
        append_keys(line, <const float*>tile.data, tile, weights, place)
    elif line.type == FLOAT64:
        append_keys(line, <const double*>tile.data, tile, weights, place)
    else:
        append_keys(line, <const int64_t*>tile.data, tile, weights, place)


cdef inline void append_keys(Line* line, const key* x, const Tile* tile, const double* weights,
                             double place) noexcept nogil:
    cdef key* keys = <key*>line.keys
    cdef const unsigned char* where = tile.where
    cdef double* tags = line.tags
    cdef Py_ssize_t count = line.count, nans = 0, i
    cdef bint present
    cdef key value
    if where == NULL and tags == NULL and line.type != UINT64:
        count += keep_between(keys + count, x, tile.columns, bottom_of(x), top_of(x), NULL,
                              <char*>x + 32 * LINE)
        nans = line.count + tile.columns - count
    else:
        for i in range(tile.columns):
            value, present = x[i], where == NULL or where[i] != 0
            if key is int64_t:
                value ^= flip_of(line.type)
            else:
                nans, present = nans + (present & (value != value)), present & (value == value)
            keys[count] = value
            if tags != NULL:
                tags[count] = place + i if weights == NULL else weights[i]
            count += present
    line.count, line.nans = count, line.nans + nans


cdef int answer_line(const Question* question, const Line* line, const Room* room, double* results,
                     Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t i
    if line.count == 0 or (line.nans and not question.skipna):
        for i in range(question.answers):
            results[i * pitch] = NAN if question.rounding == TO_DOUBLE else 0
        return 0 if line.nans and not question.skipna else EMPTY
    if line.type == FLOAT32:
        return answer_keys(question, <const float*>line.keys, line, room, results, pitch)
    if line.type == FLOAT64:
        return answer_keys(question, <const double*>line.keys, line, room, results, pitch)
    return answer_keys(question, <const int64_t*>line.keys, line, room, results, pitch)


cdef int answer_keys(const Question* question, const key* x, const Line* line, const Room* room,
                     double* results, Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t i
    if question.subject != QUANTILES:
        answer_robustly(question, x, line.count, line.type, False, room, results, pitch)
        return 0
    if line.tags == NULL:
        pick_by_rank(question, x, line, room)
    elif not pick_by_weight(question, x, line, room):
        return INVALID
    interpolate(line.type, question.rounding, room, question.answers, room.fractions)
    for i in range(question.answers):
        results[i * pitch] = room.fractions[i]
    return 0


cdef inline void pick_by_rank(const Question* question, const key* x, const Line* line,
                              const Room* room) noexcept nogil:
    cdef Py_ssize_t wanted = 0, rank, i
    cdef Position position
    for i in range(question.answers):
        position = position_of(question, question.q[i], line.count)
        for rank in range(position.low, position.high + 1):
            if wanted == 0 or room.ranks[wanted - 1] < rank:
                room.ranks[wanted], wanted = rank, wanted + 1
        # Until the selection, these say which of the ranks they are.
        room.low[i].whole = wanted - 1 - min(room.ranks[wanted - 1] - position.low, wanted - 1)
        room.high[i].whole = room.low[i].whole + position.high - position.low
        room.fractions[i] = position.fraction
    select_in(x, line.count, line.type, room, wanted)
    for i in range(question.answers):
        room.low[i], room.high[i] = room.picked[room.low[i].whole], room.picked[room.high[i].whole]


cdef inline bint pick_by_weight(const Question* question, const key* x, const Line* line,
                                const Room* room) noexcept nogil:
    """The first value at which the share of the weight reaches q. Fails if there is no weight."""
    cdef Item* items = sort_line(x, line, room)
    cdef Py_ssize_t at = 0, i
    if items == NULL:
        return False
    for i in range(1, line.count):
        items[i].tag += items[i - 1].tag
    cdef double total = items[line.count - 1].tag
    if not 0 < total < INFINITY:
        return False
    for i in range(question.answers):
        while at < line.count - 1 and (items[at].tag == 0 or items[at].tag / total < question.q[i]):
            at += 1
        room.low[i] = room.high[i] = number_of(from_ordinal(items[at].ordinal, x), line.type)
        room.fractions[i] = 0
    return True


def install_ordering(table):
    cdef Ordering* ordering = <Ordering*>unwrap(table)
    ordering.append, ordering.answer_line = append, answer_line
