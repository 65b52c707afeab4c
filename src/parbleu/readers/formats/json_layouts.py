"""The ways in which one JSON document holds a table."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from parbleu.errors import InputError
from parbleu.readers.names import is_usual

_INDEX = "__index_level_0__"  # what pandas calls an index in Parquet; `index` finds it too


def records_of(document: Any, name: str, wanted: Sequence[str]) -> list[Any]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    if isinstance(document.get("annotations"), list):  # COCO
        return list(document["annotations"])
    if _is_split(document):
        rows = [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
        return _indexed(document.get("index", ()), rows)
    asked = {column.partition(".")[0] for column in wanted}
    has_headings = any(key in asked or is_usual(key) for key in list(document)[:100])
    if _is_by_id(document, has_headings):
        return _indexed(document, list(document.values()))
    if _is_indexed_columns(document, has_headings):
        index = dict.fromkeys(key for column in document.values() for key in column)
        rows = [{heading: cells.get(key) for heading, cells in document.items()} for key in index]
        return _indexed(index, rows)
    return _of_lists(document, name)


def _is_split(document: dict[str, Any]) -> bool:
    """pandas' orient="split"."""
    return (
        set(document) - {"index"} == {"columns", "data"}
        and all(isinstance(part, list) for part in document.values())
        and all(isinstance(heading, str) for heading in document["columns"])
        and all(isinstance(row, list) for row in document["data"])
    )


def _is_by_id(document: dict[str, Any], has_headings: bool) -> bool:
    """An id for each row, as from OpenCompass, pycocoevalcap and pandas' orient="index"."""
    kinds = set(map(type, document.values()))
    if has_headings or len(kinds) != 1:
        return False
    if kinds == {dict}:
        return not all(map(str.isdecimal, next(iter(document.values()))))
    return all(map(str.isdecimal, document)) or (kinds == {str} and len(document) > 1)


def _is_indexed_columns(document: dict[str, Any], has_headings: bool) -> bool:
    """pandas' orient="columns". A single record with an object in each field is not that."""
    if set(map(type, document.values())) != {dict}:
        return False
    keys = list(next(iter(document.values())))[:100]
    return all(map(str.isdecimal, keys)) or (has_headings and not any(map(is_usual, keys)))


def _indexed(index: Collection[Any], rows: list[Any]) -> list[Any]:
    if len(index) != len(rows):
        return rows
    return [{_INDEX: key, **_as_record(row)} for key, row in zip(index, rows, strict=True)]


def _as_record(row: Any) -> dict[str, Any]:
    if isinstance(row, list) and row and all(isinstance(item, dict) for item in row):
        return {name: [item.get(name) for item in row] for name in row[0]}
    return row if isinstance(row, dict) else {"text": row}


def _of_lists(document: dict[str, Any], name: str) -> list[Any]:
    """The one list of records in an object, or its equally long columns."""
    columns = {key: cells for key, cells in document.items() if isinstance(cells, list) and cells}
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
