"""Sources in, a comparison out. Python and the command both come through here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from parbleu.analysis.caveats import caveats
from parbleu.analysis.comparison import Comparison
from parbleu.analysis.contests import Contest, MeanContest, contests_on, hold
from parbleu.analysis.evidence import Evidence, gather, with_directions
from parbleu.analysis.plan import (
    MAX_SETS,
    Plan,
    Systems,
    Testing,
    among,
    check,
    plan_for,
    systems_of,
)
from parbleu.analysis.sets import HeldNotices, Roster, SetSource, as_sets, over_sets
from parbleu.analysis.units import kind_for
from parbleu.analysis.verdicts import verdict
from parbleu.counting.threads import threads_for
from parbleu.errors import InputError, Notify
from parbleu.metrics.metric import Metric, scorer_of
from parbleu.scoring.groups import MEAN
from parbleu.scoring.scoreboard import Scoreboard
from parbleu.scoring.standings import WHOLE, refuse_the_means_name
from parbleu.segments.checks import Notice, deliver
from parbleu.segments.chunks import Source
from parbleu.segments.documents import at_level


class Study(NamedTuple):
    """What to measure and how to test it. With given scores, `metrics` may be empty."""

    metrics: Sequence[Metric[Any]]
    testing: Testing
    notify: Notify
    notices_of: Callable[[Scoreboard], Iterable[Notice]] = Scoreboard.notices
    threads: int | None = None  # used if there is no metric, which would have its own

    def of_source(self, source: Source) -> Comparison:
        """If its rows have labels, each label is a set."""
        check(self.testing)
        systems = systems_of(source.names.systems, self.testing.runs)
        plan_for(self.testing, systems, [len(systems)], lambda _: None)  # refuse before reading
        sets = gather(
            self.at_level(source, self.notify),
            self.metrics,
            lambda board: deliver(self.notices_of(board), self.notify),
        )
        return self.of_evidence(sets, systems)

    def of_sets(self, sources: Sequence[SetSource], order: Sequence[str] = ()) -> Comparison:
        return self.of_evidence(*self.gathered(sources, order))

    def gathered(
        self, sources: Sequence[SetSource], order: Sequence[str]
    ) -> tuple[dict[Any, Evidence], Systems]:
        """A set may lack some outputs. They are listed in `order`, and then as they appear."""

        def work(
            name: Any, source: Source, held: HeldNotices
        ) -> tuple[Source, dict[Any, Evidence]]:
            rows = self.at_level(source, held.notify)
            parts = gather(rows, self.metrics, lambda it: held.deliver(self.notices_of(it)), name)
            return source, as_sets(name, parts)

        check(self.testing)
        if not sources:
            raise InputError("There are no sets to compare.")
        if len(sources) > MAX_SETS:
            raise InputError(f"That is {len(sources):,} sets, and the limit is {MAX_SETS:,}.")
        found = over_sets(work, sources, self._threads, self.notify)
        outputs, runs = Roster.of([source for source, _ in found], order)
        sets = {name: evidence for _, parts in found for name, evidence in parts.items()}
        return sets, systems_of(outputs, self.testing.runs or runs)

    def of_evidence(self, sets: Mapping[Any, Evidence], systems: Systems) -> Comparison:
        refuse_the_means_name(sets)
        sets = with_directions(sets)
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
        means = _means([one for name, one in held.items() if name is not WHOLE], plan)
        contests = [contest for one in held.values() for contest in one.values()]
        hold(contests, list(means.values()), plan, self._threads)

        found = {name: self._compared(held[name], plan, systems, sets[name].size) for name in sets}
        whole = found.pop(WHOLE, None)
        if found:
            size = sum(one.segments for one in found.values())
            found[MEAN] = self._compared(means, plan, systems, size)
        top = whole or found[MEAN]
        comparison = Comparison(top.metrics, plan, list(systems), top.segments, found)
        for text in caveats(comparison, sets, was_chosen=asked is None):
            self.notify(text)
        return comparison

    def at_level(self, source: Source, notify: Notify) -> Source:
        strips = [scorer_of(metric).method.strip for metric in self.metrics]
        return at_level(source, self.testing.level, strips, notify)

    def _compared(
        self, contests: Mapping[str, Contest | MeanContest], plan: Plan, systems: Systems, size: int
    ) -> Comparison:
        level = self.testing.level
        metrics = {
            label: verdict(one, plan, level) for label, one in contests.items() if one.systems
        }
        present = [name for name in systems if any(name in one.systems for one in metrics.values())]
        return Comparison(metrics, plan, present, size)

    @property
    def _follows_sacrebleu(self) -> bool:
        return any(metric.settings.get("convention") == "sacrebleu" for metric in self.metrics)

    @property
    def _threads(self) -> int:
        return threads_for(
            scorer_of(self.metrics[0]).method.threads if self.metrics else self.threads
        )


def _means(sets: Sequence[Mapping[str, Contest]], plan: Plan) -> dict[str, MeanContest]:
    """For the metrics that every set has."""
    labels = [label for label in (sets[0] if sets else ()) if all(label in one for one in sets)]
    return {label: MeanContest([one[label] for one in sets], plan) for label in labels}
