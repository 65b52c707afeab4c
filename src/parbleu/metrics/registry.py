"""Every metric, and the ways that callers name one: an object, a name or a signature."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from parbleu.errors import InputError
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.chrf import CHRF
from parbleu.metrics.metric import AdditiveMetric, Metric, settings_in, settings_named, spec_of
from parbleu.metrics.nist import NIST
from parbleu.metrics.signature import Signature
from parbleu.metrics.ter import TER

METRICS: dict[str, type[Metric[Any]]] = {
    "bleu": BLEU,
    "chrf": CHRF,
    "ter": TER,
    "nist": NIST,
}

MetricLike = AdditiveMetric[Any] | str | None


def additive_names() -> list[str]:
    return [name for name, kind in METRICS.items() if issubclass(kind, AdditiveMetric)]


def look_up(name: str) -> tuple[str, dict[str, Any]] | None:
    """The metric and the settings that a name such as ter, bleu-2 or chrf++ stands for."""
    named = ((key, settings_named(name, kind)) for key, kind in METRICS.items())
    return next(((key, settings) for key, settings in named if settings is not None), None)


def as_metric(metric: Any) -> AdditiveMetric[Any]:
    """One whose counts add. None stands for BLEU."""
    if metric is None or isinstance(metric, str):
        metric = _named(metric or "bleu") or metric
    if not isinstance(metric, AdditiveMetric):
        raise InputError(
            f"This takes a metric whose counts add: {', '.join(additive_names())}, "
            f"bleu-2 or an object such as BLEU(), not {getattr(metric, 'name', metric)!r:.60}."
        )
    return metric


def as_metrics(metrics: Any) -> list[AdditiveMetric[Any]]:
    is_several = isinstance(metrics, Iterable) and not isinstance(metrics, str)
    chosen = list(map(as_metric, metrics if is_several else [metrics]))
    if not chosen:
        raise InputError(f"metrics is empty. Name at least one of {', '.join(additive_names())}.")
    return chosen


def name_signed(signature: Signature) -> str:
    """The first metric that can follow the signature; failing that, the nearest one's error."""
    errors: dict[int, InputError] = {}
    for name, kind in METRICS.items():
        try:
            settings_in(signature, kind)
        except InputError as error:
            known = {key for keys in spec_of(kind).fields for key in keys.split()}
            errors.setdefault(len(known & signature.keys()), error)
        else:
            return name
    raise errors[max(errors)]


@lru_cache(maxsize=64)
def _named(name: str) -> Metric[Any] | None:
    found = look_up(name)
    return found and METRICS[found[0]](**found[1])
