"""Scores for each system and group, or for each segment."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from parbleu.counting.chooser import Choice
from parbleu.counting.engine import as_matrix
from parbleu.counting.stats import Stats
from parbleu.jobs.request import Listener, Request, conclude, open_source
from parbleu.metrics.metric import result_of, scorer_of
from parbleu.metrics.scorer import Scorer
from parbleu.scoring.scoreboard import Scored, filled


class SegmentScores(NamedTuple):
    columns: list[tuple[str, str]]  # each system with each metric's name
    is_grouped: bool
    rows: Iterator[tuple[Any, ...]]  # an id, a label if grouped, and a value for each column
    signatures: list[tuple[str, str]]  # each with its metric's name


def score(request: Request, listener: Listener) -> list[Scored]:
    return conclude(
        filled(request.metrics, open_source(request.files, listener)), request, listener
    )


def score_segments(request: Request, listener: Listener, *, as_results: bool) -> SegmentScores:
    """A value is a sentence score, or else its whole result. Each follows its group's tokenizer."""
    metrics, source = request.metrics, open_source(request.files, listener)
    board = filled(metrics, source, _totals if as_results else _scores)
    scored = conclude(board, request, listener)

    def results(metric: Any, totals: Sequence[Any]) -> Iterator[Any]:
        identity = scorer_of(metric).identity
        return (result_of(metric, Stats(identity, True, one), True) for one in totals)

    def rows() -> Iterator[tuple[Any, ...]]:
        for ids, labels, values in board.segments(by_group=True):
            columns = [
                results(metrics[n], kept) if as_results else kept for (_, n), kept in values.items()
            ]
            yield from zip(ids or (), *([labels] if labels else []), *columns, strict=True)

    is_grouped = len(scored) > len(source.names.systems)
    signatures = [
        (result.name, str(scorer_of(result.metric).signature(result.stats, is_sentence=True)))
        for row in scored
        if row.is_overall != is_grouped
        for result in row.results
    ]
    columns = [(system, metric.name) for system in source.names.systems for metric in metrics]
    return SegmentScores(columns, is_grouped, rows(), list(dict.fromkeys(signatures)))


def _scores(scorer: Scorer, _: Choice, totals: Any) -> Sequence[float]:
    matrix = as_matrix(totals, scorer.width)
    scores = array("d", [0]) * len(matrix)
    scorer.method.sentence_formula.score_rows(matrix, scores)
    return scores


def _totals(scorer: Scorer, choice: Choice, totals: Any) -> list[dict[Choice, tuple[int, ...]]]:
    return [{choice: tuple(row)} for row in as_matrix(totals, scorer.width).tolist()]
