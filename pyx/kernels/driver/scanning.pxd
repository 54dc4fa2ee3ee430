# The loops around the steps of a scan. Its kernel is one call to drive_scan() with constant steps.
from ...base.scan cimport *
from .exact cimport *
from .lookahead cimport look_along

cdef enum:
    HALF_THE_FIELDS = (MAX_SCAN_FIELDS + 1) >> 1
    ROWS_AHEAD = 16  # whose groups' states are prefetched
    SAMPLE = 64  # rows, which show whether the codes come in runs
    SHORTEST_RUN = 8  # that pays for the branch at its end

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

# One row of the stage ALONG, as bits.
cdef struct Series:
    uint64_t* values
    uint64_t* results
    Py_ssize_t length
    double* state  # its first field

ctypedef int (*Along)(Series series, const Scan* scan) noexcept nogil  # returns faults


cdef inline int drive_along(Along along, const Scan* given) noexcept nogil:
    cdef Scan scan = given[0]
    cdef Py_ssize_t row
    cdef int faults = 0
    for row in range(scan.rows):
        faults |= along(Series(<uint64_t*>(scan.values + row * scan.stride),
                               <uint64_t*>(scan.results + row * scan.results_stride), scan.columns,
                               scan.states.data + row), &scan)
    return faults


cdef inline int drive_scan(ScanSteps steps, const Scan* given) noexcept nogil:
    cdef Scan scan = given[0]
    if scan.stage == CHAIN:
        scan.summing = False  # now a constant
        chain(steps, &scan)
    elif scan.stage == START:
        start_columns(steps, &scan)
    elif scan.stage == GROUPED:
        scan.summing = False
        return run_groups(steps, &scan)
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
    cdef mask faults = ~every_lane()
    cdef Py_ssize_t first = 0, column, row
    cdef vec result
    steps.start(state, scan)
    while first < scan.rows:
        column = 0
        while column < scan.columns:
            move_state(steps, state, scan.states, column, False)
            if scan.ahead != NULL:
                look_along(scan.ahead, first, min(8, scan.rows - first), column)
            for row in range(first, min(first + 8, scan.rows)):
                result = steps.advance(state, scan.values + row * scan.stride + 8 * column, scan,
                                       &faults)
                if not scan.summing:
                    store(scan.results + row * scan.results_stride + 8 * column, result)
            move_state(steps, state, scan.states, column, True)
            column += WIDTH
        first += 8
    return faults_in(faults)


cdef inline int run_groups(ScanSteps steps, Scan* scan) noexcept nogil:
    cdef Py_ssize_t sample = min(scan.rows, SAMPLE), changes = 0, i
    if scan.states.stride > 1:
        return run_member_rows(steps, scan)
    for i in range(1, sample):
        changes += code_at(scan, i) != code_at(scan, i - 1)
    if changes < sample // SHORTEST_RUN:
        return run_members(steps, scan, True)
    return run_members(steps, scan, False)


cdef inline int run_members(ScanSteps steps, Scan* scan, bint in_runs) noexcept nogil:
    """Of one series, whose value is in every lane. `in_runs` keeps a state in registers."""
    cdef const double* values = <const double*>scan.values
    cdef const double* seconds = <const double*>(scan.values + scan.to_second)
    cdef double* results = <double*>scan.results
    cdef vec[MAX_SCAN_FIELDS] state
    cdef vec[2] planes
    cdef mask faults = ~every_lane()
    cdef Py_ssize_t i = 0, row, code
    scan.to_second = sizeof(vec)
    steps.start(state, scan)
    while i < scan.rows:
        code = code_at(scan, i)
        prefetch_states(scan, i + ROWS_AHEAD, steps.fields)
        if unlikely(code >= scan.groups.size):
            results[row_at(scan, i)] = gap_of(scan)
            i += 1
            continue
        move_one(steps, state, states_of(scan, code), False)
        while True:
            row = row_at(scan, i)
            planes[0], planes[1] = splat(values[row]), splat(seconds[row])
            results[row] = first_lane(steps.advance(state, <char*>planes, scan, &faults))
            i += 1
            if not (in_runs and i < scan.rows and code_at(scan, i) == code):
                break
        move_one(steps, state, states_of(scan, code), True)
    return faults_in(faults)


cdef inline int run_member_rows(ScanSteps steps, const Scan* scan) noexcept nogil:
    """Of several series, each in a lane."""
    cdef vec[MAX_SCAN_FIELDS] state
    cdef mask faults = ~every_lane()
    cdef Py_ssize_t i, row, code, part
    cdef States states
    cdef vec result
    steps.start(state, scan)
    for i in range(scan.rows):
        row, code = row_at(scan, i), code_at(scan, i)
        states = States(states_of(scan, min(code, scan.groups.size)), scan.states.stride)
        prefetch_states(scan, i + ROWS_AHEAD, scan.groups.pitch)
        for part in range((scan.columns + WIDTH - 1) // WIDTH):
            result = splat(gap_of(scan))
            if code < scan.groups.size:
                move_state(steps, state, states, part * WIDTH, False)
                result = steps.advance(state, scan.values + row * scan.stride + 8 * WIDTH * part,
                                       scan, &faults)
                move_state(steps, state, states, part * WIDTH, True)
            store(scan.results + row * scan.results_stride + 8 * WIDTH * part, result)
    return faults_in(faults)


cdef inline Py_ssize_t row_at(const Scan* scan, Py_ssize_t i) noexcept nogil:
    return i if scan.groups.order == NULL else scan.groups.order[i]


cdef inline Py_ssize_t code_at(const Scan* scan, Py_ssize_t i) noexcept nogil:
    return scan.groups.codes[row_at(scan, i)]


cdef inline double gap_of(const Scan* scan) noexcept nogil:
    return NAN if scan.type == FLOAT64 else 0


cdef inline double* states_of(const Scan* scan, Py_ssize_t code) noexcept nogil:
    return scan.states.data + code * scan.groups.pitch


cdef inline void prefetch_states(const Scan* scan, Py_ssize_t i, Py_ssize_t doubles) noexcept nogil:
    cdef const double* states
    cdef Py_ssize_t line
    if scan.groups.are_far and i < scan.rows:
        states = states_of(scan, min(code_at(scan, i), scan.groups.size))
        for line in range((doubles + 6) // 8 + 1):
            prefetch(states + min(8 * line, doubles - 1))


cdef inline void move_one(ScanSteps steps, vec* state, double* fields, bint out) noexcept nogil:
    """As move_state, for a state that is the same in every lane."""
    cdef int half, i, field
    for half in range(2):
        for i in range(HALF_THE_FIELDS):
            field = HALF_THE_FIELDS * half + i
            if field < steps.fields and out:
                fields[field] = first_lane(state[field])
            elif field < steps.fields:
                state[field] = splat(fields[field])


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
