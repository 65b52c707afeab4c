"""Where two files of unequal length fall out of step, judged by the lengths of their segments."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from parbleu.readers.cells import Cells

_FULLY_LOGGED_ROWS = 50_000
_SAMPLE_ROWS, _SAMPLE_STEP = 24, 2000  # after those, which places a slip to within a step


class LengthLog:
    """Kept while reading, because a pipe cannot be read again once the counts disagree."""

    def __init__(self, streams: int) -> None:
        self._runs: list[range] = []
        self._lengths: list[list[int]] = [[] for _ in range(streams)]

    def add(self, start: int, columns: Sequence[Cells]) -> None:
        rows = len(columns[0])
        step, size = (rows, rows) if start < _FULLY_LOGGED_ROWS else (_SAMPLE_STEP, _SAMPLE_ROWS)
        for at in range(0, rows, step):
            self._runs.append(range(start + at, start + min(at + size, rows)))
            for lengths, cells in zip(self._lengths, columns, strict=True):
                some = cells[at : at + size]
                lengths += map(_size, some) if isinstance(some, list) else some.sizes()

    def first_out_of_step(self, short: int, long: int, missing: int) -> int | None:
        """The first row that matches a later row of the long stream better than its own."""
        ours, theirs = self._lengths[short], self._lengths[long]
        scale = (sum(theirs) + 1) / (sum(ours) + 1)
        shift = missing if missing < _SAMPLE_ROWS // 2 else 1

        def gap(own: int, other: int) -> float:
            return abs(own * scale - other) / (own * scale + other + 1)

        # Where neither pairing fits, as between two slips, the weight makes the sum fall.
        # So it peaks at the first slip.
        gains = (
            gap(own, later) - 1.25 * gap(own, opposite)
            for own, opposite, later in zip(ours, theirs, theirs[shift:], strict=False)
        )
        totals = list(accumulate(gains, initial=0.0))
        best = totals.index(max(totals))
        if best == len(totals) - 1:
            return None
        return [row for run in self._runs for row in run][best]


def _size(cell: object) -> int:
    return len(str(cell).encode(errors="replace"))
