# A traced function of two values: a tape that loads from two tiles and stores one result.
from ....base.kernel cimport *
from ...core.arrays cimport ArrayObject, Strided, read_scalars
from ...core.kernels cimport memory, to_native
from ...core.scratch cimport Arena
from ...core.tapes.program cimport Program
from ...core.tapes.tape cimport Machine, Tape, View, Walk, equip_machine, run_tape
from .taps cimport BOX_OUTPUTS

cdef struct Function:
    const Tape* tape
    ArrayObject** scalars
    int[2] arguments  # which of the two each input of the tape is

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
    return function


cdef inline void equip_function(Machine* machine, const Function* function, bint quiet,
                                Arena* arena) noexcept nogil:
    equip_machine(machine, function.tape, BOX_OUTPUTS * function.tape.widest, arena)
    machine.scalars, machine.quiet = function.scalars, quiet


cdef inline void apply(const Function* function, Machine* machine, char* first, char* second,
                       char* out, Py_ssize_t count) noexcept nogil:
    """`out` may be one of the arguments."""
    cdef Application application = Application(function, first, second, out)
    cdef Walk walk = Walk(load_argument, NULL, store_result)
    machine.rows, machine.columns = 1, count
    run_tape(machine, &walk, &application)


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
