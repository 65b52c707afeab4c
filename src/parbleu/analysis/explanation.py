"""Every count behind one sentence's BLEU, worked out as in Papineni et al. 2002."""

from __future__ import annotations

from collections import Counter
from typing import Any, Literal, NamedTuple

from parbleu.errors import Notify, warn
from parbleu.metrics.bleu import BLEU, BLEUResult
from parbleu.metrics.metric import result_of, review, scorer_of
from parbleu.segments.rows import sentence_rows

Token = str | int
Ngram = tuple[Token, ...]
Mark = Literal["matched", "clipped", "unmatched"]


class NgramCount(NamedTuple):
    ngram: Ngram
    in_hypothesis: int
    in_references: int  # its highest count in any one of them

    @property
    def clipped(self) -> int:
        return min(self.in_hypothesis, self.in_references)


class Order(NamedTuple):
    """Precisions and scores run from 0 to 100."""

    n: int
    ngrams: list[NgramCount]
    weight: float  # after effective order has shared out the weight of the orders it drops
    smoothed: float | None  # what enters the mean; None if effective order drops it
    individual: float  # BLEU from this order alone
    cumulative: float  # BLEU-n

    @property
    def total(self) -> int:
        return sum(one.in_hypothesis for one in self.ngrams)

    @property
    def unclipped(self) -> int:
        return sum(one.in_hypothesis for one in self.ngrams if one.in_references)

    @property
    def clipped(self) -> int:
        return sum(one.clipped for one in self.ngrams)

    @property
    def precision(self) -> float:
        return 100 * self.clipped / self.total if self.ngrams else 0.0

    def to_dict(self) -> dict[str, Any]:
        ngrams = [
            {**one._asdict(), "ngram": list(one.ngram), "clipped": one.clipped}
            for one in self.ngrams
        ]
        sums = ("total", "unclipped", "clipped", "precision")
        return {**self._asdict(), "ngrams": ngrams, **{name: getattr(self, name) for name in sums}}


class Working(NamedTuple):
    hypothesis: list[Token]
    references: list[list[Token]]
    orders: list[Order]
    result: BLEUResult


def work_out(metric: BLEU, hypothesis: Any, references: Any, notify: Notify = warn) -> Working:
    """The n-grams are counted here; tokens, smoothing and scores are the metric's own."""
    rows, scorer = sentence_rows(hypothesis, references), scorer_of(metric)
    result = result_of(metric, scorer.count(rows)[0], is_sentence=True)
    review(metric, result.stats, notify)
    tokens, *reference_tokens = (cut.tolist() for cut in scorer.count(rows, "cuts")[1][0])

    smoothed, cumulative = result.smoothed_precisions, result.cumulative
    kept = [0 if p is None else w for w, p in zip(metric.weights, smoothed, strict=True)]
    share = sum(metric.weights) / sum(kept) if any(kept) else 0
    orders = [
        Order(
            n,
            count_ngrams(tokens, reference_tokens, n),
            kept[n - 1] * share,
            smoothed[n - 1],
            result.individual[n - 1],
            cumulative[n - 1],
        )
        for n in range(1, metric.max_order + 1)
    ]
    return Working(tokens, reference_tokens, orders, result)


def count_ngrams(
    hypothesis: list[Token], references: list[list[Token]], n: int
) -> list[NgramCount]:
    highest: Counter[Ngram] = Counter()
    for reference in references:
        for ngram, count in _ngrams(reference, n).items():
            highest[ngram] = max(highest[ngram], count)
    counts = _ngrams(hypothesis, n)
    return [NgramCount(ngram, count, highest[ngram]) for ngram, count in counts.items()]


def mark_tokens(tokens: list[Token], others: list[list[Token]]) -> list[Mark]:
    """A token matches until its highest count in any one of `others` is used up."""
    allowed = {one.ngram[0]: one.in_references for one in count_ngrams(tokens, others, 1)}
    seen: Counter[Token] = Counter()
    marks: list[Mark] = []
    for token in tokens:
        seen[token] += 1
        if seen[token] <= allowed[token]:
            marks.append("matched")
        else:
            marks.append("clipped" if allowed[token] else "unmatched")
    return marks


def _ngrams(tokens: list[Token], n: int) -> Counter[Ngram]:
    return Counter(tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1))
