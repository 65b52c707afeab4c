"""Lines that carry their own id, which would match as a word in every row."""

import re
from collections.abc import Sequence
from typing import Any

from parbleu.core.containers import references_in
from parbleu.segments.rows import Rows

_OPENING_ID = (
    r"(?!\d{4}-\d\d-\d\d)"  # it is not a date
    r"(?:[\w.:/#-]+\t|0\d+ "  # anything before a tab, or like 0007
    r"|(?=[\w.-]*(?:_|\d{3}))(?![\d.]+[\s|])[\w.-]+(?: +(?![-+*/:]?=)|\|)"  # utt_07 or spk104
    r"|[\[(]?[A-Za-z]{0,8}(\d{1,9})(?:\.[a-z]\w{2,3}|[.:)\]])?[ |,])"  # a line's number: 7. or [7]
)
# As sclite has it: (spk_07) or (1089-134686-0007), but no number or range, such as (1914-1918).
_CLOSING_ID = r"(?<!\S)\((?![\d.]+(?:-[\d.]+)?\))(?=[^\s)]*\d)([\w.-]+)\)\s*\Z"
_MAY_BE_A_NAME = r"[A-Z][A-Z\d-]{0,7}\d[A-Za-z]{0,2} +|\([^_]+"  # A100, ISO-9001 or (H1N1)
_FEWEST_TO_SETTLE_A_DOUBT = 5
_LONGEST_ID = 80


def rows_with_ids(rows: Rows) -> list[int]:
    """Those that seem to have one on both sides, if most do. Two rows nearly always settle it."""
    found: list[int] = []
    for row in range(rows.size):
        hypothesis = rows.hypotheses[row]
        # An output that failed may have lost its id too.
        has_id = hypothesis == "" or (isinstance(hypothesis, str) and _id_in(hypothesis + " "))
        if has_id and (texts := rows.references_of(row)) and all(map(_has_id_and_text, texts)):
            found.append(row)
        elif row > 2 * len(found):
            return []
    return found


def are_ids(sample: Sequence[tuple[Any, ...]]) -> bool:
    """What no row shows by itself: ids differ from row to row, and line numbers count up."""
    ids, offsets = [], set()
    for position, hypothesis, *cells in sample:
        references = (one for cell in cells for one in references_in(cell, True))
        text = hypothesis or next(one for one in references if isinstance(one, str))
        if found := _id_in(text + " "):
            ids.append(found[0])
            if found.re.pattern == _OPENING_ID and found[1]:
                offsets.add(int(found[1]) - position)
    is_in_doubt = offsets or all(re.fullmatch(_MAY_BE_A_NAME, one) for one in ids)
    fewest = _FEWEST_TO_SETTLE_A_DOUBT if is_in_doubt else 2
    return len(offsets) < 2 and len(set(ids)) == len(ids) >= fewest


def closing_id_in(text: str) -> re.Match[str] | None:
    """Its first group is the id."""
    if not text.rstrip().endswith(")"):
        return None
    return re.compile(_CLOSING_ID).search(text, max(len(text) - _LONGEST_ID, 0))


def _has_id_and_text(text: str) -> bool:
    found = _id_in(text)
    return found is not None and len(found[0]) < len(text)


def _id_in(text: str) -> re.Match[str] | None:
    """An id has a digit. Looking for that first spares most commands compiling the pattern."""
    if ")" in text and (found := closing_id_in(text)):
        return found
    opening = text[:_LONGEST_ID]
    word = opening.partition(" ")[0].partition("\t")[0]
    has_digit = not word.isalpha() and any(map(str.isdecimal, word))
    return re.match(_OPENING_ID, opening) if has_digit else None
