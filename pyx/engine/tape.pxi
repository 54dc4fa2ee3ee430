# A tape says what to do with each tile. A plain reduction is LOAD and SINK; several SINKs
# are `describe`; instructions between them are `fuse`.

cdef enum Operation:
    LOAD, SCALAR, CAST, CALL, SELECT, PART, SINK, STORE

# Names the value that an instruction makes, as in ndreduce.graph.
ctypedef int32_t NodeId
cdef enum:
    NO_NODE = -1

cdef struct Instruction:
    Operation operation
    Type type  # of the value that it makes, reduces or stores
    NodeId node
    NodeId[3] arguments  # NO_NODE for those that it lacks
    int register
    int number  # of the operand, scalar or sink, the part of a complex value, or a ufunc's result
    UfuncLoop loop
    void* loop_data
    int dropped_size  # of the other result of a ufunc that has two; else 0
    bint integer_power

# A reducer at the end of a tape.
cdef struct Sink:
    const Reducer* reducer
    Type type  # of the tiles that it is given
    bint skipna
    bint condenses
    int initial  # a scalar operand that counts as one more value, or -1
    int output  # the last that it gives

# An array that receives a statistic or a state's field from a sink, or else what STORE gives.
cdef struct Output:
    int sink  # -1 for STORE
    int field  # -1 for a statistic
    int statistic
    Undefined undefined
    Type type

cdef enum:
    MAX_SINKS = MAX_OPERANDS

cdef struct Tape:
    Instruction* instructions
    int length, nodes, registers, inputs, sink_count, output_count
    Type[MAX_OPERANDS] input_types
    Sink[MAX_SINKS] sinks
    Output[MAX_OPERANDS] outputs
    int widest  # bytes in the widest type
    bint one_each  # each sink gives one statistic, of its tiles alone
    bint condenses  # all its sinks do
    bint plain  # it loads one input, and reduces it as it is

# A value: in a register's buffer, or still in the input.
cdef struct View:
    char* data
    Py_ssize_t stride
    int step  # bytes from column to column: 0 for a scalar
    Type type

# One worker's registers, and the size of the tile that is in them.
cdef struct Machine:
    View* views  # by NodeId
    char* buffers  # one for each register, and a spare
    int spare
    Py_ssize_t buffer_size
    Py_ssize_t rows, columns
    Lookahead lookahead
    ArrayObject** scalars
    int faults
    bint clean  # no floating-point flag is left over from other work
    bint quiet  # nobody will ask for the flags


cdef inline Py_ssize_t machine_size(const Tape* tape, Py_ssize_t buffer_size) noexcept nogil:
    return round_up(tape.nodes * sizeof(View), LINE) + (tape.registers + 1) * buffer_size


cdef inline void set_up(Machine* machine, const Tape* tape, char* memory, Py_ssize_t buffer_size,
                        ArrayObject** scalars) noexcept nogil:
    machine.views = <View*>memory
    machine.buffers = memory + round_up(tape.nodes * sizeof(View), LINE)
    machine.buffer_size, machine.spare, machine.scalars = buffer_size, tape.registers, scalars
    machine.faults, machine.quiet = 0, False
    aim_at_nothing(&machine.lookahead)


cdef inline View fresh_view(const Machine* machine, int register, Type type) noexcept nogil:
    cdef int size = size_of(type)
    check(machine.rows * machine.columns * size <= machine.buffer_size)
    cdef char* buffer = machine.buffers + register * machine.buffer_size
    return View(buffer, machine.columns * size, size, type)


cdef inline bint is_flat(const Machine* machine, const View* view) noexcept nogil:
    return view.stride == machine.columns * view.step


cdef void load_tile(Machine* machine, const Instruction* instruction, const Patch* patch,
                    bint in_place, bint swapped) noexcept nogil:
    cdef int size = size_of(instruction.type)
    cdef View view = View(patch.data, patch.columns * size, size, instruction.type)
    if in_place:
        if patch.rows > 1:
            view.stride = patch.row_stride
    else:
        view = fresh_view(machine, instruction.register, instruction.type)
        gather(view.data, patch[0], view.step, &machine.lookahead)
        if swapped:
            to_native(view.data, view.type, patch.rows * patch.columns)
    machine.views[instruction.node] = view


