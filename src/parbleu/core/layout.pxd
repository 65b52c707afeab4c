# The structs and constants that the modules of the core share.

from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

# For views of arrays that may be read-only.
ctypedef const uint8_t const_uint8
ctypedef const int64_t const_int64

# What a tokenizer knows about one code point, in one word, so that a thread reads all of it or
# none. Zero means not yet described. The top 32 bits hold the UTF-8 that the character adds to a token.
ctypedef uint64_t Character

cdef enum:
    JOINS = 1  # shares a token with neighbours that also join
    ALONE = 2  # is a token by itself; a space is neither
    PLAIN = 1 << 2  # is described, and needs no look at its neighbours
    DIGIT = 1 << 3
    MARK = 1 << 4  # stands alone, except where a number holds it
    DASH = 1 << 5  # joins, except after a digit
    MARKUP = 1 << 6  # may open an entity, <skipped>, or a hyphenated line break
    RARE = 1 << 7  # the segment must be prepared by library calls
    WIDTH_SHIFT = 8  # eight bits: how many bytes of UTF-8
    LETTER = 1 << 16
    CHINESE = 1 << 17
    OTHER_UNSPACED = 1 << 18
    ATTACHES = 1 << 19  # NFC may change it, or the character before it
    ENTITY = 1 << 20  # an ampersand that may open an entity to decode
    PIVOT = 1 << 21  # may be part of one of the screen's clues
    TRAIT_SHIFT = 22  # nine bits that mean something only to the checks on text
    TRAITS = 0x1FF
    UTF8_SHIFT = 32

# Notes on a segment, taken while it is scanned.
cdef enum:
    HAS_LETTERS = 1
    IS_CHINESE = 1 << 1
    IS_OTHER_UNSPACED = 1 << 2
    IS_SPACED_OUT = 1 << 3  # is in such a script, but has been cut into words
    WAS_NORMALIZED = 1 << 4
    IS_BLANK = 1 << 5
    FIRST_CLUE = 1 << 6  # six bits
    TRAIT_NOTE_SHIFT = 12
    NOTE_BITS = 21

# A verdict on a row has a bit for each finding.
cdef enum:
    VERDICT_BITS = 22
    SET_ASIDE = 1 << VERDICT_BITS  # the row was not counted

# The script of a row's references.
cdef enum:
    SPACED
    CHINESE_SCRIPT
    OTHER_SCRIPT
    SCRIPTS

# How a span stores its segment. The first three are CPython's string kinds, and are followed by a
# NUL or a line feed.
cdef enum:
    LATIN1 = 1
    UCS2 = 2
    UCS4 = 4
    UTF8 = 5
    CUT = 6  # `data` points to Tokens

# Every row of counts opens with these, whatever the metric; `counting.stats.Tally` names them too.
cdef enum:
    SEGMENTS
    REFERENCES
    REFERENCES_SQUARED
    SPACED_ROWS  # that have letters; then the rows of the other scripts
    CHINESE_ROWS
    OTHER_ROWS
    TALLY_SIZE

# Then come the metric's own counts. A mean length is a whole part and a fixed-point fraction.
cdef enum:
    HYP_LENGTH = 0  # BLEU
    EDITS = 0  # TER
    REF_LENGTH = 1
    REF_FRACTION = 2
    FIRST_ORDER = 3  # BLEU: matches and hypothesis n-grams, for each order

# A mean of sentence scores keeps these after the metric's counts.
cdef enum:
    MEAN_WIDTH = 3  # the rows, and the sum of their scores as a whole part and a fraction

cdef enum:
    MAX_ORDER = 32
    MAX_KINDS = 2 * MAX_ORDER  # chrF has n-grams of characters and of words
    MAX_WIDTH = TALLY_SIZE + 3 * MAX_KINDS + MEAN_WIDTH
    PATCH_LENGTH = 12
    SLACK = 16  # readable bytes after the last token, so that any token loads as two words

ctypedef enum Smoothing:
    NO_SMOOTHING
    FLOOR
    ADD_K
    ADD_K_TO_ALL
    EXP
    EXP_LENGTH
    COCO_EPSILON

ctypedef struct Span:
    const void* data
    Py_ssize_t length
    int form

ctypedef struct Tokens:
    # Token i is text[bounds[i]:bounds[i + 1]].
    uint8_t* text
    uint32_t* bounds
    Py_ssize_t count
    int notes

ctypedef struct Clue:
    uint32_t lowest[16]  # the range of each of its characters
    uint32_t highest[16]
    int length, pivot, note
    bint opens, ends

ctypedef struct Patch:  # what the library calls make of a few characters
    uint32_t before[PATCH_LENGTH]
    uint32_t after[PATCH_LENGTH]
    void* alphabet
    int length, new_length  # the second is -1 if the result does not fit
    int notes
    bint changes

ctypedef struct Slots:
    uint32_t* slots
    size_t mask
    int shift
    uint32_t base

ctypedef struct Word:  # a token as the vocabulary keeps it
    uint64_t head, tail

ctypedef struct Cursor:  # how far a scan has come
    Py_ssize_t at, count, size
    Character previous, seen

ctypedef struct Band:
    Py_ssize_t start, stop  # the columns of one row of the table that are computed
    Py_ssize_t origin  # where the row's column 0 would be stored

ctypedef struct Shift:
    Py_ssize_t gain, length, start, target

# Cython defines these branch hints for every compiler.
cdef extern from *:
    bint likely(bint) nogil
    bint unlikely(bint) nogil

cdef extern from "Python.h":
    bint Py_UNICODE_ISSPACE(Py_UCS4) nogil
    uint32_t PyUnicode_READ(int kind, const void* data, Py_ssize_t index) nogil
    bint PyUnicode_IS_ASCII(object)
    int PyUnicode_READY(object) except -1

    # Macros that only read an object, and so need no GIL while its owner keeps it alive.
    bint is_tuple "PyTuple_Check"(PyObject*) nogil
    bint is_string "PyUnicode_Check"(PyObject*) nogil
    bint is_compact "PyUnicode_IS_COMPACT"(PyObject*) nogil
    PyObject* list_item "PyList_GET_ITEM"(PyObject*, Py_ssize_t) nogil
    PyObject* tuple_item "PyTuple_GET_ITEM"(PyObject*, Py_ssize_t) nogil
    void* data_of "PyUnicode_DATA"(PyObject*) nogil
    int kind_of "PyUnicode_KIND"(PyObject*) nogil
    Py_ssize_t length_of "PyUnicode_GET_LENGTH"(PyObject*) nogil
