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
from parbleu.scoring.spool import Spool
from parbleu.segments.chunks import Chunk, Source
from parbleu.segments.columns import cells

RowText = tuple[str | None, list[str], tuple[str, ...]]  # its source, references and outputs


class SegmentText:
    """The text of every row, noted as a source is read. It waits on disk, as the scores do."""

    def __init__(self, source: Source) -> None:
        self._chunks = source.chunks
        self._spool = Spool[tuple[Sequence[Any], ...]]()
        self.source = source._replace(chunks=self._noted)
        self.has_sources = False
        self.most_references = 0

    def __iter__(self) -> Iterator[RowText]:
        for columns in self._spool.in_order():
            yield from zip(*columns, strict=True)

    def _noted(self) -> Iterator[Chunk]:
        self._spool = Spool[tuple[Sequence[Any], ...]]()  # a source may be read twice
        for chunk in self._chunks():
            references = list(map(_listed, zip(*map(cells, chunk.references), strict=True)))
            outputs = list(zip(*map(cells, chunk.systems), strict=True))
            self.has_sources = chunk.sources is not None
            self.most_references = max(self.most_references, *map(len, references))
            self._spool[chunk.start] = chunk.sources or [None] * len(outputs), references, outputs
            yield chunk


class SegmentScores(NamedTuple):
    columns: list[tuple[str, str]]  # each system with each metric's name
    is_grouped: bool
    rows: Iterator[tuple[Any, ...]]  # an id, a label if grouped, and a value for each column
    signatures: list[tuple[str, str]]  # each with its metric's name
    text: SegmentText | None = None


def score(request: Request, listener: Listener) -> list[Scored]:
    return conclude(
        filled(request.metrics, open_source(request.files, listener)), request, listener
    )


def score_segments(
    request: Request, listener: Listener, *, as_results: bool, with_text: bool = False
) -> SegmentScores:
    """A value is a sentence score, or else its whole result. Each follows its group's tokenizer."""
    metrics, source = request.metrics, open_source(request.files, listener)
    text = SegmentText(source) if with_text else None
    board = filled(metrics, text.source if text else source, _totals if as_results else _scores)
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
    return SegmentScores(columns, is_grouped, rows(), list(dict.fromkeys(signatures)), text)


def _listed(row: tuple[Any, ...]) -> list[str]:
    texts = (text for cell in row for text in (cell if isinstance(cell, list) else [cell]))
    return [text for text in texts if text is not None]


def _scores(scorer: Scorer, _: Choice, totals: Any) -> Sequence[float]:
    matrix = as_matrix(totals, scorer.width)
    scores = array("d", [0]) * len(matrix)
    scorer.method.sentence_formula.score_rows(matrix, scores)
    return scores


def _totals(scorer: Scorer, choice: Choice, totals: Any) -> list[dict[Choice, tuple[int, ...]]]:
    return [{choice: tuple(row)} for row in as_matrix(totals, scorer.width).tolist()]
