"""Scores for systems against sets, with the means over sets and runs, and other metrics' scores."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from parbleu.analysis.plan import systems_of
from parbleu.analysis.sets import HeldNotices, Roster, as_sets, named_in, no_mean_for, over_sets
from parbleu.jobs.request import Listener, Request, notices_of
from parbleu.jobs.sets import open_sets
from parbleu.scoring.groups import MEAN
from parbleu.scoring.scoreboard import filled
from parbleu.scoring.standings import WHOLE, Standing, Summaries, Summary, standings_of
from parbleu.segments.chunks import Chunk, Source
from parbleu.segments.documents import at_level

if TYPE_CHECKING:
    from parbleu.analysis.evidence import Evidence


class _Scores(NamedTuple):
    """Of one source, by group."""

    source: Source
    counted: dict[Any, Summaries]
    given: dict[Any, Evidence]


def standings(request: Request, listener: Listener) -> list[Standing]:
    def scored(name: Any, source: Source, notices: HeldNotices) -> _Scores:
        rows = at_level(source, request.level, request.strips, notices.notify)
        return _scored(name, rows, request, notices)

    sources, order = open_sets(request, listener)
    found = over_sets(scored, sources, request.threads_to_use, listener.notify)
    sets = {name: one for scores in found for name, one in scores.counted.items()}
    if request.files.scores:
        given = {name: one for scores in found for name, one in scores.given.items()}
        for name, summaries in _given(given, request, listener):
            sets[name] = sets.get(name, {}) | summaries
    rows = standings_of(sets, systems_of(*Roster.of([one.source for one in found], order)))
    if lacking := [row.system for row in rows if row.group == MEAN and not any(row.results)]:
        listener.notify(no_mean_for(lacking))
    return rows


def _scored(name: Any, source: Source, request: Request, notices: HeldNotices) -> _Scores:
    sidelines: dict[int, Chunk] = {}

    def chunks() -> Iterator[Chunk]:
        for chunk in source.chunks():
            if request.files.scores:
                sidelines[chunk.start] = Chunk(
                    chunk.start, [], [], chunk.labels, scores=chunk.scores
                )
            yield chunk

    counted: dict[Any, Summaries] = {}
    if request.metrics:
        board = filled(request.metrics, named_in(source, name)._replace(chunks=chunks))
        outputs = dict(zip(board.names.systems, source.names.systems, strict=True))
        for system, group, results, is_overall in board.results():
            summaries = counted.setdefault(WHOLE if is_overall else group, {})
            for number, result in enumerate(results):
                summary = Summary.of(result, request.signed_level)
                summaries.setdefault(number, {})[outputs[system]] = summary
        notices.deliver(notices_of(board, request))
    else:
        list(chunks())
    given: dict[Any, Evidence] = {}
    if any(chunk.scores for chunk in sidelines.values()):
        from parbleu.analysis.evidence import gather

        given = gather(source._replace(chunks=lambda: iter(sidelines.values())))
    return _Scores(source, as_sets(name, counted), as_sets(name, given))


def _given(
    sets: dict[Any, Evidence], request: Request, listener: Listener
) -> Iterator[tuple[Any, Summaries]]:
    from parbleu.analysis.caveats import of_missing_scores
    from parbleu.analysis.evidence import refuse_clashes, with_directions

    sets = with_directions(sets)
    for text in of_missing_scores(sets):
        listener.notify(text)
    for name, evidence in sets.items():
        refuse_clashes([metric.name for metric in request.metrics], evidence.metrics)
        summaries: Summaries = {}
        for label, one in evidence.metrics.items():
            better = one.metric.higher_is_better
            fields = one.signature.extended(level=request.signed_level)
            summaries[label] = {
                output: Summary(label, entry.score, one.segments, fields, better)
                for output, entry in one.entries.items()
            }
        yield name, summaries
