"""What a decoder leaves behind in its output: how to find each kind, and how to remove it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from parbleu.core.batch import references_in
from parbleu.segments.findings import HYPOTHESES, Findings, found_in
from parbleu.segments.rows import Rows

_SPECIAL = r"</?s>|<(?:pad|eos|bos|end_of_turn)>|<\|\w{1,40}\|>|\[(?:CLS|SEP|PAD)\]"
_MARKERS = {"subwords": r"@@(?: |$)|▁| ##[a-z]", "special": _SPECIAL, "reasoning": r"</?think>"}
CLUES = ("@@", "▁", " ##", "<", "[CLS]", "[SEP]", "[PAD]")  # text without any needs no look


def cleaned(rows: Rows, positions: Sequence[int], strip: bool) -> tuple[Rows, Findings]:
    """Those rows as they are to be counted, and what was found in them."""
    places: dict[tuple[str, int], list[int]] = defaultdict(list)

    def clean(text: Any, side: int, position: int) -> Any:
        if not isinstance(text, str):
            return text
        if strip:
            return _stripped(text)
        for cause, pattern in _MARKERS.items():
            if re.search(pattern, text) and places[cause, side][-1:] != [position]:
                places[cause, side].append(position)
        return text

    some = rows.take(positions)
    hypotheses = tuple(clean(rows.hypotheses[row], HYPOTHESES, row) for row in positions)
    references: Any = [
        tuple(
            [clean(text, side, row) for text in references_in(column[row], True)]
            for row in positions
        )
        for side, column in enumerate(rows.references)
    ]
    findings = {key: found_in(rows, key[1], found) for key, found in places.items() if found}
    return some.holding(hypotheses, references, True), findings


def _stripped(text: str) -> str:
    if "think>" in text:
        # A chat template may open the block itself, and a length limit may leave it unclosed.
        text = text.rpartition("</think>")[2].partition("<think>")[0]
    text = re.sub(_SPECIAL, " ", text).strip()
    if "▁" in text:
        text = text.replace(" ", "").replace("▁", " ").strip()
    return re.sub(r"(?<=\S)@@(?: |$)|(?<=\w) ##(?=[a-z])", "", text)
