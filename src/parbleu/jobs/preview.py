"""The first rows of a file, and the columns that the other jobs would take from it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any, Literal, NamedTuple

from parbleu.errors import InputError, require
from parbleu.readers import open_corpus
from parbleu.readers.cells import Role
from parbleu.readers.files import File
from parbleu.readers.formats.detection import is_workbook
from parbleu.readers.formats.grid import Grid
from parbleu.readers.formats.text import Text
from parbleu.readers.inputs import Inputs
from parbleu.readers.specs import ReadOptions
from parbleu.readers.table import Table

# How to read a file: as the command would by itself, or as columns with or without a header.
Arrangement = Literal["", "header", "numbered"]
# A made-up column that has that effect: a name makes the reader expect a header, and a number not.
_STAND_INS = {"": "", "header": "_", "numbered": "1"}
_ROWS = 3


class Preview(NamedTuple):
    sheet: str
    layout: Arrangement | None  # None if the format leaves no choice
    names: list[str]
    columns: list[str]  # each as FILE:COLUMN would name it
    cells: list[list[Any]]  # by column
    usual: dict[Role, list[int]]  # the columns that are taken if none is named


def input_spec(path: str, sheet: str = "", column: str = "") -> str:
    place = f"{sheet}!{column}" if sheet else column
    return f"{path}:{place}" if place else path


def sheets_of(path: str) -> list[str]:
    """The sheets that are not empty. A damaged workbook has none, and `preview` says why."""
    if not is_workbook(path):
        return []
    calamine = require("python_calamine", extra="tables")
    with closing(File(path)) as file, suppress(calamine.CalamineError):
        book = calamine.CalamineWorkbook.from_filelike(file.seekable())
        names = book.sheet_names
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        return [name for name in names if len(names) == 1 or load(name).height]
    return []


def preview(
    path: str, role: Role, sheet: str = "", layout: Arrangement = "", encodings: Sequence[str] = ()
) -> Preview:
    """`role` is what the file was given as."""
    spec, options = input_spec(path, sheet, _STAND_INS[layout]), ReadOptions(encodings=encodings)
    with Inputs([(spec, role)], options, lambda _: None) as inputs:
        table = inputs.table(spec)
    with closing(table):
        usual = _usual(table, role, input_spec(path, sheet), encodings)
        if isinstance(table, Grid) and not layout and not usual[role]:
            with suppress(InputError):  # only the reader can tell whether it has a header
                numbered = preview(path, role, sheet, "numbered", encodings)
                if numbered.names != table.names:
                    return numbered
        positions = range(len(table.names))
        if others := getattr(table, "others", None):
            sheet = next(name for name in sheets_of(path) if name not in others)
        return Preview(
            sheet,
            layout if layout or isinstance(table, Grid | Text) else None,
            table.names,
            [_name_for(table, position) for position in positions],
            [cells[:_ROWS] for cells in table.sample(positions)],
            usual,
        )


def _usual(table: Table, role: Role, spec: str, encodings: Sequence[str]) -> dict[Role, list[int]]:
    usual = {role: table.usual(role)}
    if role == "reference" and not isinstance(table, Text):
        usual["source"] = table.usual("source")
        with suppress(InputError):  # unless the table holds both sides
            if outputs := table.usual("system"):
                open_corpus([spec], [], encodings=encodings, notify=lambda _: None).close()
                usual["system"] = outputs
    return usual


def _name_for(table: Table, position: int) -> str:
    name = table.names[position]
    is_unclear = not name.strip() or table.names.count(name) > 1 or bool({*"!！"} & {*name})
    return str(position + 1) if is_unclear and isinstance(table, Grid) else name
