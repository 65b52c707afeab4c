"""The units that are resampled and swapped whole, since segments of one document are alike.

`benchmarks/calibration.py` measures the rules and constants here.
"""

from __future__ import annotations

import math
from typing import NamedTuple
from zlib import crc32

import numpy as np

from parbleu.analysis.evidence import Evidence, Measured, Positions
from parbleu.analysis.resampling import Counts
from parbleu.errors import InputError

BLOCKS = 20  # more of them cut too many documents in two, and fewer lose too much power
_INDEPENDENT_SHARE = 0.7  # of blocks, since neighbours share a document and often a domain
_LEAST_EFFECTIVE = 2.5  # below this, Student's t grows faster than the errors do
_NEARBY = 6  # blocks apart. Further ones also differ where one domain merely follows another
_SORTED = 0.75  # Kendall's tau of nearby blocks. Test sets in their own order reach about 0.3


class Units(NamedTuple):
    """One set's rows, or those with scores, divided up."""

    kind: str
    size: int
    effective: float = math.inf  # their worth in equal, independent units; inf for no correction
    stream: tuple[int, ...] = ()  # picks the stream of random numbers
    rows: Positions | None = None  # ordered by unit; None for every row in its own order
    starts: Positions | None = None  # where each unit starts in `rows`; None if each is one row

    @property
    def family(self) -> tuple[object, ...]:
        """Sets of one family are taken to translate the same text, and get the same draws."""
        return self.size, self.stream

    def sums(self, counts: Counts) -> Counts:
        """A row for each unit."""
        if self.rows is not None:
            counts = counts[self.rows]
        if self.starts is None:
            return counts
        # Column by column, so that a copy in 64 bits is never made of all the counts.
        return np.stack([np.add.reduceat(one, self.starts, dtype=np.int64) for one in counts.T], 1)


def kind_for(evidence: Evidence, asked: str | None) -> str:
    if asked == "document" and evidence.documents is None:
        raise InputError(
            "To resample documents, give each segment's document with documents= (--documents)."
        )
    if asked is not None:
        return asked
    if len(evidence.document_ids) > 1:
        return "document"
    if evidence.size == 1 or any(map(_is_sorted, evidence.metrics.values())):
        return "segment"
    return "block"


def units_of(evidence: Evidence, kind: str, kept: Positions | None) -> Units:
    size = evidence.size if kept is None else len(kept)
    if kind == "segment":
        return Units(kind, size, rows=kept)
    if kind == "block" or evidence.documents is None:
        count = size if size < 2 * BLOCKS else max(BLOCKS, math.isqrt(size) // 2)
        effective = count if count == size else _INDEPENDENT_SHARE * count
        starts = np.arange(count) * size // count
        return Units(kind, count, effective, (2, evidence.size), kept, starts)
    rows = np.arange(size) if kept is None else kept
    documents = evidence.documents[rows]
    lengths = np.unique(documents, return_counts=True)[1]
    effective = size**2 / float(np.square(lengths, dtype=float).sum())  # Kish's
    return Units(
        kind,
        len(lengths),
        min(max(effective, _LEAST_EFFECTIVE), len(lengths)),
        (3, crc32(ascii(list(evidence.document_ids)).encode())),
        rows[np.argsort(documents, kind="stable")],
        lengths.cumsum() - lengths,
    )


def _is_sorted(measured: Measured) -> bool:
    """Whether a score, or a count such as length, rises or falls from block to block throughout."""
    if measured.segments < 2 * BLOCKS:
        return False
    starts = np.arange(BLOCKS) * measured.segments // BLOCKS
    blocks = Units("block", BLOCKS, rows=measured.kept, starts=starts)
    lengths = np.diff(starts, append=measured.segments)[:, None]
    earlier, later = np.nonzero(np.triu(np.tri(BLOCKS, k=_NEARBY), 1))
    for entry in measured.entries.values():
        sums = blocks.sums(entry.counts).astype(np.int64)
        keys = np.column_stack([sums / lengths, measured.score_rows(sums)])
        if abs(np.sign(keys[later] - keys[earlier]).mean(axis=0)).max() >= _SORTED:
            return True
    return False
