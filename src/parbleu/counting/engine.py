"""Runs rows through the core under one choice of tokenizer: cleaned, in batches, on threads."""

from array import array
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from parbleu.core.batch import SET_ASIDE, BadRowError, Batch
from parbleu.core.collector import Collector
from parbleu.core.containers import fingerprint
from parbleu.core.counters import Counter
from parbleu.core.formulas import Formula
from parbleu.counting.precut import precut
from parbleu.counting.tally import TALLY_SIZE, Total
from parbleu.counting.threads import parallel_map, threads_for
from parbleu.segments import padding
from parbleu.segments.causes import CAUSES
from parbleu.segments.drift import out_of_step
from parbleu.segments.findings import HYPOTHESES, Findings, found_in
from parbleu.segments.line_ids import rows_with_ids
from parbleu.segments.rows import Rows, explained
from parbleu.segments.signs import (
    MAY_HAVE_MARKUP,
    NEEDS_A_LOOK,
    SCREEN,
    SIGNS,
    USUAL_SIGNS,
    Strip,
    bits_of,
)
from parbleu.tokenizers import Tokenizer

# What to keep of each row: its total, end to end in an array; its sentence score; or its Cuts.
Keep = Literal["totals", "scores", "cuts"] | None

_BATCH_CHARACTERS = 200_000  # about a millisecond of BLEU: long enough to hide the Python around it
_MAX_BATCH_ROWS = 4096
_MAX_KEPT_LENGTH = 10_000  # scratch memory that grew past this is freed, not reused
_FEW_ROWS = 8
_SETS_ASIDE = {"no": 0, "yes": NEEDS_A_LOOK | MAY_HAVE_MARKUP}
_NO_FORMULA = Formula(0, float)


class Method(NamedTuple):
    """How a metric reads and counts, apart from its tokenizer."""

    new_counter: Callable[[], Counter]
    formula: Formula
    sentence_formula: Formula
    skips_blank: bool = True  # a blank reference is a missing one
    strip: Strip = "auto"
    signs: frozenset[str] = USUAL_SIGNS  # the causes to look for in the core's notes
    # Whether to refuse text that has several readings. Only the default convention does.
    may_refuse: bool = True
    ids: padding.IdSettings = padding.IdSettings()
    threads: int | None = None
    cost: int = 1  # the work for a character, relative to BLEU's
    needs_text: bool = False  # it cuts text itself, so lists of words are joined with spaces


class Counted(NamedTuple):
    total: Total
    findings: Findings
    each: Any = None  # what was kept of each row


class _Checks(NamedTuple):
    sets_aside: int  # rows with these notes are cleaned first
    signs: int  # these bits of a verdict are recorded


_UNCHECKED = _Checks(0, 0)


# A total; the rows that have each bit of the verdicts; and a mark for each row that may drift.
_Outcome = tuple[Total, dict[int, list[int]], bytes]


