"""The one place where columns are lined up: row by row, after any join by id."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import is_not
from typing import Any

from parbleu.errors import EmptyInputError, InputError
from parbleu.readers.cells import Cells, as_list, concatenate, to_text
from parbleu.readers.inputs import Field
from parbleu.readers.lengths import LengthLog
from parbleu.readers.table import BATCH_ROWS, PACKED_ROWS, Block, in_blocks


class UnequalError(InputError):
    """Inputs with different numbers of rows."""


class Stream:
    """Columns that arrive together, in blocks of any size, and leave in the sizes asked for."""

    def __init__(self, columns: Sequence[Field], blocks: Iterator[Block] | None = None) -> None:
        self.columns = list(columns)
        self.table = columns[0].table
        self.name = self.table.file.name
        self.taken = 0
        self._blocks = self._read() if blocks is None else blocks
        self._held: Block = [[] for _ in columns]
        self._offset = 0
        self._low_water = 1

    def _read(self) -> Iterator[Block]:
        start = 0
        for block in self.table.read([column.position for column in self.columns]):
            if self.table.typed:
                pairs = zip(block, self.columns, strict=True)
                texts = [to_text(cells, column.role, str(column), start) for cells, column in pairs]
                self.table.has_other_cells |= any(map(is_not, texts, block))
                block = texts
            start += len(block[0])
            yield block

    def ready(self) -> int:
        """How many rows can be taken now; 0 only at the end."""
        while self._rows_held() < self._low_water and (block := next(self._blocks, None)):
            # A block's size in bytes is bounded, so few rows in one mean long rows: hold fewer.
            # Packed cells are not topped up at all, since joining them would copy the text.
            is_list = isinstance(block[0], list)
            self._low_water = max(min(BATCH_ROWS, len(block[0])) * is_list, 1)
            rest = [cells[self._offset :] for cells in self._held]
            self._held, self._offset = list(map(concatenate, rest, block)), 0
        return self._rows_held()

    def _rows_held(self) -> int:
        return len(self._held[0]) - self._offset

    def take(self, rows: int) -> Block:
        self.taken += rows
        if not self._rows_held():  # the file's closing blank lines stand opposite text
            self.table.blank_tail -= rows
            return [[""] * rows for _ in self.columns]
        self._offset += rows
        return [cells[self._offset - rows : self._offset] for cells in self._held]

    def load(self) -> list[list[Any]]:
        """All the remaining rows."""
        columns: list[list[Any]] = [[] for _ in self.columns]
        while rows := self.ready():
            for column, cells in zip(columns, self.take(rows), strict=True):
                column += as_list(cells)
        return columns

    def narrowed(self, keep: Sequence[bool]) -> Stream:
        """The kept rows, if this stream has a row for each of `keep`; otherwise all of them."""
        columns = self.load()
        rows = len(columns[0])
        if rows != sum(keep) and 0 <= len(keep) - rows <= self.table.blank_tail:
            columns = [list(compress(cells + [""] * (len(keep) - rows), keep)) for cells in columns]
            self.table.blank_tail = 0
        return Stream(self.columns, in_blocks(columns, [self.table.file]))


def side_by_side(streams: Sequence[Stream]) -> Iterator[dict[Field, Cells]]:
    """Equally long runs of every column, until all streams end together."""
    log = LengthLog(len(streams))
    while True:
        ready = [stream.ready() for stream in streams]
        if not any(ready):
            break
        ready = [
            rows or stream.table.blank_tail for rows, stream in zip(ready, streams, strict=True)
        ]
        if not all(ready):
            raise _unequal(streams, ready, log)
        start = streams[0].taken
        blocks = [stream.take(min(PACKED_ROWS, *ready)) for stream in streams]
        if len(streams) > 1:
            log.add(start, [block[0] for block in blocks])
        yield {
            column: cells
            for stream, block in zip(streams, blocks, strict=True)
            for column, cells in zip(stream.columns, block, strict=True)
        }
    if not streams[0].taken:
        raise EmptyInputError(f"{streams[0].name} is empty: there is nothing to score.")


def _unequal(streams: Sequence[Stream], ready: list[int], log: LengthLog) -> InputError:
    short, long = ready.index(0), next(i for i, rows in enumerate(ready) if rows)
    shorter, longer = streams[short], streams[long]
    if not shorter.taken:
        return InputError(f"{shorter.name} is empty, but {longer.name} is not.")
    while rows := longer.ready():
        longer.take(rows)
    counts = [
        f"{stream.name} has {stream.taken:,} {stream.table.unit}{'s' * (stream.taken != 1)}"
        for stream in (streams[min(short, long)], streams[max(short, long)])
    ]
    message = f"{counts[0]} but {counts[1]}."
    if "label" not in (shorter.columns[0].role, longer.columns[0].role):
        row = log.first_out_of_step(short, long, longer.taken - shorter.taken)
        if row is None:
            message += f" They seem to stay in step until {shorter.name} ends."
        else:
            message += f" They likely slip out of step near {shorter.table.unit} {row + 1:,}."
    if shorter.table.unit == longer.table.unit == "row":
        return UnequalError(
            f"{message} To pair rows by id, add --key COLUMN. "
            "If only some of the references have an output, add --partial."
        )
    return UnequalError(f"{message} Each segment needs one line in each file, even an empty one.")
