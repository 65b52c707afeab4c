"""Scores for each system and group, or for each segment."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from parbleu.counting.chooser import Choice
from parbleu.counting.engine import as_matrix
from parbleu.jobs.request import Listener, Request, conclude, notices_of, open_source
from parbleu.metrics.metric import scorer_of
from parbleu.metrics.scorer import Scorer
from parbleu.scoring.scoreboard import Scoreboard, Scored, filled
from parbleu.scoring.spool import Spool
from parbleu.segments.checks import deliver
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
    """A value is a sentence score, or else its result's fields, written out as in a JSON object."""
    return segments_of(
        open_source(request.files, listener),
        request,
        lambda board: deliver(notices_of(board, request), listener.notify),
        as_results=as_results,
        with_text=with_text,
    )


def segments_of(
    source: Source,
    request: Request,
    review: Callable[[Scoreboard], None],
    *,
    as_results: bool,
    with_text: bool,
) -> SegmentScores:
    """Each follows its group's tokenizer. `review` gives the notices."""
    metrics, level = request.metrics, request.signed_level
    text = SegmentText(source) if with_text else None
    board = filled(metrics, text.source if text else source, _Totals if as_results else _scores)
    scored = board.results()
    review(board)

    @cache
    def writer(metric: int, choice: Choice) -> Callable[[Any], list[str]]:
        from parbleu.report.segment_json import ResultWriter

        return ResultWriter(metrics[metric], choice, level)

    def results(metric: int, kept: _Totals | list[_Totals]) -> list[str]:
        if isinstance(kept, _Totals):
            return writer(metric, kept.choice)(kept.totals)
        texts = {one: results(metric, one) for one in set(kept)}
        return [texts[one][row] for row, one in enumerate(kept)]

    def runs() -> Iterator[Iterator[tuple[Any, ...]]]:
        for ids, labels, values in board.segments(by_group=True):
            columns = [results(n, kept) if as_results else kept for (_, n), kept in values.items()]
            yield zip(ids or (), *([labels] if labels else []), *columns, strict=True)

    is_grouped = len(scored) > len(source.names.systems)
    signatures = [
        (it.name, str(scorer_of(it.metric).signature(it.stats, True).extended(level=level)))
        for row in scored
        if row.is_overall != is_grouped
        for it in row.results
    ]
    columns = [(system, metric.name) for system in source.names.systems for metric in metrics]
    rows = chain.from_iterable(runs())
    return SegmentScores(columns, is_grouped, rows, list(dict.fromkeys(signatures)), text)


def _listed(row: tuple[Any, ...]) -> list[str]:
    texts = (text for cell in row for text in (cell if isinstance(cell, list) else [cell]))
    return [text for text in texts if text is not None]


def _scores(scorer: Scorer, _: Choice, totals: Any) -> Sequence[float]:
    matrix = as_matrix(totals, scorer.width)
    scores = array("d", [0]) * len(matrix)
    scorer.method.sentence_formula.score_rows(matrix, scores)
    return scores


class _Totals:
    """A chunk's, under one choice. Where groups choose differently, it stands for each row."""

    def __init__(self, _: Scorer, choice: Choice, totals: Any) -> None:
        self.choice, self.totals = choice, totals

    def __getitem__(self, row: int) -> "_Totals":
        return self
