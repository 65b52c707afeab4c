"""A reward function for TRL's trainers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from parbleu.counting.chooser import BY_ROW
from parbleu.counting.stats import Stats
from parbleu.errors import InputError
from parbleu.metrics.metric import notices_for, scorer_of
from parbleu.metrics.registry import MetricLike, as_metric
from parbleu.scoring.running import notice_once
from parbleu.segments.checks import Names
from parbleu.segments.rows import References, corpus_rows


class Reward:
    """Each completion's sentence score, from 0 to 1, against the dataset's column `reference`.

    The metric is BLEU unless given. An automatic tokenizer is chosen for each sample alone, so a
    reward never depends on the rest of the batch. `name` is what TRL logs it as.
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
        self._noticed: set[str] = set()

    def __call__(self, completions: Any, **columns: Any) -> list[float]:
        if self.reference not in columns:
            raise InputError(
                f"There is no column {self.reference!r} among {', '.join(columns) or 'none'}. "
                "Name the one with the references: Reward(reference=...)."
            )
        references = [_text_of(cell) for cell in columns[self.reference]]
        rows = corpus_rows(
            [_text_of(completion) for completion in completions],
            References.from_streams([references], reused=False),
        )
        scorer = scorer_of(self.metric)
        total, findings, scores = scorer.chooser.engine(BY_ROW, rows.is_text).count(rows, "scores")
        if findings:
            stats, names = (
                Stats(scorer.identity, rows.is_text, {BY_ROW: total}),
                Names(["completions"]),
            )
            notice_once(notices_for(self.metric, stats, [findings], names), self._noticed)
        return [score / 100 for score in scores]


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
        return "".join(part.get("text") or "" for part in content)
    return content or ""
