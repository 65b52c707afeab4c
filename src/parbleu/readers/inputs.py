"""From what the user typed to columns of opened tables."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from parbleu.errors import InputError, Notify
from parbleu.readers.cells import Role
from parbleu.readers.files import STDIN, Encodings, File, split_spec
from parbleu.readers.formats.text import Text
from parbleu.readers.table import Table


class Field(NamedTuple):
    table: Table
    position: int
    role: Role

    def __str__(self) -> str:
        return self.table.describe(self.position)


class Inputs:
    """Opens each file once, however many of its columns are named. Closes them on an error."""

    def __init__(
        self, specs: Sequence[str], key: str | None, encodings: Sequence[str], notify: Notify
    ) -> None:
        self._specs = [split_spec(spec) for spec in specs]
        if [path for path, _ in self._specs].count(STDIN) > 1:
            raise InputError("Standard input can be only one of the inputs. Name files with -i.")
        self._key = key
        self._encodings = Encodings(encodings)
        self._notify = notify
        self._files: list[File] = []
        self._tables: dict[str, Table] = {}

    def __enter__(self) -> Inputs:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type:
            for file in self._files:
                file.close()

    def columns(self, spec: str, role: Role, fields: int = 1) -> list[Field]:
        """The column that a spec names, or else those that are usual for the role."""
        path, name = split_spec(spec)
        table = self._table(path, fields)
        positions = table.usual(role) if name is None else [table.column(name)]
        if not positions or (len(positions) > 1 and role in ("source", "label")):
            raise InputError(
                f"{table.file.name}: which column is the {role}? "
                f"Name it as {path}:COLUMN. {table.offer()}"
            )
        if name is None and not isinstance(table, Text) and table.names != [""]:
            chosen = ", ".join(repr(table.names[position]) for position in positions)
            self._notify(f"{table.file.name}: taking {chosen} as the {role}.")
        return [Field(table, position, role) for position in positions]

    def labels(self, spec: str, tables: Sequence[Table]) -> Field:
        """A file of labels, FILE:COLUMN, or a column of one of the tables."""
        path = split_spec(spec)[0]
        if path == STDIN or (os.path.exists(path) and not os.path.isdir(path)):
            return self.columns(spec, "label")[0]
        for table in tables:
            if (position := table.find(spec)) is not None:
                return Field(table, position, "label")
        offers = [f" {t.file.name}: {t.offer()}" for t in tables if not isinstance(t, Text)]
        raise InputError(
            f"--by {spec}: this is neither a file nor a column of the inputs.{''.join(offers[:1])}"
        )

    def _table(self, path: str, fields: int) -> Table:
        identity = os.path.realpath(path)
        if identity not in self._tables:
            file = File(path, self._encodings.of(path))
            self._files.append(file)
            wanted = [n for p, n in self._specs if n and os.path.realpath(p) == identity]
            wanted += [self._key] if self._key else []
            self._tables[identity] = (
                Text(file, fields) if fields > 1 else _open_table(file, wanted, self._notify)
            )
        return self._tables[identity]


def _open_table(file: File, wanted: Sequence[str], notify: Notify) -> Table:
    match file.extension:
        case ".csv" | ".tsv":
            from parbleu.readers.formats.delimited import Csv, Tsv

            return (Csv if file.extension == ".csv" else Tsv)(file, wanted, notify)
        case ".jsonl" | ".ndjson" | ".json":
            from parbleu.readers.formats.records import open_json, open_json_lines

            return open_json(file) if file.extension == ".json" else open_json_lines(file)
        case ".parquet" | ".pq":
            from parbleu.readers.formats.parquet import Parquet

            return Parquet(file)
        case ".xlsx" | ".xlsm" | ".xls":
            from parbleu.readers.formats.workbook import Workbook

            return Workbook(file, wanted, notify)
        case ".xml" | ".sgm" | ".sgml":
            from parbleu.readers.formats.wmt import Markup

            return Markup(file)
    return Text(file)


def short_names(columns: Sequence[Field]) -> list[str]:
    """For each column, the shortest name that tells it from the others."""
    tables = [column.table for column in columns]
    choices = []
    for table, position, _ in columns:
        path = "stdin" if table.file.path == STDIN else table.file.path
        name = table.names[position]
        several = len({c.position for c in columns if c.table is table}) > 1
        suffix = f":{name}" if several else ""
        own = [name] if table.own_ids == "segment" and tables.count(table) == len(tables) else []
        parts = path.split(os.sep)
        tails = [os.sep.join(parts[-n:]) + suffix for n in range(1, len(parts) + 1)]
        choices.append(own + tails)
    names: list[str] = []
    for column, options in zip(columns, choices, strict=True):
        taken = {o for c, other in zip(columns, choices, strict=True) if c != column for o in other}
        name = stem = next((option for option in options if option not in taken), options[-1])
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem} ({copy})"
        names.append(name)
    return names
