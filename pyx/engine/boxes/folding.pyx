# reduce_window with a traced function, tap by tap.
cimport numpy as cnp

from ...base.machine cimport fetch_or
from ..core.scratch cimport Scratch
from .functions cimport *
from .stacks cimport scalar_data

cnp.import_array()

cdef struct Folding:
    Boxes boxes
    Function function
    char* identity
    Py_ssize_t worker_size, faults
    char* scratch

# One worker's scratch, for values of up to 16 bytes. The function's registers follow it.
cdef struct Folder:
    Box box
    double[2 * BOX_OUTPUTS] raw, values, total, identities
    char[BOX_OUTPUTS] present


def fold_windows(cnp.ndarray a not None, cnp.ndarray out not None, windows, tuple traced not None,
                 cnp.ndarray identity):
    """Returns the function's faults."""
    cdef Scratch own = Scratch(sizeof(Folding))
    cdef Folding* plan = <Folding*>own.data
    cdef Watch watch
    read_geometry(&plan.boxes.geometry, windows, (a,), out)
    check_output(out)
    cdef Type type = plan.boxes.geometry.output.type
    plan.function, plan.faults = function_of(traced, type, type, type), 0
    plan.identity, plan.boxes.geometry.watch = scalar_data(identity, out.dtype), &watch
    if out.size == 0:
        return 0
    cdef Py_ssize_t tasks = plan_taps(&plan.boxes, False)
    cdef Job job = Job(plan, fold_boxes, NULL, tasks, 1, workers_for(tasks), False, &watch)
    plan.worker_size = round_up(sizeof(Folder) + plan.function.size, LINE)
    cdef Scratch scratch = Scratch(job.workers * plan.worker_size)
    plan.scratch = scratch.data
    run_job(&job)
    return plan.faults


cdef void fold_boxes(void* context, Py_ssize_t task, int worker, Py_ssize_t _slot) noexcept nogil:
    cdef Folding* plan = <Folding*>context
    cdef const Boxes* boxes = &plan.boxes
    cdef Folder* folder = <Folder*>(plan.scratch + worker * plan.worker_size)
    cdef int size = size_of(boxes.geometry.output.type), faults = 0
    cdef Py_ssize_t number
    cdef Tap tap
    gather(folder.identities, Patch(plan.identity, 1, BOX_OUTPUTS, 0, 0), size, NULL)
    for number in range(task * boxes.batch, min((task + 1) * boxes.batch, boxes.count)):
        open_box(&folder.box, boxes, number)
        memcpy(folder.total, folder.identities, folder.box.count * size)
        while next_tap(&tap, &folder.box, boxes):
            faults |= fold_tap(plan, folder, &tap)
        scatter(folder.box.outputs, folder.total, size)
    fetch_or(&plan.faults, faults)


cdef int fold_tap(const Folding* plan, Folder* folder, const Tap* tap) noexcept nogil:
    """Returns the faults."""
    cdef const Strided* input = &plan.boxes.geometry.inputs[0]
    cdef Type type = plan.boxes.geometry.output.type
    cdef Py_ssize_t count = folder.box.count
    cdef char* total = <char*>folder.total
    load_tap(tap, 0, <char*>folder.raw, count, size_of(input.type), NULL)
    cdef char* values = converted(<char*>folder.raw, input, type, <char*>folder.values, count)
    if tap.whole:
        return apply(&plan.function, <char*>(folder + 1), total, values, total, count)
    mark_tap(tap, folder.present, count)
    memory.choose(values, folder.present, values, <char*>folder.identities, count, size_of(type))
    cdef int faults = apply(&plan.function, <char*>(folder + 1), total, values, values, count)
    memory.choose(total, folder.present, values, total, count, size_of(type))
    return faults
