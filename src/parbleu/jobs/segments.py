"""A score for each segment, or for each document, of one set or of many."""

from __future__ import annotations

from typing import Any

from parbleu.analysis.sets import HeldNotices, named_in, over_sets
from parbleu.jobs.request import Listener, Request, notices_of
from parbleu.jobs.score import SegmentScores, segments_of
from parbleu.jobs.sets import open_sets
from parbleu.segments.chunks import Source
from parbleu.segments.documents import at_level


def segments_by_set(
    request: Request, listener: Listener, *, as_results: bool, with_text: bool
) -> list[SegmentScores]:
    """As `score_segments` gives them. A set's name is its rows' group, unless they have labels."""

    def scored(name: Any, source: Source, held: HeldNotices) -> SegmentScores:
        rows = at_level(source, request.level, request.strips, held.notify)
        scores = segments_of(
            named_in(rows, name),
            request,
            lambda board: held.deliver(notices_of(board, request)),
            as_results=as_results,
            with_text=with_text,
        )
        columns = [(one, metric.name) for one in rows.names.systems for metric in request.metrics]
        if name is None or scores.is_grouped:
            return scores._replace(columns=columns)
        grouped = ((row[0], name, *row[1:]) for row in scores.rows)
        return scores._replace(columns=columns, is_grouped=True, rows=grouped)

    sources, _ = open_sets(request, listener)
    return over_sets(scored, sources, request.threads_to_use, listener.notify)
