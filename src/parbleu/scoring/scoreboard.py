"""Totals for every system, metric and group. All that scores more than one of them goes by this."""

from _thread import allocate_lock
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

from parbleu.core.groups import Grouping
from parbleu.counting.chooser import BY_ROW, SPACED_OPENING, Choice, settled
from parbleu.counting.engine import Counted, Keep
from parbleu.counting.stats import Stats
from parbleu.counting.threads import parallel_map, threads_for
from parbleu.errors import InputError
from parbleu.metrics.metric import (
    AdditiveMetric,
    Metric,
    notices_for,
    opening_notices,
    result_for,
    result_of,
    scorer_of,
)
from parbleu.metrics.results import Result
from parbleu.metrics.scorer import Scorer
from parbleu.scoring.spool import Spool
from parbleu.segments.checks import Names, Notice, notices
from parbleu.segments.chunks import Chunk, Source, about_system, rows_by_label, whole
from parbleu.segments.findings import Findings, added, copies_in
from parbleu.segments.rows import Rows

Cell = tuple[int, int]  # a system and a metric, by position
Reduce = Callable[[Scorer, Choice, Any], Any]  # from the rows' totals to what is kept of each row

_MOST_STRAY_ROWS = 5


class Scored(NamedTuple):
    """One system on one group of segments, or on all, under every metric."""

    system: str
    group: Any
    results: Sequence[Result]
    is_overall: bool


class Segments(NamedTuple):
    """A run of rows, with what was kept of them in each cell."""

    ids: Sequence[Any] | None
    labels: Sequence[Any] | None
    values: dict[Cell, Any]


