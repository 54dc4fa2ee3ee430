# What the walks of line kernels share: a worker that reads slices into lines, or into columns.
from cpython.exc cimport PyErr_CheckSignals

from ...base.order cimport *
from .arrays cimport Strided
from .kernels cimport ordering
from .scratch cimport Arena, Scratch, ceil_divide, take
from .slices cimport Reader, Slices, read_tile, results_of, row_of, weights_of, write_patch

cdef enum:
    MOST_LINES = 32  # of a panel
    MOST_RESULTS = 1 << 15  # of a panel that is sorted side by side
    NETWORK_BYTES = 2048  # the longest slice that is quicker to sort than to select from

cdef struct Worker:
    Reader reader
    Room room
    Columns columns
    Line[MOST_LINES] lines
    char* sorted  # of moving windows
    Number* results
    char* buffer
    unsigned char* marks  # of a tile


cdef inline Room take_room(Arena* arena, Py_ssize_t key_bytes, int spares, Py_ssize_t items,
                           Py_ssize_t numbers) noexcept nogil:
    cdef Room room
    cdef int i
    for i in range(3):
        room.spare[i] = <char*>take(arena, key_bytes + STRIP if i < spares else 0)
    room.items = <Item*>take(arena, 2 * (items + 1) * sizeof(Item))
    room.counts = <Py_ssize_t*>take(arena, 2 * sizeof(Py_ssize_t) << MOST_DIGIT if items else 0)
    room.positions, room.watch, room.select, room.sort = NULL, NULL, ordering.select, ordering.sort
    numbers = 8 * (numbers + STRIP)
    room.ranks, room.picked = <Py_ssize_t*>take(arena, numbers), <Number*>take(arena, numbers)
    room.low, room.high = <Number*>take(arena, numbers), <Number*>take(arena, numbers)
    room.fractions = <double*>take(arena, numbers)
    return room


cdef inline Line take_line(Arena* arena, Type type, Py_ssize_t length, bint tags) noexcept nogil:
    cdef char* keys = <char*>take(arena, length * size_of(type) + STRIP)
    cdef double* room_for_tags = <double*>take(arena, 8 * length + STRIP) if tags else NULL
    return Line(type, keys, room_for_tags, 0, 0, False, NULL)


cdef inline void take_columns(Arena* arena, Worker* worker, Py_ssize_t rows,
                              Py_ssize_t lanes) noexcept nogil:
    """The lanes are whole strips."""
    cdef const Slices* slices = worker.reader.slices
    worker.columns.type, worker.columns.rows = slices.type, rows
    worker.columns.keys = <char*>take(arena, rows * lanes * size_of(slices.type))
    worker.columns.masked = <uint32_t*>take(arena, 4 * lanes)
    worker.columns.has_mask = slices.mask >= 0
    worker.columns.upcoming = Patch(NULL, 0, 0, 0, 0)
    worker.columns.written[0] = worker.columns.written[1] = worker.columns.upcoming


cdef inline Scratch list_positions(const LineKernel* kernel, Py_ssize_t most, Py_ssize_t min_count):
    """Of each level, for each count up to `most`. Too few values give NaN."""
    cdef Py_ssize_t levels = 0 if kernel.position == NULL else kernel.levels, level, count
    cdef Scratch listed = Scratch(levels * (most + 1) * sizeof(Position))
    cdef Position* position = <Position*>listed.data
    for level in range(levels):
        for count in range(most + 1):
            position[0] = kernel.position(kernel, kernel.q[level], count)
            position.fraction = NAN if count < min_count else position.fraction
            position += 1
            if unlikely((count + 1) % WATCHED_STEPS == 0):
                PyErr_CheckSignals()
    return listed


cdef inline bint read_lines(Worker* worker, Py_ssize_t origin, Py_ssize_t stop) noexcept nogil:
    """Places count from `origin`, which may be negative. Returns False if it is interrupted."""
    return read_for(NULL, worker, origin, stop)


