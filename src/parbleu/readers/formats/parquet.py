"""Parquet. Columns of text stay in Arrow's buffers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from parbleu.errors import InputError, require
from parbleu.readers.cells import Cells
from parbleu.readers.files import File
from parbleu.readers.formats.records import Path, dig
from parbleu.readers.table import BATCH_ROWS, Block, Table

pa = require("pyarrow", extra="tables")
pq = require("pyarrow.parquet", extra="tables")

_BUFFER_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 22


class Parquet(Table):
    typed = True

    def __init__(self, file: File) -> None:
        try:
            # Unbuffered, Arrow would load a whole row group, which may be the whole file.
            self._reader = pq.ParquetFile(
                file.seekable(), buffer_size=_BUFFER_BYTES, pre_buffer=False
            )
        except (pa.ArrowException, OSError) as error:
            raise _damaged(file, error) from None
        self._paths = list(_paths(self._reader.schema_arrow))
        super().__init__(file, [".".join(path) for path in self._paths])

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        paths = [self._paths[column] for column in columns]
        metadata = self._reader.metadata
        size = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
        rows = max(1, min(BATCH_ROWS, _CHUNK_BYTES * metadata.num_rows // max(1, size)))
        fields = list(dict.fromkeys(path[0] for path in paths))
        done = 0
        try:
            for batch in self._reader.iter_batches(rows, columns=fields, use_threads=False):
                done += len(batch)
                self.file.fraction_read = done / metadata.num_rows
                yield [_cells(batch.column(path[0]), path[1:]) for path in paths]
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise _damaged(self.file, error) from None


def _paths(fields: Iterable[Any], prefix: Path = ()) -> Iterator[Path]:
    for field in fields:
        kind = field.type
        if pa.types.is_list(kind) or pa.types.is_large_list(kind):
            kind = kind.value_type
        if pa.types.is_struct(kind):
            yield from _paths(kind, (*prefix, field.name))
        else:
            yield (*prefix, field.name)


def _cells(array: Any, path: Path) -> Cells:
    while path and pa.types.is_struct(array.type):
        array, path = array.flatten()[array.type.get_field_index(path[0])], path[1:]
    if path:
        return [dig(cell, path) for cell in array.to_pylist()]
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if array.type in (pa.string_view(), pa.binary(), pa.large_binary()):
        array = array.cast(pa.large_string())
    if array.null_count or array.type not in (pa.string(), pa.large_string()):
        return array.to_pylist()
    array.validate(full=True)  # whoever reads the buffers relies on valid UTF-8
    return array


def _damaged(file: File, error: Exception) -> InputError:
    return InputError(f"{file.name} cannot be read as Parquet ({error}). Copy or write it again.")
