"""A caller's hypotheses and references as rows, or an error that shows the right call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from parbleu.core.batch import BadRowError
from parbleu.core.containers import as_sequence, is_missing, references_in
from parbleu.core.counters import MAX_TER_PRODUCT, MAX_TER_TOKENS
from parbleu.errors import InputError
from parbleu.segments.columns import Column, IdColumn, as_column, as_columns, take
from parbleu.segments.layouts import check_layout, check_words

KeptCuts = dict[object, list[Column]]  # references as each slow tokenizer cut them
_ORDER = (
    "The hypothesis comes first and its references second: for NLTK's order, swap them, or use "
    "parbleu.compat.nltk."
)


class References:
    """References to score many systems or checkpoints against. A slow tokenizer cuts them once.

    Pass it as a corpus's references: `references[i]` still belongs to `hypotheses[i]`.
    """

    def __init__(self, references: Any) -> None:
        self.columns = [_frozen(column) for column in as_columns(references, "references")]
        self.cuts: KeptCuts | None = {}

    @classmethod
    def from_streams(cls, streams: Any, *, reused: bool = True) -> References:
        """From sacreBLEU's layout, in which `streams[k][i]` is a reference of `hypotheses[i]`."""
        references = cls.__new__(cls)
        references.columns = [as_column(stream, "A stream of references") for stream in streams]
        references.cuts = None
        if reused:
            references.columns = list(map(_frozen, references.columns))
            references.cuts = {}
        return references

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __getstate__(self) -> dict[str, Any]:
        return {"columns": self.columns, "cuts": {}}


def _frozen(column: Column) -> Column:
    if isinstance(column, (tuple, list)):
        nested = ((cell, as_sequence(cell)) for cell in column)
        return tuple([cell if items is None else _frozen(items) for cell, items in nested])
    return IdColumn(column.ids.copy()) if isinstance(column, IdColumn) else column


class Rows:
    """Hypotheses beside columns of references, all of one length."""

    __slots__ = ("cuts", "hypotheses", "is_text", "numbers", "references", "size")

    def __init__(
        self,
        hypotheses: Column,
        references: list[Column],
        is_text: bool,
        cuts: KeptCuts | None = None,
        numbers: Sequence[Any] | None = None,
    ) -> None:
        self.hypotheses, self.references, self.is_text = hypotheses, references, is_text
        self.size = len(hypotheses)
        self.cuts = cuts
        self.numbers = numbers  # what errors call each row, if not its position here

    def __len__(self) -> int:
        return self.size

    def holding(self, hypotheses: Column, references: list[Column], is_text: bool) -> Rows:
        """The same rows in another form."""
        return Rows(hypotheses, references, is_text, numbers=self.numbers)

    def without_hypotheses(self) -> Rows:
        return self.holding(("",) * self.size, self.references, True)

    def references_of(self, row: int) -> list[str]:
        """For rows of text."""
        cells = (references_in(column[row], True) for column in self.references)
        return [text for cell in cells for text in cell if isinstance(text, str)]

    def take(self, rows: Sequence[int]) -> Rows:
        references = [take(column, rows) for column in self.references]
        numbers = rows if self.numbers is None else list(map(self.numbers.__getitem__, rows))
        return Rows(take(self.hypotheses, rows), references, self.is_text, numbers=numbers)


def corpus_rows(
    hypotheses: Any, references: Any, check: Callable[[Column, Column, bool], None] = check_layout
) -> Rows:
    column = as_column(hypotheses, "hypotheses")
    if isinstance(references, References):
        rows = Rows(column, references.columns, holds_text(column), references.cuts)
    else:
        rows = Rows(column, as_columns(references, "references"), holds_text(column))
    for reference_column in rows.references or [()]:
        if len(reference_column) != rows.size:
            raise _unequal(column, reference_column)
    if isinstance(column, IdColumn) and column.ids.ndim != 2:
        raise InputError(
            f"hypotheses has shape {column.ids.shape}; it needs a row of ids a segment."
        )
    if column and not isinstance(references, References):
        check(column, rows.references[0], rows.is_text)
    return rows


def sentence_rows(hypothesis: Any, references: Any) -> Rows:
    is_text = isinstance(hypothesis, str)
    if not is_text and type(hypothesis) is not list:  # jieba.cut, for one, gives a generator
        hypothesis = _unspooled(hypothesis)
        if type(references) is list:
            references = list(map(_unspooled, references))
    if not isinstance(references, (str, list, tuple)):
        if getattr(references, "ndim", 1) == 2 and hasattr(references, "dtype"):
            return Rows((hypothesis,), [as_column(references[None], "references")], is_text)
        references = _unspooled(references)
    elif not isinstance(references, str) and (not is_text or len(references) > 2):
        check_words([(hypothesis, references)], is_text)
    return Rows((hypothesis,), [(references,)], is_text)


def _unspooled(value: Any) -> Any:
    return tuple(value) if hasattr(value, "__next__") else value


def holds_text(column: Column) -> bool:
    return not column or isinstance(column[0], str) or is_missing(column[0])


def _unequal(hypotheses: Column, references: Column) -> InputError:
    message = (
        f"There are {len(hypotheses):,} hypotheses but {len(references):,} rows of references."
    )
    first = as_sequence(references[0]) if references else None
    if first is not None and len(first) == len(hypotheses):
        return InputError(
            f"{message} The references look transposed: references[i] belongs to hypotheses[i]. "
            "Pass list(zip(*references))."
        )
    return InputError(f"{message} references[i] belongs to hypotheses[i], so they must be equal.")


def explained(error: BadRowError, rows: Rows) -> InputError:
    """Put the core's complaint about a row into words."""
    row, problem, value = error.args
    row, is_text = row if rows.numbers is None else rows.numbers[row], rows.is_text
    shown = f"{value!r:.60}"
    kind, other = ("text", "tokens") if is_text else ("tokens", "text")
    is_other_kind = as_sequence(value) is not None if is_text else isinstance(value, str)
    if problem == "changed":
        message = "A list of segments was changed while it was being scored. Pass a copy."
    elif problem == "no reference":
        message = f"Row {row} has no reference. Give it one, or leave the row out."
    elif problem == "too long for TER":
        message = (
            f"Row {row} sets {value[0]:,} tokens against {value[1]:,}. TER's limit is "
            f"{MAX_TER_PRODUCT:,} for their product, and {MAX_TER_TOKENS:,} for each. "
            "Split it into shorter segments."
        )
    elif problem == "tokens" and as_sequence((as_sequence(value) or [None])[0]) is not None:
        message = f"In row {row}, a list of lists ({shown}) stands for one segment. {_ORDER}"
    elif problem == "tokens":
        message = f"In row {row}, tokens must be all strings or all 64-bit integers; got {shown}."
    elif problem == "ids and words":
        message = (
            f"Row {row} sets token ids against words ({shown}). Decode the ids, or encode both."
        )
    elif is_other_kind:
        message = (
            f"Row {row} sets tokens against text: the first hypothesis is {kind}, but this "
            f"{problem} is {other} ({shown}). Pass strings on both sides, as in "
            "sentence_bleu('the cat', 'a cat'), or lists of tokens on both. " + _ORDER
        )
    elif is_missing(value):
        message = f"The hypothesis in row {row} is {shown}. Use '' for an empty output."
    else:
        message = f"The {problem} in row {row} is {shown}, not a string or a list of tokens."
    return InputError(message)
