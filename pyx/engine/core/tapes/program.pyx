# Reads a tape that Python has written.
cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree

from ....base.reducer cimport *
from ..arrays cimport known_type, type_of, type_of_number
from ..kernels cimport declarations, find_reducer
from .tape cimport (CALL, CAST, LOAD, MAX_ARGUMENTS, NO_NODE, PART, SCALAR, SELECT, SINK, STORE,
                    Sink, UfuncLoop)

import numpy

cnp.import_array()

cdef extern from *:
    """
    /* Not every NumPy declares this field for Cython. */
    #define nr_loop_types(ufunc) (((PyUFuncObject *)(ufunc))->types)
    """
    const char* loop_types "nr_loop_types"(cnp.ufunc ufunc)

cdef dict OPERATIONS = {
    "load": LOAD, "scalar": SCALAR, "cast": CAST, "call": CALL, "select": SELECT,
    "part": PART, "spread": PART, "reduce": SINK, "store": STORE,
}
cdef dict ARITIES = {
    "load": (0,), "scalar": (0,), "spread": (1,), "cast": (1,), "part": (1,), "store": (1,),
    "call": (1, 2, 3), "select": (3,), "reduce": (1, 2, 3, 4), "project": (1,),
}


@cython.final
cdef class Program:
    """A tape, ready to run. See ndreduce._core.tape for its instructions and registers."""

    def __cinit__(self, input_dtypes, instructions, registers, bint c_order=False):
        cdef Tape* tape = &self.tape
        operations = [given.operation for given in instructions]
        outputs = operations.count("project") + operations.count("store")
        sinks = operations.count("reduce")
        if len(input_dtypes) + max(outputs, sinks) >= MAX_OPERANDS:
            raise ValueError(f"one sweep takes at most {MAX_OPERANDS - 1} inputs and results")
        verify(input_dtypes, instructions, registers)
        tape.instructions = <Instruction*>PyMem_RawCalloc(len(instructions), sizeof(Instruction))
        if tape.instructions == NULL:
            raise MemoryError
        tape.one_each = True
        self.instructions, self.c_order, self.scalar_types = instructions, c_order, []
        tape.nodes = len(instructions)
        tape.inputs, tape.registers, tape.widest = len(input_dtypes), max(registers) + 1, 1
        for i, dtype in enumerate(input_dtypes):
            tape.input_types[i] = known_type(dtype)
        numbers = []
        for node, given in enumerate(instructions):
            if given.operation == "project":
                numbers.append(self.add_projection(given, numbers[given.arguments[0]]))
            else:
                numbers.append(self.add_instruction(node, given, registers[node]))
        tape.condenses, tape.plain = tape.sink_count > 0, tape.length == 1 + tape.sink_count
        for i in range(tape.sink_count):
            tape.one_each &= tape.sinks[i].output >= 0
            tape.condenses &= tape.sinks[i].condenses
            tape.plain &= tape.sinks[i].type == tape.input_types[0]

    def __dealloc__(self):
        PyMem_RawFree(self.tape.instructions)

    cdef int add_instruction(self, NodeId node, given, int register) except -1:
        cdef Tape* tape = &self.tape
        cdef Instruction* instruction = &tape.instructions[tape.length]
        tape.length += 1
        instruction.operation = OPERATIONS[given.operation]
        instruction.type = known_type(given.dtype)
        instruction.node, instruction.register = node, register
        for i in range(MAX_ARGUMENTS):
            instruction.arguments[i] = given.arguments[i] if i < len(given.arguments) else NO_NODE
        if instruction.operation != SCALAR:
            tape.widest = max(tape.widest, size_of(instruction.type))

        if instruction.operation in (LOAD, PART):
            instruction.number = given.detail or 0
        elif instruction.operation == SCALAR:
            instruction.number = len(self.scalar_types)
            self.scalar_types.append(instruction.type)
        elif instruction.operation == CALL:
            ufunc, instruction.number = given.detail
            find_loop(instruction, ufunc, [self.instructions[i].dtype for i in given.arguments])
            tape.widest = max(tape.widest, instruction.dropped_size)
        elif instruction.operation == STORE:
            instruction.number = self.add_output(
                Output(-1, -1, Projection(0, instruction.type, DIVIDED, 0)))
        elif instruction.operation == SINK:
            instruction.number = self.add_sink(instruction, given)
        return instruction.number

    cdef int add_sink(self, Instruction* instruction, given) except -1:
        cdef Tape* tape = &self.tape
        cdef Type type = instruction.type
        cdef Sink sink
        name, skipna, initial, parameter, planes = given.detail
        sink.reducer = find_reducer(name, parameter)
        dtypes = [self.instructions[i].dtype for i in given.arguments]
        if not among(type, REALS):
            raise TypeError("reducers take real numbers")
        types = [type_of(dtype) for dtype in dtypes]
        if (planes != sink.reducer.planes or type not in types[:planes]
                or types[planes:] not in ([], [BOOL])
                or (planes > 1 and not {FLOAT64, INT64, UINT64}.issuperset(types[:planes]))):
            raise TypeError(f"{name} cannot take {', '.join(map(str, dtypes))}")
        for i in range(planes):
            sink.reducer.types[i] = types[i]
            type = type if types[i] == FLOAT64 else types[i]
        sink.skipna = skipna and (planes > 1 or among(type, ALL_FLOATS))
        sink.condenses = among(type, sink.reducer.condensed_types) and len(dtypes) == planes
        sink.type = tile_type(type, sink.condenses)
        if not sink.condenses:
            sink.reducer.kernel = sink.reducer.uncondensed
        if planes > 1 and initial is not None:
            raise TypeError(f"{name} takes no initial value")
        sink.initial, sink.output = -1 if initial is None else initial, -1
        sink.first_field, tape.fields = tape.fields, tape.fields + sink.reducer.fields
        sink.reads_mask = among(sink.type, sink.reducer.masked_types) and not sink.skipna
        tape.sinks[tape.sink_count] = sink
        tape.sink_count += 1
        tape.blanked += ((planes, len(dtypes)) == (1, 2) and not sink.reads_mask
                         and among(sink.type, MACHINE_FLOATS))
        tape.widest = max(tape.widest, size_of(sink.type))
        self.indexed |= sink.reducer.position >= 0
        return tape.sink_count - 1

    cdef int add_projection(self, given, int sink) except -1:
        cdef Sink* source = &self.tape.sinks[sink]
        cdef Output output = output_for(self.instructions[given.arguments[0]].detail[0], sink,
                                        given.detail, given.dtype)
        self.tape.one_each &= source.output < 0 and source.initial < 0 and output.field < 0
        source.output = self.tape.output_count
        return self.add_output(output)

    cdef int add_output(self, Output output) noexcept:
        """Returns the number of its operand."""
        self.tape.outputs[self.tape.output_count] = output
        self.tape.output_count += 1
        return self.tape.inputs + self.tape.output_count - 1


