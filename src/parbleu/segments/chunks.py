"""Input of any size as a run of chunks, whether it comes from files or from memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from parbleu.errors import InputError
from parbleu.segments.checks import Names
from parbleu.segments.columns import Column, cells, joined, take
from parbleu.segments.rows import KeptCuts, Rows, corpus_rows, holds_text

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

    def rows(self) -> list[Rows]:
        """Each system against the references."""
        cuts = {} if self.cuts is None else self.cuts
        return [Rows(one, self.references, holds_text(one), cuts, self.ids) for one in self.systems]


class Source(NamedTuple):
    names: Names
    chunks: Callable[[], Iterator[Chunk]]  # each call starts again, if it can be read twice
    can_be_read_twice: bool = True
    is_in_memory: bool = False


def in_memory(
    systems: Mapping[str, Any], references: Any, labels: Sequence[Any] | None = None
) -> Source:
    """A caller's own containers."""
    if hasattr(references, "__next__"):
        references = list(references)
    outputs = []
    for name, hypotheses in systems.items():
        try:
            outputs.append(corpus_rows(hypotheses, references))
        except InputError as error:
            raise about_system(error, name, len(systems)) from None
    first, columns = outputs[0], [rows.hypotheses for rows in outputs]
    if labels is not None and len(labels) != first.size:
        raise InputError(f"There are {first.size:,} hypotheses but {len(labels):,} labels.")

    def chunks() -> Iterator[Chunk]:
        if labels is None or first.size <= _GROUPED_ROWS:
            yield Chunk(0, columns, first.references, labels, cuts=first.cuts)
            return
        for start in range(0, first.size, _GROUPED_ROWS):
            span = range(start, min(start + _GROUPED_ROWS, first.size))
            ours, theirs = (
                [take(one, span) for one in side] for side in (columns, first.references)
            )
            yield Chunk(start, ours, theirs, labels[start : span.stop], ids=span)

    return Source(Names(list(systems)), chunks, is_in_memory=True)


def held(source: Source) -> tuple[Source, Chunk]:
    """Read all of a source into one chunk, for a job that needs the text again."""
    text = whole(list(source.chunks()))
    return Source(source.names, lambda: iter([text]), is_in_memory=True), text


def about_system(error: InputError, name: str, systems: int) -> InputError:
    return InputError(f"With the system {name!r}: {error}") if systems > 1 else error


def whole(chunks: Sequence[Chunk]) -> Chunk:
    """All of the input at once, for the jobs that cannot stream."""

    def columns(sides: Iterator[list[Column]]) -> list[Column]:
        return list(map(joined, zip(*sides, strict=True)))

    def items(runs: Iterator[Sequence[Any] | None]) -> tuple[Any, ...] | None:
        return cells(joined([tuple(run or ()) for run in runs])) or None

    return Chunk(
        0,
        columns(chunk.systems for chunk in chunks),
        columns(chunk.references for chunk in chunks),
        items(chunk.labels for chunk in chunks),
        items(chunk.sources for chunk in chunks),
        items(chunk.ids for chunk in chunks),
    )
