"""`compute_metrics` for the Hugging Face Trainer."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from parbleu.core.containers import as_sequence
from parbleu.errors import InputError
from parbleu.metrics.metric import result_of
from parbleu.metrics.registry import MetricLike, as_metrics
from parbleu.scoring.running import RunningTotal, notice_in_training, notice_once
from parbleu.segments.checks import Notice

Ids = list[list[int]]

# Each side has a stand-in of its own for an unknown token, so that it matches nothing.
_UNKNOWN_IN_OUTPUT, _UNKNOWN_IN_LABEL = " \u2bd1 ", " \u2370 "
_UNKNOWN = Notice(
    "unknown token",
    "The tokenizer has no token for some of the text. Each unknown token counts as a word that "
    "matches nothing; for the usual score, use the original references and parbleu.corpus_bleu.",
)
_LENGTHS_BEYOND_CHANCE = 4
_GENERATE = "Use Seq2SeqTrainer with predict_with_generate=True"


class ComputeMetrics:
    """Decodes generated ids and labels with `tokenizer`, and scores the text as a corpus.

    Returns, for instance, {"bleu": 27.3, "chrf2": 55.1}. The default is BLEU alone. It also
    serves `batch_eval_metrics=True`, keeping only counts between batches.

    A decoder-only model repeats its prompt, which is cut off if the Trainer is given
    `include_for_metrics=["inputs"]`. `has_prompts=False` says that the predictions have none.
    """

    def __init__(
        self,
        tokenizer: Any,
        metrics: Iterable[MetricLike] | MetricLike = None,
        *,
        has_prompts: bool | None = None,
    ) -> None:
        self.tokenizer, self.has_prompts = tokenizer, has_prompts
        self._totals = [RunningTotal(metric) for metric in as_metrics(metrics)]
        self._noticed: set[str] = set()
        if len({total.metric.name for total in self._totals}) < len(self._totals):
            raise InputError("Two of the metrics have the same name, and would share one key.")

    def __call__(self, prediction: Any, compute_result: bool = True) -> dict[str, float]:
        is_plain = not hasattr(prediction, "label_ids")
        sides = prediction[:2] if is_plain else (prediction.predictions, prediction.label_ids)
        outputs, labels = map(_as_ids, sides)
        outputs = self._answers(outputs, labels, getattr(prediction, "inputs", None))
        texts = self._decoded(outputs, _UNKNOWN_IN_OUTPUT), self._decoded(labels, _UNKNOWN_IN_LABEL)
        try:
            for total in self._totals:
                total.update(*texts)
            return dict(map(self._score, self._totals)) if compute_result else {}
        finally:
            for total in self._totals if compute_result else ():
                total.reset()

    def _score(self, total: RunningTotal[Any]) -> tuple[str, float]:
        result = result_of(total.metric, total.stats)
        notice_in_training(total.metric, total.stats, "predictions", self._noticed)
        return total.metric.name.lower(), result.score

    def _answers(self, outputs: Ids, labels: Ids, inputs: Any) -> Ids:
        """What the model generated, without its prompts."""
        if inputs is not None:
            prompts = _as_ids(inputs["input_ids"] if hasattr(inputs, "keys") else inputs)
            answers = list(map(_after, outputs, prompts))
            if None not in answers:
                _refuse_shown_answers(prompts, labels)
                return [answer or [] for answer in answers]
        if self.has_prompts is False:
            return outputs
        if self._is_teacher_forced(outputs, labels):
            raise InputError(
                "The predictions seem to be each position's likeliest token, given the true ones "
                f"before it. That is not generated text, and would score too high. {_GENERATE}."
            )
        if inputs is None and (self.has_prompts or self._is_decoder_only()):
            raise InputError(
                "A decoder-only model's predictions start with the prompt, which would be scored. "
                f'{_GENERATE} and include_for_metrics=["inputs"], so that it can be cut off. If '
                "they have no prompts, pass ComputeMetrics(tokenizer, has_prompts=False)."
            )
        return outputs

    def _is_decoder_only(self) -> bool:
        """The tokenizers of encoder-decoder models close their text with a special token."""
        if not callable(self.tokenizer):
            return False
        return self.tokenizer("a")["input_ids"][-1] not in self.tokenizer.all_special_ids

    def _is_teacher_forced(self, outputs: Ids, labels: Ids) -> bool:
        """Such predictions have the labels' shape, and have a guess wherever those are masked."""
        if list(map(len, outputs)) != list(map(len, labels)) or not callable(self.tokenizer):
            return False
        if self._is_decoder_only():
            return any(row[:1] and row[0] < 0 for row in labels)
        special, end = set(self.tokenizer.all_special_ids), self.tokenizer.eos_token_id
        if {row[0] for row in outputs if row} <= special:  # as an encoder-decoder model generates
            return False
        pairs = list(zip(map(_unmasked, outputs), map(_unmasked, labels), strict=True))
        if any(end in row and set(row[row.index(end) :]) - special for row, _ in pairs):
            return True
        is_in_step = all(len(row) == len(label) for row, label in pairs) and outputs != labels
        return is_in_step and len({len(row) for row, _ in pairs}) >= _LENGTHS_BEYOND_CHANCE

    def _decoded(self, rows: Ids, stand_in: str) -> list[str]:
        rows = list(map(_unmasked, rows))
        unknown, end, pad = (
            getattr(self.tokenizer, f"{name}_token_id", None) for name in ("unk", "eos", "pad")
        )
        texts: list[str] = self.tokenizer.batch_decode(rows, skip_special_tokens=True)
        for number, row in enumerate(rows if unknown not in (end, pad) else ()):
            if unknown in row:
                notice_once([_UNKNOWN], self._noticed)
                texts[number] = "".join(
                    stand_in * len(list(run))
                    if is_unknown
                    else self.tokenizer.decode(list(run), skip_special_tokens=True)
                    for is_unknown, run in groupby(row, lambda token: token == unknown)
                )
        return texts


def _as_ids(ids: Any) -> Ids:
    ids = ids[0] if isinstance(ids, tuple) else ids
    if getattr(ids, "ndim", 2) != 2 or "float" in str(getattr(ids, "dtype", "")):
        raise InputError(f"The predictions are logits, not generated ids. {_GENERATE}.")
    return list(map(list, as_sequence(ids) or ()))


def _unmasked(row: list[int]) -> list[int]:
    """The Trainer pads with -100."""
    return [token for token in row if token >= 0]


def _after(output: list[int], prompt: list[int]) -> list[int] | None:
    """What follows the prompt, if the output starts with it."""
    prompt = _unmasked(prompt)
    return output[len(prompt) :] if output[: len(prompt)] == prompt else None


def _refuse_shown_answers(prompts: Ids, labels: Ids) -> None:
    """As in training, where the labels are the inputs with the prompt masked."""
    pairs = [
        token == label
        for prompt, row in zip(prompts, labels, strict=True)
        for token, label in zip(prompt, row, strict=False)
        if label >= 0
    ]
    if pairs and all(pairs):
        raise InputError(
            "The inputs hold the answers, so the model only went on from them. For evaluation, "
            "give it the prompts alone as input_ids, and the answers as labels."
        )
