"""Cutting ahead of the core, for the tokenizers that are Python functions or other packages."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from parbleu.core.containers import references_in
from parbleu.core.cuts import Cut
from parbleu.segments.columns import cells
from parbleu.segments.rows import Rows
from parbleu.segments.signs import SCREEN
from parbleu.tokenizers import Tokenizer


def precut(rows: Rows, tokenizer: Tokenizer) -> Rows:
    """Cuts in place of text, each distinct text cut once. Bad cells are left for the core."""
    kept = {} if rows.cuts is None else rows.cuts
    theirs = _Memo(tokenizer.for_references)
    ours = theirs if tokenizer.for_references is tokenizer else _Memo(tokenizer)
    if tokenizer not in kept:
        kept[tokenizer] = [theirs.references(cells(column)) for column in rows.references]
    return rows.holding(ours.segments(cells(rows.hypotheses)), kept[tokenizer], True)


class _Memo:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._cutter = tokenizer, tokenizer.cutter(SCREEN)
        self._cuts: dict[str, Cut] = {}

    def segments(self, segments: Iterable[Any]) -> tuple[Any, ...]:
        segments, cuts = tuple(segments), self._cuts
        new = [*{one: None for one in segments if isinstance(one, str) and one not in cuts}]
        cuts.update(zip(new, self._tokenizer.cut_all(new, self._cutter), strict=True))
        return tuple([cuts[one] if isinstance(one, str) else one for one in segments])

    def references(self, column: tuple[Any, ...]) -> tuple[Any, ...]:
        rows = [references_in(cell, True) for cell in column]
        cuts, end = self.segments(chain.from_iterable(rows)), 0
        return tuple([cuts[end : (end := end + len(row))] for row in rows])
