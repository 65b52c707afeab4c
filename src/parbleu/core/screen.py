"""Sorts out the few rows that need a closer look, so that the checks on text cost the rest nothing.

It knows no check itself: `segments.checks` gives it the clues to look for, and a judge to ask.
"""

from collections.abc import Callable, Sequence
from typing import Any

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.cpython.unicode import PyUnicode_DATA, PyUnicode_KIND
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.layout import Character, Clue, PyUnicode_READ, Span
from cython.cimports.parbleu.core.memory import Buffer

_WILDCARDS = {"?": "\0\U0010ffff", "ⓐ": "az", "Ⓐ": "AZ"}
_SLOT_BITS = cython.declare(cython.int, 16)


class Note:
    """What is known of a segment once it is scanned, a bit each."""

    LETTERS = layout.HAS_LETTERS
    CHINESE = layout.IS_CHINESE
    OTHER_UNSPACED = layout.IS_OTHER_UNSPACED
    SPACED_OUT = layout.IS_SPACED_OUT
    NORMALIZED = layout.WAS_NORMALIZED
    BLANK = layout.IS_BLANK
    FIRST_CLUE = layout.FIRST_CLUE  # and the five bits above it
    FIRST_TRAIT: int = 1 << layout.TRAIT_NOTE_SHIFT  # and the eight above it
    FIRST_DETAIL: int = 1 << layout.NOTE_BITS  # only `Screen.clues_in` gives these


