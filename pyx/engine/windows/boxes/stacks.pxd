# A stack is some taps of a box, loaded through a tape into a tile with a row for each.
cimport numpy as cnp

from ....base.reducer cimport *
from ...core.reducing cimport leave_out, start_request, write_tile
from ...core.scratch cimport Arena, round_up
from ...core.tapes.tape cimport Machine, View, Walk, equip_machine, run_tape
from ..geometry cimport Method
from .taps cimport BOX_OUTPUTS, Box, Boxes, Tap, load_tap, mark_tap, next_tap

cdef enum:
    STACKED_TAPS = 16
    STATE_STRIDE = BOX_OUTPUTS + 8

# One worker's.
cdef struct Stack:
    char[STACKED_TAPS * BOX_OUTPUTS] present
    double[MAX_FIELDS * STATE_STRIDE] states
    double[2 * BOX_OUTPUTS] results, buffer
    Workspace workspace
    const Boxes* boxes
    const Method* method
    char* pad  # a value of the first input that the reducer takes as absent, or NULL
    Box box
    Machine machine
    Tap[STACKED_TAPS] taps
    Tile tile


cdef inline void equip_stack(Stack* stack, const Boxes* boxes, const Method* method, char* pad,
                             Arena* arena) noexcept nogil:
    stack.boxes, stack.method, stack.pad = boxes, method, pad
    equip_machine(&stack.machine, method.tape, STACKED_TAPS * BOX_OUTPUTS * method.tape.widest,
                  arena)


cdef inline Py_ssize_t load_stack(Stack* stack) noexcept nogil:
    """The next taps of the box. Returns their number, which is 0 at the end."""
    cdef Walk walk = Walk(load_taps, keep_tile, NULL)
    cdef Py_ssize_t rows = 0
    cdef bint whole = True
    while rows < STACKED_TAPS and next_tap(&stack.taps[rows], &stack.box, stack.boxes):
        whole &= stack.taps[rows].whole
        rows += 1
    if rows:
        stack.machine.rows, stack.machine.columns = rows, round_up(stack.box.count, LANES)
        run_tape(&stack.machine, &walk, stack)
    if not whole and stack.pad == NULL:
        mark_taps(stack)
        leave_out(&stack.tile, stack.present)
    return rows


cdef inline bint load_taps(void* context, int input, View* view) noexcept nogil:
    cdef const Stack* stack = <Stack*>context
    cdef int size = view.column_stride
    cdef Py_ssize_t row
    for row in range(stack.machine.rows):
        memset(view.data + (row + 1) * view.stride - LANES * size, 0, LANES * size)
        load_tap(&stack.taps[row], input, view.data + row * view.stride, stack.box.count, size,
                 NULL if input else stack.pad)
    return stack.boxes.geometry.inputs[input].swapped


cdef inline void keep_tile(void* context, int _sink, const Tile* tile) noexcept nogil:
    (<Stack*>context).tile = tile[0]


cdef inline void mark_taps(Stack* stack) noexcept nogil:
    cdef Py_ssize_t columns = stack.tile.columns, row
    for row in range(stack.tile.rows):
        memset(stack.present + (row + 1) * columns - LANES, 0, LANES)
        mark_tap(&stack.taps[row], stack.present + row * columns, stack.box.count)


cdef inline void project_stack(Stack* stack) noexcept nogil:
    """The results of a tile that has all the taps."""
    cdef Projection projection = stack.method.projection
    cdef Patch results = tile_patch(stack.results, 1, stack.tile.columns, size_of(projection.type))
    cdef Request request
    start_request(&request, stack.method.reducer, States(&stack.states[0], STATE_STRIDE),
                  &stack.workspace, &stack.machine.lookahead)
    request.tile = stack.tile
    write_tile(&request, projection, &results, stack.buffer)


cdef inline char* scalar_data(cnp.ndarray scalar, dtype) except NULL:
    if scalar is None or scalar.ndim or scalar.dtype != dtype:
        raise TypeError(f"expected a scalar of {dtype}")
    return scalar.data
