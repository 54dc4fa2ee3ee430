# What the walks for order statistics share: the question as Python puts it, and their scratch.
cimport numpy as cnp
from libc.math cimport NAN

from ...base.order cimport *
from ..core.arrays cimport Strided, check_output, dtype_of, read_strided
from ..core.kernels cimport ordering
from ..core.scratch cimport Scratch, ceil_divide, even_part, take
from ..core.slices cimport *
from ..core.threads cimport *


cdef inline Scratch read_kernel(Question* question, given):
    """See ndreduce._core.order. Returns the memory of q, which must outlive the question."""
    cdef Scratch memory = Scratch(8 * len(given.q))
    cdef double* q = <double*>memory.data
    cdef Py_ssize_t i
    question.subject = {"quantiles": QUANTILES, "deviation": DEVIATION, "clipping": CLIPPED,
                        "newest_rank": RANK}[given.name]
    question.skipna, question.rounding = given.skipna, TO_DOUBLE
    question.q, question.answers = q, len(given.q)
    question.rule, question.alpha, question.beta = LINEAR, 0, 0
    if question.subject == QUANTILES:
        question.rule, question.alpha, question.beta = given.options
    if question.subject == CLIPPED:
        (question.clipping.lower, question.clipping.upper, question.clipping.rounds,
         question.clipping.about_mean, question.clipping.by_deviation, question.clipping.readmits,
         question.clipping.ddof) = given.options
    for i in range(question.answers):
        q[i] = given.q[i]
        if not (q[i - 1] if i else 0) <= q[i] <= 1:
            raise ValueError("q must ascend from 0 to 1")
    if not (0 <= question.alpha <= 1 and 0 <= question.beta <= 1):
        raise ValueError(f"there is no such kernel: {given}")
    if question.subject != QUANTILES:
        question.answers = 3 if question.subject == CLIPPED else 1
    return memory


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
