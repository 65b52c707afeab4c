"""Cutting ahead of the core, for the tokenizers that are Python functions or other packages."""

from typing import Any

from parbleu.core.batch import references_in
from parbleu.core.cuts import Cut
from parbleu.segments.columns import Column, cells
from parbleu.segments.rows import Rows
from parbleu.segments.signs import SCREEN
from parbleu.tokenizers import Tokenizer


def precut(rows: Rows, tokenizer: Tokenizer) -> Rows:
    """Cuts in place of text, each distinct text cut once. Bad cells are left for the core."""
    kept = {} if rows.cuts is None else rows.cuts
    theirs = _Memo(tokenizer.for_references)
    ours = theirs if tokenizer.for_references is tokenizer else _Memo(tokenizer)
    if tokenizer not in kept:
        kept[tokenizer] = list(map(theirs.references, rows.references))
    return rows.holding(tuple(map(ours.cut, cells(rows.hypotheses))), kept[tokenizer], True)


class _Memo(dict[str, Cut]):
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._cutter = tokenizer, tokenizer.cutter(SCREEN)

    def __missing__(self, text: str) -> Cut:
        return self.setdefault(text, self._tokenizer.cut(text, self._cutter))

    def cut(self, segment: Any) -> Any:
        return self[segment] if isinstance(segment, str) else segment

    def references(self, column: Column) -> Column:
        return tuple(
            self[cell] if isinstance(cell, str) else tuple(map(self.cut, references_in(cell, True)))
            for cell in cells(column)
        )
