cimport cython

from parbleu.core.layout cimport Character, Span
from parbleu.core.memory cimport Buffer

@cython.final
cdef class Alphabet:
    cdef Buffer table_memory
    cdef Character* table
    cdef object describe
    cdef readonly object normalize
    cdef readonly object prepare
    cdef bint folds_case, strips_start, strips_end, sheds_marks, drops_characters

    cdef int learn(self, Py_UCS4 code) except -1
    cdef int note_script(self, Span span) noexcept nogil
