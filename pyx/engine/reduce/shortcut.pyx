# The commonest calls go from the public function straight to a Program, with no Python between.
cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject

from ...base.kernel cimport *
from ..core.arrays cimport LAST_NUMBER, dtype_of, type_of_number
from ..core.jobs.threads cimport TASK_VALUES
from ..core.tapes.program cimport Program
from ..core.tapes.tape cimport Tape
from .calls cimport borrow_sweep, give_back, sweep_arrays
from .few cimport reduce_few
from .sweep cimport Sweep

import types

from ..core.jobs.threads import DefaultMode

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
    object make_scalar "PyArray_Scalar"(void* value, cnp.dtype dtype, void* base)

cnp.import_array()


@cython.final
cdef class Prepared:
    """A reduction of one dtype."""

    cdef Program program
    cdef object dtype, finish, result

    def __cinit__(self, dtype, Program program, finish):
        self.dtype, self.program, self.finish = dtype, program, finish
        if program is not None:
            self.result = dtype_of(program.tape.outputs[0].projection.type)

    cdef inline object run(self, Sweep* sweep, cnp.ndarray array, axis, keepdims, double parameter,
                           int* faults):
        cdef const Tape* tape = &self.program.tape
        cdef double scalar
        cdef int i
        if axis is None and keepdims is False:  # then a few values need no array for their result
            faults[0] = reduce_few(tape, array, parameter, <char*>&scalar, &sweep.workspace)
            if faults[0] >= 0:
                return make_scalar(&scalar, <cnp.dtype>self.result, NULL)
        for i in range(tape.output_count):
            sweep.parameters[i] = parameter
        results, faults[0] = sweep_arrays(sweep, self.program, (array,), axis, keepdims, None), 0
        for i in range(tape.output_count):
            faults[0] |= sweep.faults[i]
        if self.finish is None:
            return results[0]
        with DefaultMode():
            return self.finish(*results)


@cython.final
cdef class Shortcut:
    """Wraps a reduction. It handles `a`, `axis`, `keepdims` and `ddof` itself, if `a` is plain.

    `prepare(dtype)` gives a Program, or None, and what makes one result of several, or None.
    `report(dtype, faults)` warns.
    """

    cdef void* entry
    cdef dict __dict__
    cdef object __weakref__
    cdef object function, prepare, report
    cdef frozenset keywords
    cdef list prepared  # by the dtype's number; None at first

    def __cinit__(self, function, frozenset keywords, prepare, report):
        self.function, self.keywords = function, keywords
        self.prepare, self.report = prepare, report
        self.prepared = [None] * (LAST_NUMBER + 1)
        self.entry = <void*>call_shortcut
        allow_vectorcall(self, &self.entry)

    def __repr__(self):
        return repr(self.function)

    def __reduce__(self):
        return self.__qualname__

    def __get__(self, instance, owner):
        return self if instance is None else types.MethodType(self, instance)

    def __call__(self, *args, **options):
        return PyVectorcall_Call(self, args, options)

    cdef inline Prepared prepared_for(self, Type given, int number):
        with cython.critical_section(self):
            if self.prepared[number] is None:
                self.prepared[number] = Prepared(dtype_of(given), *self.prepare(dtype_of(given)))
            return <Prepared>self.prepared[number]

    cdef object run(self, cnp.ndarray array, axis, keepdims, ddof):
        """None if this is a call for the function."""
        cdef Type given = type_of_number(array.descr.type_num)
        cdef int faults = 0
        if (given == NO_TYPE or array.ndim == 0 or type(keepdims) is not bool
                or type(ddof) is not int or cnp.PyArray_SIZE(array) == 0):
            return None
        cdef Prepared prepared = self.prepared_for(given, array.descr.type_num)
        if (prepared.program is None or (prepared.program.indexed and type(axis) is tuple)
                or (prepared.finish is not None and cnp.PyArray_SIZE(array) > TASK_VALUES)):
            return None
        cdef double parameter = <double>ddof if ddof else 0
        cdef Sweep* sweep = borrow_sweep()
        try:
            result = prepared.run(sweep, array, axis, keepdims, parameter, &faults)
        finally:
            give_back(sweep)
        if unlikely(faults):
            self.report(prepared.dtype, faults)
        return result


cdef object call_shortcut(Shortcut self, PyObject** args, size_t flagged_count, PyObject* names):
    cdef Py_ssize_t count = PyVectorcall_NARGS(flagged_count), i
    cdef bint plain = 0 < count <= 2 and type(<object>args[0]) is cnp.ndarray
    axis, keepdims, ddof = <object>args[1] if count == 2 else None, False, 0
    for i in range(0 if names == NULL else len(<tuple>names)):
        name, value = (<tuple>names)[i], <object>args[count + i]
        if name not in self.keywords or (name == "axis" and count == 2):
            plain = False
        elif name == "axis":
            axis = value
        elif name == "ddof":
            ddof = value
        else:
            keepdims = value
    result = self.run(<cnp.ndarray>args[0], axis, keepdims, ddof) if plain else None
    if result is None:
        return PyObject_Vectorcall(self.function, args, flagged_count, names)
    return result
