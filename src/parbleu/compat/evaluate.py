"""A drop-in for Hugging Face's `evaluate`. It has bleu, sacrebleu, chrf and ter, all offline.

Any other metric comes from the real package.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from parbleu.compat import sacrebleu
from parbleu.errors import InputError, require
from parbleu.metrics import checked
from parbleu.metrics.bleu import bleu_with
from parbleu.metrics.metric import result_for
from parbleu.segments.columns import as_column, cells
from parbleu.segments.rows import corpus_rows

__all__ = ["CombinedEvaluations", "Metric", "combine", "load"]

Output = dict[str, Any]


class Metric:
    """Collects predictions, each with one reference or a list of them, until `compute`."""

    def __init__(self, name: str) -> None:
        self._compute = _METRICS[checked.one_of("The metric", name, _METRICS)]
        self.name = "chr_f" if name == "chrf" else name  # as evaluate spells it, from its class
        self._predictions: list[Any] = []
        self._references: list[Any] = []

    def add(
        self,
        *,
        prediction: Any = None,
        reference: Any = None,
        predictions: Any = None,
        references: Any = None,
    ) -> None:
        """One row. The plural names mean the same."""
        text = prediction if predictions is None else predictions
        cell = reference if references is None else references
        if text is None or cell is None:
            raise InputError("add takes one prediction=, and its reference= or references=.")
        self.add_batch(predictions=[text], references=[cell])

    def add_batch(self, *, predictions: Any, references: Any) -> None:
        predictions, references = _snapshot(predictions, references)
        self._predictions += predictions
        self._references += references

    def compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> Output:
        """Score these and all that was added, then start afresh. A failure changes nothing."""
        if predictions is None and references is None:
            predictions = references = ()
        predictions, references = _snapshot(predictions, references)
        output = self._compute(
            self._predictions + predictions, self._references + references, **options
        )
        self._predictions, self._references = [], []
        return output

    def __len__(self) -> int:
        return len(self._predictions)

    def _feature_names(self) -> list[str]:
        """What `combine` asks of each metric, the real package's `combine` too."""
        return ["predictions", "references"]


class CombinedEvaluations:
    """Several metrics that take the same rows, and give one dict."""

    def __init__(
        self, evaluation_modules: Iterable[Any] | Mapping[str, Any], force_prefix: bool = False
    ) -> None:
        named = evaluation_modules if isinstance(evaluation_modules, Mapping) else {}
        self.evaluation_modules = [
            load(one) if isinstance(one, str) else one
            for one in (named.values() or evaluation_modules)
        ]
        self.evaluation_module_names = list(named) or [one.name for one in self.evaluation_modules]
        self.force_prefix = force_prefix

    def add(self, prediction: Any = None, reference: Any = None, **inputs: Any) -> None:
        inputs = {"predictions": prediction, "references": reference, **inputs}
        for metric in self.evaluation_modules:
            metric.add(**_taken_by(metric, inputs))

    def add_batch(self, predictions: Any = None, references: Any = None, **inputs: Any) -> None:
        inputs = {"predictions": predictions, "references": references, **inputs}
        for metric in self.evaluation_modules:
            metric.add_batch(**_taken_by(metric, inputs))

    def compute(self, predictions: Any = None, references: Any = None, **options: Any) -> Output:
        """A key that two metrics share, such as `score`, gets the name of each in front."""
        outputs = [
            metric.compute(predictions=predictions, references=references, **options)
            for metric in self.evaluation_modules
        ]
        uses = Counter(key for output in outputs for key in output)
        return {
            f"{prefix}_{key}" if self.force_prefix or uses[key] > 1 else key: value
            for prefix, output in zip(self._prefixes(), outputs, strict=True)
            for key, value in output.items()
        }

    def _prefixes(self) -> list[str]:
        names = self.evaluation_module_names
        return [
            f"{name}_{names[:i].count(name)}" if names.count(name) > 1 else name
            for i, name in enumerate(names)
        ]


