"""`compute_metrics` for the Hugging Face Trainer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from parbleu.core.batch import as_sequence
from parbleu.errors import InputError
from parbleu.metrics.registry import MetricLike, as_metrics
from parbleu.scoring.running import RunningTotal


class ComputeMetrics:
    """Decodes generated ids and labels with `tokenizer`, and scores the text as a corpus.

    Returns, for instance, {"bleu": 27.3, "chrf2": 55.1}. The default is BLEU alone. It also
    serves `batch_eval_metrics=True`, keeping only counts between batches.
    """

    def __init__(self, tokenizer: Any, metrics: Iterable[MetricLike] | MetricLike = None) -> None:
        self.tokenizer = tokenizer
        self._totals = [RunningTotal(metric) for metric in as_metrics(metrics)]
        if len({total.metric.name for total in self._totals}) < len(self._totals):
            raise InputError("Two of the metrics have the same name, and would share one key.")

    def __call__(self, prediction: Any, compute_result: bool = True) -> dict[str, float]:
        is_plain = not hasattr(prediction, "label_ids")
        outputs, labels = prediction if is_plain else (prediction.predictions, prediction.label_ids)
        hypotheses, references = self._decode(outputs), self._decode(labels)
        try:
            for total in self._totals:
                total.update(hypotheses, references)
            if not compute_result:
                return {}
            return {total.metric.name.lower(): total.compute().score for total in self._totals}
        finally:
            if compute_result:
                for total in self._totals:
                    total.reset()

    def _decode(self, ids: Any) -> list[str]:
        ids = ids[0] if isinstance(ids, tuple) else ids
        if getattr(ids, "ndim", 2) != 2 or "float" in str(getattr(ids, "dtype", "")):
            raise InputError(
                "The predictions are logits, not generated ids. Use Seq2SeqTrainer with "
                "predict_with_generate=True."
            )
        # The Trainer pads with -100, which no tokenizer can decode.
        rows = [[token for token in row if token >= 0] for row in as_sequence(ids) or ()]
        texts: list[str] = self.tokenizer.batch_decode(rows, skip_special_tokens=True)
        return texts
