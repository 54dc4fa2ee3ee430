# Reads whole slices, a tile at a time, for the walks that keep no states.
#
# The arrays have one shape, with the kept axes first (see ndreduce._ops.layout). Neighbours along
# the last kept axis are lanes. The tape ends by storing the values, and then any mask, and
# any weights or second values.
cimport numpy as cnp

from ...base.kernel cimport *
from .arrays cimport Strided
from .kernels cimport memory
from .scratch cimport Arena, ceil_divide
from .tapes.program cimport Program
from .tapes.tape cimport MAX_INPUTS, Machine, Tape, View, equip_machine

cdef enum:
    TILE_VALUES = 4096

cdef struct Slices:
    const Tape* tape
    int kept, ndim
    Py_ssize_t[MAX_AXES] shape
    Strided[MAX_INPUTS] inputs
    Type type  # of the values, as the tape stores them
    int mask, weights  # the numbers of those outputs of the tape, or -1
    Py_ssize_t bands, lanes, length  # bands * lanes is the number of slices

# Some neighbouring slices.
cdef struct Panel:
    Py_ssize_t band, lane, lanes

# One worker's.
cdef struct Reader:
    Machine machine
    const Slices* slices
    Panel panel  # that is open
    char* starts[MAX_INPUTS]  # of its first slice
    const Py_ssize_t* places  # NULL, or the only ones to read, such as the members of a group
    const Py_ssize_t* tile_places
    bint across
    Patch[MAX_INPUTS] patches
    View[MAX_INPUTS] stored

cdef int read_arrays(Slices* slices, Program program, tuple arrays, int kept) except -1
cdef int read_slices(Slices* slices, Program program, tuple arrays, int kept) except -1
cdef int read_results(Strided* output, const Slices* slices, cnp.ndarray out, Py_ssize_t count,
                      bint last) except -1
cdef Tile read_tile(Reader* reader, Py_ssize_t start, Py_ssize_t stop, bint across) noexcept nogil
cdef void write_patch(Patch out, Type type, const void* results, Py_ssize_t pitch, Type given,
                      char* buffer) noexcept nogil


cdef inline void equip_reader(Reader* reader, const Slices* slices, Arena* arena) noexcept nogil:
    reader.slices, reader.places = slices, NULL
    equip_machine(&reader.machine, slices.tape, TILE_VALUES * slices.tape.widest, arena)


cdef inline Py_ssize_t lanes_nearer(const Slices* slices) noexcept nogil:
    """By how many bytes neighbouring slices are nearer than the values of one. Often negative."""
    return (llabs(slices.inputs[0].strides[slices.ndim - 1])
            - llabs(slices.inputs[0].strides[slices.kept - 1]))


cdef inline Py_ssize_t count_panels(const Slices* slices, Py_ssize_t lanes) noexcept nogil:
    return slices.bands * ceil_divide(slices.lanes, lanes)


cdef inline Panel panel_of(const Slices* slices, Py_ssize_t lanes,
                           Py_ssize_t number) noexcept nogil:
    cdef Py_ssize_t panels = slices.lanes if lanes == 1 else ceil_divide(slices.lanes, lanes)
    cdef Py_ssize_t lane = number % panels * lanes
    return Panel(number // panels, lane, min(lanes, slices.lanes - lane))


cdef inline char* start_of(const Slices* slices, const Strided* array, Panel panel) noexcept nogil:
    cdef char* start = array.data + panel.lane * array.strides[slices.kept - 1]
    cdef int axis
    for axis in range(slices.kept - 2, -1, -1):
        start += panel.band % slices.shape[axis] * array.strides[axis]
        panel.band //= slices.shape[axis]
    return start


cdef inline void open_panel(Reader* reader, Panel panel) noexcept nogil:
    cdef int i
    reader.panel = panel
    for i in range(reader.slices.tape.inputs):
        reader.starts[i] = start_of(reader.slices, &reader.slices.inputs[i], panel)


cdef inline Patch results_of(const Slices* slices, const Strided* output, Panel panel,
                             Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    """A row for each of some results of a slice, and a column for each slice."""
    return Patch(start_of(slices, output, panel) + first * output.strides[slices.kept], count,
                 panel.lanes, output.strides[slices.kept], output.strides[slices.kept - 1])


cdef inline Patch in_own_type(Patch out, Type type, const void* results, Py_ssize_t pitch,
                              Type given, char* buffer) noexcept nogil:
    """The results that write_patch copies to `out`."""
    if type != given:
        memory.cast(buffer, type, <char*>results, given, (out.rows - 1) * pitch + out.columns)
        results = buffer
    return Patch(<char*>results, out.rows, out.columns, pitch * size_of(type), size_of(type))


cdef inline Tile row_of(Tile tile, Py_ssize_t row) noexcept nogil:
    skip_rows(&tile, row)
    tile.rows = 1
    return tile


cdef inline const double* weights_of(const Reader* reader, Py_ssize_t row) noexcept nogil:
    """For a row of the last tile; NULL if there are none."""
    if reader.slices.weights < 0:
        return NULL
    cdef const View* view = &reader.stored[reader.slices.weights]
    return <const double*>(view.data + row * view.stride)
