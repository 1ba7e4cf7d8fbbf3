from libcpp.vector cimport vector

cimport cython

from strips_planner.grounding.table cimport Table
from strips_planner.search.numerics cimport Numerics


@cython.final
cdef class StateSpace:
    cdef readonly object ground
    cdef readonly int operators, first_axiom, units, literals, width, key, size
    cdef readonly bint numeric, timed, lenient
    cdef Numerics numerics
    cdef readonly Table conditions, effects, children, achievers, watchers, axiom_watchers, helps
    cdef readonly vector[int] goal, closing
    cdef vector[int] owner, inputs, derived, missing, all_missing, agenda, fired, marks
    cdef vector[double] gains
    cdef vector[unsigned char] usable, relevant, kinds, exact

    cdef bint holds(self, unsigned char* state, int literal) noexcept
    cdef double* values(self, unsigned char* state) noexcept
    cpdef bint is_bound(self, int literal) noexcept
    cdef bint meets(self, unsigned char* state, int unit) noexcept
    cdef bint reaches_goal(self, unsigned char* state) noexcept
    cpdef bint destroys(self, int operator, int literal) noexcept
    cdef void apply(self, unsigned char* state, int operator) noexcept
    cdef void _derive(self, unsigned char* state) noexcept
    cdef void _focus(self, unsigned char* allowed)
    cdef void _want(self, int unit, bint both_ways)
    cdef void _want_writers(self, int variable, int bound, int sign, unsigned char* allowed)
    cdef void _want_inputs(self, int unit, unsigned char* allowed)
    cdef Table _index_helpers(self)
