"""What the checks on text found. Findings add, so no split of the input changes a notice."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from parbleu.segments.rows import Rows

HYPOTHESES, REFERENCES = -2, -1  # a side; from 0 up, a side is one column of references


class Found(NamedTuple):
    """How many rows have something, and the first of them."""

    rows: int
    position: int
    name: Any  # what that row is called, if not by its position
    text: str


Findings = dict[tuple[str, int], Found]  # by cause and side


def found_in(rows: Rows, side: int, positions: Sequence[int]) -> Found:
    first = positions[0]
    if side == HYPOTHESES:
        text = rows.hypotheses[first]
    else:
        shown = rows if side == REFERENCES else rows.holding((), [rows.references[side]], True)
        text = " ".join(shown.references_of(first))
    excerpt = text if len(text) <= 70 else f"{text[:35]}…{text[-30:]}"
    return Found(
        len(positions), first, None if rows.numbers is None else rows.numbers[first], excerpt
    )


def added(earlier: Findings, later: Findings, offset: int = 0) -> Findings:
    """`offset` is where the rows of `later` start."""
    total = dict(earlier)
    for key, found in later.items():
        found = found._replace(position=found.position + offset)
        if key in total:
            first = min(total[key], found, key=lambda one: one.position)
            found = first._replace(rows=total[key].rows + found.rows)
        total[key] = found
    return total
