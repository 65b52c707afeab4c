"""Input of any size as a run of chunks, whether it comes from files or from memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from parbleu.errors import InputError
from parbleu.segments.checks import Names
from parbleu.segments.columns import Column, cells, joined, take
from parbleu.segments.rows import KeptCuts, Rows, corpus_rows, holds_text

# By metric and then by system, a number for each row. One that is missing is None or NaN.
GivenScores = Mapping[str, Mapping[str, Any]]

_GROUPED_ROWS = 1 << 16  # in one chunk, since groups are summed from a row of counts each


class Chunk(NamedTuple):
    """The same rows of every column."""

    start: int  # the index of its first row in the whole input
    systems: list[Column]
    references: list[Column]
    labels: Sequence[Any] | None = None  # each row's group
    sources: Sequence[str] | None = None
    ids: Sequence[Any] | None = None  # what each row is called: its key, or its line
    cuts: KeptCuts | None = None
    documents: Sequence[Any] | None = None  # the id of each row's document
    scores: GivenScores | None = None  # with these, there need be no systems and no references

    def rows(self) -> list[Rows]:
        """Each system against the references."""
        cuts = {} if self.cuts is None else self.cuts
        return [Rows(one, self.references, holds_text(one), cuts, self.ids) for one in self.systems]


class Source(NamedTuple):
    names: Names
    chunks: Callable[[], Iterator[Chunk]]  # each call starts again, if it can be read twice
    can_be_read_twice: bool = True
    is_in_memory: bool = False
    level: str = "segment"  # or document, if each row is a whole one
    runs: Mapping[str, str] = {}  # the system of each output that is a training run


def in_memory(
    systems: Mapping[str, Any],
    references: Any,
    labels: Sequence[Any] | None = None,
    *,
    documents: Sequence[Any] | None = None,
    scores: GivenScores | None = None,
) -> Source:
    """A caller's own containers. With `scores`, there may be no systems."""
    text = _text_of(systems, references)
    text = text._replace(labels=labels, documents=documents, scores=scores)
    size = _common_size(text)

    def chunks() -> Iterator[Chunk]:
        if labels is None or size <= _GROUPED_ROWS:
            yield text
            return
        for start in range(0, size, _GROUPED_ROWS):
            yield _part(text, range(start, min(start + _GROUPED_ROWS, size)))

    names = systems or dict.fromkeys(name for given in (scores or {}).values() for name in given)
    return Source(Names(list(names)), chunks, is_in_memory=True)


def _text_of(systems: Mapping[str, Any], references: Any) -> Chunk:
    if hasattr(references, "__next__"):
        references = list(references)
    outputs = []
    for name, hypotheses in systems.items():
        try:
            outputs.append(corpus_rows(hypotheses, references))
        except InputError as error:
            raise about_system(error, name, len(systems)) from None
    if not outputs:
        return Chunk(0, [], [])
    columns = [rows.hypotheses for rows in outputs]
    return Chunk(0, columns, outputs[0].references, cuts=outputs[0].cuts)


def _common_size(chunk: Chunk) -> int:
    columns: dict[str, Any] = {"hypotheses": next(iter(chunk.systems), None)}
    for metric, given in (chunk.scores or {}).items():
        columns |= {f"{metric} scores for {name!r}": values for name, values in given.items()}
    columns |= {"labels": chunk.labels, "document ids": chunk.documents}
    (first, size), *others = ((name, len(one)) for name, one in columns.items() if one is not None)
    for name, length in others:
        if length != size:
            raise InputError(f"There are {size:,} {first} but {length:,} {name}.")
    return size


def _part(text: Chunk, rows: range) -> Chunk:
    span = slice(rows.start, rows.stop)
    return Chunk(
        rows.start,
        [take(one, rows) for one in text.systems],
        [take(one, rows) for one in text.references],
        text.labels and text.labels[span],
        ids=rows,
        documents=text.documents and text.documents[span],
        scores=each_given(text.scores, lambda _, __, values: values[span]),
    )


def each_given(
    scores: GivenScores | None, change: Callable[[str, str, Any], Any]
) -> GivenScores | None:
    """`change` takes a metric, a system and its scores."""
    return scores and {
        metric: {name: change(metric, name, values) for name, values in given.items()}
        for metric, given in scores.items()
    }


def held(source: Source) -> tuple[Source, Chunk]:
    """Read all of a source into one chunk, for a job that needs the text again."""
    text = whole(list(source.chunks()))
    again = source._replace(chunks=lambda: iter([text]), can_be_read_twice=True, is_in_memory=True)
    return again, text


def by_label(source: Source) -> dict[Any, Source]:
    """Each label's rows as a source in memory. Empty if there are no labels."""
    text = whole(list(source.chunks()))

    def part(rows: list[int]) -> Source:
        def some(column: Sequence[Any] | None) -> list[Any] | None:
            return None if column is None else [column[row] for row in rows]

        chunk = Chunk(
            0,
            [take(one, rows) for one in text.systems],
            [take(one, rows) for one in text.references],
            sources=some(text.sources),
            ids=some(text.ids),
            documents=some(text.documents),
            scores=each_given(text.scores, lambda _, __, values: some(values)),
        )
        return source._replace(chunks=lambda: iter([chunk]), is_in_memory=True)

    return {label: part(rows) for label, rows in rows_by_label(text.labels or ()).items()}


def rows_by_label(labels: Sequence[Any]) -> dict[Any, list[int]]:
    members: dict[Any, list[int]] = {}
    for row, label in enumerate(labels):
        members.setdefault(label, []).append(row)
    return members


def about_system(error: InputError, name: str, systems: int) -> InputError:
    return InputError(f"With the system {name!r}: {error}") if systems > 1 else error


def whole(chunks: Sequence[Chunk]) -> Chunk:
    """All of the input at once, for the jobs that cannot stream."""

    def columns(sides: Iterator[list[Column]]) -> list[Column]:
        return list(map(joined, zip(*sides, strict=True)))

    def items(runs: Iterator[Sequence[Any] | None]) -> tuple[Any, ...] | None:
        return cells(joined([tuple(run or ()) for run in runs])) or None

    def numbers(metric: str, name: str, _: Any) -> tuple[Any, ...]:
        return tuple(chain.from_iterable((one.scores or {})[metric][name] for one in chunks))

    return Chunk(
        0,
        columns(chunk.systems for chunk in chunks),
        columns(chunk.references for chunk in chunks),
        items(chunk.labels for chunk in chunks),
        items(chunk.sources for chunk in chunks),
        items(chunk.ids for chunk in chunks),
        documents=items(chunk.documents for chunk in chunks),
        scores=each_given(chunks[0].scores if chunks else None, numbers),
    )
