"""Lists that were written out as text, as by `str`, by pandas' CSV and by lm-evaluation-harness."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from parbleu.errors import Notify
from parbleu.readers.cells import Cells, as_list
from parbleu.readers.inputs import Field

_STRING = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
# NumPy puts no commas between the items.
_LIST = rf"\s*[\[(]+\s*(?:(?:{_STRING}|None|null|nan)[\s,]*+)*+[\])]+\s*"


def spelled_columns(samples: Mapping[Field, list[Any]], notify: Notify) -> list[Field]:
    """The columns to unpack. Where outputs are lists like their references, both are text."""
    lists = {
        column: [items for cell in cells if (items := _items(cell))]
        for column, cells in samples.items()
    }
    shares = {column: len(lists[column]) / len(cells) for column, cells in samples.items()}
    # A column that is read alone is known to be references only by its name.
    outputs = [column for column in samples if column.role == "system"] or [
        column for column in samples if column.position not in column.table.fitting("reference")
    ]
    wrapped = [
        column
        for column in outputs
        if shares[column] == 1
        and set(map(len, lists[column])) == {1}
        and not column.table.typed
        and column.table.names[column.position]
        and any(cell.lstrip("[").startswith("'") for cell in samples[column])
    ]
    listing = max((shares[column] for column in outputs if column not in wrapped), default=0)
    found = [c for c in samples if c not in outputs and shares[c] > max(0.1, 2 * listing)]
    for column in found:
        notify(f"{column} holds lists written as text. Each item is read as a reference.")
    for column in wrapped:
        notify(f"{column} holds lists of one item, written as text. That item is the output.")
    return found + wrapped


def unpacked(column: Field, cells: Cells) -> list[Any]:
    if column.role == "reference":
        return list(map(_references, as_list(cells)))
    return [items[0] if (items := _items(cell)) else cell for cell in as_list(cells)]


def _references(cell: Any) -> Any:
    if type(cell) is not list:
        items = _items(cell)
        return cell if items is None else items
    return [text for item in cell for text in _items(item) or [item]]


def _items(cell: Any) -> list[str] | None:
    if type(cell) is not str or not re.fullmatch(_LIST, cell, re.DOTALL):
        return None
    try:
        return list(map(_unquoted, re.findall(_STRING, cell, re.DOTALL)))
    except (ValueError, SyntaxError):
        return None


def _unquoted(literal: str) -> str:
    if "\\" not in literal:
        return literal[1:-1]
    import ast
    import json

    try:
        return str(json.loads(literal))
    except ValueError:
        return str(ast.literal_eval(literal))
