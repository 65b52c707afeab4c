"""Corpus scores for each group of segments, such as a domain or a language."""

from collections.abc import Iterable
from typing import Any, Generic, NamedTuple

from parbleu.core.batch import is_missing
from parbleu.errors import InputError, warn
from parbleu.metrics.metric import AdditiveMetric, R
from parbleu.metrics.registry import as_metric
from parbleu.scoring.scoreboard import filled
from parbleu.segments.checks import deliver
from parbleu.segments.chunks import in_memory
from parbleu.segments.columns import as_column, cells


class GroupScores(NamedTuple, Generic[R]):
    groups: dict[Any, R]  # in order of first appearance
    overall: R


def score_groups(
    metric: AdditiveMetric[R] | str, hypotheses: Any, references: Any, labels: Iterable[Any]
) -> GroupScores[R]:
    """Score each label's segments as a corpus of their own, and all of them as one."""
    source = in_memory({"hypotheses": hypotheses}, references, as_labels(labels))
    board = filled([as_metric(metric)], source)
    results: list[Any] = board.results()
    deliver(board.notices(), warn)
    return GroupScores({one.group: one.results[0] for one in results[:-1]}, results[-1].results[0])


def as_labels(labels: Any) -> list[Any]:
    """With None for those that are missing."""
    names = labels.tolist() if hasattr(labels, "tolist") else cells(as_column(labels, "labels"))
    try:
        missing = set(filter(is_missing, set(names)))
    except TypeError:
        raise InputError("Each segment needs one label, such as a string or a number.") from None
    return [None if is_missing(name) else name for name in names] if missing else list(names)
