"""Blocks of a large CSV or JSON Lines file, parsed by Arrow, which needs no GIL.

Python's parsers say what a file means. Each function here gives None for a block about which Arrow
might say anything else, and that block goes to them.
"""

from __future__ import annotations

import codecs
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

from parbleu.core.packed import Packed
from parbleu.readers.files import File
from parbleu.readers.formats.nested import Path
from parbleu.readers.table import Block

LEAST_BYTES = 24 << 20  # below this, importing Arrow takes longer than it saves


class Attempts:
    """Gives a file's blocks to Arrow once it is known to be large, and while most of them suit."""

    def __init__(self, file: File, may_suit: bool) -> None:
        self._file, self._credit = file, 3 if may_suit else 0

    def __call__(self, parse: Callable[..., Block | None], *arguments: Any) -> Block | None:
        is_large = self._credit > 0 and self._file.known_size >= LEAST_BYTES
        if is_large and not self._file.takes_large_blocks and find_spec("pyarrow") is None:
            is_large, self._credit = False, 0
        self._file.takes_large_blocks = is_large
        cells = parse(*arguments) if is_large else None
        self._credit += is_large and (1 if cells else -1)
        return cells


def csv_cells(
    block: bytes, is_regular: bool, delimiter: str, names: Sequence[str], columns: Sequence[int]
) -> Block | None:
    """For whole rows. Arrow would pass over a quote that is not `regular`."""
    if not is_regular or block.startswith(codecs.BOM_UTF8):
        return None
    import pyarrow as pa
    from pyarrow import csv

    wanted = [str(column) for column in dict.fromkeys(columns)]
    try:
        table = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(column_names=list(map(str, range(len(names)))), **_in_one_piece(block)),
            csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
            ),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(wanted, pa.string()),
                include_columns=wanted,
                null_values=[names[columns[0]]],  # which shows a repeated header
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowException:
        return None
    cells = _packed([table[str(column)] for column in columns])
    return None if cells is None or cells[0].has_blank() else cells  # blank rows are skipped


def json_cells(
    block: bytes, rows: int, paths: Sequence[Path], known: Sequence[str]
) -> Block | None:
    """For fields that hold strings. If some fields are `known`, a block may have no others."""
    import pyarrow as pa
    from pyarrow import json

    try:
        table = json.read_json(
            pa.BufferReader(block),
            json.ReadOptions(**_in_one_piece(block)),
            json.ParseOptions(pa.schema(_fields(paths)), False, "infer" if known else "ignore"),
        )
    except (pa.ArrowException, UnicodeError):
        return None
    if len(table) != rows or (known and not set(table.column_names) <= set(known)):
        return None
    columns = []
    for first, *rest in paths:
        column = table[first]
        for name in rest:
            column = column.flatten()[column.type.get_field_index(name)]
        columns.append(column)
    return _packed(columns)


def _in_one_piece(block: bytes) -> dict[str, Any]:
    return {"use_threads": False, "block_size": len(block) + 1}


def _fields(paths: Sequence[Path]) -> list[tuple[str, Any]]:
    import pyarrow as pa

    inner: dict[str, list[Path]] = {}
    for path in paths:
        inner.setdefault(path[0], []).append(path[1:])
    return [
        (name, pa.struct(_fields(rest)) if all(rest) else pa.string())
        for name, rest in inner.items()
    ]


def _packed(columns: Sequence[Any]) -> Block | None:
    if any(column.null_count or column.num_chunks != 1 for column in columns):
        return None
    return [Packed.from_arrow(column.chunk(0)) for column in columns]