def load(path: str, *args: Any, **options: Any) -> Any:
    """For our four metrics, options for downloads and cache files have nothing to do."""
    name = path.removeprefix("evaluate-metric/")
    if name not in _METRICS:
        return _original().load(path, *args, **options)
    if options.get("num_process", 1) != 1:
        raise InputError(
            "num_process must be 1. Gather the predictions first, or add up the processes' "
            "parbleu.BLEU().stats(...)."
        )
    return Metric(name)


def combine(
    evaluations: Iterable[Any] | Mapping[str, Any], force_prefix: bool = False
) -> CombinedEvaluations:
    """From a list or a dict of metrics or their names, ours and the real package's alike."""
    return CombinedEvaluations(evaluations, force_prefix)


def _original() -> Any:
    module = require("evaluate", extra="evaluate")
    if module.__name__ == __name__:
        raise InputError(
            f"This needs the real evaluate, but sys.modules has {__name__} in its place. "
            "To speed up a program that you cannot edit, use `parbleu run`."
        )
    return module


def _taken_by(metric: Any, inputs: dict[str, Any]) -> dict[str, Any]:
    """Some metrics take more, as comet takes `sources`."""
    return {name: inputs[name] for name in metric._feature_names()}


def _snapshot(predictions: Any, references: Any) -> tuple[list[Any], list[Any]]:
    """Copies, since a training loop may reuse its lists."""
    texts = list(cells(as_column(predictions, "predictions")))
    rows = cells(as_column(references, "references"))
    if len(texts) != len(rows):
        raise InputError(
            f"There are {len(texts):,} predictions but {len(rows):,} rows of references. "
            "references[i] belongs to predictions[i], so they must be equal."
        )
    return texts, [tuple(row) if isinstance(row, list) else row for row in rows]


def _bleu(
    predictions: list[Any],
    references: list[Any],
    tokenizer: Callable[[str], Iterable[Any]] | None = None,
    max_order: int = 4,
    smooth: bool = False,
) -> Output:
    if tokenizer is not None:  # not through tokenize=, which would strip the text first
        rows = ([row] if isinstance(row, str) else row for row in references)
        references = [[list(tokenizer(text)) for text in row] for row in rows]
        predictions = [list(tokenizer(text)) for text in predictions]
    smoothing = "add-k-all" if smooth else "none"
    metric = bleu_with({"convention": "huggingface", "max_order": max_order, "smooth": smoothing})
    result = result_for(metric, corpus_rows(predictions, references))
    # Not from the result's percentages, which would lose the last digit on their way back.
    k, pairs = int(bool(smooth)), zip(result.counts, result.totals, strict=True)
    return {
        "bleu": result.score / 100,
        "precisions": [(matches + k) / max(total + k, 1) for matches, total in pairs],
        "brevity_penalty": result.bp,
        "length_ratio": result.sys_len / result.ref_len if result.ref_len else 0.0,
        "translation_length": result.sys_len,
        "reference_length": result.ref_len,
    }


# Our sacreBLEU takes a row's references as one cell, so the three below need not transpose them.


def _sacrebleu(predictions: list[Any], references: list[Any], **options: Any) -> Output:
    score = sacrebleu.corpus_bleu(predictions, [references], **options)
    return _fields(score, "score", "counts", "totals", "precisions", "bp", "sys_len", "ref_len")


def _chrf(predictions: list[Any], references: list[Any], **options: Any) -> Output:
    score = sacrebleu.CHRF(**options).corpus_score(predictions, [references])
    return _fields(score, "score", "char_order", "word_order", "beta")


def _ter(
    predictions: list[Any],
    references: list[Any],
    normalized: bool = False,
    ignore_punct: bool = False,
    support_zh_ja_chars: bool = False,
    case_sensitive: bool = False,
) -> Output:
    score = sacrebleu.corpus_ter(
        predictions, [references], normalized, ignore_punct, support_zh_ja_chars, case_sensitive
    )
    return _fields(score, "score", "num_edits", "ref_length")


def _fields(score: object, *names: str) -> Output:
    return {name: getattr(score, name) for name in names}


_METRICS: dict[str, Callable[..., Output]] = {
    "bleu": _bleu,
    "sacrebleu": _sacrebleu,
    "chrf": _chrf,
    "ter": _ter,
}
