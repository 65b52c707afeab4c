"""The closer look at rows that the screen set aside: what is not the answer goes, or is noted."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from typing import Any

from parbleu.core.containers import as_sequence, references_in
from parbleu.core.ends import IS_CLEAN, IS_IN_DOUBT, trimmed
from parbleu.segments import control, subwords
from parbleu.segments.columns import cells
from parbleu.segments.findings import HYPOTHESES, Findings, found_in
from parbleu.segments.rows import Rows
from parbleu.segments.signs import ESCAPES, PIECES, SCREEN, TAGS, Strip

Remarks = set[tuple[str, int]]  # what was found in one row: causes, each with its side

_UNTOUCHED = dict.fromkeys(["control", "reasoning", "unfinished"], "not the answer")
_ONLY_DOUBTS = bytes(state == IS_IN_DOUBT for state in range(256))


def cleaned(rows: Rows, positions: Sequence[int], strip: Strip) -> tuple[Rows, Findings]:
    """Those rows as they are to be counted, and what was found in them."""
    some, is_text = rows.take(positions), rows.is_text
    clean_row = _clean_text if is_text else _clean_words
    places: dict[tuple[str, int], list[int]] = defaultdict(list)
    given = list(map(cells, (some.hypotheses, *some.references)))
    if is_text and strip != "yes":
        columns, in_doubt = _trim(given, positions, places)
    else:
        columns, in_doubt = list(map(list, given)), range(some.size)
    for row in in_doubt:
        theirs = [
            (side, segment)
            for side, column in enumerate(given[1:])
            for segment in references_in(column[row], is_text)
            if isinstance(segment, str) or as_sequence(segment) is not None
        ]
        remarks: Remarks = set()
        columns[0][row], kept = clean_row(given[0][row], theirs, strip, remarks)
        columns[1][row] = kept[0] if is_text and len(kept) == 1 else kept
        for column in columns[2:]:
            column[row] = None
        for remark in remarks:
            places[remark].append(positions[row])
    findings = {key: found_in(rows, key[1], sorted(at)) for key, at in sorted(places.items())}
    if strip == "tell":
        return some, {
            (_UNTOUCHED.get(cause, cause), side): found for (cause, side), found in findings.items()
        }
    return some.holding(tuple(columns[0]), list(map(tuple, columns[1:])), is_text), findings


def _trim(
    given: list[tuple[Any, ...]], positions: Sequence[int], places: dict[tuple[str, int], list[int]]
) -> tuple[list[list[Any]], Sequence[int]]:
    """The columns less their usual ends, which go into `places`, and the rows left in doubt."""
    clues = TAGS | PIECES | ESCAPES
    columns, states = zip(
        *(trimmed(one, SCREEN, clues, control.always_go) for one in given), strict=True
    )
    rows = range(len(positions))
    in_doubt = {row for some in states for row in compress(rows, some.translate(_ONLY_DOUBTS))}
    for side, some in zip([HYPOTHESES, *range(len(given) - 1)], states, strict=True):
        for row in in_doubt:
            some[row] = IS_CLEAN
        if any(some):
            places["control", side] += compress(positions, some)
    return list(columns), sorted(in_doubt)


def _clean_text(
    hypothesis: str, references: list[tuple[int, str]], strip: Strip, remarks: Remarks
) -> tuple[str, list[str]]:
    theirs, clues = [], 0
    for side, text in references:
        found = SCREEN.clues_in(text)
        theirs.append(_answer(text, found, side, None, strip, remarks))
        clues |= found
    kept, found = "\n".join(theirs), SCREEN.clues_in(hypothesis)
    hypothesis = _answer(hypothesis, found, HYPOTHESES, kept, strip, remarks)
    if (clues | found) & (PIECES | ESCAPES) and strip != "yes":
        remarks.update((cause, HYPOTHESES) for cause in subwords.flaws(hypothesis, kept))
        for (side, _), text in zip(references, theirs, strict=True):
            remarks.update((cause, side) for cause in subwords.flaws(text, hypothesis))
    return hypothesis, theirs


def _answer(
    text: str, clues: int, side: int, kept: str | None, strip: Strip, remarks: Remarks
) -> str:
    shorter, cause = control.without_control_tokens(text, kept) if clues & TAGS else (text, None)
    if side != HYPOTHESES and not shorter:  # a reference that is only a tag means it
        return text
    if strip == "yes":
        return subwords.rejoined(control.without_any_control_token(shorter))
    if cause:
        remarks.add((cause, side))
    if kept is not None and "<" in shorter and control.runs_on(shorter, kept):
        remarks.add(("ran on", side))
    return shorter


def _clean_words(
    hypothesis: Any, references: list[tuple[int, Any]], strip: Strip, remarks: Remarks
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
            remarks.add(("control", side))
        return words[start:stop]

    theirs = [answer(segment, side, set()) for side, segment in references]
    return answer(hypothesis, HYPOTHESES, {word for words in theirs for word in words}), theirs
