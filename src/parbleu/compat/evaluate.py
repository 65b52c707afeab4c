"""A drop-in for Hugging Face's `evaluate.load` of bleu, sacrebleu, chrf and ter. All offline."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from parbleu.compat import sacrebleu
from parbleu.errors import InputError
from parbleu.metrics import checked
from parbleu.metrics.bleu import bleu_with
from parbleu.metrics.metric import result_for
from parbleu.segments.columns import as_column, cells
from parbleu.segments.rows import corpus_rows

__all__ = ["Metric", "load"]

Output = dict[str, Any]


class Metric:
    """Collects predictions, each with one reference or a list of them, until `compute`."""

    def __init__(self, name: str) -> None:
        self.name = checked.one_of("The metric", name, _METRICS)
        self._predictions: list[Any] = []
        self._references: list[Any] = []

    def add(self, *, prediction: str, reference: Any = None, references: Any = None) -> None:
        cell = references if reference is None else reference
        self.add_batch(predictions=[prediction], references=[cell])

    def add_batch(self, *, predictions: Any, references: Any) -> None:
        predictions, references = _snapshot(predictions, references)
        self._predictions += predictions
        self._references += references

    def compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> Output:
        """Score these and all that was added, then start afresh. A failure changes nothing."""
        if predictions is None and references is None:
            predictions = references = ()
        predictions, references = _snapshot(predictions, references)
        output = _METRICS[self.name](
            self._predictions + predictions, self._references + references, **options
        )
        self._predictions, self._references = [], []
        return output

    def __len__(self) -> int:
        return len(self._predictions)


def load(path: str, *args: Any, num_process: int = 1, **cache_options: Any) -> Metric:
    """Options for downloads and cache files are accepted, and have nothing to do."""
    if num_process != 1:
        raise InputError(
            "num_process must be 1. Gather the predictions first, or add up the processes' "
            "parbleu.BLEU().stats(...)."
        )
    return Metric(path.removeprefix("evaluate-metric/"))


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
    return {
        "bleu": result.score / 100,
        "precisions": [(precision or 0.0) / 100 for precision in result.smoothed_precisions],
        "brevity_penalty": result.bp,
        "length_ratio": result.sys_len / result.ref_len if result.ref_len else 0.0,
        "translation_length": result.sys_len,
        "reference_length": result.ref_len,
    }


# A stream may hold several references in a row, so the three below need not transpose.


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
