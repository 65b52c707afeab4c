"""Scores for a Dask DataFrame. Workers count their own partitions, and return only counts."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

from parbleu.counting.chooser import Choice, settled
from parbleu.counting.stats import Stats
from parbleu.errors import InputError, require
from parbleu.metrics.metric import AdditiveMetric, Metric, review, scorer_of
from parbleu.metrics.registry import MetricLike, as_metric
from parbleu.segments.rows import References, Rows, corpus_rows

__all__ = ["corpus_score", "score_column"]

_LIST = re.compile(r"""[\[(]+(['"].*['"]|-?\d+,? [\d ,-]+),?[\])]+""", re.DOTALL)


def corpus_score(
    frame: Any, hypothesis: str, references: str | Sequence[str], metric: MetricLike = None
) -> Any:
    """The corpus score of a column against one or more others. The metric is BLEU unless given."""
    metric = as_metric(metric)
    frame = _narrowed(frame, hypothesis, references)
    return metric.score(_counted(frame, hypothesis, references, metric))


def score_column(
    frame: Any, hypothesis: str, references: str | Sequence[str], metric: MetricLike = None
) -> Any:
    """A lazy Series of sentence scores.

    This first reads every row once, to check the text and to choose the tokenizer for the whole.
    """
    metric = as_metric(metric)
    frame = _narrowed(frame, hypothesis, references)
    stats = _counted(frame, hypothesis, references, metric)
    review(metric, stats)
    meta = (metric.name, "float64")
    return frame.map_partitions(_scores, hypothesis, references, metric, stats.choice, meta=meta)


def _counted(
    frame: Any, hypothesis: str, references: str | Sequence[str], metric: AdditiveMetric[Any]
) -> Stats:
    dask = require("dask", extra="dask")
    guess = scorer_of(metric).chooser.guess(_rows(_opening(frame), hypothesis, references))

    def count(choices: Collection[Choice]) -> Stats:
        arguments = hypothesis, references, metric, list(choices)
        tasks = (dask.delayed(_count)(part, *arguments) for part in frame.to_delayed())
        return sum(dask.compute(*tasks), metric.stats((), ()))

    return settled(count, guess)


def _narrowed(frame: Any, hypothesis: str, references: str | Sequence[str]) -> Any:
    """Only the columns that are scored, so that the others are never read."""
    if not hasattr(frame, "map_partitions"):
        raise InputError("This takes a Dask DataFrame. For one in memory, call corpus_bleu.")
    names = list(dict.fromkeys([hypothesis, *_listed(references)]))
    for name in names:
        if name not in frame.columns:
            raise InputError(f"There is no column {name!r} among {list(frame.columns)}.")
    return frame[names]


def _opening(frame: Any) -> Any:
    """The first rows, once it is clear that Dask has not spelled their lists out as text."""
    for part in frame.partitions:
        if len(rows := part.compute().head(1000)):  # a filter can leave the first ones empty
            break
    if require("dask", extra="dask").config.get("dataframe.convert-string") is not False:
        for name in rows.columns:
            spelled = [isinstance(cell, str) and _LIST.fullmatch(cell) for cell in rows[name]]
            if 10 * sum(map(bool, spelled)) > len(rows):
                raise InputError(
                    f"The column {name!r} seems to hold lists that Dask has turned into strings. "
                    'Call dask.config.set({"dataframe.convert-string": False}) before you make '
                    "the frame. If they are meant as text, that also lets them through."
                )
    return rows


def _listed(references: str | Sequence[str]) -> Sequence[str]:
    return [references] if isinstance(references, str) else references


def _rows(part: Any, hypothesis: str, references: str | Sequence[str]) -> Rows:
    streams = [part[name] for name in _listed(references)]
    rows = corpus_rows(part[hypothesis], References.from_streams(streams, reused=False))
    rows.numbers = part.index
    return rows


def _count(
    part: Any, hypothesis: str, references: Any, metric: Metric[Any], choices: list[Choice]
) -> Stats:
    rows, scorer = _rows(part, hypothesis, references), scorer_of(metric)
    return Stats.of(scorer.identity, rows.is_text, scorer.chooser.count_under(rows, choices))


def _scores(
    part: Any, hypothesis: str, references: Any, metric: Metric[Any], choice: Choice
) -> Any:
    rows = _rows(part, hypothesis, references)
    scores = scorer_of(metric).chooser.engine(choice, rows.is_text).count(rows, "scores").each
    return require("pandas", extra="dask").Series(scores, part.index, "float64", metric.name)
