"""What a metric needs of a tokenizer, whether the core runs it or a Python function does."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from parbleu.core.cuts import Cut, Cutter
from parbleu.core.screen import Screen
from parbleu.errors import InputError
from parbleu.tokenizers.builtin import RULES, Rules, Style, alphabet

Split = Callable[[str], str | Iterable[Any]]  # gives tokens, or text with spaces between them


class Tokenizer:
    """Cuts by the core's `rules`, or by `split`. `name` is what a signature shows.

    `split_all` is a faster way to split many texts.
    """

    def __init__(
        self,
        name: str,
        style: Style,
        *,
        rules: Rules = RULES["none"],
        split: Split | None = None,
        split_all: Callable[[list[str]], list[str]] | None = None,
    ) -> None:
        self.name, self.split = name, split
        self._split_all, self._is_plain = split_all, style == Style()
        self.for_references, self._drops_spaces = self, style.word_breaks
        self.alphabet = alphabet(rules, style)
        self._words = alphabet(RULES["whole"], Style() if split else style)

    def __call__(self, text: str) -> list[Any]:
        return self.cut(text, self.cutter()).tolist()

    def cutter(self, screen: Screen | None = None, *id_settings: Any) -> Cutter:
        return Cutter(self.alphabet, self._words, screen, *id_settings)

    def cut_all(self, texts: list[str], cutter: Cutter) -> Iterator[Cut]:
        if self._split_all is None:
            return (self.cut(text, cutter) for text in texts)
        if self._is_plain:  # so that its own alphabet only splits at spaces
            return map(cutter.text_as, texts, self._split_all(texts))
        prepared = [self.alphabet.prepare(self.alphabet.normalize(text)) for text in texts]
        return map(cutter.text_as, texts, map(str.split, self._split_all(prepared)))

    def cut(self, text: str, cutter: Cutter) -> Cut:
        if self.split is None:
            return cutter.text(text)
        normalized = self.alphabet.normalize(text)
        pieces = self.split(self.alphabet.prepare(normalized).rstrip())
        tokens = pieces.split() if isinstance(pieces, str) else pieces
        if not isinstance(tokens, Iterable) or hasattr(tokens, "keys"):
            raise self._bad_output(pieces)
        tokens = tuple(tokens)
        if self._drops_spaces and not isinstance(pieces, str):
            tokens = tuple(one for one in tokens if not isinstance(one, str) or one.strip())
        try:
            return cutter.text_as(text, tokens)
        except TypeError:
            raise self._bad_output(tokens) from None

    def _bad_output(self, pieces: object) -> InputError:
        return InputError(
            f"The tokenizer {self.name} returned {pieces!r:.60}. "
            "It must return a list of strings, a list of integers, or text with spaces."
        )
