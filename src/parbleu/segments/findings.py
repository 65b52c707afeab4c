"""What the checks on text found. Findings add, so no split of the input changes a notice."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from operator import eq
from typing import Any, NamedTuple

from parbleu.core.batch import as_sequence, references_in
from parbleu.segments.columns import cells, take
from parbleu.segments.rows import Rows

HYPOTHESES, REFERENCES = -2, -1  # a side; from 0 up, a side is one column of references
_SAMPLE_ROWS = 100


class Found(NamedTuple):
    """How many rows have something, and the first of them."""

    rows: int
    position: int
    name: Any  # what that row is called, if not by its position
    text: str
    sample: tuple[tuple[Any, ...], ...] = ()  # the first rows: a position, and then their cells


Findings = dict[tuple[str, int], Found]  # by cause and side


def found_in(rows: Rows, side: int, positions: Sequence[int], sampled: bool = False) -> Found:
    first = positions[0]
    if side == HYPOTHESES:
        segments = [rows.hypotheses[first]]
    else:
        columns = rows.references if side == REFERENCES else [rows.references[side]]
        segments = [one for column in columns for one in references_in(column[first], rows.is_text)]
    text = " ".join(
        one if isinstance(one, str) else " ".join(as_sequence(one) or ()) for one in segments
    )
    excerpt = text if len(text) <= 70 else f"{text[:35]}…{text[-30:]}"
    found = Found(
        len(positions), first, None if rows.numbers is None else rows.numbers[first], excerpt
    )
    if not sampled:
        return found
    some = positions[:_SAMPLE_ROWS]
    sides = [cells(take(column, some)) for column in (rows.hypotheses, *rows.references)]
    return found._replace(sample=tuple(zip([row - first for row in some], *sides, strict=True)))


def copies_in(rows: Rows, sources: Sequence[str] | None) -> Findings:
    """Hypotheses that are their source, where no reference is."""
    if sources is None or not rows.is_text:
        return {}
    same = compress(range(rows.size), map(eq, cells(rows.hypotheses), sources))
    copies = [row for row in same if sources[row] and sources[row] not in rows.references_of(row)]
    return {("copy", HYPOTHESES): found_in(rows, HYPOTHESES, copies)} if copies else {}


def added(earlier: Findings, later: Findings, offset: int = 0) -> Findings:
    """`offset` is where the rows of `later` start."""
    total = dict(earlier)
    for key, found in later.items():
        found = found._replace(position=found.position + offset)
        if key in total:
            first, second = sorted([total[key], found], key=lambda one: one.position)
            found = first._replace(rows=first.rows + second.rows, sample=_sampled(first, second))
        total[key] = found
    return total


def _sampled(first: Found, second: Found) -> tuple[tuple[Any, ...], ...]:
    """A sample's positions count from its finding's own, so an offset leaves them as they are."""
    gap = second.position - first.position
    if len(first.sample) == _SAMPLE_ROWS and first.sample[-1][0] < gap:
        return first.sample
    moved = [(position + gap, *row) for position, *row in second.sample]
    return tuple(sorted([*first.sample, *moved], key=lambda row: row[0])[:_SAMPLE_ROWS])
