# The interpreter of tapes.
cimport numpy as cnp

from ..arrays cimport array_data, take_faults
from ..kernels cimport gather, memory, to_native

cdef extern from *:
    enum:
        PY_LITTLE_ENDIAN

static_assert(sizeof(NodeId) == 4)
static_assert(<NodeId>NO_NODE < 0)  # so an optional node takes no more room


cdef void run_tape(Machine* machine, const Walk* walk, void* context) noexcept nogil:
    """On one tile, of the machine's rows and columns."""
    cdef const Instruction* instruction
    cdef View* view
    cdef Tile tile
    cdef int i
    machine.clean = False
    for i in range(machine.tape.length):
        instruction = &machine.tape.instructions[i]
        view = &machine.views[instruction.node]
        if instruction.operation == LOAD:
            view[0] = fresh_view(machine, instruction.register, instruction.type)
            if walk.load(context, instruction.number, view):
                to_native(view.data, view.type, machine.rows * machine.columns)
        elif instruction.operation == SINK:
            fill_tile(&tile, machine, instruction)
            walk.reduce(context, instruction.number, &tile)
            machine.clean = False
        elif instruction.operation == STORE:
            walk.store(context, instruction.number, &machine.views[instruction.arguments[0]])
        elif instruction.operation == SCALAR:
            view[0] = View(array_data(machine.scalars[instruction.number]), 0, 0, instruction.type,
                           NULL)
        elif instruction.operation == PART:
            take_part(machine, instruction)
        else:
            compute_with_faults(machine, instruction)


cdef inline View fresh_view(const Machine* machine, int register, Type type) noexcept nogil:
    cdef int size = size_of(type)
    cdef char* buffer = machine.buffers + register * machine.buffer_size
    check(machine.buffer_size == 0 or machine.rows * machine.columns * size <= machine.buffer_size)
    return View(buffer, machine.columns * size, size, type, buffer)


cdef inline bint is_flat(const Machine* machine, const View* view) noexcept nogil:
    return view.stride == machine.columns * view.column_stride


cdef inline void compute_with_faults(Machine* machine,
                                     const Instruction* instruction) noexcept nogil:
    """To read the flags takes as long as a small tile does, and a truth of reals sets none."""
    cdef bint quiet = machine.quiet or (
        instruction.type == BOOL and among(machine.views[instruction.arguments[0]].type, REALS))
    if not (quiet or machine.clean):
        take_faults()
    machine.clean = not quiet
    compute(machine, instruction)
    if not quiet:
        machine.faults |= take_faults()  # now: NumPy's loops may clear the flags


cdef void compute(Machine* machine, const Instruction* instruction) noexcept nogil:
    """Run a CAST, CALL or SELECT: on the whole tile if its rows adjoin, or else row by row."""
    cdef View[4] views
    cdef char* at[4]
    cdef cnp.npy_intp[4] strides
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
            fresh_view(machine, machine.spare, BOOL).data, 0, instruction.dropped_size, BOOL,
            NULL)
    if flat:
        count, rows = count * rows, 1
    for row in range(rows):
        for i in range(operands):
            at[i], strides[i] = views[i].data + row * views[i].stride, views[i].column_stride
        if unlikely(instruction.integer_power) and any_negative(at[1], views[1], count):
            machine.faults |= NEGATIVE_POWER  # NumPy's loop would raise, on any thread
        elif instruction.operation == CALL:
            instruction.loop(at, &count, strides, instruction.loop_data)
        elif instruction.operation == CAST:
            memory.cast(at[1], instruction.type, at[0], views[0].type, count)
        else:
            memory.choose(at[3], at[0], at[1], at[2], count, views[3].column_stride)
    machine.views[instruction.node] = result


cdef bint any_negative(const char* integers, View view, Py_ssize_t count) noexcept nogil:
    cdef const char* top = integers + (size_of(view.type) - 1 if PY_LITTLE_ENDIAN else 0)
    cdef Py_ssize_t i
    cdef int bits = 0
    for i in range(count if view.column_stride else 1):
        bits |= top[i * view.column_stride]
    return bits & 0x80 != 0


cdef void take_part(Machine* machine, const Instruction* instruction) noexcept nogil:
    cdef const View* whole = &machine.views[instruction.arguments[0]]
    cdef View part = fresh_view(machine, instruction.register, instruction.type)
    gather(part.data, Patch(whole.data + instruction.number * part.column_stride, machine.rows,
                            machine.columns, whole.stride, whole.column_stride),
           part.column_stride, &machine.lookahead)
    machine.views[instruction.node] = part


cdef inline void fill_tile(Tile* tile, Machine* machine,
                           const Instruction* instruction) noexcept nogil:
    """What a SINK instruction hands to its reducer, widened if the reducer wants floats."""
    cdef const Sink* sink = &machine.tape.sinks[instruction.number]
    cdef const View* view = &machine.views[instruction.arguments[0]]
    cdef NodeId where = instruction.arguments[sink.reducer.planes]
    cdef Instruction widen
    if view.type != sink.type and sink.reducer.planes == 1:
        widen = instruction[0]
        widen.operation, widen.type, widen.register = CAST, sink.type, machine.spare
        widen.arguments[1] = NO_NODE
        compute(machine, &widen)
        view = &machine.views[widen.node]
    tile[0] = plain_tile(view.data, view.stride, machine.rows, machine.columns, sink.type,
                         sink.skipna)
    if sink.reducer.planes > 1:
        add_planes(tile, machine, instruction.arguments, sink.reducer.planes)
    if where != NO_NODE:
        view = &machine.views[where]
        tile.where, tile.where_stride = <unsigned char*>view.data, view.stride


cdef void try_gaps(Tile* tile, Machine* machine, const Sink* sink) noexcept nogil:
    """Reducers skip NaN several times as fast as they read a mask."""
    cdef View spare
    if tile.where != NULL and sink.reducer.planes == 1 and among(tile.type, MACHINE_FLOATS):
        spare = fresh_view(machine, machine.spare, tile.type)
        if not memory.blank(spare.data, tile, &machine.lookahead):
            tile.data, tile.stride, tile.where, tile.skipna = spare.data, spare.stride, NULL, True


cdef void add_planes(Tile* tile, Machine* machine, const NodeId* planes, int count) noexcept nogil:
    """Planes share one stride. Where theirs differ, those still in their inputs are copied."""
    cdef View* views[MAX_PLANES]
    cdef View* view
    cdef bint alike = True
    cdef int i
    for i in range(count):
        views[i] = &machine.views[planes[i]]
        alike &= views[i].stride == views[0].stride
    for i in range(0 if alike else count):
        view = views[i]
        if not is_flat(machine, view):
            gather(view.buffer, Patch(view.data, machine.rows, machine.columns, view.stride,
                                      view.column_stride), view.column_stride, NULL)
            view.data, view.stride = view.buffer, machine.columns * view.column_stride
    tile.data, tile.stride = views[0].data, views[0].stride
    tile.to_second, tile.to_third = views[1].data - tile.data, views[count - 1].data - tile.data
