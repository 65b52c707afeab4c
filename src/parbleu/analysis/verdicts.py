"""From a contest's resamples and trials to intervals, corrected p-values and ranks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from parbleu.analysis.comparison import MetricComparison, Pair, SystemScore, best_first
from parbleu.analysis.contests import Contest, MeanContest
from parbleu.analysis.plan import OVER_RUNS, Plan, smallest_p
from parbleu.analysis.uncertainty import Estimate, RunSpread, run_spread
from parbleu.counting.ngrams import Scores
from parbleu.metrics.signature import Signature
from parbleu.scoring.groups import common_signature, macro_average


class _Estimates:
    """Each system's score over its runs, on one set or averaged over several."""

    def __init__(self, contest: Contest | MeanContest, sets: Sequence[Contest]) -> None:
        places = {name: place for place, name in enumerate(contest.scores)}
        units = {one.units.family: one.units for one in sets}
        by_family = dict.fromkeys(units, np.zeros(1))
        for one in sets:
            family = one.units.family
            by_family[family] = by_family[family] + one.resampled(list(places)) / len(sets)
        resampled = np.array(list(by_family.values()))
        self.units = sum(one.size for one in units.values())
        self._effective = np.array([one.effective for one in units.values()], float)
        self.scores: dict[str, float] = {}
        self.spreads: dict[str, RunSpread] = {}
        self._parts: dict[str, Scores] = {}
        for name, runs in contest.systems.items():
            scores = [contest.scores[run] for run in runs]
            parts = resampled[:, [places[run] for run in runs]]
            self.scores[name], self._parts[name] = macro_average(scores), parts.mean(axis=1)
            if len(runs) > 1:
                self.spreads[name] = run_spread(np.array(scores), parts, self._effective)

    def of(self, name: str) -> Estimate:
        return Estimate(self.scores[name], self._parts[name], self._effective, self._runs(name))

    def between(self, one: str, other: str) -> Estimate:
        runs = self._runs(one, other)
        if len(runs) == 1:  # a lone run is taken to vary as the other system's runs do
            runs = [(spread, weight + 1) for spread, weight in runs]
        parts = self._parts[one] - self._parts[other]
        return Estimate(self.scores[one] - self.scores[other], parts, self._effective, runs)

    def _runs(self, *names: str) -> list[tuple[RunSpread, float]]:
        return [(one, 1 / one.runs) for one in map(self.spreads.get, names) if one]


def verdict(contest: Contest | MeanContest, plan: Plan, level: str) -> MetricComparison:
    sets = [contest] if isinstance(contest, Contest) else contest.parts
    entries = contest.measured.entries if isinstance(contest, Contest) else {}
    metric, estimates = sets[0].measured.metric, _Estimates(contest, sets)
    ranking = best_first(metric, estimates.scores)
    pairs = _pairs(contest, sets, estimates, plan, ranking)
    is_ranked = plan.test is not None and plan.baseline is None
    ranks = shared_ranks(ranking, pairs) if is_ranked else {}
    ranges = rank_ranges(ranking, pairs) if is_ranked else {}
    systems = {}
    for name, runs in contest.systems.items():
        estimate, spread = estimates.of(name), estimates.spreads.get(name)
        systems[name] = SystemScore(
            entries[runs[0]].result if entries and not spread else None,
            estimate.value,
            float(estimate.parts.sum(axis=0).mean()),
            *_interval_within(estimate, *metric.range),
            ranks.get(name),
            ranges.get(name),
            spread and math.sqrt(spread.variance),
            {run: contest.scores[run] for run in runs} if runs != [name] else {},
        )
    unit = _either(one.units.kind for one in sets)
    return MetricComparison(
        metric,
        str(_signature(sets, systems, plan, unit, level)),
        systems,
        pairs,
        {name: entry.counts for name, entry in entries.items()},
        sum(one.measured.segments for one in sets),
        unit,
        estimates.units,
        plan.can_tell(len(pairs), estimates.units),
    )


def _pairs(
    contest: Contest | MeanContest,
    sets: Sequence[Contest],
    estimates: _Estimates,
    plan: Plan,
    ranking: list[str],
) -> list[Pair]:
    names = plan.pairs(ranking if plan.baseline is None else contest.systems)
    differences = [estimates.between(*pair) for pair in names]
    if plan.test == OVER_RUNS:
        tie = max(one.measured.tie for one in sets)
        raw = np.array([one.p_value() if abs(one.value) > tie else 1.0 for one in differences])
    else:
        trials = contest.trials
        found = dict(zip(map(frozenset, trials.pairs), trials.as_extreme, strict=True))
        as_extreme = np.array([found[frozenset(pair)] for pair in names])
        raw = (1 + as_extreme) / (1 + (plan.trials or plan.resamples))
    if plan.test == OVER_RUNS or any(one.units.kind != "segment" for one in sets):
        raw = np.maximum(raw, smallest_p(estimates.units))
    least, most = sets[0].measured.metric.range
    return [
        Pair(*pair, one.value, *_interval_within(one, least - most, most - least), p_raw, p)
        for pair, one, p_raw, p in zip(
            names, differences, raw.tolist(), holm(raw).tolist(), strict=True
        )
    ]


def _interval_within(estimate: Estimate, least: float, most: float) -> tuple[float, float]:
    """With few units, the correction can stretch an interval past what the metric can give."""
    low, high = estimate.interval()
    return float(max(low, min(least, estimate.value))), float(min(high, max(most, estimate.value)))


def _signature(
    sets: Sequence[Contest], systems: Mapping[str, SystemScore], plan: Plan, unit: str, level: str
) -> Signature:
    fields = common_signature(one.measured.signature for one in sets)
    runs = {len(one.runs) or 1 for one in systems.values()}
    return fields.extended(
        level=level if level != "segment" else None,
        runs=_either(map(str, sorted(runs))) if runs != {1} else None,
        unit=unit,
        **plan.signature_fields,
    )


def _either(values: Iterable[str]) -> str:
    return ",".join(dict.fromkeys(values))


def holm(p_values: Scores) -> Scores:
    """Holm's (1979) step-down correction, which bounds the chance of any false finding."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def shared_ranks(ranking: list[str], pairs: Iterable[Pair]) -> dict[str, int]:
    """A new rank starts only where every system above differs from every system below."""
    places = {name: place for place, name in enumerate(ranking)}
    joined: set[int] = set()
    for pair in pairs:
        if not pair.significant:
            upper, lower = sorted((places[pair.system], places[pair.other]))
            joined.update(range(upper + 1, lower + 1))
    ranks: dict[str, int] = {}
    for name, place in places.items():
        ranks[name] = ranks[ranking[place - 1]] if place in joined else place + 1
    return ranks


def rank_ranges(ranking: list[str], pairs: Iterable[Pair]) -> dict[str, tuple[int, int]]:
    """From just below the systems that beat it, to just above those that it beats."""
    best, worst = dict.fromkeys(ranking, 1), dict.fromkeys(ranking, len(ranking))
    for pair in pairs:
        if pair.significant:
            winner, loser = sorted((pair.system, pair.other), key=ranking.index)
            best[loser] += 1
            worst[winner] -= 1
    return {name: (best[name], worst[name]) for name in ranking}
