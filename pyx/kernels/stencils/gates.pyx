# Runs the gates of a circuit, on whole cache lines. A gate may write over one of its operands.
from libc.string cimport memmove

from ...base.simd.vectors cimport *
from ...base.stencil cimport *


cdef void run_circuit(const Stencil* stencil, const Circuit* circuit, const Planes* planes,
                      Py_ssize_t count, Watch* watch) noexcept nogil:
    cdef int size = size_of(stencil.type)
    if size == 1:
        run_gates(circuit[0], planes[0], count, watch, <int8_t*>NULL)
    elif size == 2:
        run_gates(circuit[0], planes[0], count, watch, <int16_t*>NULL)
    elif size == 4:
        run_gates(circuit[0], planes[0], count, watch, <int32_t*>NULL)
    else:
        run_gates(circuit[0], planes[0], count, watch, <int64_t*>NULL)


cdef inline void run_gates(Circuit circuit, Planes planes, Py_ssize_t count, Watch* watch,
                           signed_word* _) noexcept nogil:
    cdef Py_ssize_t size = sizeof(signed_word), done = 0, wanted, lines, i
    cdef const Gate* gate
    cdef char* out
    cdef char* a
    cdef char* b
    while count > 0:
        for i in range(circuit.count):
            gate = circuit.gates + i
            wanted = (min(count, circuit.chunk) + gate.extra) * size
            lines = <size_t>(wanted + LINE - 1) // LINE
            out = plane_of(&planes, circuit.pitch, gate.out)
            a = plane_of(&planes, circuit.pitch, gate.first) + gate.first_shift * size
            b = plane_of(&planes, circuit.pitch, gate.second) + gate.second_shift * size
            if gate.operator == LEAST:
                combine(LEAST, <signed_word*>out, a, b, lines)
            elif gate.operator == GREATEST:
                combine(GREATEST, <signed_word*>out, a, b, lines)
            elif gate.operator == SPOIL:
                combine(SPOIL, <signed_word*>out, a, b, lines)
            else:
                memmove(out, a, lines * LINE)
            done += lines
            if interrupted_between(watch, done - lines, done):
                return
        planes.values += circuit.chunk * size
        planes.results += circuit.chunk * size
        count -= circuit.chunk


cdef inline char* plane_of(const Planes* planes, Py_ssize_t pitch,
                           Py_ssize_t number) noexcept nogil:
    if number > 1:
        return planes.spares + (number - 2) * pitch
    return planes.results if number == 1 else planes.values - number * planes.to_next_part


cdef inline void combine(Operator operator, signed_word* out, const char* first, const char* second,
                         Py_ssize_t lines) noexcept nogil:
    """Reads a whole vector before it writes any of it, so that the compiler makes it one."""
    cdef const signed_word* a = <const signed_word*>first
    cdef const signed_word* b = <const signed_word*>second
    cdef int width = sizeof(vec) // sizeof(signed_word), i
    cdef signed_word[LINE] found
    cdef signed_word x, y
    for _ in range(lines * (LINE // sizeof(vec))):
        for i in range(width):
            x, y = a[i], b[i]
            if operator == LEAST:
                found[i] = x if x < y else y
            elif operator == GREATEST:
                found[i] = x if x > y else y
            else:
                found[i] = y if y == largest_key(out) else x
        store(out, load(found))
        out, a, b = out + width, a + width, b + width


KERNELS = {"run_circuit": entry(<void*>run_circuit)}
