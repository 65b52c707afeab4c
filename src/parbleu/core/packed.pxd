from libc.stdint cimport int64_t

from parbleu.core.layout cimport Span, const_uint8
from parbleu.core.memory cimport Buffer

cdef class Packed:
    cdef Buffer memory
    cdef int64_t* offsets
    cdef Py_ssize_t count

    cdef Span span(self, Py_ssize_t row) noexcept nogil

cdef class Utf8Strings(Packed):
    cdef const_uint8[::1] data

    cdef Span span(self, Py_ssize_t row) noexcept nogil

cdef class Lines(Packed):
    cdef str block
    cdef Span whole

    cdef Span span(self, Py_ssize_t row) noexcept nogil
