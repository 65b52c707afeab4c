"""Counts that add."""

from __future__ import annotations

from operator import add

from parbleu.counting.chooser import BY_ROW, Choice, Chooser, choice_for
from parbleu.counting.engine import Counted
from parbleu.counting.tally import TALLY_SIZE, Tally, Total, tally_of
from parbleu.errors import InputError
from parbleu.segments.findings import Findings, added
from parbleu.segments.rows import Rows


class Stats:
    """What a metric counted. `a + b` and `sum(parts)` give exactly the counts of the whole.

    Until it is scored, the choice of tokenizer is open, so there is a total for each.
    """

    __slots__ = ("findings", "is_text", "settings", "totals")

    def __init__(
        self,
        settings: tuple[str, ...],
        is_text: bool = True,
        totals: dict[Choice, Total] | None = None,
        findings: Findings | None = None,
    ) -> None:
        self.settings, self.is_text = settings, is_text
        self.totals, self.findings = totals or {}, findings or {}

    @classmethod
    def of(cls, settings: tuple[str, ...], is_text: bool, counted: dict[Choice, Counted]) -> Stats:
        totals = {choice: one.total for choice, one in counted.items()}
        return cls(settings, is_text, totals, next(iter(counted.values())).findings)

    @property
    def tally(self) -> Tally:
        return tally_of(next(iter(self.totals.values()))) if self.totals else Tally()

    @property
    def choice(self) -> Choice:
        """The one that the whole calls for, or else the only one that was counted."""
        right = choice_for(self.tally)
        return right if right in self.totals else next(iter(self.totals), BY_ROW)

    @property
    def counts(self) -> tuple[int, ...]:
        if len(self.totals) == 1:
            [total] = self.totals.values()
            return total[TALLY_SIZE:]
        return self.totals.get(self.choice, ())[TALLY_SIZE:]

    def lacking(self) -> list[Choice]:
        right = choice_for(self.tally)
        return [right] if self.totals and right not in self.totals else []

    def open_choices(self, chooser: Chooser, rows: Rows) -> tuple[Choice, ...]:
        """Those to count the next rows under, if these cannot be read again."""
        is_closed = len(self.totals) == 1
        return tuple(self.totals) if is_closed else chooser.open_choices(self.tally, rows)

    def __add__(self, other: Stats) -> Stats:
        if not isinstance(other, Stats):
            return NotImplemented
        self.expect(other.settings)
        size = self.tally.segments
        if not size or not other.tally.segments:
            return self if size else other
        if self.is_text != other.is_text:
            raise InputError("One part of the input is text and another is tokens.")
        totals = {
            choice: tuple(map(add, total, other.totals[choice]))
            for choice, total in self.totals.items()
            if choice in other.totals
        }
        if not totals:
            raise InputError("These counts were cut in different ways. Add what stats() returns.")
        return Stats(
            self.settings, self.is_text, totals, added(self.findings, other.findings, size)
        )

    def __radd__(self, other: int) -> Stats:
        return self if other == 0 else NotImplemented

    def expect(self, settings: tuple[str, ...]) -> None:
        if settings != self.settings:
            ours, theirs = (
                "|".join(field for field in one if field not in other) or "the defaults"
                for one, other in ((self.settings, settings), (settings, self.settings))
            )
            raise InputError(f"These counts have different settings: {ours} against {theirs}.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stats) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<Stats of {self.tally.segments:,} segments: {self.counts}>"

    def _key(self) -> tuple[object, ...]:
        return self.settings, self.is_text, self.tally, self.counts
