"""Input that is valid but would spoil a score: what gives it away, and what to tell its owner."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from parbleu.core.screen import Note, Screen
from parbleu.errors import InputError, Notify
from parbleu.segments import cleaning
from parbleu.segments.findings import HYPOTHESES, REFERENCES, Findings, Found
from parbleu.tokenizers.traits import PIVOTS

NEEDS_A_LOOK, _SPACED_STOP = (Note.FIRST_CLUE << bit for bit in range(2))
_STRAY = 0.005  # real systems leave a flaw in a line or two, which does not move a score
_STRIP = "strip=True (--strip) removes them"


class Cause(NamedTuple):
    what: str
    cure: str
    least_rate: float = 0  # below this it is ordinary text. With one, a lone row draws no notice


CAUSES = {
    "subwords": Cause("subword marks", _STRIP, _STRAY),
    "special": Cause("special tokens", _STRIP),
    "reasoning": Cause("a <think> block", _STRIP),
    "normalized": Cause(
        "text that was not in Unicode's NFC",
        "It was composed first; normalize=False (--no-normalize) skips that",
    ),
    "tokenized": Cause(
        "text that looks tokenized already",
        "Detokenize it, or scores will not compare with others' (--force silences this)",
        least_rate=0.2,
    ),
    "empty": Cause(
        "no output", "That counts as no words; check that generation finished", least_rate=_STRAY
    ),
    "unreferenced": Cause(
        "a blank reference for an output",
        "It can match nothing; fill in the reference, or drop the row",
        least_rate=_STRAY,
    ),
    "drift": Cause(
        "output that matches a neighbouring reference better than its own",
        "Look there for a line that was dropped, split or added, or join by id with --key",
    ),
}
_OF_PAIRS = ("empty", "unreferenced", "drift", "tokenized")
# What the notes on a hypothesis and on its references give away: a cause, and the side at fault.
SIGNS: list[tuple[str, int, Callable[[int, int], object]]] = [
    ("normalized", HYPOTHESES, lambda ours, _: ours & Note.NORMALIZED),
    ("normalized", REFERENCES, lambda _, theirs: theirs & Note.NORMALIZED),
    ("tokenized", HYPOTHESES, lambda ours, _: ours & _SPACED_STOP),
    ("tokenized", REFERENCES, lambda _, theirs: theirs & _SPACED_STOP),
    ("empty", HYPOTHESES, lambda ours, theirs: ours & ~theirs & Note.BLANK),
    ("unreferenced", REFERENCES, lambda ours, theirs: theirs == Note.BLANK != ours),
]
SIGNS_OF_ONE_ROW = sum(1 << n for n, sign in enumerate(SIGNS) if not CAUSES[sign[0]].least_rate)


def _judge(ours: int, theirs: int) -> int:
    return sum(1 << n for n, (_, _, shows) in enumerate(SIGNS) if shows(ours, theirs))


SCREEN = Screen(
    [*((clue, NEEDS_A_LOOK) for clue in cleaning.CLUES), (" .$", _SPACED_STOP)], PIVOTS, _judge
)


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
    by_system: Sequence[Findings], segments: int, names: Names, expects_tokens: bool = False
) -> Iterator[Notice]:
    """One for each cause, however many inputs have it."""
    for name in dict.fromkeys(cause for findings in by_system for cause, _ in findings):
        if name == "tokenized" and expects_tokens:
            continue
        cause = CAUSES[name]
        inputs = {
            _input_name(names, system, side): found
            for system, findings in enumerate(by_system)
            for (other, side), found in findings.items()
            if other == name and found.rows >= cause.least_rate * segments
        }
        if inputs and (segments > 1 or not cause.least_rate):
            yield Notice(name, _worded(cause, inputs, segments, names.row))


def of_single_texts(findings: Findings) -> Findings:
    """What still holds where hypotheses do not belong to the references beside them."""
    return {key: found for key, found in findings.items() if key[0] not in _OF_PAIRS}


def deliver(found: Iterable[Notice], notify: Notify) -> None:
    """Raise the first that refuses, or else give each once."""
    by_cause = {notice.cause: notice for notice in reversed(list(found))}
    for notice in by_cause.values():
        if notice.refuses:
            raise InputError(notice.text)
    for notice in reversed(by_cause.values()):
        notify(notice.text)


def _input_name(names: Names, system: int, side: int) -> str:
    if side == HYPOTHESES:
        return names.systems[system]
    some = names.references if side == REFERENCES else names.references[side : side + 1]
    return " or ".join(some) or "references"


def _worded(cause: Cause, inputs: dict[str, Found], segments: int, row: str) -> str:
    worst, *others = sorted(inputs, key=lambda name: -inputs[name].rows)
    found = inputs[worst]
    if segments == 1:  # the same words for every sentence, so that Python shows them once
        return f"{' and '.join(inputs)}: {cause.what}. {cause.cure}."
    more = f" and {len(others) - 3} more" if len(others) > 3 else ""
    also = f" Also in {', '.join(others[:3])}{more}." if others else ""
    place = found.position if found.name is None else found.name
    return (
        f"{worst}: {cause.what} in {found.rows:,} of {segments:,} segments "
        f"({100 * found.rows / segments:.3g}%), such as {row} {place}: {found.text!r}.{also} "
        f"{cause.cure}."
    )
