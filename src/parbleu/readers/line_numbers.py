"""A table beside plain text is paired by position, but its ids may name other lines of the text.

Outputs that were requested in parallel are often saved in the order in which they came back.
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from parbleu.errors import InputError
from parbleu.readers.cells import Cells, as_list, first_in
from parbleu.readers.formats.text import Text
from parbleu.readers.inputs import Field
from parbleu.readers.names import is_id
from parbleu.segments.layouts import character_ngrams

_NUMBER = r"\D*(\d{1,9})(?:\.0)?"  # 7, or request-7


class LineNumbers(NamedTuple):
    """Ids that are out of order. Only the text can show whether they are the lines' numbers."""

    ids: Field
    numbers: list[int]  # of the first rows
    texts: Field
    lines: Field

    def check(self, cells: dict[Field, Cells]) -> None:
        """`cells` has the first rows."""
        texts, lines = as_list(cells[self.texts][: len(self.numbers)]), as_list(cells[self.lines])
        for first in (0, 1):
            named = enumerate(number - first for number in self.numbers[: len(texts)])
            moved = [(row, line) for row, line in named if line != row and 0 <= line < len(lines)]
            proofs = [
                (row, line)
                for row, line in moved
                if _fit(texts[row], lines[line]) > 2 * _fit(texts[row], lines[row]) + 1
            ]
            if len(proofs) > 1 and 2 * len(proofs) > len(moved):
                row, line = proofs[0]
                raise InputError(
                    f"{self.ids} is out of order: row {row + 1} belongs with line {line + 1} of "
                    f"{self.lines}. Sort the table by that column. "
                    "If the rows do belong together as they stand, add --by-position."
                )


def possible_line_numbers(references: list[Field], systems: list[Field]) -> list[LineNumbers]:
    pairs = [*product(systems, references), *product(references, systems)]
    by_table = {
        texts.table: (texts, lines)
        for texts, lines in reversed(pairs)
        if isinstance(lines.table, Text) and not isinstance(texts.table, Text)
    }
    return [one for pair in by_table.values() for one in _out_of_order(*pair)]


def _out_of_order(texts: Field, lines: Field) -> Iterator[LineNumbers]:
    table = texts.table
    positions = [position for position, name in enumerate(table.names) if is_id(name)]
    for position, ids in zip(positions, table.sample(positions) if positions else (), strict=True):
        matches = (re.fullmatch(_NUMBER, str(one)) for one in ids)
        numbers = [int(one[1]) for one in matches if one]
        if len(set(numbers)) == len(ids) and numbers != sorted(numbers):
            yield LineNumbers(Field(table, position, "witness"), numbers, texts, lines)


def _fit(cell: Any, line: str) -> int:
    return len(character_ngrams(first_in(cell), 3) & character_ngrams(line, 3))
