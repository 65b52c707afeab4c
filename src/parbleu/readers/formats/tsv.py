"""TSV. Spreadsheets and pandas quote its cells as in CSV; scripts write quotation marks as text."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from itertools import repeat
from operator import add

from parbleu.errors import InputError, Notify
from parbleu.readers.files import File
from parbleu.readers.formats.delimited import DELIMITERS, allow_long_cells
from parbleu.readers.formats.grid import Grid, GridRows
from parbleu.readers.table import Wanted

# A quoted cell without its closing quote. The pattern opens with the quote, to be found quickly.
_OPENS = r'"(?<![^\t\n]")[^"]*+(?:""[^"]*+)*+'
_QUOTED_CELL = re.compile(_OPENS + r'"(?![^\t\n])')
_LONGEST_QUOTED = 1 << 23


class Tsv(Grid):
    uneven_row_cure = (
        "Give each row all its tabs. If text holds tabs or line breaks, "
        "quote every cell that holds one of them or a quotation mark, as in CSV."
    )

    def offer(self) -> str:
        if len(self.names) == 1 and any(map(self.names[0].__contains__, DELIMITERS)):
            return f"Its header {self.names[0][:60]!r} has no tabs. If it is CSV, name it *.csv."
        return super().offer()


def open_tsv(file: File, wanted: Wanted, notify: Notify) -> Tsv:
    allow_long_cells()
    return Tsv(file, _rows(file), wanted, notify)


def _rows(file: File) -> Iterator[GridRows]:
    """The first block that has a quotation mark shows whether the file is quoted."""
    blocks = map(str, file.packed_lines())
    is_quoted: bool | None = None
    start = 0
    for text in blocks:
        rows = _unquoted_lines(text) if is_quoted else None
        if rows is None and is_quoted is not False and '"' in text:
            while _ends_inside_a_cell(text) and (more := next(blocks, "")):
                text += more
            bare = _QUOTED_CELL.sub("\0", text)
            if is_quoted and '"' in bare:
                raise _mixed(file, start + bare.count("\n", 0, bare.index('"')) + 1)
            is_quoted = is_quoted or ('"' not in bare and _is_a_writers_quoting(text, bare))
            if is_quoted:
                lines = map(add, text.split("\n")[:-1], repeat("\n"))
                rows = list(csv.reader(lines, delimiter="\t"))
        if rows is None:
            rows = list(map(str.split, text.split("\n")[:-1], repeat("\t")))
        start += len(rows)
        yield rows


def _unquoted_lines(text: str) -> GridRows | None:
    """A quick way, for when every cell is well formed and none holds a tab or a line break."""
    rows = []
    for line in text.split("\n")[:-1]:
        rows.append(row := line.split("\t"))
        if '"' in line:
            for column, cell in enumerate(row):
                if '"' in cell:
                    inner = cell[1:-1]
                    if cell != f'"{inner}"' or '"' in inner.replace('""', ""):
                        return None
                    row[column] = inner.replace('""', '"')
    return rows


def _ends_inside_a_cell(text: str) -> bool:
    if text.count('"') % 2 == 0 or len(text) > _LONGEST_QUOTED:
        return False
    bare = _QUOTED_CELL.sub("", text)
    return re.compile(_OPENS).fullmatch(bare, bare.index('"')) is not None


def _is_a_writers_quoting(text: str, bare: str) -> bool:
    """Whether a program had a reason to quote these cells. In `bare`, each of them is a NUL."""
    quoted = _QUOTED_CELL.findall(text)
    cells = "".join(cell[1:-1] for cell in quoted)
    if "\n" in cells:  # unless every line is a row, and someone's speech runs over several
        tabs = {line.count("\t") for line in text.split("\n") if line}
        return len(tabs) > 1 or tabs == {0}
    if '"' in cells or "\t" in cells:
        return True
    rows = [line.split("\t") for line in bare.split("\n") if line.strip()]
    columns = list(zip(*(row for row in rows[1:] if len(row) == len(rows[-1])), strict=True))
    if set(rows[0]) <= {"\0", ""} or any(set(column) - {""} == {"\0"} for column in columns):
        return True
    # Excel quotes what would need it in a CSV.
    return any(mark not in bare and all(mark in cell for cell in quoted) for mark in ",;")


def _mixed(file: File, row: int) -> InputError:
    return InputError(
        f"{file.name}, row {row}: this has a bare quotation mark, but earlier cells are quoted as "
        "in CSV. Write the whole file in one way, or save it as CSV or JSON Lines."
    )
