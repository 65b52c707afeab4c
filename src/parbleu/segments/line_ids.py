"""Lines that open with their own id, which would match as a word in every row."""

import re
from itertools import pairwise

from parbleu.segments.rows import Rows

_ID = (
    r"(?!\d{4}-\d\d-\d\d)"  # it is not a date
    r"(?:[\w.:/#-]+\t|0\d+ "  # anything before a tab, or like 0007
    r"|(?=[\w.-]*(?:_|\d{3}))(?![\d.]+[\s|])[\w.-]+(?: +(?![-+*/:]?=)|\|)"  # utt_07 or spk104
    r"|[\[(]?[A-Za-z]{0,8}(\d{1,9})(?:\.[a-z]\w{2,3}|[.:)\]])?[ |,])"  # a line's number: 7. or [7]
)
_FEWEST_NUMBERED_LINES = 5


def open_with_ids(rows: Rows) -> bool:
    """Whether every row does, on both sides. Nearly always, the first row settles it."""
    ids, numbers = [], []
    for row in range(rows.size):
        hypothesis = rows.hypotheses[row]
        ours = isinstance(hypothesis, str) and _id_in(hypothesis[:80] + " ")
        if not ours and hypothesis != "":  # an output that failed may have lost its id too
            return False
        theirs = [_id_in(text[:80]) for text in rows.references_of(row)]
        if not all(theirs) or not (found := ours or next(iter(theirs), None)):
            return False
        ids.append(found[0] if ours else None)
        if found[1]:
            numbers.append(int(found[1]))
    # Sentences may open with numbers too, but those do not count up for long.
    counts_up = all(later == one + 1 for one, later in pairwise(numbers))
    if numbers and not (counts_up and rows.size >= _FEWEST_NUMBERED_LINES):
        return False
    return len(set(ids) - {None}) == rows.size - ids.count(None) > 1


def _id_in(text: str) -> re.Match[str] | None:
    """An id has a digit. Looking for that first spares most commands compiling the pattern."""
    has_digit = any(char.isdecimal() for word in text.split()[:1] for char in word)
    return re.match(_ID, text) if has_digit else None
