"""What a comparison of systems found."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from parbleu.analysis.given import GivenMetric
from parbleu.analysis.plan import ALPHA, Plan, smallest_p
from parbleu.analysis.resampling import Counts, Sums
from parbleu.counting.ngrams import Scores
from parbleu.metrics.metric import Metric, scorer_of
from parbleu.metrics.results import Result
from parbleu.scoring.groups import MEAN

FEW_SEGMENTS = 50  # below this, uncorrected intervals hold the truth clearly under 95% of the time


class SystemScore(NamedTuple):
    """`mean` is of the bootstrap's scores. The 95% interval runs from `low` to `high`."""

    result: Result | None  # None for given scores, and for an average over runs or sets
    score: float
    mean: float
    low: float
    high: float
    rank: int | None  # None unless every pair was tested
    rank_range: tuple[int, int] | None
    sd: float | None  # between training runs, if there are several
    runs: dict[str, float]

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    @property
    def shown_rank(self) -> str:
        """Such as 1, or 2-4."""
        return "-".join(map(str, dict.fromkeys(self.rank_range or ())))

    def to_dict(self) -> dict[str, Any]:
        details = self.result.to_dict() if self.result else {}
        names = ["score", "mean", "low", "high", "half_width", "rank"]
        names += ["sd", "runs"] if self.runs else []
        return {
            **{key: value for key, value in details.items() if key not in ("name", "signature")},
            **{name: getattr(self, name) for name in names},
            "rank_range": self.rank_range and list(self.rank_range),
        }


class Pair(NamedTuple):
    """`system`'s score minus `other`'s, with its 95% interval. `p` is `p_raw` after Holm."""

    system: str
    other: str
    difference: float
    low: float
    high: float
    p_raw: float
    p: float

    @property
    def significant(self) -> bool:
        return self.p <= ALPHA

    def reversed(self) -> Pair:
        difference, low, high = 0 - self.difference, 0 - self.high, 0 - self.low  # never -0.0
        return Pair(self.other, self.system, difference, low, high, self.p_raw, self.p)

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"significant": self.significant}


class MetricComparison(NamedTuple):
    """The systems under one metric."""

    metric: Metric[Any] | GivenMetric
    signature: str
    systems: dict[str, SystemScore]  # in the order given
    pairs: list[Pair]  # the better system first, or each system against the baseline
    counts: dict[str, Counts]  # by output, a row for each segment. The macro-average has none
    segments: int  # that were compared: with given scores, those that every system has
    unit: str  # what was resampled: document, block or segment
    units: int
    can_tell: bool  # whether any difference, however large, would have been significant

    @property
    def ranking(self) -> list[str]:
        """The systems, best first."""
        return best_first(self.metric, {name: one.score for name, one in self.systems.items()})

    @property
    def lacks_units(self) -> bool:
        """Whether no number of trials could make a difference significant."""
        return len(self.pairs) * smallest_p(self.units) > ALPHA

    @property
    def extra_decimals(self) -> int:
        """For scores that run from 0 to 1, as COMET's do."""
        is_small = all(abs(one.score) <= 1 for one in self.systems.values())
        return 2 * (is_small and isinstance(self.metric, GivenMetric))

    @property
    def shown_units(self) -> str:
        """Such as 171 documents."""
        kind = "segment" if self.unit == "block" and self.units == self.segments else self.unit
        return f"{self.units:,} {kind.replace(',', 's or ')}{'s' * (self.units > 1)}"

    def score_rows(self, counts: Sums, *, is_sentence: bool = False) -> Scores:
        """A score for each row of `counts`, or of sums of them. Not for the macro-average."""
        if isinstance(self.metric, GivenMetric):
            return self.metric.point.score_rows(counts)
        scores: Scores = scorer_of(self.metric).score_rows(counts, is_sentence=is_sentence)
        return scores

    def pair(self, system: str, other: str) -> Pair:
        system, other = str(system), str(other)
        for pair in self.pairs:
            if {pair.system, pair.other} == {system, other}:
                return pair if pair.system == system else pair.reversed()
        raise KeyError(f"{system!r} was not tested against {other!r}")

    def caveat(self) -> str:
        """A warning if the units or the trials are too few, and otherwise nothing."""
        if self.pairs and not self.can_tell:
            few = f"only {self.shown_units}" if self.lacks_units else "so few trials"
            return f"No difference can be significant with {few}."
        if self.unit == "segment" and self.units < FEW_SEGMENTS:
            return f"With under {FEW_SEGMENTS} segments, the intervals are too narrow."
        return ""

    def to_dict(self) -> dict[str, Any]:
        return {
            "signature": self.signature,
            "higher_is_better": self.metric.higher_is_better,
            **{name: getattr(self, name) for name in ("segments", "unit", "units", "can_tell")},
            "systems": [{"system": name, **one.to_dict()} for name, one in self.systems.items()],
            "pairs": [pair.to_dict() for pair in self.pairs],
        }

    def __repr__(self) -> str:
        lines, width = (
            [f"{self.metric.name}, resampling {self.shown_units}"],
            2 + self.extra_decimals,
        )
        for name in self.ranking:
            one = self.systems[name]
            score = f"{one.score:6.{width}f} ± {one.half_width:5.{width}f}"
            runs = "" if one.sd is None else f" (sd {one.sd:.{width}f} over {len(one.runs)} runs)"
            lines.append(f"{one.shown_rank:>5} {score}  {name}{runs}")
        for pair in self.pairs:
            difference, low, high = (f"{number:+.{width}f}" for number in pair[2:5])
            lines.append(
                f"  {pair.system} - {pair.other} = {difference} [{low}, {high}], "
                f"p = {pair.p:.2g}{' *' * pair.significant}"
            )
        return "\n".join(filter(None, [*lines, self.caveat()]))


