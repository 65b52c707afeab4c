"""A drop-in for `nltk.translate.bleu_score`. References come first, and scores run from 0 to 1."""

from __future__ import annotations

import fractions
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import count
from math import exp, fsum, log
from operator import itemgetter, mul
from typing import Any, Self, cast

from parbleu.core.formulas import BleuCounts, BleuFormula
from parbleu.counting.tally import TALLY_SIZE
from parbleu.errors import InputError, warn
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.metric import scorer_of
from parbleu.segments.rows import Rows

__all__ = [
    "Fraction",
    "SmoothingFunction",
    "brevity_penalty",
    "closest_ref_length",
    "corpus_bleu",
    "modified_precision",
    "sentence_bleu",
]

Tokens = Sequence[Hashable]
Smoothing = Callable[..., Sequence[Any]]

_EQUAL_WEIGHTS = (0.25, 0.25, 0.25, 0.25)
_LISTS = {list, tuple}
_HYP_LENGTH, _REF_LENGTH = BleuCounts.HYP_LENGTH, BleuCounts.REF_LENGTH.start
_FIRST_MATCHES, _LAST_MATCHES = BleuCounts.MATCHES.start, -2
_NO_OVERLAP = (
    "The hypothesis contains 0 counts of n-gram overlaps at one order, so BLEU is all but 0. "
    "Use fewer weights, or smoothing_function=SmoothingFunction().method3."
)


def sentence_bleu(
    references: Sequence[Tokens],
    hypothesis: Tokens,
    weights: Any = _EQUAL_WEIGHTS,
    smoothing_function: Smoothing | None = None,
    auto_reweigh: bool = False,
) -> Any:
    """BLEU of one list of tokens. Several tuples of weights give a list of scores."""
    rows = None
    if type(references) not in _LISTS or not references or type(references[0]) not in _LISTS:
        rows = _numbered(Rows((hypothesis,), [(references,)], False))
    return _bleu(rows, weights, smoothing_function, auto_reweigh, references, hypothesis)


def corpus_bleu(
    list_of_references: Iterable[Sequence[Tokens]],
    hypotheses: Iterable[Tokens],
    weights: Any = _EQUAL_WEIGHTS,
    smoothing_function: Smoothing | None = None,
    auto_reweigh: bool = False,
) -> Any:
    """BLEU from counts summed over the corpus. Several tuples of weights give a list of scores."""
    cells, segments = tuple(list_of_references), tuple(hypotheses)
    if len(cells) != len(segments) or not segments:
        raise InputError(
            f"There are {len(segments):,} hypotheses and {len(cells):,} lists of references. "
            "Give at least one hypothesis, and one list for each."
        )
    rows = Rows(segments, [cells], False)
    if not _are_nested(cells):
        rows = _numbered(rows)
    return _bleu(rows, weights, smoothing_function, auto_reweigh, cells[-1], segments[-1])


def modified_precision(references: Sequence[Tokens], hypothesis: Tokens, n: int) -> Fraction:
    """Clipped matches over the hypothesis's n-grams, which count as at least one."""
    counts = _smoother(n).count(_numbered(Rows((hypothesis,), [(references,)], False)))
    return Fraction(counts[BleuCounts.MATCHES][-1], counts[BleuCounts.TOTALS][-1])


def closest_ref_length(references: Iterable[Tokens], hyp_len: int) -> int:
    """The length of the reference nearest to `hyp_len`; the shorter on a tie."""
    return min(sorted(map(len, references)), key=lambda length: abs(length - hyp_len))


def brevity_penalty(closest_ref_len: float, hyp_len: float) -> float:
    """Unlike our formula's, it takes fractional lengths, and is 0 when both lengths are."""
    if hyp_len > closest_ref_len:
        return 1
    return exp(1 - closest_ref_len / hyp_len) if hyp_len else 0


class Fraction(fractions.Fraction):
    """Remembers its terms, since smoothing treats 2/4 and 1/2 differently."""

    _terms: tuple[int, int]

    def __new__(cls, numerator: int = 0, denominator: int = 1, _normalize: bool = False) -> Self:
        self = super().__new__(cls, numerator, denominator)
        self._terms = self.as_integer_ratio() if _normalize else (numerator, denominator)
        return self

    @property
    def numerator(self) -> int:
        return self._terms[0]

    @property
    def denominator(self) -> int:
        return self._terms[1]

    def __eq__(self, other: object) -> bool:
        return fractions.Fraction(*self._terms) == other

    __hash__ = fractions.Fraction.__hash__


