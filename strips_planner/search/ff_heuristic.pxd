from libcpp.vector cimport vector

cimport cython

from strips_planner.search.state_space cimport StateSpace
from strips_planner.search.deadlines cimport Deadlines
from strips_planner.search.shortages cimport Shortages
from strips_planner.search.timeline cimport Timeline

cdef struct Tally:
    int missing
    int cost


@cython.final
cdef class FFHeuristic:
    cdef readonly StateSpace space
    cdef readonly Timeline timeline
    cdef readonly Deadlines deadlines
    cdef readonly Shortages shortages
    cdef unsigned char* state
    cdef vector[double] lengths
    cdef vector[int] repeats, refills
    cdef vector[int] goal, hidden, negatives, unconditional
    cdef vector[unsigned char] is_goal, weights
    cdef vector[Tally] tally, blank
    cdef vector[int] cost, unreached, supporter, marks, stack
    cdef vector[vector[int]] buckets
    cdef vector[int] applicable, is_target
    cdef vector[long long] plan
    cdef int finish, stamp, dearest
    cdef bint has_targets
    cdef readonly int target
    cdef readonly long long work

    cdef int evaluate(self, unsigned char* state) except -2
    cpdef void ban(self, int operator, int change)
    cdef bint is_banned(self, int operator) noexcept
    cdef bint in_plan(self, int operator) noexcept
    cdef void _seed(self, unsigned char* state) noexcept
    cdef void _ban_the_late(self) noexcept
    cdef bint _explore(self, unsigned char* state) noexcept
    cdef void _fire(self, int unit) noexcept
    cdef void _help(self, int unit, int cost) noexcept
    cdef int _trace(self) noexcept
    cdef int _refill(self, int literal, double amount) noexcept
    cdef void _offer(self, int literal, int cost, int supporter) noexcept
    cdef bint _outlasts(self, int operator, int rival) noexcept
    cdef void _undermine(self, unsigned char* state, int literal) noexcept
    cdef int _extract(self) noexcept
    cdef void _need(self, int unit) noexcept
