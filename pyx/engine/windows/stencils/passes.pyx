# Boxes with no strides and no dilations, and any rule for the edges; see base/stencil.pxd.
#
# A task takes one box of outputs through all the passes, with the parts in a buffer between them.
cimport numpy as cnp

from ....base.stencil cimport *
from ...core.arrays cimport known_type, read_output
from ...core.calls.launches cimport Run, launch
from ...core.jobs.threads cimport TASK_VALUES, Equip, Job, Work, job_of, run_job, watch_over
from ...core.kernels cimport declarations, ordering
from ...core.lines cimport take_room
from ...core.scratch cimport Arena, Scratch, ceil_divide, round_up, take, take_zeros
from ..geometry cimport Window, read_geometry
from .edges cimport CONSTANT, MIRROR, NEAREST, Mode, Span
from .plan cimport Pass, Plan, read_pass, read_stencil
from .tiles cimport Worker, run_pass

cnp.import_array()


def run_stencil(tuple arrays not None, cnp.ndarray out not None, windows, modes,
                cnp.ndarray constant, stencil, box, tuple passes not None):
    """The constant is a scalar of the dtype that the stencil loads; without one, it is absent."""
    cdef Scratch own = Scratch(sizeof(Plan)), own_passes = Scratch(len(passes) * sizeof(Pass))
    cdef Plan* plan = <Plan*>own.data
    cdef Py_ssize_t i
    read_geometry(&plan.geometry, windows, arrays, out)
    read_output(&plan.geometry.output, out)
    read_stencil(&plan.stencil, stencil, known_type(<cnp.dtype?>stencil.loaded),
                 plan.geometry.output.type)
    if (not among(plan.geometry.inputs[0].type, REALS) or plan.stencil.result == BFLOAT16
            or [each.itemsize for each in arrays[1:]] not in ([], [1])):
        raise TypeError("a stencil takes real values, and at most a mask")
    if constant is not None and (constant.ndim or constant.dtype != stencil.loaded):
        raise TypeError(f"expected a scalar of {stencil.loaded}")
    if not 0 < len(passes) <= (1 if plan.stencil.target == PERCENTILE else out.ndim):
        raise ValueError("the stencil cannot take that number of passes")
    plan.constant = NULL if constant is None else constant.data
    plan.hides = len(arrays) == 1 or plan.geometry.inputs[1].type != BOOL
    plan.passes, plan.count = <Pass*>own_passes.data, len(passes)
    plan.volume = plan.spare_bytes = 0
    for i in range(plan.count):
        read_pass(&plan.passes[i], passes[i], out.ndim, &plan.stencil)
        plan.volume = max(plan.volume, plan.passes[i].volume)
        plan.spare_bytes = max(plan.spare_bytes, plan.passes[i].spare_bytes)
    for i in range(out.ndim):
        read_axis(plan, i, modes[i], box[i])
    plan.buffer_bytes = size_of_buffer(plan) if plan.count > 1 else 0
    for i, name in enumerate(("encode", "decode", "add_taps", "run_circuit", "slide_ranks")):
        (<void**>&plan.kernels)[i] = unwrap(declarations["stencils", name])
    launch(<Run>run_plan, own, plan.geometry.inputs, arrays, &plan.geometry.output, (out,),
           (constant, passes, own_passes))


