cpdef bint is_missing(object value) except -1
cpdef tuple as_sequence(object value)
cpdef tuple references_in(object cell, bint is_text)
cdef tuple snapshot_of(object cells, Py_ssize_t start, Py_ssize_t stop)
