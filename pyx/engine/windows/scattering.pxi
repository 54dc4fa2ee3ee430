# select_and_scatter. Threads select, and leave each window's chosen place in a slot. The calling
# thread then combines the source into those places, in the row-major order of the windows.

cdef enum:
    NOWHERE = -1
    HASHES = 4096

cdef struct Scattering:
    Boxes boxes  # its output is the source
    Function select, combine
    char* result  # C-contiguous, with the input's shape
    Type type
    Py_ssize_t[MAX_AXES] strides  # of the result, in values
    Py_ssize_t worker_size, slot_size, faults
    int workers
    char* scratch  # the workers, and then the slots

# One worker's scratch. A function's machine follows it.
cdef struct Selector:
    double[2 * BOX_OUTPUTS] kept, new, raw, sources
    char[BOX_OUTPUTS] present, seen, take
    int[BOX_OUTPUTS] waiting, chosen
    unsigned char[HASHES] busy  # all zero between rounds


def scatter_windows(cnp.ndarray a, cnp.ndarray source, cnp.ndarray result, windows, tuple select,
                    tuple combine):
    """Combine the source into `result`. Returns the functions' faults."""
    cdef Scattering plan
    cdef const Geometry* geometry = &plan.boxes.geometry
    cdef int axis
    read_geometry(&plan.boxes.geometry, windows, a, source)
    if not (cnp.PyArray_ISCARRAY(result) and cnp.PyArray_SAMESHAPE(result, a)):
        raise ValueError("the result must be contiguous, with the shape of the values")
    plan.result, plan.type, plan.faults = result.data, known_type(result.descr), 0
    plan.select = function_of(select, geometry.input.type, geometry.input.type, BOOL)
    plan.select.quiet = True  # it also sees the filler in place of padding
    plan.combine = function_of(combine, plan.type, plan.type, plan.type)
    if source.size == 0 or a.size == 0:
        return 0
    cdef Py_ssize_t stride = 1
    for axis in range(a.ndim - 1, -1, -1):
        plan.strides[axis] = stride
        stride *= a.shape[axis]
    cdef Py_ssize_t tasks = plan_taps(&plan.boxes, True)
    cdef Watch watch
    cdef Job job = Job(&plan, select_boxes, scatter_boxes, tasks, 1, workers_for(tasks), False,
                       &watch)
    plan.boxes.geometry.watch = &watch
    if job.workers > 1:
        job.slots = min(tasks, 4 * job.workers)
    plan.workers = job.workers
    plan.worker_size = round_up(sizeof(Selector) + max(plan.select.size, plan.combine.size), LINE)
    plan.slot_size = plan.boxes.batch * plan.boxes.rows * plan.boxes.columns * sizeof(Py_ssize_t)
    run_with_scratch(&job, &plan.scratch,
                     job.workers * plan.worker_size + job.slots * plan.slot_size)
    return plan.faults


cdef inline Py_ssize_t* slot_of(const Scattering* plan, Py_ssize_t slot) noexcept nogil:
    return <Py_ssize_t*>(plan.scratch + plan.workers * plan.worker_size + slot * plan.slot_size)


cdef void select_boxes(void* context, Py_ssize_t task, int worker, Py_ssize_t slot) noexcept nogil:
    cdef Scattering* plan = <Scattering*>context
    cdef const Boxes* boxes = &plan.boxes
    cdef Selector* selector = <Selector*>(plan.scratch + worker * plan.worker_size)
    cdef Py_ssize_t* places = slot_of(plan, slot)
    cdef Py_ssize_t number
    cdef Box box
    for number in range(task * boxes.batch, min((task + 1) * boxes.batch, boxes.count)):
        open_box(&box, boxes, number)
        fetch_or(&plan.faults, select_in_box(plan, &box, selector, places))
        add_origins(plan, &box, selector.seen, places)
        places += box.count


cdef int select_in_box(const Scattering* plan, Box* box, Selector* selector,
                       Py_ssize_t* places) noexcept nogil:
    """Leaves how far each chosen value is from its window's start."""
    cdef const Strided* input = &plan.boxes.geometry.input
    cdef char* kept = <char*>selector.kept
    cdef char* new = <char*>selector.new
    cdef Py_ssize_t count = box.count, reach, i
    cdef int size = size_of(input.type), faults = 0, axis
    memset(selector.seen, 0, count)
    memset(kept, 0, count * size)
    while next_tap(box, &plan.boxes):
        load_tap(box, new, size, NULL)
        mark_tap(box, selector.present)
        converted(new, input, input.type, NULL, count)
        faults |= apply(&plan.select, <char*>(selector + 1), kept, new, selector.take, count)
        for i in range(count):
            selector.take[i] = selector.present[i] & ~(selector.seen[i] & (selector.take[i] != 0))
            selector.seen[i] |= selector.present[i]
        reach = 0
        for axis in range(plan.boxes.geometry.ndim):
            reach += box.reach[axis] * plan.strides[axis]
        target.choose(kept, selector.take, new, kept, count, size)
        target.mark(places, selector.take, reach, count)
    return faults


cdef void add_origins(const Scattering* plan, const Box* box, const char* seen,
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


cdef Py_ssize_t scatter_boxes(void* context, Py_ssize_t task, Py_ssize_t slot) noexcept nogil:
    cdef Scattering* plan = <Scattering*>context
    cdef const Boxes* boxes = &plan.boxes
    cdef const Strided* source = &boxes.geometry.output
    cdef Selector* selector = <Selector*>plan.scratch
    cdef Py_ssize_t* places = slot_of(plan, slot)
    cdef int size = size_of(plan.type)
    cdef Py_ssize_t number
    cdef char* values
    cdef Box box
    memset(selector.busy, 0, HASHES)
    for number in range(task * boxes.batch, min((task + 1) * boxes.batch, boxes.count)):
        open_box(&box, boxes, number)
        gather(selector.raw, box.outputs, size_of(source.type))
        values = converted(<char*>selector.raw, source, plan.type, <char*>selector.sources,
                           box.count)
        if size == 4:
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
