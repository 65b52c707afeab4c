"""A source read into what a comparison needs of it: every output's counts for every segment."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parbleu.analysis.given import FixedPoint, GivenMetric, as_numbers
from parbleu.analysis.plan import MAX_SETS
from parbleu.analysis.resampling import Counts, Sums, compact
from parbleu.analysis.sets import named_in
from parbleu.counting.chooser import Choice
from parbleu.counting.ngrams import Scores
from parbleu.counting.tally import TALLY_SIZE
from parbleu.errors import InputError
from parbleu.metrics.metric import Metric, scorer_of
from parbleu.metrics.results import Result
from parbleu.metrics.scorer import Scorer
from parbleu.metrics.signature import Signature
from parbleu.scoring.scoreboard import Scoreboard, Scored, filled
from parbleu.scoring.standings import WHOLE
from parbleu.segments.chunks import Chunk, GivenScores, Source, each_given

Positions = NDArray[np.intp]

_TIE = 1e-10  # differences this close are equal but for rounding


class Entry(NamedTuple):
    """One output under one metric."""

    score: float
    counts: Counts  # a row for each segment
    result: Result | None = None


class Measured(NamedTuple):
    """The outputs under one metric."""

    metric: Metric[Any] | GivenMetric
    entries: dict[str, Entry]
    score_rows: Callable[[Sums], Scores]
    signature: Signature
    tie: float = _TIE
    kept: Positions | None = None  # the rows that every output has a score for, if not all

    @property
    def segments(self) -> int:
        return len(next(iter(self.entries.values())).counts if self.kept is None else self.kept)


class Evidence(NamedTuple):
    """One set's counts, under every metric."""

    size: int
    metrics: dict[str, Measured]  # given scores go by their spec, such as `errors:lower`
    unscored: Sequence[str] = ()  # the specs for which no row has every output's score
    documents: Positions | None = None  # for each row, a place in `document_ids`
    document_ids: Sequence[str] = ()  # sorted
    outputs: Sequence[str] = ()  # with those that have no scores at all


class _Numbering:
    """A column of ids, kept as numbers while its chunks go by."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}
        self.parts: dict[int, Positions] = {}

    def add(self, start: int, ids: Sequence[Any] | None) -> None:
        if ids:
            for one in dict.fromkeys(ids):
                self.numbers.setdefault(one, len(self.numbers))
            self.parts[start] = np.fromiter(map(self.numbers.__getitem__, ids), np.intp, len(ids))

    def column(self) -> Positions:
        return np.concatenate(list(self.parts.values()))


class _Sidelines:
    """The labels, documents and given scores, which a scoreboard does not count.

    They are kept by each chunk's first row, so that a second reading replaces the first.
    """

    def __init__(self) -> None:
        self.labels, self.documents = _Numbering(), _Numbering()
        self._scores: dict[int, GivenScores] = {}

    def note(self, chunk: Chunk) -> Chunk:
        self.labels.add(chunk.start, chunk.labels)
        self.documents.add(chunk.start, chunk.documents)
        if len(self.labels.numbers) > MAX_SETS:
            raise InputError(
                f"There are over {MAX_SETS:,} groups, the most that can be compared. If the labels "
                "name documents, pass them as documents= (--documents)."
            )
        self._scores[chunk.start] = each_given(chunk.scores, as_numbers) or {}
        return chunk

    def scores(self) -> GivenScores:
        parts = list(self._scores.values())
        return each_given(parts[0], lambda *at: _column(parts, at[0], at[1])) or {}

    def members(self) -> dict[Any, Positions]:
        """Each label's rows."""
        if not self.labels.parts:
            return {}
        numbers = self.labels.column()
        rows = np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()[:-1])
        return dict(zip(self.labels.numbers, rows, strict=True))


def _column(parts: list[GivenScores], metric: str, system: str) -> Scores:
    return np.concatenate([part[metric][system] for part in parts])


