"""Tables of rows and cells, as spreadsheets keep them: finding the header, tidying the rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import TypeAlias

from parbleu.errors import InputError, Notify
from parbleu.readers.files import File
from parbleu.readers.names import LONGEST_UNSPACED_NAME, is_usual, plain
from parbleu.readers.table import SAMPLE_ROWS, Block, Table, Wanted
from parbleu.segments.layouts import is_phrase

GridRows: TypeAlias = list[list[str]]

OPENING_ROWS = 50


def filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def named_header(rows: GridRows, wanted: Wanted) -> int | None:
    """The row that its names give away as the header, below any title."""
    asked = {plain(name) for name in (*wanted.names, *wanted.keys) if not name.isdecimal()} - {""}
    widest = 0
    found = []
    for index, row in enumerate(rows[:OPENING_ROWS]):
        # A data row may hold a word such as "output", but is no wider than the rows above it.
        if asked.intersection(map(plain, row)) or (
            filled(row) > widest and any(map(is_usual, row))
        ):
            found.append(index)
        widest = max(widest, filled(row))
    for enough in (min(2, widest), 1):
        wide = [index for index in found if filled(rows[index]) >= enough]
        if wide:
            return max(wide, key=lambda i: len(asked.intersection(map(plain, rows[i]))))
    return None


def _counts_from_zero(row: list[str], asked: list[str]) -> bool:
    """pandas gives columns the names 0, 1 and so on, unless told others."""
    names = [name for name in map(str.strip, row) if name]
    return (len(names) > 1 or row == ["", "0"] or "0" in asked) and names == list(
        map(str, range(len(names)))
    )


def _is_sentence(cell: str) -> bool:
    return len(cell.split()) > 3


def _may_be_a_header(rows: GridRows) -> bool:
    """Whether the first row has only single words, above a column of phrases."""
    first, *others = rows
    columns = zip(*others, strict=False)
    return not any(is_phrase(name, LONGEST_UNSPACED_NAME) for name in first) and any(
        sum(map(is_phrase, cells)) >= 0.8 * len(cells) for cells in columns
    )


class Grid(Table):
    """Columns go by their header or by number. If all go by number, the header may be absent."""

    uneven_row_cure = ""

    def __init__(
        self, file: File, blocks: Iterator[GridRows], wanted: Wanted, notify: Notify
    ) -> None:
        opening: GridRows = []
        for rows in blocks:
            opening += rows
            if len(opening) >= OPENING_ROWS and any(map(filled, opening)):
                break
        first = next((row for row in opening if filled(row)), None)
        if first is None:
            raise InputError(f"{file.name} is empty.")
        header = _header_of(file, opening, wanted, notify)
        self._header = None if header is None else opening[header]
        super().__init__(file, self._header or [str(n + 1) for n in range(len(first))])
        if len(self.names) > 1 and not self.names[0].strip():
            self.names[0] = "Unnamed: 0"  # what pandas calls the index that it wrote there
        self._rows_read = 0 if header is None else header + 1
        self._opening, self._blocks = opening[self._rows_read :], blocks

    def find(self, name: str) -> int | None:
        if name.isdecimal() and not self._has_numbers_as_names():
            return int(name) - 1 if 1 <= int(name) <= len(self.names) else None
        return super().find(name)

    def offer(self) -> str:
        if self._has_numbers_as_names():
            return super().offer()
        return f"{super().offer()} A number also works, with or without a header: FILE:1."

    def _has_numbers_as_names(self) -> bool:
        return any(name.strip().isdecimal() for name in self._header or ())

    def _opening_block(self, columns: Sequence[int]) -> Block:
        rows = [row + [""] * len(self.names) for row in self._opening[:SAMPLE_ROWS] if filled(row)]
        return [list(map(itemgetter(column), rows)) for column in columns]

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        blocks = chain([self._opening], self._blocks)
        if len(self.names) > 1:
            return (self._cells(rows, columns) for rows in blocks)
        # With one column an empty row is an empty segment, as in a text file.
        cells = ([row[0] for row in self._even_rows(rows)] for rows in blocks)
        return ([block] * len(columns) for block in self.without_blank_tail(cells))

    def _cells(self, rows: GridRows, columns: Sequence[int]) -> Block:
        rows = self._even_rows(rows)
        if not all(map(str.strip, map(itemgetter(columns[0]), rows))):
            rows = [row for row in rows if "".join(row).strip()]
        if self._header in rows:  # tables joined end to end repeat it
            rows = [row for row in rows if row != self._header]
        return [list(map(itemgetter(column), rows)) for column in columns]

    def _even_rows(self, rows: GridRows) -> GridRows:
        start, self._rows_read = self._rows_read, self._rows_read + len(rows)
        if set(map(len, rows)) == {len(self.names)}:
            return rows
        return [self._even(row, number) for number, row in enumerate(rows, start + 1)]

    def _even(self, row: list[str], number: int) -> list[str]:
        width = len(self.names)
        if len(row) == width:
            return row
        if filled(row) and (
            filled(row[width:]) or filled((self._header or self.names)[len(row) :])
        ):
            raise InputError(
                f"{self.file.name}, row {number}: expected {width} cells but found {len(row)}, "
                f"starting {row[0][:40]!r}. {self.uneven_row_cure}"
            )
        return (row + [""] * width)[:width]


def _header_of(file: File, opening: GridRows, wanted: Wanted, notify: Notify) -> int | None:
    used = [index for index, row in enumerate(opening[:SAMPLE_ROWS]) if filled(row)]
    used = used or [next(index for index, row in enumerate(opening) if filled(row))]
    header = named_header(opening, wanted)
    asked = [*wanted.names, *wanted.keys]
    if header is None and _counts_from_zero(opening[used[0]], asked):
        header = used[0]
    by_number = bool(asked) and all(map(str.isdecimal, asked))
    if by_number and (header is None or any(map(_is_sentence, opening[header]))):
        if _may_be_a_header([opening[index] for index in used]):
            raise InputError(
                f"{file.name}: is the first row, {', '.join(opening[used[0]])[:60]!r}, a header? "
                "If so, give the columns by name. If not, add a header above it."
            )
        notify(f"{file.name}: no header found, so the first row is read as data.")
        return None
    if header is None:
        header = next((index for index in used if filled(opening[index]) > 1), used[0])
    if header > used[0]:
        notify(f"{file.name}: the header is row {header + 1}; rows above it are skipped.")
    elif by_number:
        notify(f"{file.name}: the first row is read as a header, and is not scored.")
    return header
