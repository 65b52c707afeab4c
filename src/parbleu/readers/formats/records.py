"""JSON Lines, JSON and COCO captions: a record a row, with nested fields named like a.b."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

from parbleu.core.packed import Lines
from parbleu.errors import InputError
from parbleu.readers.cells import Role
from parbleu.readers.files import File
from parbleu.readers.table import Block, Table, in_blocks, is_usual

Path = tuple[str, ...]

# Numbers stay as written, and NaN, which pandas writes for a missing cell, is null.
_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
)


class Records(Table):
    typed = True

    def __init__(self, file: File, chunks: Iterator[list[Any]]) -> None:
        self._opening = next(filter(None, chunks), [])
        if not self._opening:
            raise InputError(f"{file.name} is empty.")
        self._chunks = chain([self._opening], chunks)
        self._paths = list(dict.fromkeys(chain.from_iterable(map(_paths, self._opening))))
        super().__init__(file, [".".join(path) for path in self._paths])
        if {"image_id", "caption"} <= set(self.names):
            self.own_ids, self.id_column = "image", self.names.index("image_id")

    def find(self, name: str) -> int | None:
        found = super().find(name)
        path = tuple(name.split("."))
        if found is None and any(dig(record, path) is not None for record in self._opening):
            self._paths.append(path)  # such as choices.0.text
            self.names.append(name)
            return len(self.names) - 1
        return found

    def usual(self, role: Role) -> list[int]:
        if self.own_ids and role in ("reference", "system", "candidate"):
            return super().usual(role) or [self.names.index("caption")]
        return [0] if self.names == [""] else super().usual(role)

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        for records in self._chunks:
            yield [_field(records, self._paths[column]) for column in columns]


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


def dig(value: Any, path: Sequence[str]) -> Any:
    """Follow field names. In a list, a number picks an item and a name visits every item."""
    for name in path:
        if isinstance(value, dict):
            value = value.get(name)
        elif not isinstance(value, list):
            return None
        elif name.removeprefix("-").isdecimal():
            value = value[int(name)] if -len(value) <= int(name) < len(value) else None
        else:
            value = [item.get(name) for item in value if isinstance(item, dict)] or None
    return value


def open_json_lines(file: File) -> Records:
    return Records(file, _parse_lines(file.packed_lines(), file.name))


def _parse_lines(blocks: Iterable[Lines], name: str) -> Iterator[list[Any]]:
    start = 0
    for lines in blocks:
        try:
            records = _DECODER.decode("[" + str(lines)[:-1].replace("\n", ",") + "]")
        except (ValueError, RecursionError):
            records = []
        if len(records) != len(lines):  # a blank line or a broken one
            stripped = (line.removeprefix("\ufeff").strip() for line in lines)
            numbered = enumerate(stripped, start + 1)
            records = [_parse(line, name, number) for number, line in numbered if line]
        start += len(lines)
        yield records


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


def open_json(file: File) -> Records:
    text = file.text()
    if not text or text.isspace() or re.match(r"\s*\{[^\n]*\}\s*?\n\s*\{", text):
        # Hugging Face datasets and Spark write JSON Lines under the name .json.
        records = next(_parse_lines([Lines(text.removesuffix("\n") + "\n")], file.name))
    else:
        records = _records(_parse(text, file.name), file.name)
    return Records(file, (chunk for (chunk,) in in_blocks([records], [file])))


def _records(document: Any, name: str) -> list[Any]:
    """The rows of a list, of the list of records in an object, or of an object of columns."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    if isinstance(document.get("annotations"), list):
        return list(document["annotations"])
    columns = {key: cells for key, value in document.items() if (cells := _column(value))}
    tables = [cells for cells in columns.values() if isinstance(cells[0], dict)]
    even = len(set(map(len, columns.values()))) == 1
    if len(tables) == 1 and (len(columns) == 1 or not even):
        return tables[0]
    texts = [key for key, value in document.items() if isinstance(value, str)]
    if any(is_usual(key, "system" if columns else None) for key in texts):
        return [document]  # a single record
    if even:
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    raise InputError(
        f"{name} is not a table. Save it as a list of records, "
        'such as [{"id": 1, "text": "..."}], or as an object of equally long lists.'
    )


def _column(value: Any) -> list[Any]:
    if isinstance(value, dict) and all(map(str.isdecimal, value)):  # DataFrame.to_json()
        return list(value.values())
    return value if isinstance(value, list) else []
