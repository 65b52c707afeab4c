cimport cython
from libc.stdint cimport int64_t

from parbleu.core.layout cimport MAX_ORDER, Smoothing

cdef void add_mean_length(int64_t* counts, int64_t total, int64_t references) noexcept nogil
cdef tuple as_tuple(const int64_t* counts, Py_ssize_t width)

cdef class Formula:
    cdef readonly object settings  # formulas with equal settings give equal scores
    cdef readonly int order, width
    cdef object function

    cdef double evaluate(self, const int64_t* counts) except? -1 nogil
    cdef void add_orders(
        self, int64_t* counts, const int64_t* matches, const int64_t* hyp_sizes, const int64_t* ref_sizes
    ) noexcept nogil
    cdef int read(self, object values, int64_t* counts) except -1

cdef class BleuFormula(Formula):
    cdef double weights[MAX_ORDER]
    cdef Smoothing smoothing
    cdef double value
    cdef bint effective_order, scores_no_match, empty_order_is_perfect, needs_reference
    cdef bint like_nltk, like_codexglue

    cdef double evaluate(self, const int64_t* counts) except? -1 nogil
    cdef void add_orders(
        self, int64_t* counts, const int64_t* matches, const int64_t* hyp_sizes, const int64_t* ref_sizes
    ) noexcept nogil
    cdef void _smooth(self, const int64_t* counts, double* precisions) noexcept nogil
    cdef double _log_penalty(self, const int64_t* counts) noexcept nogil

cdef class ChrfFormula(Formula):
    cdef double recall_weight
    cdef bint eps_smoothing

    cdef double evaluate(self, const int64_t* counts) except? -1 nogil
    cdef void add_orders(
        self, int64_t* counts, const int64_t* matches, const int64_t* hyp_sizes, const int64_t* ref_sizes
    ) noexcept nogil
    cdef double _f_score(self, double precision, double recall) noexcept nogil

cdef class TerFormula(Formula):
    cdef double evaluate(self, const int64_t* counts) except? -1 nogil

cdef class MeanFormula(Formula):
    cdef readonly Formula sentence
    cdef double steps, unit

    cdef int add_score(self, int64_t* counts) except -1 nogil
    cdef double evaluate(self, const int64_t* counts) except? -1 nogil
    cdef void add_orders(
        self, int64_t* counts, const int64_t* matches, const int64_t* hyp_sizes, const int64_t* ref_sizes
    ) noexcept nogil
