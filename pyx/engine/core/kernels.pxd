# The kernels of the CPU target in use.
from ...base.reducer cimport *

cdef Memory memory

cdef Reducer find_reducer(str name, double parameter) except *
cdef int find_statistic(str reducer, str name) except -1