cdef inline bint read_for(const LineKernel* kernel, Worker* worker, Py_ssize_t origin,
                          Py_ssize_t stop) noexcept nogil:
    """Likewise. Any kernel may weed the lines."""
    cdef Weed weed = NULL if kernel == NULL else kernel.weed
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, place = max(origin, 0), lane
    cdef Tile tile, row
    for lane in range(lanes):
        worker.lines[lane].count = worker.lines[lane].nans = 0
    while place < stop:
        tile = read_tile(&worker.reader, place, stop, False)
        for lane in range(lanes):
            row = row_of(tile, lane)
            if not (weed and weed(kernel, &worker.lines[lane], &row, place - origin, &worker.room)):
                ordering.append(&worker.lines[lane], &row, weights_of(&worker.reader, lane),
                                place - origin)
        place += tile.columns
        if interrupted_between(worker.room.watch, place - tile.columns, place):
            return False
    return True


cdef inline void read_columns(Worker* worker, Py_ssize_t origin, Py_ssize_t stop) noexcept nogil:
    """Likewise, with a row for each place."""
    cdef Py_ssize_t place = max(origin, 0)
    cdef Tile tile
    while place < stop:
        tile = read_tile(&worker.reader, place, stop, True)
        ordering.lay(&worker.columns, &tile, place - origin)
        place += tile.rows


cdef inline int run_slices(Worker* worker, const LineKernel* kernel, Network network,
                           Py_ssize_t length, Py_ssize_t pitch) noexcept nogil:
    """On the open panel, side by side if the network has steps. Returns the faults."""
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, lane
    cdef Line nothing = Line(worker.reader.slices.type, worker.room.spare[0], NULL, 0, 0, False,
                             NULL)
    cdef int faults = 0
    if network.steps != NULL:
        worker.columns.rows, worker.columns.lanes = length + 1, lanes
        memset(worker.columns.masked, 0, 4 * pitch)
        read_columns(worker, 0, length)
        return ordering.run_columns(kernel, &worker.columns, network, &worker.room, worker.results,
                                    pitch)
    if length == 0 or read_for(kernel, worker, 0, length):
        for lane in range(lanes):
            faults |= run_line(kernel, &worker.lines[lane] if length else &nothing, &worker.room,
                               worker.results + lane, pitch)
    return faults


cdef inline bint may_go_unsorted(const LineKernel* kernel, const Slices* slices) noexcept nogil:
    """Masked values become NaN there, so they must be floats, and NaN must be skipped too."""
    return (kernel.unsorted != NULL and slices.lanes >= 8
            and (slices.mask < 0 or (kernel.skipna and among(slices.type, MACHINE_FLOATS))))


cdef inline void run_unsorted(Worker* worker, const LineKernel* kernel,
                              Py_ssize_t pitch) noexcept nogil:
    """On the open panel, side by side."""
    cdef const Slices* slices = worker.reader.slices
    cdef Py_ssize_t width = STRIP // size_of(slices.type), i
    cdef Strip strip
    worker.columns.lanes = worker.reader.panel.lanes
    memset(worker.columns.masked, 0, 4 * pitch)
    read_columns(worker, 0, slices.length)
    strip.type, strip.rows = slices.type, slices.length
    for i in range(ceil_divide(worker.columns.lanes, width)):
        strip.keys = worker.columns.keys + i * worker.columns.rows * STRIP
        kernel.unsorted(kernel, &strip, &worker.room, worker.results + i * width, pitch)


cdef inline void write_results(Worker* worker, const LineKernel* kernel, const Strided* output,
                               Py_ssize_t first, Py_ssize_t count, Py_ssize_t pitch) noexcept nogil:
    """Some rows, which become the open panel's results from `first` on."""
    cdef const Slices* slices = worker.reader.slices
    cdef Stretch part = Stretch(0, 0)
    while not interrupted(worker.room.watch) and next_stretch(&part, count, NULL):
        write_patch(results_of(slices, output, worker.reader.panel, first + part.start,
                               part.stop - part.start),
                    output.type, worker.results + part.start * pitch, pitch,
                    written_type(kernel, slices.type), worker.buffer)


cdef inline Type written_type(const LineKernel* kernel, Type keys) noexcept nogil:
    return keys if kernel.exact else FLOAT64
