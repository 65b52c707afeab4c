"""Is one system better than another? Intervals, paired tests, Holm's correction and ranks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from parbleu.analysis.comparison import (
    ALPHA,
    TESTS,
    Comparison,
    MetricComparison,
    Pair,
    Plan,
    SystemScore,
    best_first,
)
from parbleu.analysis.resampling import (
    Counts,
    CountTable,
    Resamples,
    Sums,
    bootstrap,
    compact,
    interval,
    randomisation,
)
from parbleu.counting.chooser import Choice
from parbleu.counting.ngrams import Scores
from parbleu.counting.tally import TALLY_SIZE
from parbleu.errors import InputError, Notify, warn
from parbleu.metrics import checked
from parbleu.metrics.metric import scorer_of
from parbleu.metrics.registry import MetricLike, as_metrics
from parbleu.metrics.results import Result
from parbleu.metrics.scorer import Scorer
from parbleu.scoring.scoreboard import Scoreboard, Scored, filled
from parbleu.segments.checks import deliver
from parbleu.segments.chunks import in_memory

Entry = tuple[Result, Counts]  # a system under one metric, with its counts for each segment

SEED = 12345  # sacreBLEU's
MAX_PAIRS = 2016  # every pair of 64 systems
MAX_DRAWS = 1_000_000
_DRAWS_A_PAIR = 100  # so that the smallest p-value is still under 0.01 after Holm's correction
_TIE = 1e-10  # differences this close are equal but for rounding


def compare(
    systems: Mapping[str, Any],
    references: Any,
    metrics: Iterable[MetricLike] | MetricLike = "bleu",
    *,
    test: str | None = "ar",
    baseline: str | None = None,
    seed: int = SEED,
    resamples: int | None = None,
    trials: int | None = None,
) -> Comparison:
    """Score systems with 95% intervals, test their differences, and rank them.

    Args:
        systems: Each system's name, with its hypotheses. A data frame's columns will do.
        references: `references[i]` belongs to each system's `hypotheses[i]`.
        metrics: Metric objects, or the names bleu, chrf and ter.
        test: ar (approximate randomisation), bootstrap, or None for intervals alone.
        baseline: Test only the pairs with this system. There are then no ranks.
        seed: The same seed gives the same result.
        resamples: Of the bootstrap: 1,000, or 100 a pair if it is the test and that is more.
        trials: Of approximate randomisation: 10,000, or 100 a pair if that is more.
    """
    outputs, chosen = named_outputs(systems), as_metrics(metrics)
    plan = plan_for(list(outputs), test, baseline, seed, resamples, trials, warn)
    board = filled(chosen, in_memory(outputs, references), segment_counts)
    scored = board.results()
    deliver(board.notices(), warn)
    return compare_board(board, scored, plan)


def segment_counts(scorer: Scorer, _: Choice, totals: Any) -> Counts:
    """What a scoreboard is to keep for `compare_board`."""
    return compact(np.reshape(totals, (-1, scorer.width))[:, TALLY_SIZE:])


def compare_board(board: Scoreboard, scored: Sequence[Scored], plan: Plan) -> Comparison:
    runs = [run.values for run in board.segments(by_group=False)]
    overall = [row for row in scored if row.is_overall]
    return compare_entries(
        [
            {
                row.system: (row.results[n], np.concatenate([run[system, n] for run in runs]))
                for system, row in enumerate(overall)
            }
            for n in range(len(board.metrics))
        ],
        plan,
    )


def plan_for(
    names: list[str],
    test: str | None,
    baseline: str | None,
    seed: int,
    resamples: int | None,
    trials: int | None,
    notify: Notify,
) -> Plan:
    """Check the settings, and fill in those left out."""
    if not names:
        raise InputError("There are no systems to compare.")
    if test is not None:
        checked.one_of("test", test, TESTS)
    if baseline is not None:
        baseline = checked.one_of("baseline", str(baseline), names)
    if trials is not None and test != "ar":
        raise InputError("trials belongs to the test 'ar'. For the bootstrap, set resamples.")
    pairs = len(names) - 1 if baseline is not None else len(names) * (len(names) - 1) // 2
    if test is None or not pairs:
        test, baseline, pairs = None, None, 0
    if pairs > MAX_PAIRS:
        raise InputError(
            f"That is {pairs:,} pairs of systems, and the limit is {MAX_PAIRS:,}. "
            "Compare fewer systems, or test each against a baseline."
        )
    seed = checked.whole_number("seed", seed, 0, 2**64 - 1)
    resamples = _draws("resamples", resamples, 1000, pairs if test == "bootstrap" else 0, notify)
    trials = _draws("trials", trials, 10_000, pairs, notify) if test == "ar" else None
    return Plan(test, baseline, seed, resamples, trials)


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


class _Contest:
    """One metric's part in the resampling. Its systems' counts start at `start` in the table."""

    def __init__(self, counted: dict[str, Entry], start: int, plan: Plan) -> None:
        self.counts = {name: counts for name, (_, counts) in counted.items()}
        self.results = {name: result for name, (result, _) in counted.items()}
        self.metric, self.plan = next(iter(self.results.values())).metric, plan
        self.width = scorer_of(self.metric).method.formula.width
        self.columns = slice(start, start + len(counted) * self.width)
        scores = {name: result.score for name, result in self.results.items()}
        self.ranking = best_first(self.metric, scores)
        self.pairs = list(combinations(self.ranking, 2)) if plan.test else []
        if plan.baseline is not None:
            self.pairs = [(name, plan.baseline) for name in counted if name != plan.baseline]
        places = {name: place for place, name in enumerate(counted)}
        self.firsts, self.seconds = ([places[pair[i]] for pair in self.pairs] for i in (0, 1))
        self.differences = np.array([scores[one] - scores[other] for one, other in self.pairs])
        self.resampled: list[Scores] = []
        self.as_extreme = np.zeros(len(self.pairs), np.int64)

    def add_scores(self, resamples: Resamples) -> None:
        self.resampled.append(self._scores(self._by_system(resamples.drawn)))

    def add_trials(self, resamples: Resamples) -> None:
        """Count the trials in which chance alone gives a pair a difference as large as its own."""
        drawn, swapped = map(self._by_system, resamples)
        kept = drawn - swapped
        differences = self._scores(kept[self.firsts] + swapped[self.seconds])
        differences -= self._scores(kept[self.seconds] + swapped[self.firsts])
        self.as_extreme += (abs(differences) >= abs(self.differences)[:, None] - _TIE).sum(axis=1)

    def conclude(self) -> MetricComparison:
        plan = self.plan
        resampled = dict(zip(self.results, np.hstack(self.resampled), strict=True))
        raw = (1 + self.as_extreme) / (1 + (plan.trials or plan.resamples))
        numbers = np.column_stack([self.differences, raw, holm(raw)]).tolist()
        pairs = []
        for (one, other), (difference, p_raw, p) in zip(self.pairs, numbers, strict=True):
            low, high = interval(resampled[one] - resampled[other])
            pairs.append(Pair(one, other, difference, low, high, p_raw, p))
        ranks = shared_ranks(self.ranking, pairs) if plan.test and plan.baseline is None else {}
        systems = {
            name: SystemScore(
                self.results[name], float(scores.mean()), *interval(scores), ranks.get(name)
            )
            for name, scores in resampled.items()
        }
        text = str(self.results[self.ranking[0]].signature_fields.extended(**plan.signature_fields))
        return MetricComparison(self.metric, text, systems, pairs, self.counts)

    def _by_system(self, sums: Sums) -> Sums:
        """With the axes system, resample, count."""
        return sums[:, self.columns].reshape(len(sums), -1, self.width).swapaxes(0, 1).copy()

    def _scores(self, sums: Sums) -> Scores:
        scores: Scores = scorer_of(self.metric).score_rows(sums.reshape(-1, self.width))
        return scores.reshape(sums.shape[:2])


def compare_entries(by_metric: Sequence[dict[str, Entry]], plan: Plan) -> Comparison:
    contests: list[_Contest] = []
    for entries in by_metric:
        contests.append(_Contest(entries, contests[-1].columns.stop if contests else 0, plan))
    table = CountTable([counts for contest in contests for counts in contest.counts.values()])
    is_tested = plan.test == "bootstrap"
    for resamples in bootstrap(table, plan.resamples, plan.seed, swaps=is_tested):
        for contest in contests:
            contest.add_scores(resamples)
            if is_tested:
                contest.add_trials(resamples)
    for resamples in randomisation(table, plan.trials or 0, plan.seed):
        for contest in contests:
            contest.add_trials(resamples)
    conclusions = [contest.conclude() for contest in contests]
    labels = _labels([contest.metric.name for contest in contests])
    return Comparison(dict(zip(labels, conclusions, strict=True)), plan)


def _draws(name: str, given: int | None, usual: int, pairs: int, notify: Notify) -> int:
    enough = max(usual, -(-_DRAWS_A_PAIR * pairs // 1000) * 1000)
    if given is None:
        return enough
    given = checked.whole_number(name, given, 1, MAX_DRAWS)
    if pairs / (given + 1) > ALPHA:
        notify(f"With {given:,} {name}, no difference can reach p = {ALPHA}. Use {enough:,}.")
    return given


def _labels(names: list[str]) -> list[str]:
    """The metrics' names, with a number on any that repeats."""
    uses = [names[: i + 1].count(name) for i, name in enumerate(names)]
    return [name if use == 1 else f"{name} ({use})" for name, use in zip(names, uses, strict=True)]


def named_outputs(systems: Any) -> dict[str, Any]:
    if hasattr(systems, "items"):
        items = list(systems.items())
    elif hasattr(systems, "columns"):  # Arrow or Polars
        names = getattr(systems, "column_names", systems.columns)
        items = [(name, systems[name]) for name in names]
    else:
        raise InputError(
            "systems must give each system's name with its hypotheses, "
            'as in compare({"a": a, "b": b}, references).'
        )
    outputs = {str(name): hypotheses for name, hypotheses in items}
    if len(outputs) < len(items):
        raise InputError("Two systems have the same name. Give each its own.")
    return outputs
