# reduce_window, tap by tap: pooling with a reducer, and folding with a traced function.
cimport numpy as cnp

from ....base.reducer cimport *
from ...core.arrays cimport Strided, read_output
from ...core.calls.launches cimport Run, launch
from ...core.jobs.threads cimport Equip, Job, Work, job_of, run_job, watch_over
from ...core.kernels cimport gather, memory, scatter
from ...core.reducing cimport init_states, reduce_plainly, write_states
from ...core.scratch cimport Arena, Scratch
from ...core.tapes.program cimport Program
from ...core.tapes.tape cimport Machine
from ..geometry cimport Method, add_initial, method_of, read_geometry
from .functions cimport Function, apply, converted, equip_function, function_of
from .stacks cimport STATE_STRIDE, Stack, equip_stack, load_stack, project_stack, scalar_data
from .taps cimport BOX_OUTPUTS, Box, Boxes, Tap, load_tap, mark_tap, next_tap, open_box, plan_taps

cnp.import_array()

cdef struct Pooling:
    Boxes boxes
    Method method
    char* pad

cdef struct Folding:
    Boxes boxes
    Function function
    char* identity

# For values of up to 16 bytes.
cdef struct Folder:
    double[2 * BOX_OUTPUTS] raw, values, total, identities
    char[BOX_OUTPUTS] present
    Machine machine
    Box box


def pool_windows(Program program not None, tuple arrays not None, cnp.ndarray out not None, windows,
                 double parameter, cnp.ndarray pad, cnp.ndarray initial=None):
    """`pad` is None, or a scalar of exactly the first array's dtype."""
    cdef Scratch own = Scratch(sizeof(Pooling))
    cdef Pooling* plan = <Pooling*>own.data
    read_geometry(&plan.boxes.geometry, windows, arrays, out)
    read_output(&plan.boxes.geometry.output, out)
    plan.method = method_of(program, &plan.boxes.geometry, plan.boxes.geometry.output.type,
                            parameter, initial)
    plan.pad = NULL if pad is None else scalar_data(pad, arrays[0].dtype)
    if out.size:
        launch(<Run>run_pooling, own, plan.boxes.geometry.inputs, arrays,
               &plan.boxes.geometry.output, (out,), (program, pad, initial))


cdef int run_pooling(Pooling* plan) except -1:
    plan_taps(&plan.boxes, False)
    cdef Job job = job_of(plan, <Work>pool_box, plan.boxes.count, plan.boxes.batch, <Equip>equip,
                          sizeof(Stack))
    plan.boxes.geometry.watch = watch_over(&job)
    return run_job(&job)


cdef void equip(const Pooling* plan, Stack* stack, Arena* arena) noexcept nogil:
    equip_stack(stack, &plan.boxes, &plan.method, plan.pad, arena)


cdef int pool_box(const Pooling* plan, Stack* stack, Py_ssize_t number, void* _) noexcept nogil:
    open_box(&stack.box, &plan.boxes, number)
    reduce_box(stack)
    scatter(stack.box.outputs, stack.results, size_of(plan.method.projection.type))
    return 0


cdef void reduce_box(Stack* stack) noexcept nogil:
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


def fold_windows(cnp.ndarray a not None, cnp.ndarray out not None, windows, tuple traced not None,
                 cnp.ndarray identity):
    """Returns the function's faults."""
    cdef Scratch own = Scratch(sizeof(Folding))
    cdef Folding* plan = <Folding*>own.data
    read_geometry(&plan.boxes.geometry, windows, (a,), out)
    read_output(&plan.boxes.geometry.output, out)
    cdef Type type = plan.boxes.geometry.output.type
    plan.function = function_of(traced, type, type, type)
    plan.identity = scalar_data(identity, out.dtype)
    if out.size == 0:
        return 0
    plan_taps(&plan.boxes, False)
    cdef Job job = job_of(plan, <Work>fold_box, plan.boxes.count, plan.boxes.batch,
                          <Equip>equip_folder, sizeof(Folder))
    plan.boxes.geometry.watch = watch_over(&job)
    return run_job(&job)


cdef void equip_folder(const Folding* plan, Folder* folder, Arena* arena) noexcept nogil:
    equip_function(&folder.machine, &plan.function, False, arena)
    gather(folder.identities, Patch(plan.identity, 1, BOX_OUTPUTS, 0, 0),
           size_of(plan.boxes.geometry.output.type), NULL)


cdef int fold_box(const Folding* plan, Folder* folder, Py_ssize_t number, void* _) noexcept nogil:
    cdef int size = size_of(plan.boxes.geometry.output.type)
    cdef Tap tap
    open_box(&folder.box, &plan.boxes, number)
    memcpy(folder.total, folder.identities, folder.box.count * size)
    while next_tap(&tap, &folder.box, &plan.boxes):
        fold_tap(plan, folder, &tap)
    scatter(folder.box.outputs, folder.total, size)
    return folder.machine.faults


cdef void fold_tap(const Folding* plan, Folder* folder, const Tap* tap) noexcept nogil:
    cdef const Strided* input = &plan.boxes.geometry.inputs[0]
    cdef Type type = plan.boxes.geometry.output.type
    cdef Py_ssize_t count = folder.box.count
    cdef char* total = <char*>folder.total
    load_tap(tap, 0, <char*>folder.raw, count, size_of(input.type), NULL)
    cdef char* values = converted(<char*>folder.raw, input, type, <char*>folder.values, count)
    if tap.whole:
        apply(&plan.function, &folder.machine, total, values, total, count)
        return
    mark_tap(tap, folder.present, count)
    memory.choose(values, folder.present, values, <char*>folder.identities, count, size_of(type))
    apply(&plan.function, &folder.machine, total, values, values, count)
    memory.choose(total, folder.present, values, total, count, size_of(type))