cdef void compute(Machine* machine, const Instruction* instruction) noexcept nogil:
    """Run a CAST, CALL or SELECT: on the whole tile if its rows abut, or else row by row."""
    cdef View[4] views
    cdef char* at[4]
    cdef cnp.npy_intp[4] steps
    cdef cnp.npy_intp count = machine.columns
    cdef Py_ssize_t rows = machine.rows, row
    cdef int arity = 0, operands, i
    cdef bint flat = True
    while arity < 3 and instruction.arguments[arity] != NO_NODE:
        views[arity] = machine.views[instruction.arguments[arity]]
        flat &= is_flat(machine, &views[arity])
        arity += 1
    cdef View result = fresh_view(machine, instruction.register, instruction.type)
    views[arity], operands = result, arity + 1
    if instruction.dropped_size:
        views[arity + 1], operands = result, arity + 2
        views[arity + 1 - instruction.number] = View(
            fresh_view(machine, machine.spare, BOOL).data, 0, instruction.dropped_size, BOOL)
    if flat:
        count, rows = count * rows, 1
    for row in range(rows):
        for i in range(operands):
            at[i], steps[i] = views[i].data + row * views[i].stride, views[i].step
        if unlikely(instruction.integer_power) and any_negative(at[1], views[1], count):
            machine.faults |= NEGATIVE_POWER  # NumPy's loop would raise, on any thread
        elif instruction.operation == CALL:
            instruction.loop(at, &count, steps, instruction.loop_data)
        elif instruction.operation == CAST:
            target.cast(at[1], instruction.type, at[0], views[0].type, count)
        else:
            target.choose(at[3], at[0], at[1], at[2], count, views[3].step)
    machine.views[instruction.node] = result


cdef bint any_negative(const char* integers, View view, Py_ssize_t count) noexcept nogil:
    cdef const char* top = integers + (size_of(view.type) - 1 if PY_LITTLE_ENDIAN else 0)
    cdef Py_ssize_t i
    cdef int bits = 0
    for i in range(count if view.step else 1):
        bits |= top[i * view.step]
    return bits & 0x80 != 0


cdef void take_part(Machine* machine, const Instruction* instruction) noexcept nogil:
    cdef const View* view = &machine.views[instruction.arguments[0]]
    cdef Patch patch = Patch(view.data + instruction.number * size_of(instruction.type),
                             machine.rows, machine.columns, view.stride, view.step)
    load_tile(machine, instruction, &patch, False, False)


cdef inline void store_tile(const View* view, Patch patch) noexcept nogil:
    cdef Patch tile = Patch(view.data, patch.rows, patch.columns, view.stride, view.step)
    target.copy(&patch, &tile, view.step, NULL)


cdef inline void evaluate(Machine* machine, const Instruction* instruction) noexcept nogil:
    """Run an instruction that needs no array."""
    if instruction.operation == SCALAR:
        machine.views[instruction.node] = View(array_data(machine.scalars[instruction.number]),
                                               0, 0, instruction.type)
    elif instruction.operation == PART:
        take_part(machine, instruction)
    elif machine.quiet:
        compute(machine, instruction)
    else:
        if not machine.clean:
            take_faults()
            machine.clean = True
        compute(machine, instruction)
        machine.faults |= take_faults()  # now: NumPy's loops may clear the flags


cdef Tile tile_for(Machine* machine, const Instruction* instruction,
                   const Sink* sink) noexcept nogil:
    """What a SINK instruction hands to its reducer, widened if the reducer wants floats."""
    cdef const View* view = &machine.views[instruction.arguments[0]]
    cdef Instruction widen
    if view.type != sink.type:
        widen = instruction[0]
        widen.operation, widen.type, widen.register = CAST, sink.type, machine.spare
        widen.arguments[1] = NO_NODE
        compute(machine, &widen)
        view = &machine.views[widen.node]
    cdef Tile tile = Tile(view.data, view.stride, machine.rows, machine.columns, sink.type,
                          sink.skipna, NULL, 0, 0, 0)
    if sink.type in (INT64, UINT64) and not sink.condenses and instruction.arguments[1] == NO_NODE:
        try_doubles(&tile, fresh_view(machine, machine.spare, FLOAT64))
    if instruction.arguments[1] != NO_NODE:
        view = &machine.views[instruction.arguments[1]]
        tile.where, tile.where_stride = <unsigned char*>view.data, view.stride
    return tile


cdef void try_doubles(Tile* tile, View doubles) noexcept nogil:
    """Most 64-bit integers are small enough to be reduced as floats, which is twice as fast."""
    cdef bint flat = tile.stride == doubles.stride
    cdef Py_ssize_t row
    for row in range(1 if flat else tile.rows):
        if not target.cast_small(<double*>(doubles.data + row * doubles.stride),
                                 <const uint64_t*>(tile.data + row * tile.stride),
                                 tile.type == INT64, tile.columns * (tile.rows if flat else 1)):
            return
    tile.data, tile.stride, tile.type = doubles.data, doubles.stride, FLOAT64


cdef inline Type tile_type(const Reducer* reducer, Type type) noexcept nogil:
    """The type in which a reducer is fastest, among those that hold the values exactly."""
    if type == FLOAT16:
        return FLOAT32
    if type > UINT32 or reducer.condensing != NOTHING:
        return type
    return FLOAT32 if type <= UINT16 else FLOAT64