class Scoreboard:
    """Each group is a corpus, and so is the whole. With `reduce`, it also keeps every segment."""

    def __init__(
        self, metrics: Sequence[Metric[Any]], names: Names, reduce: Reduce | None = None
    ) -> None:
        self.metrics, self.names, self._reduce = metrics, names, reduce
        self._cells = list(product(range(len(names.systems)), range(len(metrics))))
        self._totals: dict[Cell, dict[Any, Stats]] = {cell: {} for cell in self._cells}
        self._findings: dict[Cell, Findings] = {cell: {} for cell in self._cells}
        self._first_rows: dict[Any, int] = {}  # of each label
        # Each value here is a dictionary, with what was kept under each choice of tokenizer.
        self._kept = Spool[Segments]()
        self._chunks: list[Chunk] = []  # for the metrics whose counts do not add

    def counted(self, chunk: Chunk, choices: Collection[Choice]) -> "Scoreboard":
        """A scoreboard like this one with that chunk alone, to be merged."""
        part = Scoreboard(self.metrics, self.names, self._reduce)
        grouping = Grouping(chunk.labels or ())
        groups = grouping.labels
        part._first_rows = {label: chunk.start + n for n, label in enumerate(groups)}
        kept, systems = {}, chunk.rows()
        for cell in self._cells:
            rows, metric = systems[cell[0]], self.metrics[cell[1]]
            if not isinstance(metric, AdditiveMetric):
                part._chunks = [chunk]
                continue
            keep: Keep = "totals" if len(groups) > 1 or self._reduce else None
            try:
                counted = scorer_of(metric).chooser.count_under(
                    rows, choices, keep, in_groups=bool(groups)
                )
            except InputError as error:
                raise about_system(error, self.names.systems[cell[0]], len(systems)) from None
            sums = _once_each(counted, lambda _, one: _by_group(one, grouping))
            findings = next(iter(counted.values())).findings | copies_in(rows, chunk.sources)
            by_label = {}
            if chunk.labels and _marks_in(findings):
                by_label = _findings_by_label(scorer_of(metric), rows, chunk.labels)
            for number, label in enumerate(groups or [None]):
                totals = {choice: sums[choice][number] for choice in sums}
                stats = Stats(scorer_of(metric).identity, rows.is_text, totals, by_label.get(label))
                part._totals[cell][label] = stats
            part._findings[cell] = added({}, findings, chunk.start)
            if self._reduce:
                kept[cell] = self._reduced(scorer_of(metric), counted, self._reduce)
        if self._reduce:
            part._kept[chunk.start] = Segments(chunk.ids, chunk.labels, kept)
        return part

    def merge(self, other: "Scoreboard") -> None:
        for cell, totals in self._totals.items():
            for label, stats in other._totals[cell].items():
                totals[label] = totals[label] + stats if label in totals else stats
            if other._findings[cell]:
                self._findings[cell] = added(self._findings[cell], other._findings[cell])
        for label, row in other._first_rows.items():
            self._first_rows[label] = min(row, self._first_rows.get(label, row))
        self._kept.update(other._kept)
        self._chunks += other._chunks

    def overall(self, cell: Cell) -> Stats:
        return sum(self._totals[cell].values(), Stats(scorer_of(self.metrics[cell[1]]).identity))

    def lacking(self) -> set[Choice]:
        """The choices that the groups and the whole call for, if any has not been counted."""
        corpora = [
            one
            for cell in self._cells
            for one in (self.overall(cell), *self._totals[cell].values())
        ]
        if not any(stats.lacking() for stats in corpora):
            return set()
        return {choice for stats in corpora for choice in stats.lacking() or [stats.choice]}

    def results(self) -> list[Scored]:
        """For each system, its groups in order of first appearance, and then the whole."""
        labels = sorted(self._first_rows, key=self._first_rows.__getitem__)
        scored = []
        for number, system in enumerate(self.names.systems):
            columns = [self._results((number, n), labels) for n in range(len(self.metrics))]
            *groups, overall = zip(*columns, strict=True)
            scored += [Scored(system, *pair, False) for pair in zip(labels, groups, strict=True)]
            scored.append(Scored(system, None, overall, True))
        return scored

    def notices(self) -> Iterator[Notice]:
        """Call `results` first."""
        for n, metric in enumerate(self.metrics):
            cells = [cell for cell in self._cells if cell[1] == n]
            by_system = [self._findings[cell] for cell in cells]
            yield from notices_for(metric, [*map(self.overall, cells)], by_system, self.names)
            for label, group in self._totals[0, n].items():
                if label is not None:
                    yield from opening_notices(metric, group)
                    yield from self._refusals_of(label, metric, cells)

    def _refusals_of(self, label: Any, metric: Metric[Any], cells: list[Cell]) -> Iterator[Notice]:
        """Subword marks that are rare in the whole may fill one group."""
        groups = [self._totals[cell][label] for cell in cells]
        if any(marks := [_marks_in(group.findings) for group in groups]):
            systems, references = ([f"{one} ({label})" for one in side] for side in self.names[:2])
            names = self.names._replace(systems=systems, references=references)
            may_refuse = scorer_of(metric).method.may_refuse
            found = notices(marks, groups[0].tally.segments, names, may_refuse)
            yield from (one for one in found if one.refuses)

    def segments(self, *, by_group: bool) -> Iterator[Segments]:
        """What was kept, in order, as cut for each row's group or for the whole."""
        overall = {cell: self.overall(cell).choice for cell in self._cells}
        choices = {
            cell: {label: stats.choice for label, stats in totals.items()}
            for cell, totals in self._totals.items()
        }
        for ids, labels, kept in self._kept.in_order():
            values = {cell: by_choice.get(overall[cell]) for cell, by_choice in kept.items()}
            for cell in kept if by_group and labels else ():
                values[cell] = _as_chosen(kept[cell], choices[cell], labels or ())
            yield Segments(ids, labels, values)

    def _results(self, cell: Cell, labels: list[Any]) -> list[Result]:
        metric = self.metrics[cell[1]]
        if isinstance(metric, AdditiveMetric):
            corpora = [*map(self._totals[cell].__getitem__, labels), self.overall(cell)]
            return [result_of(metric, stats) for stats in corpora]
        chunk = whole(sorted(self._chunks, key=lambda chunk: chunk.start))
        rows, members = chunk.rows()[cell[0]], rows_by_label(chunk.labels or ())
        overall: Result = result_for(metric, rows)
        self._totals[cell], self._findings[cell] = {None: overall.stats}, overall.stats.findings
        return [*(result_for(metric, rows.take(members[label])) for label in labels), overall]

    @staticmethod
    def _reduced(
        scorer: Scorer, counted: dict[Choice, Counted], reduce: Reduce
    ) -> dict[Choice, Any]:
        return _once_each(counted, lambda choice, one: reduce(scorer, choice, one.each))


