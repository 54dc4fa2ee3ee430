# select_and_scatter. Threads select, and leave each window's chosen place in a slot. The calling
# thread then combines the source into those places, in the row-major order of the windows.
cimport cython
cimport numpy as cnp

from ....base.kernel cimport *
from ...core.arrays cimport Strided, known_type, take_faults
from ...core.jobs.threads cimport Collect, Equip, Job, Work, job_of, run_job, watch_over
from ...core.kernels cimport gather, memory
from ...core.scratch cimport Arena, Scratch, ceil_divide
from ...core.tapes.program cimport Program
from ...core.tapes.tape cimport Machine
from ..geometry cimport Geometry, Method, Window, method_of, read_geometry
from .functions cimport Function, apply, converted, equip_function, function_of
from .stacks cimport (STACKED_TAPS, Stack, equip_stack, load_stack, mark_taps, project_stack,
                      scalar_data)
from .taps cimport BOX_OUTPUTS, Box, Boxes, Tap, load_tap, mark_tap, next_tap, open_box, plan_taps

cnp.import_array()

cdef enum:
    NOWHERE = -1
    HASHES = 4096

cdef struct Scattering:
    Boxes boxes  # its output is the source
    Function select, combine
    Method extreme  # gives the position that `select` chooses; its tape is NULL if there is none
    bint adds  # `combine` is known to be a sum
    char* result  # C-contiguous, with the input's shape
    Type type
    Py_ssize_t[MAX_AXES] strides  # of the result, in values
    char* pad  # a value that loses to all others
    int faults  # of combining

cdef struct Selector:
    double[2 * BOX_OUTPUTS] kept, new, raw, sources
    char[BOX_OUTPUTS] present, seen, take
    int[BOX_OUTPUTS] waiting, chosen
    unsigned char[HASHES] busy  # all zero between rounds
    Stack stack
    Machine selecting, combining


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
    plan.combine = function_of(combine, plan.type, plan.type, plan.type)
    if source.size == 0 or a.size == 0:
        return 0
    cdef Py_ssize_t stride = 1
    cdef double taps = 1
    for axis in range(a.ndim - 1, -1, -1):
        plan.strides[axis] = stride
        stride *= a.shape[axis]
        taps *= geometry.windows[axis].size
    plan.extreme.tape, plan.adds = NULL, adds
    if extreme is not None and taps <= STACKED_TAPS:
        plan.extreme = method_of(<Program?>extreme[0], geometry, INT32, 0, None)
        plan.pad = scalar_data(extreme[1], a.dtype)
    plan_taps(&plan.boxes, True)
    cdef Job job = job_of(plan, <Work>select_boxes, ceil_divide(plan.boxes.count, plan.boxes.batch),
                          1, <Equip>equip, sizeof(Selector))
    job.collect, plan.boxes.geometry.watch = <Collect>scatter_boxes, watch_over(&job)
    job.slot_size = plan.boxes.batch * plan.boxes.rows * plan.boxes.columns * sizeof(Py_ssize_t)
    if job.workers > 1:
        job.slots = min(job.tasks, 4 * job.workers)
    cdef int faults = run_job(&job)
    return faults | plan.faults


cdef void equip(const Scattering* plan, Selector* selector, Arena* arena) noexcept nogil:
    """`select` is quiet, since it also sees the filler in place of padding."""
    equip_function(&selector.selecting, &plan.select, True, arena)
    equip_function(&selector.combining, &plan.combine, False, arena)
    if plan.extreme.tape != NULL:
        equip_stack(&selector.stack, &plan.boxes, &plan.extreme, plan.pad, arena)


cdef inline int select_boxes(const Scattering* plan, Selector* selector, Py_ssize_t task,
                             Py_ssize_t* places) noexcept nogil:
    cdef const Boxes* boxes = &plan.boxes
    cdef Py_ssize_t number
    cdef Box* box = &selector.stack.box
    cdef bint done
    for number in range(task * boxes.batch, min((task + 1) * boxes.batch, boxes.count)):
        done = False
        if plan.extreme.tape != NULL:
            open_box(box, boxes, number)
            done = select_extremes(selector, places)
        if not done:
            open_box(box, boxes, number)
            select_in_box(plan, box, selector, places)
        add_origins(plan, box, selector.seen, places)
        places += box.count
    return selector.selecting.faults


cdef inline bint select_extremes(Selector* selector, Py_ssize_t* places) noexcept nogil:
    """As select_in_box, by a reducer. Fails where padding ties with the best."""
    cdef Stack* stack = &selector.stack
    cdef const int32_t* chosen = <int32_t*>stack.results
    cdef const char* present = &stack.present[0]
    cdef char real = True
    cdef Py_ssize_t i
    if load_stack(stack) == 0:
        return False
    project_stack(stack)
    mark_taps(stack)
    cdef Py_ssize_t columns = stack.tile.columns
    for i in range(stack.box.count):
        places[i] = stack.taps[chosen[i]].reach
        real &= present[chosen[i] * columns + i]
    memset(selector.seen, True, BOX_OUTPUTS)
    return real


cdef inline void select_in_box(const Scattering* plan, Box* box, Selector* selector,
                               Py_ssize_t* places) noexcept nogil:
    """Leaves how far each chosen value is from its window's start."""
    cdef const Strided* input = &plan.boxes.geometry.inputs[0]
    cdef char* kept = <char*>selector.kept
    cdef char* new = <char*>selector.new
    cdef Py_ssize_t count = box.count, i
    cdef int size = size_of(input.type)
    cdef Tap tap
    memset(selector.seen, 0, count)
    memset(kept, 0, count * size)
    while next_tap(&tap, box, &plan.boxes):
        load_tap(&tap, 0, new, count, size, NULL)
        mark_tap(&tap, selector.present, count)
        converted(new, input, input.type, NULL, count)
        apply(&plan.select, &selector.selecting, kept, new, selector.take, count)
        for i in range(count):
            selector.take[i] = selector.present[i] & ~(selector.seen[i] & (selector.take[i] != 0))
            selector.seen[i] |= selector.present[i]
        memory.choose(kept, selector.take, new, kept, count, size)
        memory.mark(places, selector.take, tap.reach, count)


cdef inline void add_origins(const Scattering* plan, const Box* box, const char* seen,
                             Py_ssize_t* places) noexcept nogil:
    cdef const Boxes* boxes = &plan.boxes
    cdef const Window* windows = &boxes.geometry.windows[0]
    cdef Py_ssize_t origin = 0, down = 0, row, column, i = 0
    cdef Py_ssize_t across = windows[boxes.column_axis].stride * plan.strides[boxes.column_axis]
    cdef int axis
    for axis in range(boxes.geometry.ndim):
        origin += box.starts[axis] * plan.strides[axis]
    if boxes.row_axis >= 0:
        down = windows[boxes.row_axis].stride * plan.strides[boxes.row_axis]
    for row in range(box.rows):
        for column in range(box.columns):
            places[i] = places[i] + origin + row * down + column * across if seen[i] else NOWHERE
            i += 1


cdef Py_ssize_t scatter_boxes(Scattering* plan, Selector* selector, Py_ssize_t task,
                              Py_ssize_t* places, void* _) noexcept nogil:
    cdef const Boxes* boxes = &plan.boxes
    cdef const Strided* source = &boxes.geometry.output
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
    plan.faults |= selector.combining.faults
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
        apply(&plan.combine, &selector.combining, <char*>old, <char*>new, <char*>old, taken)
        for i in range(taken):
            result[places[chosen[i]]] = old[i]
        total = left
