# The interpreter trusts its tape, so each one is checked when it is compiled.
cdef dict ARITIES = {
    "load": (0,), "scalar": (0,), "spread": (1,), "cast": (1,), "part": (1,), "store": (1,),
    "call": (1, 2, 3), "select": (3,), "reduce": (1, 2, 3, 4), "project": (1,),
}


def verify(input_dtypes, instructions, registers):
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
