"""Sources in, a comparison out. Python and the command both come through here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from parbleu.analysis.caveats import caveats
from parbleu.analysis.comparison import Comparison
from parbleu.analysis.contests import Contest, MeanContest, contests_on, hold
from parbleu.analysis.evidence import Conclude, Evidence, gather
from parbleu.analysis.given import GivenMetric
from parbleu.analysis.plan import Plan, Systems, Testing, among, check, plan_for, systems_of
from parbleu.analysis.units import kind_for
from parbleu.analysis.verdicts import verdict
from parbleu.counting.threads import threads_for
from parbleu.errors import InputError, Notify
from parbleu.metrics.metric import Metric, scorer_of
from parbleu.scoring.groups import MEAN
from parbleu.segments.chunks import Source
from parbleu.segments.documents import by_document

_WHOLE = object()  # among the sets: all of their rows as one corpus


class Study(NamedTuple):
    """What to measure and how to test it. With given scores, `metrics` may be empty."""

    metrics: Sequence[Metric[Any]]
    testing: Testing
    notify: Notify
    conclude: Conclude

    def of_source(self, source: Source) -> Comparison:
        """If its rows have labels, each label is a set."""
        check(self.testing)
        systems = systems_of(source.names.systems, self.testing.runs)
        plan_for(self.testing, systems, [len(systems)], lambda _: None)  # refuse before reading
        whole, groups = self._gather(source)
        return self.of_evidence({_WHOLE: whole, **groups}, systems)

    def of_sets(
        self, sources: Iterable[tuple[Any, Source]], order: Sequence[str] = ()
    ) -> Comparison:
        """Each set has a source of its own, which is read to its end before the next is taken.

        Its labels are passed over. It may lack some outputs. They are listed in `order`, and then
        as they appear.
        """
        check(self.testing)
        sets: dict[Any, Evidence] = {}
        outputs = dict.fromkeys(order)
        for name, source in sources:
            outputs |= dict.fromkeys(source.names.systems)
            shown = [f"{output} ({name})" for output in source.names.systems]
            try:
                sets[name], _ = self._gather(source, shown)
            except InputError as error:
                raise about_set(error, name) from None
        if not sets:
            raise InputError("There are no sets to compare.")
        return self.of_evidence(sets, systems_of(outputs, self.testing.runs))

    def of_evidence(self, sets: Mapping[Any, Evidence], systems: Systems) -> Comparison:
        if MEAN in sets:
            raise InputError(f"{MEAN} is the name of the macro-average. Give that set another.")
        sets = _with_directions(sets)
        outputs = [
            {name for it in one.metrics.values() for name in it.entries} for one in sets.values()
        ]
        sizes = [len(among(systems, some)) for some in outputs]
        plan = plan_for(self.testing, systems, sizes, self.notify)
        asked = self.testing.unit or ("segment" if self._follows_sacrebleu else None)
        held = {
            name: contests_on(one, kind_for(one, asked), systems, plan)
            for name, one in sets.items()
        }
        means = _means([one for name, one in held.items() if name is not _WHOLE], plan)
        contests = [contest for one in held.values() for contest in one.values()]
        hold(contests, list(means.values()), plan, self._threads)

        found = {name: self._compared(held[name], plan, systems, sets[name].size) for name in sets}
        whole = found.pop(_WHOLE, None)
        if found:
            size = sum(one.segments for one in found.values())
            found[MEAN] = self._compared(means, plan, systems, size)
        top = whole or found[MEAN]
        comparison = Comparison(top.metrics, plan, list(systems), top.segments, found)
        evidence = {name: one for name, one in sets.items() if name is not _WHOLE}
        for text in caveats(comparison, evidence or sets[_WHOLE], was_chosen=asked is None):
            self.notify(text)
        return comparison

    def at_level(self, source: Source) -> Source:
        """With a row for each segment, as it is, or for each document."""
        if self.testing.level == source.level:
            return source
        strips = {scorer_of(metric).method.strip for metric in self.metrics}
        if len(strips) > 1:
            raise InputError("To score whole documents, give every metric the same strip.")
        return by_document(source, strips.pop() if strips else "no", self.notify)

    def _compared(
        self, contests: Mapping[str, Contest | MeanContest], plan: Plan, systems: Systems, size: int
    ) -> Comparison:
        level = self.testing.level
        metrics = {
            label: verdict(one, plan, level) for label, one in contests.items() if one.systems
        }
        present = [name for name in systems if any(name in one.systems for one in metrics.values())]
        return Comparison(metrics, plan, present, size)

    def _gather(
        self, source: Source, shown: Sequence[str] = ()
    ) -> tuple[Evidence, dict[Any, Evidence]]:
        return gather(self.at_level(source), self.metrics, self.conclude, shown)

    @property
    def _follows_sacrebleu(self) -> bool:
        return any(metric.settings.get("convention") == "sacrebleu" for metric in self.metrics)

    @property
    def _threads(self) -> int:
        return threads_for(scorer_of(self.metrics[0]).method.threads if self.metrics else None)


def about_set(error: InputError, name: Any) -> InputError:
    return InputError(f"In the set {name!r}: {error}")


def _with_directions(sets: Mapping[Any, Evidence]) -> dict[Any, Evidence]:
    """Settle from all the sets together whether given scores are negated errors."""
    totals: dict[str, float] = {}
    for spec, one in (item for it in sets.values() for item in it.metrics.items()):
        if isinstance(one.metric, GivenMetric):
            totals[spec] = totals.get(spec, 0) + sum(entry.score for entry in one.entries.values())
    if unscored := [spec for it in sets.values() for spec in it.unscored if spec not in totals]:
        raise InputError(
            f"No segment has a {unscored[0]} score for every system, and only those can be "
            "compared. Add the scores, or compare fewer systems at a time."
        )
    given = {spec: GivenMetric.named(spec, total < 0) for spec, total in totals.items()}

    def directed(evidence: Evidence) -> Evidence:
        metrics = {label: one for label, one in evidence.metrics.items() if label not in given}
        for spec, named in given.items():
            if (one := evidence.metrics.get(spec)) and isinstance(one.metric, GivenMetric):
                metrics[named.name] = one._replace(metric=named._replace(point=one.metric.point))
        return evidence._replace(metrics=metrics)

    return {name: directed(evidence) for name, evidence in sets.items()}


def _means(sets: Sequence[Mapping[str, Contest]], plan: Plan) -> dict[str, MeanContest]:
    """For the metrics that every set has."""
    labels = [label for label in (sets[0] if sets else ()) if all(label in one for one in sets)]
    return {label: MeanContest([one[label] for one in sets], plan) for label in labels}
