from libcpp.pair cimport pair
from libcpp.queue cimport priority_queue
from libcpp.vector cimport vector

cimport cython

from strips_planner.search.state_space cimport StateSpace
from strips_planner.search.timeline cimport Timeline


@cython.final
cdef class Deadlines:
    cdef Timeline timeline
    cdef StateSpace space
    cdef readonly vector[int] late
    cdef vector[int] missing, blank, literals, unconditional
    cdef vector[double] times
    cdef priority_queue[pair[double, int]] queue

    cdef void run(self) noexcept
    cdef void _fire(self, int operator, double time) noexcept
    cdef void _offer(self, int literal, double time) noexcept
