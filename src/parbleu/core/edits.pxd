cimport cython
from libc.stdint cimport int32_t, uint32_t

from parbleu.core.layout cimport Band, Shift
from parbleu.core.memory cimport Buffer

@cython.final
cdef class Editor:
    cdef Buffer band_memory, table_memory, word_memory, trace_memory
    cdef Py_ssize_t hyp_length, ref_length, candidates
    cdef (uint32_t*) hypothesis, shifted, reference
    cdef Band* bands
    cdef (int32_t*) forward, backward, trial
    cdef (int32_t*) aligned, hyp_errors, ref_errors

    cdef Py_ssize_t edits(
        self, uint32_t* hypothesis, Py_ssize_t hyp_length, uint32_t* reference, Py_ssize_t ref_length
    ) except -1 nogil
    cdef Py_ssize_t distance(
        self, uint32_t* hypothesis, Py_ssize_t hyp_length, uint32_t* reference, Py_ssize_t ref_length
    ) except -1 nogil
    cdef int _lay_out(self) except -1 nogil
    cdef void _step(self, int32_t* above, int32_t* below, Py_ssize_t row, uint32_t word) noexcept nogil
    cdef Py_ssize_t _fill_tables(self) noexcept nogil
    cdef void _align(self) noexcept nogil
    cdef Shift _best_shift(self, Py_ssize_t distance) noexcept nogil
    cdef void _try_targets(self, Shift shift, Py_ssize_t ref_start, Py_ssize_t distance, Shift* best) noexcept nogil
    cdef (Py_ssize_t, Py_ssize_t) _shift(self, Shift shift) noexcept nogil
    cdef Py_ssize_t _distance_after(self, Shift shift) noexcept nogil
