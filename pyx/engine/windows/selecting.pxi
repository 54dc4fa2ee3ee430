# The first half of select_and_scatter: the place of each window's chosen value.

cdef void select_boxes(void* context, Py_ssize_t task, int worker, Py_ssize_t slot) noexcept nogil:
    cdef Scattering* plan = <Scattering*>context
    cdef const Boxes* boxes = &plan.boxes
    cdef Selector* selector = <Selector*>(plan.scratch + worker * plan.worker_size)
    cdef Py_ssize_t* places = slot_of(plan, slot)
    cdef Py_ssize_t number
    cdef bint done
    cdef Box box
    for number in range(task * boxes.batch, min((task + 1) * boxes.batch, boxes.count)):
        done = False
        if plan.extreme != NOTHING:
            open_box(&box, boxes, number)
            done = select_extremes(plan, &box, selector, places)
        if not done:
            open_box(&box, boxes, number)
            fetch_or(&plan.faults, select_in_box(plan, &box, selector, places))
        add_origins(plan, &box, selector.seen, places)
        places += box.count


cdef inline Py_ssize_t reach_of(const Scattering* plan, const Box* box) noexcept nogil:
    """How far the tap at hand is from its window's start, in the result."""
    cdef Py_ssize_t reach = 0
    cdef int axis
    for axis in range(plan.boxes.geometry.ndim):
        reach += box.reach[axis] * plan.strides[axis]
    return reach


cdef bint select_extremes(const Scattering* plan, Box* box, Selector* selector,
                          Py_ssize_t* places) noexcept nogil:
    """As select_in_box, by condensing all the taps. Fails where padding ties with the best."""
    cdef const Strided* input = &plan.boxes.geometry.input
    cdef Py_ssize_t count = box.count, rows = 0, i
    cdef Py_ssize_t[POOLED_ROWS] reaches
    cdef int size = size_of(input.type)
    cdef char* taps = <char*>selector.taps
    cdef char real = True
    cdef Condensed condensed
    cdef Lookahead nothing
    while next_tap(box, &plan.boxes):
        load_tap(box, taps + rows * count * size, size, plan.pad)
        mark_tap(box, selector.real + rows * count)
        reaches[rows] = reach_of(plan, box)
        rows += 1
    if rows == 0:
        return False
    cdef Tile tile = Tile(converted(taps, input, input.type, NULL, rows * count), count * size,
                          rows, count, input.type, False, NULL, 0, 0, 1)
    aim_at_nothing(&nothing)
    target.condense(&condensed, plan.extreme, &tile, False, &nothing)
    for i in range(count):
        places[i] = reaches[condensed.offsets[i]]
        real &= selector.real[condensed.offsets[i] * count + i]
    memset(selector.seen, True, BOX_OUTPUTS)
    return real


cdef int select_in_box(const Scattering* plan, Box* box, Selector* selector,
                       Py_ssize_t* places) noexcept nogil:
    """Leaves how far each chosen value is from its window's start."""
    cdef const Strided* input = &plan.boxes.geometry.input
    cdef char* kept = <char*>selector.kept
    cdef char* new = <char*>selector.new
    cdef Py_ssize_t count = box.count, i
    cdef int size = size_of(input.type), faults = 0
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
        target.choose(kept, selector.take, new, kept, count, size)
        target.mark(places, selector.take, reach_of(plan, box), count)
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
