"""Files that read without error, but perhaps not as their owner meant."""

from __future__ import annotations

from parbleu.errors import Notify
from parbleu.readers.cells import Cells, as_list
from parbleu.readers.formats.text import Text
from parbleu.readers.inputs import Field
from parbleu.segments.layouts import are_words

_PACKED = ('{"', '["', "['")
_SAMPLE = 20


def notice_odd_cells(cells: dict[Field, Cells], notify: Notify) -> None:
    """Judges each column by its first cells."""
    for column, run in cells.items():
        if column.role not in ("reference", "system"):
            continue
        sample = as_list(run[:_SAMPLE])
        if all(type(cell) is str and cell.startswith(_PACKED) for cell in sample):
            notify(
                f"{column} seems to hold lists or records, which are scored as text. "
                "To have them unpacked, save them as JSON Lines in a file named *.jsonl."
            )
        elif 2 * sum(type(cell) is list and are_words(cell) for cell in sample) > len(sample):
            notify(
                f"{column} holds lists of single words, and each word is read as a whole "
                "reference. If a list is one text, join its words with spaces."
            )
        elif isinstance(column.table, Text) and _all_have_tabs(sample):
            cure = "For several references, add -nr N"
            if column.role == "system":
                cure = "For several systems, give -i a file for each"
            notify(
                f"{column} has tabs in its lines, which are read as spaces. {cure}; "
                "for a table, name the file *.tsv."
            )


def _all_have_tabs(lines: list[str]) -> bool:
    return len(lines) > 1 and all("\t" in line.strip() for line in lines)
