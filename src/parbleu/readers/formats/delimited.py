"""CSV, with whichever delimiter explains its opening."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Sequence
from io import StringIO
from itertools import chain, islice

from parbleu.core.quoting import whole_rows
from parbleu.errors import InputError, Notify
from parbleu.readers.files import File
from parbleu.readers.formats import bulk
from parbleu.readers.formats.grid import OPENING_ROWS, Grid, GridRows, filled, named_header
from parbleu.readers.table import Block, Wanted

DELIMITERS = ",;\t|"
_LONGEST_CELL = 1 << 28


class Csv(Grid):
    uneven_row_cure = (
        "Give each row all its cells, and put text that holds the delimiter or a line break "
        "in double quotes."
    )

    def __init__(self, file: File, wanted: Wanted, notify: Notify) -> None:
        blocks = file.line_blocks()
        first, lines = next(blocks, (b"", ()))
        opening = list(lines[: 4 * OPENING_ROWS])
        self.file, self._rows_parsed = file, 0
        self._delimiter = max(DELIMITERS, key=lambda candidate: _fit(opening, candidate, wanted))
        self._is_spaced = _is_spaced(opening, self._delimiter)
        self._unparsed = self._in_whole_rows(chain([first], (block for block, _ in blocks)))
        super().__init__(file, (self._rows(block) for block, _ in self._unparsed), wanted, notify)

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        if len(self.names) == 1:
            yield from super().read(columns)
            return
        yield self._cells(self._opening, columns)
        in_bulk = bulk.Attempts(self.file, not self._is_spaced)
        for block, is_regular in self._unparsed:
            arguments = block, is_regular, self._delimiter, self._header or self.names, columns
            if cells := in_bulk(bulk.csv_cells, *arguments):
                self._rows_read = self._rows_parsed = self._rows_read + len(cells[0])
            yield cells or self._cells(self._rows(block), columns)

    def _in_whole_rows(self, blocks: Iterator[bytes]) -> Iterator[tuple[bytes, bool]]:
        """Each with whether its quotes are regular. A quoted cell may run over many blocks."""
        held: list[bytes] = []
        for block in blocks:
            held.append(block)
            if 2 * len(held[0]) > sum(map(len, held)) > len(block):
                continue  # wait until the held text has doubled, or a long cell takes square time
            block = b"".join(held)
            end, is_regular = whole_rows(block, ord(self._delimiter), self._is_spaced)
            if len(block) - end > _LONGEST_CELL:
                end = len(block)  # the parser will report the quote that never closes
            held = [block[end:]] if end < len(block) else []
            if end:
                yield block[:end], is_regular
        if held:
            yield b"".join(held), False

    def _rows(self, block: bytes) -> GridRows:
        lines = StringIO(block.decode(errors="surrogatepass"), newline="\n")
        reader = csv.reader(
            lines, delimiter=self._delimiter, skipinitialspace=self._is_spaced, strict=True
        )
        rows: GridRows = []
        try:
            rows.extend(reader)
        except csv.Error as error:
            raise InputError(
                f"{self.file.name}, row {self._rows_parsed + len(rows) + 1}: a quote is out of "
                f"place or never closed ({error}). Quote the whole cell and double the quotes "
                'inside: "a ""b"""'
            ) from None
        self._rows_parsed += len(rows)
        return rows


def open_csv(file: File, wanted: Wanted, notify: Notify) -> Csv:
    allow_long_cells()
    return Csv(file, wanted, notify)


def allow_long_cells() -> None:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))


def _is_spaced(lines: list[str], delimiter: str) -> bool:
    """Whether a space follows the delimiter, as people type it, and is no part of the cell."""
    cells = [cell for row in csv.reader(lines, delimiter=delimiter) for cell in row[1:] if cell]
    spaced = [cell.lstrip(" ") for cell in cells if cell[0] == " "]
    return 2 * len(spaced) >= len(cells) or any(cell.startswith('"') for cell in spaced)


def _fit(lines: list[str], delimiter: str, wanted: Wanted) -> tuple[int, int]:
    """How well a delimiter explains the opening: a header's width, then rows of equal width."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = list(islice(reader, OPENING_ROWS))
    widths = list(map(len, rows))
    header = named_header(rows, wanted)
    if header is None:
        return 0, max((widths.count(width) for width in widths if width > 1), default=0)
    return filled(rows[header]), widths.count(widths[header])
