"""Stretches where hypotheses are as long as references a few rows away, and not as their own.

Lengths cost nothing to compare, so every row is looked at. `segments.drift` then checks the text.
"""

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.libc.math import fabsf
from cython.cimports.libc.stdint import uint8_t
from cython.cimports.libc.string import memset
from cython.cimports.parbleu.core.layout import Span
from cython.cimports.parbleu.core.memory import Buffer

# How many rows before or after its own a hypothesis may have slipped.
REACH = 3
_reach = cython.declare(Py_ssize_t, REACH)
_WINDOW = cython.declare(Py_ssize_t, 16)


def mark_drift(
    spans: pointer[Span], starts: pointer[Py_ssize_t], rows: Py_ssize_t, memory: Buffer
) -> Py_ssize_t:
    """Leave a byte for each row at the start of `memory`. Returns how many windows drift."""
    if rows < _WINDOW:
        return 0
    marks = cast(pointer[uint8_t], memory.zeros(3 * rows + 2 * _reach, sizeof(cython.float)))
    ours = cast(pointer[cython.float], marks) + rows
    theirs = ours + rows + _reach
    our_total, their_total = cython.declare(Py_ssize_t, 1), cython.declare(Py_ssize_t, 1)
    for row in range(rows):
        ours[row], theirs[row] = spans[starts[row]].length, spans[starts[row] + 1].length
        our_total += spans[starts[row]].length
        their_total += spans[starts[row] + 1].length
    scale: cython.float = cast(cython.double, their_total) / our_total
    for row in range(rows):
        ours[row] *= scale

    found: Py_ssize_t = 0
    for half in range(2 * rows // _WINDOW - 1):
        start = half * _WINDOW // 2
        own = _gap(ours + start, theirs + start)
        # The lengths fit their own rows well, as they do in most windows.
        if own * rows < 0.15 * _WINDOW * their_total:
            continue
        for offset in range(-_reach, _reach + 1):
            if _gap(ours + start, theirs + start + offset) < 0.6 * own:
                memset(marks + start, 1, _WINDOW)
                found += 1
    return found


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _gap(ours: pointer[cython.float], theirs: pointer[cython.float]) -> cython.float:
    gap: cython.float = 0
    for i in range(_WINDOW):
        gap += fabsf(ours[i] - theirs[i])
    return gap
