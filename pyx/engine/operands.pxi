cdef int read_inputs(Sweep* sweep, tuple arrays) except -1:
    """Broadcast the inputs against one another."""
    cdef Operands* operands = &sweep.operands
    cdef cnp.ndarray array
    cdef int i, axis, missing
    cdef Py_ssize_t length
    if unlikely(len(arrays) != sweep.tape.inputs):
        raise TypeError(f"expected {sweep.tape.inputs} arrays")
    operands.inputs = sweep.tape.inputs
    operands.count = operands.inputs + sweep.tape.output_count + 1
    operands.ndim = 0
    for array in arrays:
        operands.ndim = max(operands.ndim, array.ndim)
    for axis in range(operands.ndim):
        operands.shape[axis] = 1
        for i in range(operands.count):
            operands.strides[axis * operands.count + i] = 0
    for i in range(operands.inputs):
        array = <cnp.ndarray>arrays[i]
        if unlikely(type_of(array.descr) != <int>sweep.tape.input_types[i]):
            raise TypeError(f"expected {DTYPES[sweep.tape.input_types[i]]}, not {array.dtype}")
        operands.addresses[i] = <Py_ssize_t>array.data
        sweep.swapped[i] = cnp.PyArray_ISBYTESWAPPED(array)
        sweep.aligned[i] = cnp.PyArray_ISALIGNED(array)
        missing = operands.ndim - array.ndim
        for axis in range(missing, operands.ndim):
            length = array.shape[axis - missing]
            if length == 1:
                continue
            if unlikely(operands.shape[axis] != 1 and operands.shape[axis] != length):
                raise ValueError("operands could not be broadcast together")
            operands.shape[axis] = length
            operands.strides[axis * operands.count + i] = array.strides[axis - missing]
    return 0


cdef ArrayObject** read_scalars(tuple scalars, list types) except NULL:
    cdef cnp.ndarray scalar
    cdef Py_ssize_t i
    if unlikely(len(scalars) != len(types)):
        raise TypeError(f"expected {len(types)} scalars")
    for i in range(len(types)):
        scalar = <cnp.ndarray?>scalars[i]
        if unlikely(type_of(scalar.descr) != types[i] or scalar.ndim
                    or not cnp.PyArray_ISBEHAVED_RO(scalar)):
            raise TypeError(f"expected an aligned scalar of {DTYPES[types[i]]}")
    return <ArrayObject**>PySequence_Fast_ITEMS(scalars)


cdef int read_axes(bint* reduced, int ndim, object axes) except -1:
    """Mark the reduced axes, by the rules of a ufunc's `reduce`."""
    cdef int axis
    for axis in range(ndim):
        reduced[axis] = axes is None
    if axes is None:
        return 0
    if not isinstance(axes, tuple):
        if ndim or axis_number(axes) not in (0, -1):
            reduced[checked_axis(axes, ndim)] = True
        return 0
    for item in axes:
        axis = checked_axis(item, ndim)
        if unlikely(reduced[axis]):
            raise ValueError("duplicate value in 'axis'")
        reduced[axis] = True
    return 0


cdef object axis_number(object axis):
    if type(axis) is int:
        return axis
    if isinstance(axis, (bool, numpy.bool)):
        raise TypeError("an integer is required")
    return operator.index(axis)


cdef int checked_axis(object axis, int ndim) except -1:
    cdef Py_ssize_t number = axis_number(axis)
    if unlikely(not -ndim <= number < ndim):
        raise numpy.exceptions.AxisError(number, ndim)
    return <int>(number + ndim if number < 0 else number)


def reduced_axes(axes, int ndim):
    """The axes that an `axis` argument names, in order."""
    cdef bint[MAX_AXES] reduced
    read_axes(reduced, min(ndim, MAX_AXES), axes)
    return tuple([axis for axis in range(ndim) if reduced[axis]])


cdef void number_positions(Operands* operands) noexcept:
    """Give the last operand the strides of a position along the reduced axes."""
    cdef Py_ssize_t stride = 1
    cdef int axis
    for axis in range(operands.ndim - 1, -1, -1):
        if operands.reduced[axis]:
            operands.strides[(axis + 1) * operands.count - 1] = stride
            stride *= operands.shape[axis]


cdef void memory_order(int* order, const Operands* operands) noexcept:
    """The axes from the inputs' innermost to their outermost, as NumPy's iterator sorts them."""
    cdef int done, axis, at, before, i, verdict
    cdef Py_ssize_t mine, theirs
    for done in range(operands.ndim):
        axis, at = operands.ndim - 1 - done, done
        for before in range(done - 1, -1, -1):
            verdict = 0  # stays 0 where a zero stride leaves it open; C order wins a conflict
            for i in range(operands.inputs):
                mine = llabs(operands.strides[axis * operands.count + i])
                theirs = llabs(operands.strides[order[before] * operands.count + i])
                if mine and theirs:
                    verdict = -1 if theirs <= mine else verdict or 1
            if verdict < 0:
                break
            if verdict:
                at = before
        for i in range(done, at, -1):
            order[i] = order[i - 1]
        order[at] = axis


cdef cnp.ndarray attach_output(Operands* operands, int operand, Type type, const int* order,
                               bint full, bint keepdims, object offered):
    """The array for an output: the one offered if it suits, or else a new one."""
    cdef cnp.npy_intp[MAX_AXES] shape, strides
    cdef int[MAX_AXES] places
    cdef Py_ssize_t stride = size_of(type)
    cdef int ndim = 0, axis, i
    for axis in range(operands.ndim):
        places[axis] = -1
        if full or keepdims or not operands.reduced[axis]:
            shape[ndim] = operands.shape[axis] if full or not operands.reduced[axis] else 1
            places[axis] = ndim
            ndim += 1

    cdef cnp.ndarray array
    if offered is not None and suits(offered, type, ndim, shape):
        array = offered
    else:
        for i in range(operands.ndim):
            axis = places[operands.ndim - 1 - i if order == NULL else order[i]]
            if axis >= 0:
                strides[axis] = stride
                stride *= shape[axis]
        array = cnp.PyArray_New(cnp.ndarray, ndim, shape, (<cnp.dtype>DTYPES[type]).type_num,
                                strides if stride else NULL, NULL, 0, 0, None)
    operands.addresses[operand] = <Py_ssize_t>array.data
    for axis in range(operands.ndim):
        if full or not operands.reduced[axis]:
            operands.strides[axis * operands.count + operand] = array.strides[places[axis]]
    return array


cdef bint suits(cnp.ndarray array, Type type, int ndim, cnp.npy_intp* shape) noexcept:
    return (type_of(array.descr) == <int>type and cnp.PyArray_ISBEHAVED(array)
            and array.ndim == ndim and cnp.PyArray_CompareLists(array.shape, shape, ndim))
