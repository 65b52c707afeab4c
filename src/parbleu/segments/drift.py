"""Rows that are out of step with their references, as after a dropped line."""

from collections.abc import Iterator
from functools import cache

from parbleu.core.drift import REACH
from parbleu.segments.layouts import character_ngrams
from parbleu.segments.rows import Rows

_ROWS_BEFORE, _ROWS_AFTER = 16, 40  # how many are compared, around the start of a stretch
_ROWS_AS_PROOF = 7
_FALSE_ALARMS = 3  # after that many, the outputs are just unlike their references
_LONGEST_GAP = 48


def out_of_step(rows: Rows, marks: bytes) -> list[int]:
    """Of the rows that the core marked for their lengths, those whose text bears that out."""
    found: list[range] = []
    false_alarms = 0
    for stretch in sorted(_stretches(marks), key=len, reverse=True):
        first = _first_shifted(rows, stretch)
        if first is not None:
            found.append(range(first, stretch.stop))
        elif (false_alarms := false_alarms + 1) == _FALSE_ALARMS:
            break
    return sorted(row for stretch in found for row in stretch)


def _stretches(marks: bytes) -> Iterator[range]:
    start = marks.find(1)
    while start >= 0:
        gap = marks.find(bytes(_LONGEST_GAP), start)
        stop = marks.rfind(1, start, len(marks) if gap < 0 else gap) + 1
        yield range(start, stop)
        start = marks.find(1, stop)


def _first_shifted(rows: Rows, stretch: range) -> int | None:
    """Where hypotheses begin to share far more with a nearby reference than with their own."""
    read = range(max(stretch.start - _ROWS_BEFORE, 0), min(stretch.start + _ROWS_AFTER, rows.size))

    @cache
    def references(row: int) -> str:
        return " ".join(rows.references_of(row)) if 0 <= row < rows.size else ""

    theirs = cache(lambda row: character_ngrams(references(row), 4))
    doubtful = [row for row in read if not _plainly_fits(rows.hypotheses[row], references(row))]
    if len(doubtful) < _ROWS_AS_PROOF:
        return None
    by_offset: dict[int, list[int]] = {}
    for row in doubtful:
        ours = character_ngrams(rows.hypotheses[row], 4)
        shared = {offset: len(ours & theirs(row + offset)) for offset in range(-REACH, REACH + 1)}
        best, second = sorted(shared, key=shared.__getitem__, reverse=True)[:2]
        if best and shared[best] > max(2 * shared[0], 1.3 * shared[second]) + 1:
            by_offset.setdefault(best, []).append(row)
    shifted = max(by_offset.values(), key=len, default=[])
    if len(shifted) < _ROWS_AS_PROOF:
        return None
    return next((row for row in shifted if row + 1 in shifted), shifted[0])  # one alone is chance


def _plainly_fits(hypothesis: object, references: str) -> bool:
    """A quick look at a few pieces, which settles most rows of a false alarm."""
    text = hypothesis[:160] if isinstance(hypothesis, str) else ""
    pieces = [text[at : at + 5] for at in range(0, len(text) - 4, 5)]
    return 3 * sum(map(references[:300].__contains__, pieces)) > len(pieces)
