# A line kernel on the groups of one series. Their members are read in one stream. A short group
# waits in a queue until there are enough of about its length to be sorted side by side.
from ...base.order cimport *
from ...base.reducer cimport *
from ..core.kernels cimport memory, ordering
from ..core.lines cimport NETWORK_BYTES, Worker
from ..core.slices cimport read_tile, weights_of
from .members cimport Members, count_members

cdef enum:
    MOST_ROWS = NETWORK_BYTES >> 2

# What sorts strips of one number of rows.
cdef struct Shape:
    Network network  # with NULL steps where no group needs one
    Position* positions
    Py_ssize_t first_row  # of its queue, among those of all

cdef struct Lines:
    LineKernel kernel
    Members members
    Py_ssize_t limit  # a group with more members counts as empty
    Py_ssize_t most_rows  # and one with no more is sorted side by side
    Shape[MOST_ROWS + 1] shapes
    Py_ssize_t tallest, queued_rows  # the most rows of any shape in use; and those of all

# Its keys take the room of a strip and one more row, but lie line by line.
cdef struct Queue:
    Py_ssize_t count
    int32_t[STRIP_WORDS] lengths, nans
    Number* results[STRIP_WORDS]

cdef struct GroupWorker:
    Worker base
    Queue* queues  # by the number of rows
    char* queued  # their keys
    Number* of_strip  # the results of one
    Tile tile  # the members that were read last
    Py_ssize_t tile_start


cdef inline Py_ssize_t count_taken(const Lines* lines, Py_ssize_t group) noexcept nogil:
    cdef Py_ssize_t count = count_members(lines.members, group)
    return count if count <= lines.limit else 0


cdef inline Py_ssize_t rounded_rows(Py_ssize_t count) noexcept nogil:
    """Up to a number of three significant bits, so that queues fill."""
    cdef Py_ssize_t unit = 1
    while count > 8 * unit:
        unit *= 2
    return (count + unit - 1) & -unit


cdef inline int run_series(const Lines* lines, GroupWorker* worker, Py_ssize_t first,
                           Py_ssize_t stop) noexcept nogil:
    """The results are each group's outputs in turn."""
    cdef Line* line = &worker.base.lines[0]
    cdef Py_ssize_t end = lines.members.starts[stop], group, start, count, rows
    cdef Number* results
    cdef int faults = 0
    worker.base.reader.places, worker.tile_start, worker.tile.columns = lines.members.places, 0, 0
    for group in range(first, stop):
        start, count = lines.members.starts[group], count_taken(lines, group)
        results = worker.base.results + (group - first) * lines.kernel.outputs
        if 0 < count <= lines.most_rows:
            faults |= enqueue(lines, worker, start, count, end, results)
        elif read_line(worker, line, start, count, end):
            faults |= run_line(&lines.kernel, line, &worker.base.room, results, 1)
    for rows in range(1, lines.tallest + 1):
        if worker.queues[rows].count:
            faults |= run_queue(lines, worker, rows)
    return faults


cdef inline bint read_line(GroupWorker* worker, Line* line, Py_ssize_t start, Py_ssize_t count,
                           Py_ssize_t end) noexcept nogil:
    """Some members, of those before `end`. Returns False if it is interrupted."""
    cdef Py_ssize_t done = 0, skipped
    cdef const double* weights
    cdef Tile part
    line.count = line.nans = 0
    while done < count:
        skipped = start + done - worker.tile_start
        if skipped >= worker.tile.columns:
            worker.tile_start, skipped = start + done, 0
            worker.tile = read_tile(&worker.base.reader, start + done, end, False)
        part, weights = worker.tile, weights_of(&worker.base.reader, 0)
        part.columns = min(part.columns - skipped, count - done)
        part.data += skipped * size_of(part.type)
        if part.where != NULL:
            part.where += skipped
        if weights != NULL:
            weights += skipped
        ordering.append(line, &part, weights, done)
        done += part.columns
        if interrupted_between(worker.base.room.watch, done - part.columns, done):
            return False
    return True


cdef inline int enqueue(const Lines* lines, GroupWorker* worker, Py_ssize_t start, Py_ssize_t count,
                        Py_ssize_t end, Number* results) noexcept nogil:
    cdef Py_ssize_t rows = rounded_rows(count)
    cdef Queue* queue = &worker.queues[rows]
    cdef Type type = worker.base.columns.type
    cdef Line line = Line(type, worker.queued + lines.shapes[rows].first_row * STRIP
                          + queue.count * rows * size_of(type), NULL, 0, 0, False, NULL)
    read_line(worker, &line, start, count, end)
    queue.lengths[queue.count], queue.nans[queue.count] = line.count, line.nans
    queue.results[queue.count], queue.count = results, queue.count + 1
    return run_queue(lines, worker, rows) if queue.count * size_of(type) == STRIP else 0


cdef inline int run_queue(const Lines* lines, GroupWorker* worker, Py_ssize_t rows) noexcept nogil:
    """The rows past a line's members count as masked."""
    cdef const Shape* shape = &lines.shapes[rows]
    cdef Queue* queue = &worker.queues[rows]
    cdef Columns* columns = &worker.base.columns
    cdef Py_ssize_t size = size_of(columns.type), width = STRIP // size, lane, i
    cdef uint32_t[STRIP_WORDS] firsts
    cdef Runs runs = Runs(&firsts[0], &queue.lengths[0], 0, rows, width)
    for lane in range(width):
        firsts[lane] = lane * rows
        columns.masked[lane] = rows - queue.lengths[lane] - queue.nans[lane]
    memory.lay_runs(columns.keys, worker.queued + shape.first_row * STRIP, &runs, size,
                    INT64_MAX if among(columns.type, INTEGERS) else <uint64_t>-1)
    columns.rows, columns.lanes, columns.has_mask = rows + 1, queue.count, True
    columns.upcoming, worker.base.room.positions = Patch(NULL, 0, 0, 0, 0), shape.positions
    cdef int faults = ordering.run_columns(&lines.kernel, columns, shape.network, &worker.base.room,
                                           worker.of_strip, width)
    for lane in range(queue.count):
        for i in range(lines.kernel.outputs):
            queue.results[lane][i] = worker.of_strip[i * width + lane]
    queue.count = 0
    return faults
