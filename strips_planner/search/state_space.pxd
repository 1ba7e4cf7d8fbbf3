from libcpp.vector cimport vector

cimport cython

from strips_planner.grounding.table cimport Table


@cython.final
cdef class StateSpace:
    cdef readonly object ground
    cdef readonly int operators, first_axiom, units, literals, width
    cdef readonly Table conditions, effects, children, achievers, watchers, axiom_watchers
    cdef readonly vector[int] goal
    cdef vector[int] owner, inputs, derived, missing, all_missing, agenda, fired
    cdef vector[unsigned char] usable, relevant

    cdef bint holds(self, unsigned char* state, int literal) noexcept
    cdef bint meets(self, unsigned char* state, int unit) noexcept
    cdef bint reaches_goal(self, unsigned char* state) noexcept
    cpdef bint destroys(self, int operator, int literal) noexcept
    cdef void apply(self, unsigned char* state, int operator) noexcept
    cdef void _derive(self, unsigned char* state) noexcept
    cdef void _focus(self, unsigned char* allowed)
    cdef void _want(self, int unit, bint both_ways)
