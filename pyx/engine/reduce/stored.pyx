# States that outlive a sweep, for streams and Dask: float64 arrays with a row for each output
# and a column for each field.
cimport numpy as cnp

from ...base.checks cimport static_assert
from ...base.machine cimport fetch_or
from ..core.arrays cimport dtype_of
from ..core.kernels cimport find_reducer
from ..core.program cimport output_for
from ..core.reducing cimport *
from ..core.scratch cimport Scratch, ceil_divide
from ..core.threads cimport *

import numpy

cnp.import_array()

cdef enum:
    STORED_COLUMNS = 256  # states that are brought into the kernels' layout at once
    STORED_STRIDE = STORED_COLUMNS + 8
    STORED_TASK = 32 * STORED_COLUMNS

cdef struct Buffers:
    double[MAX_FIELDS * STORED_STRIDE] first, second

cdef struct Stored:
    Reducer reducer
    Patch first, second, out  # a row for each field
    Projection projection
    Py_ssize_t faults
    Buffers* buffers  # for each worker

static_assert(STORED_STRIDE >= STORED_COLUMNS + LANES)


cdef Patch fields_of(cnp.ndarray states, const Reducer* reducer, Py_ssize_t count) except *:
    if (states.dtype != dtype_of(FLOAT64) or states.ndim != 2 or states.shape[0] != count
            or states.shape[1] != reducer.fields):
        raise ValueError(f"expected {count} states of {reducer.fields} fields")
    return Patch(states.data, reducer.fields, count, states.strides[1], states.strides[0])


def combine_stored(str name, cnp.ndarray first not None, cnp.ndarray second not None,
                   cnp.ndarray out not None):
    """Combine two arrays of states into a third, which may be one of them."""
    cdef Stored stored
    stored.reducer = find_reducer(name, 0)
    stored.first = fields_of(first, &stored.reducer, len(out))
    stored.second = fields_of(second, &stored.reducer, len(out))
    stored.out = fields_of(out, &stored.reducer, len(out))
    if not cnp.PyArray_ISWRITEABLE(out):
        raise ValueError("out is read-only")
    run_stored(&stored, combine_part)


def project_stored(reduce, cnp.ndarray states not None, project, dtype, double parameter):
    """A statistic of each state, and the faults. `reduce` and `project` are as on a tape."""
    cdef Stored stored
    cdef cnp.ndarray results = numpy.empty(len(states), dtype)
    stored.reducer = find_reducer(reduce[0], reduce[3])
    stored.first = fields_of(states, &stored.reducer, len(states))
    stored.out = Patch(results.data, 1, len(states), 0, results.itemsize)
    stored.projection = output_for(reduce[0], 0, project, dtype).projection
    stored.projection.parameter, stored.faults = parameter, 0
    run_stored(&stored, project_part)
    return results, stored.faults


cdef int run_stored(Stored* stored, Work work) except -1:
    cdef Py_ssize_t tasks = ceil_divide(stored.out.columns, STORED_TASK)
    cdef Job job = Job(stored, work, NULL, tasks, 1, workers_for(tasks),
                       stored.out.columns <= STORED_COLUMNS, NULL)
    cdef Scratch scratch = Scratch(job.workers * sizeof(Buffers))
    stored.buffers = <Buffers*>scratch.data
    return run_job(&job)


cdef inline Patch some_columns(Patch patch, Py_ssize_t start) noexcept nogil:
    patch.data += start * patch.column_stride
    patch.columns = min(patch.columns - start, STORED_COLUMNS)
    return patch


cdef States bring(double* buffer, const Reducer* reducer, Patch patch) noexcept nogil:
    cdef States states = States(buffer, STORED_STRIDE)
    copy_doubles(state_patch(reducer, states, patch.columns), patch)
    return states


cdef void combine_part(void* context, Py_ssize_t task, int worker, Py_ssize_t _slot) noexcept nogil:
    cdef const Stored* stored = <Stored*>context
    cdef const Reducer* reducer = &stored.reducer
    cdef double* first = &stored.buffers[worker].first[0]
    cdef double* second = &stored.buffers[worker].second[0]
    cdef Py_ssize_t start = task * STORED_TASK
    cdef States states
    cdef Patch out
    while start < min((task + 1) * STORED_TASK, stored.out.columns):
        out = some_columns(stored.out, start)
        states = bring(first, reducer, some_columns(stored.first, start))
        combine_states(reducer, states, bring(second, reducer, some_columns(stored.second, start)),
                       out.columns)
        copy_doubles(out, state_patch(reducer, states, out.columns))
        start += STORED_COLUMNS


cdef void project_part(void* context, Py_ssize_t task, int worker, Py_ssize_t _slot) noexcept nogil:
    cdef Stored* stored = <Stored*>context
    cdef Buffers* buffers = &stored.buffers[worker]
    cdef Py_ssize_t start = task * STORED_TASK
    cdef States states
    cdef Patch out
    while start < min((task + 1) * STORED_TASK, stored.out.columns):
        out = some_columns(stored.out, start)
        states = bring(buffers.first, &stored.reducer, some_columns(stored.first, start))
        fetch_or(&stored.faults,
                 write_states(&stored.reducer, states, stored.projection, &out, buffers.second))
        start += STORED_COLUMNS
