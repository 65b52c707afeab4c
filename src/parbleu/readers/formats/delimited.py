"""CSV and TSV."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from operator import add

from parbleu.errors import InputError, Notify
from parbleu.readers.files import File
from parbleu.readers.formats.grid import OPENING_ROWS, Grid, GridRows, filled, named_header

_DELIMITERS = ",;\t|"
_LONGEST_CELL = 1 << 28
_ROWS_A_STEP = 64


class Tsv(Grid):
    uneven_row_cure = (
        "In a TSV each line is a row with all its tabs; "
        "use CSV or JSON Lines for text that holds tabs or line breaks."
    )

    def __init__(self, file: File, wanted: Sequence[str], notify: Notify) -> None:
        super().__init__(file, map(_tsv_rows, file.lines()), wanted, notify)

    def offer(self) -> str:
        if len(self.names) == 1 and any(map(self.names[0].__contains__, _DELIMITERS)):
            return f"Its header {self.names[0][:60]!r} has no tabs. If it is CSV, name it *.csv."
        return super().offer()


def _tsv_rows(lines: list[str]) -> GridRows:
    return [
        list(map(_unquote, line.split("\t"))) if '"' in line else line.split("\t") for line in lines
    ]


def _unquote(cell: str) -> str:
    """Many tools write TSV with no quoting, so a cell is unquoted only if it is well formed."""
    if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', ""):
        return cell[1:-1].replace('""', '"')
    return cell


class Csv(Grid):
    uneven_row_cure = (
        "Give each row all its cells, and put text that holds the delimiter or a line break "
        "in double quotes."
    )

    def __init__(self, file: File, wanted: Sequence[str], notify: Notify) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
        super().__init__(file, _csv_rows(file, wanted), wanted, notify)


def _csv_rows(file: File, wanted: Sequence[str]) -> Iterator[GridRows]:
    blocks = file.lines()
    opening = next(blocks, [])
    delimiter = max(_DELIMITERS, key=lambda candidate: _fit(opening, candidate, wanted))
    blocks_read = 0

    def ended_lines() -> Iterator[Iterable[str]]:
        nonlocal blocks_read
        for lines in chain([opening], blocks):
            blocks_read += 1
            yield map(add, lines, repeat("\n"))

    lines = chain.from_iterable(ended_lines())
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 0
    while True:
        rows: GridRows = []
        block = blocks_read
        try:
            while blocks_read == block:  # a chunk a block, however long its rows are
                before = len(rows)
                rows.extend(islice(reader, _ROWS_A_STEP))
                if len(rows) == before:
                    yield rows
                    return
        except csv.Error as error:
            raise InputError(
                f"{file.name}, row {start + len(rows) + 1}: a quote is out of place or never "
                f'closed ({error}). Quote the whole cell and double the quotes inside: "a ""b"""'
            ) from None
        start += len(rows)
        yield rows


def _fit(lines: list[str], delimiter: str, wanted: Sequence[str]) -> tuple[int, int]:
    """How well a delimiter explains the opening: a header's width, then rows of equal width."""
    reader = csv.reader(lines[: 4 * OPENING_ROWS], delimiter=delimiter, skipinitialspace=True)
    rows = list(islice(reader, OPENING_ROWS))
    widths = list(map(len, rows))
    header = named_header(rows, wanted)
    if header is None:
        return 0, max((widths.count(width) for width in widths if width > 1), default=0)
    return filled(rows[header]), widths.count(widths[header])
