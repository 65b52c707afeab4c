"""All of the automatic choice of tokenizer.

Each row is cut by its own references' script. But where nine rows in ten have no spaces, the
tokenizer of the whole takes the others too, as it does in published scores. So the choice depends
on the whole input, and there are two ways to be right: guess, and count again if the tally
disagrees; or, if the input cannot be read twice, count under every choice that is still open.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from itertools import compress
from typing import Protocol, TypeVar

from parbleu.counting.engine import Counted, Engine, Keep, Method
from parbleu.counting.tally import Tally, tally_of
from parbleu.segments.rows import Rows
from parbleu.tokenizers import Style, Tokenizer

Choice = tuple[str, str, str]  # the tokenizers for spaced, Chinese and other unspaced rows

BY_ROW: Choice = ("13a", "zh", "char")
_CHINESE: Choice = ("zh", "zh", "char")
_CHARACTERS: Choice = ("char", "char", "char")
EVERY_CHOICE = (BY_ROW, _CHINESE, _CHARACTERS)

SPACED_OPENING = 1000  # after more spaced rows than this, a stream is counted by row alone
_PROBE_ROWS = 24


class Guessed(Protocol):
    def lacking(self) -> Collection[Choice]:
        """The choices that its tallies call for, if it lacks any of them."""


Settled = TypeVar("Settled", bound=Guessed)


def choice_for(tally: Tally) -> Choice:
    lettered = tally.spaced_rows + tally.unspaced_rows
    if not tally.unspaced_rows or 10 * tally.spaced_rows > lettered:
        return BY_ROW
    is_chinese = 10 * tally.other_rows < lettered and tally.other_rows < tally.chinese_rows
    return _CHINESE if is_chinese else _CHARACTERS


def settled(count: Callable[[Collection[Choice]], Settled], guess: Choice) -> Settled:
    """Count under a guess, and again if that was wrong."""
    counted = count([guess])
    lacking = counted.lacking()
    return count(lacking) if lacking else counted


class Chooser:
    """One metric's engines. `tokenizer` is the one for all text, or gives the one for a name."""

    def __init__(
        self, method: Method, tokenizer: Tokenizer | Callable[[str], Tokenizer], style: Style
    ) -> None:
        self.method, self._style = method, style
        if isinstance(tokenizer, Tokenizer):
            self._engines = dict.fromkeys(EVERY_CHOICE, Engine(method, [tokenizer] * 3))
        else:
            self._engines = {one: Engine(method, [*map(tokenizer, one)]) for one in EVERY_CHOICE}
        self._known_alike: dict[tuple[object, ...], list[Choice]] = {}
        self.by_row = self._engines[BY_ROW]
        self.is_auto = len(set(self.by_row.tokenizers)) > 1

    @cached_property
    def for_tokens(self) -> Engine:
        if self.method.needs_text:
            return self.by_row
        return Engine(self.method, [Tokenizer("given", self._style)] * 3)

    def engine(self, choice: Choice, is_text: bool) -> Engine:
        return self._engines[choice] if is_text else self.for_tokens

    def count(self, rows: Rows, keep: Keep = None) -> tuple[Choice, Counted]:
        """Count rows that are a whole corpus."""
        guess = self.guess(rows)
        counted = self.engine(guess, rows.is_text).count(rows, keep)
        tally = tally_of(counted.total)
        right = choice_for(tally)
        if right != guess and right not in self._alike(guess, tally, rows.is_text):
            counted = self.engine(right, rows.is_text).count(rows, keep)
        return right, counted

    def count_under(
        self, rows: Rows, choices: Iterable[Choice], keep: Keep = None, *, in_groups: bool = False
    ) -> dict[Choice, Counted]:
        """Count rows that are part of a corpus, under these choices and any that cut them alike.

        Each group is a corpus too, so if any row is unspaced, groups need every choice.
        """
        counted: dict[Choice, Counted] = {}
        wanted = [*choices, BY_ROW] if in_groups else list(choices)
        for choice in wanted:
            if choice not in counted:
                new = self.engine(choice, rows.is_text).count(rows, keep)
                tally = tally_of(new.total)
                for other in self._alike(choice, tally, rows.is_text):
                    counted[other] = new
                if in_groups and tally.unspaced_rows:
                    wanted += EVERY_CHOICE
        return counted

    def guess(self, rows: Rows) -> Choice:
        if not (self.is_auto and rows.is_text) or rows.size <= 4 * _PROBE_ROWS:
            return BY_ROW
        return choice_for(self.tally(rows.take(range(0, rows.size, rows.size // _PROBE_ROWS))))

    def open_choices(self, so_far: Tally, rows: Rows) -> tuple[Choice, ...]:
        """For the next rows of an input that cannot be read twice."""
        spaced, start = so_far.spaced_rows, 0
        if not (self.is_auto and rows.is_text):
            return (BY_ROW,)
        if so_far.unspaced_rows or spaced + rows.size <= SPACED_OPENING:
            return EVERY_CHOICE
        while spaced <= SPACED_OPENING:
            stop = min(start + SPACED_OPENING + 1 - spaced, rows.size)
            head = self.tally(rows.take(range(start, stop)))
            if head.unspaced_rows or start == stop:
                return EVERY_CHOICE
            spaced, start = spaced + head.spaced_rows, stop
        return (BY_ROW,)

    def tally(self, rows: Rows) -> Tally:
        """Of the references alone."""
        return tally_of(self.by_row.count_as_given(rows.without_hypotheses()).total)

    def _alike(self, choice: Choice, tally: Tally, is_text: bool) -> list[Choice]:
        """The choices that cut the tally's scripts as this one does."""
        scripts = tuple(map(bool, tally.by_script))

        def used(one: Choice) -> list[Tokenizer]:
            return list(compress(self.engine(one, is_text).tokenizers, scripts))

        key = choice, scripts, is_text
        if key not in self._known_alike:
            self._known_alike[key] = [one for one in EVERY_CHOICE if used(one) == used(choice)]
        return self._known_alike[key]
