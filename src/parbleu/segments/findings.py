"""What the checks on text found. Findings add, so no split of the input changes a notice."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from operator import eq
from typing import Any, NamedTuple

from parbleu.core.containers import as_sequence, references_in
from parbleu.core.packed import Packed
from parbleu.segments.columns import Column, cells, take
from parbleu.segments.rows import Rows

HYPOTHESES, REFERENCES = -2, -1  # a side; from 0 up, a side is one column of references
_SAMPLE_ROWS = 100


class Found(NamedTuple):
    """How many rows have something, and the first of them."""

    rows: int
    position: int
    name: Any  # what that row is called, if not by its position
    text: str
    sample: Sequence[tuple[Any, ...]] = ()  # the first rows: a position, and then their cells


class _Sample(Sequence[Any]):
    """Decoded when it is first read, since only the samples of a file's first chunks are kept."""

    def __init__(self, columns: list[Column], positions: Sequence[int]) -> None:
        self._columns, self._positions = columns, positions

    @cached_property
    def rows(self) -> tuple[tuple[Any, ...], ...]:
        positions, columns, self._columns = self._positions, self._columns, []
        sides = [cells(take(column, positions)) for column in columns]
        return tuple(zip([row - positions[0] for row in positions], *sides, strict=True))

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, index: Any) -> Any:
        return self.rows[index]

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self.rows,)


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
    columns = [rows.hypotheses, *rows.references]
    sample = _Sample(columns, positions[:_SAMPLE_ROWS])
    can_wait = all(isinstance(column, Packed) for column in columns)  # a caller's may change
    return found._replace(sample=sample if can_wait else sample.rows)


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


def _sampled(first: Found, second: Found) -> Sequence[tuple[Any, ...]]:
    """A sample's positions count from its finding's own, so an offset leaves them as they are."""
    gap = second.position - first.position
    if len(first.sample) == _SAMPLE_ROWS and first.sample[-1][0] < gap:
        return first.sample
    moved = [(position + gap, *row) for position, *row in second.sample]
    return tuple(sorted([*first.sample, *moved], key=lambda row: row[0])[:_SAMPLE_ROWS])
