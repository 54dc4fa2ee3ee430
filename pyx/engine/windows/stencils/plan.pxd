# What Python has planned, as the engine reads and checks it.
cimport numpy as cnp

from ....base.stencil cimport *
from ...core.scratch cimport round_up
from ..geometry cimport Geometry
from .edges cimport Mode

cdef enum:
    CIRCUIT_BYTES = 20 << 10  # of the spare planes, which should stay in the first cache
    LEAST_CHUNK = 8 * LINE  # bytes
    MOST_VALUES = 1 << 30  # of a tile

# Boxes that are a product of windows take a pass for each axis, and others take one in all.
cdef struct Pass:
    Py_ssize_t[MAX_AXES] sizes  # of its window
    Py_ssize_t[MAX_AXES] outputs, strides  # of its tile, in values
    Py_ssize_t volume
    Py_ssize_t spare_bytes
    # Order takes one of these two, and sums take neither.
    Circuit circuit
    Footprint footprint

cdef struct Plan:
    Geometry geometry  # the inputs are the values, and any mask
    Mode[MAX_AXES] modes
    const char* constant  # or NULL, if what lies beyond the edges is absent
    bint hides  # the mask is nonzero for the values that are absent
    Stencil stencil
    Stenciling kernels
    Py_ssize_t[MAX_AXES] box  # the outputs that go through all the passes together
    int count
    Pass* passes
    Py_ssize_t volume, spare_bytes  # the most of any pass
    Py_ssize_t buffer_bytes  # of one part of a box, between two passes


cdef inline int read_stencil(Stencil* stencil, given, Type loaded, Type result) except -1:
    stencil.target, stencil.form = <Target><int>given.target, <Form><int>given.form
    stencil.type, stencil.result, stencil.skipna = loaded, result, given.skipna
    stencil.counted, stencil.taps, stencil.percent = given.counted, given.taps, given.percent
    stencil.parts = 1 + (stencil.form >= PAIRS) + stencil.counted
    cdef int types = REALS if stencil.form == KEYS else <int>FLOAT64
    if (given.target not in range(COUNT + 1) or given.form not in range(WHOLES + 1)
            or (stencil.form == KEYS) != (stencil.target < SUM)
            or not among(loaded, WIDE_INTEGERS if stencil.form == WHOLES else types)
            or (stencil.parts > 1 and stencil.target not in (PERCENTILE, SUM, MEAN))
            or not 0 <= stencil.percent <= 100):
        raise ValueError(f"there is no such stencil: {given}")
    return 0


cdef inline int read_pass(Pass* one, given, int ndim, const Stencil* stencil) except -1:
    """`given` must outlive it."""
    cdef Py_ssize_t reach = 0, narrow_reach = 0, length
    cdef int axis
    one.volume = 1
    for axis in range(ndim - 1, -1, -1):
        one.sizes[axis], length = given.sizes[axis], given.tile[axis]
        if not 0 < one.sizes[axis] <= length <= MOST_VALUES // one.volume:
            raise ValueError("the tile does not suit the window")
        one.outputs[axis], one.strides[axis] = length - one.sizes[axis] + 1, one.volume
        reach += (one.sizes[axis] - 1) * one.volume
        narrow_reach = reach if one.volume % LANES else narrow_reach
        one.volume *= length
    one.circuit.count = one.footprint.count = one.spare_bytes = 0
    if stencil.form != KEYS:
        one.spare_bytes = round_up((one.volume + LANES * narrow_reach + SLACK) * 8, LINE)
        return 0
    if given.gates is not None:
        return read_circuit(one, given.gates, reach, stencil)
    if stencil.target != PERCENTILE or size_of(stencil.type) != 8:
        raise ValueError("only a percentile of 64-bit keys can go by ranks")
    return read_footprint(&one.footprint, given.runs, reach)


cdef inline const void* table_of(cnp.ndarray table, size_t row_size) except NULL:
    if (table is None or table.descr.type_num != cnp.NPY_INTP or not cnp.PyArray_ISCARRAY_RO(table)
            or table.ndim != 2 or not table.shape[0]
            or table.shape[1] * sizeof(Py_ssize_t) != row_size):
        raise TypeError("expected a contiguous table of indices")
    return table.data


cdef inline int read_circuit(Pass* one, gates, Py_ssize_t reach, const Stencil* stencil) except -1:
    cdef const Gate* gate = <const Gate*>table_of(gates, sizeof(Gate))
    cdef Py_ssize_t count = len(gates), size = size_of(stencil.type), spares = 0, extra = 0, i
    for i in range(count):
        spares, extra = max(spares, gate[i].out - 1), max(extra, gate[i].extra)
    for i in range(count):
        if not (0 <= gate[i].operator <= COPY and 0 < gate[i].out <= count
                and 0 <= gate[i].extra <= extra <= reach
                and min(gate[i].first, gate[i].second) > -stencil.parts
                and is_within(gate[i].first, gate[i].first_shift, spares,
                              (extra if gate[i].first > 0 else reach) - gate[i].extra)
                and is_within(gate[i].second, gate[i].second_shift, spares,
                              (extra if gate[i].second > 0 else reach) - gate[i].extra)):
            raise ValueError("a gate reaches beyond its planes")
    cdef Py_ssize_t chunk = CIRCUIT_BYTES // max(spares, 1) - extra * size
    chunk = round_up(min(max(chunk, LEAST_CHUNK, 8 * extra * size), one.volume * size), LINE)
    one.circuit = Circuit(gate, count, chunk // size, round_up(chunk + extra * size, LINE) + LINE)
    one.spare_bytes = spares * one.circuit.pitch
    return 0


cdef inline bint is_within(Py_ssize_t plane, Py_ssize_t shift, Py_ssize_t spares,
                           Py_ssize_t room) noexcept:
    return plane < spares + 2 and plane != 1 and 0 <= shift <= room


cdef inline int read_footprint(Footprint* footprint, runs, Py_ssize_t reach) except -1:
    cdef const TapRun* run = <const TapRun*>table_of(runs, sizeof(TapRun))
    cdef Py_ssize_t i
    footprint[0] = Footprint(run, len(runs))
    for i in range(footprint.count):
        if not (run[i - 1].stop if i else 0) <= run[i].start < run[i].stop <= reach + 1:
            raise ValueError("the runs of taps must ascend within the window")
    return 0
