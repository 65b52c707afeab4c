"""Text files: a segment a line, or several references separated by tabs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat

from parbleu.errors import InputError
from parbleu.readers.cells import Role, as_list
from parbleu.readers.files import File
from parbleu.readers.table import Block, Table


class Text(Table):
    unit = "line"

    def __init__(self, file: File, fields: int = 1) -> None:
        super().__init__(file, [""] if fields == 1 else [str(n + 1) for n in range(fields)])

    def find(self, name: str) -> int | None:
        return None

    def usual(self, role: Role) -> list[int]:
        return list(range(len(self.names)))

    def offer(self) -> str:
        return (
            "It is read as plain text. A table's name ends in "
            ".csv, .tsv, .jsonl, .json, .parquet, .xlsx, .xml or .sgm."
        )

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        start = 0
        for lines in self.without_blank_tail(self.file.packed_lines()):
            fields = [lines] if len(self.names) == 1 else self._split(as_list(lines), start)
            yield [fields[column] for column in columns]
            start += len(lines)

    def _split(self, lines: list[str], start: int) -> Block:
        width = len(self.names)
        rows = list(map(str.split, lines, repeat("\t")))
        if set(map(len, rows)) != {width}:
            for index, row in enumerate(rows):
                if not lines[index].strip():
                    rows[index] = [""] * width
                elif len(row) < width or "".join(row[width:]).strip():
                    raise InputError(
                        f"{self.file.name}, line {start + index + 1}: -nr {width} needs {width} "
                        f"references separated by tabs, but this line has {len(row)}."
                    )
        return list(map(list, zip(*rows, strict=False)))
