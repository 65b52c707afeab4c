"""The resampling itself.

All sets and metrics draw their trials in step, so that each trial can be averaged over the sets
at once, and need not be kept.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from parbleu.analysis.evidence import Evidence, Measured
from parbleu.analysis.plan import OVER_RUNS, Plan, Systems, among
from parbleu.analysis.resampling import (
    CountTable,
    Resamples,
    Sums,
    batches,
    bootstrap,
    randomisation,
    resamples_at_once,
)
from parbleu.analysis.units import Units, units_of
from parbleu.counting.ngrams import Scores
from parbleu.counting.threads import parallel_map
from parbleu.scoring.groups import macro_average


class Trials:
    """For each pair, how often chance alone gave a difference as large as its own."""

    def __init__(
        self, systems: Systems, scores: Mapping[str, float], plan: Plan, tie: float
    ) -> None:
        self.pairs = [] if plan.test == OVER_RUNS else plan.pairs(systems)
        self.outputs = [(systems[one][0], systems[other][0]) for one, other in self.pairs]
        self._bars = np.array(
            [abs(scores[one] - scores[other]) - tie for one, other in self.outputs]
        )
        self.as_extreme = np.zeros(len(self.pairs), np.int64)

    def add(self, differences: Scores) -> None:
        self.as_extreme += (abs(differences) >= self._bars[:, None]).sum(axis=1)


class Contest:
    """One metric on one set."""

    def __init__(self, measured: Measured, units: Units, systems: Systems, plan: Plan) -> None:
        self.measured, self.units, self.systems = measured, units, among(systems, measured.entries)
        self.scores = {name: entry.score for name, entry in measured.entries.items()}
        self.trials = Trials(self.systems, self.scores, plan, measured.tie)
        self.blocks = [units.sums(entry.counts) for entry in measured.entries.values()]
        self.places = {name: place for place, name in enumerate(self.scores)}
        pairs = self.trials.outputs
        self._firsts, self._seconds = ([self.places[pair[i]] for pair in pairs] for i in (0, 1))
        self._resampled: list[Scores] = []

    @property
    def width(self) -> int:
        return sum(block.shape[1] for block in self.blocks)

    def resampled(self, outputs: Sequence[str]) -> Scores:
        """A row of the bootstrap's scores for each of these outputs."""
        totals = np.array([block.sum(axis=0, dtype=np.int64) for block in self.blocks])
        rounding = np.array(list(self.scores.values())) - self.measured.score_rows(totals)
        scores: Scores = np.hstack(self._resampled) + rounding[:, None]
        return scores[[self.places[name] for name in outputs]]

    def add_scores(self, drawn: Sums) -> None:
        self._resampled.append(self._scores(self._by_output(drawn)))

    def add_trials(self, drawn: Sums, swapped: Sums) -> Scores:
        """Returns each pair's difference in each trial."""
        if not self._firsts:
            return np.empty((0, len(drawn)))
        kept, swapped = self._by_output(drawn - swapped), self._by_output(swapped)
        differences = self._scores(kept[self._firsts] + swapped[self._seconds])
        differences -= self._scores(kept[self._seconds] + swapped[self._firsts])
        self.trials.add(differences)
        return differences

    def _by_output(self, sums: Sums) -> Sums:
        """With the axes output, resample, count."""
        return sums.reshape(len(sums), len(self.blocks), -1).swapaxes(0, 1).copy()

    def _scores(self, sums: Sums) -> Scores:
        return self.measured.score_rows(sums.reshape(-1, sums.shape[2])).reshape(sums.shape[:2])


class MeanContest:
    """One metric's macro-average, for the systems that have the same runs in every set."""

    def __init__(self, parts: Sequence[Contest], plan: Plan) -> None:
        self.parts = parts
        self.systems = {
            name: runs
            for name, runs in parts[0].systems.items()
            if all(part.systems.get(name) == runs for part in parts)
        }
        outputs = [name for runs in self.systems.values() for name in runs]
        self.scores = {name: macro_average([it.scores[name] for it in parts]) for name in outputs}
        self.trials = Trials(self.systems, self.scores, plan, max(it.measured.tie for it in parts))
        places = [{pair: n for n, pair in enumerate(part.trials.pairs)} for part in parts]
        self._rows = [np.array([one[pair] for pair in self.trials.pairs], int) for one in places]

    def add_trials(self, differences: Mapping[Contest, Scores]) -> None:
        each = (differences[part][rows] for part, rows in zip(self.parts, self._rows, strict=True))
        self.trials.add(sum(each, np.zeros(1)) / len(self.parts))


class _Arena(NamedTuple):
    """Contests that have the same units, so that one matrix product sums all their counts."""

    contests: list[Contest]
    resamples: Iterator[Resamples]
    trials: Iterator[Resamples]

    @classmethod
    def of(cls, contests: list[Contest], plan: Plan, at_once: int) -> _Arena:
        table = CountTable([block for contest in contests for block in contest.blocks])
        how: dict[str, Any] = {"stream": contests[0].units.stream, "at_once": at_once}
        return cls(
            contests,
            bootstrap(table, plan.resamples, plan.seed, swaps=plan.test == "bootstrap", **how),
            randomisation(table, plan.trials or 0, plan.seed, **how),
        )

    def step(self, *, scores: bool, tests: bool) -> dict[Contest, Scores]:
        drawn, swapped = next(self.resamples if scores else self.trials)
        differences, stop = {}, 0
        for contest in self.contests:
            columns = slice(stop, stop := stop + contest.width)
            if scores:
                contest.add_scores(drawn[:, columns])
            if tests:
                differences[contest] = contest.add_trials(drawn[:, columns], swapped[:, columns])
        return differences


def contests_on(evidence: Evidence, kind: str, systems: Systems, plan: Plan) -> dict[str, Contest]:
    """One set's contests, by the name of the metric."""
    shared = units_of(evidence, kind, None)
    return {
        label: Contest(
            one, shared if one.kept is None else units_of(evidence, kind, one.kept), systems, plan
        )
        for label, one in evidence.metrics.items()
    }


def hold(
    contests: Sequence[Contest], means: Sequence[MeanContest], plan: Plan, threads: int
) -> None:
    """Draw all the resamples and trials."""
    alike: dict[int, list[Contest]] = {}
    for contest in contests:
        alike.setdefault(id(contest.units), []).append(contest)
    pairs = sum(len(contest.trials.pairs) for contest in contests) if means else 0
    at_once = resamples_at_once(max(pairs, *(contest.units.size for contest in contests)))
    arenas = [_Arena.of(some, plan, at_once) for some in alike.values()]
    rounds = [(plan.resamples, True, plan.test == "bootstrap"), (plan.trials or 0, False, True)]
    for count, scores, tests in rounds:
        for _ in batches(count, at_once):
            step = partial(_Arena.step, scores=scores, tests=tests)
            found = parallel_map(step, arenas, min(threads, len(arenas)))
            differences = {contest: one for some in found for contest, one in some.items()}
            for mean in means if tests else ():
                mean.add_trials(differences)
