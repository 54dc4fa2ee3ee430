# A traced function of two values: a tape that loads from two tiles and stores one result.
from libc.string cimport memcpy

from ..core.arrays cimport read_scalars
from .taps cimport *

cdef struct Function:
    const Tape* tape
    ArrayObject** scalars
    bint quiet  # its floating-point errors are not reported
    int[2] arguments  # which of the two each input of the tape is
    Py_ssize_t buffer_size, size  # the second is of all the memory that a machine needs

cdef struct Application:
    const Function* function
    char* first
    char* second
    char* out


cdef inline Function function_of(tuple traced, Type first, Type second, Type result) except *:
    """`traced` is the program, its arguments and its scalars; it must outlive the function."""
    cdef Program program = <Program?>traced[0]
    cdef Function function
    cdef int i
    function.tape, function.scalars = &program.tape, read_scalars(traced[2], program.scalar_types)
    if (program.tape.inputs > 2 or program.tape.sink_count or program.tape.output_count != 1
            or program.tape.outputs[0].projection.type != result):
        raise TypeError("not an elementwise function with one result of the right type")
    for i in range(program.tape.inputs):
        function.arguments[i] = traced[1][i]
        if program.tape.input_types[i] != (second if function.arguments[i] else first):
            raise TypeError("the function was traced for other types")
    function.buffer_size, function.quiet = BOX_OUTPUTS * program.tape.widest, False
    function.size = machine_size(function.tape, function.buffer_size)
    return function


cdef inline int apply(const Function* function, char* registers, char* first, char* second,
                      char* out, Py_ssize_t count) noexcept nogil:
    """`out` may be one of the arguments. Returns the faults."""
    cdef Application application = Application(function, first, second, out)
    cdef Walk walk = Walk(load_argument, NULL, store_result)
    cdef Machine machine
    set_up(&machine, function.tape, registers, function.buffer_size, function.scalars)
    machine.rows, machine.columns, machine.quiet = 1, count, function.quiet
    run_tape(&machine, &walk, &application)
    return machine.faults


cdef inline bint load_argument(void* context, int input, View* view) noexcept nogil:
    cdef const Application* application = <Application*>context
    view.data = application.second if application.function.arguments[input] else application.first
    return False


cdef inline void store_result(void* context, int _operand, const View* view) noexcept nogil:
    memcpy((<Application*>context).out, view.data, view.stride)


cdef inline char* converted(char* raw, const Strided* origin, Type type, char* out,
                            Py_ssize_t count) noexcept nogil:
    """Values as they were copied from an array, in a type: in `raw` if they have it already."""
    if origin.swapped:
        to_native(raw, origin.type, count)
    if origin.type == type:
        return raw
    memory.cast(out, type, raw, origin.type, count)
    return out
