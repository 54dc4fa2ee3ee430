# Windows at a cost that does not depend on their length.
#
# Windows over several axes take a pass for each, with states in between. So that those need
# little memory, a task takes one box of outputs, about as large as the window, through all passes.
cimport numpy as cnp

from ....base.kernel cimport *
from ....base.machine cimport atomic_load
from ...core.arrays cimport read_output
from ...core.calls.launches cimport Run, launch
from ...core.jobs.threads cimport (BRIEF_VALUES, TASK_VALUES, Equip, Job, Work, job_of, run_job,
                                   watch_over)
from ...core.scratch cimport Arena, Scratch, ceil_divide, even_part, round_up, take
from ...core.tapes.program cimport Program
from ...core.tapes.tape cimport Tape, equip_machine
from ..geometry cimport Geometry, Method, Window, count_below, method_of, read_geometry
from .blocks cimport run_unit
from .passes cimport MOST_VALUES, Pass, Worker, checkpoint_room, plan_pass

cnp.import_array()

cdef enum:
    BOX_SIDE = 128

cdef struct Separable:
    Geometry geometry
    Method method
    double min_count
    int count
    int[MAX_AXES] axes  # that have windows, in the order of the passes
    Pass only  # if there is one
    Py_ssize_t[MAX_AXES] box
    Py_ssize_t longest, buffer_size  # of the windows, and of a box's states


def slide_windows(Program program not None, tuple arrays not None, cnp.ndarray out not None,
                  windows, list axes not None, double parameter, double min_count,
                  cnp.ndarray initial=None):
    """Fill `out` by a pass along each of the axes."""
    cdef Scratch own = Scratch(sizeof(Separable))
    cdef Separable* plan = <Separable*>own.data
    read_geometry(&plan.geometry, windows, arrays, out)
    read_output(&plan.geometry.output, out)
    if not axes or len(set(axes).intersection(range(out.ndim))) < len(axes):
        raise ValueError(f"the passes cannot be along {axes}")
    plan.method = method_of(program, &plan.geometry, plan.geometry.output.type, parameter, initial)
    plan.min_count = min_count
    plan.count, plan.buffer_size, plan.longest = len(axes), 0, 0
    for i, axis in enumerate(axes):
        plan.axes[i] = axis
        plan.longest = max(plan.longest, plan.geometry.windows[axis].size)
    for axis in set(range(out.ndim)).difference(axes):
        if tuple(windows[axis])[1:] != (1, 1, 0, 1, 1, windows[axis][0]):
            raise ValueError(f"axis {axis} has a window, but no pass")
    if out.size:
        launch(<Run>run_plan, own, plan.geometry.inputs, arrays, &plan.geometry.output, (out,),
               (program, initial))


cdef int run_plan(Separable* plan) except -1:
    cdef Job job
    if plan.count == 1:
        plan_pass(&plan.only, &plan.method, plan.min_count, &plan.geometry, plan.axes[0])
        job = job_of(plan, <Work>slide_unit, plan.only.units,
                     ceil_divide(TASK_VALUES // 4, plan.only.lanes * plan.longest), <Equip>equip,
                     sizeof(Worker))
        job.brief = <double>job.units * plan.only.lanes * plan.longest < BRIEF_VALUES
    else:
        job = job_of(plan, <Work>slide_box, plan_boxes(plan), 1, <Equip>equip, sizeof(Worker))
    plan.geometry.watch = NULL if job.brief else watch_over(&job)
    return run_job(&job)


cdef void equip(const Separable* plan, Worker* worker, Arena* arena) noexcept nogil:
    cdef const Tape* tape = plan.method.tape
    cdef int i
    worker.scaling, worker.checkpoints = 0, <double*>take(
        arena, (checkpoint_room(plan.longest) + 8) * plan.method.reducer.fields * 8)
    for i in range(2):
        equip_machine(&worker.machines[i], tape, round_up(MOST_VALUES * tape.widest, LINE), arena)
        worker.buffers[i] = <char*>take(arena, plan.buffer_size)


cdef int slide_unit(const Separable* plan, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    run_unit(&plan.only, unit, worker)
    return 0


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


cdef int slide_box(const Separable* plan, Worker* worker, Py_ssize_t task, void* _) noexcept nogil:
    cdef Geometry* box = &worker.box
    cdef Geometry* current = &worker.current
    cdef Py_ssize_t count, first, unit, stride
    cdef Pass one
    cdef int axis, i
    box[0] = plan.geometry
    for axis in range(box.ndim - 1, -1, -1):
        count = ceil_divide(box.windows[axis].outputs, plan.box[axis])
        first = task % count * plan.box[axis]
        task //= count
        crop(box, axis, first, min(plan.box[axis], box.windows[axis].outputs - first))

    current[0] = box[0]
    for axis in range(box.ndim):  # an axis has the input's length until its pass
        current.windows[axis].outputs = box.windows[axis].length
    for i in range(plan.count):
        current.windows[plan.axes[i]] = box.windows[plan.axes[i]]
        current.output = box.output
        if i < plan.count - 1:
            current.output.data = worker.buffers[i % 2]
            stride = sizeof(double)
            for axis in range(box.ndim - 1, -1, -1):
                current.output.strides[axis] = stride
                stride *= current.windows[axis].outputs
            current.output.plane = max(stride, 1)
            check(stride * plan.method.reducer.fields <= plan.buffer_size)
        plan_pass(&one, &plan.method, plan.min_count, current, plan.axes[i])
        for unit in range(one.units):
            if atomic_load(&box.watch.stopped):
                return 0
            run_unit(&one, unit, worker)
        current.inputs[0], current.input_count = current.output, 1
    return 0


cdef void crop(Geometry* box, int axis, Py_ssize_t first, Py_ssize_t outputs) noexcept nogil:
    """Keep some outputs along an axis, and only the values that their windows reach."""
    cdef Window* window = &box.windows[axis]
    cdef Py_ssize_t start = first * window.stride - window.low
    cdef Py_ssize_t begin = count_below(0, window.base_dilation, window.length, start)
    cdef Py_ssize_t end = count_below(0, window.base_dilation, window.length,
                                      start + span_of(window, outputs))
    cdef int i
    for i in range(box.input_count):
        box.inputs[i].data += begin * box.inputs[i].strides[axis]
    box.output.data += first * box.output.strides[axis]
    window.length, window.outputs = end - begin, outputs
    window.low = begin * window.base_dilation - start
