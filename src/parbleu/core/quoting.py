"""Where the rows of a block of CSV end, so that each block can be parsed alone."""

import cython
from cython import Py_ssize_t, cast, pointer
from cython.cimports.cpython.bytes import PyBytes_AS_STRING
from cython.cimports.libc.string import memchr


def whole_rows(block: bytes, delimiter: cython.char, skips_spaces: cython.bint) -> tuple[int, bool]:
    """How many bytes are whole rows, and whether every quote is where RFC 4180 allows one.

    The block starts a row, and ends a line. Only its quotes are looked at.
    """
    text, size = PyBytes_AS_STRING(block), len(block)
    at: Py_ssize_t = 0
    row: Py_ssize_t = 0  # where the row of the latest quoted cell starts
    is_regular: cython.bint = True
    with cython.nogil:
        while (opening := _next_quote(text, at, size)) < size:
            start = opening
            while skips_spaces and start > at and text[start - 1] == ord(" "):
                start -= 1
            row = _start_of_line(text, at, opening, row)
            at = opening + 1
            if start and text[start - 1] != delimiter and text[start - 1] != ord("\n"):
                is_regular = False  # inside a cell, it is only a character
                continue
            while (at := _next_quote(text, at, size) + 1) < size and text[at] == ord('"'):
                at += 1
            if at > size:
                break
            is_regular &= text[at] == delimiter or text[at] == ord("\n")
    return (row if at > size else size), is_regular


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _next_quote(text: cython.p_char, start: Py_ssize_t, size: Py_ssize_t) -> Py_ssize_t:
    found = cast(pointer[cython.char], memchr(text + start, ord('"'), size - start))
    return found - text if found else size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _start_of_line(
    text: cython.p_char, start: Py_ssize_t, stop: Py_ssize_t, otherwise: Py_ssize_t
) -> Py_ssize_t:
    while found := cast(pointer[cython.char], memchr(text + start, ord("\n"), stop - start)):
        start = otherwise = found + 1 - text
    return otherwise
