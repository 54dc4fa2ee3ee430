# A sweep as a launch of a prepared call. It lays its arrays out for itself and makes its own
# results, so one serves arrays of any shape.
cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject

from ..core.arrays cimport dtype_of
from ..core.calls.forms cimport Form
from ..core.calls.launches cimport Launch, Place, Recording, open_recording, put
from ..core.tapes.program cimport Program
from ..core.tapes.tape cimport MAX_INPUTS, Tape
from .calls cimport borrow_sweep, give_back, sweep_arrays
from .few cimport reduce_few
from .sweep cimport Sweep

from ..core.jobs.threads import DefaultMode

cdef extern from *:
    object make_scalar "PyArray_Scalar"(void* value, cnp.dtype dtype, void* base)

cnp.import_array()


def launch_sweep(Program program not None, tuple arrays not None, axis, bint keepdims,
                 double parameter, cnp.ndarray out, conclude):
    """As `sweep`, with at most one `out`. Returns `conclude(outputs, faults)`, which is a list."""
    if program.scalar_types or (out is not None and program.tape.output_count != 1):
        raise ValueError("the program has scalars, or several results for one out")
    cdef SweepLaunch own = SweepLaunch.__new__(SweepLaunch)
    own.program, own.axis, own.keepdims, own.parameter = program, axis, keepdims, parameter
    cdef int faults
    outputs = own.sweep(arrays, None if out is None else (out,), &faults)
    results = conclude([*outputs], faults)
    cdef Recording recording = open_recording()
    if recording is not None:
        own.conclude, own.arrays, own.results = conclude, arrays, [*results]
        own.is_plain = not faults and [*map(id, outputs)] == [*map(id, results)]
        own.dtype = dtype_of(program.tape.outputs[0].projection.type)
        recording.launches.append(own)
        recording.refused |= out is not None or len(arrays) > MAX_INPUTS
    return results


@cython.final
cdef class SweepLaunch(Launch):
    cdef Program program
    cdef object axis, conclude, arrays, results
    cdef bint keepdims, gives_scalar
    cdef bint is_plain  # without faults, its outputs are its results
    cdef double parameter
    cdef Place[MAX_INPUTS] sources
    cdef list forms  # of its arrays, or None for one that is an argument itself
    cdef list targets  # the numbers of its results among the call's
    cdef Py_ssize_t target  # the first
    cdef cnp.dtype dtype  # of the first output

    cdef int bind(self, Recording recording) except -1:
        self.forms = []
        for i, array in enumerate(self.arrays[:MAX_INPUTS]):
            self.sources[i] = recording.read(array)
            is_whole = any([array is each for each in recording.arguments])
            self.forms.append(None if is_whole else Form(array))
        # Results that are not plain are concluded in blocks, if there are many.
        self.takes_any_shape = self.is_plain and self.forms == [None]
        self.gives_scalar = self.takes_any_shape and self.axis is None and not self.keepdims
        self.targets = [recording.make(each) for each in self.results]
        self.target, self.arrays, self.results = self.targets[0], None, None
        return 0

    cdef int run(self, PyObject** arguments, PyObject** results) except -1:
        """It deals with its own faults."""
        cdef Sweep* sweep
        cdef int faults = -1, i
        cdef double scalar
        if self.gives_scalar:  # then a few values need no array for their result
            sweep = borrow_sweep()
            faults = reduce_few(&self.program.tape, <cnp.ndarray>arguments[self.sources[0].array],
                                self.parameter, <char*>&scalar, &sweep.workspace)
            give_back(sweep)
        if faults == 0:
            put(results, self.target, make_scalar(&scalar, self.dtype, NULL))
            return 0
        arrays = [self.source(arguments, i) for i in range(len(self.forms))]
        found = self.sweep(tuple(arrays), None, &faults)
        if faults or not self.is_plain:
            with DefaultMode():
                found = self.conclude(found, faults)
        for i in range(len(self.targets)):
            put(results, self.targets[i], found[i])
        return 0

    cdef inline object source(self, PyObject** arguments, int i):
        cdef cnp.ndarray argument = <cnp.ndarray>arguments[self.sources[i].array]
        cdef Form form = self.forms[i]
        return argument if form is None else form.array(argument.data + self.sources[i].offset)

    cdef object sweep(self, tuple arrays, tuple out, int* faults):
        cdef const Tape* tape = &self.program.tape
        cdef Sweep* sweep = borrow_sweep()
        cdef int i
        try:
            for i in range(tape.output_count):
                sweep.parameters[i] = self.parameter
            outputs = sweep_arrays(sweep, self.program, arrays, self.axis, self.keepdims, out)
            faults[0] = sweep.tape_faults
            for i in range(tape.output_count):
                faults[0] |= sweep.faults[i]
            return outputs
        finally:
            give_back(sweep)
