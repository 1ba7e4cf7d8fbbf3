from libcpp.vector cimport vector

cimport cython

cdef struct Entry:
    unsigned int key
    int atom
    int next


@cython.final
cdef class Index:
    cdef vector[int] places
    cdef vector[int] heads
    cdef vector[Entry] entries

    cdef void add(self, int atom, int* args)
    cdef unsigned int key(self, int* terms, int* slots) noexcept
    cdef int first(self, unsigned int key) noexcept


@cython.final
cdef class Relation:
    cdef readonly int arity
    cdef readonly int count
    cdef int settled
    cdef vector[int] args
    cdef Index everything
    cdef list indexes
    cdef list triggers

    cdef int find(self, int* terms, int* slots) noexcept
    cdef int add(self, int* terms, int* slots) except -1
    cdef Index index(self, object places)
