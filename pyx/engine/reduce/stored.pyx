# States that outlive a sweep, for streams and Dask: float64 arrays with a row for each output
# and a column for each field.
cimport numpy as cnp

from ...base.reducer cimport *
from ..core.arrays cimport dtype_of
from ..core.jobs.threads cimport Job, Work, job_of, run_job
from ..core.kernels cimport copy_doubles, find_reducer
from ..core.reducing cimport combine_states, state_patch, write_states
from ..core.scratch cimport ceil_divide
from ..core.tapes.program cimport output_for

import numpy

cnp.import_array()

cdef enum:
    STORED_COLUMNS = 256  # states that are brought into the kernels' layout at once
    STORED_STRIDE = STORED_COLUMNS + 8
    STORED_TASK = 32  # such units

cdef struct Worker:
    double[MAX_FIELDS * STORED_STRIDE] first, second

cdef struct Stored:
    Reducer reducer
    Patch first, second, out  # a row for each field
    Projection projection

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
    run_stored(&stored, <Work>combine_part)


def project_stored(reduce, cnp.ndarray states not None, project, dtype, double parameter):
    """A statistic of each state, and the faults. `reduce` and `project` are as on a tape."""
    cdef Stored stored
    cdef cnp.ndarray results = numpy.empty(len(states), dtype)
    stored.reducer = find_reducer(reduce[0], reduce[3])
    stored.first = fields_of(states, &stored.reducer, len(states))
    stored.out = Patch(results.data, 1, len(states), 0, results.itemsize)
    stored.projection = output_for(reduce[0], 0, project, dtype).projection
    stored.projection.parameter = parameter
    return results, run_stored(&stored, <Work>project_part)


cdef int run_stored(Stored* stored, Work work) except -1:
    cdef Job job = job_of(stored, work, ceil_divide(stored.out.columns, STORED_COLUMNS),
                          STORED_TASK, NULL, sizeof(Worker))
    job.brief = job.units <= 1
    return run_job(&job)


cdef inline Patch some_columns(Patch patch, Py_ssize_t unit) noexcept nogil:
    patch.data += unit * STORED_COLUMNS * patch.column_stride
    patch.columns = min(patch.columns - unit * STORED_COLUMNS, STORED_COLUMNS)
    return patch


cdef States bring(double* buffer, const Reducer* reducer, Patch patch) noexcept nogil:
    cdef States states = States(buffer, STORED_STRIDE)
    copy_doubles(state_patch(reducer, states, patch.columns), patch)
    return states


cdef int combine_part(Stored* stored, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    cdef Patch out = some_columns(stored.out, unit)
    cdef States states = bring(worker.first, &stored.reducer, some_columns(stored.first, unit))
    cdef States others = bring(worker.second, &stored.reducer, some_columns(stored.second, unit))
    combine_states(&stored.reducer, states, others, out.columns)
    copy_doubles(out, state_patch(&stored.reducer, states, out.columns))
    return 0


cdef int project_part(Stored* stored, Worker* worker, Py_ssize_t unit, void* _) noexcept nogil:
    cdef Patch out = some_columns(stored.out, unit)
    cdef States states = bring(worker.first, &stored.reducer, some_columns(stored.first, unit))
    return write_states(&stored.reducer, states, stored.projection, &out, worker.second)
