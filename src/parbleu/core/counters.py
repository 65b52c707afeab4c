"""A batch of segments to rows of integer counts, for each metric."""

from collections.abc import Callable, Sequence
from typing import Any

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.libc.stdint import INT64_MAX, int64_t, uint32_t
from cython.cimports.libc.stdlib import llabs
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.alphabet import Alphabet
from cython.cimports.parbleu.core.batch import Batch
from cython.cimports.parbleu.core.cuts import Cut, keep
from cython.cimports.parbleu.core.edits import Editor
from cython.cimports.parbleu.core.formulas import Formula, MeanFormula, add_mean_length, as_tuple
from cython.cimports.parbleu.core.layout import (
    MAX_KINDS,
    MAX_ORDER,
    MAX_WIDTH,
    TALLY_SIZE,
    Tokens,
)
from cython.cimports.parbleu.core.matching import Matcher
from cython.cimports.parbleu.core.scanner import Scanner
from cython.cimports.parbleu.core.screen import Screen

from parbleu.core.batch import BadRowError

# TER's work grows with both lengths, and its memory with the longer.
MAX_TER_PRODUCT, MAX_TER_TOKENS = 400_000_000, 1_000_000
_max_ter_product = cython.declare(int64_t, MAX_TER_PRODUCT)
_max_ter_tokens = cython.declare(int64_t, MAX_TER_TOKENS)


@cython.cclass
class Counter:
    """Goes through the rows of a batch, each cut by the alphabet for its references' script.

    This one counts in Python: `function` takes a row's Cuts, the hypothesis first, and returns
    the formula's counts. The subclasses count without the GIL.
    """

    def __init__(
        self, formula: Formula, function: Callable[[list[Cut]], Sequence[int]] | None = None
    ) -> None:
        self.formula, self.matcher = formula, Matcher()
        self.function: Any = function

    def use(self, alphabets: Sequence[Alphabet], screen: Screen, formula: Formula) -> None:
        """Call this first, with an alphabet for each script. `formula` is its own, or a mean."""
        self.mean = formula if isinstance(formula, MeanFormula) else None
        self.width = TALLY_SIZE + formula.width
        self.hyp_scanner = Scanner(alphabets, screen)
        self.ref_scanner = Scanner(alphabets, screen)
        self.screen, self.script = screen, layout.SPACED

    @cython.boundscheck(False)
    def count(self, batch: Batch, table: Any = None) -> tuple[int, ...]:
        """The sum of the rows' tallies and counts. `table` takes each row's own, end to end."""
        total = cython.declare(int64_t[MAX_WIDTH])
        width = self.width
        memset(total, 0, width * sizeof(int64_t))
        rows: pointer[int64_t] = cython.NULL
        view: int64_t[::1]
        if table is not None:
            view = table
            if view.shape[0] != batch.rows * width:
                raise ValueError("The array does not fit this batch.")
            rows = cython.address(view[0])
        self._add_batch(batch, total, rows)
        return as_tuple(total, width)

    def count_sentence(
        self, batch: Batch, hypothesis: Any, references: Any, sets_aside: int, signs: int
    ) -> tuple[int, ...]:
        """The same for one row, with less to set up."""
        total = cython.declare(int64_t[MAX_WIDTH])
        memset(total, 0, self.width * sizeof(int64_t))
        batch.load_sentence(hypothesis, references, sets_aside, signs)
        self._add_batch(batch, total, cython.NULL)
        batch.clear()
        return as_tuple(total, self.width)

    def _add_batch(
        self, batch: Batch, total: pointer[int64_t], table: pointer[int64_t]
    ) -> cython.int:
        if batch.rows == 1:
            batch.gather()
            if batch.longest_row < 2000:  # not worth queueing for the GIL again
                return self._add_row(batch, 0, total, table)
        if type(self) is Counter:  # it needs the GIL at every row, and queueing for it is slow
            return self._add_rows(batch, total, table)
        with cython.nogil:
            return self._add_rows(batch, total, table)

    def _add_rows(
        self, batch: Batch, total: pointer[int64_t], table: pointer[int64_t]
    ) -> cython.int:
        batch.gather()
        batch.prefetch()
        batch.find_drift()
        self.hyp_scanner.prepared = self.ref_scanner.prepared = 0
        for i in range(batch.rows):
            if self.hyp_scanner.prepared + self.ref_scanner.prepared > 16 + i // 2:
                with cython.gil:  # keeping it is cheaper than queueing for it at every row
                    for later in range(i, batch.rows):
                        self._add_row(batch, later, total, table)
                break
            self._add_row(batch, i, total, table)
        return 0

    def _add_row(
        self, batch: Batch, i: Py_ssize_t, total: pointer[int64_t], table: pointer[int64_t]
    ) -> cython.int:
        """A row's script shows only once it is cut, so one that was cut wrongly is cut again."""
        row = cython.declare(int64_t[MAX_WIDTH])
        width = self.width
        while True:
            hypothesis = self.hyp_scanner.scan(batch.spans + batch.starts[i])
            hyp_notes, self.ref_scanner.all_notes = hypothesis.notes, 0
            if not hyp_notes & batch.sets_aside:
                memset(row, 0, width * sizeof(int64_t))
                self._count(batch, i, hypothesis, row + TALLY_SIZE)
            ref_notes = self.ref_scanner.all_notes
            if (hyp_notes | ref_notes) & batch.sets_aside:
                return batch.record(i, layout.SET_ASIDE)
            script = _script_of(ref_notes)
            if script == self.script:
                break
            self.script = script
            self.ref_scanner.turn_to(script)
            if not self.hyp_scanner.turn_to(script):
                break

        references = batch.starts[i + 1] - batch.starts[i] - 1
        row[layout.SEGMENTS], row[layout.REFERENCES] = 1, references
        row[layout.REFERENCES_SQUARED] = references * references
        row[layout.SPACED_ROWS + script] = ref_notes & layout.HAS_LETTERS != 0
        if self.mean is not None:
            self.mean.add_score(row + TALLY_SIZE)
        for j in range(width):
            total[j] += row[j]
        if table:
            memcpy(table + i * width, row, width * sizeof(int64_t))
        verdict = batch.signs and self.screen.verdict(hyp_notes, ref_notes) & batch.signs
        return batch.record(i, verdict) if verdict else 0

    def _count(
        self, batch: Batch, i: Py_ssize_t, hypothesis: pointer[Tokens], counts: pointer[int64_t]
    ) -> cython.int:
        """Set the formula's counts for row i, which start at zero."""
        with cython.gil:
            kind = batch.kind or "words"
            cuts = [keep(hypothesis, kind)]
            for span in range(batch.starts[i] + 1, batch.starts[i + 1]):
                cuts.append(keep(self.ref_scanner.scan(batch.spans + span), kind))
            self.formula.read(self.function(cuts), counts)
        return 0


