# One pass, a tile at a time: loading, the kernel, and storing.
from ....base.stencil cimport *
from ...core.arrays cimport Strided
from ...core.kernels cimport memory, to_native
from ...core.scratch cimport ceil_divide
from .edges cimport CONSTANT, Extension, Span, copy_block, extend
from .plan cimport Pass, Plan

cdef struct Worker:
    Planes planes
    char* raw  # values or results in the type of their array
    char* gaps
    Ranking ranking
    Extension extension
    # Where the outputs' windows start: in the pass at hand, and in each axis's own. Then the
    # positions of the tile at hand.
    Span[MAX_AXES] spans, later, tile
    Strided input, output  # of the pass at hand. Between two passes they have parts, as planes
    char* buffers[2]


cdef inline void run_pass(const Plan* plan, const Pass* one, Worker* worker) noexcept nogil:
    cdef int ndim = plan.geometry.ndim, axis = 0
    cdef Py_ssize_t[MAX_AXES] first
    memset(first, 0, ndim * sizeof(Py_ssize_t))
    while axis >= 0 and not interrupted(plan.geometry.watch):
        run_tile(plan, one, worker, first)
        axis = ndim - 1
        while axis >= 0 and first[axis] + one.outputs[axis] >= worker.spans[axis].count:
            first[axis], axis = 0, axis - 1
        if axis >= 0:
            first[axis] += one.outputs[axis]


cdef inline void run_tile(const Plan* plan, const Pass* one, Worker* worker,
                          const Py_ssize_t* first) noexcept nogil:
    cdef Py_ssize_t results = 1, values = 1, outputs
    cdef char* out = worker.output.data
    cdef const char* gaps = NULL
    cdef int axis, part
    for axis in range(plan.geometry.ndim):
        outputs = min(one.outputs[axis], worker.spans[axis].count - first[axis])
        worker.tile[axis] = worker.spans[axis]
        worker.tile[axis].start += first[axis]
        worker.tile[axis].count = outputs + one.sizes[axis] - 1
        results += (outputs - 1) * one.strides[axis]
        values += (worker.tile[axis].count - 1) * one.strides[axis]
        out += first[axis] * worker.output.strides[axis]
    # What is left in unused places would make the totals look large, which are slow to divide.
    for part in range(2 if plan.stencil.form == WHOLES else 0):
        memset(worker.planes.values + part * worker.planes.to_next_part, 0, 8 * values)
    if worker.input.plane:
        for part in range(plan.stencil.parts):
            load(worker, one, worker.planes.values + part * worker.planes.to_next_part,
                 size_of(plan.stencil.type), worker.input.data + part * worker.input.plane,
                 worker.input.strides, NULL)
    else:
        gaps = load_values(plan, one, worker, values)
    if plan.stencil.form != KEYS:
        add_boxes(plan, one, worker, results)
    elif one.circuit.count:
        plan.kernels.run_circuit(&plan.stencil, &one.circuit, &worker.planes, results,
                                 plan.geometry.watch)
    else:
        plan.kernels.slide_ranks(&plan.stencil, one.footprint, &worker.planes, gaps, results,
                                 &worker.ranking)
    if worker.output.plane:
        for part in range(plan.stencil.parts):
            store(worker, one, out + part * worker.output.plane, size_of(plan.stencil.type),
                  worker.planes.results + part * worker.planes.to_next_part)
    else:
        store(worker, one, out, size_of(plan.stencil.result), finished(plan, worker, results))


