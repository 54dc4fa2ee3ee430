# A sweep as Python calls it: broadcasting, axes, and the arrays for the results.
cimport numpy as cnp
from cpython.mem cimport PyMem_RawFree

from ...base.kernel cimport *
from ...base.machine cimport exchange
from ..core.arrays cimport dtype_of, read_axes, read_scalars, type_of
from ..core.scratch cimport allocate
from ..core.tapes.tape cimport Output
from .few cimport reduce_few
from .layouts.layout cimport Operands
from .sweep cimport run_sweep

cnp.import_array()

cdef void* spare = NULL  # a Sweep is too large for a stack, and for a tiny call to allocate


cdef Sweep* borrow_sweep() except NULL:
    cdef void* found = exchange(&spare, NULL)
    return <Sweep*>(allocate(sizeof(Sweep)) if found == NULL else found)


cdef void give_back(Sweep* sweep) noexcept:
    cdef void* other = exchange(&spare, sweep)
    if other != NULL:
        PyMem_RawFree(other)


def sweep(Program program not None, tuple arrays not None, axis=None, bint keepdims=False,
          parameter=0, tuple out=None, tuple scalars not None=()):
    """Sweep the arrays. Returns the results, a byte of faults for each, and the tape's faults.

    `parameter` is a number, or a list with one for each result. Arrays offered in `out` must not
    overlap the inputs; each is used if it has the result's layout and dtype. Other results
    with no dimensions are scalars.
    """
    cdef int count = program.tape.output_count, i
    if (type(parameter) is list and len(parameter) != count) or (out and len(out) != count):
        raise ValueError(f"the program has {count} results")
    cdef Sweep* sweep = borrow_sweep()
    try:
        for i in range(count):
            sweep.parameters[i] = parameter[i] if type(parameter) is list else parameter
        sweep.scalars = read_scalars(scalars, program.scalar_types)
        results = sweep_arrays(sweep, program, arrays, axis, keepdims, out or None)
        return results, sweep.faults[:count], sweep.tape_faults
    finally:
        give_back(sweep)


cdef list sweep_arrays(Sweep* sweep, Program program, tuple arrays, axis, bint keepdims, tuple out):
    """Needs the sweep's parameters and scalars."""
    cdef int[MAX_AXES] order
    cdef const Output* output
    cdef double outputs = 1
    cdef int faults = -1
    cdef int i
    sweep.tape, sweep.tape_faults = &program.tape, 0
    read_inputs(sweep, arrays)
    read_axes(sweep.operands.reduced, sweep.operands.ndim, axis)
    memory_order(order, &sweep.operands)
    cdef list results = []
    for i in range(program.tape.output_count):
        output = &program.tape.outputs[i]
        sweep.faults[i] = 0
        results.append(attach_output(
            &sweep.operands, program.tape.inputs + i, output.projection.type,
            NULL if program.c_order else &order[0], output.sink < 0, keepdims,
            None if out is None else out[i]))
    sweep.operands.addresses[sweep.operands.count - 1] = 0
    if program.indexed:
        number_positions(&sweep.operands)
    for i in range(sweep.operands.ndim):
        outputs *= 1 if sweep.operands.reduced[i] else sweep.operands.shape[i]
    if outputs == 1 and program.tape.inputs == 1:
        faults = reduce_few(&program.tape, <cnp.ndarray>arrays[0], sweep.parameters[0],
                            <char*>sweep.operands.addresses[1], &sweep.workspace)
    if faults >= 0:
        sweep.faults[0] = faults
    elif outputs:
        run_sweep(sweep)
    for i in range(program.tape.output_count):
        if (<cnp.ndarray>results[i]).ndim == 0 and (out is None or results[i] is not out[i]):
            results[i] = cnp.PyArray_ToScalar((<cnp.ndarray>results[i]).data, results[i])
    return results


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
    for i in range(operands.inputs):
        array = <cnp.ndarray?>arrays[i]
        operands.ndim = max(operands.ndim, array.ndim)
    for axis in range(operands.ndim):
        operands.shape[axis] = 1
        for i in range(operands.count):
            operands.strides[axis * operands.count + i] = 0
    for i in range(operands.inputs):
        array = <cnp.ndarray>arrays[i]
        if unlikely(type_of(array.descr) != sweep.tape.input_types[i]):
            raise TypeError(f"input {i} is {array.dtype}, which its plan does not take")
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

    for i in range(operands.ndim):
        axis = places[operands.ndim - 1 - i if order == NULL else order[i]]
        if axis >= 0:
            strides[axis] = stride
            stride *= shape[axis]
    cdef cnp.ndarray array
    if offered is not None and suits(<cnp.ndarray?>offered, type, ndim, shape, strides):
        array = offered
    else:
        array = cnp.PyArray_New(cnp.ndarray, ndim, shape, dtype_of(type).type_num,
                                strides if stride else NULL, NULL, 0, 0, None)
    operands.addresses[operand] = <Py_ssize_t>array.data
    for axis in range(operands.ndim):
        if full or not operands.reduced[axis]:
            operands.strides[axis * operands.count + operand] = array.strides[places[axis]]
    return array


cdef bint suits(cnp.ndarray array, Type type, int ndim, cnp.npy_intp* shape,
                const cnp.npy_intp* strides) noexcept:
    """Other strides would keep axes from merging, and other tiles can give other last bits."""
    cdef int long_axes = 0, moved = 0, axis
    if not (type_of(array.descr) == type and cnp.PyArray_ISBEHAVED(array) and array.ndim == ndim
            and cnp.PyArray_CompareLists(array.shape, shape, ndim)):
        return False
    for axis in range(ndim):
        long_axes += shape[axis] > 1
        moved += shape[axis] > 1 and array.strides[axis] != strides[axis]
    return long_axes < 2 or moved == 0
