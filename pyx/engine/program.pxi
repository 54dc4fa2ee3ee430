cdef dict OPERATIONS = {
    "load": LOAD, "scalar": SCALAR, "cast": CAST, "call": CALL, "select": SELECT,
    "part": PART, "spread": PART, "reduce": SINK, "store": STORE,
}


@cython.final
cdef class Program:
    """A tape, ready to run. See ndreduce._tape for the steps and their registers."""

    cdef Tape tape
    cdef bint indexed
    cdef bint c_order
    cdef object steps  # keeps the ufuncs alive
    cdef list scalar_types

    def __cinit__(self, input_dtypes, steps, registers, bint c_order=False):
        cdef Tape* tape = &self.tape
        outputs = sum([step.operation in ("project", "store") for step in steps])
        sinks = sum([step.operation == "reduce" for step in steps])
        if len(input_dtypes) + max(outputs, sinks) >= MAX_OPERANDS:
            raise ValueError(f"one sweep takes at most {MAX_OPERANDS - 1} inputs and results")
        tape.instructions = <Instruction*>PyMem_RawCalloc(len(steps), sizeof(Instruction))
        if tape.instructions == NULL:
            raise MemoryError
        tape.one_each = True
        self.steps, self.c_order, self.scalar_types, tape.nodes = steps, c_order, [], len(steps)
        tape.inputs, tape.registers, tape.widest = len(input_dtypes), max(registers) + 1, 1
        for i, dtype in enumerate(input_dtypes):
            tape.input_types[i] = known_type(dtype)
        numbers = []
        for node, step in enumerate(steps):
            if step.operation == "project":
                numbers.append(self.add_projection(step, numbers[step.arguments[0]]))
            else:
                numbers.append(self.add_instruction(node, step, registers[node]))
        tape.condenses, tape.plain = tape.sink_count > 0, tape.length == 1 + tape.sink_count
        for i in range(tape.sink_count):
            tape.one_each &= tape.sinks[i].output >= 0
            tape.condenses &= tape.sinks[i].condenses
            tape.plain &= tape.sinks[i].type == tape.input_types[0]

    def __dealloc__(self):
        PyMem_RawFree(self.tape.instructions)

    cdef int add_instruction(self, NodeId node, step, int register) except -1:
        cdef Tape* tape = &self.tape
        cdef Instruction* instruction = &tape.instructions[tape.length]
        tape.length += 1
        instruction.operation = OPERATIONS[step.operation]
        instruction.type = known_type(step.dtype)
        instruction.node, instruction.register = node, register
        for i in range(3):
            instruction.arguments[i] = step.arguments[i] if i < len(step.arguments) else NO_NODE
            check(instruction.arguments[i] < node)
        if instruction.operation != SCALAR:
            tape.widest = max(tape.widest, size_of(instruction.type))

        if instruction.operation in (LOAD, PART):
            instruction.number = step.detail or 0
        elif instruction.operation == SCALAR:
            instruction.number = len(self.scalar_types)
            self.scalar_types.append(instruction.type)
        elif instruction.operation == CALL:
            ufunc, instruction.number = step.detail
            find_loop(instruction, ufunc, [self.steps[i].dtype for i in step.arguments])
            tape.widest = max(tape.widest, instruction.dropped_size)
        elif instruction.operation == STORE:
            instruction.number = self.add_output(Output(-1, -1, 0, DIVIDED, instruction.type))
        elif instruction.operation == SINK:
            instruction.number = self.add_sink(instruction.type, step.detail,
                                               instruction.arguments[1] != NO_NODE)
        return instruction.number

    cdef int add_sink(self, Type type, detail, bint masked) except -1:
        cdef Tape* tape = &self.tape
        name, skipna, initial = detail
        cdef const Reducer* reducer = find_reducer(name)
        if type > FLOAT64:
            raise TypeError("reducers take real numbers")
        if masked and is_of_truth(reducer.condensing):
            type = BOOL
        cdef Sink sink = Sink(reducer, tile_type(reducer, type), skipna and type >= FLOAT16,
                              can_condense(reducer, type) and not masked,
                              -1 if initial is None else initial, -1)
        tape.sinks[tape.sink_count] = sink
        tape.sink_count += 1
        tape.widest = max(tape.widest, size_of(sink.type))
        self.indexed |= reducer.traits & INDEXED != 0
        return tape.sink_count - 1

    cdef int add_projection(self, step, int sink) except -1:
        cdef Sink* source = &self.tape.sinks[sink]
        cdef Output output = output_for(source.reducer, sink, step.detail, step.dtype)
        self.tape.one_each &= source.output < 0 and source.initial < 0 and output.field < 0
        source.output = self.tape.output_count
        return self.add_output(output)

    cdef int add_output(self, Output output) noexcept:
        """Returns the number of its operand."""
        self.tape.outputs[self.tape.output_count] = output
        self.tape.output_count += 1
        return self.tape.inputs + self.tape.output_count - 1

    @property
    def scratch(self):
        """The most bytes of tiles that one thread uses."""
        return (self.tape.registers + 1) * tile_values(&self.tape) * self.tape.widest

    def run(self, tuple arrays, axis=None, bint keepdims=False, ddof=0, tuple out=None,
            tuple scalars=()):
        """Sweep the arrays. Returns the results, a byte of faults for each, and the tape's faults.

        `ddof` is a number, or a list with one for each result. Arrays offered in `out` must not
        overlap the inputs; each is used if it has the result's shape and dtype. Other results
        with no dimensions are scalars.
        """
        cdef Sweep sweep
        cdef int i
        for i in range(self.tape.output_count):
            sweep.ddof[i] = ddof[i] if type(ddof) is list else ddof
        sweep.scalars = read_scalars(scalars, self.scalar_types)
        results = self.sweep(&sweep, arrays, axis, keepdims, out)
        return results, sweep.faults[:self.tape.output_count], sweep.tape_faults

    cdef list sweep(self, Sweep* sweep, tuple arrays, axis, bint keepdims, tuple out):
        cdef int[MAX_AXES] order
        cdef const Output* output
        cdef double outputs = 1
        cdef int faults = -1
        cdef int i
        sweep.tape, sweep.tape_faults = &self.tape, 0
        read_inputs(sweep, arrays)
        read_axes(sweep.operands.reduced, sweep.operands.ndim, axis)
        memory_order(order, &sweep.operands)
        cdef list results = []
        for i in range(self.tape.output_count):
            output = &self.tape.outputs[i]
            sweep.faults[i] = 0
            results.append(attach_output(
                &sweep.operands, self.tape.inputs + i, output.type,
                NULL if self.c_order else &order[0], output.sink < 0, keepdims,
                None if out is None else out[i]))
        sweep.operands.addresses[sweep.operands.count - 1] = 0
        if self.indexed:
            number_positions(&sweep.operands)
        for i in range(sweep.operands.ndim):
            outputs *= 1 if sweep.operands.reduced[i] else sweep.operands.shape[i]
        if outputs == 1 and self.tape.inputs == 1:
            faults = reduce_few(&self.tape, <cnp.ndarray>arrays[0], sweep.ddof[0],
                                <char*>sweep.operands.addresses[1])
        if faults >= 0:
            sweep.faults[0] = faults
        elif outputs:
            run_sweep(sweep)
        for i in range(self.tape.output_count):
            if (<cnp.ndarray>results[i]).ndim == 0 and (out is None or results[i] is not out[i]):
                results[i] = cnp.PyArray_ToScalar((<cnp.ndarray>results[i]).data, results[i])
        return results


