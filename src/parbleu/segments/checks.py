"""Findings to notices: one for each cause, naming the input at fault."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from parbleu.errors import InputError, Notify
from parbleu.segments.causes import CAUSES, Cause
from parbleu.segments.findings import HYPOTHESES, REFERENCES, Findings, Found
from parbleu.segments.signs import SIGNS

Effect = Callable[[int, Found], str]  # says how much a finding moves one system's score


class Names(NamedTuple):
    """What notices call the inputs, and their rows."""

    systems: Sequence[str] = ("hypotheses",)
    references: Sequence[str] = ()
    row: str = "row"


class Notice(NamedTuple):
    cause: str
    text: str
    refuses: bool = False  # there is no score


def notices(
    by_system: Sequence[Findings],
    segments: int,
    names: Names,
    may_refuse: bool,
    effect: Effect = lambda system, found: "",
) -> Iterator[Notice]:
    for name in dict.fromkeys(cause for findings in by_system for cause, _ in findings):
        cause = CAUSES[name]
        inputs = [
            (found, system, _input_name(names, system, side))
            for system, findings in enumerate(by_system)
            for (other, side), found in findings.items()
            if other == name
            and found.rows >= max(cause.least_rate * segments, cause.fewest_rows)
            and cause.holds_for(found.sample)
        ]
        if not inputs or (segments == 1 and cause.needs_company):
            continue
        found, system, _ = max(inputs, key=lambda one: one[0].rows)
        at_fault = list(
            dict.fromkeys(one[2] for one in sorted(inputs, key=lambda one: -one[0].rows))
        )
        size = effect(system, found) if cause.is_sized and segments > 1 else ""
        text = f"{_finding(cause, found, at_fault, segments, names)} {cause.cure}{size}."
        yield Notice(name, text, may_refuse and found.rows >= cause.refused_rate * segments)


@cache
def notices_of_row(verdict: int, may_refuse: bool) -> tuple[Notice, ...]:
    """For the direct path of one sentence."""
    signs = [sign for bit, sign in enumerate(SIGNS) if verdict >> bit & 1]
    findings = {(cause, side): Found(1, 0, None, "") for cause, side, _ in signs}
    return tuple(notices([findings], 1, Names(), may_refuse))


def of_single_texts(findings: Findings) -> Findings:
    """What still holds where hypotheses do not belong to the references beside them."""
    return {key: found for key, found in findings.items() if not CAUSES[key[0]].is_of_pairs}


def deliver(found: Iterable[Notice], notify: Notify) -> None:
    """Raise the first that refuses, or else give each cause once."""
    texts: dict[str, str] = {}
    for notice in found:
        if notice.refuses:
            raise InputError(notice.text)
        texts.setdefault(notice.cause, notice.text)
    for text in texts.values():
        notify(text)


def _input_name(names: Names, system: int, side: int) -> str:
    if side == HYPOTHESES:
        return names.systems[system]
    some = names.references if side == REFERENCES else names.references[side : side + 1]
    return " or ".join(some) or "references"


def _finding(cause: Cause, found: Found, at_fault: list[str], segments: int, names: Names) -> str:
    what = cause.what.format(references=" or ".join(names.references) or "the references")
    if segments == 1:  # the same words for every sentence, so that Python shows them once
        return f"{' and '.join(at_fault)}: {what.removesuffix(',')}."
    worst, *others = at_fault
    more = f" and {len(others) - 3} more" if len(others) > 3 else ""
    also = f" Also in {', '.join(others[:3])}{more}." if others else ""
    place = found.position if found.name is None else found.name
    return (
        f"{worst}: {what} in {found.rows:,} of {segments:,} segments "
        f"({100 * found.rows / segments:.3g}%), such as {names.row} {place}: {found.text!r}.{also}"
    )
