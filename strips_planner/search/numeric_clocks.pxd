from libcpp.vector cimport vector

cimport cython

from strips_planner.search.numerics cimport Numerics

cdef struct Side:
    double supplied
    double pending
    double margin
    double gate
    double readers
    double slack


@cython.final
cdef class NumericClocks:
    cdef Numerics numerics
    cdef vector[Side] sides, blank
    cdef vector[int] read
    cdef vector[double] bearable

    cdef void reset(self) noexcept
    cdef double bound(self, int bound, double* values, bint exact, bint commit) noexcept
    cdef double changes(self, int unit, double* values, double end) noexcept
    cdef void commit(self, double end) noexcept
    cdef double _rely(self, int side, double slack, bint wholly, bint commit) noexcept
    cdef double _harm(self, int side, double amount, bint commit) noexcept
