from libcpp.vector cimport vector

cimport cython

from strips_planner.grounding.table cimport Table
from strips_planner.search.state_space cimport StateSpace

cdef struct Clock:
    double written
    double used


@cython.final
cdef class ListScheduler:
    cdef StateSpace space
    cdef Table variants
    cdef vector[int] family, hint, touched
    cdef vector[double] durations, costs
    cdef vector[unsigned char] start, state
    cdef vector[Clock] clocks
    cdef vector[int] steps, origins, kept
    cdef double makespan, cost, busy, ends, horizon
    cdef long long work
    cdef int step_work

    cdef bint play(self, int* genes, size_t count, bint strict) noexcept
    cdef int _express(self, int gene) noexcept
    cdef int _earliest(self, int operator, bint free) noexcept
    cdef bint _is_done(self, int operator) noexcept
    cdef int _enabler(self, int operator, bint free) noexcept
    cdef int _achiever(self, int literal) noexcept
    cdef int _lightest(self, int literal) noexcept
    cdef bint _applies(self, int operator) noexcept
    cdef double _end(self, int operator) noexcept
    cdef double _ready(self, int unit, bint fires) noexcept
    cdef void _take(self, int operator) noexcept
    cdef void _occupy(self, int unit, bint fires, double end) noexcept