@cython.final
@cython.cclass
class BleuCounter(Counter):
    """`ref_length` is closest, shortest or average."""

    takes_closest: cython.bint
    takes_average: cython.bint

    def __init__(self, formula: Formula, ref_length: str) -> None:
        Counter.__init__(self, formula)
        self.takes_closest, self.takes_average = ref_length == "closest", ref_length == "average"

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _count(
        self, batch: Batch, i: Py_ssize_t, hypothesis: pointer[Tokens], counts: pointer[int64_t]
    ) -> cython.int:
        self.matcher.set_hypothesis(hypothesis)
        ideal: int64_t = hypothesis.count if self.takes_closest else 0
        chosen: int64_t = INT64_MAX
        total: int64_t = 0
        for span in range(batch.starts[i] + 1, batch.starts[i + 1]):
            reference = self.ref_scanner.scan(batch.spans + span)
            self.matcher.add_reference(reference)
            total += reference.count
            gap, chosen_gap = llabs(reference.count - ideal), llabs(chosen - ideal)
            if gap < chosen_gap or (gap == chosen_gap and reference.count < chosen):
                chosen = reference.count
        if self.takes_average:
            add_mean_length(counts, total, self.matcher.segments - 1)
            chosen = 0

        matches, sizes = cython.declare(int64_t[MAX_ORDER]), cython.declare(int64_t[MAX_ORDER])
        self.matcher.match(self.formula.order, matches)
        _count_ngrams(hypothesis.count, self.formula.order, sizes)
        self.formula.add_orders(counts, matches, sizes, cython.address(chosen))
        return 0


