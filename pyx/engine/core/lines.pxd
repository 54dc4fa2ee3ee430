# What the walks of line kernels share: a worker that reads slices into lines, or into columns.
from cpython.exc cimport PyErr_CheckSignals

from ...base.order cimport *
from .kernels cimport ordering
from .scratch cimport Arena, Scratch, take
from .slices cimport Reader, Slices, read_tile, row_of, weights_of

cdef enum:
    MOST_LINES = 32  # of a panel

cdef struct Worker:
    Reader reader
    Room room
    Columns columns
    Line[MOST_LINES] lines
    char* sorted  # of moving windows
    Number* results
    char* buffer


cdef inline Room take_room(Arena* arena, Py_ssize_t key_bytes, int spares, Py_ssize_t items,
                           Py_ssize_t numbers) noexcept nogil:
    cdef Room room
    cdef int i
    for i in range(3):
        room.spare[i] = <char*>take(arena, key_bytes + STRIP if i < spares else 0)
    room.items = <Item*>take(arena, 2 * (items + 1) * sizeof(Item))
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
    cdef Py_ssize_t lanes = worker.reader.panel.lanes, place = max(origin, 0), lane
    cdef Tile tile, row
    for lane in range(lanes):
        worker.lines[lane].count = worker.lines[lane].nans = 0
    while place < stop:
        tile = read_tile(&worker.reader, place, stop, False)
        for lane in range(lanes):
            row = row_of(tile, lane)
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


cdef inline Type written_type(const LineKernel* kernel, Type keys) noexcept nogil:
    return keys if kernel.exact else FLOAT64
