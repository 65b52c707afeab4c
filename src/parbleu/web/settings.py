"""The page's controls to metrics. A request can choose only among the values that they list."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any

from werkzeug.exceptions import BadRequest

from parbleu.core.formulas import ORDER_LIMIT
from parbleu.metrics.conventions import CONVENTIONS
from parbleu.metrics.metric import Metric, spec_of
from parbleu.metrics.registry import METRICS
from parbleu.web.rewording import PageError

Choices = Mapping[str, Any]  # by control. What is blank is left to the convention

# No tokenizer here opens a path or downloads a model.
OPTIONS = {
    "tokenize": ("auto", "char", "jieba", "none", "13a", "intl", "ja-mecab", "ko-mecab"),
    "convention": tuple(CONVENTIONS)[1:],
    "lowercase": ("no", "yes"),
    "smooth": ("none", "exp", "floor", "add-k", "add-k-all", "exp-length"),
    "strip": ("yes", "no"),
    "aggregate": ("corpus", "mean"),
    "plain_punctuation": ("yes",),
}
OTHER_METRICS = ("chrf", "ter")
_OF_EVERY_METRIC = ("strip", "plain_punctuation", "aggregate")
_ORDERS_SHOWN = 4


def chosen(choices: Choices, control: str, among: Collection[str] | None = None) -> str:
    value = choices.get(control, "")
    if not isinstance(value, str) or (value and among is not None and value not in among):
        raise BadRequest(f"The page has no such value for {control}.")
    return value


def bleu_settings(choices: Choices) -> dict[str, Any]:
    values = {control: chosen(choices, control, among) for control, among in OPTIONS.items()}
    settings: dict[str, Any] = {
        setting: {"yes": True, "no": False}.get(value, value)
        for setting, value in values.items()
        if value
    }
    if weights := chosen(choices, "weights").strip():
        settings["weights"] = _weights(weights)
    return settings


def metrics_for(choices: Choices) -> list[Metric[Any]]:
    settings = bleu_settings(choices)
    metrics = [METRICS["bleu"](**settings)]
    for kind in (METRICS[name] for name in OTHER_METRICS if chosen(choices, name)):
        shared = {name: settings[name] for name in _OF_EVERY_METRIC if name in settings}
        if settings.get("convention") in spec_of(kind).conventions:
            shared["convention"] = settings["convention"]
        metrics.append(kind(**shared))
    return metrics


def _weights(text: str) -> tuple[float, ...]:
    """As textbooks write them, such as (1/3, 1/3, 1/3, 0), and as Chinese keyboards type them."""
    number = r"(\d{1,6}(?:\.\d{0,17})?|\.\d{1,17})(?:/([1-9]\d{0,5}))?"
    parts = [re.fullmatch(number, part) for part in re.findall(r"[^\s,，、()（）\[\]]+", text)]
    weights = [float(part[1]) / int(part[2] or 1) for part in parts if part]
    if len(weights) < len(parts) or not any(weights) or len(weights) > ORDER_LIMIT:
        raise PageError("error.weights", "weights", most=ORDER_LIMIT)
    return (*weights, *[0.0] * (_ORDERS_SHOWN - len(weights)))
