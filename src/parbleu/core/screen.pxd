cimport cython
from libc.stdint cimport uint32_t, uint64_t

from parbleu.core.layout cimport Character, Clue, Span
from parbleu.core.memory cimport Buffer

@cython.final
cdef class Screen:
    cdef Clue clues[64]
    cdef uint64_t clues_of[256]  # by the low byte of their pivot, a bit for each clue
    cdef uint32_t pivot_with[256]  # the pivot that has each low byte
    cdef uint64_t at_edge[4][256]  # the same by the first, second, last and last but one character
    cdef Buffer verdict_memory
    cdef Py_ssize_t verdicts_kept
    cdef object judge

    cdef int notes_on(self, Span span, Character* table, Character seen) noexcept nogil
    cpdef int clues_in(self, str text) except -1
    cdef inline int _notes_at(self, Span span, Py_ssize_t at, Py_ssize_t start, Py_ssize_t stop) noexcept nogil
    cdef int verdict(self, int hypothesis, int references) except -1 nogil
