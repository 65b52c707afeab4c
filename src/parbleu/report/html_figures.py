"""The numbers behind the report's rankings and tests, rounded as the command prints them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parbleu.analysis.caveats import ENOUGH_RUNS
from parbleu.analysis.comparison import MetricComparison, Pair
from parbleu.analysis.given import GivenMetric
from parbleu.report.comparison import shown_p

DECIMALS = 2
_SCORES = ("score", "low", "high", "half_width")


def ranking_of(label: str, found: MetricComparison, baseline: str | None) -> dict[str, Any]:
    """The systems under one metric, best first, and what the notes need to know of the method."""
    decimals = DECIMALS + found.extra_decimals
    leads = {pair.system: _lead(pair, found) for pair in found.pairs if pair.other == baseline}
    best = found.systems[found.ranking[0]].score
    systems = [
        {
            "name": name,
            **{field: round(getattr(one, field), decimals) for field in _SCORES},
            "sd": None if one.sd is None else round(one.sd, decimals),
            "runs": [[run, round(score, decimals)] for run, score in one.runs.items()],
            "cluster": one.rank,
            "rank": one.rank_range,
            "lead": leads.get(name),
            "is_best": len(found.systems) > 1 and one.score == best,
        }
        for name in found.ranking
        for one in [found.systems[name]]
    ]
    is_single = found.unit == "block" and found.units == found.segments
    return {
        "metric": label,
        "sign": sign_of(found),
        "is_given": isinstance(found.metric, GivenMetric),
        "decimals": decimals,
        "systems": systems,
        "ticks": _ticks(found),
        "segments": found.segments,
        "unit": "segment" if is_single else found.unit,
        "units": found.units,
        "pairs": len(found.pairs),
        "caveat": _caveat(found),
        "few_runs": _with_few_runs(found),
        "signature": found.signature,
    }


def pairs_of(found: MetricComparison) -> list[dict[str, Any]]:
    decimals = DECIMALS + found.extra_decimals
    return [
        {
            "system": pair.system,
            "other": pair.other,
            **{it: round(getattr(pair, it), decimals) for it in ("difference", "low", "high")},
            "p": shown_p(pair.p),
            "lead": _lead(pair, found),
        }
        for pair in found.pairs
    ]


def sign_of(found: MetricComparison) -> int:
    return 1 if found.metric.higher_is_better else -1


def is_scored(found: MetricComparison) -> NDArray[np.bool_]:
    """Whether each row has a score. Given scores may be missing: their last count is then 0."""
    counts = next(iter(found.counts.values()))
    is_given = isinstance(found.metric, GivenMetric)
    return counts[:, -1] > 0 if is_given else np.ones(len(counts), bool)


def _lead(pair: Pair, found: MetricComparison) -> int:
    """1 if its system is significantly better, -1 if worse, and otherwise 0."""
    return pair.significant * (1 if sign_of(found) * pair.difference > 0 else -1)


def _caveat(found: MetricComparison) -> str | None:
    if found.pairs and not found.can_tell:
        return "units" if found.lacks_units else "trials"
    return "narrow" if found.caveat() else None


def _with_few_runs(found: MetricComparison) -> list[str]:
    runs = {name: len(one.runs) for name, one in found.systems.items()}
    return [name for name in runs if runs[name] < ENOUGH_RUNS] if any(runs.values()) else []


def _ticks(found: MetricComparison) -> list[float]:
    """About eight round numbers for the ranking's axis, which spans every interval and run."""
    ends = [
        end
        for one in found.systems.values()
        for end in (one.low, one.score, one.high, *one.runs.values())
    ]
    rough = max(max(ends) - min(ends), 0.5 / 10**found.extra_decimals) / 8
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= rough)
    first, last = math.floor(min(ends) / step), math.ceil(max(ends) / step)
    if first == last:
        first, last = (first - 1, last) if first else (0, 1)
    return [round(step * i, 6) for i in range(first, last + 1)]
