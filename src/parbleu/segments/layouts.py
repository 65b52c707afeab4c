"""Notices for nested lists that have a valid reading, but were probably meant another way."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from typing import Any

from parbleu.errors import warn
from parbleu.segments.columns import Column

_SAMPLE = 8
_LONGEST_UNSPACED_WORD = 4


def warn_of_layout(hypotheses: Column, references: Column, is_text: bool) -> None:
    if not isinstance(hypotheses, (tuple, list)) or not isinstance(references, (tuple, list)):
        return
    if isinstance(references[0], (list, tuple)):
        warn_of_words(hypotheses[0], references[0], is_text)
        if is_text and _looks_transposed(hypotheses, references):
            warn(
                "The references are square, and fit the hypotheses better when transposed. They "
                "were read with references[i] belonging to hypotheses[i]; for sacreBLEU's layout, "
                "pass list(zip(*references))."
            )
    elif are_words(hypotheses) and are_words(references):
        warn(
            "Every segment is a single word. If these are the tokens of one sentence, call "
            "sentence_bleu(hypothesis, references)."
        )


def warn_of_words(hypothesis: Any, references: Sequence[Any], is_text: bool) -> None:
    """Words where texts are expected, or the reverse."""
    if is_text:
        if are_words(references) and isinstance(hypothesis, str) and _is_phrase(hypothesis):
            warn(
                f"Each of {list(references)!r:.50} was read as a whole reference. If they are the "
                "words of one, join them with spaces."
            )
        return
    first = references[0] if references and isinstance(references[0], str) else ""
    if " " in first.strip() or (len(references) == 1 and _is_phrase(first)):
        warn(
            f"The hypothesis is a list, so {first!r:.50} was read as one token. For text, "
            "pass the hypothesis as a string; for a corpus, call corpus_bleu."
        )


def _is_phrase(text: str) -> bool:
    # From U+0E00 come the scripts in which a whole sentence has no space.
    return " " in text.strip() or (len(text) > _LONGEST_UNSPACED_WORD and max(text) >= "\u0e00")


def are_words(segments: Sequence[Any]) -> bool:
    return len(segments) > 2 and all(
        isinstance(segment, str) and segment and not _is_phrase(segment) for segment in segments
    )


def _looks_transposed(hypotheses: Sequence[Any], references: Sequence[Any]) -> bool:
    size = min(len(hypotheses), _SAMPLE)
    if not all(
        isinstance(row, (list, tuple)) and len(row) == len(hypotheses) for row in references[:size]
    ):
        return False
    given = transposed = 0
    for i, j in permutations(range(size), 2):
        own = character_ngrams(hypotheses[i], 3)
        given += len(own & character_ngrams(references[i][j], 3))
        transposed += len(own & character_ngrams(references[j][i], 3))
    return transposed > 1.5 * given + 2


def character_ngrams(text: object, n: int) -> set[str]:
    """Of its start: a quick way to see how alike two texts are, in any script."""
    text = text[:300] if isinstance(text, str) else ""
    return {text[i : i + n] for i in range(len(text) - n + 1)}