def filled(
    metrics: Sequence[Metric[Any]], source: Source, reduce: Reduce | None = None
) -> Scoreboard:
    """Count all of a source, under the choices of tokenizer that it turns out to need."""
    choosers = [
        scorer_of(one).chooser if isinstance(one, AdditiveMetric) else None for one in metrics
    ]
    automatic = next((n for n, one in enumerate(choosers) if one and one.is_auto), None)
    # A chunk in memory is large, and its engine has the threads.
    threads = 1 if source.is_in_memory else threads_for(scorer_of(metrics[0]).method.threads)
    chunks = source.chunks()
    head = [next(chunks)]

    def count(choices: Collection[Choice], board: Scoreboard | None = None) -> Scoreboard:
        total, lock = board or Scoreboard(metrics, source.names, reduce), allocate_lock()

        def add(chunk: Chunk) -> None:
            part = total.counted(chunk, choices)
            with lock:
                total.merge(part)

        rest = chunks if head else source.chunks()
        add(head.pop() if head else next(rest))  # so that a single chunk has every thread
        parallel_map(add, rest, threads)
        return total

    if automatic is None:
        return count([BY_ROW])
    chooser = scorer_of(metrics[automatic]).chooser
    if source.can_be_read_twice:
        return settled(count, chooser.guess(head[0].rows()[0]))
    board = Scoreboard(metrics, source.names, reduce)
    for chunk in chain([head.pop()], chunks):
        so_far = board.overall((0, automatic))
        choices = so_far.open_choices(chooser, chunk.rows()[0])
        if so_far.tally.unspaced_rows or so_far.tally.spaced_rows > SPACED_OPENING:
            # The open choices are now fixed, so the rest can be counted in any order.
            head.append(chunk)
            return count(choices, board)
        board.merge(board.counted(chunk, choices))
    return board


def _as_chosen(kept: dict[Choice, Any], choices: dict[Any, Choice], labels: Sequence[Any]) -> Any:
    """What was kept of each row, under the choice of its label."""
    by_label = {label: kept[choices[label]] for label in set(labels)}
    if len(set(map(id, by_label.values()))) == 1:
        return by_label[labels[0]]
    return [by_label[label][row] for row, label in enumerate(labels)]


def _once_each(
    counted: dict[Choice, Counted], function: Callable[[Choice, Counted], Any]
) -> dict[Choice, Any]:
    """Choices that cut the rows alike share their counts, and so can share this."""
    first = {id(one): choice for choice, one in counted.items()}
    values = {key: function(choice, counted[choice]) for key, choice in first.items()}
    return {choice: values[id(one)] for choice, one in counted.items()}


def _marks_in(findings: Findings) -> Findings:
    """Those that are too many to be strays."""
    return {
        (cause, side): found
        for (cause, side), found in findings.items()
        if cause in ("subwords", "escapes") and found.rows > _MOST_STRAY_ROWS
    }


def _findings_by_label(scorer: Scorer, rows: Rows, labels: Sequence[Any]) -> dict[Any, Findings]:
    """A finding names only its first row, so each group is counted again."""
    engine, members = scorer.chooser.engine(BY_ROW, rows.is_text), rows_by_label(labels)
    return {label: engine.count(rows.take(some)).findings for label, some in members.items()}


def _by_group(counted: Counted, grouping: Grouping) -> list[tuple[int, ...]]:
    return grouping.sums(counted.each) if len(grouping.labels) > 1 else [counted.total]
