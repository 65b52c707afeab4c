"""Is any system significantly worse than the baseline? A check that must be able to fail."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from parbleu.analysis.comparison import Comparison, Pair
from parbleu.analysis.plan import ALPHA
from parbleu.errors import InputError
from parbleu.scoring.groups import MEAN


class Regression(NamedTuple):
    group: Any  # None if there are no sets
    metric: str
    pair: Pair
    extra_decimals: int  # as the tables show for this metric


def regressions(comparison: Comparison) -> list[Regression]:
    """Each case of a system that is significantly worse than the baseline, under any metric.

    With sets, it may be worse in the mean, or in one set after correcting for their number.
    It is an error to find none where none could have been found.
    """
    if comparison.plan.baseline is None:
        raise InputError("To find a worse system, name a baseline and at least one other system.")
    found = list(_worse(comparison))
    if not found:
        _expect_power(comparison)
    return found


def _worse(comparison: Comparison) -> Iterator[Regression]:
    sets = len(comparison.groups) - 1
    for group, part in (comparison.groups or {None: comparison}).items():
        alpha = ALPHA if group == MEAN or sets < 1 else ALPHA / sets
        for label, one in part.metrics.items():
            sign = 1 if one.metric.higher_is_better else -1
            for pair in one.pairs:
                if pair.p <= alpha and sign * pair.difference < 0:
                    yield Regression(group, label, pair, one.extra_decimals)


def _expect_power(comparison: Comparison) -> None:
    baseline, judged = comparison.plan.baseline, comparison.groups.get(MEAN, comparison)
    parts = [comparison, *comparison.groups.values()]
    for label in dict.fromkeys(label for part in parts for label in part.metrics):
        one = judged.metrics.get(label)
        for name in comparison.systems:
            if one is None or name not in one.systems:
                where = " on every set" if comparison.groups else ""
                raise InputError(
                    f"The check against {baseline} cannot be made: {name} needs {label}{where}."
                )
        if one and not one.can_tell:
            raise InputError(
                f"The check against {baseline} could not fail in {label}, so it has not passed. "
                f"{one.caveat()} Use more of them, or compare fewer systems."
            )
