cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_RawFree

from ....base.kernel cimport *
from ..scratch cimport align, allocate
from ..tapes.tape cimport MAX_INPUTS

cdef extern from *:
    """
    static _Thread_local PyObject *nr_recording;
    """
    PyObject* this_threads "nr_recording"
    object PyObject_Vectorcall(object function, PyObject** args, size_t count, PyObject* names)

cnp.import_array()


cdef Recording open_recording():
    """That of this thread, or None."""
    return None if this_threads == NULL else <Recording>this_threads


def refuse_preparing():
    """Python has changed a result in its place, or done something else that no launch repeats."""
    if this_threads != NULL:
        (<Recording>this_threads).refused = True


def pick(outputs, index):
    """`outputs[index]`. A scalar is a copy, so a recording must be told where it came from."""
    found = outputs[index]
    if this_threads != NULL and isinstance(found, cnp.generic):
        (<Recording>this_threads).picked.append((found, outputs[index, ...]))
    return found


cdef inline (char*, char*) extent_of(cnp.ndarray array) noexcept:
    cdef char* start = array.data
    cdef char* stop = start + cnp.PyArray_ITEMSIZE(array)
    cdef Py_ssize_t axis, reach
    for axis in range(array.ndim):
        reach = array.strides[axis] * (array.shape[axis] - 1)
        start, stop = start + min(reach, 0), stop + max(reach, 0)
    return start, stop


cdef Place place_among(list arrays, cnp.ndarray view) except *:
    """The array is -1 unless exactly one holds the view."""
    cdef (char*, char*) own = extent_of(view), other
    cdef Place place = Place(-1, 0)
    cdef Py_ssize_t i
    for i in range(len(arrays)):
        if type(arrays[i]) is cnp.ndarray:
            other = extent_of(arrays[i])
            if other[0] <= own[0] and own[1] <= other[1]:
                if place.array >= 0:
                    return Place(-1, 0)
                place = Place(i, view.data - (<cnp.ndarray>arrays[i]).data)
    return place


@cython.final
cdef class Recording:
    def __cinit__(self):
        self.launches, self.picked = [], []

    cdef object of_call(self, function, PyObject** args, size_t count, PyObject* names):
        global this_threads
        this_threads = <PyObject*>self
        try:
            return PyObject_Vectorcall(function, args, count, names)
        finally:
            this_threads = NULL

    cdef Place read(self, cnp.ndarray view) except *:
        """Any other input than an argument is something that Python has made of the values."""
        cdef Place place = place_among(self.arguments, view)
        self.refused |= place.array < 0
        self.unread.discard(place.array)
        return place

    cdef Place write(self, cnp.ndarray view) except *:
        """Any other output than a result is something that Python has gone on to use."""
        cdef Place place = place_among(self.results, view)
        self.refused |= place.array < 0
        if place.array >= 0 and self.unwritten[place.array] is not None:
            self.unwritten[place.array] -= view.nbytes
        return place

    cdef Py_ssize_t make(self, result) except -2:
        """The number of the result that it is."""
        numbers = [i for i, each in enumerate(self.results) if each is result]
        if len(numbers) != 1 or self.unwritten[numbers[0]] is None:  # True is only one object
            self.refused = True
            return -1
        self.unwritten[numbers[0]] = None
        return numbers[0]


cdef class Launch:
    cdef int bind(self, Recording recording) except -1:
        """Finds its arrays among the call's, and lets go of them."""
        raise NotImplementedError

    cdef int run(self, PyObject** arguments, PyObject** results) except -1:
        """Returns the faults."""
        raise NotImplementedError


@cython.final
cdef class PlanLaunch(Launch):
    """Of a walk whose plan reaches its arrays only through their Strided."""

    cdef Run walk
    cdef bytes plan  # as it was before it ran
    cdef object kept, arrays
    cdef Py_ssize_t count, inputs, output  # the last two are offsets in the plan
    cdef Place[MAX_INPUTS] sources
    cdef Place target

    cdef int bind(self, Recording recording) except -1:
        cdef Py_ssize_t i
        for i in range(self.count):
            self.sources[i] = recording.read(self.arrays[i])
        self.target, self.arrays = recording.write(self.arrays[self.count]), None
        return 0

    cdef int run(self, PyObject** arguments, PyObject** results) except -1:
        cdef void* memory = allocate(self.size)
        cdef char* plan = <char*>memcpy(align(memory), <char*>self.plan, self.size)
        cdef Strided* inputs = <Strided*>(plan + self.inputs)
        cdef Strided* output = <Strided*>(plan + self.output)
        cdef Py_ssize_t i
        for i in range(self.count):
            inputs[i].data = ((<cnp.ndarray>arguments[self.sources[i].array]).data
                              + self.sources[i].offset)
        output.data = (<cnp.ndarray>results[self.target.array]).data + self.target.offset
        try:
            return self.walk(plan)
        finally:
            PyMem_RawFree(memory)


cdef int launch(Run run, Scratch plan, Strided* inputs, tuple arrays, Strided* output,
                cnp.ndarray out, object kept) except -1:
    """Runs a plan that has read the arrays into `inputs`, and `out` into `output`. It may point to
    what is `kept`, but not into itself."""
    cdef Recording recording = open_recording()
    if recording is None:
        return run(plan.data)
    cdef PlanLaunch own = PlanLaunch.__new__(PlanLaunch)
    own.walk, own.plan, own.kept, own.arrays = run, plan.data[:plan.size], kept, (*arrays, out)
    own.count, own.size = len(arrays), plan.size
    own.inputs, own.output = <char*>inputs - plan.data, <char*>output - plan.data
    cdef int faults = run(plan.data)
    recording.launches.append(own)
    recording.faulted |= faults != 0
    return faults
