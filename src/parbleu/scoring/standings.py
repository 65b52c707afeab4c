"""Systems against sets, with the means over training runs and over the sets."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from math import fsum, sqrt
from typing import Any, NamedTuple

from parbleu.errors import InputError
from parbleu.metrics.results import Result
from parbleu.metrics.signature import Signature
from parbleu.scoring.groups import MEAN, common_signature, macro_average

# Stands among the sets' names, for all of their rows taken as one corpus.
WHOLE = object()


class Summary(NamedTuple):
    """A score that may be a mean, or another metric's. It reads like a `Result`."""

    name: str
    score: float
    segments: int
    signature_fields: Signature
    higher_is_better: bool
    result: Result | None = None  # if it is of one output on one set
    runs: Mapping[str, float] = {}

    @classmethod
    def of(cls, result: Result, level: str | None) -> Summary:
        fields = result.signature_fields.extended(level=level)
        better = result.metric.higher_is_better
        return cls(result.name, result.score, result.segments, fields, better, result)

    @property
    def signature(self) -> str:
        return str(self.signature_fields)

    @property
    def is_given(self) -> bool:
        """Whether it was computed elsewhere."""
        return "better" in self.signature_fields

    @property
    def sd(self) -> float | None:
        """Between training runs, if there are several."""
        squares = fsum((score - self.score) ** 2 for score in self.runs.values())
        return sqrt(squares / (len(self.runs) - 1)) if len(self.runs) > 1 else None

    def to_dict(self) -> dict[str, Any]:
        details = self.result.to_dict() if self.result else {"name": self.name, "score": self.score}
        runs = {"sd": self.sd, "runs": dict(self.runs)} if self.runs else {}
        return details | runs | {"signature": self.signature}

    def format(self, width: int = 2) -> str:
        if self.result:
            return self.result.format(width)
        runs = "" if self.sd is None else f" (sd {self.sd:.{width}f} over {len(self.runs)} runs)"
        return f"{self.name} = {self.score:.{width}f}{runs}"


class Standing(NamedTuple):
    """One system on one set, on their mean or on the whole. None is for a score that it lacks."""

    system: str
    group: Any
    results: Sequence[Summary | None]
    is_overall: bool


Summaries = dict[Hashable, dict[str, Summary]]  # of one set, by metric and then by output


def standings_of(
    sets: Mapping[Any, Summaries], systems: Mapping[str, Sequence[str]]
) -> list[Standing]:
    """For each system, every set, and then their mean and the whole. `systems` has their runs."""
    refuse_the_means_name(sets)
    metrics = list(dict.fromkeys(metric for summaries in sets.values() for metric in summaries))
    standings = []
    for system, runs in systems.items():
        found = {
            name: [_among(summaries.get(metric, {}), runs) for metric in metrics]
            for name, summaries in sets.items()
        }
        whole = {WHOLE: found.pop(WHOLE)} if WHOLE in found else {}
        means = {MEAN: list(map(_over_sets, zip(*found.values(), strict=True)))} if found else {}
        for name, by_run in (found | means | whole).items():
            results = [_over_runs(system, one) for one in by_run]
            standings.append(
                Standing(system, None if name is WHOLE else name, results, name is WHOLE)
            )
    return standings


def refuse_the_means_name(sets: Mapping[Any, Any]) -> None:
    if MEAN in sets:
        raise InputError(f"{MEAN} is the name of the macro-average. Give that set another.")


def _among(outputs: Mapping[str, Summary], runs: Sequence[str]) -> dict[str, Summary]:
    return {run: outputs[run] for run in runs if run in outputs}


def _over_sets(sets: Sequence[Mapping[str, Summary]]) -> dict[str, Summary]:
    """Each run's mean, if every set has the same runs."""
    if any(one.keys() != sets[0].keys() for one in sets):
        return {}
    return {
        run: _mean(parts := [one[run] for one in sets])._replace(
            segments=sum(part.segments for part in parts)
        )
        for run in sets[0]
    }


def _over_runs(system: str, runs: Mapping[str, Summary]) -> Summary | None:
    if runs.keys() <= {system}:
        return runs.get(system)
    mean = _mean(list(runs.values())) if len(runs) > 1 else next(iter(runs.values()))
    return mean._replace(
        signature_fields=mean.signature_fields.extended(runs=len(runs) if len(runs) > 1 else None),
        runs={name: run.score for name, run in runs.items()},
    )


def _mean(parts: Sequence[Summary]) -> Summary:
    return parts[0]._replace(
        score=macro_average([part.score for part in parts]),
        signature_fields=common_signature(part.signature_fields for part in parts),
        result=None,
    )
