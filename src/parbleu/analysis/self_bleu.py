"""Self-BLEU (Zhu et al. 2018): how much each text repeats the others. Lower is more diverse."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import attrgetter
from threading import get_ident
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parbleu.core import corpus
from parbleu.core.formulas import FRACTION_UNIT, BleuCounts
from parbleu.counting.ngrams import Ngrams, NumberedText, Numbers, Scores, sizes_of
from parbleu.errors import InputError, Notify, warn
from parbleu.metrics.bleu import BLEU, bleu_with
from parbleu.metrics.conventions import CONVENTIONS
from parbleu.metrics.metric import notices_for, scorer_of
from parbleu.metrics.signature import Signature
from parbleu.segments.checks import Names, deliver, of_single_texts
from parbleu.segments.columns import as_column
from parbleu.segments.rows import Rows, holds_text


def self_bleu(texts: Any, **settings: Any) -> Scores:
    """Each text's sentence BLEU with all the others as references; `BLEU` lists the settings."""
    return leave_one_out(bleu_with(settings), texts, "texts", warn)[0]


def leave_one_out(
    metric: BLEU, texts: Any, name: str, notify: Notify, numbers: Sequence[Any] | None = None
) -> tuple[Scores, Signature]:
    """The scores, and their signature. Each text is cut as if it were its own reference."""
    column = as_column(texts, "texts")
    if len(column) < 2:
        raise InputError(f"Self-BLEU needs at least two texts; got {len(column)}.")
    metric = metric.replace(aggregate="corpus") if metric.aggregate == "mean" else metric
    scorer = scorer_of(metric)
    stats, rows = scorer.count(Rows(column, [column], holds_text(column), numbers=numbers), "cuts")
    findings = of_single_texts(stats.findings)
    deliver(notices_for(metric, [stats], [findings], Names([name], [name])), notify)
    cuts = [row[0] for row in rows]
    text = NumberedText(cuts, scorer.method.threads)
    lengths, is_blank = text.lengths, np.fromiter(map(attrgetter("blank"), cuts), bool, len(cuts))
    is_reference = ~(is_blank & scorer.method.skips_blank)

    counts = np.zeros((len(cuts), scorer.method.formula.width), np.int64)
    counts[:, BleuCounts.HYP_LENGTH] = lengths
    ref_lengths = counts[:, BleuCounts.REF_LENGTH].T
    ref_lengths[0], ref_lengths[1] = _ref_lengths(lengths, is_reference, metric.ref_length)
    fewest = CONVENTIONS[metric.convention].like_nltk
    counts[:, BleuCounts.TOTALS] = np.maximum(sizes_of(lengths, metric.max_order), fewest)
    counts[:, BleuCounts.MATCHES] = _matches(text, metric.max_order).T
    signature = scorer.signature(stats, is_sentence=True).extended(nrefs=len(cuts) - 1)
    return scorer.score_rows(counts, is_sentence=True), signature


def _matches(text: NumberedText, order: int) -> Numbers:
    """For each order, the clipped matches of each text."""
    by_thread: dict[int, Numbers] = defaultdict(
        lambda: np.zeros((order, len(text.lengths)), np.uint32)
    )

    def add(share: Iterator[Ngrams]) -> None:
        for ngrams, found in zip(share, by_thread[get_ident()], strict=True):
            corpus.count_shared(ngrams.items, ngrams.owners, found)

    text.map_shares(add, order)
    return reduce(np.add, by_thread.values())


def _ref_lengths(
    lengths: NDArray[np.int64], is_reference: NDArray[np.bool_], rule: str
) -> tuple[Any, Any]:
    """The whole and fractional reference length of each text, among the other texts."""
    ranked = np.sort(lengths[is_reference])
    if len(ranked) < 2:
        return 0, 0
    if rule == "average":
        others = len(ranked) - is_reference
        whole, rest = np.divmod(ranked.sum() - lengths, others)
        return whole, (rest * FRACTION_UNIT + others // 2) // others
    if rule == "shortest":
        return np.where(lengths == ranked[0], ranked[1], ranked[0]), 0
    shorter = np.bincount(ranked + 1, minlength=lengths.max() + 1).cumsum()
    own = shorter[lengths]  # its place among the ranked, one of which is the text itself
    padded = np.concatenate([[-(2**40)], ranked, [2**40, 2**40]])
    below, above = padded[own], padded[own + 2]
    return np.where(lengths - below <= above - lengths, below, above), 0
