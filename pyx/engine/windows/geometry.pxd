# What the walks over windows share: where the taps are, and the arrays that they come from.
#
# Tap k of output o is at position o * stride + k * dilation - low. It is real if that is
# base_dilation times an index of the axis. All of these are bounded against overflow.
cimport numpy as cnp

from ...base.reducer cimport *
from ..core.arrays cimport Strided
from ..core.kernels cimport gather
from ..core.reducing cimport reduce_plainly
from ..core.scratch cimport ceil_divide
from ..core.tapes.program cimport Program
from ..core.tapes.tape cimport MAX_INPUTS, Tape

cdef struct Window:
    Py_ssize_t length, size, stride, low, dilation, base_dilation, outputs

cdef struct Geometry:
    int ndim
    Window[MAX_AXES] windows
    int input_count
    Strided[MAX_INPUTS] inputs  # of one shape
    Strided output
    Watch* watch  # a task has at least one whole window, which can take any time

# What to compute of each window.
cdef struct Method:
    const Tape* tape  # from the inputs to one statistic
    const Reducer* reducer
    Projection projection
    char* initial  # NULL, or 8 bytes: one more value of every window
    Type initial_type

# Positions `spacing` apart. Those that are `modulus` times an index below `length` are real.
cdef struct Lattice:
    Py_ssize_t spacing, modulus, length
    Py_ssize_t divisor, inverse  # the gcd of spacing and modulus, and 1 / spacing in units of it

# The real ones among some positions: which they are, and their indices.
cdef struct Run:
    Py_ssize_t first, count, period
    Py_ssize_t index, index_stride

cdef int read_geometry(Geometry* geometry, windows, tuple arrays, cnp.ndarray per_window) except -1
cdef Method method_of(Program program, const Geometry* geometry, Type result, double parameter,
                      cnp.ndarray initial) except *


cdef inline void add_initial(const Method* method, States states, Py_ssize_t columns, double* row,
                             Workspace* workspace) noexcept nogil:
    """`row` is scratch."""
    if method.initial != NULL:
        gather(row, Patch(method.initial, 1, columns, 0, 0), 8, NULL)
        reduce_plainly(method.reducer, states,
                       plain_tile(row, 0, 1, columns, method.initial_type, False), False, workspace)


cdef inline Lattice lattice_of(Py_ssize_t spacing, Py_ssize_t modulus,
                               Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t a = spacing, b = modulus, x = 1, y = 0, quotient
    while b:  # Euclid's algorithm, with x * spacing = a modulo the modulus
        quotient = a // b
        a, b, x, y = b, a - quotient * b, y, x - quotient * y
    return Lattice(spacing, modulus, length, a, floor_modulo(x, modulus // a))


cdef inline Py_ssize_t floor_modulo(Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return (a % b + b) % b


cdef inline Py_ssize_t count_below(Py_ssize_t start, Py_ssize_t spacing, Py_ssize_t count,
                                   Py_ssize_t bound) noexcept nogil:
    """How many of `count` positions lie below the bound."""
    if start + (count - 1) * spacing < bound:
        return count
    return 0 if start >= bound else ceil_divide(bound - start, spacing)


cdef inline Run real_among(const Lattice* lattice, Py_ssize_t start,
                           Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t spacing = lattice.spacing, modulus = lattice.modulus, period, missing
    cdef Py_ssize_t first = count_below(start, spacing, count, 0)
    cdef Py_ssize_t stop = count_below(start, spacing, count, (lattice.length - 1) * modulus + 1)
    if modulus == 1:
        return Run(first, max(stop - first, 0), 1, start + first * spacing, spacing)
    period, missing = modulus // lattice.divisor, floor_modulo(-start - first * spacing, modulus)
    first += missing // lattice.divisor * lattice.inverse % period
    if missing % lattice.divisor or first >= stop:
        return Run(0, 0, 1, 0, 0)
    return Run(first, ceil_divide(stop - first, period), period,
               (start + first * spacing) // modulus, spacing // lattice.divisor)
