"""From resampled scores to intervals, with what few units and training runs add to them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from parbleu.analysis.resampling import interval
from parbleu.counting.ngrams import Scores

_Z = 1.959963984540054  # 95% of a normal distribution lies within this
_NORMAL = 2000  # degrees of freedom past which Student's t is as good as normal


class RunSpread(NamedTuple):
    """How one system's training runs differ."""

    runs: int
    variance: float  # of their scores
    from_test_set: float  # the part of that which the choice of test units explains


class Estimate(NamedTuple):
    """A score, or a difference of two."""

    value: float
    parts: Scores  # a row of resamples for each family of sets. The rows add up to the whole's
    effective: Scores  # each family's number of units
    between_runs: Sequence[tuple[RunSpread, float]] = ()  # each with its weight in the variance

    def interval(self) -> tuple[float, float]:
        """The bootstrap's middle 95%, stretched as Student's t stretches a normal interval."""
        low, high = interval(self.parts.sum(axis=0))
        if not self.between_runs and np.isinf(self.effective).all():
            return low, high
        variance, freedom = self._variance()
        reach = t_bound(round(freedom, 1)) * math.sqrt(variance)
        if self.between_runs:
            return self.value - reach, self.value + reach
        plain = _Z * math.sqrt(self.parts.var(axis=1).sum())
        stretch = reach / plain if plain else 1
        return self.value + (low - self.value) * stretch, self.value + (high - self.value) * stretch

    def p_value(self) -> float:
        """Of a t-test against 0."""
        variance, freedom = self._variance()
        return t_tails(abs(self.value) / math.sqrt(variance), freedom) if variance else 0

    def _variance(self) -> tuple[float, float]:
        """The variance, and its degrees of freedom by Satterthwaite's rule.

        Runs and test units are crossed, so the way that runs differ from unit to unit shows both
        in the spread of the runs and in the bootstrap. It is counted once.
        """
        of_sets = self.parts.var(axis=1) * unbiased(self.effective)
        of_runs = [one.variance * weight for one, weight in self.between_runs]
        shared = sum(one.from_test_set * weight for one, weight in self.between_runs)
        if twice := min(shared, sum(of_runs)):  # so that runs never narrow an interval
            of_sets *= 1 - twice / max(of_sets.sum(), twice)
        variances = np.append(of_sets, of_runs)
        sizes = np.append(self.effective, [one.runs for one, _ in self.between_runs])
        total = float(variances.sum())
        doubt = float(((variances / (total or 1)) ** 2 / np.maximum(sizes - 1, 1)).sum())
        return total, 1 / max(doubt, 1 / _NORMAL)


def unbiased(effective: Scores) -> Scores:
    """The bootstrap's variance of n units is too small by the factor (n - 1) / n."""
    return 1 + 1 / np.maximum(effective - 1, 1)


def run_spread(scores: Scores, parts: Scores, effective: Scores) -> RunSpread:
    """`parts` has the axes family, run and resample."""
    shifts = parts - parts.mean(axis=2, keepdims=True)
    from_test_set = shifts.var(axis=1, ddof=1).mean(axis=1) @ unbiased(effective)
    return RunSpread(len(scores), float(scores.var(ddof=1)), float(from_test_set))


def t_tails(t: float, freedom: float) -> float:
    """The chance that Student's t is further than this from 0."""
    return _cosine_power(math.atan(t / math.sqrt(freedom)), freedom) / _cosine_power(0, freedom)


@lru_cache(4096)
def t_bound(freedom: float) -> float:
    """95% of Student's t lies within this. Newton's steps rise to it, since the tail is convex."""
    angle, whole = math.atan(_Z / math.sqrt(freedom)), _cosine_power(0, freedom)
    for _ in range(6):
        angle += (_cosine_power(angle, freedom) - 0.05 * whole) / math.cos(angle) ** (freedom - 1)
    return math.tan(angle) * math.sqrt(freedom)


def _cosine_power(start: float, freedom: float) -> float:
    """The area of t's tail, unscaled. In the angle atan(t / √freedom) it is a cosine's power."""
    nodes, weights = _quadrature()
    span = math.pi / 2 - start
    return span * float(weights @ np.sin(span * nodes) ** (freedom - 1))


@cache
def _quadrature() -> tuple[Scores, Scores]:
    """The tanh-sinh rule on 0 to 1, which crowds its nodes where this integrand is steep."""
    steps = np.linspace(-3, 3, 193)
    inner = np.pi / 2 * np.sinh(steps)
    return 1 / (1 + np.exp(-2 * inner)), np.cosh(steps) / np.cosh(inner) ** 2 * np.pi / 128
