"""Parquet. Columns of text stay in Arrow's buffers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from parbleu.core.packed import Packed
from parbleu.errors import InputError, Notify, require
from parbleu.readers.cells import Cells
from parbleu.readers.files import File
from parbleu.readers.formats.nested import Nested, Path, dig
from parbleu.readers.table import PACKED_ROWS, SAMPLE_ROWS, Block, Wanted

pa = require("pyarrow", extra="tables")
pq = require("pyarrow.parquet", extra="tables")

_BUFFER_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 22


class Parquet(Nested):
    def __init__(self, file: File) -> None:
        try:
            # Unbuffered, Arrow would load a whole row group, which may be the whole file.
            self._reader = pq.ParquetFile(
                file.seekable(), buffer_size=_BUFFER_BYTES, pre_buffer=False
            )
        except (pa.ArrowException, OSError) as error:
            raise _damaged(file, error) from None
        schema = self._reader.schema_arrow
        super().__init__(file, list(_paths(schema)))
        # pandas stores an index that merely counts as a start, a stop and a step.
        for index in (schema.pandas_metadata or {}).get("index_columns", [])[:1]:
            if isinstance(index, dict) and index.get("kind") == "range":
                counted = range(index["start"], index["stop"], index["step"])
                name = str(index["name"] or "__index_level_0__")
                if len(counted) == self._reader.metadata.num_rows and name not in self.names:
                    self.index = counted
                    self.added((name,))

    def leads_somewhere(self, path: Path) -> bool:
        if path[0] not in self._reader.schema_arrow.names:
            return False
        [cells] = next(self._blocks([path], SAMPLE_ROWS), [[]])
        return any(cell is not None for cell in cells)

    def _opening_block(self, columns: Sequence[int]) -> Block | None:
        return next(self._blocks([self.paths[column] for column in columns], SAMPLE_ROWS), None)

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        metadata = self._reader.metadata
        size = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
        rows = max(1, min(PACKED_ROWS, _CHUNK_BYTES * metadata.num_rows // max(1, size)))
        return self._blocks([self.paths[column] for column in columns], rows)

    def _blocks(self, paths: list[Path], rows: int) -> Iterator[Block]:
        stored = set(self._reader.schema_arrow.names)
        fields = list(dict.fromkeys(path[0] for path in paths if path[0] in stored))
        done = 0
        try:
            for batch in self._reader.iter_batches(rows, columns=fields, use_threads=False):
                index = (self.index or range(0))[done : done + len(batch)]
                done += len(batch)
                self.file.fraction_read = done / self._reader.metadata.num_rows
                yield [
                    _cells(batch.column(path[0]), path[1:]) if path[0] in stored else list(index)
                    for path in paths
                ]
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise _damaged(self.file, error) from None


def open_parquet(file: File, wanted: Wanted, notify: Notify) -> Parquet:
    return Parquet(file)


def _paths(fields: Iterable[Any], prefix: Path = ()) -> Iterator[Path]:
    for field in fields:
        kind = field.type
        if hasattr(kind, "value_field"):  # any kind of list
            kind = kind.value_type
        if pa.types.is_struct(kind):
            yield from _paths(kind, (*prefix, field.name))
        else:
            yield (*prefix, field.name)


def _cells(array: Any, path: Path) -> Cells:
    while path and pa.types.is_struct(array.type) and array.type.get_field_index(path[0]) >= 0:
        array, path = array.flatten()[array.type.get_field_index(path[0])], path[1:]
    if path:
        return [dig(cell, path) for cell in array.to_pylist()]
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if array.type == pa.binary_view():
        array = array.cast(pa.large_binary())
    if array.type in (pa.string_view(), pa.binary(), pa.large_binary()):
        array = array.cast(pa.large_string())
    if array.null_count or array.type not in (pa.string(), pa.large_string()):
        return array.to_pylist()
    array.validate(full=True)  # whoever reads the buffers relies on valid UTF-8
    return Packed.from_arrow(array)


def _damaged(file: File, error: Exception) -> InputError:
    return InputError(f"{file.name} cannot be read as Parquet ({error}). Copy or write it again.")
