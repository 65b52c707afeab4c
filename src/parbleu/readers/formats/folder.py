"""A folder that holds one table in parts, as Spark, Dask and Arrow write it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from urllib.parse import unquote

from parbleu.errors import InputError, Notify
from parbleu.readers.files import File
from parbleu.readers.table import Block, Table


class Folder(Table):
    """Its columns are those of its first part, and the `name=value` folders that parts lie in."""

    typed = True

    def __init__(self, path: str, open_part: Callable[[str], Table], notify: Notify) -> None:
        self._path, self._parts, self._open = path, _parts(path), open_part
        if len(self._parts) > 1:
            notify(f"{path}: reading its {len(self._parts):,} parts as one table.")
        with closing(open_part(self._parts[0])) as first:
            stored = [name for name in first.names if not (first.index and name == first.names[-1])]
        self._partitions = [name for name in self._values(self._parts[0]) if name not in stored]
        self.is_regrouped = bool(self._partitions)
        with closing(File(self._parts[0])) as file:
            file.name = file.path = path.rstrip("/" + os.sep) or path
        super().__init__(file, stored + self._partitions)

    def find(self, name: str) -> int | None:
        if (found := super().find(name)) is not None:
            return found
        with closing(self._open(self._parts[0])) as first:
            if first.find(name) is None:
                return None
        self.names.append(name)
        return len(self.names) - 1

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        names = [self.names[column] for column in columns]
        stored = [name for name in names if name not in self._partitions]
        for done, path in enumerate(self._parts):
            values = self._values(path)
            with closing(self._open(path)) as part:
                for block in part.read(list(map(part.column, stored)) or [0]):
                    cells = dict(zip(stored, block, strict=False))
                    self.file.fraction_read = (done + (part.file.fraction_read or 0)) / len(
                        self._parts
                    )
                    yield [
                        cells[name] if name in cells else [values.get(name)] * len(block[0])
                        for name in names
                    ]

    def _values(self, part: str) -> dict[str, str | None]:
        folders = os.path.relpath(part, self._path).split(os.sep)[:-1]
        pairs = (unquote(folder).split("=", 1) for folder in folders)
        return {name: None if "HIVE_DEFAULT" in value else value for name, value in pairs}


def _parts(path: str) -> list[str]:
    if os.path.isdir(os.path.join(path, "_delta_log")):
        raise InputError(
            f"{path} is a Delta table, whose folder also keeps deleted rows. Save it as Parquet."
        )
    parts = []
    for folder, inner, names in os.walk(path):
        inner[:] = [name for name in inner if "=" in name]
        parts += [os.path.join(folder, name) for name in names if _is_a_part(name)]
    parts = [part for part in parts if os.path.getsize(part)]
    # Parts differ in their numbers and hashes, where train.parquet and test.parquet are two tables.
    families = {
        re.sub(r"[\da-f]{8}[\da-f-]*|\d+", "", os.path.basename(part).lower()) for part in parts
    }
    if len(families) != 1:
        example = parts[0] if parts else os.path.join(path, "*.txt")
        raise InputError(f"{path} is a directory, and not one table. Name files, such as {example}")
    return sorted(parts, key=lambda part: re.sub(r"\d+", lambda run: run[0].zfill(20), part))


def _is_a_part(name: str) -> bool:
    is_parquet = name.endswith((".parquet", ".pq")) and not name.startswith((".", "_"))
    return is_parquet or re.fullmatch(r"part[-.]\d.*\.(json|jsonl|csv)(\.gz)?", name) is not None
