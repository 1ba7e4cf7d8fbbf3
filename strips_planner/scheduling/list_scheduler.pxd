from libcpp.vector cimport vector

cimport cython

from strips_planner.grounding.table cimport Table
from strips_planner.search.state_space cimport StateSpace
from strips_planner.search.timeline cimport Timeline


@cython.final
cdef class ListScheduler:
    cdef StateSpace space
    cdef Timeline timeline
    cdef Table variants
    cdef vector[int] family, hint, origins, kept
    cdef double horizon

    cdef bint play(self, int* genes, size_t count, bint strict) noexcept
    cdef int _express(self, int gene) noexcept
    cdef int _earliest(self, int operator, bint free) noexcept
    cdef bint _is_done(self, int operator) noexcept
    cdef bint _is_idle(self, int operator) noexcept
    cdef bint _counts(self, int operator) noexcept
    cdef bint _adds(self, int operator) noexcept
    cdef int _enabler(self, int operator, bint free) noexcept
    cdef int _achiever(self, int literal) noexcept
    cdef int _lightest(self, int literal) noexcept
    cdef bint _applies(self, int operator) noexcept
    cdef bint _take(self, int operator) noexcept
    cdef bint _close(self) noexcept
