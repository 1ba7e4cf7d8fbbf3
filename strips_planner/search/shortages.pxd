from libcpp.vector cimport vector

cimport cython

from strips_planner.search.state_space cimport StateSpace

cdef struct Stock:
    double net
    double left
    double bite
    int literal


@cython.final
cdef class Shortages:
    cdef StateSpace space
    cdef bint possible
    cdef vector[int] units, repeats, drawn
    cdef readonly vector[int] short_of
    cdef vector[double] amounts
    cdef vector[Stock] stocks

    cdef void clear(self) noexcept
    cdef void count(self, int unit, int repeats) noexcept
    cdef int assess(self, unsigned char* state) noexcept
    cdef void _balance(self, bint adding) noexcept
    cdef void _come_last(self, int unit, int literal, unsigned char* state) noexcept
    cdef double _draw(self, int unit, int literal) noexcept
