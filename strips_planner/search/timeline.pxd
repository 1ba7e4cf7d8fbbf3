from libcpp.vector cimport vector

cimport cython

from strips_planner.grounding.table cimport Table
from strips_planner.search.numeric_clocks cimport NumericClocks
from strips_planner.search.openings cimport Openings
from strips_planner.search.state_space cimport StateSpace

cdef struct Clock:
    double written
    double used

cdef struct Running:
    int mark
    int place
    double end
    double most


@cython.final
cdef class Timeline:
    cdef readonly StateSpace space
    cdef NumericClocks numbers
    cdef Openings openings
    cdef Table conditions, effects, children, by_mark, bases
    cdef vector[double] durations, costs, releases, turns
    cdef vector[unsigned char] start, state, lasting
    cdef vector[Clock] clocks
    cdef vector[Running] pending, running
    cdef vector[int] touched, repeated, steps
    cdef readonly vector[double] times, lengths
    cdef readonly double makespan, tardiness
    cdef double cost, busy, ends, gap, now
    cdef readonly bint serial, exact, doubtful
    cdef readonly bint closing
    cdef bint numeric, timed, pushed
    cdef readonly long long work
    cdef int step_work

    cdef void reset(self) noexcept
    cdef double end(self, int operator) noexcept
    cdef bint take(self, int operator) noexcept
    cdef bint fits(self, int operator) noexcept
    cpdef bint follow(self, vector[int] operators) noexcept
    cdef double metric(self) noexcept
    cdef bytes phases(self)
    cdef double lateness(self) noexcept
    cdef double duration(self, int operator) noexcept
    cdef double _begin(self, int operator, double length) noexcept
    cdef double _ready(self, int unit, bint fires) noexcept
    cdef double _beneath(self, int unit, bint fires, double end) noexcept
    cdef void _note(self, int operator, double time, double length, double end) noexcept
    cdef void _hold(self, int mark, double end) noexcept
    cdef bint _rewrites(self, int unit, int effect) noexcept
    cdef bint _place(self, int operator) noexcept
    cdef bint _track(self, int operator, double time, double length) noexcept
    cdef bint _is_idempotent(self, int start) noexcept
    cdef void _occupy(self, int unit, bint fires, double end) noexcept
    cdef void _use(self, int fact, double until) noexcept
    cdef int _invariant(self, int mark) noexcept
    cdef bint _make_room(self) noexcept
    cdef bint _stretch(self, size_t n, double end) noexcept
    cdef bint _replay(self) noexcept
    cdef bint _settle(self, bint fresh) noexcept
