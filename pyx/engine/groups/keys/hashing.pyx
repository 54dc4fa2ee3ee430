# Codes for labels of any kind, in order of first appearance. Each kind has a function that takes
# one step: it takes the prints of the next labels, and has the table number them.
#
# One thread fills the table. Once new keys have become rare, all threads look up the labels that
# are left, and the one thread goes on with just the steps in which they met a new key.
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals, PyErr_Occurred
from cpython.object cimport PyObject

from ....base.kernel cimport *
from ...core.jobs.threads cimport Job, Work, job_of, run_job, watch_over, workers_for
from ...core.scratch cimport ceil_divide
from .table cimport (HASHED, MISSING, REPEAT, SHORT, STEP, Compare, Prints, Slot, Table, move_keys,
                     number_prints, same_bytes, take_print)

import os

import numpy

cnp.import_array()

cdef extern from "numpy/arrayobject.h" nogil:
    enum:
        NPY_VSTRING
    ctypedef struct StringDType "PyArray_StringDTypeObject"
    ctypedef struct Allocator "npy_string_allocator"
    ctypedef struct Packed "npy_packed_static_string"
    ctypedef struct String "npy_static_string":
        size_t size
        const char* buf
    Allocator* NpyString_acquire_allocator(const StringDType* dtype)
    void NpyString_release_allocator(Allocator* allocator)
    int NpyString_load(Allocator* allocator, const Packed* packed, String* string)

cdef enum:
    MOST_GROUPS = 0x7fffffff
    SPARSE_BITS = 16  # a table up to this size is kept nearly empty, so few labels need two probes
    LARGE_BITS = 20  # from this size a table doubles. A smaller one grows fourfold
    TASK_STEPS = 128
    CALM = 32  # steps in a row with no new key, after which the other threads join
    UNDONE = -1  # as the last code of a step

cdef uint64_t SEED = int.from_bytes(os.urandom(8), "little") | 1

cdef struct Hashing:
    # Returns how many of the labels it has numbered, or -1 if it cannot read them.
    Py_ssize_t (*step)(Hashing* plan, Prints* prints, Py_ssize_t count) noexcept nogil
    const char* data
    Py_ssize_t count, width, bytes  # of the labels, of one, and of the data
    const int64_t* offsets  # of text
    const StringDType* dtype
    Allocator* allocator
    Table table, outgrown
    int32_t* codes
    Py_ssize_t done
    int calm  # the steps since the last new key
    bint may_share, was_shared
    Watch* watch


def number_labels(cnp.ndarray labels not None):
    """The codes, and the place of each one's first label.

    Objects and the strings of StringDType are compared by value, and all else by its bytes.
    """
    if labels.ndim != 1 or not cnp.PyArray_IS_C_CONTIGUOUS(labels) or not labels.flags.aligned:
        raise TypeError("the labels must be a contiguous array")
    cdef Hashing plan
    cdef cnp.dtype dtype = labels.descr
    plan.data, plan.count, plan.width = labels.data, len(labels), labels.itemsize
    plan.bytes, plan.step = labels.nbytes, step_of_words if plan.width in (4, 8) else step_of_bytes
    if dtype.type_num == NPY_VSTRING:
        plan.step, plan.dtype = step_of_strings, <StringDType*><PyObject*>dtype
    if dtype.type_num == cnp.NPY_OBJECT:
        plan.step = NULL
    return number_all(&plan)


def number_text(cnp.ndarray offsets not None, cnp.ndarray data not None):
    """Likewise for strings in Arrow's layout, where each is from one offset to the next."""
    if (offsets.dtype != numpy.int64 or offsets.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(offsets)
            or not len(offsets)):
        raise TypeError("the offsets must be a contiguous array of one or more int64")
    if data.dtype != numpy.uint8 or data.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(data):
        raise TypeError("the text must be a contiguous array of uint8")
    cdef Hashing plan
    plan.data, plan.count, plan.bytes = data.data, len(offsets) - 1, len(data)
    plan.offsets, plan.step = <int64_t*>offsets.data, step_of_text
    return number_all(&plan)


