"""BLEU (Papineni, Roukos, Ward and Zhu 2002)."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import lru_cache, partial
from typing import Any

from parbleu.core.counters import BleuCounter
from parbleu.core.formulas import ORDER_LIMIT, SMOOTHINGS, BleuCounts, BleuFormula, mean_length
from parbleu.counting.chooser import Chooser
from parbleu.counting.engine import Engine
from parbleu.errors import InputError
from parbleu.metrics import checked
from parbleu.metrics.bleu_spec import BLEU_SPEC, REF_LENGTHS
from parbleu.metrics.checked import UNSET, PadIds
from parbleu.metrics.common import common_settings
from parbleu.metrics.conventions import Convention
from parbleu.metrics.metric import AdditiveMetric
from parbleu.metrics.results import Result
from parbleu.tokenizers import Split, get_tokenizer, languages

SMOOTH_VALUES = {"floor": 0.1, "add-k": 1.0, "add-k-all": 1.0, "exp-length": 5.0}
# What each tokenizer may make a reader wonder about. Any other is checked for tokenized text.
_SIGNS = {
    "auto": ("tokenized", "danda", "korean", "cut already"),
    "13a": ("tokenized", "danda", "korean", "uncut"),
    "intl": ("tokenized", "uncut"),
    "zh": ("tokenized", "not Chinese"),
    "none": ("uncut",),
    "ptb": ("uncut",),
    "char": (),
    "char-space": (),
    "alnum": (),
}
_BY_LANG = {"uncut": "uncut by lang", "not Chinese": "not Chinese, by lang"}


class BLEUResult(Result):
    __slots__ = ()
    FIELDS = ("precisions", "cumulative", "counts", "totals", "sys_len", "ref_len", "bp")
    metric: BLEU

    @property
    def counts(self) -> list[int]:
        """Clipped matches for each order."""
        return list(self._counts[BleuCounts.MATCHES])

    @property
    def totals(self) -> list[int]:
        """The hypotheses' n-grams for each order."""
        return list(self._counts[BleuCounts.TOTALS])

    @property
    def sys_len(self) -> int:
        return self._counts[BleuCounts.HYP_LENGTH]

    @property
    def ref_len(self) -> float:
        return mean_length(*self._counts[BleuCounts.REF_LENGTH])

    @property
    def bp(self) -> float:
        return self._formula(self.metric.weights).brevity_penalty(self._counts)

    @property
    def precisions(self) -> list[float]:
        """The individual precision of each order, from 0 to 100, unsmoothed."""
        pairs = zip(self.counts, self.totals, strict=True)
        return [100 * count / total if total else 0.0 for count, total in pairs]

    @property
    def smoothed_precisions(self) -> list[float | None]:
        """What enters the mean, from 0 to 100; None where effective order leaves an order out."""
        smoothed = self._formula(self.metric.weights).smoothed(self._counts)
        return [None if precision is None else 100 * precision for precision in smoothed]

    @property
    def cumulative(self) -> list[float]:
        """BLEU-1 to BLEU-N, each with equal weights."""
        if self.is_mean:
            raise InputError("A mean has only its own order. Score with max_order=N for each.")
        orders = range(1, self.metric.max_order + 1)
        return [self._formula((1 / n,) * n).score(self._counts) for n in orders]

    @property
    def individual(self) -> list[float]:
        """BLEU from each order alone."""
        alone = [(0,) * n + (1,) for n in range(self.metric.max_order)]
        return [self._formula(weights).score(self._counts) for weights in alone]

    def _formula(self, weights: tuple[float, ...]) -> BleuFormula:
        return self.metric._formula(weights, self._is_sentence)

    def format(self, width: int = 2) -> str:
        if self.is_mean:
            return super().format(width)
        precisions = "/".join(f"{precision:.1f}" for precision in self.precisions)
        ratio = self.sys_len / self.ref_len if self.ref_len else 0
        return (
            f"{super().format(width)} {precisions} (BP = {self.bp:.3f} ratio = {ratio:.3f} "
            f"hyp_len = {self.sys_len} ref_len = {round(self.ref_len, 1)})"
        )


