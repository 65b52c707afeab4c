"""Lines that open with their own id, which would match as a word in every row."""

import re

from parbleu.segments.rows import Rows

# Before a tab; or like utt_07, 1089-134686-0000, 0007 or spk104; or a line's number.
_ID = re.compile(
    r"(?=\S*\d)(?!\d{4}-\d\d-\d\d)(?:[\w.:/-]+\t"
    r"|(?=\S*_|\S*\d{3})(?!\d+\s|[\d.]+\s)[\w.-]+ +(?![-+*/:]?=)|0\d+ |(\d{1,9})[.:)]? )"
)
_FEWEST_NUMBERED_LINES = 5


def open_with_ids(rows: Rows) -> bool:
    """Whether every row does, on both sides. Nearly always, the first row settles it."""
    ids, numbers = set(), []
    for row in range(rows.size):
        hypothesis = rows.hypotheses[row]
        ours = isinstance(hypothesis, str) and _ID.match(hypothesis[:80] + " ")
        if not ours or not all(_ID.match(text[:80]) for text in rows.references_of(row)):
            return False
        ids.add(ours[0])
        if ours[1]:
            numbers.append(int(ours[1]))
    is_count = numbers == list(range(min(numbers, default=0), min(numbers, default=0) + rows.size))
    if numbers and not (is_count and rows.size >= _FEWEST_NUMBERED_LINES):
        return False
    return len(ids) == rows.size > 1
