"""Minimum Bayes risk selection."""

from typing import Any

import numpy as np

from parbleu.errors import InputError
from parbleu.metrics.registry import MetricLike, as_metric
from parbleu.segments.columns import as_column


def mbr_select(candidates: Any, metric: MetricLike = None) -> int:
    """The index of the candidate with the best mean score against all candidates, itself included.

    The metric is BLEU unless given; ties go to the first.
    """
    metric = as_metric(metric)
    column = as_column(candidates, "candidates")
    if not column:
        raise InputError("There are no candidates to select from.")
    return best_in(metric.pairwise(column, column), metric.higher_is_better)


def best_in(pairs: Any, higher_is_better: bool) -> int:
    means = np.sort(pairs, axis=1).mean(axis=1)  # sorted, for exact ties
    return int(means.argmax() if higher_is_better else means.argmin())
