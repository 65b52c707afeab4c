"""A module for each format, imported when a file of that format is opened."""

from __future__ import annotations

from importlib import import_module

from parbleu.errors import Notify
from parbleu.readers.files import File
from parbleu.readers.formats.detection import format_of
from parbleu.readers.formats.text import Text
from parbleu.readers.table import Table, Wanted


def open_table(file: File, wanted: Wanted, notify: Notify, *, line_ids: bool = False) -> Table:
    """Each module has `open_<format>(file, wanted, notify)`."""
    found = format_of(file, has_columns=bool(wanted.names), line_ids=line_ids)
    if found is None:
        return Text(file, line_ids=line_ids)
    module, name = found.split(".")
    opener = getattr(import_module(f"{__name__}.{module}"), f"open_{name}")
    table: Table = opener(file, wanted, notify)
    return table
