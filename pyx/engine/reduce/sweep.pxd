# A sweep is one read of some arrays, which reduces them along axes or stores what a tape makes.
from ...base.reducer cimport *
from ..core.arrays cimport ArrayObject
from ..core.tapes.tape cimport Machine, Tape
from .layouts.layout cimport Layout, Operands
from .layouts.prefetch cimport Prefetch

# Where a sink's states lie within a block of all the sinks' states.
cdef struct Placement:
    Py_ssize_t offset, stride, fold

cdef struct Sweep:
    const Tape* tape
    Operands operands
    Layout layout
    ArrayObject** scalars
    double[MAX_OPERANDS] parameters  # for each output
    unsigned char[MAX_OPERANDS] faults  # likewise
    int tape_faults
    bint[MAX_OPERANDS] swapped, aligned, in_place  # of each input
    Placement[MAX_OPERANDS] placements
    Prefetch prefetch
    bint whole  # each tile gives results at once, with no states in between
    bint settles  # a panel's results may be known before its end
    Py_ssize_t batch, chunks, chunk_tiles
    Py_ssize_t buffer_size, block_size  # a slot is a block
    Workspace workspace  # for a few values, which need no worker
    Py_ssize_t settled_task  # the later chunks of its panel are not needed

cdef struct Worker:
    Machine machine
    unsigned char* faults  # the sweep's
    double* results  # room for two rows of a panel
    Workspace* workspace

# A block of states starts with a line that says whether it holds any.
cdef struct BlockHead:
    bint skipped

cdef int run_sweep(Sweep* sweep) except -1


cdef inline States states_in(const Sweep* sweep, char* block, int sink) noexcept nogil:
    return States(<double*>(block + sweep.placements[sink].offset), sweep.placements[sink].stride)
