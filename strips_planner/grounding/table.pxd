from libcpp.vector cimport vector

cimport cython


@cython.final
cdef class Table:
    cdef vector[int] starts
    cdef vector[int] items

    cdef bint has(self, int row, int item) noexcept
    cdef void close(self)
    cdef bint is_open_with(self, int item) noexcept
    cdef Table inverted(self, int columns, unsigned char* kept)
