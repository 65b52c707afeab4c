"""Many sentence results as JSON, a column at a time. The text is that of `Result.to_dict`."""

from __future__ import annotations

import json
from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any

from parbleu.core.formulas import BleuCounts, ChrfCounts, mean_length
from parbleu.counting.chooser import Choice
from parbleu.counting.engine import as_matrix
from parbleu.counting.stats import Stats
from parbleu.counting.tally import TALLY_SIZE
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.chrf import CHRF
from parbleu.metrics.metric import Metric, result_of, scorer_of
from parbleu.metrics.results import Result

# Text that every row has, or a column with each row's own.
Piece = str | Iterable[str]

_MOST_REMEMBERED = 1 << 16


class _Texts(dict[Any, str]):
    """Remembers the text of each value: writing a number takes longer than scoring a sentence."""

    def __init__(self, write: Callable[[Any], str]) -> None:
        self._write = write

    def __missing__(self, key: Any) -> str:
        text = self[key] = self._write(key)
        return text

    def of(self, *columns: Iterable[Any]) -> Iterable[str]:
        """The key is a row's cell in the one column, or its cells in all."""
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        return map(self.__getitem__, zip(*columns, strict=True) if columns[1:] else columns[0])


class ResultWriter:
    """For one metric under one choice of tokenizer."""

    def __init__(self, metric: Metric[Any], choice: Choice, level: str | None) -> None:
        self._metric, self._choice, self._level = metric, choice, level
        self._width = scorer_of(metric).width
        self._signatures, self._bleu_lengths = _Texts(self._signature), _Texts(self._lengths)
        self._numbers, self._unigram_scores = _Texts(repr), _Texts(repr)
        self._precisions = _Texts(lambda pair: repr(100 * pair[0] / pair[1] if pair[1] else 0.0))
        # A mean has counts of its own after the metric's.
        self._kind = type(metric) if metric.aggregate == "corpus" else None
        if isinstance(metric, BLEU):
            most = metric.max_order
            weights = ((1 / n,) * n + (0,) * (most - n) for n in range(1, most + 1))
            self._cumulative = [metric.replace(weights=one) for one in weights]

    def __call__(self, totals: Any) -> list[str]:
        """Each row's fields, without the braces around them."""
        columns = [totals[n :: self._width].tolist() for n in range(self._width)]
        counts, scores = columns[TALLY_SIZE:], self._scores(self._metric, totals)
        texts = list(map(repr, scores))
        if self._kind is BLEU:
            first, *others = (self._scores(one, totals) for one in self._cumulative)
            longer = (texts if one == scores else map(repr, one) for one in others)
            own = self._of_bleu(counts, [self._unigram_scores.of(first), *longer])
        elif self._kind is CHRF:
            own = self._of_chrf(counts)
        else:
            own = [map(self._fields, map(self._result, zip(*columns, strict=True)))]
        signatures = self._signatures.of(*columns[:TALLY_SIZE])
        pieces = [f'"name": {json.dumps(self._metric.name)}, "score": ', texts, *own, signatures]
        each = (repeat(piece) if isinstance(piece, str) else piece for piece in pieces)
        return list(map("".join, zip(*each, strict=False)))

    def _of_bleu(self, counts: list[Any], cumulative: list[Iterable[str]]) -> list[Piece]:
        matches, totals = counts[BleuCounts.MATCHES], counts[BleuCounts.TOTALS]
        lengths = counts[BleuCounts.HYP_LENGTH], *counts[BleuCounts.REF_LENGTH]
        return [
            *_list("precisions", map(self._precisions.of, matches, totals)),
            *_list("cumulative", cumulative),
            *_list("counts", map(self._numbers.of, matches)),
            self._bleu_lengths.of(*lengths, *totals),
        ]

    def _of_chrf(self, counts: list[Any]) -> list[Piece]:
        return [
            *_list("counts", map(self._numbers.of, counts[ChrfCounts.MATCHES])),
            *_list("totals", map(self._numbers.of, counts[ChrfCounts.TOTALS])),
            *_list("ref_totals", map(self._numbers.of, counts[ChrfCounts.REF_TOTALS])),
        ]

    def _lengths(self, key: tuple[int, ...]) -> str:
        """BLEU's fields that no match changes."""
        counts = [0] * (self._width - TALLY_SIZE)
        counts[BleuCounts.HYP_LENGTH], counts[BleuCounts.REF_LENGTH] = key[0], key[1:3]
        formula: Any = scorer_of(self._metric).method.sentence_formula
        return (
            f', "totals": {list(key[3:])}, "sys_len": {key[0]}, '
            f'"ref_len": {mean_length(*key[1:3])}, "bp": {formula.brevity_penalty(counts)}'
        )

    def _fields(self, result: Result) -> str:
        fields = {name: getattr(result, name) for name in result.FIELDS}
        return f", {json.dumps(fields)[1:-1]}" if fields else ""

    def _signature(self, tally: tuple[int, ...]) -> str:
        result = self._result(tally + (0,) * (self._width - TALLY_SIZE))
        signature = result.signature_fields.extended(level=self._level)
        return f', "signature": {json.dumps(str(signature))}'

    def _result(self, total: Sequence[int]) -> Result:
        stats = Stats(scorer_of(self._metric).identity, True, {self._choice: tuple(total)})
        result: Result = result_of(self._metric, stats, True)
        return result

    def _scores(self, metric: Metric[Any], totals: Any) -> Any:
        matrix = as_matrix(totals, self._width)
        scores = array("d", [0]) * len(matrix)
        scorer_of(metric).method.sentence_formula.score_rows(matrix, scores)
        return scores


def _list(name: str, columns: Iterable[Iterable[str]]) -> list[Piece]:
    items = [piece for column in columns for piece in (", ", column)]
    return [f', "{name}": [', *items[1:], "]"]
