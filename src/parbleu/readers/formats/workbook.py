"""Excel and OpenDocument workbooks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from parbleu.errors import InputError, Notify, require
from parbleu.readers.files import File
from parbleu.readers.formats.formulas import is_really_text, uncalculated
from parbleu.readers.formats.grid import OPENING_ROWS, Grid, GridRows, named_header
from parbleu.readers.names import is_usual, plain
from parbleu.readers.table import Block, Wanted, in_blocks

calamine = require("python_calamine", extra="tables")


class _Failed(str):
    """What is wrong with a cell whose text was lost, as to a formula's error."""


class Sheet(Grid):
    others: Sequence[str] = ()

    def offer(self) -> str:
        if not self.others:
            return super().offer()
        return f"{super().offer()} For another sheet, write {_example(self.file, self.others[0])}."

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        for block in super().read(columns):
            for column, cells in zip(columns, block, strict=True):
                if _Failed in map(type, cells):
                    failed = next(cell for cell in cells if type(cell) is _Failed)
                    raise InputError(f"{self.describe(column)}: {failed}")
            yield block


def open_workbook(file: File, wanted: Wanted, notify: Notify) -> Sheet:
    stream = file.seekable()
    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        names = [_named(file, book.sheet_names, wanted.sheet)] if wanted.sheet else book.sheet_names
        sheets = {name: _rows(book, name, file) for name in names}
    except calamine.CalamineError as error:
        raise _damaged(file, error) from None
    if not any(sheets.values()):
        raise InputError(f"{file.name} is empty.")
    visible = calamine.SheetVisibleEnum.Visible
    fits = {
        one.name: (*_fit(sheets[one.name], wanted), one.visible == visible)
        for one in book.sheets_metadata
        if sheets.get(one.name)
    }
    name, *tied = (name for name, fit in fits.items() if fit == max(fits.values()))
    if tied:
        raise InputError(
            f"{file.name}: which sheet, {' or '.join(map(repr, [name, *tied]))}? "
            f"Name it as {_example(file, name)}, or as '{file.path}:{name}!' for its usual column."
        )
    if len(fits) > 1:
        notify(f"{file.name}: reading the sheet {name!r}, one of {len(fits)}.")
    try:
        formulas = list(uncalculated(stream, name))
    except Exception as error:  # zipfile, zlib and lxml check more than calamine does
        raise _damaged(file, error) from None
    _restore_formulas(sheets[name], formulas)
    table = Sheet(file, (rows for (rows,) in in_blocks([sheets[name]], [file])), wanted, notify)
    table.sheet, table.others = wanted.sheet and name, [other for other in fits if other != name]
    return table


def _damaged(file: File, error: Exception) -> InputError:
    return InputError(
        f"{file.name} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
    )


def _example(file: File, sheet: str) -> str:
    return f"'{file.path}:{sheet}!COLUMN'"


def _named(file: File, names: list[str], wanted: str) -> str:
    found = [name for name in names if name.strip().casefold() == wanted.strip("' ").casefold()]
    if not found:
        raise InputError(
            f"{file.name} has no sheet {wanted!r}. Its sheets are {', '.join(map(repr, names))}."
        )
    return found[0]


def _fit(rows: GridRows, wanted: Wanted) -> tuple[int, bool]:
    """How many of the wanted columns a sheet has, and whether it has a header at all."""
    header = named_header(rows[:OPENING_ROWS], wanted)
    if header is None:
        return 0, False
    found = set(map(plain, wanted.names)).intersection(map(plain, rows[header]))
    found |= {role for role in wanted.roles if any(is_usual(name, role) for name in rows[header])}
    return len(found), True


def _rows(book: Any, name: str, file: File) -> GridRows:
    has_merges = file.extension != ".ods"
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A cell merged over several rows belongs to each, but is stored in the first alone.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return [
        [cell if type(cell) is str else _text(cell, number) for cell in row]
        for number, row in enumerate(rows, 1)
    ]


def _text(cell: Any, row: int) -> str:
    if isinstance(cell, calamine.CellError):
        return _Failed(
            f"row {row} holds the formula error {cell.value} in place of text. "
            "Text that starts with =, + or - needs a cell formatted as text."
        )
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _restore_formulas(rows: GridRows, formulas: list[tuple[int, int, str]]) -> None:
    """pandas writes any text that starts with = as a formula."""
    for row, column, formula in formulas:
        rows += [[""] * len(rows[0]) for _ in range(len(rows), row + 1)]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = (
            formula
            if is_really_text(formula)
            else _Failed(
                f"row {row + 1} holds {formula[:40]!r}, a formula that has not been calculated. "
                "Open and save the workbook in a spreadsheet, or if this is text, write it as CSV."
            )
        )
