# What the walks for order statistics share: the question as Python puts it, and their scratch.
cimport numpy as cnp
from libc.math cimport NAN

from ...base.order cimport *
from ..core.arrays cimport Strided, check_output, dtype_of, read_strided
from ..core.kernels cimport ordering
from ..core.scratch cimport Scratch, ceil_divide, even_part, take
from ..core.slices cimport *
from ..core.threads cimport *


cdef inline Question question_of(given) except *:
    """See ndreduce._core.order. It must outlive the result."""
    cdef Question question
    cdef cnp.ndarray q = given.q
    cdef Py_ssize_t i
    if q is None or q.dtype != dtype_of(FLOAT64) or q.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(q):
        raise TypeError("q must be a contiguous array of float64")
    question.subject, question.skipna, question.rounding = given.subject, given.skipna, TO_DOUBLE
    question.q, question.answers = <double*>q.data, len(q)
    question.rule, question.alpha, question.beta = given.method
    (question.clipping.lower, question.clipping.upper, question.clipping.rounds,
     question.clipping.about_mean, question.clipping.by_deviation, question.clipping.readmits,
     question.clipping.ddof) = given.clipping
    for i in range(question.answers):
        if not (question.q[i - 1] if i else 0) <= question.q[i] <= 1:
            raise ValueError("q must ascend from 0 to 1")
    if not (given.subject in (QUANTILES, DEVIATION, CLIPPED, RANK) and 0 <= question.alpha <= 1
            and 0 <= question.beta <= 1):
        raise ValueError(f"there is no such question: {given}")
    if question.subject != QUANTILES:
        question.answers = 3 if question.subject == CLIPPED else 1
    return question


cdef inline int read_ordered(Slices* slices, Program program, tuple arrays, int kept) except -1:
    read_slices(slices, program, arrays, kept)
    if not among(slices.type, MACHINE_FLOATS) and not among(slices.type, WIDE_INTEGERS):
        raise TypeError(f"the order kernels cannot take {dtype_of(slices.type)}")
    return 0


cdef inline void list_positions(Position* positions, const Question* question, Py_ssize_t answer,
                                Py_ssize_t start, Py_ssize_t stop,
                                Py_ssize_t min_count) noexcept nogil:
    """Of one quantile, for each count from `start` to below `stop`. Too few values give NaN."""
    cdef Py_ssize_t count
    for count in range(start, stop):
        positions[count] = position_of(question, question.q[answer], count)
        if count < min_count:
            positions[count].fraction = NAN


cdef inline bint room_interrupted(void* watch) noexcept nogil:
    return interrupted(<Watch*>watch)


cdef inline Room take_room(char** memory, Py_ssize_t key_bytes, int spares, Py_ssize_t items,
                           Py_ssize_t numbers) noexcept nogil:
    cdef Room room
    cdef int i
    for i in range(3):
        room.spare[i] = <char*>take(memory, key_bytes + STRIP if i < spares else 0)
    room.items = <char*>take(memory, 32 * (items + 1))
    room.positions, room.interrupted, room.watch = NULL, room_interrupted, NULL
    numbers = 8 * (numbers + STRIP)
    room.ranks, room.picked = <Py_ssize_t*>take(memory, numbers), <Number*>take(memory, numbers)
    room.low, room.high = <Number*>take(memory, numbers), <Number*>take(memory, numbers)
    room.fractions = <double*>take(memory, numbers)
    return room
