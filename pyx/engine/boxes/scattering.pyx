# select_and_scatter. Threads select, and leave each window's chosen place in a slot. The calling
# thread then combines the source into those places, in the row-major order of the windows.
cimport cython
cimport numpy as cnp
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from ..core.arrays cimport known_type, take_faults
from ..core.scratch cimport Scratch
from .selecting cimport *

cnp.import_array()


def scatter_windows(cnp.ndarray a not None, cnp.ndarray source not None,
                    cnp.ndarray result not None, windows, tuple select not None,
                    tuple combine not None, tuple extreme, bint adds):
    """Combine the source into `result`. Returns the functions' faults.

    `extreme` is None, or a program whose int32 position selects the same, and a value that loses.
    """
    cdef Scratch own = Scratch(sizeof(Scattering))
    cdef Scattering* plan = <Scattering*>own.data
    cdef const Geometry* geometry = &plan.boxes.geometry
    cdef int axis
    read_geometry(&plan.boxes.geometry, windows, (a,), source)
    if not (cnp.PyArray_ISCARRAY(result) and cnp.PyArray_SAMESHAPE(result, a)):
        raise ValueError("the result must be contiguous, with the shape of the values")
    plan.result, plan.type, plan.faults = result.data, known_type(result.descr), 0
    plan.select = function_of(select, geometry.inputs[0].type, geometry.inputs[0].type, BOOL)
    plan.select.quiet = True  # it also sees the filler in place of padding
    plan.combine = function_of(combine, plan.type, plan.type, plan.type)
    if source.size == 0 or a.size == 0:
        return 0
    cdef Py_ssize_t stride = 1
    cdef double taps = 1
    for axis in range(a.ndim - 1, -1, -1):
        plan.strides[axis] = stride
        stride *= a.shape[axis]
        taps *= geometry.windows[axis].size
    cdef Py_ssize_t registers = max(plan.select.size, plan.combine.size)
    cdef char* pad = NULL
    plan.extreme.tape, plan.adds = NULL, adds
    if extreme is not None and taps <= STACKED_TAPS:
        plan.extreme = method_of(<Program?>extreme[0], geometry, INT32, 0)
        pad = scalar_data(extreme[1], a.dtype)
        registers = max(registers, machine_size(plan.extreme.tape, register_size(&plan.extreme)))
    cdef Py_ssize_t tasks = plan_taps(&plan.boxes, True)
    cdef Watch watch
    cdef Job job = Job(plan, select_boxes, scatter_boxes, tasks, 1, workers_for(tasks), False,
                       &watch)
    plan.boxes.geometry.watch = &watch
    if job.workers > 1:
        job.slots = min(tasks, 4 * job.workers)
    plan.workers = job.workers
    plan.worker_size = round_up(sizeof(Selector) + registers, LINE)
    plan.slot_size = plan.boxes.batch * plan.boxes.rows * plan.boxes.columns * sizeof(Py_ssize_t)
    cdef Scratch scratch = Scratch(job.workers * plan.worker_size + job.slots * plan.slot_size)
    cdef Selector* selector
    plan.scratch = scratch.data
    for worker in range(0 if pad == NULL else job.workers):
        selector = <Selector*>(plan.scratch + <Py_ssize_t>worker * plan.worker_size)
        set_up_stack(&selector.stack, &plan.boxes, &plan.extreme, pad, <char*>(selector + 1))
    run_job(&job)
    return plan.faults


cdef Py_ssize_t scatter_boxes(void* context, Py_ssize_t task, Py_ssize_t slot) noexcept nogil:
    cdef Scattering* plan = <Scattering*>context
    cdef const Boxes* boxes = &plan.boxes
    cdef const Strided* source = &boxes.geometry.output
    cdef Selector* selector = <Selector*>plan.scratch
    cdef Py_ssize_t* places = slot_of(plan, slot)
    cdef int size = size_of(plan.type)
    cdef Py_ssize_t number
    cdef char* values
    cdef Box* box = &selector.stack.box
    memset(selector.busy, 0, HASHES)
    for number in range(task * boxes.batch, min((task + 1) * boxes.batch, boxes.count)):
        open_box(box, boxes, number)
        gather(selector.raw, box.outputs, size_of(source.type), NULL)
        values = converted(<char*>selector.raw, source, plan.type, <char*>selector.sources,
                           box.count)
        if plan.adds and plan.type == FLOAT32:
            plan.faults |= add_at(<float*>plan.result, places, <float*>values, box.count)
        elif plan.adds and plan.type == FLOAT64:
            plan.faults |= add_at(<double*>plan.result, places, <double*>values, box.count)
        elif size == 4:
            scatter_rounds(plan, selector, places, <uint32_t*>values, box.count)
        elif size == 8:
            scatter_rounds(plan, selector, places, <uint64_t*>values, box.count)
        elif size == 2:
            scatter_rounds(plan, selector, places, <uint16_t*>values, box.count)
        elif size == 1:
            scatter_rounds(plan, selector, places, <unsigned char*>values, box.count)
        else:
            scatter_rounds(plan, selector, places, <Word128*>values, box.count)
        places += box.count
    return task + 1


cdef int add_at(cython.floating* result, const Py_ssize_t* places, const cython.floating* values,
                Py_ssize_t count) noexcept nogil:
    """Returns the faults."""
    cdef Py_ssize_t i
    take_faults()
    for i in range(count):
        if places[i] != NOWHERE:
            result[places[i]] += values[i]
    return take_faults()


cdef void scatter_rounds(Scattering* plan, Selector* selector, const Py_ssize_t* places,
                         const word* values, Py_ssize_t count) noexcept nogil:
    """A round takes one value for each place; those that may share a place wait their turn."""
    cdef word* result = <word*>plan.result
    cdef word* old = <word*>selector.kept
    cdef word* new = <word*>selector.new
    cdef int* waiting = &selector.waiting[0]
    cdef int* chosen = &selector.chosen[0]
    cdef unsigned char* busy = &selector.busy[0]
    cdef Py_ssize_t total = 0, taken, left, i, place
    cdef int window, later
    for i in range(count):
        waiting[total] = i
        total += places[i] != NOWHERE
    while total:
        taken = left = 0
        for i in range(total):  # without a branch, which could not be predicted
            window = waiting[i]
            place = places[window] & (HASHES - 1)
            later, busy[place] = busy[place], 1
            waiting[left] = chosen[taken] = window
            left += later
            taken += 1 - later
        for i in range(taken):
            place = places[chosen[i]]
            old[i], new[i], busy[place & (HASHES - 1)] = result[place], values[chosen[i]], 0
        plan.faults |= apply(&plan.combine, <char*>(selector + 1), <char*>old, <char*>new,
                             <char*>old, taken)
        for i in range(taken):
            result[places[chosen[i]]] = old[i]
        total = left
