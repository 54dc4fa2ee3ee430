# Windows over several axes take a pass for each, with states in between. So that those need
# little memory, a task takes one box of outputs, about as large as the window, through all passes.

cdef enum:
    BOX_SIDE = 128

cdef struct Separable:
    Geometry geometry
    Method method
    int count
    int[MAX_AXES] axes  # that have windows, in the order of the passes
    Pass only  # if there is one
    Py_ssize_t batch  # of its units in a task
    Py_ssize_t[MAX_AXES] box
    Py_ssize_t scanner_size, buffer_size
    char* scratch


def slide_windows(cnp.ndarray a, cnp.ndarray out, windows, list axes, tuple options, bint wide):
    """Fill `out` by a pass along each of the axes. Only `wide` integers are kept from float64."""
    cdef Separable plan
    cdef Watch watch
    read_geometry(&plan.geometry, windows, a, out)
    plan.method = method_of(options, out)
    plan.method.type = plan.geometry.input.type if wide else FLOAT64
    plan.count, plan.scanner_size, plan.buffer_size = len(axes), 0, 0
    for i, axis in enumerate(axes):
        plan.axes[i] = axis
        plan.scanner_size = max(plan.scanner_size,
                                scanner_size(&plan.method, plan.geometry.windows[axis].size))
    if out.size == 0:
        return
    cdef Job job = Job(&plan, slide_box, NULL, 1, 1, 1, False, &watch)
    plan.geometry.watch = &watch
    if plan.count == 1:
        plan_pass(&plan.only, &plan.method, &plan.geometry, plan.axes[0])
        plan.batch = ceil_divide(TASK_VALUES // 4, plan.only.lanes
                                 * plan.geometry.windows[plan.axes[0]].size)
        job.work, job.tasks = slide_units, ceil_divide(plan.only.units, plan.batch)
    else:
        job.tasks = plan_boxes(&plan)
    job.workers = workers_for(job.tasks)
    run_with_scratch(&job, &plan.scratch, job.workers * (plan.scanner_size + 2 * plan.buffer_size))


cdef inline char* scratch_of(const Separable* plan, int worker) noexcept nogil:
    return plan.scratch + worker * (plan.scanner_size + 2 * plan.buffer_size)


cdef void slide_units(void* context, Py_ssize_t task, int worker, Py_ssize_t _slot) noexcept nogil:
    cdef const Separable* plan = <Separable*>context
    cdef Py_ssize_t unit
    for unit in range(task * plan.batch, min((task + 1) * plan.batch, plan.only.units)):
        run_unit(&plan.only, unit, <Scanner*>scratch_of(plan, worker))


cdef inline Py_ssize_t span_of(const Window* window, Py_ssize_t outputs) noexcept nogil:
    """The positions that some outputs' windows cover."""
    return (outputs - 1) * window.stride + (window.size - 1) * window.dilation + 1


cdef Py_ssize_t plan_boxes(Separable* plan) except -1:
    """Returns the number of boxes."""
    cdef const Geometry* geometry = &plan.geometry
    cdef const Window* window
    cdef Py_ssize_t side = BOX_SIDE if plan.count == 2 else BOX_SIDE // 4, boxes = 1
    cdef double[MAX_AXES] inputs
    cdef double states = 1, most
    cdef int axis, i
    for axis in range(geometry.ndim):
        plan.box[axis], inputs[axis] = 1, 0
    for i in range(plan.count):
        axis = plan.axes[i]
        window = &geometry.windows[axis]
        plan.box[axis] = even_part(window.outputs,
                                   max(side, span_of(window, 1) // window.stride), 1)
        inputs[axis] = max(1, min(window.length,
                                  span_of(window, plan.box[axis]) // window.base_dilation + 1))
        states *= inputs[axis] if i else plan.box[axis]
    for axis in range(geometry.ndim - 1, -1, -1):  # fill a small box out along the other axes
        if inputs[axis] == 0 and states < BOX_SIDE * BOX_SIDE:
            plan.box[axis] = min(geometry.windows[axis].outputs,
                                 <Py_ssize_t>(BOX_SIDE * BOX_SIDE / states))
            states *= plan.box[axis]
        boxes *= ceil_divide(geometry.windows[axis].outputs, plan.box[axis])
    most = states
    for i in range(1, plan.count - 1):
        states *= plan.box[plan.axes[i]] / inputs[plan.axes[i]]
        most = max(most, states)
    if most > 2.0 ** 40:
        raise MemoryError("the window needs too much scratch memory")
    plan.buffer_size = round_up(<Py_ssize_t>(most + 1) * plan.method.reducer.fields * 8, LINE)
    return boxes


cdef void slide_box(void* context, Py_ssize_t task, int worker, Py_ssize_t _slot) noexcept nogil:
    cdef const Separable* plan = <Separable*>context
    cdef char* scratch = scratch_of(plan, worker)
    cdef Geometry box = plan.geometry, step
    cdef Py_ssize_t count, first, unit, stride
    cdef Pass one
    cdef int axis, i
    for axis in range(box.ndim - 1, -1, -1):
        count = ceil_divide(box.windows[axis].outputs, plan.box[axis])
        first = task % count * plan.box[axis]
        task //= count
        crop(&box, axis, first, min(plan.box[axis], box.windows[axis].outputs - first))

    step = box
    for axis in range(box.ndim):  # an axis has the input's length until its pass
        step.windows[axis].outputs = box.windows[axis].length
    for i in range(plan.count):
        step.windows[plan.axes[i]] = box.windows[plan.axes[i]]
        step.output = box.output
        if i < plan.count - 1:
            step.output.data = scratch + plan.scanner_size + i % 2 * plan.buffer_size
            stride = sizeof(double)
            for axis in range(box.ndim - 1, -1, -1):
                step.output.strides[axis] = stride
                stride *= step.windows[axis].outputs
            step.output.plane = max(stride, 1)
            check(stride * plan.method.reducer.fields <= plan.buffer_size)
        plan_pass(&one, &plan.method, &step, plan.axes[i])
        for unit in range(one.units):
            if atomic_load(&box.watch.stopped):
                return
            run_unit(&one, unit, <Scanner*>scratch)
        step.input = step.output


cdef void crop(Geometry* box, int axis, Py_ssize_t first, Py_ssize_t outputs) noexcept nogil:
    """Keep some outputs along an axis, and only the values that their windows reach."""
    cdef Window* window = &box.windows[axis]
    cdef Py_ssize_t start = first * window.stride - window.low
    cdef Py_ssize_t begin = steps_below(0, window.base_dilation, window.length, start)
    cdef Py_ssize_t end = steps_below(0, window.base_dilation, window.length,
                                      start + span_of(window, outputs))
    box.input.data += begin * box.input.strides[axis]
    box.output.data += first * box.output.strides[axis]
    window.length, window.outputs = end - begin, outputs
    window.low = begin * window.base_dilation - start