class BLEU(AdditiveMetric[BLEUResult]):
    """BLEU, from 0 to 100; higher is better. A setting left out comes from the convention.

    Args:
        convention: Whose number to give; see `parbleu conventions`.
        tokenize: auto, 13a, intl, zh, char, none, jieba, ja-mecab or another name in the manual;
            the path of a SentencePiece `.model`; or a function.
        lang: The target language or pair, which picks the tokenizer as sacreBLEU does.
        lowercase: Ignore case.
        normalize: Compare text in Unicode's NFC.
        strip: None removes control tokens and reasoning, under the default convention. True also
            joins subword pieces and decodes escapes. False takes the text as it is.
        word_breaks: Find those that the standard tokenizers miss, as in Amharic or Thai.
        plain_punctuation: Count all styles of quotes, and widths of punctuation, as equal.
        aggregate: corpus sums the counts; mean averages the sentence scores.
        max_order: N, for equal weights on the orders 1 to N.
        weights: One for each order, scaled to sum to 1. (0, 1) is the individual 2-gram score.
        smooth: none, floor, add-k, add-k-all, exp, exp-length or epsilon.
        smooth_value: The floor, k, or exp-length's divisor.
        effective_order: Leave out orders that have no n-grams.
        ref_length: closest, shortest or average.
        pad_id: Token ids to drop. A rectangular array needs it; None says there is no padding.
        eos_id: Token ids that end a segment.
        threads: At most this many; by default, every usable core. Never changes a result.
        name: What tables and logs call it.
    """

    _result = BLEUResult
    _spec = BLEU_SPEC

    def __init__(
        self,
        *,
        convention: str = "default",
        tokenize: str | Split | None = None,
        lang: str | None = None,
        lowercase: bool | None = None,
        normalize: bool | None = None,
        strip: bool | None = None,
        word_breaks: bool | None = None,
        plain_punctuation: bool = False,
        aggregate: str | None = None,
        max_order: int | None = None,
        weights: Iterable[float] | None = None,
        smooth: str | None = None,
        smooth_value: float | None = None,
        effective_order: bool | None = None,
        ref_length: str | None = None,
        pad_id: PadIds = UNSET,
        eos_id: int | Sequence[int] | None = None,
        threads: int | None = None,
        name: str = "BLEU",
    ) -> None:
        if weights is not None:
            weights = self._given["weights"] = _checked_weights(weights)
        common = self._common = common_settings(
            self._spec, convention, normalize, strip, word_breaks, plain_punctuation, aggregate
        )
        vars(self).update(common._asdict())
        self.name, tool = common.named(str(name)), common.tool
        self.tokenize = _tokenizer_for(tool, lang) if tokenize is None else tokenize
        self.lowercase = checked.flag("lowercase", lowercase, tool.lowercase)
        self.ref_length = checked.one_of("ref_length", ref_length, REF_LENGTHS, tool.ref_length)
        self.smooth = checked.one_of("smooth", smooth, SMOOTHINGS, tool.smooth)
        self.smooth_value = _checked_smooth_value(self.smooth, smooth_value, tool)
        self.effective_order = checked.flag(
            "effective_order", effective_order, tool.effective_order
        )
        self._effective_in_sentences = self.effective_order or (
            effective_order is None and tool.effective_sentences
        )
        self.weights = _scaled_weights(weights, max_order, tool)
        self.max_order = len(self.weights)

        ids = common.id_settings(
            pad_id,
            eos_id,
            lang=lang,
            lowercase=lowercase and not tool.lowercase,
            tokenize=tokenize not in (None, "none", "auto"),
        )
        signs = _SIGNS.get(str(self.tokenize), ("tokenized",))
        if lang and tokenize is None:
            signs = tuple(_BY_LANG.get(sign, sign) for sign in signs)
        formulas = self._formula(self.weights, False), self._formula(self.weights, True)
        new_counter = partial(BleuCounter, formulas[0], self.ref_length)
        method = common.method(new_counter, *formulas, signs, ids, threads)
        style = common.style(self.lowercase)
        named = partial(get_tokenizer, style=style)
        tokenizer = named if self.tokenize == "auto" else named(self.tokenize)
        self._count_with(Chooser(method, tokenizer, style))

    def _formula(self, weights: tuple[float, ...], is_sentence: bool) -> BleuFormula:
        """The formula under these settings, with other weights."""
        tool = self._common.tool
        is_individual = sum(weight > 0 for weight in weights) == 1
        is_smoothed = not is_individual or tool.like_nltk or self.smooth in ("epsilon", "add-k-all")
        return BleuFormula(
            weights,
            self.smooth if is_smoothed else "none",
            self.smooth_value or 0,
            self._effective_in_sentences if is_sentence else self.effective_order,
            tool.scores_no_match,
            tool.empty_order_is_perfect and self.smooth != "none",
            tool.needs_reference,
            tool.like_nltk,
            tool.like_codexglue,
        )

    def _ngram_sources(self, engine: Engine) -> list[tuple[Engine, int]]:
        return [(engine, self.max_order)]

    @classmethod
    def _overridden(cls, signed: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
        name = signed.get("tokenize", "none")
        if "tokenize" not in overrides and not re.fullmatch(r"(?!custom-|spm-)[\w-]+", name):
            raise InputError(
                f"A signature cannot load the tokenizer {name:.60}. Pass it with tokenize= (-tok)."
            )
        replaced = {"max_order": "weights", "weights": "max_order", "smooth_value": "smooth"}
        return {
            key: signed[key] for key in signed if replaced.get(key) not in overrides
        } | overrides

    def _fields(self, tokenizers: Sequence[str], is_sentence: bool) -> dict[str, Any]:
        smooth = self.smooth
        if self.smooth_value is not None:
            short = f"{self.smooth_value:.2f}"
            smooth += f"[{short if float(short) == self.smooth_value else self.smooth_value}]"
        if self.weights == (1 / self.max_order,) * self.max_order:
            orders = {"order": str(self.max_order)}
        else:
            orders = {
                "weights": ",".join(repr(weight).removesuffix(".0") for weight in self.weights)
            }
        of_sentences = is_sentence or self.aggregate == "mean"
        return {
            "case": "lc" if self.lowercase else "mixed",
            "eff": self._effective_in_sentences if of_sentences else self.effective_order,
            "tok": tokenizers[0] if len(tokenizers) == 1 else f"mixed[{','.join(tokenizers)}]",
            "smooth": smooth,
            **orders,
            "reflen": self.ref_length,
            **self._common.fields(),
        }


def corpus_bleu(hypotheses: Any, references: Any, **settings: Any) -> BLEUResult:
    """BLEU of a corpus. `references[i]` belongs to `hypotheses[i]`; `BLEU` lists the settings."""
    return bleu_with(settings).corpus(hypotheses, references)


def sentence_bleu(hypothesis: Any, references: Any, **settings: Any) -> BLEUResult:
    """BLEU of one hypothesis against one reference or several; `BLEU` lists the settings."""
    return (bleu_with(settings) if settings else _DEFAULT).sentence(hypothesis, references)


def bleu_with(settings: dict[str, Any]) -> BLEU:
    """Building a metric costs more than scoring a sentence, so recent ones are kept."""
    if type(settings.get("weights")) is list:
        settings["weights"] = tuple(settings["weights"])
    try:
        return _recent(**settings)
    except TypeError:  # a value has no hash
        return BLEU(**settings)


def _tokenizer_for(tool: Convention, lang: str | None) -> str:
    if lang is None:
        return tool.tokenize
    choice = languages.for_language(lang)
    # What could be a region, such as ms-my, is a language pair to the other tools.
    if choice == "auto" and tool.tokenize != "auto":
        choice = languages.for_language(lang[-2:])
    if choice is None or (choice == "char" and tool.tokenize != "auto"):
        return "13a" if tool.tokenize == "auto" else tool.tokenize
    return choice


def _checked_weights(weights: Any) -> tuple[float, ...]:
    if not isinstance(weights, Iterable) or isinstance(weights, (str, Mapping, Set)):
        raise InputError(f"weights must be a list of numbers, such as (0.5, 0.5), not {weights!r}.")
    values = tuple(checked.number("A weight", weight) for weight in weights)
    if not any(values) or len(values) > ORDER_LIMIT:
        raise InputError(f"weights must be 1 to {ORDER_LIMIT} numbers, not all zero.")
    return values


def _scaled_weights(
    weights: tuple[float, ...] | None, max_order: int | None, tool: Convention
) -> tuple[float, ...]:
    if max_order is not None:
        max_order = checked.whole_number("max_order", max_order, 1, ORDER_LIMIT)
    if weights is None:
        order = max_order or 4
        return (1 / order,) * order
    if max_order not in (None, len(weights)):
        raise InputError(
            f"max_order is {max_order}, but there are {len(weights)} weights. Give one."
        )
    total = math.fsum(weights)
    if tool.like_nltk or math.isclose(total, 1, rel_tol=1e-15):
        return weights
    return tuple(weight / total for weight in weights)


def _checked_smooth_value(smooth: str, value: float | None, tool: Convention) -> float | None:
    if value is None:
        return SMOOTH_VALUES.get(smooth)
    if smooth not in SMOOTH_VALUES:
        raise InputError(f"smooth={smooth!r} takes no value; {', '.join(SMOOTH_VALUES)} do.")
    if smooth == "exp-length" and not value:
        raise InputError("exp-length divides by smooth_value, so it cannot be 0.")
    is_capped = smooth == "floor" and not tool.like_nltk
    return checked.number("smooth_value", value, most=1 if is_capped else 1e12)


_recent = lru_cache(maxsize=32, typed=True)(BLEU)
_DEFAULT = _recent()