cdef Type known_type(cnp.dtype dtype) except *:
    if type_of(dtype) < 0:
        raise TypeError(f"no kernel takes {dtype}")
    return <Type>type_of(dtype)


cdef Output output_for(const Reducer* reducer, int sink, detail, dtype) except *:
    statistic, undefined = detail  # a name, or the number of a field of the state
    cdef Type type = known_type(dtype)
    if type > FLOAT64:
        raise TypeError("reducers give real numbers")
    if isinstance(statistic, str):
        return Output(sink, -1, find_statistic(reducer, statistic), undefined, type)
    if not 0 <= statistic < reducer.fields or type != FLOAT64:
        raise ValueError(f"the state has no such field: {statistic}")
    return Output(sink, statistic, 0, DIVIDED, type)


cdef int find_loop(Instruction* instruction, cnp.ufunc ufunc, list dtypes) except -1:
    """NumPy's own inner loop for arguments of these types."""
    cdef int loop, i
    cdef const char* numbers
    for loop in range(ufunc.ntypes if ufunc.nin == len(dtypes) and ufunc.nargs <= 4 else 0):
        numbers = loop_types(ufunc) + loop * ufunc.nargs
        found = [types_by_number[<int>numbers[i]] if numbers[i] <= LAST_NUMBER else -1
                 for i in range(ufunc.nargs)]
        if (found[:ufunc.nin] == [type_of(dtype) for dtype in dtypes] and -1 not in found
                and found.pop(ufunc.nin + instruction.number) == instruction.type
                and ufunc.functions[loop] != NULL):
            instruction.loop = <UfuncLoop><void*>ufunc.functions[loop]
            instruction.loop_data = ufunc.data[loop] if ufunc.data != NULL else NULL
            instruction.dropped_size = size_of(found.pop()) if ufunc.nout == 2 else 0
            instruction.integer_power = ufunc is numpy.power and dtypes[0].kind == "i"
            return 0
    raise TypeError(f"{ufunc.__name__} has no loop for {', '.join(map(str, dtypes))}")
