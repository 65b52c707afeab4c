"""Where two files of unequal length fall out of step, judged by the lengths of their segments."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from parbleu.readers.cells import Cells, as_list

_FULLY_LOGGED_ROWS = 50_000
_SAMPLE_ROWS = 24  # of each later batch, which places a slip to within a batch


class LengthLog:
    """Kept while reading, because a pipe cannot be read again once the counts disagree."""

    def __init__(self, streams: int) -> None:
        self._runs: list[range] = []
        self._lengths: list[list[int]] = [[] for _ in range(streams)]
        self._latest: Sequence[Cells] = ()  # not measured yet, since most inputs have one batch

    def add(self, start: int, columns: Sequence[Cells]) -> None:
        if start >= _FULLY_LOGGED_ROWS:
            columns = [cells[:_SAMPLE_ROWS] for cells in columns]
        self._runs.append(range(start, start + len(columns[0])))
        self._measure()
        self._latest = columns

    def _measure(self) -> None:
        for lengths, cells in zip(self._lengths, self._latest, strict=False):
            lengths += map(len, map(str, as_list(cells)))
        self._latest = ()

    def first_out_of_step(self, short: int, long: int, missing: int) -> int | None:
        """The first row that matches a later row of the long stream better than its own."""
        self._measure()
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
