cimport cython

cdef enum:
    MOST = 16

cdef struct Frames:
    double poses[MOST + 1][12]
    double axes[MOST][3]
    double anchors[MOST][3]


@cython.final
cdef class Chain:
    cdef readonly int size
    cdef double base[12]
    cdef double tip[12]
    cdef double[:, ::1] joints

    cdef void place(self, double* configuration, Frames* frames) noexcept
    cdef void carry(
        self, Frames* frames, int carrier, double* sphere, double tolerance, double* moved
    ) noexcept
    cdef double _error(self, Frames* frames, double* target, double* tool, double* error) noexcept
    cdef bint _solve(self, double* target, double* configuration, double* posture) noexcept

cdef void compose(double* first, double* second, double* product) noexcept
cdef void move(double* pose, double* point, double* moved) noexcept
