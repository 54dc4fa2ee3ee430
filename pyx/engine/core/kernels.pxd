# The kernels of the CPU target in use.
from ...base.order cimport Ordering
from ...base.reducer cimport *

cdef Memory memory
cdef Ordering ordering

cdef Reducer find_reducer(str name, double parameter) except *
cdef void* find_function(str name) except NULL
cdef dict find_scan(str name)
cdef int find_statistic(str reducer, str name) except -1
