# Reads whole slices, a tile at a time, for the walks that keep no states.
#
# The arrays have one shape, with the kept axes first (see ndreduce._run.slices). Neighbours along
# the last kept axis are lanes. The tape ends by storing the values, and then any mask, and
# any weights or second values.
cimport numpy as cnp

from .arrays cimport MAX_AXES, Strided
from .program cimport Program
from .tape cimport *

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

# One worker's.
cdef struct Reader:
    Machine machine
    const Slices* slices
    char* starts[MAX_INPUTS]  # of the first open slice
    Patch[MAX_INPUTS] patches
    View[MAX_INPUTS] stored

cdef int read_arrays(Slices* slices, Program program, tuple arrays, int kept) except -1
cdef int read_slices(Slices* slices, Program program, tuple arrays, int kept) except -1
cdef Reader* take_reader(char** memory, const Slices* slices, bint real) noexcept
cdef void open_slices(Reader* reader, Py_ssize_t band, Py_ssize_t lane) noexcept nogil
cdef Tile read_tile(Reader* reader, Py_ssize_t lanes, Py_ssize_t start, Py_ssize_t stop,
                    bint across) noexcept nogil
cdef void write_patch(Patch out, Type type, const double* results, Py_ssize_t pitch, Type given,
                      char* buffer) noexcept nogil


cdef inline Py_ssize_t offset_of(const Slices* slices, const Py_ssize_t* strides, Py_ssize_t band,
                                 Py_ssize_t lane) noexcept nogil:
    """Of a slice, in an array whose kept axes have these strides."""
    cdef Py_ssize_t offset = lane * strides[slices.kept - 1]
    cdef int axis
    for axis in range(slices.kept - 2, -1, -1):
        offset += band % slices.shape[axis] * strides[axis]
        band //= slices.shape[axis]
    return offset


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
