"""Where systems differ: which n-grams match, and which segments matter most."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parbleu.core.cuts import Cut
from parbleu.counting.ngrams import NumberedText, Numbers, Scores, number_pairs

Integers = NDArray[np.integer[Any]]


class ClippedMatches(NamedTuple):
    """Tokens lie end to end, system after system. Equal tokens have equal numbers."""

    tokens: Numbers
    orders: Integers  # for each token: bit n - 1 is set if a match of n tokens starts there
    reference_tokens: Numbers


def clipped_matches(
    systems: Sequence[Sequence[Cut]], references: Sequence[Sequence[Cut]], order: int
) -> ClippedMatches:
    """BLEU's clipped matches: of an n-gram's uses, the first k, if one reference has k."""
    hypotheses = [cut for system in systems for cut in system]
    cuts = hypotheses + [cut for row in references for cut in row]
    rows = np.arange(len(references), dtype=np.uint32)
    row_of = np.append(np.tile(rows, len(systems)), rows.repeat(list(map(len, references))))
    text = NumberedText(cuts, threads=1)
    lengths = text.lengths
    tokens_left = lengths.cumsum().repeat(lengths) - np.arange(lengths.sum())
    orders = np.zeros(lengths[: len(hypotheses)].sum(), np.uint8)

    for n, ngrams in enumerate(text.ngrams(order)):
        if n == 0:
            tokens = ngrams.grams
        items = number_pairs(row_of[ngrams.owners], ngrams.items)
        in_reference = ngrams.owners >= len(hypotheses)
        is_held = np.bincount(items[in_reference], minlength=len(items) + 1) > 0
        orders[np.flatnonzero(tokens_left > n)[is_held[items] & ~in_reference]] |= 1 << n
    return ClippedMatches(tokens[: len(orders)], orders, tokens[len(orders) :])


def most_telling_first(gains: Scores, lengths: Integers) -> Integers:
    """Segments by how far apart the systems are, times their length; alone, by how badly it does.

    `gains` has a row of sentence scores for each system, signed so that higher is better. Segments
    whose scores are NaN come last.
    """
    best = gains.max(axis=0) if len(gains) > 1 else np.nanmax(gains)
    return np.argsort((gains.min(axis=0) - best) * lengths, kind="stable")
