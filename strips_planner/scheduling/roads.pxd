from libcpp.vector cimport vector

cimport cython

from strips_planner.grounding.table cimport Table
from strips_planner.search.state_space cimport StateSpace


@cython.final
cdef class Roads:
    cdef StateSpace space
    cdef Table exits
    cdef vector[int] origin, destination, mover, rank, homes, moves
    cdef vector[double] amounts
    cdef vector[vector[int]] places, arrivals
    cdef vector[vector[double]] distances
    cdef long long work

    cdef double distance(self, int source, int target) noexcept
    cdef void way(self, int source, int target) noexcept
    cdef void _explore(self, int source) noexcept
