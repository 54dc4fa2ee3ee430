# A tape says what to do with each tile. A plain reduction is LOAD and SINK; several SINKs
# are `describe`; instructions between them are `fuse`.
cimport numpy as cnp

from ....base.reducer cimport *
from ..arrays cimport ArrayObject
from ..scratch cimport Arena, take

ctypedef void (*UfuncLoop)(char** args, const cnp.npy_intp* count, const cnp.npy_intp* strides,
                           void* data) noexcept nogil

cdef enum Operation:
    LOAD, SCALAR, CAST, CALL, SELECT, PART, SINK, STORE

# Names the value that an instruction makes, as in ndreduce._fuse.
ctypedef int32_t NodeId
cdef enum:
    NO_NODE = -1
    MAX_ARGUMENTS = MAX_PLANES + 1  # and a mask
    MAX_INPUTS = MAX_ARGUMENTS + 2  # and two origins, in every walk but the sweep

cdef struct Instruction:
    Operation operation
    Type type  # of the value that it makes, reduces or stores
    NodeId node
    NodeId[MAX_ARGUMENTS] arguments  # NO_NODE for those that it lacks
    int register
    int number  # of the operand, scalar or sink, the part of a complex value, or a ufunc's result
    UfuncLoop loop
    void* loop_data
    int dropped_size  # of the other result of a ufunc that has two; else 0
    bint integer_power

# A reducer at the end of a tape.
cdef struct Sink:
    Reducer reducer
    Type type  # of the tiles that it is given
    bint skipna
    bint condenses  # it takes runs as they lie, and gains from long rows
    bint reads_mask  # of floats, in place, so that it needs no try_gaps
    int initial  # a scalar operand that counts as one more value, or -1
    int output  # the last that it gives
    int first_field  # among those of all the sinks

# An array that receives a statistic or a state's field from a sink, or else what STORE gives.
cdef struct Output:
    int sink  # -1 for STORE
    int field  # -1 for a statistic
    Projection projection  # has the type in any case; its parameter comes with each call

cdef struct Tape:
    Instruction* instructions
    int length, nodes, registers, inputs, sink_count, output_count
    int fields  # of all the sinks
    Type[MAX_OPERANDS] input_types
    Sink[MAX_OPERANDS] sinks
    Output[MAX_OPERANDS] outputs
    int blanked  # sinks of masked floats, which try_gaps reads first
    int widest  # bytes in the widest type
    bint one_each  # each sink gives one statistic, of its tiles alone
    bint condenses  # all its sinks do
    bint plain  # it loads one input, and reduces it as it is

# A value: in a register's buffer, or still in the input.
cdef struct View:
    char* data
    Py_ssize_t stride
    int column_stride  # 0 for a scalar
    Type type
    char* buffer  # its register's

# One worker's registers, and the size of the tile that is in them.
cdef struct Machine:
    const Tape* tape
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

# How a way of walking arrays meets the tape. Each function gets the walk's own context first.
cdef struct Walk:
    # Copies an input into the view, or points the view at it. Returns whether bytes are swapped.
    bint (*load)(void* context, int input, View* view) noexcept nogil
    void (*reduce)(void* context, int sink, const Tile* tile) noexcept nogil
    void (*store)(void* context, int operand, const View* view) noexcept nogil

cdef void run_tape(Machine* machine, const Walk* walk, void* context) noexcept nogil
cdef void try_gaps(Tile* tile, Machine* machine, const Sink* sink) noexcept nogil


cdef inline void equip_machine(Machine* machine, const Tape* tape, Py_ssize_t buffer_size,
                               Arena* arena) noexcept nogil:
    """It is quiet, and has no scalars."""
    machine.tape, machine.views = tape, <View*>take(arena, tape.nodes * sizeof(View))
    machine.buffers = <char*>take(arena, (tape.registers + 1) * buffer_size)
    machine.buffer_size, machine.spare, machine.scalars = buffer_size, tape.registers, NULL
    machine.faults, machine.quiet = 0, True
    aim_at_nothing(&machine.lookahead)


cdef inline Projection projection_of(const Output* output, double parameter) noexcept nogil:
    cdef Projection projection = output.projection
    projection.parameter = parameter
    return projection
