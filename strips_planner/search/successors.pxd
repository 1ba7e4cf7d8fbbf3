from libcpp.vector cimport vector

cimport cython

from strips_planner.grounding.table cimport Table
from strips_planner.search.state_space cimport StateSpace


@cython.final
cdef class Successors:
    cdef StateSpace space
    cdef Table watched
    cdef vector[int] applicable
    cdef long long work

    cdef void find(self, unsigned char* state) noexcept
    cdef void _test(self, unsigned char* state, int fact) noexcept
