cimport cython

from .tape cimport Instruction, NodeId, Output, Tape


@cython.final
cdef class Program:
    cdef Tape tape
    cdef bint indexed  # a state has a position
    cdef bint c_order  # of the results, rather than the inputs' order
    cdef object instructions  # keeps the ufuncs alive
    cdef list scalar_types

    cdef int add_instruction(self, NodeId node, given, int register) except -1
    cdef int add_sink(self, Instruction* instruction, given) except -1
    cdef int add_projection(self, given, int sink) except -1
    cdef int add_output(self, Output output) noexcept


cdef Output output_for(str reducer, int sink, detail, dtype) except *
