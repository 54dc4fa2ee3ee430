# On small arrays Python would be nearly all of a call's time. So the first call with some options
# and layouts is recorded, and later ones go straight to its launches.
#
# A call is prepared only if Python did no more than plan it: its launches read all its arrays and
# nothing else, and wrote all its results and nothing else. Faults that a launch leaves to Python
# send the call back there.
cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF

from ....base.kernel cimport *
from .forms cimport Form
from .keys cimport Key, read_key
from .launches cimport Launch, Recording, open_recording, put

import types

from .forms import is_dense

cdef extern from *:
    """
    /* Cython has no way to declare this protocol, which spares a tuple and a dict in each call. */
    static void nr_allow_vectorcall(PyObject *instance, void **entry) {
        Py_TYPE(instance)->tp_vectorcall_offset = (char *)entry - (char *)instance;
        Py_TYPE(instance)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    }
    """
    void allow_vectorcall "nr_allow_vectorcall"(object instance, void** entry)
    Py_ssize_t PyVectorcall_NARGS(size_t flagged_count)
    object PyVectorcall_Call(object function, tuple args, dict options)
    object PyObject_Vectorcall(object function, PyObject** args, size_t count, PyObject* names)

cnp.import_array()

cdef enum:
    MOST_RESULTS = 16
    MOST_BYTES = 1 << 23  # that all the prepared calls keep. Then they are forgotten
    CALL_BYTES = 1 << 11  # about what one keeps beside its launches

cdef dict calls = {}  # by the function and the key
cdef Py_ssize_t kept_bytes = 0


def forget_calls():
    global kept_bytes
    for call in list(calls.values()):
        (<Call>call).forget()
    kept_bytes = 0


@cython.final
cdef class Call:
    """One that is prepared, or with no launches one that cannot be."""

    cdef object function
    cdef bytes key
    cdef bint forgotten
    cdef list named  # what the key has the addresses of
    cdef list launches
    cdef Py_ssize_t count  # of the results
    cdef list forms  # of each, or None if a launch makes it
    cdef bint[MOST_RESULTS] is_scalar
    cdef type packing  # of the results, or None for one alone
    cdef bint takes_any_shape

    cdef int forget(self) except -1:
        self.forgotten = True
        calls.pop((self.function, self.key), None)
        return 0

    cdef inline bint suits(self, const Key* key) noexcept:
        cdef Py_ssize_t length = key.shapeless if self.takes_any_shape else key.length, i
        cdef const int64_t* words = <int64_t*><char*>self.key
        cdef int64_t differ = 8 * length ^ len(self.key)
        for i in range(0 if differ else length):
            differ |= words[i] ^ key.words[i]
        return not (differ or self.forgotten)

    cdef inline object run(self, PyObject** arguments):
        """None after a fault."""
        cdef PyObject* results[MOST_RESULTS]
        cdef Py_ssize_t i
        for i in range(self.count):
            results[i] = NULL
        try:
            for i in range(self.count):
                if self.forms[i] is not None:
                    put(results, i, (<Form>self.forms[i]).array(NULL))
            for i in range(len(self.launches)):
                if (<Launch>self.launches[i]).run(arguments, results):
                    return None
            for i in range(self.count):
                if self.is_scalar[i]:
                    put(results, i, cnp.PyArray_ToScalar((<cnp.ndarray>results[i]).data,
                                                         <cnp.ndarray>results[i]))
            if self.packing is None:
                return <object>results[0]
            found = [<object>results[i] for i in range(self.count)]
            return found if self.packing is list else tuple.__new__(self.packing, found)
        finally:
            for i in range(self.count):
                Py_XDECREF(results[i])

    cdef int bind(self, Recording recording, list arguments, result) except -1:
        """Takes the launches, if they are all that there was to the call."""
        self.packing = type(result) if isinstance(result, (list, tuple)) else None
        given = [result] if self.packing is None else [*result]
        views = {id(scalar): view for scalar, view in recording.picked}
        results = [views.get(id(each), each) for each in given]
        recording.arguments, recording.unread = arguments, set(range(len(arguments)))
        recording.results = results
        recording.unwritten = [each.nbytes if is_dense(each) else -1 for each in results]
        cdef Launch launch
        for launch in recording.launches:
            launch.bind(recording)
        if (recording.refused or recording.unread or any(recording.unwritten)
                or len(results) > MOST_RESULTS):
            return 0
        self.forms = [None if recording.unwritten[i] is None else Form(each)
                      for i, each in enumerate(results)]
        for i, each in enumerate(results):
            self.is_scalar[i] = each is not given[i]
        self.launches, self.count = recording.launches, len(results)
        self.takes_any_shape = len(arguments) == len(self.launches) == 1 and launch.takes_any_shape
        return 0


@cython.final
cdef class Prepared:
    """Wraps a function whose results depend only on its arguments; see keys.pxd for `constants`."""

    cdef void* entry
    cdef dict __dict__
    cdef object __weakref__
    cdef object function
    cdef tuple constants
    cdef Call last

    def __cinit__(self, function, tuple constants not None):
        self.function, self.constants = function, constants
        self.entry = <void*>call_prepared
        allow_vectorcall(self, &self.entry)

    def __repr__(self):
        return repr(self.function)

    def __reduce__(self):
        return self.__qualname__

    def __get__(self, instance, owner):
        return self if instance is None else types.MethodType(self, instance)

    def __call__(self, *args, **options):
        return PyVectorcall_Call(self, args, options)

    cdef inline Call find(self, const Key* key):
        cdef Call call
        with cython.critical_section(self):
            call = self.last
        if call is not None and call.suits(key):
            return call
        call = (calls.get((self, (<char*>key.words)[:8 * key.length]))
                or calls.get((self, (<char*>key.words)[:8 * key.shapeless])))
        with cython.critical_section(self):
            self.last = call
        return call

    cdef object prepare(self, PyObject** args, size_t flagged_count, PyObject* names):
        """Makes the call, and keeps what can be run again."""
        global kept_bytes
        cdef Call call = Call.__new__(Call)
        cdef Recording recording = Recording.__new__(Recording)
        cdef Key key
        call.function, call.named = self, []
        has_key = read_key(&key, args, PyVectorcall_NARGS(flagged_count), names, self.constants,
                           call.named)
        arguments = [<object>key.arrays[i] for i in range(key.count)]
        result = recording.of_call(self.function, args, flagged_count, names)
        if recording.faulted or not has_key or len({*map(address_of, arguments)}) < key.count:
            return result  # another call may do better
        call.bind(recording, arguments, result)
        call.key = (<char*>key.words)[:8 * (key.shapeless if call.takes_any_shape else key.length)]
        if kept_bytes > MOST_BYTES:
            forget_calls()
        kept_bytes += CALL_BYTES + sum([(<Launch>each).size for each in call.launches or ()])
        calls[self, call.key] = call
        return result


cdef object address_of(array):
    return <uintptr_t>(<cnp.ndarray>array).data


cdef object call_prepared(Prepared self, PyObject** args, size_t flagged_count, PyObject* names):
    cdef Key key
    if (not read_key(&key, args, PyVectorcall_NARGS(flagged_count), names, self.constants, None)
            or open_recording() is not None):
        return PyObject_Vectorcall(self.function, args, flagged_count, names)
    cdef Call call = self.find(&key)
    if call is None:
        return self.prepare(args, flagged_count, names)
    if call.launches is not None:
        result = call.run(key.arrays)
        if result is not None:
            return result
        call.forget()  # so that values which always have faults are not read twice each time
    return PyObject_Vectorcall(self.function, args, flagged_count, names)
