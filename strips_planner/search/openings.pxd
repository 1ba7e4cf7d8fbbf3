from libcpp.vector cimport vector

cimport cython

from strips_planner.grounding.table cimport Table

cdef struct Opening:
    double opens
    double closes


@cython.final
cdef class Openings:
    cdef Table windows
    cdef vector[int] moments
    cdef vector[vector[Opening]] spans
    cdef bint lenient
    cdef readonly bint closing
    cdef long long jumps
    cdef double excess

    cdef double fit(self, int operator, double time, double length) noexcept