cdef Type tile_type(Type type, bint condenses) noexcept:
    """The type in which a reducer is fastest, among those that hold the values exactly."""
    if type == FLOAT16:
        return FLOAT32
    if not among(type, NARROW_INTEGERS) or condenses:
        return type
    return FLOAT32 if size_of(type) <= 2 else FLOAT64


cdef Output output_for(str reducer, int sink, detail, dtype) except *:
    statistic, undefined = detail  # a name, or the number of a field of the state
    cdef Type type = known_type(dtype)
    if not among(type, REALS):
        raise TypeError("reducers give real numbers")
    if isinstance(statistic, str):
        number = declarations["reducers", reducer]["projections"].get(statistic)
        if number is None:
            raise ValueError(f"{reducer} has no {statistic!r} among its projections")
        return Output(sink, -1, Projection(number, type, undefined, 0))
    if not 0 <= statistic < find_reducer(reducer, 0).fields or type != FLOAT64:
        raise ValueError(f"the state has no such field: {statistic}")
    return Output(sink, statistic, Projection(0, type, DIVIDED, 0))


cdef int find_loop(Instruction* instruction, cnp.ufunc ufunc, list dtypes) except -1:
    """NumPy's own inner loop for arguments of these types."""
    cdef int loop, i
    cdef const char* numbers
    for loop in range(ufunc.ntypes if ufunc.nin == len(dtypes) and ufunc.nargs <= 4 else 0):
        numbers = loop_types(ufunc) + loop * ufunc.nargs
        found = [type_of_number(numbers[i]) for i in range(ufunc.nargs)]
        if (found[:ufunc.nin] == [type_of(dtype) for dtype in dtypes] and NO_TYPE not in found
                and found.pop(ufunc.nin + instruction.number) == instruction.type
                and ufunc.functions[loop] != NULL):
            instruction.loop = <UfuncLoop><void*>ufunc.functions[loop]
            instruction.loop_data = ufunc.data[loop] if ufunc.data != NULL else NULL
            instruction.dropped_size = size_of(found.pop()) if ufunc.nout == 2 else 0
            instruction.integer_power = ufunc is numpy.power and dtypes[0].kind == "i"
            return 0
    raise TypeError(f"{ufunc.__name__} has no loop for {', '.join(map(str, dtypes))}")


def verify(input_dtypes, instructions, registers):
    """The interpreter trusts its tape, so each one is checked when it is compiled."""
    if not instructions or len(registers) != len(instructions):
        raise ValueError("a tape needs instructions, and a register for each")
    for number, instruction in enumerate(instructions):
        in_register = instruction.operation not in ("scalar", "reduce", "project", "store")
        if not (len(instruction.arguments) in ARITIES.get(instruction.operation, ())
                and all([0 <= argument < number for argument in instruction.arguments])
                and (0 if in_register else -1) <= registers[number] < len(instructions)
                and fits(instruction, [instructions[i] for i in instruction.arguments],
                         input_dtypes)):
            raise ValueError(f"instruction {number} is malformed: {instruction}")


cdef bint fits(instruction, list arguments, input_dtypes) except -1:
    """Whether it goes with its arguments. Reducers and ufuncs are checked as they are found."""
    operation, _, dtype, detail = instruction
    sources = {argument.operation for argument in arguments}
    dtypes = [argument.dtype for argument in arguments]
    if operation == "project":
        return sources == {"reduce"}
    if sources & {"reduce", "project", "store"}:
        return False
    if dtype.kind == "V" and operation != "load":  # bfloat16
        return False
    if operation == "spread":
        return not detail and dtypes == [dtype]
    if operation != "call" and "scalar" in sources:
        return False
    if operation == "load":
        return 0 <= detail < len(input_dtypes) and input_dtypes[detail] == dtype
    if operation == "part":
        return detail in (0, 1) and dtypes[0].itemsize == 2 * dtype.itemsize
    if operation == "select":
        return dtypes == [bool, dtype, dtype]
    if operation == "store":
        return dtypes == [dtype]
    if operation == "call":
        return 0 <= detail[1] < detail[0].nout
    if operation == "reduce" and detail.initial is not None:
        return (0 <= detail.initial < len(input_dtypes)
                and input_dtypes[detail.initial].kind in "biuf")
    return True
