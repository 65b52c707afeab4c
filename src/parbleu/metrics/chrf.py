"""chrF and chrF++ (Popović 2015, 2017)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from parbleu.core.counters import ChrfCounter
from parbleu.core.formulas import ORDER_LIMIT, ChrfCounts, ChrfFormula
from parbleu.counting.chooser import Chooser
from parbleu.counting.engine import Engine
from parbleu.errors import InputError
from parbleu.metrics import checked
from parbleu.metrics.common import (
    AGGREGATE,
    AGGREGATE_FIELD,
    COMMON_FIELDS,
    TEXT_FLAGS,
    WHEN_UNSIGNED,
    common_settings,
)
from parbleu.metrics.metric import AdditiveMetric
from parbleu.metrics.results import Result
from parbleu.metrics.signature import reads, reads_switch
from parbleu.metrics.spec import Flag, Spec
from parbleu.tokenizers import Tokenizer
from parbleu.tokenizers.builtin import RULES


def _name(name: str) -> dict[str, Any]:
    """As in chrF2++."""
    beta, words = name[len("chrf") :].rstrip("+"), name.count("+")
    return ({"beta": float(beta)} if beta else {}) | ({"word_order": words} if words else {})


_ORDERS = range(ORDER_LIMIT + 1)
_FLAGS = (
    Flag("-cc --chrf-char-order", "char_order", "default: 6", _ORDERS, "N"),
    Flag("-cw --chrf-word-order", "word_order", "default: 0; 2 gives chrF++", _ORDERS, "N"),
    Flag("--chrf-beta", "beta", "the weight of recall (default: 2)", float, "X"),
    Flag("--chrf-whitespace", "whitespace", "count spaces as characters"),
    Flag("--chrf-lowercase", "lowercase", "ignore case"),
    Flag("--chrf-eps-smoothing", "eps_smoothing", "average each order's F-score"),
    *TEXT_FLAGS,
    AGGREGATE,
)
_FIELDS = {
    "metric": _name,
    "case c": reads_switch("lowercase"),
    "eff e": reads_switch("eps_smoothing", yes_means=False),
    "nc numchars n": reads("char_order", int),
    "nw": reads("word_order", int),
    "space s": reads_switch("whitespace"),
    "beta": reads("beta", float),
    **COMMON_FIELDS,
    **AGGREGATE_FIELD,
}


class CHRFResult(Result):
    __slots__ = ()
    FIELDS = ("counts", "totals", "ref_totals")

    @property
    def counts(self) -> list[int]:
        """Matches for each order of characters, then of words."""
        return list(self._counts[ChrfCounts.MATCHES])

    @property
    def totals(self) -> list[int]:
        return list(self._counts[ChrfCounts.TOTALS])

    @property
    def ref_totals(self) -> list[int]:
        return list(self._counts[ChrfCounts.REF_TOTALS])


class CHRF(AdditiveMetric[CHRFResult]):
    """chrF, from 0 to 100; higher is better. Lists of words are joined with spaces.

    Args:
        convention: default, or sacrebleu, which skips NFC and counts blank references.
        char_order: The longest n-gram of characters.
        word_order: The longest n-gram of words; 2 gives chrF++.
        beta: How many times as much recall counts as precision.
        lowercase: Ignore case.
        whitespace: Count whitespace among the characters.
        eps_smoothing: Average each order's F-score, as chrF++.py does.
        normalize: Compare text in Unicode's NFC.
        strip, word_breaks, plain_punctuation, aggregate: As for `BLEU`.
        threads: At most this many; by default, every usable core. Never changes a result.
    """

    _result = CHRFResult
    _spec = Spec(r"chrf([0-9]+(\.[0-9]+)?)?\+*", _FLAGS, _FIELDS, when_unsigned=WHEN_UNSIGNED)

    def __init__(
        self,
        *,
        convention: str = "default",
        char_order: int = 6,
        word_order: int = 0,
        beta: float = 2,
        lowercase: bool = False,
        whitespace: bool = False,
        eps_smoothing: bool = False,
        normalize: bool | None = None,
        strip: bool | None = None,
        word_breaks: bool | None = None,
        plain_punctuation: bool = False,
        aggregate: str | None = None,
        threads: int | None = None,
    ) -> None:
        common = self._common = common_settings(
            self._spec, convention, normalize, strip, word_breaks, plain_punctuation, aggregate
        )
        vars(self).update(common._asdict())
        self.char_order = checked.whole_number("char_order", char_order, 0, ORDER_LIMIT)
        self.word_order = checked.whole_number("word_order", word_order, 0, ORDER_LIMIT)
        if not char_order and not word_order:
            raise InputError("char_order and word_order cannot both be 0.")
        self.beta = checked.number("beta", beta)
        self.lowercase = checked.flag("lowercase", lowercase)
        self.whitespace = checked.flag("whitespace", whitespace)
        self.eps_smoothing = checked.flag("eps_smoothing", eps_smoothing)
        self.name = common.named(f"chrF{self.beta:g}" + "+" * self.word_order)

        style = common.style(self.lowercase)
        characters = Tokenizer(
            "chrf", style, rules=RULES["char-space" if self.whitespace else "char"]
        )
        self._words = Tokenizer("chrf", style, rules=RULES["chrf words"])
        formula = ChrfFormula(self.char_order + self.word_order, self.beta, self.eps_smoothing)
        new_counter = partial(ChrfCounter, formula, self._words.alphabet, self.word_order)
        ids = common.id_settings((), None, chrF=True)
        method = common.method(new_counter, formula, formula, (), ids, threads)
        method = method._replace(cost=4, needs_text=True)
        self._count_with(Chooser(method, characters, style))

    def _ngram_sources(self, engine: Engine) -> list[tuple[Engine, int]]:
        words = Engine(engine.method, [self._words] * 3)
        return [(engine, self.char_order), (words, self.word_order)]

    def _fields(self, tokenizers: Sequence[str], is_sentence: bool) -> dict[str, Any]:
        return {
            "case": "lc" if self.lowercase else "mixed",
            "eff": not self.eps_smoothing,
            "nc": self.char_order,
            "nw": self.word_order,
            "space": self.whitespace,
            "beta": repr(self.beta).removesuffix(".0"),
            **self._common.fields(),
        }
