cimport cython

from parbleu.core.alphabet cimport Alphabet
from parbleu.core.layout cimport SCRIPTS, Character, Cursor, Span, Tokens
from parbleu.core.memory cimport Buffer
from parbleu.core.patches cimport Patcher
from parbleu.core.screen cimport Screen

cdef Span span_of(str text) except *

@cython.final
cdef class Scanner:
    cdef tuple alphabets
    cdef void* by_script[SCRIPTS]  # the alphabets again, to be switched without the GIL
    cdef void* alphabet
    cdef Screen screen
    cdef Patcher patcher
    cdef Buffer code_memory, text_memory, bound_memory
    cdef Py_ssize_t room
    cdef Py_ssize_t prepared  # how many segments have needed the GIL
    cdef int all_notes  # of every segment since its owner cleared this
    cdef Character seen
    cdef Tokens tokens

    cdef bint turn_to(self, int script) noexcept nogil
    cdef Tokens* scan(self, Span* segment) except NULL nogil
    cdef int _decode_utf8(self, Span* span) except -1 nogil
    cdef inline int _split(self, Span span) except -1 nogil
    cdef inline Cursor _take_in_context(self, Cursor cursor, Span span) noexcept nogil
    cdef int _numbers_holding_mark(self, Span span, Py_ssize_t digit) noexcept nogil
    cdef int _make_room(self, Py_ssize_t length) except -1 nogil
    cdef int _learn(self, Span span, Py_ssize_t start) except -1 nogil
    cdef int _split_again(self, Span span) except -1 nogil
    cdef int _split_prepared(self, Span span, bint normalizes) except -1 nogil
