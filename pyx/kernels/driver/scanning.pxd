# The loops around the steps of a scan. Its kernel is one call to drive_scan() with constant steps.
from ...base.scan cimport *
from .exact cimport *

cdef enum:
    HALF_THE_FIELDS = (MAX_SCAN_FIELDS + 1) >> 1

ctypedef void (*Start)(vec* state, const Scan* scan) noexcept nogil
# Adds a row, and returns the result. The compiler drops that where the scan is summing.
ctypedef vec (*Advance)(vec* state, const char* row, const Scan* scan, mask* faults) noexcept nogil
# Adds the summary of the values that follow.
ctypedef void (*Extend)(vec* state, const vec* summary, const Scan* scan) noexcept nogil

cdef struct ScanSteps:
    int fields
    Start start
    Advance advance
    Extend extend


cdef inline int drive_scan(ScanSteps steps, const Scan* given) noexcept nogil:
    cdef Scan scan = given[0]
    if scan.stage == CHAIN:
        scan.summing = False  # now a constant
        chain(steps, &scan)
    elif scan.stage == START:
        start_columns(steps, &scan)
    elif scan.summing:
        scan.summing = True
        run_columns(steps, &scan)
    else:
        scan.summing = False
        return run_columns(steps, &scan)
    return 0


cdef inline void move_state(ScanSteps steps, vec* state, States states, Py_ssize_t column,
                            bint out) noexcept nogil:
    cdef int half, i, field
    for half in range(2):  # two short loops, which the compiler will unroll
        for i in range(HALF_THE_FIELDS):
            field = HALF_THE_FIELDS * half + i
            if field < steps.fields and out:
                store(states.data + field * states.stride + column, state[field])
            elif field < steps.fields:
                state[field] = load(states.data + field * states.stride + column)


cdef inline void start_columns(ScanSteps steps, const Scan* scan) noexcept nogil:
    cdef vec[MAX_SCAN_FIELDS] state
    cdef Py_ssize_t i
    steps.start(state, scan)
    for i in range(scan.columns // WIDTH):
        move_state(steps, state, scan.states, i * WIDTH, True)


cdef inline int run_columns(ScanSteps steps, const Scan* scan) noexcept nogil:
    """A few rows of each vector in turn, so that the CPU can overlap their chains of steps."""
    cdef vec[MAX_SCAN_FIELDS] state
    cdef uint64_t[WIDTH] lanes
    cdef mask faults = ~every_lane()
    cdef Py_ssize_t first = 0, column, row
    cdef vec result
    cdef int found = 0
    steps.start(state, scan)
    while first < scan.rows:
        column = 0
        while column < scan.columns:
            move_state(steps, state, scan.states, column, False)
            for row in range(first, min(first + 8, scan.rows)):
                result = steps.advance(state, scan.values + row * scan.stride + 8 * column, scan,
                                       &faults)
                if not scan.summing:
                    store(scan.results + row * scan.results_stride + 8 * column, result)
            move_state(steps, state, scan.states, column, True)
            column += WIDTH
        first += 8
    store(lanes, from_bits(faults))
    for column in range(WIDTH):
        found |= lanes[column]
    return found


cdef inline void chain(ScanSteps steps, const Scan* scan) noexcept nogil:
    cdef vec[MAX_SCAN_FIELDS] carry, summary
    cdef double* field
    cdef Py_ssize_t column
    cdef int i
    steps.start(carry, scan)
    steps.start(summary, scan)
    for i in range(steps.fields):
        carry[i] = splat(scan.carry.data[i * scan.carry.stride])
    for column in range(scan.columns):
        for i in range(steps.fields):
            field = scan.states.data + i * scan.states.stride + column
            summary[i], field[0] = splat(field[0]), first_lane(carry[i])
        steps.extend(carry, summary, scan)
    for i in range(steps.fields):
        scan.carry.data[i * scan.carry.stride] = first_lane(carry[i])


cdef inline double first_lane(vec x) noexcept nogil:
    cdef double[WIDTH] lanes
    store(lanes, x)
    return lanes[0]