@cython.final
@cython.cclass
class Screen:
    """Threads can share one.

    A clue is a pattern and the note that it sets. In a pattern, `^` and `$` are the ends of the
    visible text, `?` is any character, and ⓐ and Ⓐ are ASCII letters. One with neither end must
    hold one of `pivots`, the characters that alphabets mark. `judge` maps the notes on a hypothesis
    and on its references to a bit for each finding, and is asked once for each combination.
    """

    def __init__(
        self, clues: Sequence[tuple[str, int]], pivots: str, judge: Callable[[int, int], int]
    ) -> None:
        if len(clues) > 63 or len({ord(pivot) & 255 for pivot in pivots}) < len(pivots):
            raise ValueError("There are too many clues, or two pivots share a low byte.")
        self.pivot_with: uint32_t[256]
        for pivot in pivots:
            self.pivot_with[ord(pivot) & 255] = ord(pivot)
        self.clues: Clue[64]
        self.clues_of: uint64_t[256]
        self.at_edge: Any
        for number, (pattern, note) in enumerate(clues):
            bit: uint64_t = 1 << number
            clue: pointer[Clue] = self.clues + _place_of(bit)
            text = pattern.removeprefix("^").removesuffix("$")
            clue.opens, clue.ends = pattern.startswith("^"), pattern.endswith("$")
            places = sorted(set(map(text.find, pivots)) - {-1})
            if not 0 < len(text) <= 16 or not (places or clue.opens or clue.ends):
                raise ValueError(f"The clue {pattern!r} cannot be looked for.")
            clue.length, clue.note = len(text), note
            clue.pivot = places[0] if places else 0 if clue.opens else len(text) - 1
            for at, character in enumerate(text):
                clue.lowest[at], clue.highest[at] = map(
                    ord, _WILDCARDS.get(character, character * 2)
                )
            self.clues_of[clue.lowest[clue.pivot] & 255] |= bit
            if not places:
                self._expect_at_edge(text if clue.opens else text[::-1], clue.ends, bit)
        # A space at an edge may hide a clue behind it, so it calls for the slower search.
        for code in range(0x3001):
            for is_end in range(2 * layout.Py_UNICODE_ISSPACE(code)):
                self._expect_at_edge(chr(code), is_end, cast(uint64_t, 1) << 63)
        self.judge, self.verdict_memory, self.verdicts_kept = judge, Buffer(), 0
        self.verdict_memory.zeros(1 << _SLOT_BITS, sizeof(uint64_t))

    def _expect_at_edge(self, inwards: str, is_end: cython.bint, bit: uint64_t) -> None:
        outer, inner = inwards[0], inwards[1:2]
        self.at_edge[2 * is_end][ord(outer) & 255] |= bit
        only: cython.int = ord(inner) & 255 if inner and inner not in _WILDCARDS else -1
        for low_byte in range(256):
            self.at_edge[2 * is_end + 1][low_byte] |= bit * (only in (-1, low_byte))

    def notes_on(self, span: Span, table: pointer[Character], seen: Character) -> cython.int:
        """`table` knows every character of the span, and `seen` has all their bits."""
        start, stop = cython.declare(Py_ssize_t, 0), span.length
        notes: cython.int = (seen >> layout.TRAIT_SHIFT & layout.TRAITS) << layout.TRAIT_NOTE_SHIFT
        if stop > 1 and not seen & layout.PIVOT:  # nearly all text is settled by four characters
            edges = (
                self.at_edge[0][_code_at(span, 0) & 255] & self.at_edge[1][_code_at(span, 1) & 255]
            )
            edges |= (
                self.at_edge[2][_code_at(span, stop - 1) & 255]
                & self.at_edge[3][_code_at(span, stop - 2) & 255]
            )
            if not edges:
                return notes
        while start < stop and layout.Py_UNICODE_ISSPACE(_code_at(span, start)):
            start += 1
        if start == stop:
            return layout.IS_BLANK
        while layout.Py_UNICODE_ISSPACE(_code_at(span, stop - 1)):
            stop -= 1
        notes |= self._notes_at(span, start, start, stop)
        notes |= self._notes_at(span, stop - 1, start, stop)
        if seen & layout.PIVOT:
            for at in range(start, stop):
                if table[_code_at(span, at)] & layout.PIVOT:
                    notes |= self._notes_at(span, at, start, stop)
        return notes & (1 << layout.NOTE_BITS) - 1

    def clues_in(self, text: str) -> cython.int:
        """The notes of the clues in one text, with their details."""
        text = text.strip()
        layout.PyUnicode_READY(text)
        span = Span(data=PyUnicode_DATA(text), length=len(text), form=PyUnicode_KIND(text))
        notes: cython.int = 0
        for at in range(span.length):
            code = _code_at(span, at)
            if code == self.pivot_with[code & 255] or at == 0 or at == span.length - 1:
                notes |= self._notes_at(span, at, 0, span.length)
        return notes

    def _notes_at(
        self, span: Span, at: Py_ssize_t, start: Py_ssize_t, stop: Py_ssize_t
    ) -> cython.int:
        notes: cython.int = 0
        candidates: uint64_t = self.clues_of[_code_at(span, at) & 255]
        while candidates:
            others = candidates & (candidates - 1)
            clue = self.clues + _place_of(candidates ^ others)
            if _holds(clue, span, at - clue.pivot, start, stop):
                notes |= clue.note
            candidates = others
        return notes

    def verdict(self, hypothesis: cython.int, references: cython.int) -> cython.int:
        """A slot packs the notes and their verdict in one word, which threads read whole."""
        key: uint64_t = (cast(uint64_t, hypothesis) << layout.NOTE_BITS | references) + 1
        slots = cast(pointer[uint64_t], self.verdict_memory.data)
        slot: uint32_t = cast(uint32_t, (key ^ key >> 19) * 40503) >> 3 & (1 << _SLOT_BITS) - 1
        while True:
            entry = slots[slot]
            if entry >> layout.VERDICT_BITS == key:
                return entry & (1 << layout.VERDICT_BITS) - 1
            if not entry:
                break
            slot = slot + 1 & (1 << _SLOT_BITS) - 1
        with cython.gil:
            verdict: cython.int = self.judge(hypothesis, references)
            if self.verdicts_kept < 1 << _SLOT_BITS - 1:
                slots[slot] = key << layout.VERDICT_BITS | verdict
                self.verdicts_kept += 1
        return verdict


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _place_of(bit: uint64_t) -> cython.int:
    """A different number from 0 to 63 for each of the 64 bits."""
    de_bruijn_sequence: uint64_t = 0x03F79D71B4CB0A89
    return bit * de_bruijn_sequence >> 58


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _code_at(span: Span, at: Py_ssize_t) -> uint32_t:
    return PyUnicode_READ(span.form, span.data, at)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _holds(
    clue: pointer[Clue], span: Span, first: Py_ssize_t, start: Py_ssize_t, stop: Py_ssize_t
) -> cython.bint:
    """Whether the clue stands at `first`, within the visible text from `start` to `stop`."""
    if first < start or first + clue.length > stop:
        return False
    if (clue.opens and first > start) or (clue.ends and first + clue.length < stop):
        return False
    for i in range(clue.length):
        if not clue.lowest[i] <= _code_at(span, first + i) <= clue.highest[i]:
            return False
    return True
