"""Excel workbooks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from parbleu.errors import InputError, Notify, require
from parbleu.readers.files import File
from parbleu.readers.formats.grid import OPENING_ROWS, Grid, GridRows, named_header
from parbleu.readers.table import Block, in_blocks


class _Failed(str):
    """A formula's error value, such as #NAME?, which stands where the text was lost."""


class Workbook(Grid):
    """Reads the first sheet that has the wanted columns, a visible one if possible."""

    def __init__(self, file: File, wanted: Sequence[str], notify: Notify) -> None:
        sheets = _sheets(file)
        if not sheets:
            raise InputError(f"{file.name} is empty.")
        name = max(sheets, key=lambda name: _fit(sheets[name], wanted))
        if len(sheets) > 1:
            notify(f"{file.name}: reading the sheet {name!r}, one of {len(sheets)}.")
        blocks = (rows for (rows,) in in_blocks([sheets[name]], [file]))
        super().__init__(file, blocks, wanted, notify)

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        for block in super().read(columns):
            for column, cells in zip(columns, block, strict=True):
                if _Failed in map(type, cells):
                    raise InputError(
                        f"{self.describe(column)}: {next(c for c in cells if type(c) is _Failed)} "
                        "Text that starts with =, + or - needs a cell formatted as text."
                    )
            yield block


def _fit(rows: GridRows, wanted: Sequence[str]) -> tuple[bool, bool]:
    header = named_header(rows[:OPENING_ROWS], wanted)
    if header is None:
        return False, False
    return {name.casefold() for name in wanted} <= set(map(str.casefold, rows[header])), True


def _sheets(file: File) -> dict[str, GridRows]:
    calamine = require("python_calamine", extra="tables")

    def text(cell: Any, row: int) -> str:
        if isinstance(cell, calamine.CellError):
            return _Failed(f"row {row} holds the formula error {cell.value} in place of text.")
        return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)

    try:
        book = calamine.CalamineWorkbook.from_filelike(file.seekable())
        visible = calamine.SheetVisibleEnum.Visible
        sheets = {
            sheet.name: _cells(book.get_sheet_by_name(sheet.name, load_merged_cells=True))
            for sheet in sorted(book.sheets_metadata, key=lambda sheet: sheet.visible != visible)
        }
    except calamine.CalamineError as error:
        raise InputError(
            f"{file.name} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None
    return {
        name: [
            [cell if type(cell) is str else text(cell, number) for cell in row]
            for number, row in enumerate(rows, 1)
        ]
        for name, rows in sheets.items()
        if rows
    }


def _cells(sheet: Any) -> list[list[Any]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A cell merged over several rows belongs to each, but is stored in the first alone.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows
