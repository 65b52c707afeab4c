"""Rows that are out of step with their references, as after a dropped line."""

from collections.abc import Iterator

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
    nearby = range(max(read.start - REACH, 0), min(read.stop + REACH, rows.size))
    ours = {row: character_ngrams(rows.hypotheses[row], 4) for row in read}
    theirs = {row: character_ngrams(" ".join(rows.references_of(row)), 4) for row in nearby}

    by_offset: dict[int, list[int]] = {}
    for row in read:
        shared = {
            offset: len(ours[row].intersection(theirs.get(row + offset, ())))
            for offset in range(-REACH, REACH + 1)
        }
        best, second = sorted(shared, key=shared.__getitem__, reverse=True)[:2]
        if best and shared[best] > max(2 * shared[0], 1.3 * shared[second]) + 1:
            by_offset.setdefault(best, []).append(row)
    shifted = max(by_offset.values(), key=len, default=[])
    if len(shifted) < _ROWS_AS_PROOF:
        return None
    return next((row for row in shifted if row + 1 in shifted), shifted[0])  # one alone is chance