@cython.final
@cython.cclass
class ChrfCounter(Counter):
    """Counts characters, then words, against the one reference that gives the best F-score."""

    char_order: cython.int
    word_order: cython.int
    hyp_words: Scanner
    ref_words: Scanner
    word_matcher: Matcher

    def __init__(self, formula: Formula, words: Alphabet, word_order: int) -> None:
        Counter.__init__(self, formula)
        self.char_order, self.word_order = formula.order - word_order, word_order
        self.hyp_words, self.ref_words = Scanner([words]), Scanner([words])
        self.word_matcher = Matcher()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _count(
        self, batch: Batch, i: Py_ssize_t, hypothesis: pointer[Tokens], counts: pointer[int64_t]
    ) -> cython.int:
        chars, words, width = self.char_order, self.word_order, self.formula.width
        first, stop = batch.starts[i] + 1, batch.starts[i + 1]
        matches = cython.declare(int64_t[MAX_KINDS])
        hyp_sizes = cython.declare(int64_t[MAX_KINDS])
        ref_sizes = cython.declare(int64_t[MAX_KINDS])
        trial = cython.declare(int64_t[MAX_WIDTH])
        best_score: cython.double = -1

        self.matcher.set_hypothesis(hypothesis)
        _count_ngrams(hypothesis.count, chars, hyp_sizes)
        if words:
            tokens = self.hyp_words.scan(batch.spans + first - 1)
            self.word_matcher.set_hypothesis(tokens)
            _count_ngrams(tokens.count, words, hyp_sizes + chars)
        for span in range(first, stop):
            tokens = self.ref_scanner.scan(batch.spans + span)
            _count_ngrams(tokens.count, chars, ref_sizes)
            if chars:
                self.matcher.set_reference(tokens)
                self.matcher.match(chars, matches)
            if words:
                tokens = self.ref_words.scan(batch.spans + span)
                self.word_matcher.set_reference(tokens)
                self.word_matcher.match(words, matches + chars)
                _count_ngrams(tokens.count, words, ref_sizes + chars)
            memset(trial, 0, width * sizeof(int64_t))
            self.formula.add_orders(trial, matches, hyp_sizes, ref_sizes)
            score = self.formula.evaluate(trial) if stop - first > 1 else 0
            if score > best_score:
                best_score = score
                memcpy(counts, trial, width * sizeof(int64_t))
        return 0


@cython.final
@cython.cclass
class TerCounter(Counter):
    """Counts the fewest edits to any reference, and the references' mean length.

    Tercom's beam can miss a plain edit distance that is lower. Unless `keeps_to_beam`, that wins.
    """

    editor: Editor
    keeps_to_beam: cython.bint

    def __init__(self, formula: Formula, keeps_to_beam: bool) -> None:
        Counter.__init__(self, formula)
        self.editor, self.keeps_to_beam = Editor(), keeps_to_beam

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _count(
        self, batch: Batch, i: Py_ssize_t, hypothesis: pointer[Tokens], counts: pointer[int64_t]
    ) -> cython.int:
        self.matcher.set_hypothesis(hypothesis)
        length = hypothesis.count
        fewest: int64_t = INT64_MAX
        total: int64_t = 0
        for span in range(batch.starts[i] + 1, batch.starts[i + 1]):
            reference = self.ref_scanner.scan(batch.spans + span)
            product = cast(int64_t, length) * reference.count
            if product > _max_ter_product or max(length, reference.count) > _max_ter_tokens:
                _refuse(batch.first_row + i, length, reference.count)
            self.matcher.set_reference(reference)
            tokens: pointer[uint32_t] = self.matcher.tokens
            edits = self.editor.edits(tokens, length, tokens + length + 1, reference.count)
            if not self.keeps_to_beam and edits > llabs(length - reference.count):
                distance = self.editor.distance(
                    tokens, length, tokens + length + 1, reference.count
                )
                edits = min(edits, distance)
            fewest = min(fewest, edits)
            total += reference.count
        counts[layout.EDITS] = fewest
        add_mean_length(counts, total, batch.starts[i + 1] - batch.starts[i] - 1)
        return 0


@cython.cfunc
@cython.with_gil
@cython.exceptval(-1, check=False)
def _refuse(row: Py_ssize_t, hyp_length: Py_ssize_t, ref_length: Py_ssize_t) -> cython.int:
    raise BadRowError(row, "too long for TER", (hyp_length, ref_length))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _script_of(notes: cython.int) -> cython.int:
    """Of all a row's references: the script that needs the finest cut."""
    if notes & layout.IS_OTHER_UNSPACED:
        return layout.OTHER_SCRIPT
    return layout.CHINESE_SCRIPT if notes & layout.IS_CHINESE else layout.SPACED


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _count_ngrams(length: Py_ssize_t, order: cython.int, sizes: pointer[int64_t]) -> cython.void:
    for n in range(order):
        sizes[n] = max(0, length - n)
