"""The NIST score (Doddington 2002), as mteval computes it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from parbleu.counting.stats import Stats
from parbleu.errors import InputError
from parbleu.metrics import bleu
from parbleu.metrics.bleu_spec import CUTTING_SPEC
from parbleu.metrics.checked import UNSET, PadIds
from parbleu.metrics.metric import Metric, scorer_of
from parbleu.metrics.results import Result
from parbleu.segments.rows import Rows
from parbleu.tokenizers import Split, Style, get_tokenizer

# Output of two thirds the length loses half its score.
_STEEPNESS = math.log(2) / math.log(1.5) ** 2


class NISTResult(Result):
    """`individual` has each order's share of the score."""

    __slots__ = ("_gains", "bp", "individual", "ref_len", "sys_len")
    FIELDS = ("individual", "sys_len", "ref_len", "bp", "segments")

    def __init__(
        self, metric: NIST, stats: Stats, gains: list[float], sys_len: int, ref_len: float
    ) -> None:
        self.metric, self._stats, self._is_sentence, self._gains = metric, stats, False, gains
        self.sys_len, self.ref_len, self.bp = sys_len, ref_len, 1.0
        if sys_len < ref_len:
            self.bp = math.exp(-_STEEPNESS * math.log(sys_len / ref_len) ** 2) if sys_len else 0.0
        self.individual = [self.bp * gain for gain in gains]
        self.score = math.fsum(self.individual)

    def format(self, width: int = 4) -> str:
        return super().format(width)

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        return NISTResult, (self.metric, self.stats, self._gains, self.sys_len, self.ref_len)


class NIST(Metric[NISTResult]):
    """Matches weighted by how rare they are in the references. From 0 up; higher is better.

    The weights come from the whole corpus, so there are no sentence scores and no counts that add.
    The settings mean what they do for `BLEU`.
    """

    name = "NIST"
    range = (0, math.inf)
    _spec = CUTTING_SPEC._replace(name="nist")
    _overridden = bleu.BLEU._overridden

    def __init__(
        self,
        *,
        convention: str = "mteval-v13a",
        tokenize: str | Split | None = None,
        lang: str | None = None,
        lowercase: bool | None = None,
        normalize: bool | None = None,
        strip: bool | None = None,
        word_breaks: bool | None = None,
        plain_punctuation: bool = False,
        max_order: int = 5,
        pad_id: PadIds = UNSET,
        eos_id: int | Sequence[int] | None = None,
        threads: int | None = None,
    ) -> None:
        own: dict[str, Any] = {
            "convention": convention,
            "max_order": max_order,
            "aggregate": "corpus",
        }
        self._cutting = bleu.BLEU(**self._given | own)
        self._count_with(scorer_of(self._cutting).chooser)

    def _fields(self, tokenizers: Sequence[str], is_sentence: bool) -> dict[str, Any]:
        fields = self._cutting._fields(tokenizers, is_sentence)
        return {"metric": "NIST", **fields, **dict.fromkeys(["eff", "smooth", "reflen", "agg"])}

    def _score_rows(self, rows: Rows) -> NISTResult:
        if not rows:
            raise InputError("There are no segments to score.")
        stats, segments = self._scorer.count(rows, "cuts")
        sys_len = sum(len(row[0]) for row in segments)
        ref_tokens = sum(len(cut) for row in segments for cut in row[1:])
        order, threads = self._cutting.max_order, self._scorer.method.threads
        gains = _information(segments, ref_tokens, order, threads)
        return NISTResult(
            self, stats, gains, sys_len, ref_tokens * len(rows) / stats.tally.references
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Version 1 of the pickle holds a BLEU with the settings."""
        vars(self).update(vars(NIST(**{"convention": "default", **state["_reader"].settings})))


def _information(
    segments: list[list[Any]], ref_tokens: int, order: int, threads: int | None
) -> list[float]:
    """For each order, the information in the clipped matches, per n-gram of the hypotheses."""
    import numpy as np

    from parbleu.counting.ngrams import Ngrams, NumberedText, lengths_of, number_pairs, sizes_of

    # mteval tests a bigram's prefix for truth, and in Perl the word "0" is false. Listing that word
    # first, as a row of its own, gives it the number 1.
    rows = [[get_tokenizer("none", Style()).cutter().text("0")], *segments]
    cuts = [cut for row in rows for cut in row]
    row_of = np.repeat(np.arange(len(rows), dtype=np.uint32), list(map(len, rows)))
    is_reference = np.concatenate([[False], row_of[1:] == row_of[:-1]])

    def bits_in(share: Iterator[Ngrams]) -> list[Any]:
        """For each order, the information in each match."""
        bits, prefix_counts = [], np.array([ref_tokens])
        for n, ngrams in enumerate(share):
            in_reference = is_reference[ngrams.owners]
            counts = np.bincount(ngrams.grams[in_reference], minlength=len(ngrams.grams) + 2)
            local_items = number_pairs(row_of[ngrams.owners], ngrams.items)
            is_held = np.bincount(local_items[in_reference], minlength=len(local_items) + 1) > 0
            matched = ~in_reference & is_held[local_items]
            ratios = prefix_counts[ngrams.prefixes[matched]] / counts[ngrams.grams[matched]]
            bits.append(np.log2(ratios))
            if n == 0 and 0 in ngrams.owners[:1]:  # this share has the word "0"
                counts[1] = ref_tokens
            prefix_counts = counts
        return bits

    by_order = zip(*NumberedText(cuts, threads).map_shares(bits_in, order), strict=True)
    sizes = sizes_of(lengths_of([row[0] for row in segments]), order).sum(axis=0).tolist()
    return [
        math.fsum(np.concatenate(bits).data) / max(size, 1)
        for bits, size in zip(by_order, sizes, strict=True)
    ]
