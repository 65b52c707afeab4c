"""What an explanation says, step by step, apart from how it is shown."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from parbleu.analysis.explanation import Mark, Order, Token, Working, mark_tokens
from parbleu.metrics.bleu import BLEU, BLEUResult
from parbleu.metrics.conventions import CONVENTIONS
from parbleu.report import escape
from parbleu.report.messages import Messages
from parbleu.tokenizers import without_version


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
    legend: tuple[tuple[Mark, str], ...] = ()
    grids: tuple[Figures, ...] = ()
    equations: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


_UNDERLINED: tuple[Mark, ...] = ("matched", "clipped")
_ALL_BUT_ZERO = 1e-300  # NLTK puts the smallest float in place of a precision of 0


def steps(working: Working, say: Messages, most_ngrams: int | None = None) -> list[Step]:
    """Past `most_ngrams` of an order, the rest are summed in one row."""
    later = (step(working, say) for step in (_precisions, _penalty, _product, _orders))
    return [_tokens(working, say), _matches(working, say, most_ngrams), *later]


def _tokens(working: Working, say: Messages) -> Step:
    result = working.result
    tokenizer = without_version(result.signature_fields["tok"])
    if (key := f"tokenizer.{tokenizer}") in say:
        cutting = say(key)
    else:
        cutting = say("tokens.other_tokenizer", name=tokenizer)
    ignores_case = result.metric.lowercase or tokenizer == "ptb"
    case = say("tokens.case_ignored" if ignores_case else "tokens.case_kept")
    sentences = tuple(_sentences(working, say))
    marks = {mark for sentence in sentences for _, mark in sentence.tokens}
    return Step(
        say("tokens.title"),
        say("tokens.prose", cutting=cutting, case=case),
        sentences,
        legend=tuple((mark, say(f"mark.{mark}")) for mark in _UNDERLINED if mark in marks),
        notes=tuple(_cleaning(result, say)),
    )


def _sentences(working: Working, say: Messages) -> Iterator[Sentence]:
    def sentence(label: str, tokens: list[Token], marks: list[Mark]) -> Sentence:
        shown = list(zip(map(_shown, tokens), marks, strict=True))
        return Sentence(label, shown or [(say("tokens.empty"), "unmatched")])

    hypothesis, references = working.hypothesis, working.references
    yield sentence(say("tokens.hypothesis"), hypothesis, mark_tokens(hypothesis, references))
    label = "tokens.numbered_reference" if len(references) > 1 else "tokens.reference"
    for number, tokens in enumerate(references, start=1):
        # Clipping is something that happens to the hypothesis only.
        marks = mark_tokens(tokens, [hypothesis])
        marks = ["unmatched" if mark == "clipped" else mark for mark in marks]
        yield sentence(say(label, number=number), tokens, marks)


def _cleaning(result: BLEUResult, say: Messages) -> Iterator[str]:
    """Why the tokens may not spell the text that was given."""
    if result.metric.strip:
        yield say("tokens.stripped")
    for cause in dict.fromkeys(cause for cause, _ in result.stats.findings):
        if (key := f"cleaned.{cause}") in say:
            yield say(key)
    if result.metric.settings.get("plain_punctuation"):
        yield say("tokens.plain_punctuation")


def _matches(working: Working, say: Messages, most: int | None) -> Step:
    grids = tuple(_ngram_grid(order, say, most) for order in working.orders if order.ngrams)
    return Step(say("matches.title"), say("matches.prose"), grids=grids)


def _ngram_grid(order: Order, say: Messages, most: int | None) -> Figures:
    rows: list[tuple[str, ...]] = []
    marks: list[Mark] = []
    for one in order.ngrams[:most]:
        counts = one.in_hypothesis, one.in_references, one.clipped
        rows.append((" ".join(map(_shown, one.ngram)), *map(str, counts)))
        is_whole = one.clipped == one.in_hypothesis
        marks.append("matched" if is_whole else "clipped" if one.clipped else "unmatched")
    if (rest := order._replace(ngrams=order.ngrams[len(rows) :])).ngrams:
        label = say("matches.more", count=len(rest.ngrams))
        rows.append((label, str(rest.total), "", str(rest.clipped)))
        marks.append("unmatched")
    rows.append((say("matches.total"), str(order.total), "", str(order.clipped)))
    header = map(say, ("matches.count", "matches.in_reference", "matches.clipped"))
    return Figures((f"{order.n}-gram", *header), rows, marks=tuple(marks))


def _precisions(working: Working, say: Messages) -> Step:
    metric = working.result.metric
    rows: list[tuple[str, ...]] = []
    for order in working.orders:
        used = _term(order, metric) if order.weight else say("precisions.left_out")
        fractions = (f"{matches}/{order.total}" for matches in (order.unclipped, order.clipped))
        rows.append((f"p{order.n}: {order.n}-gram", *fractions, f"{order.precision:.2f}%", used))
    reasons = [_why_changed(order, working, say) for order in working.orders]
    is_short = any(order.weight and not order.total for order in working.orders)
    if is_short and CONVENTIONS[metric.convention].like_nltk:
        reasons.append(say("precisions.at_least_one"))
    header = (
        *map(say, ("precisions.order", "precisions.unclipped", "matches.clipped")),
        *map(say, ("precisions.precision", "precisions.used_as")),
    )
    return Step(
        say("precisions.title"),
        say("precisions.prose"),
        grids=(Figures(header, rows),),
        notes=tuple(dict.fromkeys(filter(None, reasons))),
    )


def _why_changed(order: Order, working: Working, say: Messages) -> str | None:
    """Why this order does not enter the mean as its plain precision, or why that is fatal."""
    metric = working.result.metric
    if order.smoothed is None:
        return say("precisions.too_short")
    if not order.weight:
        return say("precisions.no_weight")
    if order.smoothed == 0:
        is_hopeless = metric.smooth != "none" and not working.orders[0].clipped
        return say("precisions.no_match" if is_hopeless else "precisions.fatal")
    if math.isclose(order.smoothed, order.precision, rel_tol=1e-6):
        return None
    if order.smoothed == 100 and not order.clipped and not _added(order, metric):
        return say("precisions.counted_as_one", convention=metric.convention)
    if order.smoothed < _ALL_BUT_ZERO:
        return say("precisions.smallest_float", convention=metric.convention)
    rule = say(f"smoothing.{metric.smooth}", k=metric.smooth_value)
    return say("precisions.smoothed", method=metric.smooth, rule=rule)


def _added(order: Order, metric: BLEU) -> float:
    is_added = metric.smooth == "add-k-all" or (metric.smooth == "add-k" and order.n > 1)
    return (metric.smooth_value or 0) if is_added else 0


def _term(order: Order, metric: BLEU) -> str:
    """The precision that enters the mean, as a fraction where it is one."""
    precision = (order.smoothed or 0) / 100
    total = max(order.total, CONVENTIONS[metric.convention].like_nltk) + _added(order, metric)
    matches = precision * total
    return f"{matches:.6g}/{total:g}" if total and not 0 < matches < 1e-6 else f"{precision:.4g}"


def _penalty(working: Working, say: Messages) -> Step:
    result, metric = working.result, working.result.metric
    c, r = result.sys_len, result.ref_len
    of_references = say("penalty.r", r=r)
    if len(working.references) > 1:
        lengths = ", ".join(str(len(tokens)) for tokens in working.references)
        rule = say(f"reference_length.{metric.ref_length}")
        of_references = say("penalty.r_of_several", r=r, lengths=lengths, rule=rule)
    notes = []
    if c >= r:
        penalty = say("penalty.none")
    elif CONVENTIONS[metric.convention].like_codexglue:
        penalty = f"BP = exp(1 - (r+1)/(c+1)) = exp(1 - {r + 1:g}/{c + 1}) = {result.bp:.4g}"
        notes.append(say("penalty.plus_one", convention=metric.convention))
    elif c:
        penalty = f"BP = exp(1 - r/c) = exp(1 - {r:g}/{c}) = {result.bp:.4g}"
    else:
        penalty = say("penalty.empty")
    equations = say("penalty.c", c=c), of_references, penalty
    return Step(say("penalty.title"), say("penalty.prose"), equations=equations, notes=tuple(notes))


def _product(working: Working, say: Messages) -> Step:
    result, metric = working.result, working.result.metric
    used = [order for order in working.orders if order.weight]
    equations = [say("product.no_order", score=result.score)]
    if CONVENTIONS[metric.convention].needs_reference and not result.ref_len:
        equations = [say("product.no_reference", score=result.score, convention=metric.convention)]
    elif used:
        names = " * ".join(f"p{order.n}{_power(order.weight)}" for order in used)
        terms = " * ".join(f"({_term(one, metric)}){_power(one.weight)}" for one in used)
        equations = [
            f"BLEU = 100 * BP * {names}",
            f"     = 100 * {result.bp:.4g} * {terms}",
            f"     = {result.score:.2f}",
        ]
    notes = [say("product.fraction", fraction=result.score / 100)]
    notes += [say("product.mean")] * (metric.aggregate == "mean")
    title, prose = say("product.title"), say("product.prose")
    return Step(title, prose, equations=tuple(equations), notes=tuple(notes))


def _power(weight: float) -> str:
    fraction = Fraction(weight).limit_denominator(32)
    if not math.isclose(fraction, weight):
        return f"^{weight:.4g}"
    return "" if fraction == 1 else f"^({fraction})"


def _orders(working: Working, say: Messages) -> Step:
    rows: list[tuple[str, ...]] = [
        (str(order.n), f"{order.individual:.2f}", f"{order.cumulative:.2f}")
        for order in working.orders
    ]
    notes = filter(None, (_why_they_differ(order, working, say) for order in working.orders))
    return Step(
        say("orders.title"),
        say("orders.prose"),
        grids=(Figures(("n", say("orders.individual"), say("orders.cumulative")), rows),),
        notes=tuple(islice(notes, 1)),
    )


def _why_they_differ(order: Order, working: Working, say: Messages) -> str | None:
    """For an order with no match, whose individual score is 0 while smoothing lifts the rest."""
    if order.clipped or order.individual or (order.smoothed or 0) <= _ALL_BUT_ZERO:
        return None
    key = "orders.unsmoothed" if order.weight else "orders.smoothed"
    return say(key, n=order.n, term=_term(order, working.result.metric), total=order.total)


def _shown(token: Token) -> str:
    """Each token as one visible word."""
    text = escape.for_terminal(str(token))
    if text.split() != [text]:
        return "␣" if text == " " else repr(token)
    return text if escape.display_width(text) else f"◌{text}"