class SmoothingFunction:
    """Chen and Cherry's (2014) methods as NLTK has them. Each maps precisions to precisions.

    Methods 5 to 7 can pass 1, and in a corpus they look at the last segment only.
    """

    def __init__(self, epsilon: float = 0.1, alpha: float = 5, k: float = 5) -> None:
        self.epsilon, self.alpha, self.k = epsilon, alpha, k

    def method0(self, p_n: Sequence[Any], *args: Any, **kwargs: Any) -> list[Any]:
        """No smoothing: the smallest float stands for 0."""
        if not all(p_n):
            warnings.warn(_NO_OVERLAP, stacklevel=2)
        return [p or sys.float_info.min for p in p_n]

    def method1(self, p_n: Sequence[Any], *args: Any, **kwargs: Any) -> list[Any]:
        """`floor`: no match counts as epsilon of one."""
        return [p or self.epsilon / p.denominator for p in p_n]

    def method2(self, p_n: Sequence[Any], *args: Any, **kwargs: Any) -> list[Any]:
        """`add-k`: one more match and one more n-gram, from bigrams up."""
        return [p_n[0], *(Fraction(p.numerator + 1, p.denominator + 1) for p in p_n[1:])]

    def method3(self, p_n: Sequence[Any], *args: Any, **kwargs: Any) -> list[Any]:
        """`exp`: the orders with no match get 1/2, 1/4, ... of one."""
        return _halving(p_n, 1)

    def method4(
        self,
        p_n: Sequence[Any],
        references: Sequence[Tokens],
        hypothesis: Tokens,
        hyp_len: int | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> list[Any]:
        """`exp-length`: method 3, times ln(length) / k."""
        length = hyp_len or len(hypothesis)
        return _halving(p_n, 1 / (self.k / log(length))) if length > 1 else list(p_n)

    def method5(
        self,
        p_n: Sequence[Any],
        references: Sequence[Tokens],
        hypothesis: Tokens,
        *args: Any,
        **kwargs: Any,
    ) -> list[Any]:
        """Each order is averaged with its neighbours. The last one's is always order 5."""
        smoothed = [p_n[0] + 1]
        above = [*p_n[1:], modified_precision(references, hypothesis, 5)]
        for p, following in zip(p_n, above, strict=True):
            smoothed.append((smoothed[-1] + p + following) / 3)
        return smoothed[1:]

    def method6(
        self,
        p_n: Sequence[Any],
        references: Sequence[Tokens],
        hypothesis: Tokens,
        *args: Any,
        **kwargs: Any,
    ) -> list[Any]:
        """From trigrams up, each order is drawn towards the trend of the two below it."""
        if len(p_n) < 3 or not p_n[2]:
            raise InputError("method6 needs three weights or more, and a trigram that matches.")
        smoothed = list(p_n[:2])
        for n, p in enumerate(p_n[2:], start=3):
            trend = smoothed[-1] ** 2 / smoothed[-2] if smoothed[-2] else 0
            ngrams = max(len(hypothesis) - n + 1, 0)
            smoothed.append((p.numerator + self.alpha * trend) / (ngrams + self.alpha))
        return smoothed

    def method7(
        self,
        p_n: Sequence[Any],
        references: Sequence[Tokens],
        hypothesis: Tokens,
        hyp_len: int | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> list[Any]:
        """Method 4, then method 5."""
        p_n = self.method4(p_n, references, hypothesis, hyp_len)
        return self.method5(p_n, references, hypothesis, hyp_len)


def _halving(p_n: Sequence[Any], scale: float) -> list[Any]:
    zeros = count(1)
    return [p or scale / 2 ** next(zeros) / p.denominator for p in p_n]


# The methods that our formula has: our name for each, and the attribute that holds its value.
_BUILT_IN = {
    SmoothingFunction.method0: ("none", None),
    SmoothingFunction.method1: ("floor", "epsilon"),
    SmoothingFunction.method2: ("add-k", None),
    SmoothingFunction.method3: ("exp", None),
    SmoothingFunction.method4: ("exp-length", "k"),
}


class _Smoother:
    """An engine that counts some orders, and our formula's smoothing. None stands for any other."""

    def __init__(self, order: int, name: str | None = "none", value: float | None = None) -> None:
        settings: dict[str, Any] = {"smooth": name, "smooth_value": value, "pad_id": None}
        scorer = scorer_of(BLEU(convention="nltk", max_order=order, **settings))
        self.name, self._engine = name, scorer.chooser.for_tokens
        self.smoothed = cast(BleuFormula, scorer.method.formula).smoothed

    def count(self, rows: Rows) -> tuple[int, ...]:
        try:
            return self._engine.total_as_given(rows)[TALLY_SIZE:]
        except InputError:  # the core takes lists of strings or of integers
            return self._engine.total_as_given(_numbered(rows))[TALLY_SIZE:]

    def count_row(self, hypothesis: Any, references: Any) -> tuple[int, ...]:
        plain = type(hypothesis) is list and self._engine.count_sentence(
            hypothesis, references, False
        )
        if plain:
            return plain[0][TALLY_SIZE:]
        return self.count(Rows((hypothesis,), [(references,)], False))


_smoother = lru_cache(maxsize=64)(_Smoother)
_UNSMOOTHED = _smoother(len(_EQUAL_WEIGHTS))


def _smoother_for(smoothing: Any, order: int) -> _Smoother:
    try:
        name, attribute = ("none", None) if smoothing is None else _BUILT_IN[smoothing.__func__]
        return _smoother(order, name, attribute and getattr(smoothing.__self__, attribute))
    except (AttributeError, KeyError, TypeError, InputError):
        return _smoother(order, None)


def _bleu(
    rows: Rows | None,
    weights: Any,
    smoothing: Any,
    reweighs: bool,
    references: Any,
    hypothesis: Any,
) -> Any:
    """`references` and `hypothesis` are the last row, which is what NLTK shows to `smoothing`.

    With no `rows`, they are the only one.
    The mean is taken here, in NLTK's order of operations, so that even the last digit is NLTK's.
    """
    if weights is _EQUAL_WEIGHTS:
        is_several, smoother = False, _smoother_for(smoothing, 4) if smoothing else _UNSMOOTHED
    else:
        is_several = len(weights) > 0 and hasattr(weights[0], "__len__")
        smoother = _smoother_for(smoothing, max(map(len, weights)) if is_several else len(weights))
    counts = smoother.count_row(hypothesis, references) if rows is None else smoother.count(rows)
    if not counts[_FIRST_MATCHES]:
        return [0.0] * len(weights) if is_several and len(weights) > 1 else 0.0

    length, name, has_zero = counts[_HYP_LENGTH], smoother.name, not counts[_LAST_MATCHES]
    if name is None:
        p_n: Any = list(map(Fraction, counts[BleuCounts.MATCHES], counts[BleuCounts.TOTALS]))
        p_n = smoothing(p_n, references=references, hypothesis=hypothesis, hyp_len=length)
        p_n = [p if p > 0 else 1 for p in p_n]  # NLTK passes over a zero that smoothing left
    else:
        p_n = smoother.smoothed(counts)
    penalty = brevity_penalty(counts[_REF_LENGTH], length)
    scores = []
    for each in weights if is_several else (weights,):
        each = _reweighed(each, length) if reweighs else each
        scores.append(penalty * exp(fsum(map(mul, each, map(log, p_n)))))
    if has_zero and name == "none" and min(scores) < 1e-30:
        warnings.warn(_NO_OVERLAP, stacklevel=3)
    return scores if len(scores) > 1 else scores[0]


def _reweighed(weights: Any, length: int) -> Any:
    applies = length < 4 and isinstance(weights, tuple) and weights == _EQUAL_WEIGHTS
    return (1 / length,) * length if applies else weights


def _are_nested(cells: Sequence[Any]) -> bool:
    """The core reads a flat list of words as one reference, where NLTK reads each word as one."""
    try:
        return set(map(type, map(itemgetter(0), cells))) <= _LISTS
    except (LookupError, TypeError):
        return False


def _numbered(rows: Rows) -> Rows:
    """Any hashable tokens as integers. To NLTK, the tokens of a string are its characters."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    number = numbers.__getitem__
    hypotheses, cells = rows.hypotheses, rows.references[0]
    try:
        numbered = [
            (list(map(number, hypotheses[i])), [list(map(number, one)) for one in cells[i]] or None)
            for i in range(len(rows))
        ]
    except TypeError as error:
        raise InputError(
            f"A hypothesis is a list of tokens, and its references a list of such lists ({error})."
        ) from None
    if not isinstance(hypotheses[0], str) and any(isinstance(one, str) for one in cells[0]):
        warn(
            "As in NLTK, each string among the references was read as a list of characters. "
            "For one reference, pass [tokens]; for text, pass [text.split()]."
        )
    segments, references = zip(*numbered, strict=True)
    return Rows(segments, [references], False)
