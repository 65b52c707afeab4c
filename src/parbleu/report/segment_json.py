"""Many sentence results as JSON, a column at a time. The text is that of `Result.to_dict`."""

from __future__ import annotations

import json
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from parbleu.core.formulas import BleuCounts, ChrfCounts, TerCounts, mean_length
from parbleu.counting.chooser import Choice
from parbleu.counting.engine import as_matrix
from parbleu.counting.stats import Stats
from parbleu.counting.tally import TALLY_SIZE
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.chrf import CHRF
from parbleu.metrics.metric import Metric, result_of, scorer_of
from parbleu.metrics.results import Result
from parbleu.metrics.ter import TER

JsonFields = dict[str, Iterable[Any] | list[Any]]  # a column, or for a list, one for each item

_MOST_REMEMBERED = 1 << 16


class _Texts(dict[Any, str]):
    """Writing a float takes longer than scoring a sentence, and the same few keep coming."""

    def __init__(self, value_of: Callable[[Any], Any]) -> None:
        self._value_of = value_of

    def __missing__(self, key: Any) -> str:
        text = self[key] = json.dumps(self._value_of(key))
        return text

    def of(self, keys: Iterable[Any]) -> Iterable[str]:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        return map(self.__getitem__, keys)


class ResultWriter:
    """For one metric under one choice of tokenizer."""

    def __init__(self, metric: Metric[Any], choice: Choice, level: str | None) -> None:
        self._metric, self._choice, self._level = metric, choice, level
        self._width = scorer_of(metric).width
        self._signatures = _Texts(self._signature)
        self._lengths = _Texts(lambda length: mean_length(*length))
        self._precisions = _Texts(lambda pair: 100 * pair[0] / pair[1] if pair[1] else 0.0)
        self._penalties = _Texts(self._penalty)
        self._kind = (
            type(metric) if metric.aggregate == "corpus" else None
        )  # a mean has more counts
        if isinstance(metric, BLEU):
            most = metric.max_order
            weights = ((1 / n,) * n + (0,) * (most - n) for n in range(1, most + 1))
            self._cumulative = [metric.replace(weights=one) for one in weights]

    def __call__(self, totals: Any) -> list[str]:
        """Each row's fields, without the braces around them."""
        columns = [totals[n :: self._width] for n in range(self._width)]
        scores = self._scores(self._metric, totals)
        texts = list(map(repr, scores))
        fields: JsonFields = {"score": iter(texts)}
        if self._kind is BLEU:
            each = (self._scores(one, totals) for one in self._cumulative)
            cumulative = [texts if one == scores else map(repr, one) for one in each]
            fields |= self._of_bleu(columns[TALLY_SIZE:], cumulative)
        elif self._kind is CHRF:
            fields |= _of_chrf(columns[TALLY_SIZE:])
        elif self._kind is TER:
            fields |= self._of_ter(columns[TALLY_SIZE:])
        else:
            fields |= self._of_any(zip(*columns, strict=True))
        fields["signature"] = self._signatures.of(zip(*columns[:TALLY_SIZE], strict=True))
        return _written(self._metric.name, fields)

    def _of_bleu(self, counts: list[Any], cumulative: list[Any]) -> JsonFields:
        matches, totals = counts[BleuCounts.MATCHES], counts[BleuCounts.TOTALS]
        length, reference = counts[BleuCounts.HYP_LENGTH], counts[BleuCounts.REF_LENGTH]
        pairs = (zip(*pair, strict=True) for pair in zip(matches, totals, strict=True))
        return {
            "precisions": list(map(self._precisions.of, pairs)),
            "cumulative": cumulative,
            "counts": matches,
            "totals": totals,
            "sys_len": length,
            "ref_len": self._lengths.of(zip(*reference, strict=True)),
            "bp": self._penalties.of(zip(length, *reference, strict=True)),
        }

    def _of_ter(self, counts: list[Any]) -> JsonFields:
        lengths = self._lengths.of(zip(*counts[TerCounts.REF_LENGTH], strict=True))
        return {"num_edits": counts[TerCounts.EDITS], "ref_length": lengths}

    def _of_any(self, totals: Iterable[tuple[int, ...]]) -> JsonFields:
        results = list(map(self._result, totals))
        return {
            name: tuple(json.dumps(getattr(result, name)) for result in results)
            for name in results[0].FIELDS
        }

    def _result(self, total: Sequence[int]) -> Any:
        stats = Stats(scorer_of(self._metric).identity, True, {self._choice: tuple(total)})
        return result_of(self._metric, stats, True)

    def _signature(self, tally: tuple[int, ...]) -> str:
        result: Result = self._result(tally + (0,) * (self._width - TALLY_SIZE))
        return str(result.signature_fields.extended(level=self._level))

    def _penalty(self, lengths: tuple[int, ...]) -> float:
        counts = [0] * (self._width - TALLY_SIZE)
        counts[BleuCounts.HYP_LENGTH], counts[BleuCounts.REF_LENGTH] = lengths[0], lengths[1:]
        formula: Any = scorer_of(self._metric).method.sentence_formula
        return float(formula.brevity_penalty(counts))

    def _scores(self, metric: Metric[Any], totals: Any) -> Any:
        matrix = as_matrix(totals, self._width)
        scores = array("d", [0]) * len(matrix)
        scorer_of(metric).method.sentence_formula.score_rows(matrix, scores)
        return scores


def _of_chrf(counts: list[Any]) -> JsonFields:
    return {
        "counts": counts[ChrfCounts.MATCHES],
        "totals": counts[ChrfCounts.TOTALS],
        "ref_totals": counts[ChrfCounts.REF_TOTALS],
    }


def _written(name: str, fields: JsonFields) -> list[str]:
    template, columns = f'"name": {json.dumps(name)}'.replace("%", "%%"), []
    for key, values in fields.items():
        is_list = isinstance(values, list)
        some = list(values) if is_list else [values]
        template += f', "{key}": ' + (f"[{', '.join(['%s'] * len(some))}]" if is_list else "%s")
        columns += some
    return list(map(template.__mod__, zip(*columns, strict=True)))
