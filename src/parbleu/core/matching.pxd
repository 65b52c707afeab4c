cimport cython
from libc.stdint cimport int64_t, uint32_t

from parbleu.core.layout cimport Tokens
from parbleu.core.memory cimport Buffer
from parbleu.core.numbering cimport Pairs, Vocabulary

@cython.final
cdef class Matcher:
    cdef Vocabulary vocabulary
    cdef Pairs pairs
    cdef Buffer token_memory, start_memory
    cdef Buffer live_memory, gram_memory, key_memory, edge_memory, clip_memory
    cdef uint32_t* tokens
    cdef Py_ssize_t* starts
    cdef Py_ssize_t segments

    cdef int set_hypothesis(self, Tokens* tokens) except -1 nogil
    cdef int add_reference(self, Tokens* tokens) except -1 nogil
    cdef int set_reference(self, Tokens* tokens) except -1 nogil
    cdef int match(self, int order, int64_t* matches) except -1 nogil
    cdef uint32_t* _append(self, Py_ssize_t length) except NULL nogil
    cdef int _match_short(self, int order, int64_t* matches) except -1 nogil
    cdef int _match_long(self, int order, int64_t* matches) except -1 nogil
