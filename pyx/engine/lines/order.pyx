# Order statistics along axes, for slices that fit in scratch memory. Short ones are sorted side by
# side, and the others are copied to lines to select from.
cimport numpy as cnp
from libc.stdlib cimport llabs
from libc.string cimport memset

from ...base.machine cimport fetch_or
from .networks cimport list_steps
from .questions cimport *

cnp.import_array()

cdef enum:
    NETWORK_BYTES = 2048  # the longest slice that is quicker to sort than to select from
    COLUMNS_BYTES = 1 << 14  # of slices side by side, if they are short enough
    ROW_BYTES = 512  # the least of those that is read in one place
    LINES_BYTES = 1 << 20
    MOST_RESULTS = 1 << 15

cdef struct Plan:
    Slices slices
    Question question
    Strided output
    Network network  # with NULL steps for lines
    Py_ssize_t lanes, pitch  # of a panel of slices, and of its results
    Py_ssize_t panels, batch  # in a band, and in a task
    Py_ssize_t faults
    Worker* workers

cdef struct Worker:
    Reader* reader
    Room room
    Columns columns
    Line* lines
    double* results
    char* buffer


def reduce_lines(Program program not None, tuple arrays not None, int kept, question,
                 cnp.ndarray out not None):
    """`out` has an axis for the answers, and then the kept ones. Returns the faults."""
    cdef Scratch own = Scratch(sizeof(Plan))
    cdef Plan* plan = <Plan*>own.data
    cdef const Slices* slices = &plan.slices
    read_ordered(&plan.slices, program, arrays, kept)
    cdef Scratch _levels = read_kernel(&plan.question, question)
    plan.faults = 0
    read_strided(&plan.output, out)
    check_output(out)
    if (<object>out).shape != (plan.question.answers, *arrays[0].shape[:kept]):
        raise ValueError("the results do not go with the arrays")
    if (not among(plan.output.type, REALS) or plan.question.subject == RANK
            or (plan.question.subject == CLIPPED and among(slices.type, INTEGERS))):
        raise TypeError("there is no such statistic of these types")
    if out.size == 0:
        return 0
    if among(slices.type, INTEGERS) and among(plan.output.type, INTEGERS):
        plan.question.rounding = whole_rounding(plan.question.rule)
    cdef Scratch steps = plan_panels(plan)
    cdef Py_ssize_t panels = slices.bands * plan.panels
    cdef Py_ssize_t values = plan.lanes * (slices.length + plan.question.answers)
    plan.batch = ceil_divide(TASK_VALUES // 4, values)
    cdef Py_ssize_t tasks = ceil_divide(panels, plan.batch)
    cdef Job job = Job(plan, answer_panels, NULL, tasks, 1, workers_for(tasks),
                       panels * values < BRIEF_VALUES, NULL)
    cdef Scratch scratch = Scratch(take_workers(plan, NULL, job.workers))
    take_workers(plan, scratch.data, job.workers)
    run_job(&job)
    del steps
    return plan.faults


cdef Scratch plan_panels(Plan* plan):
    """Returns the memory of any network."""
    cdef const Slices* slices = &plan.slices
    cdef const Py_ssize_t* strides = &slices.inputs[0].strides[0]
    cdef Py_ssize_t size = size_of(slices.type), width = STRIP // size
    cdef Py_ssize_t slice_bytes = max(slices.length, 1) * size, lanes = 1
    cdef Scratch steps = None
    plan.network.steps = NULL
    if (0 < slices.length * size <= NETWORK_BYTES and slices.lanes >= 4 and slices.weights < 0
            and plan.question.answers * slices.length <= MOST_RESULTS):
        steps = Scratch(sizeof(Step) * list_steps(NULL, slices.length))
        plan.network.steps = <Step*>steps.data
        plan.network.count = list_steps(<Step*>steps.data, slices.length)
        lanes = min(max(COLUMNS_BYTES // slice_bytes, ROW_BYTES // size), 512,
                    MOST_RESULTS // plan.question.answers)
        lanes = even_part(slices.lanes, max(lanes & -width, width), width)
    elif llabs(strides[slices.kept - 1]) < llabs(strides[slices.ndim - 1]):
        lanes = min(max(LINES_BYTES // slice_bytes, 1), 2 * width, slices.lanes)
    plan.lanes, plan.pitch = lanes, round_up(lanes, width) if plan.network.steps else lanes
    plan.panels = ceil_divide(slices.lanes, lanes)
    return steps


cdef Py_ssize_t take_workers(Plan* plan, char* memory, int count) noexcept:
    """Returns the size that they take."""
    cdef const Slices* slices = &plan.slices
    cdef Py_ssize_t size = size_of(slices.type), length = slices.length, lane
    cdef Py_ssize_t answers = plan.question.answers
    cdef bint weighted = slices.weights >= 0, sorts = plan.network.steps != NULL
    cdef char* start = memory
    cdef Worker worker
    cdef Line line
    cdef int number
    cdef Py_ssize_t counts = (length + 1) * sorts * (plan.question.subject == QUANTILES)
    cdef Position* positions = <Position*>take(&memory, answers * counts * sizeof(Position))
    if start != NULL and counts:
        for lane in range(answers):
            list_positions(positions + lane * counts, &plan.question, lane, 0, counts, 1)
    plan.workers = <Worker*>take(&memory, count * sizeof(Worker))
    for number in range(count):
        worker.reader = take_reader(&memory, slices, start != NULL)
        worker.room = take_room(&memory, length * size, 2 + (plan.question.subject == CLIPPED),
                                length * weighted, 2 * answers)
        worker.room.positions = positions
        worker.results = <double*>take(&memory, 8 * answers * plan.pitch)
        worker.buffer = <char*>take(&memory, 8 * answers * plan.pitch)
        worker.columns.type, worker.columns.rows = slices.type, length + 1
        worker.columns.has_mask = slices.mask >= 0
        worker.columns.keys = <char*>take(&memory,
                                          round_up(plan.lanes * size, STRIP) * (length + 1) * sorts)
        worker.columns.masked = <uint32_t*>take(&memory, 4 * plan.pitch)
        worker.lines = <Line*>take(&memory, plan.lanes * sizeof(Line))
        if not sorts:
            for lane in range(plan.lanes):
                line.type, line.keys = slices.type, <char*>take(&memory, length * size + STRIP)
                line.tags = <double*>take(&memory, 8 * length + 8) if weighted else NULL
                if start != NULL:
                    worker.lines[lane] = line
        if start != NULL:
            memset(worker.results, 0, 8 * answers * plan.pitch)
            plan.workers[number] = worker
    return <size_t>memory - <size_t>start


cdef void answer_panels(void* context, Py_ssize_t task, int number,
                        Py_ssize_t _slot) noexcept nogil:
    cdef Plan* plan = <Plan*>context
    cdef const Slices* slices = &plan.slices
    cdef const Py_ssize_t* strides = &plan.output.strides[0]
    cdef Worker* worker = &plan.workers[number]
    cdef Py_ssize_t panel, band, lane, lanes
    cdef int faults = 0
    for panel in range(task * plan.batch, min((task + 1) * plan.batch, slices.bands * plan.panels)):
        band, lane = panel // plan.panels, panel % plan.panels * plan.lanes
        lanes = min(plan.lanes, slices.lanes - lane)
        open_slices(worker.reader, band, lane)
        if plan.network.steps != NULL:
            faults |= answer_columns(plan, worker, lanes)
        else:
            faults |= answer_lines(plan, worker, lanes)
        write_patch(Patch(plan.output.data + offset_of(slices, strides + 1, band, lane),
                          plan.question.answers, lanes, strides[0], strides[slices.kept]),
                    plan.output.type, worker.results, plan.pitch,
                    FLOAT64 if plan.question.rounding == TO_DOUBLE else slices.type, worker.buffer)
    fetch_or(&plan.faults, faults)


cdef int answer_columns(const Plan* plan, Worker* worker, Py_ssize_t lanes) noexcept nogil:
    cdef Py_ssize_t row = 0
    cdef Tile tile
    worker.columns.lanes = lanes
    memset(worker.columns.masked, 0, 4 * plan.pitch)
    while row < plan.slices.length:
        tile = read_tile(worker.reader, lanes, row, plan.slices.length, True)
        ordering.lay(&worker.columns, &tile, row)
        row += tile.rows
    worker.columns.upcoming = following(worker.reader, lanes)
    return ordering.answer_columns(&plan.question, &worker.columns, plan.network, &worker.room,
                                   worker.results, plan.pitch)


cdef inline Patch following(const Reader* reader, Py_ssize_t lanes) noexcept nogil:
    """The cache lines of the next slices, if those lie in rows or in one piece."""
    cdef const Slices* slices = reader.slices
    cdef const Strided* input = &slices.inputs[0]
    cdef Py_ssize_t along = input.strides[slices.kept - 1], down = input.strides[slices.ndim - 1]
    cdef Patch lines = Patch(reader.starts[0] + lanes * along, slices.shape[slices.ndim - 1],
                             ceil_divide(lanes * along, LINE), down, LINE)
    if 0 < down < along <= slices.length * down + LINE:
        lines.rows = 1
    elif not 0 < along <= LINE:
        lines.columns = 0
    return lines


cdef int answer_lines(const Plan* plan, Worker* worker, Py_ssize_t lanes) noexcept nogil:
    cdef Py_ssize_t place = 0, lane
    cdef Tile tile, row
    cdef int faults = 0
    for lane in range(lanes):
        worker.lines[lane].count = worker.lines[lane].nans = 0
    while place < plan.slices.length:
        tile = read_tile(worker.reader, lanes, place, plan.slices.length, False)
        for lane in range(lanes):
            row = row_of(tile, lane)
            ordering.append(&worker.lines[lane], &row, weights_of(worker.reader, lane), place)
        place += tile.columns
    for lane in range(lanes):
        faults |= ordering.answer_line(&plan.question, &worker.lines[lane], &worker.room,
                                       worker.results + lane, plan.pitch)
    return faults