class Engine:
    """`tokenizers` has one for each script: spaced, Chinese, and the others without spaces."""

    def __init__(self, method: Method, tokenizers: Sequence[Tokenizer]) -> None:
        self.method, self.tokenizers = method, tuple(tokenizers)
        self.width = TALLY_SIZE + method.formula.width
        self._is_slow = tokenizers[0].for_references.split is not None
        self._checks = _Checks(_SETS_ASIDE.get(method.strip, NEEDS_A_LOOK), bits_of(method.signs))
        self._idle: list[tuple[Counter, Batch]] = []

    def count(self, rows: Rows, keep: Keep = None) -> Counted:
        """Clean and check the rows, and count them."""
        if self.method.needs_text and not rows.is_text:
            rows = self._as_text(rows)
        each = self._room(rows.size, keep)
        total, rows_with, drifting = self._map(rows, keep, each, self._checks)
        findings: Findings = {}
        if aside := rows_with.pop(SET_ASIDE, None):
            from parbleu.segments.cleaning import cleaned  # its patterns are slow to compile

            some, findings = cleaned(rows, aside, self.method.strip)
            theirs = self._room(some.size, keep)
            more, more_with, _ = self._map(some, keep, theirs, self._checks._replace(sets_aside=0))
            total = _summed([total, more])
            for bit, found in more_with.items():
                rows_with[bit] = sorted([*rows_with.get(bit, ()), *map(aside.__getitem__, found)])
            step = self.width if keep == "totals" else 1
            for i, row in enumerate(aside if keep else ()):
                each[row * step : (row + 1) * step] = theirs[i * step : (i + 1) * step]
        for bit, found in rows_with.items():
            cause, side, _ = SIGNS[bit.bit_length() - 1]
            findings[cause, side] = found_in(rows, side, found, CAUSES[cause].is_sized)
        if drifting and (found := out_of_step(rows, drifting)):
            findings["drift", HYPOTHESES] = found_in(rows, HYPOTHESES, found)
        if rows.is_text and self.method.strip != "no" and (found := rows_with_ids(rows)):
            findings["line ids", HYPOTHESES] = found_in(rows, HYPOTHESES, found, sampled=True)
        return Counted(total, findings, each)

    def count_sentence(
        self, hypothesis: Any, references: Any, is_checked: bool = True
    ) -> tuple[Total, int] | None:
        """The direct path of one row: its total and its verdict, unless it needs `count`.

        It does not check ids for padding.
        """
        if self._is_slow:
            return None
        counter, batch = worker = self._worker()
        sets_aside, signs = self._checks if is_checked else _UNCHECKED
        try:
            total = counter.count_sentence(batch, hypothesis, references, sets_aside, signs)
        except BadRowError:
            return None
        verdict = batch.findings
        if batch.longest_row < _MAX_KEPT_LENGTH:
            self._idle.append(worker)
        return None if verdict & SET_ASIDE else (total, verdict)

    def count_plain_row(self, rows: Rows) -> tuple[Total, int] | None:
        """The same for a row in any container, with that check."""
        if self._is_slow or (self.method.needs_text and not rows.is_text):
            return None
        total, rows_with, _ = self._batch(rows, 0, 1, None, None, self._checks)
        return None if SET_ASIDE in rows_with else (total, sum(rows_with))

    def count_as_given(self, rows: Rows, keep: Keep = None) -> Counted:
        """With no cleaning and no checks."""
        each = self._room(rows.size, keep)
        return Counted(self._map(rows, keep, each, _UNCHECKED)[0], {}, each)

    def total_as_given(self, rows: Rows) -> Total:
        """The same by the shortest path, for the drop-ins."""
        if rows.size == len(rows.references) == 1:
            hypothesis, references = rows.hypotheses[0], rows.references[0][0]
            is_its_kind = isinstance(hypothesis, str) == rows.is_text
            if plain := is_its_kind and self.count_sentence(hypothesis, references, False):
                return plain[0]
        return self._map(rows, None, None, _UNCHECKED)[0]

    def _room(self, rows: int, keep: Keep) -> Any:
        if keep == "totals":
            return array("q", [0]) * (rows * self.width)
        return array("d", [0]) * rows if keep == "scores" else keep and [None] * rows

    def _as_text(self, rows: Rows) -> Rows:
        segments = self.count_as_given(rows, "cuts").each
        texts = [[" ".join(cut.tolist()) for cut in row] for row in segments]
        return rows.holding(tuple(row[0] for row in texts), [tuple(row[1:] for row in texts)], True)

    def _map(self, rows: Rows, keep: Keep, each: Any, checks: _Checks) -> _Outcome:
        if self._is_slow and rows.is_text:  # on this thread, so that it need not be thread-safe
            rows = precut(rows, self.tokenizers[0])
        if rows.size <= _FEW_ROWS:
            return self._batch(rows, 0, rows.size, keep, each, checks)
        threads = threads_for(self.method.threads)
        size = self._batch_rows(rows, threads)
        starts = range(0, rows.size, size)
        lists = [one for one in (rows.hypotheses, *rows.references) if isinstance(one, list)]
        before = list(map(fingerprint, lists))
        outcomes = parallel_map(
            lambda at: self._batch(rows, at, min(at + size, rows.size), keep, each, checks),
            starts,
            min(len(starts), threads),
        )
        if before != list(map(fingerprint, lists)) or any(len(one) != rows.size for one in lists):
            raise explained(BadRowError(0, "changed", None), rows)
        totals, findings, marks = zip(*outcomes, strict=True)
        rows_with: dict[int, list[int]] = {}
        for of_batch in findings:
            for bit, found in of_batch.items():
                rows_with.setdefault(bit, []).extend(found)
        drifting = b"".join(one.ljust(size, b"\0") for one in marks) if any(marks) else b""
        return _summed(totals), rows_with, drifting

    def _batch_rows(self, rows: Rows, threads: int) -> int:
        sample = [rows.hypotheses[row] for row in range(0, len(rows), len(rows) // 8 + 1)]
        length = sum(len(one) for one in sample if hasattr(one, "__len__")) / len(sample)
        work = self.method.cost * (length + 10) * (2 if rows.is_text else 8)
        # One thread has no load to balance, so it can take larger batches.
        characters = _BATCH_CHARACTERS * (3 if threads == 1 else 1)
        return int(min(characters / work + 1, _MAX_BATCH_ROWS))

    def _batch(
        self, rows: Rows, start: int, stop: int, keep: Keep, each: Any, checks: _Checks
    ) -> _Outcome:
        table = None
        if keep == "totals":
            table = memoryview(each)[start * self.width : stop * self.width]
        elif keep == "scores":
            table = memoryview(self._room(stop - start, "totals"))
        counter, batch = worker = self._worker()
        try:
            batch.load([rows.hypotheses, *rows.references], start, stop, rows.is_text, *checks)
            if batch.kind in ("ids", None):
                padding.check(rows, self.method.ids, start == 0, batch.kind == "ids")
            if keep == "cuts":
                counter = self._ready(Collector(_NO_FORMULA), _NO_FORMULA)
            total = counter.count(batch, table)
        except BadRowError as error:
            raise explained(error, rows) from None
        if isinstance(counter, Collector):
            each[start:stop] = counter.cuts(batch)
        elif keep == "scores" and table:
            scores = memoryview(each)[start:stop]
            self.method.sentence_formula.score_rows(as_matrix(table, self.width), scores)
        outcome = total, batch.rows_by_finding(), batch.drifting()
        batch.clear()
        if batch.longest_row < _MAX_KEPT_LENGTH:
            self._idle.append(worker)
        return outcome

    def _worker(self) -> tuple[Counter, Batch]:
        """Scratch memory for one thread."""
        try:
            return self._idle.pop()
        except IndexError:
            method, ids = self.method, self.method.ids
            cutter = self.tokenizers[0].cutter(None, ids.pad_ids or (), ids.eos_ids, ids.repairs)
            return self._ready(method.new_counter(), method.formula), Batch(
                cutter, method.skips_blank
            )

    def _ready(self, counter: Counter, formula: Formula) -> Counter:
        counter.use([tokenizer.alphabet for tokenizer in self.tokenizers], SCREEN, formula)
        return counter


def as_matrix(table: Any, width: int) -> Any:
    """A view of totals that lie end to end, with a row for each. There must be some."""
    return memoryview(table).cast("B").cast("q", (len(table) // width, width))


def _summed(totals: Sequence[Total]) -> Total:
    return tuple(map(sum, zip(*totals, strict=True)))
