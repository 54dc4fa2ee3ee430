# The first half of select_and_scatter: the place of each window's chosen value.
from libc.stdint cimport int32_t

from ...base.machine cimport fetch_or
from .functions cimport *
from .stacks cimport *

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
    Py_ssize_t worker_size, slot_size, faults
    int workers
    char* scratch  # the workers, and then the slots

# One worker's scratch. The registers of its stack, or of a function, follow it.
cdef struct Selector:
    Stack stack
    double[2 * BOX_OUTPUTS] kept, new, raw, sources
    char[BOX_OUTPUTS] present, seen, take
    int[BOX_OUTPUTS] waiting, chosen
    unsigned char[HASHES] busy  # all zero between rounds


cdef inline Py_ssize_t* slot_of(const Scattering* plan, Py_ssize_t slot) noexcept nogil:
    return <Py_ssize_t*>(plan.scratch + plan.workers * plan.worker_size + slot * plan.slot_size)


cdef inline void select_boxes(void* context, Py_ssize_t task, int worker, Py_ssize_t slot) noexcept nogil:
    cdef Scattering* plan = <Scattering*>context
    cdef const Boxes* boxes = &plan.boxes
    cdef Selector* selector = <Selector*>(plan.scratch + worker * plan.worker_size)
    cdef Py_ssize_t* places = slot_of(plan, slot)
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
            fetch_or(&plan.faults, select_in_box(plan, box, selector, places))
        add_origins(plan, box, selector.seen, places)
        places += box.count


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


cdef inline int select_in_box(const Scattering* plan, Box* box, Selector* selector,
                       Py_ssize_t* places) noexcept nogil:
    """Leaves how far each chosen value is from its window's start."""
    cdef const Strided* input = &plan.boxes.geometry.inputs[0]
    cdef char* kept = <char*>selector.kept
    cdef char* new = <char*>selector.new
    cdef Py_ssize_t count = box.count, i
    cdef int size = size_of(input.type), faults = 0
    cdef Tap tap
    memset(selector.seen, 0, count)
    memset(kept, 0, count * size)
    while next_tap(&tap, box, &plan.boxes):
        load_tap(&tap, 0, new, count, size, NULL)
        mark_tap(&tap, selector.present, count)
        converted(new, input, input.type, NULL, count)
        faults |= apply(&plan.select, <char*>(selector + 1), kept, new, selector.take, count)
        for i in range(count):
            selector.take[i] = selector.present[i] & ~(selector.seen[i] & (selector.take[i] != 0))
            selector.seen[i] |= selector.present[i]
        memory.choose(kept, selector.take, new, kept, count, size)
        memory.mark(places, selector.take, tap.reach, count)
    return faults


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
