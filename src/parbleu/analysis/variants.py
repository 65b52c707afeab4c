"""BLEU of one corpus under thousands of settings, exactly, with little counted twice.

Most rows have nothing on which the tools' quirks act. Those *plain* rows are counted once for each
tokenizer and case, and only the few others under every convention.
"""

from __future__ import annotations

import re
import unicodedata
from typing import Any

import numpy as np

from parbleu.core.formulas import BleuCounts, MeanFormula
from parbleu.counting.tally import TALLY_SIZE
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.conventions import CONVENTIONS
from parbleu.metrics.metric import scorer_of
from parbleu.segments.columns import cells
from parbleu.segments.rows import Rows
from parbleu.segments.signs import NEEDS_A_LOOK, SCREEN

_QUIRKS = re.compile(
    r"[&<Σİ]|[^\S ]"  # markup, case that depends on context, and any space but the usual one
    "|[\u200b\u1361\u4db6-\u4dbf\u9fbc-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"  # word breaks
)


class _Counts:
    """Of some rows. Rows with the same counts stand once, with a weight."""

    def __init__(self, rows: Any) -> None:
        self._rows, self.total = rows, rows.sum(axis=0).tolist()
        self._distinct: dict[int, tuple[Any, Any]] = {}
        self._sums: dict[tuple[Any, ...], float] = {}

    def like_nltk(self) -> _Counts:
        rows = self._rows.copy()
        rows[:, BleuCounts.TOTALS] = np.maximum(rows[:, BleuCounts.TOTALS], 1)
        return _Counts(rows)

    def sum_of_scores(self, metric: BLEU, mean: MeanFormula) -> float:
        tool = CONVENTIONS[metric.convention]
        key = mean.sentence.settings, tool.decimals
        if key not in self._sums:
            rows, weights = self._distinct_rows(mean.sentence.width)
            scores = np.empty(len(rows))
            mean.sentence.score_rows(rows, scores)
            scores = scores.round(tool.decimals) if tool.decimals else scores
            self._sums[key] = float((scores * weights).sum())
        return self._sums[key]

    def _distinct_rows(self, width: int) -> tuple[Any, Any]:
        """The counts for a lower order come first."""
        if width not in self._distinct:
            rows = self._rows[:, :width]
            ranges = rows.max(axis=0, initial=0) + 1
            ranges[BleuCounts.TOTALS] = 1  # they follow from the length
            if np.prod(ranges, dtype=float) < 2**62:
                keys = np.ravel_multi_index(tuple(rows.T), ranges, mode="clip")
                _, first, weights = np.unique(keys, return_index=True, return_counts=True)
                self._distinct[width] = rows[first], weights
            else:
                self._distinct[width] = rows, 1
        return self._distinct[width]


class Variants:
    """The metrics may differ in what `conventions.find_matches` changes, up to this order."""

    def __init__(self, rows: Rows, max_order: int) -> None:
        self._rows, self._max_order = rows, max_order
        texts = zip(cells(rows.hypotheses), map(rows.references_of, range(rows.size)), strict=True)
        self._has_one_reference = rows.is_text
        parts: tuple[list[int], list[int]] = [], []
        for row, (hypothesis, references) in enumerate(texts):
            self._has_one_reference &= len(references) == 1
            is_plain = rows.is_text and _is_plain(hypothesis) and all(map(_is_plain, references))
            parts[not is_plain].append(row)
        self._plain, self._others = map(rows.take, parts)
        self._counted: dict[tuple[Any, ...], _Counts] = {}

    def score(self, metric: BLEU) -> float:
        parts, formula = self._parts(metric), scorer_of(metric).method.formula
        if isinstance(formula, MeanFormula):
            return sum(part.sum_of_scores(metric, formula) for part in parts) / self._rows.size
        return formula.score(list(map(sum, zip(*(part.total for part in parts), strict=True))))

    def _parts(self, metric: BLEU) -> list[_Counts]:
        tool = CONVENTIONS[metric.convention]
        is_perls = tool.dialect.sgml and metric.tokenize == "intl"
        folds_only_ascii = metric.lowercase and tool.dialect.folding == "ascii" and not is_perls
        way = metric.tokenize, metric.lowercase, self._has_one_reference or metric.ref_length
        quirks = metric.normalize, tool.dialect, tool.skips_blank, tool.repairs
        # auto chooses by the whole corpus, so its rows cannot be counted in parts.
        if metric.tokenize == "auto" or not self._plain:
            return [self._count(self._rows, metric, (*way, *quirks))]
        parts = [(self._plain, (*way, folds_only_ascii)), (self._others, (*way, *quirks))]
        return [self._count(rows, metric, key) for rows, key in parts if rows]

    def _count(self, rows: Rows, metric: BLEU, way: tuple[Any, ...]) -> _Counts:
        is_like_nltk = CONVENTIONS[metric.convention].like_nltk
        if (way, False) not in self._counted:
            changes = {"aggregate": "corpus", "weights": None, "max_order": self._max_order}
            scorer = scorer_of(metric.replace(**changes))
            counts = np.reshape(scorer.count(rows, "totals")[1], (rows.size, -1))[:, TALLY_SIZE:]
            lengths = counts[:, [BleuCounts.HYP_LENGTH]]
            counts[:, BleuCounts.TOTALS] = np.maximum(lengths - np.arange(self._max_order), 0)
            self._counted[way, False] = _Counts(counts)
        if (way, is_like_nltk) not in self._counted:
            self._counted[way, True] = self._counted[way, False].like_nltk()
        return self._counted[way, is_like_nltk]


def _is_plain(text: Any) -> bool:
    if not isinstance(text, str) or not text.strip() or _QUIRKS.search(text):
        return False
    is_composed = text.isascii() or all(
        unicodedata.is_normalized("NFC", one) for one in (text, text.lower())
    )
    return is_composed and not SCREEN.clues_in(text) & NEEDS_A_LOOK