cdef inline void add_boxes(const Plan* plan, const Pass* one, Worker* worker,
                           Py_ssize_t results) noexcept nogil:
    cdef double divisor = 0 if worker.output.plane else common_divisor(&plan.stencil)
    cdef Sweep sweep
    cdef int last = plan.geometry.ndim - 1, axis
    while last and one.sizes[last] == 1:
        last -= 1
    sweep.splits = not worker.input.plane
    for axis in range(last + 1):
        sweep.taps, sweep.step = one.sizes[axis], one.strides[axis]
        if sweep.taps > 1 or axis == last:
            sweep.divisor = divisor if axis == last else 0
            sweep.pitch = one.strides[axis - 1] if axis else one.volume
            sweep.lines = ceil_divide(results, sweep.pitch)
            sweep.outputs = (worker.tile[axis].count - sweep.taps + 1) * sweep.step
            plan.kernels.add_taps(&plan.stencil, &worker.planes, &sweep, plan.geometry.watch)
            sweep.splits = False


cdef inline const char* load_values(const Plan* plan, const Pass* one, Worker* worker,
                                    Py_ssize_t count) noexcept nogil:
    """And encodes them. Returns their gaps, or NULL if there are none."""
    cdef const Strided* array = &worker.input
    cdef Type type = plan.stencil.type
    cdef char* values = worker.planes.values
    cdef char* raw = values if array.type == type else worker.raw
    cdef bint beyond = False
    cdef Span span
    cdef int axis
    for axis in range(plan.geometry.ndim):
        span = worker.tile[axis]
        beyond |= span.mode == CONSTANT and not 0 <= span.start <= span.length - span.count
    load(worker, one, raw, size_of(array.type), array.data, array.strides, NULL)
    if array.swapped:
        to_native(raw, array.type, count)
    if raw != values:
        memory.cast(values, type, raw, array.type, count)
    if beyond and plan.constant != NULL:
        load(worker, one, values, size_of(type), array.data, NULL, plan.constant)
    cdef const char* gaps = find_gaps(plan, one, worker, count, beyond and plan.constant == NULL)
    plan.kernels.encode(&plan.stencil, &worker.planes, gaps, count)
    return gaps


cdef inline const char* find_gaps(const Plan* plan, const Pass* one, Worker* worker,
                                  Py_ssize_t count, bint padded) noexcept nogil:
    cdef const Strided* mask = &plan.geometry.inputs[1]
    cdef char beyond = padded if plan.hides else not padded
    cdef char* gaps = worker.gaps
    cdef Py_ssize_t i
    if plan.geometry.input_count > 1:
        load(worker, one, gaps, 1, mask.data, mask.strides, &beyond)
        for i in range(0 if plan.hides else count):
            gaps[i] = gaps[i] == 0
    elif padded:
        memset(gaps, 0, count)
        load(worker, one, gaps, 1, gaps, NULL, &beyond)
    else:
        return NULL
    return gaps


cdef inline const char* finished(const Plan* plan, Worker* worker, Py_ssize_t count) noexcept nogil:
    cdef Type type = plan.kernels.decode(&plan.stencil, &worker.planes, count)
    if type == plan.stencil.result != BOOL:
        return worker.planes.results
    memory.cast(worker.raw, plan.stencil.result, worker.planes.results, type, count)
    return worker.raw


cdef inline void load(Worker* worker, const Pass* one, char* plane, int size, const char* data,
                      const Py_ssize_t* strides, const char* constant) noexcept nogil:
    cdef Extension* extension = &worker.extension
    cdef int axis
    extension.block.size, extension.strides, extension.constant = size, strides, constant
    for axis in range(extension.block.ndim):
        extension.block.out_strides[axis] = one.strides[axis] * size
    extend(extension, 0, plane, data, False)


cdef inline void store(Worker* worker, const Pass* one, char* out, int size,
                       const char* plane) noexcept nogil:
    cdef Extension* extension = &worker.extension
    cdef int axis
    extension.block.size = size
    for axis in range(extension.block.ndim):
        extension.block.shape[axis] = worker.tile[axis].count - one.sizes[axis] + 1
        extension.block.out_strides[axis] = worker.output.strides[axis]
        extension.block.strides[axis] = one.strides[axis] * size
    copy_block(&extension.block, out, plane, True, extension.watch)
