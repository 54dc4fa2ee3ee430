# The commonest calls go from the public function straight to a Program, with no Python between.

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
    cdef list prepared  # by Type; None at first

    def __cinit__(self, function, frozenset keywords, prepare, report):
        self.function, self.keywords = function, keywords
        self.prepare, self.report = prepare, report
        self.prepared = [None] * len(DTYPES)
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

    cdef object run(self, cnp.ndarray array, axis, keepdims, ddof):
        """None if this is a call for the function."""
        cdef int number = type_of(array.descr), faults = -1, i
        cdef double scalar
        cdef Sweep sweep
        if (number < 0 or array.ndim == 0 or type(keepdims) is not bool or type(ddof) is not int
                or cnp.PyArray_SIZE(array) == 0):
            return None
        if self.prepared[number] is None:
            self.prepared[number] = self.prepare(DTYPES[number])
        cdef Program program = <Program>(<tuple>self.prepared[number])[0]
        finish = (<tuple>self.prepared[number])[1]
        if program is None or (program.indexed and type(axis) is tuple):
            return None
        for i in range(program.tape.output_count):
            sweep.ddof[i] = <double>ddof if ddof else 0
        if axis is None and keepdims is False:  # then a few values need no array for their result
            faults = reduce_few(&program.tape, array, sweep.ddof[0], <char*>&scalar)
        if faults >= 0:
            result = make_scalar(&scalar, DTYPES[program.tape.outputs[0].type], NULL)
        else:
            results, faults = program.sweep(&sweep, (array,), axis, keepdims, None), 0
            for i in range(program.tape.output_count):
                faults |= sweep.faults[i]
            if finish is None:
                result = results[0]
            else:
                with DefaultMode():
                    result = finish(*results)
        if unlikely(faults):
            self.report(DTYPES[number], faults)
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
