# All that Python may decide by in a call on plain arrays, as words: its options, and the dtypes and
# layouts of its arrays.
cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport Py_TYPE, PyObject
from cpython.sequence cimport PySequence_Fast_GET_SIZE, PySequence_Fast_ITEMS
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH

from ....base.kernel cimport *
from ..arrays cimport type_of_number
from ..tapes.tape cimport MAX_INPUTS

cdef extern from *:
    bint is_ascii "PyUnicode_IS_ASCII"(object text)
    PyObject* metadata_of "PyDataType_METADATA"(cnp.dtype dtype)

cdef enum:
    MOST_WORDS = 128
    LARGEST_ARRAY = 1 << 24  # bytes. Python is next to nothing of a larger one's time

cdef struct Key:
    Py_ssize_t length, count  # of the words, and of the arrays
    Py_ssize_t shapeless  # the words that come before the layouts
    PyObject* arrays[MAX_INPUTS]
    int64_t[MOST_WORDS] words


cdef inline bint read_key(Key* key, PyObject** args, Py_ssize_t count, PyObject* names,
                          tuple constants, list named) except -1:
    """Whether the call has a key. Instances of `constants` never change, and are named by their
    addresses, as types are. Those objects are added to `named`, unless it is None. Any other
    object needs a method `_as_key`, which gives the fields that it keeps."""
    cdef Py_ssize_t i
    key.length = key.count = 0
    if names != NULL:
        count += len(<tuple>names)
        if not (add_words(key, NULL, -1) and add_items(key, <tuple>names, constants, named)):
            return False
    for i in range(count):
        if not (add_array(key, <cnp.ndarray>args[i]) if type(<object>args[i]) is cnp.ndarray
                else add_value(key, <object>args[i], constants, named)):
            return False
    key.shapeless = key.length
    for i in range(key.count):
        if not add_layout(key, <cnp.ndarray>key.arrays[i]):
            return False
    return key.count > 0


cdef inline bint add_words(Key* key, const void* kind, int64_t value) noexcept:
    if key.length + 2 > MOST_WORDS:
        return False
    key.words[key.length], key.words[key.length + 1] = <uintptr_t>kind, value
    key.length += 2
    return True


cdef inline bint add_array(Key* key, cnp.ndarray array) noexcept:
    cdef int number = cnp.PyArray_TYPE(array)
    if (type_of_number(number) == NO_TYPE or metadata_of(array.descr) != NULL or array.ndim == 0
            or key.count == MAX_INPUTS):
        return False
    key.arrays[key.count] = <PyObject*>array
    key.count += 1
    return add_words(key, NULL, (number << 16 | array.ndim << 8 | cnp.PyArray_ISALIGNED(array) << 1
                                 | cnp.PyArray_ISBYTESWAPPED(array)))


cdef inline bint add_layout(Key* key, cnp.ndarray array) noexcept:
    cdef Py_ssize_t size = cnp.PyArray_ITEMSIZE(array), axis
    for axis in range(array.ndim):
        size *= array.shape[axis]
        if not add_words(key, <void*>array.shape[axis], array.strides[axis]):
            return False
    return 0 < size <= LARGEST_ARRAY


cdef inline bint add_value(Key* key, value, tuple constants, list named) except -1:
    """With its type, since 1, 1.0 and True are equal but need not give the same."""
    cdef type kind = type(value)
    cdef int64_t bits = 0
    cdef double real
    cdef int overflow = 0
    if value is None or kind is bool:
        return add_words(key, <void*>value, 0)
    if kind is int:
        bits = PyLong_AsLongLongAndOverflow(value, &overflow)
        return not overflow and add_words(key, <void*>kind, bits)
    if kind is float:
        real = value
        memcpy(&bits, &real, sizeof(bits))
        return add_words(key, <void*>kind, bits)
    if kind is str:
        return add_text(key, value)
    if kind is cnp.ndarray:
        return add_array(key, value)
    if named is not None:
        named.append(kind)
    if isinstance(value, tuple):
        return add_items(key, value, constants, named)
    if kind is list:
        return add_words(key, <void*>kind, 0) and add_items(key, tuple(value), constants, named)
    if isinstance(value, (cnp.integer, cnp.floating)) and value.itemsize <= sizeof(bits):
        cnp.PyArray_ScalarAsCtype(value, &bits)
        return value.dtype.kind != "m" and add_words(key, <void*>kind, bits)
    if not isinstance(value, constants):
        return hasattr(kind, "_as_key") and add_value(key, value._as_key(), constants, named)
    if named is not None:
        named.append(value)
    return add_words(key, <void*>value, 0)


cdef inline bint add_items(Key* key, items, tuple constants, list named) except -1:
    cdef Py_ssize_t count = PySequence_Fast_GET_SIZE(items), i
    if count > MOST_WORDS or not add_words(key, Py_TYPE(items), count):
        return False
    for i in range(count):
        if not add_value(key, <object>PySequence_Fast_ITEMS(items)[i], constants, named):
            return False
    return True


cdef inline bint add_text(Key* key, text) noexcept:
    cdef Py_ssize_t length = PyUnicode_GET_LENGTH(text), words = length // 8 + 1
    if not (is_ascii(text) and add_words(key, <void*>str, length)
            and key.length + words <= MOST_WORDS):
        return False
    key.words[key.length + words - 1] = 0
    memcpy(&key.words[key.length], PyUnicode_DATA(text), length)
    key.length += words
    return True
