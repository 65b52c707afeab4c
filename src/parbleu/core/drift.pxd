from parbleu.core.layout cimport Span
from parbleu.core.memory cimport Buffer

cdef Py_ssize_t mark_drift(
    Span* spans, Py_ssize_t* starts, Py_ssize_t rows, Buffer memory
) except -1 nogil
