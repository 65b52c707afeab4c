cimport cython
from libc.stdint cimport uint32_t

from parbleu.core.cuts cimport Cut, Cutter
from parbleu.core.layout cimport Span
from parbleu.core.memory cimport Buffer

@cython.final
cdef class Batch:
    cdef Buffer span_memory, start_memory, verdict_memory, drift_memory
    cdef Span* spans
    cdef Py_ssize_t* starts
    cdef Py_ssize_t size, width, row, first_row, blanks
    cdef readonly Py_ssize_t rows, longest_row
    cdef readonly str kind
    cdef Cutter cutter
    cdef bint skips_blank, is_text
    cdef int touched  # stored only so that the compiler keeps the loads of `prefetch`
    cdef list owners
    cdef int sets_aside, signs
    cdef uint32_t* verdicts
    cdef readonly uint32_t findings  # the bits of all verdicts
    cdef Py_ssize_t drifting_rows

    cdef int load_sentence(self, object hypothesis, object references, int sets_aside, int signs) except -1
    cpdef void clear(self)
    cdef int _begin(self, Py_ssize_t start, Py_ssize_t rows, bint is_text, int sets_aside, int signs) except -1
    cdef int gather(self) except -1 nogil
    cdef bint _add_strings(self) except -1 nogil
    cdef int _add_rows(self) except -1
    cdef int _end_row(self, Py_ssize_t start) except -1
    cdef void prefetch(self) noexcept nogil
    cdef int find_drift(self) except -1 nogil
    cdef int record(self, Py_ssize_t row, uint32_t verdict) except -1 nogil
    cdef int _measure_rows(self) except -1 nogil
    cdef object _piece(self, object column)
    cdef int _add_row(self, object hypotheses, list references) except -1
    cdef int _add_cell(self, object cell) except -1
    cdef inline int _add_segment(self, object segment, bint is_reference) except -1
    cdef int _add_tokens(self, object segment, bint is_reference) except -1
    cdef int _add_cut(self, Cut cut, bint is_reference) except -1
    cdef inline int _add_span(self, Span span, bint skippable) except -1
