cimport cython
from libc.stdint cimport int64_t

from parbleu.core.layout cimport Tokens
from parbleu.core.memory cimport Buffer
from parbleu.core.scanner cimport Scanner

@cython.final
cdef class Cut:
    cdef object memory
    cdef Tokens tokens
    cdef readonly str kind
    cdef readonly bint blank

cdef Cut keep(Tokens* tokens, str kind)

@cython.final
cdef class Shelf:
    cdef Buffer memory
    cdef size_t size

    cdef Py_ssize_t put(self, Tokens* tokens) except -1 nogil
    cdef Cut cut_at(self, Py_ssize_t place, str kind)

@cython.final
cdef class Cutter:
    cdef Scanner text_scanner, word_scanner
    cdef Buffer text_memory, bound_memory, id_memory, special_memory
    cdef Py_ssize_t pads, specials
    cdef bint folds_case, drops_negatives

    cpdef Cut text(self, str text)
    cpdef Cut tokens(self, object tokens)
    cdef Cut _words(self, list words)
    cdef Cut _ids(self, const int64_t* ids, Py_ssize_t length)
    cdef Py_ssize_t _drop_specials(self, const int64_t* ids, Py_ssize_t length) except -1
