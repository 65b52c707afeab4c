"""A reward function for TRL's trainers."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Number
from typing import Any

from parbleu.core.containers import as_sequence, is_missing
from parbleu.counting.chooser import BY_ROW
from parbleu.counting.stats import Stats
from parbleu.errors import InputError
from parbleu.metrics.metric import scorer_of
from parbleu.metrics.registry import MetricLike, as_metric
from parbleu.scoring.running import notice_in_training
from parbleu.segments.rows import References, corpus_rows, holds_text


class Reward:
    """Each completion's sentence score, from 0 to 1, against the dataset's column `reference`.

    The metric is BLEU unless given. An automatic tokenizer is chosen for each sample alone, so a
    reward never depends on the rest of the batch. `name` is what TRL logs it as. A sample
    whose reference is None gets None, which TRL passes over.
    """

    def __init__(
        self,
        reference: str = "reference",
        metric: MetricLike = None,
        name: str | None = None,
    ) -> None:
        self.reference, self.metric = reference, as_metric(metric)
        if not self.metric.higher_is_better:
            raise InputError(f"{self.metric.name} falls as output improves, so it is no reward.")
        self.__name__ = name or f"{self.metric.name.lower()}_reward"
        self._noticed = {"opening"}  # a reward is cut by its own row on purpose, so that is no news

    def __call__(self, completions: Any, **columns: Any) -> list[float | None]:
        if self.reference not in columns:
            raise InputError(
                f"There is no column {self.reference!r} among {', '.join(columns) or 'none'}. "
                "Name the one with the references: Reward(reference=...)."
            )
        outputs, answers = list(completions), list(columns[self.reference])
        if len(outputs) != len(answers):
            raise InputError(
                f"There are {len(outputs):,} completions but {len(answers):,} answers."
            )
        outputs = list(map(_text_of, outputs))
        if holds_text(outputs):
            answers = list(map(_answer, answers))
        kept = [row for row, answer in enumerate(answers) if answer is not None]
        rows = corpus_rows(
            [outputs[row] for row in kept],
            References.from_streams([[answers[row] for row in kept]], reused=False),
        )
        scorer = scorer_of(self.metric)
        total, findings, scores = scorer.chooser.engine(BY_ROW, rows.is_text).count(rows, "scores")
        if findings:
            stats = Stats(scorer.identity, rows.is_text, {BY_ROW: total}, findings)
            notice_in_training(self.metric, stats, "completions", self._noticed)
        rewards = dict(zip(kept, scores, strict=True))
        return [rewards[row] / 100 if row in rewards else None for row in range(len(outputs))]


def _answer(cell: Any) -> Any:
    """A number is its text. None if the sample has no answer, as when tasks are mixed."""
    if isinstance(cell, str) or is_missing(cell):
        return cell if isinstance(cell, str) else None
    if isinstance(cell, Number):
        return str(cell).removesuffix(".0")
    items = as_sequence(cell)
    if items is None or any(isinstance(item, Mapping) for item in items):
        return _text_of(cell)
    return [one for one in map(_answer, items) if one is not None] or None


def _text_of(cell: Any) -> Any:
    """From chat messages, what the assistant said last. Anything else is left as it is."""
    messages = [cell] if isinstance(cell, Mapping) else cell
    if (
        not isinstance(messages, (list, tuple))
        or not messages
        or not isinstance(messages[0], Mapping)
    ):
        return cell
    said = [
        one.get("content")
        for one in messages
        if isinstance(one, Mapping)
        and one.get("role", "assistant" if "content" in one else None) == "assistant"
    ]
    if not said:
        raise InputError(
            f"{cell!r:.80} is neither text nor a chat with a message such as "
            "{'role': 'assistant', 'content': ...}. Put the text in a column of its own."
        )
    content = said[-1]
    if isinstance(content, list):  # typed parts, as multimodal models give
        return "".join(part.get("text") or "" for part in content if isinstance(part, Mapping))
    return content or ""
