"""JSON Lines, JSON and COCO captions: a record a row, with nested fields named like a.b."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, repeat
from typing import Any

from parbleu.core.packed import Lines
from parbleu.errors import InputError, Notify
from parbleu.readers.cells import Role
from parbleu.readers.files import File
from parbleu.readers.formats import bulk
from parbleu.readers.formats.nested import Nested, Path, dig
from parbleu.readers.names import is_usual, stem
from parbleu.readers.table import SAMPLE_ROWS, Block, Wanted, in_blocks

# Numbers stay as written, and NaN, which pandas writes for a missing cell, is null.
_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
)


class Records(Nested):
    """Its columns are the fields of its first block, and any that are asked for by name."""

    def __init__(self, file: File, blocks: Iterator[list[Any]], notify: Notify) -> None:
        self._opening = next(filter(None, blocks), [])
        if not self._opening:
            raise InputError(f"{file.name} is empty.")
        self._blocks = blocks
        self._notify = notify
        self._references: list[int] = []  # if they were not named, later rows may have more
        super().__init__(file, list(dict.fromkeys(chain.from_iterable(map(_paths, self._opening)))))
        if {"image_id", "caption"} <= set(self.names):
            self.own_ids, self.id_column = "image", self.names.index("image_id")

    def leads_somewhere(self, path: Path) -> bool:
        return _has(self._opening, path)

    def column(self, name: str) -> int:
        path = tuple(name.split("."))
        if self.find(name) is None and self.file.can_be_read_twice and self._comes_later(path):
            return self.added(path)
        return super().column(name)

    def _comes_later(self, path: Path) -> bool:
        with closing(File(self.file.path, self.file.encoding)) as file:
            is_json = file.extension == ".json"
            blocks = (
                _json_blocks(file, Wanted()) if is_json else _parsed(_numbered(file), file.name)
            )
            return any(_has(records, path) for records in blocks)

    def usual(self, role: Role) -> list[int]:
        if self.own_ids and role in ("reference", "system", "candidate"):
            return super().usual(role) or [self.names.index("caption")]
        if self.names == [""]:
            return [0]
        found = super().usual(role)
        if role == "reference":
            self._references = found
        return found

    def _opening_block(self, columns: Sequence[int]) -> Block:
        return [_field(self._opening[:SAMPLE_ROWS], self.paths[column]) for column in columns]

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        for records in chain([self._opening], self._blocks):
            yield self._cells(records, columns)

    def _cells(self, records: list[Any], columns: Sequence[int]) -> Block:
        block = [_field(records, self.paths[column]) for column in columns]
        last = next((c for c in reversed(self._references) if c in columns), None)
        if last is not None and (late := self._late_references(records, self.paths[last])):
            more = zip(block[columns.index(last)], *late, strict=True)
            block[columns.index(last)] = list(map(_flat, more))
        return block

    def _late_references(self, records: list[Any], known: Path) -> Block:
        """The cells of fields such as ref2, beside ref, that the first block did not have."""
        parents = _field(records, known[:-1])
        try:
            names: set[str] = set().union(*parents)
        except TypeError:
            names = set().union(*(parent for parent in parents if isinstance(parent, dict)))
        siblings = sorted(name for name in map(str, names) if stem(name) == stem(known[-1]))
        paths = [(*known[:-1], name) for name in siblings]
        paths = [
            path for path in paths if path not in self.paths and is_usual(path[-1], "reference")
        ]
        for path in paths:
            self._notify(f"{self.file.name}: taking {'.'.join(path)!r} as a reference too.")
        return [_field(records, path) for path in paths]


class JsonLines(Records):
    def __init__(self, file: File, notify: Notify) -> None:
        self._unparsed = _numbered(file)
        super().__init__(file, _parsed(self._unparsed, file.name), notify)

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        yield self._cells(self._opening, columns)
        paths = [self.paths[column] for column in columns]
        known = [path[0] for path in self.paths if path] if self._references else []
        # Late references beside a nested one would go unseen.
        is_plain = all(paths) and all(len(self.paths[one]) == 1 for one in self._references)
        is_plain &= all(set(map(type, cells)) == {str} for cells in self._opening_block(columns))
        in_bulk = bulk.Attempts(self.file, is_plain)
        for start, block, lines in self._unparsed:
            cells = in_bulk(bulk.json_cells, block, len(lines), paths, known)
            yield cells or self._cells(_parse_block(lines, self.file.name, start), columns)


def _has(records: list[Any], path: Path) -> bool:
    return _field(records, path).count(None) < len(records)


def _flat(cells: Iterable[Any]) -> list[Any]:
    return [item for cell in cells for item in (cell if type(cell) is list else [cell])]


def _paths(value: Any, prefix: Path = ()) -> Iterator[Path]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = value[0]
    if isinstance(value, dict) and len(prefix) < 8:
        for name, inner in value.items():
            yield from _paths(inner, (*prefix, name))
    elif prefix or value is not None:
        yield prefix


def _field(records: list[Any], path: Path) -> list[Any]:
    for name in path:
        try:
            records = list(map(dict.get, records, repeat(name)))
        except TypeError:
            records = [dig(record, (name,)) for record in records]
    return records


def open_json_lines(file: File, wanted: Wanted, notify: Notify) -> Records:
    return JsonLines(file, notify)


def open_json(file: File, wanted: Wanted, notify: Notify) -> Records:
    return Records(file, _json_blocks(file, wanted), notify)


def _json_blocks(file: File, wanted: Wanted) -> Iterator[list[Any]]:
    from parbleu.readers.formats.json_layouts import records_of

    text = file.text()
    if not text or text.isspace() or re.match(r"\s*\{[^\n]*\}\s*?\n\s*\{", text):
        # Hugging Face datasets and Spark write JSON Lines under the name .json.
        block = (text.removesuffix("\n") + "\n").encode(errors="surrogatepass")
        records = _parse_block(Lines(block), file.name, 0)
    else:
        records = records_of(_parse(text, file.name), file.name, wanted.names)
    return (block for (block,) in in_blocks([records], [file]))


def _numbered(file: File) -> Iterator[tuple[int, bytes, Lines]]:
    start = 0
    for block, lines in file.line_blocks():
        yield start, block, lines
        start += len(lines)


def _parsed(blocks: Iterator[tuple[int, bytes, Lines]], name: str) -> Iterator[list[Any]]:
    return (_parse_block(lines, name, start) for start, _, lines in blocks)


def _parse_block(lines: Lines, name: str, start: int) -> list[Any]:
    try:
        items = str(lines).replace("\n", ",")
        records: list[Any] = _DECODER.decode(f"[{items}0]")[:-1]  # 0 follows the last comma
    except (ValueError, RecursionError):
        records = []
    if len(records) == len(lines):
        return records
    stripped = (line.removeprefix("\ufeff").strip() for line in lines)  # some are blank or broken
    return [_parse(line, name, number) for number, line in enumerate(stripped, start + 1) if line]


def _parse(text: str, name: str, line: int | None = None) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        cure = (
            "JSON Lines has one whole record on each line; name a single document *.json"
            if line
            else "Look for a comment, a stray comma or an end cut short"
        )
        raise InputError(
            f"{name}, line {line or error.lineno}: this is not valid JSON "
            f"({error.msg}: character {error.colno}). {cure}."
        ) from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to be a table.") from None
