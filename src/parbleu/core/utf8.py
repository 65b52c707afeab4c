"""Files' and Arrow's text, read where it lies. Python's own decoder would hold the GIL."""

import cython
from cython import Py_ssize_t, cast, pointer
from cython.cimports.cpython.bytes import PyBytes_AS_STRING
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.layout import PyUnicode_READ, Span

# By a byte's top four bits: which of its own bits count, and which of the code so far.
_OWN_BITS = cython.declare(uint8_t[16], [0x7F] * 8 + [0x3F] * 4 + [0x1F, 0x1F, 0x0F, 0x07])
_KEPT_BITS = cython.declare(uint32_t[16], [0] * 8 + [0x1FFFC0] * 4 + [0] * 4)


def is_valid(block: bytes) -> bool:
    text, size = cast(pointer[uint8_t], PyBytes_AS_STRING(block)), len(block)
    edge = cython.declare(uint8_t[9])  # each end, with the NULs that would surround it
    short: Py_ssize_t = min(size, 3)
    with cython.nogil:
        memcpy(cast(pointer[uint8_t], memset(edge, 0, 9)) + 3, text, short)
        flaws = _flaws(edge, 3 + short) | _flaws(text, size)
        memcpy(cast(pointer[uint8_t], memset(edge, 0, 9)) + 3 - short, text + size - short, short)
        flaws |= _flaws(edge, 4)
    return not flaws


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _flaws(text: pointer[uint8_t], size: Py_ssize_t) -> uint8_t:
    """Each byte is judged by the three before it. With no branch, the compiler vectorises this."""
    flaws: uint8_t = 0
    for i in range(3, size):
        byte, before = text[i], text[i - 1]
        must_follow: uint8_t = (before >= 0xC0) | (text[i - 2] >= 0xE0) | (text[i - 3] >= 0xF0)
        flaws |= must_follow ^ (byte & 0xC0 == 0x80)
        flaws |= (byte & 0xFE == 0xC0) | (before == 0xE0) & (byte < 0xA0)  # overlong
        flaws |= (before == 0xF0) & (byte < 0x90) | (before == 0xED) & (byte > 0x9F)  # or surrogate
        flaws |= (byte > 0xF4) | (before == 0xF4) & (byte > 0x8F)  # past U+10FFFF
    return flaws


def is_ascii(text: pointer[uint8_t], size: Py_ssize_t) -> cython.bint:
    bits: uint64_t = 0
    word: uint64_t = 0
    for at in range(0, size if size >= 8 else 0, 8):
        memcpy(cython.address(word), text + min(at, size - 8), 8)
        bits |= word
    for at in range(size if size < 8 else 0):
        bits |= text[at]
    top_bits: uint64_t = 0x8080808080808080
    return not bits & top_bits


def decode(text: pointer[uint8_t], size: Py_ssize_t, codes: pointer[uint32_t]) -> Py_ssize_t:
    """`codes` has room for one before it, and gets a NUL at its end. Returns their number."""
    last: Py_ssize_t = -1
    code: uint32_t = 0
    highest: uint32_t = 0
    for start in range(0, size, 8):
        if start + 8 <= size and is_ascii(text + start, 8):
            eight = cython.declare(uint8_t[8])
            memcpy(eight, text + start, 8)  # a copy cannot overlap `codes`, so this is vectorised
            for i in range(8):
                codes[last + 1 + i] = eight[i]
            last += 8
            continue
        for at in range(start, min(start + 8, size)):
            code = _extended(code, text[at])
            last += not _KEPT_BITS[text[at] >> 4]
            codes[last] = code
            highest |= code
    for i in range(last + 1 if highest > 0xFFFFF else 0):
        if codes[i] > 0x10FFFF:
            raise ValueError("The Arrow column does not hold valid UTF-8.")
    codes[last + 1] = 0
    return last + 1


def is_blank(span: Span) -> cython.bint:
    text = cast(pointer[uint8_t], span.data)
    code: uint32_t = 0
    for at in range(span.length):
        if span.form == layout.UTF8:
            code = _extended(code, text[at])
            if at + 1 < span.length and _KEPT_BITS[text[at + 1] >> 4]:
                continue
        else:
            code = PyUnicode_READ(span.form, text, at)
        if not layout.Py_UNICODE_ISSPACE(code):
            return False
    return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _extended(code: uint32_t, byte: uint8_t) -> uint32_t:
    """A byte adds to the code so far, or else starts the next."""
    return code << 6 & _KEPT_BITS[byte >> 4] | byte & _OWN_BITS[byte >> 4]
