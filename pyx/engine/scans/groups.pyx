# Scans within groups. A panel of series has a table with the states of each group, which the rows
# advance in their own order. So no way of sharing out the work can change a result.
#
# With many panels, or little work for each row, a task is a whole panel. Otherwise it is a chunk of
# rows, which are dealt to parts by their groups. Each part passes from one chunk to the next, so
# threads can run several.
cimport numpy as cnp

from ...base.machine cimport atomic_load, atomic_store, sched_yield
from ...base.scan cimport *
from ..core.arrays cimport dtype_of, give_errors
from ..core.calls.launches cimport Run, launch, link
from ..core.jobs.threads cimport (BRIEF_VALUES, TASK_VALUES, Equip, Job, Work, job_of, run_job,
                                  watch_over, workers_for)
from ..core.kernels cimport copy_doubles
from ..core.scratch cimport Arena, Scratch, ceil_divide, even_part, round_up, take
from ..core.slices cimport (TILE_VALUES, count_panels, equip_reader, lanes_nearer, open_panel,
                            panel_of, read_tile)
from ..core.tapes.program cimport Program
from .lanes cimport TILE_ROOM, Plan, Worker, output_at, pad_tile, write_results
from .opening cimport open_scan

import numpy

cnp.import_array()

cdef enum:
    PARTS = 16
    LIST_ROOM = TILE_ROOM + 32  # rows of a part; a power of two would crowd one set of the cache
    FEW_GROUPS = 512
    CACHED_TABLE = 1 << 15  # doubles
    LARGE_TABLE = 1 << 20
    WIDEST = 64  # lanes
    DEALING = 16  # the fields of all the threads, above which dealing rows to parts pays

cdef struct GroupPlan:
    Plan common
    Py_ssize_t width  # of a panel, once it is padded
    Py_ssize_t table  # its doubles
    double* tables  # of all the panels; NULL if each worker has its own
    bint resumes
    int shift  # neighbouring groups that share cache lines are in one part
    Py_ssize_t* turns  # for each panel and part, the chunk that may run it

cdef struct GroupWorker:
    Worker common
    uint16_t* lists  # of the rows of each part


def scan_groups(Program program not None, tuple arrays not None, int kept, how,
                cnp.ndarray absent not None, cnp.ndarray out not None, cnp.ndarray codes not None,
                int32_t size, cnp.ndarray carries, bint keeps):
    """As scan_series. A code that is negative or too large is no group's.

    Returns the last states, if it `keeps` them. A scan of as many series and
    groups can go on from those, as its `carries`.
    """
    cdef Scratch own = Scratch(sizeof(GroupPlan))
    cdef GroupPlan* plan = <GroupPlan*>memset(own.data, 0, sizeof(GroupPlan))
    cdef Plan* common = &plan.common
    open_scan(common, program, arrays, kept, how, absent, out, False)
    cdef Py_ssize_t length = common.slices.length
    if (codes.dtype != numpy.int32 or numpy.shape(codes) != (length,)
            or not cnp.PyArray_ISCARRAY_RO(codes)):
        raise TypeError("the codes must be a contiguous array of int32, with one for each value")
    if size < 0:
        raise ValueError(f"there cannot be {size} groups")
    if common.slices.bands * common.slices.lanes * length == 0:
        return carries
    lay_out(plan, <uint32_t*>codes.data, size, keeps or carries is not None)
    cdef Py_ssize_t panels = count_panels(&common.slices, common.lanes)
    if carries is not None:
        if carries.dtype != dtype_of(FLOAT64) or numpy.shape(carries) != (panels, plan.table):
            raise ValueError(f"expected {panels} tables of {plan.table} fields")
        carries, plan.resumes = numpy.array(carries, order="C"), True
    elif keeps:
        carries = numpy.empty((panels, plan.table))
    if carries is None:
        launch(<Run>run_plan, own, common.slices.inputs, arrays, &common.output, (out,), program,
               link(&common.scan.groups.codes, codes))
    else:
        plan.tables = <double*>carries.data
        run_plan(plan)
    return carries if keeps else None


