cimport cython
from libc.stdint cimport uint16_t, uint32_t

from parbleu.core.alphabet cimport Alphabet
from parbleu.core.layout cimport Patch, Span
from parbleu.core.memory cimport Buffer

@cython.final
cdef class Patcher:
    cdef Buffer code_memory, patch_memory, slot_memory
    cdef Py_ssize_t count
    cdef Span patched
    cdef int notes
    cdef bint changes

    cdef bint patch(self, Span span, Alphabet alphabet) except -1 nogil
    cdef inline Patch* _patch_for(self, uint32_t* codes, int length, Alphabet alphabet) except NULL nogil
    cdef int _learn(self, Patch* patch, Alphabet alphabet) except -1 nogil
