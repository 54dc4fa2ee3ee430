cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_RawFree

from ....base.kernel cimport *
from ..scratch cimport align, allocate
from .forms cimport Form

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
cdef class Decision(Launch):
    """Not a walk, but a question about an argument's values, by whose answer Python has planned."""

    cdef object question, answer, view
    cdef Form form
    cdef Place source

    cdef int bind(self, Recording recording) except -1:
        self.source = place_among(recording.arguments, self.view)
        recording.refused |= self.source.array < 0
        self.form, self.view = Form(self.view), None
        return 0

    cdef int run(self, PyObject** arguments, PyObject** results) except -1:
        """Another answer counts as a fault."""
        return self.question(self.form.array(address(arguments, self.source))) != self.answer


def decide(question, values):
    """`question(values)`. A prepared call asks again, and is good while the answer is the same."""
    global this_threads
    cdef Recording recording = open_recording()
    if recording is None or type(values) is not cnp.ndarray:
        return question(values)
    cdef Decision own = Decision.__new__(Decision)
    this_threads = NULL
    try:
        own.question, own.answer, own.view = question, question(values), values
    finally:
        this_threads = <PyObject*>recording
    recording.launches.append(own)
    return own.answer


cdef inline char* address(PyObject** arrays, Place place) noexcept:
    return (<cnp.ndarray>arrays[place.array]).data + place.offset


cdef struct Link:
    Py_ssize_t pointer  # its offset in the plan
    Place place


@cython.final
cdef class PlanLaunch(Launch):
    """Of a walk whose plan reaches each of its arrays through one pointer."""

    cdef Run walk
    cdef bytes plan  # as it was before it ran
    cdef object kept
    cdef list arrays  # those that it reads, and then those that it writes
    cdef Scratch links  # one for each of those
    cdef Py_ssize_t reads, count

    cdef int bind(self, Recording recording) except -1:
        cdef Link* links = <Link*>self.links.data
        cdef Py_ssize_t i
        for i in range(self.count):
            links[i].place = (recording.read(self.arrays[i]) if i < self.reads
                              else recording.write(self.arrays[i]))
        self.arrays = None
        return 0

    cdef int run(self, PyObject** arguments, PyObject** results) except -1:
        cdef void* memory = allocate(self.size)
        cdef char* plan = <char*>memcpy(align(memory), <char*>self.plan, self.size)
        cdef const Link* links = <Link*>self.links.data
        cdef Py_ssize_t i
        for i in range(self.count):
            (<char**>(plan + links[i].pointer))[0] = address(
                arguments if i < self.reads else results, links[i].place)
        try:
            return self.walk(plan)
        finally:
            PyMem_RawFree(memory)


cdef int launch(Run run, Scratch plan, Strided* inputs, tuple arrays, Strided* outputs, tuple out,
                object kept, tuple links=()) except -1:
    """Runs a plan that has read the arrays into `inputs`, and `out` into `outputs`. It may point to
    what is `kept`, and to the lists in `links`, whose values only `run` may read. `run` is also
    what must set any pointer into the plan itself."""
    cdef Recording recording = open_recording()
    cdef Py_ssize_t i
    if recording is None:
        return run(plan.data)
    cdef PlanLaunch own = PlanLaunch.__new__(PlanLaunch)
    for i in range(len(arrays)):
        links += link(&inputs[i].data, arrays[i])
    own.reads = len(links)
    for i in range(len(out)):
        links += link(&outputs[i].data, out[i])
    own.walk, own.plan, own.size, own.kept = run, plan.data[:plan.size], plan.size, kept
    own.count = len(links)
    own.arrays, own.links = [array for _, array in links], Scratch(own.count * sizeof(Link))
    for i in range(own.count):
        (<Link*>own.links.data)[i].pointer = <char*><uintptr_t>links[i][0] - plan.data
    cdef int faults = run(plan.data)
    recording.launches.append(own)
    recording.faulted |= faults != 0
    return faults
