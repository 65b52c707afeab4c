"""One sentence: the working of its BLEU, and what each other tool would say."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from parbleu.analysis.explanation import Working, work_out
from parbleu.errors import Notify
from parbleu.metrics.bleu import BLEU, bleu_with
from parbleu.metrics.conventions import CONVENTIONS
from parbleu.metrics.metric import result_of, scorer_of
from parbleu.segments.rows import sentence_rows
from parbleu.tokenizers.external import LOADERS, load


class SentenceAnswer(NamedTuple):
    working: Working
    by_convention: dict[str, float]  # the other settings that were given hold under all of them


def answer(
    hypothesis: str, references: Sequence[str], settings: dict[str, Any], notify: Notify
) -> SentenceAnswer:
    working = work_out(bleu_with(settings), hypothesis, references, notify)
    rows, by_convention = sentence_rows(hypothesis, references), {}
    if settings.get("tokenize") in LOADERS:  # such a library is slow, so it sees each text once
        settings = settings | {"tokenize": cache(load(settings["tokenize"])[1])}
    for name in CONVENTIONS:
        settings = settings | {"convention": name}
        metric = BLEU(**settings)
        stats, _ = scorer_of(metric).count(rows)
        by_convention[name] = result_of(metric, stats, is_sentence=True).score
    return SentenceAnswer(working, by_convention)
