"""A score with the counts and settings behind it."""

from __future__ import annotations

from typing import Any, ClassVar, Self

from parbleu.core.formulas import Formula, MeanFormula
from parbleu.counting.chooser import BY_ROW
from parbleu.counting.stats import Stats
from parbleu.counting.tally import TALLY_SIZE, Total
from parbleu.metrics.scorer import Scorer
from parbleu.metrics.signature import Signature


class Result:
    """`score` is computed at once, and the rest when it is asked for."""

    __slots__ = ("_counts", "_is_sentence", "_row", "_stats", "metric", "score")
    FIELDS: ClassVar[tuple[str, ...]] = ()
    _row: tuple[Total, bool]

    def __init__(self, metric: Any, stats: Stats, is_sentence: bool = False) -> None:
        self.metric, self._is_sentence = metric, is_sentence
        self._stats: Stats | None = stats
        method = metric._scorer.method
        self._score_by(method.sentence_formula if is_sentence else method.formula, stats.counts)

    def _score_by(self, formula: Formula, counts: tuple[int, ...]) -> None:
        self.score: float = formula.score(counts)
        self._counts = counts[: formula.sentence.width] if type(formula) is MeanFormula else counts

    @classmethod
    def _of_row(cls, metric: Any, total: Total, is_text: bool) -> Self:
        """For the direct path of one sentence. Making `stats` now would add a fifth to its time."""
        self = object.__new__(cls)
        self.metric, self._is_sentence, self._stats = metric, True, None
        self._row = total, is_text
        self._score_by(metric._scorer.method.sentence_formula, total[TALLY_SIZE:])
        return self

    @property
    def stats(self) -> Stats:
        if self._stats is None:
            total, is_text = self._row
            self._stats = Stats(self.metric._scorer.identity, is_text, {BY_ROW: total})
        return self._stats

    @property
    def is_mean(self) -> bool:
        """Whether the score is a mean of sentence scores, which summed counts do not explain."""
        return not self._is_sentence and type(self.metric._scorer.method.formula) is MeanFormula

    @property
    def name(self) -> str:
        return str(self.metric.name)

    @property
    def segments(self) -> int:
        return self.stats.tally.segments

    @property
    def signature_fields(self) -> Signature:
        scorer: Scorer = self.metric._scorer
        return scorer.signature(self.stats, self._is_sentence)

    @property
    def signature(self) -> str:
        return str(self.signature_fields)

    def to_dict(self) -> dict[str, Any]:
        fields = ("segments",) if self.is_mean else self.FIELDS
        return {name: getattr(self, name) for name in ("name", "score", *fields, "signature")}

    def format(self, width: int = 2) -> str:
        mean = f" (the mean of {self.segments:,} sentence scores)" if self.is_mean else ""
        return f"{self.name} = {self.score:.{width}f}{mean}"

    def __float__(self) -> float:
        return self.score

    def __format__(self, spec: str) -> str:
        return format(self.score, spec) if spec else self.format()

    def __repr__(self) -> str:
        return self.format()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash((self.score, self.signature))

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self.metric, self.stats, self._is_sentence)