def gather(
    source: Source,
    metrics: Sequence[Metric[Any]] = (),
    review: Callable[[Scoreboard], None] = lambda _: None,
    name: Any = None,
) -> dict[Any, Evidence]:
    """Read a source into evidence for the whole and for each group.

    `review` is called with the filled scoreboard to give its notices, in which `name` is the set.
    """
    sidelines, outputs = _Sidelines(), source.names.systems

    def chunks() -> Iterator[Chunk]:
        return map(sidelines.note, source.chunks())

    scored: Sequence[Scored] = ()
    if metrics:
        board = filled(metrics, named_in(source, name)._replace(chunks=chunks), _segment_counts)
        scored = board.results()
        review(board)
    else:
        for _ in chunks():
            pass
    scores, members = sidelines.scores(), sidelines.members()
    size = _size(scored, scores)
    ids = list(map(str, sidelines.documents.numbers))
    documents = sidelines.documents.column() if ids else None
    results: dict[tuple[bool, Any], list[Sequence[Result]]] = {}
    for row in scored:
        results.setdefault((row.is_overall, row.group), []).append(row.results)

    def evidence(key: tuple[bool, Any], counts: list[list[Counts]], rows: Any) -> Evidence:
        measured = _counted(outputs, results.get(key, []), counts, rows)
        for spec, columns in scores.items():
            if given := _given(spec, {name: values[rows] for name, values in columns.items()}):
                measured[spec] = given
        unscored = [spec for spec in scores if spec not in measured]
        part = Evidence(size if key[0] else len(rows), measured, unscored, outputs=outputs)
        return part if documents is None else _with_documents(part, documents[rows], ids)

    refuse_clashes(_labels(metrics), scores)
    whole = evidence((True, None), _kept(board, by_group=False) if metrics else [], slice(None))
    counts = _kept(board, by_group=True) if metrics and members else []
    groups = {label: evidence((False, label), counts, rows) for label, rows in members.items()}
    return {WHOLE: whole, **groups}


def with_directions(sets: Mapping[Any, Evidence]) -> dict[Any, Evidence]:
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
                metrics[named.name] = one._replace(
                    metric=named._replace(point=one.metric.point),
                    signature=Signature(better="higher" if named.higher_is_better else "lower"),
                )
        return evidence._replace(metrics=metrics)

    return {name: directed(evidence) for name, evidence in sets.items()}


def _size(scored: Sequence[Scored], scores: GivenScores) -> int:
    if scored:
        return scored[-1].results[0].segments
    size = next((len(values) for given in scores.values() for values in given.values()), 0)
    if not size:
        raise InputError("There are no segments to score.")
    return size


def _segment_counts(scorer: Scorer, _: Choice, totals: Any) -> Counts:
    return compact(np.reshape(totals, (-1, scorer.width))[:, TALLY_SIZE:])


def _kept(board: Scoreboard, *, by_group: bool) -> list[list[Counts]]:
    """By metric and then by output."""
    parts = [part.values for part in board.segments(by_group=by_group)]
    outputs = range(len(board.names.systems))
    return [
        [np.concatenate([part[output, n] for part in parts]) for output in outputs]
        for n in range(len(board.metrics))
    ]


def _counted(
    outputs: Sequence[str], results: list[Sequence[Result]], counts: list[list[Counts]], rows: Any
) -> dict[str, Measured]:
    measured = []
    for theirs, columns in zip(zip(*results, strict=True), counts, strict=True):
        entries = {
            name: Entry(result.score, column[rows], result)
            for name, result, column in zip(outputs, theirs, columns, strict=True)
        }
        metric, signature = theirs[0].metric, theirs[0].signature_fields
        measured.append(Measured(metric, entries, scorer_of(metric).score_rows, signature))
    return dict(zip(_labels([one.metric for one in measured]), measured, strict=True))


def _given(spec: str, columns: Mapping[str, Scores]) -> Measured | None:
    """On the rows that every output has a score for. One with no scores at all is left out."""
    columns = {name: values for name, values in columns.items() if not np.isnan(values).all()}
    is_kept = ~np.isnan(list(columns.values())).any(axis=0)
    kept = np.flatnonzero(is_kept)
    if not columns or not len(kept):
        return None
    point = FixedPoint.holding(columns, kept)
    entries = {
        name: Entry(math.fsum(values[kept].tolist()) / len(kept), point.counts(values, is_kept))
        for name, values in columns.items()
    }
    return Measured(
        GivenMetric.named(spec)._replace(point=point),
        entries,
        point.score_rows,
        Signature(),
        4 * point.step,
        None if is_kept.all() else kept,
    )


def _with_documents(part: Evidence, numbers: Positions, ids: list[str]) -> Evidence:
    """The documents are numbered by their sorted ids, so the order of rows changes nothing."""
    present, places = np.unique(numbers, return_inverse=True)
    names = [ids[number] for number in present.tolist()]
    ranks = np.argsort(sorted(range(len(names)), key=names.__getitem__))
    return part._replace(documents=ranks[places], document_ids=sorted(names))


def _labels(metrics: Sequence[Any]) -> list[str]:
    """The metrics' names, with a number on any that repeats."""
    names = [metric.name for metric in metrics]
    uses = [names[: i + 1].count(name) for i, name in enumerate(names)]
    return [name if use == 1 else f"{name} ({use})" for name, use in zip(names, uses, strict=True)]


def refuse_clashes(labels: list[str], scores: Iterable[str]) -> None:
    taken = {label.lower() for label in labels}
    for name in (GivenMetric.named(spec).name for spec in scores):
        if name.lower() in taken:
            raise InputError(f"Two metrics are called {name!r}. Give the scores another name.")
        taken.add(name.lower())
