cdef dict OPERATIONS = {
    "load": LOAD, "scalar": SCALAR, "cast": CAST, "call": CALL, "select": SELECT,
    "part": PART, "reduce": SINK, "store": STORE,
}


@cython.final
cdef class Program:
    """A tape, ready to run. See ndreduce._tape for the steps and their registers."""

    cdef Tape tape
    cdef bint indexed
    cdef bint c_order
    cdef object steps  # keeps the ufuncs alive

    def __cinit__(self, input_dtypes, steps, registers, bint c_order=False):
        cdef Tape* tape = &self.tape
        outputs = sum([step.operation in ("project", "store") for step in steps])
        sinks = sum([step.operation == "reduce" for step in steps])
        if len(input_dtypes) + max(outputs, sinks) >= MAX_OPERANDS:
            raise ValueError(f"one sweep takes at most {MAX_OPERANDS - 1} inputs and results")
        tape.instructions = <Instruction*>PyMem_RawCalloc(len(steps), sizeof(Instruction))
        if tape.instructions == NULL:
            raise MemoryError
        self.steps, self.c_order = steps, c_order
        tape.inputs, tape.registers, tape.widest = len(input_dtypes), max(registers) + 1, 1
        for i, dtype in enumerate(input_dtypes):
            tape.input_types[i] = known_type(dtype)
        numbers = []
        for step, register in zip(steps, registers):
            if step.operation == "project":
                numbers.append(self.add_projection(step, numbers[step.arguments[0]]))
            else:
                numbers.append(self.add_instruction(step, register, steps, registers))

    def __dealloc__(self):
        PyMem_RawFree(self.tape.instructions)

    cdef int add_instruction(self, step, int register, steps, registers) except -1:
        cdef Tape* tape = &self.tape
        cdef Instruction* instruction = &tape.instructions[tape.length]
        tape.length += 1
        instruction.operation = OPERATIONS[step.operation]
        instruction.type, instruction.out = known_type(step.dtype), register
        instruction.arity = len(step.arguments)
        check(instruction.arity <= 3)
        for i, argument in enumerate(step.arguments):
            instruction.arguments[i] = registers[argument]
        if instruction.operation != SCALAR:
            tape.widest = max(tape.widest, size_of(instruction.type))

        if instruction.operation in (LOAD, SCALAR, PART):
            instruction.number = step.detail
        elif instruction.operation == CALL:
            dtypes = [steps[argument].dtype for argument in step.arguments]
            find_loop(instruction, step.detail, [*dtypes, step.dtype])
        elif instruction.operation == STORE:
            instruction.number = self.add_output(Output(-1, -1, 0, False, instruction.type))
        elif instruction.operation == SINK:
            instruction.number = self.add_sink(instruction.type, step.detail)
        return instruction.number

    cdef int add_sink(self, Type type, detail) except -1:
        cdef Tape* tape = &self.tape
        name, skipna, initial = detail
        cdef const Reducer* reducer = find_reducer(name)
        if type > FLOAT64:
            raise TypeError("reducers take real numbers")
        cdef Sink sink = Sink(reducer, tile_type(reducer, type), skipna and type >= FLOAT16,
                              -1 if initial is None else initial)
        tape.sinks[tape.sink_count] = sink
        tape.sink_count += 1
        tape.widest = max(tape.widest, size_of(sink.type))
        self.indexed |= reducer.traits & INDEXED != 0
        return tape.sink_count - 1

    cdef int add_projection(self, step, int sink) except -1:
        return self.add_output(output_for(self.tape.sinks[sink].reducer, sink, step.detail,
                                          step.dtype))

    cdef int add_output(self, Output output) noexcept:
        """Returns the number of its operand."""
        self.tape.outputs[self.tape.output_count] = output
        self.tape.output_count += 1
        return self.tape.inputs + self.tape.output_count - 1

    def run(self, tuple arrays, axis=None, bint keepdims=False, double ddof=0, tuple out=None):
        """Sweep the arrays. Returns the results, their faults, and those of the steps before.

        Arrays offered in `out` must not overlap the inputs. Each is used if it has the result's
        shape and dtype. Other results with no dimensions are scalars.
        """
        cdef Sweep sweep
        cdef int[MAX_AXES] order
        cdef int faults = 0, tape_faults = 0, i
        cdef const Output* output
        cdef bint empty = False
        sweep.tape, sweep.ddof = &self.tape, ddof
        read_inputs(&sweep, arrays)
        read_axes(sweep.operands.reduced, sweep.operands.ndim, axis)
        memory_order(order, &sweep.operands)
        cdef list results = []
        for i in range(self.tape.output_count):
            output = &self.tape.outputs[i]
            results.append(attach_output(
                &sweep.operands, self.tape.inputs + i, output.type,
                NULL if self.c_order else &order[0], output.sink < 0, keepdims,
                None if out is None else out[i]))
        sweep.operands.addresses[sweep.operands.count - 1] = 0
        if self.indexed:
            number_positions(&sweep.operands)
        for i in range(sweep.operands.ndim):
            empty |= sweep.operands.shape[i] == 0 and not sweep.operands.reduced[i]
        if not empty:
            run_sweep(&sweep, &faults, &tape_faults)
        for i in range(self.tape.output_count):
            if (<cnp.ndarray>results[i]).ndim == 0 and (out is None or results[i] is not out[i]):
                results[i] = cnp.PyArray_ToScalar((<cnp.ndarray>results[i]).data, results[i])
        return results, faults, tape_faults


cdef Type known_type(cnp.dtype dtype) except *:
    if type_of(dtype) < 0:
        raise TypeError(f"no kernel takes {dtype}")
    return <Type>type_of(dtype)


cdef Output output_for(const Reducer* reducer, int sink, detail, dtype) except *:
    statistic, skipna = detail  # a name, or the number of a field of the state
    cdef Type type = known_type(dtype)
    if type > FLOAT64:
        raise TypeError("reducers give real numbers")
    if isinstance(statistic, str):
        return Output(sink, -1, find_statistic(reducer, statistic), skipna, type)
    if not 0 <= statistic < reducer.fields or type != FLOAT64:
        raise ValueError(f"the state has no such field: {statistic}")
    return Output(sink, statistic, 0, False, type)


cdef int find_loop(Instruction* instruction, cnp.ufunc ufunc, list dtypes) except -1:
    """NumPy's own inner loop for these types."""
    cdef int loop, i, number
    for loop in range(ufunc.ntypes if ufunc.nargs == len(dtypes) else 0):
        for i in range(ufunc.nargs):
            number = ufunc.types[loop * ufunc.nargs + i]
            if number > LAST_NUMBER or types_by_number[number] != type_of(dtypes[i]):
                break
        else:
            if ufunc.functions[loop] != NULL:
                instruction.loop = <UfuncLoop><void*>ufunc.functions[loop]
                instruction.loop_data = ufunc.data[loop] if ufunc.data != NULL else NULL
                return 0
    raise TypeError(f"{ufunc.__name__} has no loop for {', '.join(map(str, dtypes))}")
