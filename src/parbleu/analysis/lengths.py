"""Segments in bands: by their length, and by how far it is from the reference's."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from parbleu.analysis.differences import Integers
from parbleu.core.cuts import Cut
from parbleu.counting.ngrams import lengths_of

# Where each band but the first starts. They are compare-mt's (Neubig et al. 2019).
DIFFERENCE_BANDS = (-20, -10, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 11, 21)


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


def length_differences(systems: Sequence[Sequence[Cut]], references: Sequence[Cut]) -> Integers:
    """For each system, how many hypotheses are in each band of tokens more than the reference."""
    differences = np.array(list(map(lengths_of, systems))) - lengths_of(references)
    bands = np.searchsorted(DIFFERENCE_BANDS, differences, side="right")
    return np.array([np.bincount(row, minlength=len(DIFFERENCE_BANDS) + 1) for row in bands])
