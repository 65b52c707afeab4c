"""Where systems differ: which tokens and n-grams match, and which segments matter most."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parbleu.core.cuts import Cut
from parbleu.counting.ngrams import lengths_of, number_ngrams, number_pairs

Integers = NDArray[np.integer[Any]]


class MatchedNgrams(NamedTuple):
    """The n-grams of one order that some system got right, an entry each."""

    counts: Integers  # clipped matches, with a row for each system
    hypotheses: Integers  # one that has it, numbered through system after system
    starts: Integers  # and where, in that hypothesis's tokens

    def leads(self, system: int, other: int, most: int) -> list[int]:
        """The entries that `system` matches more often than `other`, the most lopsided first."""
        ahead = np.flatnonzero(self.counts[system] > self.counts[other])
        ours, theirs = self.counts[system, ahead], self.counts[other, ahead]
        # By the plain difference, every list would begin with "the" and a comma.
        lopsidedness = (ours - theirs) / np.sqrt(ours + theirs)
        best: list[int] = ahead[np.argsort(-lopsidedness, kind="stable")[:most]].tolist()
        return best


class ClippedMatches(NamedTuple):
    longest: Integers  # for each token of each hypothesis: the longest match it is in, or 0
    ngrams: list[MatchedNgrams]  # for each order


def clipped_matches(
    systems: Sequence[Sequence[Cut]], references: Sequence[Sequence[Cut]], order: int
) -> ClippedMatches:
    """BLEU's clipped matches: of an n-gram's uses, the first k, if one reference has k."""
    size = len(references)
    hypotheses = [cut for system in systems for cut in system]
    cuts = hypotheses + [cut for row in references for cut in row]
    rows = np.arange(size, dtype=np.uint32)
    row_of = np.append(np.tile(rows, len(systems)), rows.repeat(list(map(len, references))))
    lengths = lengths_of(cuts)
    ends = lengths.cumsum()
    tokens_left = ends.repeat(lengths) - np.arange(lengths.sum())
    longest = np.zeros(lengths[: len(hypotheses)].sum(), np.uint8)

    tables = []
    for n, ngrams in enumerate(number_ngrams(cuts, order), 1):
        items = number_pairs(row_of[ngrams.owners], ngrams.items)
        in_reference = ngrams.owners >= len(hypotheses)
        is_held = np.bincount(items[in_reference], minlength=len(items) + 1) > 0
        is_matched = is_held[items] & ~in_reference
        positions = np.flatnonzero(tokens_left >= n)[is_matched]
        for offset in range(n):
            longest[positions + offset] = n

        owners = ngrams.owners[is_matched].astype(np.int64)
        _, firsts, entries = np.unique(
            ngrams.grams[is_matched], return_index=True, return_inverse=True
        )
        shape = (len(systems), len(firsts))
        counts = np.bincount(owners // size * shape[1] + entries, minlength=shape[0] * shape[1])
        starts = positions[firsts] - (ends - lengths)[owners[firsts]]
        tables.append(MatchedNgrams(counts.reshape(shape), owners[firsts], starts))
    return ClippedMatches(longest, tables)


def most_telling_first(gains: NDArray[np.float64], lengths: Integers) -> Integers:
    """Segments by how far apart the systems are, times their length; alone, by how badly it does.

    `gains` has a row of sentence scores for each system, signed so that higher is better.
    """
    best = gains.max(axis=0) if len(gains) > 1 else gains.max()
    return np.argsort((gains.min(axis=0) - best) * lengths, kind="stable")


def length_bands(lengths: Integers, most: int) -> dict[str, Integers]:
    """Segments in bands of length, as equal in number as ties allow, each named by its range."""
    tops = np.unique(np.quantile(lengths, np.arange(1, most + 1) / most, method="lower"))
    band_of = np.searchsorted(tops, lengths)
    bands: dict[str, Integers] = {}
    for band, top in enumerate(tops):
        rows = np.flatnonzero(band_of == band)
        bottom = lengths[rows].min()
        bands[f"{bottom}–{top}" if bottom < top else str(top)] = rows
    return bands
