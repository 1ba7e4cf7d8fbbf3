cimport cython


@cython.final
cdef class Dice:
    cdef unsigned long long seed

    cdef int below(self, int bound) noexcept
    cdef double chance(self) noexcept
