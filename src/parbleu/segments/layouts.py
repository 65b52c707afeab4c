"""Nested lists that have a valid reading, but were probably meant another way."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from typing import Any

from parbleu.core.containers import as_sequence
from parbleu.errors import InputError, warn
from parbleu.segments.columns import Column

_SAMPLE = 8
_LONGEST_UNSPACED_WORD = 4
_FIRST_UNSPACED = "\u0e00"  # Thai; the other scripts without spaces come after it
_AS_THEY_ARE = (
    "If they are meant as they are, pass parbleu.References(references) to a corpus call."
)


class LayoutError(InputError):
    """The hypotheses fit their references better in another layout."""


def check_layout(hypotheses: Column, references: Column, is_text: bool) -> None:
    if not isinstance(references, (tuple, list)):
        return
    if isinstance(references[0], str):
        if (
            are_words(references)
            and isinstance(hypotheses, (tuple, list))
            and are_words(hypotheses)
        ):
            warn(
                "Every segment is a single word. If these are the tokens of one sentence, call "
                "sentence_bleu(hypothesis, references)."
            )
        return
    sample = range(min(len(references), _SAMPLE if is_text else 1))
    check_words([(hypotheses[row], as_sequence(references[row]) or ()) for row in sample], is_text)
    if is_text and _looks_transposed(hypotheses, references):
        raise LayoutError(
            "The references are square, and fit the hypotheses better when transposed. "
            "references[i] belongs to hypotheses[i]; from sacreBLEU's layout, pass "
            f"list(zip(*references)). {_AS_THEY_ARE}"
        )


def check_words(rows: Sequence[tuple[Any, Sequence[Any]]], is_text: bool) -> None:
    """Words where texts are expected, or the reverse. A row is a hypothesis and its references."""
    hypothesis, references = rows[0]
    if not is_text:
        first = references[0] if references and isinstance(references[0], str) else ""
        if " " in first.strip() or (len(references) == 1 and is_phrase(first)):
            message = (
                f"The hypothesis is a list, so {first!r:.50} would be one token. For text, pass "
                "the hypothesis as a string; for a corpus, call corpus_bleu."
            )
            if len(as_sequence(hypothesis) or ()) == 1:
                raise LayoutError(f"{message} {_AS_THEY_ARE}")
            warn(message)
        return
    split = [row for row in rows if are_words(row[1]) and is_phrase(row[0])]
    if 2 * len(split) > len(rows):
        message = (
            f"Each of {list(split[0][1])!r:.50} would be a whole reference. If they are the words "
            "of one, join them with spaces, or split the hypotheses too."
        )
        if 2 * sum(spell_a_sentence(*row) for row in split) > len(split):
            raise LayoutError(f"{message} {_AS_THEY_ARE}")
        warn(message)


def spell_a_sentence(hypothesis: str, words: Sequence[str]) -> bool:
    """Whether the hypothesis has several of the words. Of a list of answers, it would have one."""
    text = hypothesis.casefold()
    own = set(text.split()) if " " in text else text
    return sum(word in own for word in set(map(str.casefold, words))) > 1


def is_phrase(text: object, longest_word: int = _LONGEST_UNSPACED_WORD) -> bool:
    """Whether it is text of several words. In scripts without spaces, its length decides."""
    return isinstance(text, str) and (
        " " in text.strip() or (len(text) > longest_word and max(text) >= _FIRST_UNSPACED)
    )


def are_words(segments: Sequence[Any]) -> bool:
    return len(segments) > 2 and all(
        isinstance(segment, str) and segment and not is_phrase(segment) for segment in segments
    )


def _looks_transposed(hypotheses: Column, references: Sequence[Any]) -> bool:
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
    """Those at the start of a text, which show quickly how alike two texts are in any script."""
    text = text[:300] if isinstance(text, str) else ""
    return {text[i : i + n] for i in range(len(text) - n + 1)}
