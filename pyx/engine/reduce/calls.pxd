from ..core.tapes.program cimport Program
from .sweep cimport Sweep

cdef Sweep* borrow_sweep() except NULL
cdef void give_back(Sweep* sweep) noexcept
cdef list sweep_arrays(Sweep* sweep, Program program, tuple arrays, axis, bint keepdims, tuple out)
