# Any reducers, by group. Many series go panel by panel (series.pxd). A few go one at a time: in
# stretches if there are few groups (blocks.pxd), and otherwise in ranges of groups (ranges.pxd).
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals

from ...base.reducer cimport *
from ..core.calls.launches cimport Run, launch, link
from ..core.scratch cimport Scratch
from ..core.slices cimport read_arrays, read_results
from ..core.tapes.program cimport Program
from ..core.tapes.tape cimport Tape
from .blocks cimport FEW_GROUPS, sweep_stretches
from .dealing cimport ascend
from .ranges cimport sweep_scattered, sweep_sorted
from .series cimport suits_panels, sweep_panels
from .tiles cimport Groups

import numpy

cnp.import_array()


def sweep_groups(Program program not None, tuple arrays not None, int kept,
                 cnp.ndarray codes not None, int32_t size, double parameter, tuple out not None,
                 bint pads):
    """Each of `out` has an axis for the groups, and then the kept ones. Returns the faults.

    A code that is negative or too large is no group's.
    `pads` says that every reducer leaves out whatever has NaN in the first array.
    """
    cdef Scratch own = Scratch(sizeof(Groups))
    cdef Groups* groups = <Groups*>own.data
    read_groups(groups, program, arrays, kept, codes, size, out)
    groups.parameter = parameter
    groups.pads = pads and not among(groups.slices.inputs[0].type, INTEGERS)
    if groups.slices.bands * groups.slices.lanes * size == 0:
        return 0
    return launch(<Run>run_plan, own, groups.slices.inputs, arrays, groups.outputs, out, program,
                  link(&groups.codes, codes))


cdef int read_groups(Groups* groups, Program program, tuple arrays, int kept,
                     cnp.ndarray codes, int32_t size, tuple out) except -1:
    cdef const Tape* tape = &program.tape
    cdef int i
    read_arrays(&groups.slices, program, arrays, kept)
    if (codes.dtype != numpy.int32 or not cnp.PyArray_ISCARRAY_RO(codes)
            or numpy.shape(codes) != (groups.slices.length,)):
        raise ValueError("the codes must be contiguous int32, one for each place")
    if len(out) != tape.output_count:
        raise ValueError(f"the program has {tape.output_count} results")
    for i in range(tape.output_count):
        read_results(&groups.outputs[i], &groups.slices, <cnp.ndarray?>out[i], size, False)
        if tape.outputs[i].sink < 0 or groups.outputs[i].type != tape.outputs[i].projection.type:
            raise ValueError("the results do not go with the program")
    for i in range(tape.sink_count):
        if tape.sinks[i].initial >= 0:
            raise TypeError("groups take no initial value")
    groups.codes, groups.size = <int32_t*>codes.data, size
    groups.indexed, groups.faults = program.indexed, 0
    return 0


cdef int run_plan(Groups* groups) except -1:
    """A group with too few values is no fault."""
    cdef int faults = sweep(groups)
    return (faults | groups.faults) & ~(EMPTY | NO_FREEDOM)


cdef int sweep(Groups* groups) except -1:
    cdef Py_ssize_t length = groups.slices.length
    if suits_panels(&groups.slices):
        return sweep_panels(groups)
    if groups.size <= FEW_GROUPS:
        return sweep_stretches(groups)
    if all_ascend(groups.codes, length):
        return sweep_sorted(groups)
    return sweep_scattered(groups)


cdef bint all_ascend(const int32_t* codes, Py_ssize_t count) except -1:
    cdef Stretch part = Stretch(0, 0)
    while next_stretch(&part, count, NULL):
        if not ascend(codes + part.start, min(part.stop + 1, count) - part.start):
            return False
        PyErr_CheckSignals()
    return True