cdef int run_plan(GroupPlan* plan) except -1:
    cdef Plan* common = &plan.common
    cdef Py_ssize_t panels = count_panels(&common.slices, common.lanes)
    cdef Py_ssize_t length = common.slices.length
    cdef Scratch tables, turns
    cdef Job job = job_of(plan, <Work>scan_panel, panels,
                          ceil_divide(TASK_VALUES // 2, plan.width * length), <Equip>equip,
                          sizeof(GroupWorker))
    cdef Py_ssize_t chunks = ceil_divide(length, TILE_ROOM // plan.width)
    cdef int workers = workers_for(panels * chunks)
    if chunks > 2 and panels < 2 * workers - 1 and workers * common.fields * plan.width > DEALING:
        common.chunks, turns = chunks, Scratch(panels * PARTS * sizeof(Py_ssize_t))
        plan.turns = <Py_ssize_t*>memset(turns.data, 0, panels * PARTS * sizeof(Py_ssize_t))
        if plan.tables == NULL:
            tables = Scratch(8 * panels * plan.table)
            plan.tables = <double*>tables.data
        job = job_of(plan, <Work>scan_parts, panels * chunks, 1, <Equip>equip, sizeof(GroupWorker))
    if panels * (plan.width * length + plan.table) < BRIEF_VALUES:
        job.brief = True
    else:
        common.watch = watch_over(&job)
    give_errors("accumulate", run_job(&job))
    return 0


cdef void lay_out(GroupPlan* plan, const uint32_t* codes, Py_ssize_t size, bint carried) noexcept:
    """The layout of tables that are `carried` must not depend on that of the values."""
    cdef Plan* common = &plan.common
    cdef Py_ssize_t room = LARGE_TABLE // (max(size, 1) * common.fields)  # lanes
    cdef Py_ssize_t pitch
    common.lanes = plan.width = 1
    if common.slices.lanes > LANES // 2 and (room >= LANES or carried
                                             or lanes_nearer(&common.slices) >= 0):
        common.lanes = even_part(common.slices.lanes, min(max(room & -LANES, LANES), WIDEST), LANES)
        plan.width = round_up(common.lanes, LANES)
    pitch = common.fields * plan.width
    if size <= FEW_GROUPS:
        pitch = round_up(pitch, LINE // 8)
    elif plan.width == 1:
        plan.shift = 3
    plan.table = round_up(size * pitch, LINE // 8)
    common.scan.groups = Grouping(codes, NULL, size, pitch, plan.table > CACHED_TABLE)


cdef void equip(const GroupPlan* plan, GroupWorker* worker, Arena* arena) noexcept nogil:
    equip_reader(&worker.common.reader, &plan.common.slices, arena)
    worker.common.states = <double*>take(arena, 8 * plan.table if plan.tables == NULL else 0)
    worker.common.padded = <double*>take(arena, 8 * plan.common.planes * TILE_ROOM)
    worker.common.results = <double*>take(arena, 8 * plan.common.scan.groups.pitch)
    worker.common.buffer = <char*>take(arena, 8 * TILE_ROOM)
    worker.lists = <uint16_t*>take(arena, 2 * PARTS * LIST_ROOM if plan.common.chunks else 0)


cdef int scan_panel(GroupPlan* plan, GroupWorker* worker, Py_ssize_t panel, void* _) noexcept nogil:
    cdef double* table = open_table(plan, &worker.common, panel, True)
    cdef Py_ssize_t start = 0
    cdef int faults = 0
    cdef bint direct
    cdef Patch out
    cdef Scan scan
    while start < plan.common.slices.length and not interrupted(plan.common.watch):
        scan = load_rows(plan, &worker.common, table, start, TILE_VALUES // plan.width)
        out = output_at(&plan.common, &worker.common, start, scan.rows)
        direct = (plan.common.output.type == scan.type and scan.columns == plan.width
                  and (out.column_stride if plan.width > 1 else out.row_stride) == 8)
        if direct:
            scan.results, scan.results_stride = out.data, out.row_stride
        faults |= plan.common.kernel(&scan)
        if not direct:
            faults |= write_rows(plan, &worker.common, start, scan.rows)
        start += scan.rows
    return faults


cdef int scan_parts(GroupPlan* plan, GroupWorker* worker, Py_ssize_t task, void* _) noexcept nogil:
    """Tasks are claimed in order, so those that have the parts first are under way."""
    cdef Py_ssize_t panel = task // plan.common.chunks, chunk = task % plan.common.chunks
    cdef Py_ssize_t start = chunk * (TILE_ROOM // plan.width)
    cdef Py_ssize_t* turns = plan.turns + panel * PARTS
    cdef double* table = open_table(plan, &worker.common, panel, chunk == 0)
    cdef Scan scan = load_rows(plan, &worker.common, table, start, TILE_ROOM // plan.width)
    cdef Py_ssize_t rows = scan.rows
    cdef Py_ssize_t[PARTS] counts
    cdef int faults = 0, left = PARTS, part
    deal_rows(scan.groups.codes, rows, plan.shift, worker.lists, counts)
    while left:
        if interrupted(plan.common.watch):
            return faults
        part = shortest_ready(turns, counts, chunk)
        if part < 0:
            sched_yield()
            continue
        scan.groups.order = worker.lists + part * LIST_ROOM
        scan.rows = counts[part]
        faults |= plan.common.kernel(&scan)
        atomic_store(&turns[part], chunk + 1)
        left -= 1
    return faults | write_rows(plan, &worker.common, start, rows)


cdef inline void deal_rows(const uint32_t* codes, Py_ssize_t rows, int shift, uint16_t* lists,
                           Py_ssize_t* counts) noexcept nogil:
    cdef Py_ssize_t row, part, count
    memset(counts, 0, PARTS * sizeof(Py_ssize_t))
    for row in range(rows):
        part = (codes[row] >> shift) & (PARTS - 1)
        count = counts[part]
        counts[part] = count + 1
        lists[part * LIST_ROOM + count] = <uint16_t>row


cdef inline int shortest_ready(Py_ssize_t* turns, const Py_ssize_t* counts,
                               Py_ssize_t chunk) noexcept nogil:
    """Of the parts that have reached a chunk, the one that it can pass on soonest; or else -1."""
    cdef int best = -1, part
    for part in range(PARTS):
        if atomic_load(&turns[part]) == chunk and (best < 0 or counts[part] < counts[best]):
            best = part
    return best


cdef double* open_table(const GroupPlan* plan, Worker* worker, Py_ssize_t panel,
                        bint first) noexcept nogil:
    """Opens the panel too. Before its `first` rows, the states are started."""
    cdef double* table = worker.states if plan.tables == NULL else plan.tables + panel * plan.table
    cdef Scan scan = plan.common.scan
    cdef Py_ssize_t pitch = scan.groups.pitch, count
    cdef double[MAX_SCAN_FIELDS * LANES] fresh
    cdef Stretch groups = Stretch(0, 0)
    open_panel(&worker.reader, panel_of(&plan.common.slices, plan.common.lanes, panel))
    if plan.resumes or not first:
        return table
    scan.stage, scan.states, scan.columns = START, States(&fresh[0], LANES), LANES
    plan.common.kernel(&scan)
    memset(worker.results, 0, 8 * pitch)
    copy_doubles(Patch(<char*>worker.results, plan.common.fields, plan.width, 8 * plan.width, 8),
                 Patch(<char*>fresh, plan.common.fields, plan.width, 8 * LANES, 0))
    while next_stretch(&groups, scan.groups.size, plan.common.watch):
        count = groups.stop - groups.start
        copy_doubles(Patch(<char*>(table + groups.start * pitch), count, pitch, 8 * pitch, 8),
                     Patch(<char*>worker.results, count, pitch, 0, 8))
    return table


cdef Scan load_rows(const GroupPlan* plan, Worker* worker, double* table, Py_ssize_t start,
                    Py_ssize_t most) noexcept nogil:
    """Returns their scan, whose results go to the worker's padded tile."""
    cdef Py_ssize_t stop = min(start + most, plan.common.slices.length), place = start, count
    cdef bint across = plan.width > 1
    cdef Scan scan = plan.common.scan
    cdef Tile tile
    scan.stage, scan.states = GROUPED, States(table, plan.width)
    scan.groups.codes += start
    scan.rows, scan.columns = stop - start, worker.reader.panel.lanes
    scan.results = <char*>worker.padded
    scan.values, scan.to_second = scan.results, 8 * TILE_ROOM * (plan.common.planes - 1)
    scan.stride = scan.results_stride = 8 * plan.width
    while place < stop:
        tile = read_tile(&worker.reader, place, stop, across)
        count = tile.rows if across else tile.columns
        if (count == scan.rows and scan.columns == plan.width and tile.where == NULL
                and plan.common.planes == 1):
            scan.values, scan.stride = tile.data, tile.stride
        else:
            pad_tile(&plan.common, worker, &tile, worker.padded + (place - start) * plan.width,
                     plan.width if across else count)
        place += count
    return scan


cdef int write_rows(const GroupPlan* plan, Worker* worker, Py_ssize_t start,
                    Py_ssize_t rows) noexcept nogil:
    cdef Patch out = output_at(&plan.common, worker, start, rows)
    return write_results(&plan.common, worker, out if plan.width > 1 else flipped(out),
                         worker.padded, plan.width)
