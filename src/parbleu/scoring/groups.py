"""Corpus scores for each group of segments, such as a domain or a language."""

from collections.abc import Collection, Iterable
from math import fsum
from typing import Any, Generic, NamedTuple

from parbleu.core.containers import is_missing
from parbleu.errors import InputError, warn
from parbleu.metrics.metric import AdditiveMetric, R
from parbleu.metrics.registry import as_metric
from parbleu.metrics.signature import Signature
from parbleu.scoring.scoreboard import filled
from parbleu.segments.checks import deliver
from parbleu.segments.chunks import in_memory
from parbleu.segments.columns import as_column, cells

MEAN = "(mean)"  # the macro-average, where it stands among the groups


class GroupScores(NamedTuple, Generic[R]):
    groups: dict[Any, R]  # in order of first appearance
    overall: R

    @property
    def mean(self) -> float:
        return macro_average([result.score for result in self.groups.values()])


def macro_average(scores: Collection[float]) -> float:
    """Each counts the same, and their order changes no digit."""
    return fsum(scores) / len(scores)


def common_signature(signatures: Iterable[Signature]) -> Signature:
    """Of several sets. Where they chose differently it says mixed, which reruns as that choice."""
    values: dict[str, dict[str, None]] = {}
    for field in (field for signature in signatures for field in signature.spelled()):
        key, _, value = field.partition(":")
        values.setdefault(key, {})[value] = None
    return Signature({key: _either(key, list(some)) for key, some in values.items()})


def _either(key: str, values: list[str]) -> str:
    if len(values) == 1:
        return values[0]
    if set(values) <= {"yes", "no", "mixed"}:
        return "mixed"
    each = (value.removeprefix("mixed[").removesuffix("]").split(",") for value in values)
    listed = ",".join(sorted({value for some in each for value in some}))
    return f"mixed[{listed}]" if key == "tok" else listed


def score_groups(
    metric: AdditiveMetric[R] | str, hypotheses: Any, references: Any, labels: Iterable[Any]
) -> GroupScores[R]:
    """Score each label's segments as a corpus of their own, and all of them as one."""
    source = in_memory({"hypotheses": hypotheses}, references, as_labels(labels))
    board = filled([as_metric(metric)], source)
    results: list[Any] = board.results()
    deliver(board.notices(), warn)
    return GroupScores({one.group: one.results[0] for one in results[:-1]}, results[-1].results[0])


def as_labels(labels: Any, what: str = "labels") -> list[Any]:
    """With None for those that are missing."""
    names = labels.tolist() if hasattr(labels, "tolist") else cells(as_column(labels, what))
    try:
        missing = set(filter(is_missing, set(names)))
    except TypeError:
        raise InputError(
            f"In {what}, each segment needs one label or number, not a list."
        ) from None
    return [None if is_missing(name) else name for name in names] if missing else list(names)
