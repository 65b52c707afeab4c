"""CSV, with whichever delimiter explains its opening."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from operator import add

from parbleu.errors import InputError, Notify
from parbleu.readers.files import File
from parbleu.readers.formats.grid import OPENING_ROWS, Grid, GridRows, filled, named_header
from parbleu.readers.table import Wanted

DELIMITERS = ",;\t|"
_LONGEST_CELL = 1 << 28
_ROWS_A_STEP = 64


class Csv(Grid):
    uneven_row_cure = (
        "Give each row all its cells, and put text that holds the delimiter or a line break "
        "in double quotes."
    )


def open_csv(file: File, wanted: Wanted, notify: Notify) -> Csv:
    allow_long_cells()
    return Csv(file, _csv_rows(file, wanted), wanted, notify)


def allow_long_cells() -> None:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))


def _csv_rows(file: File, wanted: Wanted) -> Iterator[GridRows]:
    blocks = file.lines()
    opening = next(blocks, [])
    delimiter = max(DELIMITERS, key=lambda candidate: _fit(opening, candidate, wanted))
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


def _fit(lines: list[str], delimiter: str, wanted: Wanted) -> tuple[int, int]:
    """How well a delimiter explains the opening: a header's width, then rows of equal width."""
    reader = csv.reader(lines[: 4 * OPENING_ROWS], delimiter=delimiter, skipinitialspace=True)
    rows = list(islice(reader, OPENING_ROWS))
    widths = list(map(len, rows))
    header = named_header(rows, wanted)
    if header is None:
        return 0, max((widths.count(width) for width in widths if width > 1), default=0)
    return filled(rows[header]), widths.count(widths[header])
