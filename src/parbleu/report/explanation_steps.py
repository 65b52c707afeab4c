"""What an explanation says, step by step, apart from how it is shown."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from parbleu.analysis.explanation import Mark, Order, Token, Working, mark_tokens
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.conventions import CONVENTIONS
from parbleu.report import escape


class Sentence(NamedTuple):
    label: str
    tokens: list[tuple[str, Mark]]


class Figures(NamedTuple):
    """A column of labels, then columns of figures. `marks` colour the first rows."""

    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    marks: tuple[Mark, ...] = ()


class Step(NamedTuple):
    title: str
    prose: str
    sentences: tuple[Sentence, ...] = ()
    grids: tuple[Figures, ...] = ()
    equations: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


LEGEND: dict[Mark, str] = {"matched": "matches", "clipped": "repeats more than any reference does"}
_SMOOTHINGS = {
    "floor": "an order with no match is given {k:g} of a match",
    "add-k": "from 2-grams up, {k:g} is added to the matches and to the total",
    "add-k-all": "{k:g} is added to the matches and to the total of every order",
    "exp": "the first order with no match is given 1/2 of a match, the next 1/4, and so on",
    "exp-length": "the j-th order with no match is given ln(length) / ({k:g} * 2^j) of a match",
    "epsilon": "1e-15 is added to the matches and 1e-9 to the total",
}
_REFERENCE_LENGTHS = {
    "closest": "the closest to c; a tie goes to the shorter",
    "shortest": "the shortest",
    "average": "their mean",
}


def steps(working: Working) -> list[Step]:
    return [step(working) for step in (_tokens, _matches, _precisions, _penalty, _mean, _orders)]


def _tokens(working: Working) -> Step:
    hypothesis, references, _, result = working
    marks = mark_tokens(hypothesis, references)
    sentences = [Sentence("Hypothesis", list(zip(map(_shown, hypothesis), marks, strict=True)))]
    for number, tokens in enumerate(references, start=1):
        # Clipping is something that happens to the hypothesis only.
        marks = [m if m == "matched" else "unmatched" for m in mark_tokens(tokens, [hypothesis])]
        label = f"Reference {number}" if len(references) > 1 else "Reference"
        sentences.append(Sentence(label, list(zip(map(_shown, tokens), marks, strict=True))))
    tokenizer = result.signature_fields["tok"]
    how = {"given": "The tokens were given", "none": "The text is split at spaces"}.get(
        tokenizer, f"The tokenizer is {tokenizer}"
    )
    case = "case is ignored" if result.metric.lowercase else "case matters"
    prose = f"BLEU asks how much of the hypothesis is found in a reference. {how}, and {case}."
    return Step("Cut the text into tokens", prose, sentences=tuple(sentences))


def _matches(working: Working) -> Step:
    return Step(
        "Count the n-grams that match",
        "An n-gram is a run of n tokens. Its count is clipped to its highest count in any one "
        "reference, so repeating a good word earns nothing.",
        grids=tuple(_ngram_grid(order) for order in working.orders if order.ngrams),
    )


def _ngram_grid(order: Order) -> Figures:
    rows: list[tuple[str, ...]] = []
    marks: list[Mark] = []
    for one in order.ngrams:
        counts = one.in_hypothesis, one.in_references, one.clipped
        rows.append((" ".join(map(_shown, one.ngram)), *map(str, counts)))
        is_whole = one.clipped == one.in_hypothesis
        marks.append("matched" if is_whole else "clipped" if one.clipped else "unmatched")
    rows.append(("(total)", str(order.total), "", str(order.clipped)))
    return Figures(
        (f"{order.n}-gram", "count", "in reference", "clipped"), rows, marks=tuple(marks)
    )


def _precisions(working: Working) -> Step:
    metric = working.result.metric
    rows: list[tuple[str, ...]] = []
    notes: dict[str, None] = {}
    for order in working.orders:
        reason = _why_changed(order, metric)
        used = "left out" if not order.weight else _term(order, metric)
        fractions = (f"{matches}/{order.total}" for matches in (order.unclipped, order.clipped))
        rows.append((f"{order.n}-gram", *fractions, f"{order.precision:.2f}%", used))
        if reason:
            notes[reason] = None
    return Step(
        "Divide, for each order's precision",
        "Precision is clipped matches over the n-grams of the hypothesis. Single tokens show "
        "whether the words are right; longer runs, whether they are in a fluent order.",
        grids=(Figures(("order", "unclipped", "clipped", "precision", "used as"), rows),),
        notes=tuple(notes),
    )


def _why_changed(order: Order, metric: BLEU) -> str | None:
    """Why this order does not enter the mean as its plain precision, or why that is fatal."""
    if order.smoothed is None:
        return (
            "The hypothesis is too short for some orders. Effective order leaves them out, and "
            "the others share their weight."
        )
    if not order.weight:
        return "An order with weight 0 is left out."
    if order.smoothed == 0:
        return "A precision of 0 makes the whole score 0."
    if math.isclose(order.smoothed, order.precision):
        return None
    if order.smoothed == 100 and not order.clipped and not _added(order, metric):
        return f"The {metric.convention} convention counts this precision of 0 as 1."
    if metric.smooth == "none":
        return "NLTK puts the smallest float in place of 0, so the score is all but 0."
    rule = _SMOOTHINGS[metric.smooth].format(k=metric.smooth_value)
    return f"Smoothing stops one 0 from making the whole score 0. Under {metric.smooth}, {rule}."


def _added(order: Order, metric: BLEU) -> float:
    is_added = metric.smooth == "add-k-all" or (metric.smooth == "add-k" and order.n > 1)
    return (metric.smooth_value or 0) if is_added else 0


def _term(order: Order, metric: BLEU) -> str:
    """The precision that enters the mean, as a fraction where it is one."""
    precision = (order.smoothed or 0) / 100
    total = max(order.total, CONVENTIONS[metric.convention].like_nltk) + _added(order, metric)
    matches = precision * total
    return f"{matches:.6g}/{total:g}" if total and not 0 < matches < 1e-6 else f"{precision:.4g}"


def _penalty(working: Working) -> Step:
    result = working.result
    c, r = result.sys_len, result.ref_len
    source = "the reference"
    if len(working.references) > 1:
        lengths = ", ".join(str(len(tokens)) for tokens in working.references)
        source = f"of the references' {lengths}: {_REFERENCE_LENGTHS[result.metric.ref_length]}"
    if c >= r:
        penalty = "BP = 1, since c >= r"
    elif c:
        penalty = f"BP = exp(1 - r/c) = exp(1 - {r:g}/{c}) = {result.bp:.4g}"
    else:
        penalty = "BP = 0, since the hypothesis is empty"
    return Step(
        "Penalise output that is too short",
        "Saying little is an easy way to be precise. So a hypothesis with fewer tokens than the "
        "reference pays a brevity penalty, BP.",
        equations=(f"c = {c} (the hypothesis)", f"r = {r:g} ({source})", penalty),
    )


def _mean(working: Working) -> Step:
    result = working.result
    used = [order for order in working.orders if order.weight]
    equations = [f"BLEU = {result.score:.2f}, since no order is left"]
    if CONVENTIONS[result.metric.convention].needs_reference and not result.ref_len:
        equations = [f"BLEU = {result.score:.2f}, since {result.metric.convention} stops if r = 0"]
    elif used:
        names = " * ".join(f"p{order.n}{_power(order.weight)}" for order in used)
        terms = " * ".join(f"({_term(one, result.metric)}){_power(one.weight)}" for one in used)
        equations = [
            f"BLEU = 100 * BP * {names}",
            f"     = 100 * {result.bp:.4g} * {terms}",
            f"     = {result.score:.2f}",
        ]
    return Step(
        "Multiply",
        "BLEU is BP times the weighted geometric mean of the precisions.",
        equations=tuple(equations),
    )


def _power(weight: float) -> str:
    fraction = Fraction(weight).limit_denominator(32)
    if not math.isclose(fraction, weight):
        return f"^{weight:.4g}"
    return "" if fraction == 1 else f"^({fraction})"


def _orders(working: Working) -> Step:
    rows: list[tuple[str, ...]] = [
        (str(order.n), f"{order.individual:.2f}", f"{order.cumulative:.2f}")
        for order in working.orders
    ]
    return Step(
        "Other scores from the same counts",
        "An individual score uses one order alone, as weights (0, 1, 0, 0) do. A "
        "cumulative score, BLEU-n, weighs the orders 1 to n equally. Both include BP.",
        grids=(Figures(("n", "individual", "cumulative"), rows),),
    )


def _shown(token: Token) -> str:
    """Each token as one visible word."""
    text = escape.for_terminal(str(token))
    if text.split() != [text]:
        return repr(token)
    return text if escape.display_width(text) else f"◌{text}"
