# A traced function of two values: a tape that loads from two tiles and stores one result.

cdef struct Function:
    const Tape* tape
    ArrayObject** scalars
    bint quiet  # its floating-point errors are not reported
    int[2] arguments  # which of the two each input of the tape is
    Py_ssize_t buffer_size, size  # the second is of all the memory that a machine needs


cdef Function function_of(tuple traced, Type first, Type second, Type result) except *:
    """`traced` is the program, its arguments and its scalars; it must outlive the function."""
    cdef Program program = traced[0]
    cdef Function function
    cdef int i
    function.tape, function.scalars = &program.tape, read_scalars(traced[2], program.scalar_types)
    if (program.tape.inputs > 2 or program.tape.sink_count or program.tape.output_count != 1
            or program.tape.outputs[0].type != result):
        raise TypeError("not an elementwise function with one result of the right type")
    for i in range(program.tape.inputs):
        function.arguments[i] = traced[1][i]
        if program.tape.input_types[i] != (second if function.arguments[i] else first):
            raise TypeError("the function was traced for other types")
    function.buffer_size, function.quiet = BOX_OUTPUTS * program.tape.widest, False
    function.size = machine_size(function.tape, function.buffer_size)
    return function


cdef int apply(const Function* function, char* memory, char* first, char* second, char* out,
               Py_ssize_t count) noexcept nogil:
    """`out` may be one of the arguments. Returns the faults."""
    cdef const Instruction* instruction
    cdef const View* result
    cdef Machine machine
    cdef char* data
    cdef int i, size
    set_up(&machine, function.tape, memory, function.buffer_size, function.scalars)
    machine.rows, machine.columns, machine.clean, machine.quiet = 1, count, False, function.quiet
    for i in range(function.tape.length):
        instruction = &function.tape.instructions[i]
        if instruction.operation == LOAD:
            size = size_of(instruction.type)
            data = second if function.arguments[instruction.number] else first
            machine.views[instruction.node] = View(data, count * size, size, instruction.type)
        elif instruction.operation == STORE:
            result = &machine.views[instruction.arguments[0]]
            memcpy(out, result.data, count * result.step)
        else:
            evaluate(&machine, instruction)
    return machine.faults