cdef tuple number_all(Hashing* plan):
    """NumPy allocates the slots, since it asks the system for large pages."""
    cdef cnp.ndarray codes = numpy.empty(plan.count, numpy.int32), slots = None, outgrown
    cdef cnp.ndarray firsts = numpy.empty(plan.count, numpy.intp)  # of which little may be touched
    cdef Table* table = &plan.table
    table[0] = Table(NULL, 8, SEED, 0, 0, <Py_ssize_t*>firsts.data)
    plan.codes, plan.done, plan.calm, plan.was_shared = <int32_t*>codes.data, 0, 0, False
    plan.may_share = (plan.step != step_of_strings  # whose allocator has a lock
                      and workers_for(plan.count // (STEP * TASK_STEPS)) > 1)
    while plan.done < plan.count:
        if table.size == MOST_GROUPS:
            raise ValueError(f"there can be at most {MOST_GROUPS} groups")
        plan.outgrown, outgrown = table[0], slots
        table.bits += 2 if table.bits < LARGE_BITS else 1
        table.most = min(<Py_ssize_t>1 << table.bits - (3 if table.bits <= SPARSE_BITS else 1),
                         MOST_GROUPS)
        slots = numpy.zeros(sizeof(Slot) // 8 << table.bits, numpy.int64)
        table.slots = <Slot*>slots.data
        if outgrown is not None:
            run_alone(plan, <Work>move)
        outgrown = None
        if plan.step == NULL:
            fill_with_objects(plan)
        else:
            fill_with_bytes(plan)
    return codes, firsts[:table.size]


cdef int fill_with_bytes(Hashing* plan) except -1:
    """Until the table is full, or the labels end."""
    cdef Job job
    if run_alone(plan, <Work>fill_table):
        raise ValueError("a string lies outside its buffer")
    if not is_calm(plan):
        return 0
    job = job_of(plan, <Work>look_up_step, ceil_divide(plan.count - plan.done, STEP), TASK_STEPS,
                 NULL, 0)
    plan.watch = watch_over(&job)
    run_job(&job)
    plan.may_share, plan.was_shared = False, True
    return fill_with_bytes(plan)


cdef inline bint is_calm(const Hashing* plan) noexcept nogil:
    return plan.may_share and plan.calm >= CALM and plan.done < plan.count


cdef int run_alone(Hashing* plan, Work work) except -1:
    cdef Job job = job_of(plan, work, 1, 1, NULL, 0)
    plan.watch = watch_over(&job)
    return run_job(&job)


cdef int move(Hashing* plan, void* _worker, Py_ssize_t _unit, void* _) noexcept nogil:
    move_keys(&plan.table, &plan.outgrown, plan.watch)
    return 0


cdef int fill_table(Hashing* plan, void* _worker, Py_ssize_t _unit, void* _) noexcept nogil:
    """Until it is full or calm. A step may be of long strings, so each is watched."""
    cdef Prints prints
    cdef Py_ssize_t count, done, size
    while plan.done < plan.count and not (is_calm(plan) or interrupted(plan.watch)):
        count, size = min(STEP - plan.done % STEP, plan.count - plan.done), plan.table.size
        if plan.was_shared and plan.codes[plan.done + count - 1] != UNDONE:
            done = count
        else:
            done = plan.step(plan, &prints, count)
        if done < 0:
            return INVALID
        plan.done += done
        if done < count:
            plan.calm = 0
            break
        plan.calm = min(plan.calm + 1, CALM) if size == plan.table.size else 0
    return 0


cdef int look_up_step(const Hashing* shared, void* _worker, Py_ssize_t unit,
                      void* _) noexcept nogil:
    """In a table that counts as full, and so is only read."""
    cdef Hashing plan = shared[0]
    cdef Prints prints
    plan.table.most, plan.done = plan.table.size, plan.done + unit * STEP
    cdef Py_ssize_t count = min(<Py_ssize_t>STEP, plan.count - plan.done)
    if not interrupted(plan.watch) and plan.step(&plan, &prints, count) < count:
        plan.codes[plan.done + count - 1] = UNDONE
    return 0


cdef inline Py_ssize_t number_step(Hashing* plan, const Prints* prints, Py_ssize_t count,
                                   Compare compare) noexcept nogil:
    return number_prints(&plan.table, plan.codes, prints, plan.done, count, compare, plan)


cdef Py_ssize_t step_of_words(Hashing* plan, Prints* prints, Py_ssize_t count) noexcept nogil:
    cdef const char* data = plan.data + plan.done * plan.width
    cdef uint32_t half = 0
    cdef Py_ssize_t i
    if plan.width == 8:
        memcpy(prints.heads, data, 8 * count)
    else:
        for i in range(count):
            memcpy(&half, data + 4 * i, 4)
            prints.heads[i] = half
    return number_step(plan, prints, count, NULL)


cdef Py_ssize_t step_of_bytes(Hashing* plan, Prints* prints, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t width = plan.width, start = plan.done * width, i
    for i in range(count):
        take_print(prints, i, plan.data + start, width, plan.bytes - start, SEED)
        start += width
    return number_step(plan, prints, count, <Compare>same_items)


cdef bint same_items(const Hashing* plan, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    return same_bytes(plan.data + i * plan.width, plan.data + j * plan.width, plan.width)


cdef Py_ssize_t step_of_text(Hashing* plan, Prints* prints, Py_ssize_t count) noexcept nogil:
    cdef const int64_t* offsets = plan.offsets + plan.done
    cdef Py_ssize_t bytes = plan.bytes, start, stop, i
    for i in range(count):
        start, stop = offsets[i], offsets[i + 1]
        if unlikely(not 0 <= start <= stop <= bytes):
            return -1
        if stop - start > SHORT and i and same_text(plan, plan.done + i, plan.done + i - 1):
            prints.heads[i], prints.tails[i] = 0, REPEAT
        else:
            take_print(prints, i, plan.data + start, stop - start, bytes - start, SEED)
    return number_step(plan, prints, count, <Compare>same_text)


cdef bint same_text(const Hashing* plan, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    cdef const int64_t* at = plan.offsets
    cdef Py_ssize_t length = at[i + 1] - at[i]
    return (length == at[j + 1] - at[j]
            and same_bytes(plan.data + at[i], plan.data + at[j], length))


cdef Py_ssize_t step_of_strings(Hashing* plan, Prints* prints, Py_ssize_t count) noexcept nogil:
    cdef String string
    cdef Py_ssize_t i
    cdef int missing = 0
    plan.allocator = NpyString_acquire_allocator(plan.dtype)
    for i in range(count):
        missing = load_string(plan, plan.done + i, &string)
        if missing < 0:
            break
        take_print(prints, i, string.buf, string.size, string.size, SEED)
        if missing:
            prints.tails[i] = MISSING
    count = -1 if missing < 0 else number_step(plan, prints, count, <Compare>same_strings)
    NpyString_release_allocator(plan.allocator)
    return count


cdef inline int load_string(const Hashing* plan, Py_ssize_t i, String* string) noexcept nogil:
    string[0] = String(0, NULL)
    return NpyString_load(plan.allocator, <const Packed*>(plan.data + i * plan.width), string)


cdef bint same_strings(const Hashing* plan, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    cdef String first, second
    load_string(plan, i, &first)
    load_string(plan, j, &second)
    return first.size == second.size and same_bytes(first.buf, second.buf, first.size)


cdef int fill_with_objects(Hashing* plan) except -1:
    """As fill_table, but it keeps the GIL."""
    cdef Prints prints
    cdef Py_ssize_t count, done, i
    while plan.done < plan.count:
        count = min(STEP, plan.count - plan.done)
        for i in range(count):
            prints.heads[i], prints.tails[i] = hash(object_at(plan, plan.done + i)), HASHED
        done = number_step(plan, &prints, count, <Compare><void*>same_objects)
        if PyErr_Occurred() != NULL:
            return -1
        PyErr_CheckSignals()
        plan.done += done
        if done < count:
            break
    return 0


cdef inline object object_at(const Hashing* plan, Py_ssize_t i):
    cdef PyObject* label = (<PyObject**>plan.data)[i]
    return None if label == NULL else <object>label


cdef int same_objects(const Hashing* plan, Py_ssize_t i, Py_ssize_t j) except -1:
    """Those that equal nothing, like NaT, count as equal, or else each would lengthen one chain.

    After an error all do, so that the step ends without calling Python again.
    """
    if (<PyObject**>plan.data)[i] == (<PyObject**>plan.data)[j] or PyErr_Occurred() != NULL:
        return True
    first, second = object_at(plan, i), object_at(plan, j)
    return first == second or (first != first and second != second)
