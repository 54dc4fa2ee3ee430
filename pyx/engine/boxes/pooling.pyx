# reduce_window with a reducer, tap by tap.
cimport numpy as cnp

from ..core.scratch cimport Scratch
from .stacks cimport *

cnp.import_array()

cdef struct Pooling:
    Boxes boxes
    Method method
    Py_ssize_t worker_size
    char* scratch  # for each worker a Stack, and its registers


def pool_windows(Program program not None, tuple arrays not None, cnp.ndarray out not None, windows,
                 double parameter, cnp.ndarray pad, cnp.ndarray initial=None):
    """`pad` is None, or a scalar of exactly the first array's dtype."""
    cdef Scratch own = Scratch(sizeof(Pooling))
    cdef Pooling* plan = <Pooling*>own.data
    cdef Watch watch
    read_geometry(&plan.boxes.geometry, windows, arrays, out)
    check_output(out)
    plan.method = method_of(program, &plan.boxes.geometry, plan.boxes.geometry.output.type,
                            parameter, initial)
    plan.boxes.geometry.watch = &watch
    cdef char* padding = NULL if pad is None else scalar_data(pad, arrays[0].dtype)
    if out.size == 0:
        return
    cdef Py_ssize_t tasks = plan_taps(&plan.boxes, False), offset = round_up(sizeof(Stack), LINE)
    cdef Job job = Job(plan, pool_boxes, NULL, tasks, 1, workers_for(tasks), False, &watch)
    plan.worker_size = offset + machine_size(plan.method.tape, register_size(&plan.method))
    cdef Scratch scratch = Scratch(job.workers * plan.worker_size)
    cdef char* worker = scratch.data
    for _ in range(job.workers):
        set_up_stack(<Stack*>worker, &plan.boxes, &plan.method, padding, worker + offset)
        worker += plan.worker_size
    plan.scratch = scratch.data
    run_job(&job)


cdef void pool_boxes(void* context, Py_ssize_t task, int worker, Py_ssize_t _slot) noexcept nogil:
    cdef const Pooling* plan = <Pooling*>context
    cdef const Boxes* boxes = &plan.boxes
    cdef Stack* stack = <Stack*>(plan.scratch + worker * plan.worker_size)
    cdef Py_ssize_t number
    for number in range(task * boxes.batch, min((task + 1) * boxes.batch, boxes.count)):
        open_box(&stack.box, boxes, number)
        pool_box(stack)
        scatter(stack.box.outputs, stack.results, size_of(plan.method.projection.type))


cdef void pool_box(Stack* stack) noexcept nogil:
    cdef const Method* method = stack.method
    cdef States states = States(&stack.states[0], STATE_STRIDE)
    cdef Py_ssize_t rows = load_stack(stack), count = stack.box.count
    cdef Patch results = tile_patch(stack.results, 1, count, size_of(method.projection.type))
    cdef bint first = True
    if rows == 0:
        init_states(method.reducer, states, count)
    elif not stack.box.more and method.initial == NULL:
        project_stack(stack)
        return
    while rows:
        reduce_plainly(method.reducer, states, stack.tile, first, &stack.workspace)
        rows, first = load_stack(stack), False
    add_initial(method, states, count, stack.buffer, &stack.workspace)
    write_states(method.reducer, states, method.projection, &results, stack.buffer)
