"""Python objects to spans that the counting loops can read without the GIL."""

from typing import Any

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.cpython.ref import PyObject
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.containers import (
    as_sequence,
    is_missing,
    references_in,
    snapshot_of,
)
from cython.cimports.parbleu.core.cuts import Cut, Cutter
from cython.cimports.parbleu.core.drift import mark_drift
from cython.cimports.parbleu.core.layout import Span
from cython.cimports.parbleu.core.memory import Buffer
from cython.cimports.parbleu.core.packed import Packed
from cython.cimports.parbleu.core.scanner import span_of
from cython.cimports.parbleu.core.utf8 import is_blank

from parbleu.core.cuts import MAX_SEGMENT, too_long

_ROLES = ("hypothesis", "reference")
SET_ASIDE = layout.SET_ASIDE
_max_row = cython.declare(Py_ssize_t, MAX_SEGMENT)


class BadRowError(Exception):
    """A row holds what it should not. `segments.rows` puts it into words."""

    def __init__(self, row: int, problem: str, value: object) -> None:
        super().__init__(row, problem, value)


@cython.final
@cython.cclass
class Batch:
    """Rows of spans: row i is spans[starts[i]:starts[i + 1]], a hypothesis and its references.

    It loads rows `start` to `stop` of each column, the hypotheses first. A column is a tuple or a
    list, or has a method `piece` that gives one or a Packed column. The batch keeps alive all that
    it points to, until it is cleared or loaded again.
    Counting passes over a row with any of the notes in `sets_aside`, and of a verdict records
    only the bits in `signs`.
    """

    def __init__(self, cutter: Cutter, skips_blank: cython.bint) -> None:
        self.cutter, self.skips_blank = cutter, skips_blank
        self.span_memory, self.start_memory = Buffer(), Buffer()
        self.verdict_memory, self.drift_memory = Buffer(), Buffer()
        self.owners: list[Any] = []

    def load(
        self,
        columns: list[Any],
        start: Py_ssize_t,
        stop: Py_ssize_t,
        is_text: cython.bint,
        sets_aside: cython.int,
        signs: cython.int,
    ) -> None:
        """Text is left for `gather`, which seldom needs the GIL."""
        self._begin(start, stop - start, is_text, sets_aside, signs)
        for column in columns:
            self.owners.append(self._piece(column))
        self.width = len(columns)
        if not is_text:
            self._add_rows()

    def load_sentence(
        self, hypothesis: object, references: object, sets_aside: cython.int, signs: cython.int
    ) -> cython.int:
        self._begin(0, 1, isinstance(hypothesis, str), sets_aside, signs)
        self.row = self.blanks = self.starts[0] = 0
        self._add_segment(hypothesis, False)
        self._add_cell(references)
        self._end_row(0)
        self.starts[1] = self.size
        return self._measure_rows()

    def clear(self) -> cython.void:
        """Let go of the text."""
        self.owners.clear()
        self.rows = self.size = 0

    def _begin(
        self,
        start: Py_ssize_t,
        rows: Py_ssize_t,
        is_text: cython.bint,
        sets_aside: cython.int,
        signs: cython.int,
    ) -> cython.int:
        self.clear()
        self.starts = cast(
            pointer[Py_ssize_t], self.start_memory.reserve(rows + 1, sizeof(Py_ssize_t))
        )
        self.first_row, self.rows, self.is_text = start, rows, is_text
        self.sets_aside, self.signs = sets_aside, signs if is_text else 0
        self.findings = self.drifting_rows = self.longest_row = 0
        self.kind: str | None = "text" if is_text else None  # empty segments leave it open
        return 0

    def gather(self) -> cython.int:
        """Call this before reading the spans."""
        if self.size:
            return 0
        if self._add_strings():
            return self._measure_rows()
        with cython.gil:
            return self._add_rows()

    def _add_strings(self) -> cython.bint:
        """The usual batch, with one string in each cell. False if it is not that."""
        width = self.width
        self.spans = cast(pointer[Span], self.span_memory.reserve(self.rows * width, sizeof(Span)))
        for n in range(width):
            column = layout.list_item(cast(pointer[PyObject], self.owners), n)
            is_tuple: cython.bint = layout.is_tuple(column)
            for row in range(self.rows):
                span = self.spans + row * width + n
                if not is_tuple:
                    span[0] = cast(Packed, column).span(row)
                elif not _borrow(layout.tuple_item(column, row), span):
                    return False
                if n and self.skips_blank and not _opens_visibly(span) and is_blank(span[0]):
                    return False
        for row in range(self.rows + 1):
            self.starts[row] = row * width
        self.size = self.rows * width
        return True

    def _add_rows(self) -> cython.int:
        hypotheses, references = self.owners[0], self.owners[1:]
        for row in range(self.rows):
            self.row, self.starts[row] = row, self.size
            self._add_row(hypotheses, references)
        self.starts[self.rows] = self.size
        return self._measure_rows()

    def prefetch(self) -> cython.void:
        """Touch the text in one short loop, whose waits for memory overlap as a scan's cannot."""
        touched: uint8_t = 0
        for i in range(self.size):
            span = self.spans[i]
            if span.form <= layout.UCS4:
                text, quarter = cast(pointer[uint8_t], span.data), span.length * span.form // 4
                touched |= (
                    text[0]
                    | text[quarter]
                    | text[2 * quarter]
                    | text[3 * quarter]
                    | text[4 * quarter]
                )
        self.touched = touched

    def _measure_rows(self) -> cython.int:
        for row in range(self.rows):
            length: Py_ssize_t = 0
            for i in range(self.starts[row], self.starts[row + 1]):
                length += self.spans[i].length
            if length > _max_row:
                with cython.gil:
                    raise too_long(f"Row {self.first_row + row}, with its references,")
            self.longest_row = max(self.longest_row, length)
        return 0

    def _piece(self, column: Any) -> Any:
        """Another thread may change a list while the GIL is released, but not a tuple."""
        start, stop = self.first_row, self.first_row + self.rows
        if isinstance(column, tuple):
            piece = cast(tuple, column)[start:stop]
        elif isinstance(column, list):
            piece = snapshot_of(column, start, stop)
        elif isinstance(column, Packed):
            piece = column[start:stop]
        else:
            piece = column.piece(start, stop, self.cutter)
            piece = piece if isinstance(piece, Packed) else tuple(piece)
        if len(piece) != self.rows:
            raise BadRowError(start, "changed", None)
        return piece

    def find_drift(self) -> cython.int:
        if self.signs:
            self.drifting_rows = mark_drift(self.spans, self.starts, self.rows, self.drift_memory)
        return 0

    def drifting(self) -> bytes:
        """Once counted: a 1 for each row that seems to fit another's reference. Empty for none."""
        marks = cast(pointer[cython.char], self.drift_memory.data)
        return marks[: self.rows] if self.drifting_rows else b""

    def record(self, row: Py_ssize_t, verdict: uint32_t) -> cython.int:
        if not self.findings:
            memory = self.verdict_memory.zeros(self.rows, sizeof(uint32_t))
            self.verdicts = cast(pointer[uint32_t], memory)
        self.verdicts[row] = verdict
        self.findings |= verdict
        return 0

    def rows_by_finding(self) -> dict[int, list[int]]:
        """Once counted: for each bit of the verdicts, its rows as the columns number them."""
        found: dict[int, list[int]] = {}
        for n in range(layout.VERDICT_BITS + 1 if self.findings else 0):
            bit: uint32_t = 1 << n
            if self.findings & bit:
                rows: list[int] = []
                for row in range(self.rows):
                    if self.verdicts[row] & bit:
                        rows.append(self.first_row + row)
                found[bit] = rows
        return found

    def _add_row(self, hypotheses: Any, references: list[Any]) -> cython.int:
        start = self.size
        self.blanks = 0
        if isinstance(hypotheses, Packed):
            self._add_span(cast(Packed, hypotheses).span(self.row), False)
        else:
            self._add_segment(cast(tuple, hypotheses)[self.row], False)
        for column in references:
            if not isinstance(column, Packed):
                self._add_cell(cast(tuple, column)[self.row])
            elif self.is_text:
                span = cast(Packed, column).span(self.row)
                self._add_span(span, self.skips_blank and is_blank(span))
            else:
                raise BadRowError(self.first_row + self.row, "reference", "")
        return self._end_row(start)

    def _end_row(self, start: Py_ssize_t) -> cython.int:
        if self.size == start + 1:
            if not self.blanks:
                raise BadRowError(self.first_row + self.row, "no reference", None)
            self._add_span(span_of(""), False)
        return 0

    def _add_cell(self, cell: Any) -> cython.int:
        if isinstance(cell, (str, Cut)):
            return self._add_segment(cell, True)
        segments = references_in(cell, self.is_text)
        if self.is_text:
            self.owners.append(segments)
        for segment in segments:
            if isinstance(segment, (str, list, tuple)) or not is_missing(segment):
                self._add_segment(segment, True)
        return 0

    def _add_segment(self, segment: Any, is_reference: cython.bint) -> cython.int:
        if not (self.is_text and isinstance(segment, str)):
            return self._add_tokens(segment, is_reference)
        span = span_of(cast(str, segment))
        return self._add_span(span, is_reference and self.skips_blank and is_blank(span))

    def _add_tokens(self, segment: Any, is_reference: cython.bint) -> cython.int:
        if isinstance(segment, Cut):
            return self._add_cut(segment, is_reference)
        tokens = segment if isinstance(segment, (list, tuple)) else as_sequence(segment)
        if tokens is None or self.is_text:
            raise BadRowError(self.first_row + self.row, _ROLES[is_reference], segment)
        try:
            cut = self.cutter.tokens(tokens)
        except TypeError:
            raise BadRowError(self.first_row + self.row, "tokens", segment) from None
        return self._add_cut(cut, is_reference)

    def _add_cut(self, cut: Cut, is_reference: cython.bint) -> cython.int:
        if (cut.kind == "text") != self.is_text:
            raise BadRowError(self.first_row + self.row, _ROLES[is_reference], cut.tolist())
        if cut.tokens.count:
            if self.kind is not None and cut.kind != self.kind:
                raise BadRowError(self.first_row + self.row, "ids and words", cut.tolist())
            self.kind = cut.kind
        skippable: cython.bint = is_reference and self.skips_blank and cut.blank
        if not skippable:
            self.owners.append(cut)
        span = Span(data=cython.address(cut.tokens), length=cut.tokens.count, form=layout.CUT)
        return self._add_span(span, skippable)

    def _add_span(self, span: Span, skippable: cython.bint) -> cython.int:
        if skippable:
            self.blanks += 1
            return 0
        if (self.size + 1) * sizeof(Span) > self.span_memory.capacity:
            self.spans = cast(
                pointer[Span], self.span_memory.reserve(self.size + 2 * self.rows, sizeof(Span))
            )
        self.spans[self.size] = span
        self.size += 1
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _borrow(cell: pointer[PyObject], span: pointer[Span]) -> cython.bint:
    """A string never changes, so its storage can be found without the GIL."""
    if not (layout.is_string(cell) and layout.is_compact(cell)):
        return False
    span.data, span.form = layout.data_of(cell), layout.kind_of(cell)
    span.length = layout.length_of(cell)
    return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _opens_visibly(span: pointer[Span]) -> cython.bint:
    """A look at one byte, which settles most text that is not UCS-2 or UCS-4."""
    is_in_bytes: cython.bint = (span.form == layout.LATIN1) | (span.form == layout.UTF8)
    return is_in_bytes and span.length != 0 and 0x20 < cast(pointer[uint8_t], span.data)[0] < 0x80
