"""A short cut of cleaning, for an end token and its like, which may be in every row."""

from collections.abc import Callable
from typing import Any

import cython
from cython import Py_ssize_t, cast
from cython.cimports.parbleu.core.containers import references_in
from cython.cimports.parbleu.core.screen import Screen

IS_CLEAN, WAS_TRIMMED, IS_IN_DOUBT = range(3)
_LONGEST_ENDS = cython.declare(Py_ssize_t, 2000)  # characters that are worth remembering


def trimmed(
    cells: tuple[Any, ...], screen: Screen, clues: int, always_go: Callable[[str, str], bool]
) -> tuple[list[Any], bytearray]:
    """Each cell less the tags at its ends, as in `<s> Hi</s>`, and which of the three it is.

    What is left has no tag and none of `clues`, or else the cell is in doubt and stays whole.
    """
    texts, states = list(cells), bytearray(len(cells))
    for row in range(len(cells)):
        cell = cells[row]
        if _is_clean(cell, screen, clues):
            continue
        inner = _between_tags(cell, always_go) if type(cell) is str else None
        if inner and _is_clean(inner, screen, clues):
            texts[row], states[row] = inner, WAS_TRIMMED
        else:
            states[row] = IS_IN_DOUBT
    return texts, states


@cython.cfunc
def _is_clean(cell: Any, screen: Screen, clues: cython.int) -> cython.bint:
    if type(cell) is str:
        return "<" not in cast(str, cell) and not screen.clues_in(cell) & clues
    for text in references_in(cell, True):
        if not (type(text) is str and _is_clean(text, screen, clues)):
            return False
    return True


@cython.cfunc
def _between_tags(text: str, always_go: Any) -> str | None:
    start: Py_ssize_t = text.find(">") + 1 if text.startswith("<") else 0
    stop: Py_ssize_t = text.find("<", start)
    stop = len(text) if stop < 0 else stop
    inner = text[start:stop]
    may_be_a_chat = "\n" in inner and (start or inner[-1].isspace())
    if may_be_a_chat or len(text) - len(inner) > _LONGEST_ENDS:
        return None
    return inner.strip() if always_go(text[:start], text[stop:]) else None