class Comparison:
    """`comparison["BLEU"]` holds the scores, ranks and pairs under one metric.

    `groups` has a comparison for each set, and last for their macro-average, `(mean)`. This one is
    then of all the rows as one corpus or, if each set came by itself, the macro-average again.
    """

    def __init__(
        self,
        metrics: dict[str, MetricComparison],
        plan: Plan,
        systems: list[str],
        segments: int,
        groups: Mapping[Any, Comparison] | None = None,
    ) -> None:
        self.metrics, self.plan, self.systems, self.segments = metrics, plan, systems, segments
        self.groups = dict(groups or {})

    @property
    def is_mean(self) -> bool:
        return MEAN in self.groups and self.groups[MEAN].metrics is self.metrics

    def __getitem__(self, name: str) -> MetricComparison:
        """By the metric's name in any case; `chrf` finds chrF2."""
        labels = {label.lower(): label for label in self.metrics}
        for label in (name.lower(), *labels):
            if label in labels and label.startswith(name.lower()):
                return self.metrics[labels[label]]
        if not self.metrics:
            raise KeyError("No system has every set, so there is no mean. Use groups[set][metric].")
        raise KeyError(f"{name!r} is not among the metrics: {', '.join(self.metrics)}")

    def to_dict(self) -> dict[str, Any]:
        found = {"segments": self.segments, **self.plan._asdict(), "metrics": self._listed()}
        groups = [
            {"group": str(name), "segments": one.segments, "metrics": one._listed()}
            for name, one in self.groups.items()
        ]
        return found | {"groups": groups} if groups else found

    def _listed(self) -> list[dict[str, Any]]:
        return [{"name": name, **one.to_dict()} for name, one in self.metrics.items()]

    def __repr__(self) -> str:
        if self.groups:
            return "\n\n".join(f"{name}\n{one!r}" for name, one in self.groups.items())
        return "\n".join(map(repr, self.metrics.values()))


def best_first(metric: Metric[Any] | GivenMetric, scores: dict[str, float]) -> list[str]:
    return sorted(scores, key=scores.__getitem__, reverse=metric.higher_is_better)
