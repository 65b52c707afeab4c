"""Other metrics' scores, a number for each segment, as counts that add like any metric's."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from parbleu.analysis.resampling import Counts, Sums
from parbleu.counting.ngrams import Scores
from parbleu.errors import InputError

_BITS = 32  # of the largest score, in resamples
_LARGEST = 1e100
# Words in the name of a metric that counts errors.
_ERRORS = {
    *("metricx", "mqm", "ter", "hter", "wer", "cer", "edits", "distance"),
    *("error", "errors", "penalty", "loss", "nll", "perplexity", "ppl"),
}


class FixedPoint(NamedTuple):
    """Scores as whole multiples of `step`. A row's counts are that multiple, and 1."""

    step: float

    @classmethod
    def holding(cls, columns: Mapping[str, Scores], rows: Any) -> FixedPoint:
        largest = max(float(abs(values[rows]).max()) for values in columns.values())
        return cls(math.ldexp(1, max(math.frexp(largest)[1], -900) - _BITS))

    def counts(self, values: Scores, is_kept: Any) -> Counts:
        multiples = np.rint(np.where(is_kept, values, 0) / self.step)
        return np.column_stack([multiples, is_kept]).astype(np.int64)

    def score_rows(self, sums: Sums) -> Scores:
        means: Scores = sums[:, 0] * self.step / np.maximum(sums[:, 1], 1)
        return means


class GivenMetric(NamedTuple):
    """Stands where a metric would, for scores that were computed elsewhere."""

    name: str
    higher_is_better: bool
    point: FixedPoint = FixedPoint(1)
    range: tuple[float, float] = (-math.inf, math.inf)

    @classmethod
    def named(cls, spec: str, is_negative: bool = False) -> GivenMetric:
        """From NAME, NAME:lower or NAME:higher.

        A bare name such as mqm means that lower is better, unless the scores are negative: WMT
        publishes errors negated.
        """
        name, _, better = spec.rpartition(":")
        if name and better.lower() in ("lower", "higher"):
            return cls(name, better.lower() == "higher")
        words = re.findall(r"[a-z]+", spec.lower())
        counts_errors = not _ERRORS.isdisjoint(words) and "comet" not in spec.lower()
        return cls(spec, is_negative or not counts_errors)


def as_numbers(metric: str, system: str, values: Any) -> Scores:
    """With NaN for None."""
    about = f"The {metric} scores for {system!r}"
    try:
        numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{about} must be numbers, or None where missing: {error}.") from None
    if numbers.ndim != 1:
        raise InputError(f"{about} must be one number for each segment.")
    if (is_huge := abs(numbers) > _LARGEST).any():
        raise InputError(
            f"{about} include {numbers[is_huge][0]}, which has no use in a mean. "
            "Write None where a score is missing."
        )
    return numbers
