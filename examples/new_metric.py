"""A whole metric in one module: the share of a reference's distinct words that are found."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from parbleu.core.counters import Counter
from parbleu.core.cuts import Cut
from parbleu.core.formulas import Formula
from parbleu.counting.chooser import Chooser
from parbleu.counting.engine import Method
from parbleu.metrics.metric import AdditiveMetric
from parbleu.metrics.results import Result
from parbleu.metrics.signature import reads_switch
from parbleu.metrics.spec import Flag, Spec
from parbleu.tokenizers import Style, get_tokenizer


def count(row: list[Cut]) -> tuple[int, int]:
    hypothesis, reference = set(row[0].tolist()), set(row[1].tolist())
    return len(hypothesis & reference), len(reference)


def recall(found: int, wanted: int) -> float:
    return 100 * found / wanted if wanted else 0


class WordRecall(AdditiveMetric[Result]):
    name = "Recall"
    _result = Result
    _spec = Spec(
        "recall",
        flags=(Flag("--recall-lowercase", "lowercase", "ignore case"),),
        fields={"case": reads_switch("lowercase")},
    )

    def __init__(
        self, *, convention: str = "default", lowercase: bool = False, threads: int | None = None
    ) -> None:
        self.lowercase = lowercase
        formula, style = Formula(2, recall), Style(lowercase)
        method = Method(partial(Counter, formula, count), formula, formula, threads=threads)
        self._count_with(Chooser(method, partial(get_tokenizer, style=style), style))

    def _fields(self, tokenizers: Sequence[str], is_sentence: bool) -> dict[str, Any]:
        return {"metric": self.name, "case": "lc" if self.lowercase else "mixed"}
