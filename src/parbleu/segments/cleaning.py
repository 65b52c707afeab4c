"""The closer look at rows that the screen set aside: what is not the answer goes, or is noted."""

from collections.abc import Callable, Sequence
from typing import Any

from parbleu.core.batch import as_sequence, references_in
from parbleu.segments import control, subwords
from parbleu.segments.findings import HYPOTHESES, Findings, found_in
from parbleu.segments.rows import Rows
from parbleu.segments.signs import Strip

Remark = Callable[[str, int], None]  # takes a cause and its side

_UNTOUCHED = dict.fromkeys(["control", "reasoning", "unfinished"], "not the answer")


def cleaned(rows: Rows, positions: Sequence[int], strip: Strip) -> tuple[Rows, Findings]:
    """Those rows as they are to be counted, and what was found in them."""
    places: dict[tuple[str, int], dict[int, None]] = {}
    clean_row = _clean_text if rows.is_text else _clean_words
    hypotheses, references = [], []
    for row in positions:

        def note(cause: str, side: int, row: int = row) -> None:
            places.setdefault((cause, side), {})[row] = None

        theirs = [
            (side, segment)
            for side, column in enumerate(rows.references)
            for segment in references_in(column[row], rows.is_text)
            if isinstance(segment, str) or as_sequence(segment) is not None
        ]
        hypothesis, kept = clean_row(rows.hypotheses[row], theirs, strip, note)
        hypotheses.append(hypothesis)
        references.append(kept)
    findings = {key: found_in(rows, key[1], list(found)) for key, found in places.items()}
    some = rows.take(positions)
    if strip == "tell":
        return some, {
            (_UNTOUCHED.get(cause, cause), side): found for (cause, side), found in findings.items()
        }
    return some.holding(tuple(hypotheses), [tuple(references)], rows.is_text), findings


def _clean_text(
    hypothesis: str, references: list[tuple[int, str]], strip: Strip, note: Remark
) -> tuple[str, list[str]]:
    def answer(text: str, side: int, kept: str | None = None) -> str:
        shorter, cause = control.without_control_tokens(text, kept)
        if side != HYPOTHESES and not shorter:  # a reference that is only a tag means it
            return text
        if strip == "yes":
            return subwords.rejoined(control.without_any_control_token(shorter))
        if cause:
            note(cause, side)
        return shorter

    theirs = [(side, answer(text, side)) for side, text in references]
    kept = "\n".join(text for _, text in theirs)
    hypothesis = answer(hypothesis, HYPOTHESES, kept)
    for side, text in [(HYPOTHESES, hypothesis), *theirs] if strip != "yes" else ():
        opposite = kept if side == HYPOTHESES else hypothesis
        if subwords.has_subword_marks(text):
            note("subwords", side)
        if subwords.has_moses_escapes(text):
            note("escapes", side)
        elif any(entity not in opposite for entity in subwords.entities_in(text)):
            note("entities", side)
    if any(unknown in hypothesis and unknown in kept for unknown in ("<unk>", "<UNK>", "[UNK]")):
        note("unknown", HYPOTHESES)
    return hypothesis, [text for _, text in theirs]


def _clean_words(
    hypothesis: Any, references: list[tuple[int, Any]], strip: Strip, note: Remark
) -> tuple[Any, list[Any]]:
    """Of a list of words, only the control tokens at its ends go."""

    def answer(segment: Any, side: int, kept: set[str]) -> Sequence[str]:
        words = as_sequence(segment) or ()
        stays = [word in kept or not control.is_control_token(word) for word in words]
        if all(stays) or (side != HYPOTHESES and not any(stays)):
            return words
        start = [*stays, True].index(True)
        stop = len(words) - [*reversed(stays), True].index(True)
        if strip != "yes" and stop - start < len(words):
            note("control", side)
        return words[start:stop]

    theirs = [answer(segment, side, set()) for side, segment in references]
    return answer(hypothesis, HYPOTHESES, {word for words in theirs for word in words}), theirs
