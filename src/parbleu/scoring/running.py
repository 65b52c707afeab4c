"""A corpus score that grows batch by batch."""

from __future__ import annotations

import sys
from _thread import allocate_lock
from collections.abc import Iterable
from typing import Any, Generic, Self

from parbleu.counting.stats import Stats
from parbleu.errors import InputError, warn
from parbleu.metrics.metric import AdditiveMetric, R, notices_for, result_of, scorer_of
from parbleu.metrics.registry import as_metric
from parbleu.segments.checks import Names, Notice, deliver
from parbleu.segments.columns import Column
from parbleu.segments.findings import REFERENCES, Findings, Found
from parbleu.segments.layouts import LayoutError, check_layout
from parbleu.segments.rows import corpus_rows


class RunningTotal(Generic[R]):
    """Equals the corpus score for any split into batches. The metric is BLEU unless given.

    `compute` gives the notices, each of them once.
    """

    def __init__(self, metric: AdditiveMetric[R] | str | None = None) -> None:
        self.metric = as_metric(metric)
        self._lock = allocate_lock()
        self._noticed: set[str] = set()
        self.reset()

    def reset(self) -> None:
        self.stats = Stats(scorer_of(self.metric).identity)

    def update(self, hypotheses: Any, references: Any) -> None:
        doubts: Findings = {}

        def check_later(ours: Column, theirs: Column, is_text: bool) -> None:
            try:
                check_layout(ours, theirs, is_text)
            except LayoutError:
                doubts["layout", REFERENCES] = Found(len(ours), 0, None, f"{theirs[0]!s:.70}")

        rows = corpus_rows(hypotheses, references, check_later)
        chooser = scorer_of(self.metric).chooser
        counted = chooser.count_under(rows, self.stats.open_choices(chooser, rows))
        stats = Stats.of(self.stats.settings, rows.is_text, counted)
        stats.findings |= doubts
        self._add(stats)

    def compute(self) -> R:
        """The score so far. The total goes on."""
        stats = self.stats
        result: R = result_of(self.metric, stats)
        notice_once(notices_for(self.metric, [stats], [stats.findings], Names()), self._noticed)
        return result

    def merge(self, other: RunningTotal[R]) -> Self:
        """Add another total to this one."""
        if not isinstance(other, RunningTotal):
            raise InputError(f"merge takes another RunningTotal, not {other!r:.60}.")
        self._add(other.stats)
        return self

    def across_ranks(self, group: Any = None) -> RunningTotal[R]:
        """A new total over all `torch.distributed` ranks, each of which must call this."""
        distributed = sys.modules.get("torch.distributed")
        parts = [self.stats]
        if distributed is not None and distributed.is_available() and distributed.is_initialized():
            parts *= distributed.get_world_size(group)
            distributed.all_gather_object(parts, self.stats, group=group)
        total: RunningTotal[R] = RunningTotal(self.metric)
        total.stats, total._noticed = sum(parts, total.stats), self._noticed
        return total

    def _add(self, stats: Stats) -> None:
        with self._lock:
            self.stats += stats

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = {**state, "_lock": allocate_lock()}


def notice_once(notices: Iterable[Notice], noticed: set[str]) -> None:
    """For a run of many steps. `noticed` has the causes that it has heard of."""
    new = [notice for notice in notices if notice.refuses or notice.cause not in noticed]
    noticed.update(notice.cause for notice in new)
    deliver(new, warn)


def notice_in_training(
    metric: AdditiveMetric[Any], stats: Stats, name: str, noticed: set[str]
) -> None:
    """Nothing that a model writes may stop a run. Only a wrong `lang` does."""
    # Sizing a notice can take longer than the step's scores, so old causes are dropped first.
    old = {cause for cause in noticed if "lang" not in cause}
    findings = {key: found for key, found in stats.findings.items() if key[0] not in old}
    notices = notices_for(metric, [stats], [findings], Names([name]))
    notice_once(
        (one._replace(refuses=one.refuses and "lang" in one.cause) for one in notices), noticed
    )
