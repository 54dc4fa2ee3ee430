# The states of all a tape's sinks in one array, in which each sink's fields follow the last one's.
from ...base.reducer cimport *
from .reducing cimport combine_states, field_of, init_states
from .scratch cimport Arena, round_up, take
from .tapes.tape cimport Tape


cdef inline Py_ssize_t stride_for(Py_ssize_t columns) noexcept nogil:
    return round_up(columns, LANES) + LANES


cdef inline States take_states(Arena* arena, const Tape* tape, Py_ssize_t columns) noexcept nogil:
    return States(<double*>take(arena, 8 * tape.fields * stride_for(columns)), stride_for(columns))


cdef inline States states_of(const Tape* tape, States states, int sink) noexcept nogil:
    return States(field_of(states, tape.sinks[sink].first_field), states.stride)


cdef inline States states_from(States states, Py_ssize_t column) noexcept nogil:
    return States(states.data + column, states.stride)


cdef inline void init_sinks(const Tape* tape, States states, Py_ssize_t columns) noexcept nogil:
    cdef int i
    for i in range(tape.sink_count):
        init_states(&tape.sinks[i].reducer, states_of(tape, states, i), columns)


cdef inline void combine_sinks(const Tape* tape, States totals, States states,
                               Py_ssize_t columns) noexcept nogil:
    cdef int i
    for i in range(tape.sink_count):
        combine_states(&tape.sinks[i].reducer, states_of(tape, totals, i),
                       states_of(tape, states, i), columns)
