from libcpp.vector cimport vector

cimport cython

from strips_planner.search.ff_heuristic cimport FFHeuristic
from strips_planner.search.state_space cimport StateSpace


@cython.final
cdef class Lookahead:
    cdef FFHeuristic heuristic
    cdef StateSpace space
    cdef vector[int] path, refills, misfits, pending, demand
    cdef vector[unsigned char] trial

    cdef void run(self, unsigned char* state)
    cdef bint _take(self, unsigned char* state, int operator, int literal) noexcept
    cdef void _count(self, int literal, int change) noexcept
    cdef void _refill(self, unsigned char* state) noexcept
    cdef bint _take_harmless(self, unsigned char* state) noexcept
    cdef bint _take_best(self, unsigned char* state) noexcept
    cdef bint _applies(self, unsigned char* state, int unit) noexcept
    cdef bint _fits(self, int operator) noexcept
    cdef int _harm(self, unsigned char* state, int operator, int unit) noexcept
    cdef int _achiever(self, unsigned char* state, int literal) noexcept
    cdef bint _enables(self, unsigned char* state, int operator, int literal) noexcept