cdef int run_plan(Plan* plan) except -1:
    cdef Py_ssize_t boxes = 1, outputs = 1, axis
    for axis in range(plan.geometry.ndim):
        boxes *= ceil_divide(plan.geometry.windows[axis].outputs, plan.box[axis])
        outputs *= plan.box[axis]
    cdef Job job = job_of(plan, <Work>run_box, boxes, ceil_divide(TASK_VALUES // 4, outputs),
                          <Equip>equip, sizeof(Worker))
    plan.geometry.watch = watch_over(&job)
    return run_job(&job)


cdef int read_axis(Plan* plan, int axis, int mode, Py_ssize_t side) except -1:
    cdef const Window* window = &plan.geometry.windows[axis]
    cdef int i
    sizes = [plan.passes[i].sizes[axis] for i in range(plan.count)]
    if (window.stride * window.dilation != 1 or window.base_dilation != 1 or not window.length
            or sorted(sizes) != [1] * (plan.count - 1) + [window.size]
            or not 0 <= mode <= <int>MIRROR or not 0 < side <= window.outputs):
        raise ValueError(f"the stencil does not suit axis {axis}")
    plan.modes[axis], plan.box[axis] = <Mode>mode, side
    return 0


cdef Py_ssize_t size_of_buffer(const Plan* plan) except -1:
    cdef const Window* window
    cdef double values = 1
    cdef int axis
    for axis in range(plan.geometry.ndim):
        window = &plan.geometry.windows[axis]
        if window.size == plan.passes[0].sizes[axis]:
            values *= plan.box[axis]
        else:
            values *= max(plan.box[axis], min(plan.box[axis] + window.size - 1, window.length + 2))
    if values > 2.0 ** 40:
        raise MemoryError("the window needs too much scratch memory")
    return round_up(<Py_ssize_t>values * size_of(plan.stencil.type), LINE)


cdef void equip(const Plan* plan, Worker* worker, Arena* arena) noexcept nogil:
    """The places of a tile that no box reaches are read too, and so start as zeros."""
    cdef Py_ssize_t plane = round_up((plan.volume + SLACK) * size_of(plan.stencil.type), LINE)
    cdef Py_ssize_t ranked = plan.volume if plan.passes[0].footprint.count else 0
    cdef Py_ssize_t to_results = plane if plan.stencil.form == KEYS else 0
    cdef int size = size_of(plan.geometry.inputs[0].type), i
    cdef Planes* planes = &worker.planes
    planes.to_next_part = to_results + plane + plan.spare_bytes
    planes.values = <char*>take(arena, plan.stencil.parts * planes.to_next_part)
    if planes.values != NULL:
        planes.results = planes.values + to_results
        planes.spares = planes.results + plane
        for i in range(plan.stencil.parts):
            memset(planes.values + i * planes.to_next_part, 0, plane)
    worker.raw = <char*>take_zeros(arena, plan.volume * max(size, size_of(plan.stencil.result)))
    worker.gaps = <char*>take_zeros(arena, plan.volume)
    worker.ranking.room = take_room(arena, 0, 0, ranked, 0)
    worker.ranking.room.watch, worker.ranking.sort = plan.geometry.watch, ordering.sort_items
    worker.ranking.ranks = <uint32_t*>take(arena, ranked * sizeof(uint32_t))
    worker.ranking.members = take(arena, set_length(ranked + 1) // 4)
    for i in range(2):
        worker.buffers[i] = <char*>take(arena, (i + 1 < plan.count) * plan.stencil.parts
                                        * plan.buffer_bytes)
    worker.extension.block.ndim = plan.geometry.ndim
    worker.extension.spans, worker.extension.watch = worker.tile, plan.geometry.watch


cdef int run_box(const Plan* plan, Worker* worker, Py_ssize_t number, void* _) noexcept nogil:
    cdef char* out = open_box(plan, worker, number)
    cdef Py_ssize_t stride
    cdef int axis, i
    worker.input = plan.geometry.inputs[0]
    for i in range(plan.count):
        for axis in range(plan.geometry.ndim if i else 0):
            worker.spans[axis] = (worker.later[axis] if plan.passes[i].sizes[axis] > 1
                                  else inside(worker.spans[axis].count, worker.spans[axis].count))
        worker.output = plan.geometry.output
        worker.output.data = out
        if i + 1 < plan.count:
            worker.output.data, worker.output.plane = worker.buffers[i % 2], plan.buffer_bytes
            stride = size_of(plan.stencil.type)
            for axis in range(plan.geometry.ndim - 1, -1, -1):
                worker.output.strides[axis] = stride
                stride *= worker.spans[axis].count
            check(stride <= plan.buffer_bytes)
        run_pass(plan, &plan.passes[i], worker)
        worker.input = worker.output
    return 0


cdef inline Span inside(Py_ssize_t length, Py_ssize_t count) noexcept nogil:
    return Span(length, 0, count, NEAREST)


cdef char* open_box(const Plan* plan, Worker* worker, Py_ssize_t number) noexcept nogil:
    """Returns the place of its first output.

    Until its own pass, an axis keeps all the positions that its windows reach. If those are more
    than it has values, it keeps the values instead, with one constant at either end if it has any.
    """
    cdef char* out = plan.geometry.output.data
    cdef const Window* window
    cdef Py_ssize_t count, first, reached, margin
    cdef Span span
    cdef int axis
    for axis in range(plan.geometry.ndim - 1, -1, -1):
        window = &plan.geometry.windows[axis]
        count = ceil_divide(window.outputs, plan.box[axis])
        first, number = number % count * plan.box[axis], number // count
        out += first * plan.geometry.output.strides[axis]
        span = Span(window.length, first - window.low, min(plan.box[axis], window.outputs - first),
                    plan.modes[axis])
        reached, margin = span.count + window.size - 1, span.mode == CONSTANT
        if window.size == plan.passes[0].sizes[axis]:
            worker.spans[axis] = span
        elif reached < span.length + 2 * margin:
            worker.spans[axis] = Span(span.length, span.start, reached, span.mode)
            worker.later[axis] = inside(reached, span.count)
        else:
            worker.spans[axis] = Span(span.length, -margin, span.length + 2 * margin, span.mode)
            worker.later[axis] = Span(span.length + 2 * margin, span.start + margin, span.count,
                                      NEAREST if margin else span.mode)
    return out
