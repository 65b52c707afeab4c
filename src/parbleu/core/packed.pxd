from libc.stdint cimport int64_t, uint8_t, uint32_t

from parbleu.core.layout cimport Span, const_uint8
from parbleu.core.memory cimport Buffer

cdef class Packed:
    cdef const_uint8[::1] data
    cdef Buffer memory
    cdef int64_t* offsets
    cdef Py_ssize_t count, gap

    cdef Span span(self, Py_ssize_t row) noexcept nogil
    cdef str _text(self, Py_ssize_t start, Py_ssize_t stop)

cdef class Lines(Packed):
    cdef int _find_ends(self) except -1 nogil
