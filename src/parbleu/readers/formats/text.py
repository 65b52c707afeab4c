"""Text files: a segment a line, perhaps with an id, or several references with tabs between."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat

from parbleu.errors import InputError
from parbleu.readers.cells import Role, as_list
from parbleu.readers.files import File
from parbleu.readers.table import Block, Table
from parbleu.segments.line_ids import closing_id_in


class Text(Table):
    unit = "line"

    def __init__(self, file: File, fields: int = 1, *, line_ids: bool = False) -> None:
        super().__init__(file, [""] if fields == 1 else [str(n + 1) for n in range(fields)])
        self.fields = fields
        self._has_closing_ids: bool | None = None  # known from its first lines
        if line_ids:
            self.own_ids, self.id_column = "line", fields
            self.names.append("id")

    def find(self, name: str) -> int | None:
        return None

    def usual(self, role: Role) -> list[int]:
        return list(range(self.fields))

    def offer(self) -> str:
        return (
            "It is read as plain text. A table's name ends in "
            ".csv, .tsv, .jsonl, .json, .parquet, .xlsx or .xml."
        )

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        start = 0
        self.file.takes_large_blocks = self.fields == 1 and not self.own_ids
        for lines in self.without_blank_tail(self.file.packed_lines()):
            ids, texts = self._ids_and_texts(as_list(lines)) if self.own_ids else ([], lines)
            fields = [texts] if self.fields == 1 else self._split(as_list(texts), start)
            yield [ids if column == self.fields else fields[column] for column in columns]
            start += len(lines)

    def _split(self, lines: list[str], start: int) -> Block:
        width = self.fields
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
        return list(map(list, zip(*rows, strict=False)))[:width]

    def _ids_and_texts(self, lines: list[str]) -> tuple[list[str], list[str]]:
        """An id with nothing beside it has an empty segment. Blank lines have no id to pair by."""
        lines = list(filter(None, map(str.lstrip, lines)))
        if lines and self._has_closing_ids is None:
            self._has_closing_ids = 2 * sum(map(bool, map(closing_id_in, lines))) > len(lines)
        pairs = list(map(self._by_closing_id if self._has_closing_ids else _by_opening_id, lines))
        return [one for one, _ in pairs], [text for _, text in pairs]

    def _by_closing_id(self, line: str) -> tuple[str, str]:
        if found := closing_id_in(line):
            return found[1], line[: found.start()].rstrip()
        raise InputError(
            f"{self.file.name} has an id in brackets at the end of most lines, but not of "
            f"{line[:60]!r}. Add its id."
        )


def _by_opening_id(line: str) -> tuple[str, str]:
    one = line.split(maxsplit=1)[0]
    return one, line[len(one) + 1 :].lstrip(" ")
