from libc.stdint cimport uint8_t, uint32_t

from parbleu.core.layout cimport Span

cdef bint is_ascii(uint8_t* text, Py_ssize_t size) noexcept nogil
cdef Py_ssize_t decode(uint8_t* text, Py_ssize_t size, uint32_t* codes) except -1 nogil
cdef bint is_blank(Span span) noexcept nogil
