# Windows. There are two ways to go over them.
#
# Along one axis, at a cost that does not depend on the window's length:
#   lanes        loads and stores blocks of the axis, side by side
#   passes       cuts a pass into units
#   moving       van Herk's method, on one unit
#   separable    a pass for each axis, a box of outputs at a time
# Tap by tap, for small windows and for users' functions:
#   taps         loads one tap of each window in a box of outputs
#   functions    runs a traced function on two tiles
#   pooling      reduces the taps
#   selecting    chooses one of them
#   scattering   combines a source value into the chosen place
#
# Tap k of output o is at position o * stride + k * dilation - low. It is real if that is
# base_dilation times an index of the axis. The caller has bounded all these against overflow.

cdef struct Window:
    Py_ssize_t length, size, stride, low, dilation, base_dilation, outputs

cdef struct Strided:
    char* data
    Py_ssize_t[MAX_AXES] strides
    Type type
    bint swapped
    Py_ssize_t plane  # for an array of states, the bytes from field to field; else 0

cdef struct Geometry:
    int ndim
    Window[MAX_AXES] windows
    Strided input, output
    Watch* watch  # a task has at least one whole window, which can take any time

# What to compute of each window.
cdef struct Method:
    const Reducer* reducer
    Output output
    Type type  # of the tiles
    bint skipna
    double ddof, min_count

# Positions `step` apart, of which those that are `modulus` times an index below `length` are real.
cdef struct Lattice:
    Py_ssize_t step, modulus, length
    Py_ssize_t divisor, inverse  # the gcd of step and modulus, and 1 / step in units of it

# The real ones among some positions: which they are, and their indices.
cdef struct Run:
    Py_ssize_t first, count, period
    Py_ssize_t index, index_step


cdef Lattice lattice_of(Py_ssize_t step, Py_ssize_t modulus, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t a = step, b = modulus, x = 1, y = 0, quotient
    while b:  # Euclid's algorithm, with x * step = a modulo the modulus
        quotient = a // b
        a, b, x, y = b, a - quotient * b, y, x - quotient * y
    return Lattice(step, modulus, length, a, floor_modulo(x, modulus // a))


cdef inline Py_ssize_t floor_modulo(Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return (a % b + b) % b


cdef inline Py_ssize_t steps_below(Py_ssize_t start, Py_ssize_t step, Py_ssize_t count,
                                   Py_ssize_t bound) noexcept nogil:
    """How many of `count` positions lie below the bound."""
    if start + (count - 1) * step < bound:
        return count
    return 0 if start >= bound else ceil_divide(bound - start, step)


cdef Run real_among(const Lattice* lattice, Py_ssize_t start, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t step = lattice.step, modulus = lattice.modulus, period, missing
    cdef Py_ssize_t first = steps_below(start, step, count, 0)
    cdef Py_ssize_t stop = steps_below(start, step, count, (lattice.length - 1) * modulus + 1)
    if modulus == 1:
        return Run(first, max(stop - first, 0), 1, start + first * step, step)
    period, missing = modulus // lattice.divisor, floor_modulo(-start - first * step, modulus)
    first += missing // lattice.divisor * lattice.inverse % period
    if missing % lattice.divisor or first >= stop:
        return Run(0, 0, 1, 0, 0)
    return Run(first, ceil_divide(stop - first, period), period, (start + first * step) // modulus,
               step // lattice.divisor)


cdef Window window_of(tuple numbers) except *:
    length, size, stride, low, dilation, base_dilation, outputs = numbers
    return Window(length, size, stride, low, dilation, base_dilation, outputs)


def empty_windows(tuple numbers):
    """For each output along one axis, whether it has no real tap."""
    cdef Window window = window_of(numbers)
    cdef Lattice taps = lattice_of(window.dilation, window.base_dilation, window.length)
    cdef cnp.ndarray empty = numpy.empty(window.outputs, bool)
    cdef Py_ssize_t i
    for i in range(window.outputs):
        empty.data[i] = real_among(&taps, i * window.stride - window.low, window.size).count == 0
    return empty


cdef int read_geometry(Geometry* geometry, windows, cnp.ndarray a,
                       cnp.ndarray per_window) except -1:
    cdef int axis
    geometry.ndim = a.ndim
    if a.ndim == 0 or len(windows) != a.ndim or per_window.ndim != a.ndim:
        raise ValueError("there must be a window for each axis")
    for axis in range(a.ndim):
        geometry.windows[axis] = window_of(tuple(windows[axis]))
        if (geometry.windows[axis].length != a.shape[axis]
                or geometry.windows[axis].outputs != per_window.shape[axis]):
            raise ValueError("the windows do not go with the arrays")
    read_strided(&geometry.input, a)
    read_strided(&geometry.output, per_window)
    return 0


cdef int read_strided(Strided* strided, cnp.ndarray array) except -1:
    cdef int axis
    strided.data, strided.type, strided.plane = array.data, known_type(array.descr), 0
    strided.swapped = cnp.PyArray_ISBYTESWAPPED(array)
    for axis in range(array.ndim):
        strided.strides[axis] = array.strides[axis]
    return 0


cdef Method method_of(tuple options, cnp.ndarray out) except *:
    name, statistic, skipna, ddof, min_count = options
    cdef Method method
    method.reducer = find_reducer(name)
    method.output = output_for(method.reducer, 0, (statistic, GIVES_NAN), out.descr)
    method.skipna, method.ddof, method.min_count = skipna, ddof, min_count
    return method


cdef char* converted(char* raw, const Strided* origin, Type type, char* out,
                     Py_ssize_t count) noexcept nogil:
    """Values as they were copied from an array, in a type: in `raw` if they have it already."""
    if origin.swapped:
        to_native(raw, origin.type, count)
    if origin.type == type:
        return raw
    target.cast(out, type, raw, origin.type, count)
    return out


cdef int run_with_scratch(Job* job, char** scratch, Py_ssize_t size) except -1:
    cdef void* memory = allocate(size)
    scratch[0] = align(memory)
    try:
        run_job(job)
    finally:
        PyMem_RawFree(memory)
    return 0
