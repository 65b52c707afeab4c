from libc.stdint cimport int64_t

from parbleu.core.batch cimport Batch
from parbleu.core.formulas cimport Formula, MeanFormula
from parbleu.core.layout cimport Tokens
from parbleu.core.matching cimport Matcher
from parbleu.core.scanner cimport Scanner
from parbleu.core.screen cimport Screen

cdef class Counter:
    cdef Formula formula
    cdef object function
    cdef MeanFormula mean
    cdef int width
    cdef Scanner hyp_scanner, ref_scanner
    cdef Screen screen
    cdef Matcher matcher
    cdef int script  # of the latest row, and so the best guess for the next

    cdef int _add_batch(self, Batch batch, int64_t* total, int64_t* table) except -1
    cdef int _add_rows(self, Batch batch, int64_t* total, int64_t* table) except -1 nogil
    cdef int _add_row(self, Batch batch, Py_ssize_t i, int64_t* total, int64_t* table) except -1 nogil
    cdef int _count(self, Batch batch, Py_ssize_t i, Tokens* hypothesis, int64_t* counts) except -1 nogil
