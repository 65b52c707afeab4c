"""What the owner of a comparison should know about its input. Each cause is told once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from parbleu.analysis.comparison import Comparison, MetricComparison
from parbleu.analysis.evidence import Evidence
from parbleu.analysis.sets import listed, no_mean_for
from parbleu.scoring.groups import MEAN
from parbleu.scoring.standings import WHOLE

ENOUGH_RUNS = 3


def caveats(
    comparison: Comparison, evidence: Mapping[Any, Evidence], *, was_chosen: bool
) -> Iterator[str]:
    """The notices. `was_chosen` says that we chose the unit, since the caller named none."""
    by_set = _without_the_whole(evidence)
    sets = {name: comparison.groups.get(name, comparison) for name in by_set}

    def where(holds: Callable[[Evidence, MetricComparison], object]) -> str:
        names = [
            name
            for name, one in sets.items()
            if any(holds(by_set[name], found) for found in one.metrics.values())
        ]
        return "" if not names else f"In {listed(names)}, the" if comparison.groups else "The"

    if lead := where(lambda _, it: it.unit == "document" and it.lacks_units):
        yield (
            f"{lead} documents are too few for any difference to be significant. Add more, or "
            "use unit='block' (--unit block) to ask about these documents alone."
        )
    if was_chosen and (lead := where(lambda it, _: len(it.document_ids) == 1 < it.size)):
        yield (
            f"{lead} segments are all of one document, so parts of it were resampled. "
            "The intervals and tests say nothing of other documents."
        )
    if was_chosen and (lead := where(lambda it, found: found.unit == "segment" and it.size > 1)):
        yield (
            f"{lead} rows look sorted by length or score, so single segments were resampled. If "
            "some share a document, p-values are too small: pass documents= (--documents)."
        )
    yield from of_missing_scores(evidence)
    yield from _of_runs(list(sets.values()))
    if comparison.groups:
        averaged, baseline = comparison.groups[MEAN].systems, comparison.plan.baseline
        if lacking := [name for name in comparison.systems if name not in averaged]:
            yield no_mean_for(lacking)
        if baseline and (untested := [name for name in sets if baseline not in sets[name].systems]):
            yield f"Nothing is tested in {listed(untested)}, which the baseline {baseline} lacks."


def of_missing_scores(evidence: Mapping[Any, Evidence]) -> Iterator[str]:
    sets = _without_the_whole(evidence).values()
    segments = sum(one.size for one in sets)
    for label in dict.fromkeys(label for one in sets for label in one.metrics):
        scored = [(one.outputs, one.metrics[label]) for one in sets if label in one.metrics]
        if (compared := sum(measured.segments for _, measured in scored)) < segments:
            yield (
                f"{label} is compared on the {compared:,} of {segments:,} segments that have a "
                "score for every system."
            )
        left = (
            name for names, measured in scored for name in names if name not in measured.entries
        )
        if names := list(dict.fromkeys(left)):
            yield f"{label} leaves out {listed(names)} where all their scores are missing."


def _without_the_whole(sets: Mapping[Any, Evidence]) -> Mapping[Any, Evidence]:
    """The named sets or, if there are none, the whole input."""
    return {name: one for name, one in sets.items() if name is not WHOLE} or sets


def _of_runs(sets: Sequence[Comparison]) -> Iterator[str]:
    scores = [
        item for one in sets for found in one.metrics.values() for item in found.systems.items()
    ]
    if any(score.runs for _, score in scores) and (
        few := list(dict.fromkeys(name for name, it in scores if len(it.runs) < ENOUGH_RUNS))
    ):
        yield (
            f"Too few runs to tell how much training varies: {listed(few)} "
            f"{'has' if len(few) == 1 else 'have'} under {ENOUGH_RUNS}. Train more before you "
            "trust these tests."
        )
