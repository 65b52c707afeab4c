"""How well systems produce rare and common words, as in compare-mt (Neubig et al. 2019)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parbleu.analysis.differences import Integers, clipped_matches
from parbleu.core.cuts import Cut
from parbleu.counting.ngrams import Numbers, Scores

# Where each band of frequency starts. A word that no reference has is in none.
FREQUENCY_BANDS = (1, 2, 3, 4, 5, 10, 100, 1000)


class WordAccuracy(NamedTuple):
    """Numbers of tokens, with a column for each band. The first two have a row for each system."""

    matched: Integers
    produced: Integers
    expected: Integers  # in the references

    @property
    def f_measure(self) -> Scores:
        """The harmonic mean of precision and recall, from 0 to 100."""
        scores: Scores = 200 * self.matched / np.maximum(self.produced + self.expected, 1)
        return scores


def word_accuracy(systems: Sequence[Sequence[Cut]], references: Sequence[Cut]) -> WordAccuracy:
    """By each word's frequency in the references, of which each segment has one."""
    found = clipped_matches(systems, [[cut] for cut in references], 1)
    frequencies = np.bincount(found.reference_tokens, minlength=found.tokens.max(initial=0) + 1)
    band_of = np.searchsorted(FREQUENCY_BANDS, frequencies, side="right")

    def by_band(tokens: Numbers) -> Integers:
        return np.bincount(band_of[tokens], minlength=len(FREQUENCY_BANDS) + 1)[1:]

    ends = np.cumsum([sum(map(len, cuts)) for cuts in systems])[:-1]
    tokens, orders = np.split(found.tokens, ends), np.split(found.orders, ends)
    return WordAccuracy(
        np.array([by_band(own[it > 0]) for own, it in zip(tokens, orders, strict=True)]),
        np.array(list(map(by_band, tokens))),
        by_band(found.reference_tokens),
    )
