from libcpp.vector cimport vector

cimport cython

from strips_planner.grounding.table cimport Table

cdef struct Node:
    int operation
    int left
    int right
    double number

cdef struct Bound:
    int fact
    int node
    double least

cdef struct Change:
    int variable
    int node
    bint assigns


@cython.final
cdef class Numerics:
    cdef readonly int variables, tallies, metric
    cdef vector[Node] nodes
    cdef vector[Bound] bounds
    cdef vector[Change] changes
    cdef vector[int] bound_of, durations, longest
    cdef vector[double] slopes, amounts, saved
    cdef Table effects, terms, watchers, inputs, writers
    cdef double time, cost
    cdef set undefined

    cdef double value(self, int node, double* values) noexcept
    cdef double slack(self, int bound, double* values) noexcept
    cdef double slope(self, int bound, int variable) noexcept
    cdef void refresh(self, unsigned char* state, double* values, int bound) noexcept
    cdef bint apply(self, unsigned char* state, double* values, int* units, int count) noexcept
    cdef double fixed_gain(self, int unit, int bound) noexcept
    cdef double slack_after(self, int unit, int bound, double* values) noexcept
    cdef bint is_reset(self, int unit, int bound) noexcept
    cdef bint _write(self, double* values, int* units, int count) noexcept
    cdef void _collect(self, int node)
