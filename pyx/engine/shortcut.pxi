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

cdef enum:
    FEW = 4 * BLOCK_ROWS  # values that are reduced without a sweep


@cython.final
cdef class Shortcut:
    """Wraps a reduction. It handles `a`, `axis`, `keepdims` and `ddof` itself, if `a` is plain.

    `prepare(dtype)` gives a Program with one result, or None; `report(dtype, faults)` warns.
    """

    cdef void* entry
    cdef dict __dict__
    cdef object __weakref__
    cdef object function, prepare, report
    cdef frozenset keywords
    cdef list programs  # by Type; False until prepared

    def __cinit__(self, function, frozenset keywords, prepare, report):
        self.function, self.keywords = function, keywords
        self.prepare, self.report = prepare, report
        self.programs = [False] * len(DTYPES)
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
        cdef int number = type_of(array.descr), faults = 0
        cdef Sweep sweep
        if (number < 0 or array.ndim == 0 or type(keepdims) is not bool or type(ddof) is not int
                or cnp.PyArray_SIZE(array) == 0):
            return None
        if self.programs[number] is False:
            self.programs[number] = self.prepare(DTYPES[number])
        cdef Program program = <Program>self.programs[number]
        if program is None or (program.indexed and type(axis) is tuple):
            return None
        sweep.ddof[0] = <double>ddof if ddof else 0
        result = None
        if axis is None and keepdims is False:
            result = reduce_few(&program.tape, array, sweep.ddof[0], &faults)
        if result is None:
            result = program.sweep(&sweep, (array,), axis, keepdims, None)[0]
            faults = sweep.faults[0]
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


cdef object reduce_few(const Tape* tape, cnp.ndarray array, double ddof, int* faults):
    """A few floats in C order, as one tile that is filled out with gaps. None for all else."""
    cdef Py_ssize_t count = cnp.PyArray_SIZE(array), rows = (count + LANES - 1) // LANES, i
    cdef const Sink* sink = &tape.sinks[0]
    cdef const Output* output = &tape.outputs[0]
    if (count > FEW or tape.length != 2 or tape.input_types[0] < FLOAT32
            or not cnp.PyArray_IS_C_CONTIGUOUS(array) or cnp.PyArray_ISBYTESWAPPED(array)):
        return None
    cdef double[FEW + LANES] values
    cdef double[MAX_FIELDS * 2 * LANES] fields
    cdef double[2] buffer
    cdef double result
    cdef float single
    cdef bint spoiled = False
    cdef FloatMode mode
    enter_default_mode(&mode)
    if tape.input_types[0] == FLOAT64:
        memcpy(values, array.data, count * sizeof(double))
    else:
        for i in range(count):
            memcpy(&single, array.data + i * sizeof(float), sizeof(float))
            values[i] = single
    for i in range(0 if sink.skipna else count):
        spoiled |= values[i] != values[i]
    for i in range(LANES):
        values[count + i] = NAN

    cdef States states = States(&fields[0], 2 * LANES)
    cdef Patch patch = Patch(<char*>&result, 1, 1, 0, 0)
    cdef Tile tile = Tile(<char*>values, LANES * 8, rows, LANES, FLOAT64, True, NULL, 0, 0, LANES)
    if not spoiled:
        reduce_plainly(sink.reducer, states, tile, True)
        unfold(sink.reducer, states, 1, LANES, 1)
        faults[0] = write_output(sink.reducer, states, output, ddof, &patch, buffer)
    restore_mode(&mode)
    return None if spoiled else make_scalar(&result, DTYPES[output.type], NULL)
