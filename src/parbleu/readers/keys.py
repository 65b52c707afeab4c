"""Which columns, if any, tables are joined by."""

from __future__ import annotations

from collections.abc import Sequence

from parbleu.errors import InputError, Notify
from parbleu.readers.cells import tell_rows_apart
from parbleu.readers.formats.text import Text
from parbleu.readers.inputs import Field
from parbleu.readers.names import PANDAS_INDEX, is_id, key_names, plain
from parbleu.readers.specs import ReadOptions
from parbleu.readers.table import Table


def key_columns(columns: Sequence[Field], options: ReadOptions, notify: Notify) -> list[Field]:
    """The first table sets the order, so it needs ids. Those without any follow that order."""
    tables = list(dict.fromkeys(column.table for column in columns))
    if options.by_position and (options.key or options.partial):
        raise InputError("--by-position does not go with --key or --partial, which pair by id.")
    if options.key:
        return _named(tables, options.key)
    first = tables[0]
    alike = [table for table in tables if first.own_ids and table.own_ids == first.own_ids]
    if options.by_position:
        alike = alike[:1]
    elif options.partial and len(alike) < min(2, len(tables)):
        key = _shared_key(columns, tables)
        notify(f"Pairing the rows by {key!r}.")
        return _named(tables, key)
    elif len(tables) > 1 and (regrouped := [table for table in tables if table.is_regrouped]):
        raise InputError(
            f"{regrouped[0].file.name} has its rows grouped into folders, and so not in their "
            "first order. Pair them by id with --key COLUMN, or else add --by-position."
        )
    for table in alike[1:]:
        table.adopt_ids(first)
    return [Field(table, table.id_column, "key") for table in alike]


def _named(tables: Sequence[Table], key: str) -> list[Field]:
    """Each table takes those of the names that it has: all, or its own name for the id."""
    names = [key] if any(table.find(key) is not None for table in tables) else key_names(key)
    found: dict[Table, list[int]] = {}
    for table in tables:
        positions = [position for position in map(table.find, names) if position is not None]
        if not positions and table.own_ids:
            positions = [table.id_column]
        elif not positions and (table is tables[0] or not isinstance(table, Text)):
            positions = [table.column(key)]
        if positions:
            found[table] = positions
    widest = max(map(len, found.values()))
    for table, positions in found.items():
        if len(positions) < widest or (len(found) == 1 and widest < len(names)):
            table.column(next(name for name in names if table.find(name) is None))
    if len(names) > 1 and (stray := [n for n in names if all(t.find(n) is None for t in found)]):
        tables[0].column(stray[0])
    return [Field(table, position, "key") for table, some in found.items() for position in some]


def _shared_key(columns: Sequence[Field], tables: Sequence[Table]) -> str:
    """The one column that all have and that could be an id. A pandas index may have been reset."""
    keyed = [tables[0], *(table for table in tables[1:] if not isinstance(table, Text))]
    scored = {
        plain(column.table.names[column.position])
        for column in columns
        if column.role in ("reference", "system")
    }
    shared = [
        name
        for name in keyed[0].names
        if plain(name) not in (*scored, *PANDAS_INDEX)
        and all(table.find(name) is not None for table in keyed)
    ]
    last = keyed[-1]
    found = list(filter(is_id, shared)) or [
        name for name in shared if tell_rows_apart(last.sample([last.column(name)])[0])
    ]
    if len(found) == 1 and len(keyed) > 1:
        return found[0]
    offers = " ".join(f"{table.file.name}: {table.offer()}" for table in tables[:2])
    raise InputError(
        "--partial needs ids. Name their column with --key COLUMN, or with --key A,B if the "
        f"tables have different names for it. For text files, see --line-ids. {offers}"
    )
