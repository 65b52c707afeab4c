"""sacreBLEU's results and signatures, as views of our counts."""

from __future__ import annotations

from functools import cached_property
from typing import Any, cast

from parbleu.core.formulas import BleuCounts, BleuFormula, TerCounts, mean_length
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.chrf import CHRF
from parbleu.metrics.metric import Metric, scorer_of


class Score:
    """`score` is computed at once, and the rest when it is asked for."""

    _verbose = ""
    _mean = _ci = -1.0  # until a bootstrap sets them

    def __init__(self, metric: Metric[Any], counts: tuple[int, ...]) -> None:
        self._metric, self._counts, self.name = metric, counts, metric.name
        self.score: float = scorer_of(metric).method.formula.score(counts)

    def format(
        self, width: int = 2, score_only: bool = False, signature: str = "", is_json: bool = False
    ) -> str:
        score, mean, margin = (f"{one:.{width}f}" for one in (self.score, self._mean, self._ci))
        interval = f"μ = {mean} ± {margin}" if self._mean > 0 else ""
        shown = f"{score} ({interval})" if interval else score
        if score_only:
            return shown
        if not is_json:
            label = f"{self.name}|{signature}" if signature else self.name
            return f"{label} = {shown} {self._verbose}".rstrip()

        import json

        fields = {"name": self.name, "score": float(score), "signature": signature}
        if interval:
            fields |= {"confidence_mean": float(mean), "confidence_var": float(margin)}
            fields["confidence"] = interval
        if self._verbose:
            fields["verbose_score"] = self._verbose
        fields |= dict(part.split(":", 1) for part in signature.split("|") if part)
        return json.dumps(fields, indent=1, ensure_ascii=False)

    def __repr__(self) -> str:
        return self.format()


class BLEUScore(Score):
    """Unlike our own result, its precisions are smoothed, and add-k shows in its counts."""

    _metric: BLEU

    @property
    def _formula(self) -> BleuFormula:
        return cast(BleuFormula, scorer_of(self._metric).method.formula)

    @cached_property
    def counts(self) -> list[float]:
        return self._with_k(self._counts[BleuCounts.MATCHES])

    @cached_property
    def totals(self) -> list[float]:
        return self._with_k(self._counts[BleuCounts.TOTALS])

    @cached_property
    def precisions(self) -> list[float]:
        return [100 * (one or 0.0) for one in self._formula.smoothed(self._counts)]

    @cached_property
    def bp(self) -> float:
        return self._formula.brevity_penalty(self._counts)

    @cached_property
    def sys_len(self) -> int:
        return self._counts[BleuCounts.HYP_LENGTH]

    @cached_property
    def ref_len(self) -> int:
        return self._counts[BleuCounts.REF_LENGTH][0]

    @cached_property
    def ratio(self) -> float:
        return self.sys_len / self.ref_len if self.ref_len else 0

    @cached_property
    def prec_str(self) -> str:
        return "/".join(f"{precision:.1f}" for precision in self.precisions)

    @cached_property
    def _verbose(self) -> str:  # type: ignore[override]
        return (
            f"{self.prec_str} (BP = {self.bp:.3f} ratio = {self.ratio:.3f} "
            f"hyp_len = {self.sys_len} ref_len = {self.ref_len})"
        )

    def _with_k(self, values: tuple[int, ...]) -> list[float]:
        has_match = self._counts[BleuCounts.MATCHES][0]  # without one, nothing is smoothed
        is_added = self._metric.smooth == "add-k" and has_match
        k = (self._metric.smooth_value or 0) if is_added else 0
        return [values[0], *(value + (k if k % 1 else int(k)) for value in values[1:])]


class CHRFScore(Score):
    def __init__(self, metric: CHRF, counts: tuple[int, ...]) -> None:
        super().__init__(metric, counts)
        self.char_order, self.word_order = metric.char_order, metric.word_order
        self.beta = metric.beta if metric.beta % 1 else int(metric.beta)


class TERScore(Score):
    @cached_property
    def num_edits(self) -> int:
        return self._counts[TerCounts.EDITS]

    @cached_property
    def ref_length(self) -> float:
        return float(mean_length(*self._counts[TerCounts.REF_LENGTH]))


class Signature:
    """The fields in `info`; `short_keys` abbreviates their names."""

    def __init__(self, info: dict[str, Any], short_keys: dict[str, str]) -> None:
        self.info, self._short_keys = info, short_keys

    def format(self, short: bool = False) -> str:
        names = self._short_keys if short else {}
        keys = sorted(self.info, key=lambda key: key == "version")
        values = [self.info[key] for key in keys]
        return "|".join(
            f"{names.get(key, key)}:{('no', 'yes')[value] if isinstance(value, bool) else value}"
            for key, value in zip(keys, values, strict=True)
            if value is not None
        )

    def update(self, key: str, value: Any) -> None:
        self.info[key] = value

    def __repr__(self) -> str:
        return self.format()
