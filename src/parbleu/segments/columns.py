"""Any container of segments as a column that can be measured and sliced."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from parbleu.core.containers import as_sequence
from parbleu.core.cuts import Cutter
from parbleu.core.packed import Packed
from parbleu.errors import InputError

_LONG_LIST = 10_000


class IdColumn:
    """A padded array of token ids: rows by tokens, or rows by references by tokens."""

    def __init__(self, ids: Any) -> None:
        self.ids = ids

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, row: int) -> Any:
        return self.ids[row]

    def piece(self, start: int, stop: int, cutter: Cutter) -> list[Any]:
        ids = self.ids[start:stop].astype("int64", order="C", copy=False)
        return cutter.matrix(ids) if ids.ndim == 2 else [cutter.matrix(row) for row in ids]


class ArrowColumn:
    """Arrow strings with no nulls, which the core reads where they lie."""

    def __init__(self, strings: Any) -> None:
        self.strings = strings

    def __len__(self) -> int:
        return len(self.strings)

    def __getitem__(self, row: int) -> Any:
        return self.strings[row].as_py()

    def piece(self, start: int, stop: int, cutter: Cutter) -> Packed:
        strings = self.strings.slice(start, stop - start)
        if hasattr(strings, "chunks"):
            strings = strings.chunk(0) if strings.num_chunks == 1 else strings.combine_chunks()
        return Packed.from_arrow(strings)


Column = tuple[Any, ...] | list[Any] | Packed | IdColumn | ArrowColumn


def cells(column: Column) -> tuple[Any, ...]:
    """Every row as a Python object."""
    if isinstance(column, IdColumn):
        return tuple(column.ids.tolist())
    return as_sequence(column.strings if isinstance(column, ArrowColumn) else column) or ()


def take(column: Column, rows: Sequence[int]) -> Column:
    if isinstance(column, (tuple, list, Packed)):
        return tuple(map(column.__getitem__, rows))
    if isinstance(column, IdColumn):
        return IdColumn(column.ids[list(rows)])
    return ArrowColumn(column.strings.take(list(rows)))


def joined(columns: Sequence[Column]) -> Column:
    """The columns end to end."""
    if len(columns) == 1:
        return columns[0]
    return tuple([cell for column in columns for cell in cells(column)])


def as_columns(values: Any, name: str) -> list[Column]:
    """One column, or each column of a table."""
    names = getattr(values, "column_names", getattr(values, "columns", None))
    if names is None:
        return [as_column(values, name)]
    return [as_column(values[column], name) for column in names]


def as_column(values: Any, name: str) -> Column:
    """A long list is read in place: copying it would take a tenth of the time of scoring it."""
    if type(values) is list and len(values) > _LONG_LIST:
        return values
    if isinstance(values, (list, tuple)):
        return cells(values)
    if isinstance(values, (Packed, IdColumn, ArrowColumn)):
        return values
    if isinstance(values, (str, bytes)):
        raise InputError(
            f"{name} is one string, but a corpus is a list of them. "
            "For one pair, call sentence_bleu(hypothesis, references) or metric.sentence."
        )
    if type(values).__module__.startswith("datasets.") and hasattr(values, "column_name"):
        return _from_datasets(values, name)
    if isinstance(values, (Mapping, Set)) or hasattr(values, "columns"):
        raise InputError(f"{name} must be one column of segments, not a {type(values).__name__}.")
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = (values.float() if values.is_floating_point() else values).numpy()
    if hasattr(values, "__array_interface__") and hasattr(values, "strides"):
        return _from_numpy(values, name)
    if str(getattr(values, "dtype", "")).startswith(("Array(Int", "Array(UInt")):  # Polars
        return _from_numpy(values.to_numpy(), name)
    arrow = _as_arrow(values)
    if arrow is not None:
        return _from_arrow(arrow)
    if not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of segments, not {values!r:.60}.")
    return tuple(values.to_list() if hasattr(values, "to_list") else values)


def _from_datasets(column: Any, name: str) -> Column:
    """A column of Hugging Face's `datasets` builds a dictionary for each row that it yields."""
    dataset, path = column.source, [column.column_name]
    while hasattr(dataset, "column_name"):
        dataset, path = dataset.source, [dataset.column_name, *path]
    if not hasattr(dataset, "_indices"):  # it streams
        return tuple(column)
    if dataset.format["type"] is not None:
        return as_column(column[:], name)
    import pyarrow.compute

    cells = dataset.data[path[0]]
    if dataset._indices is not None:  # it was shuffled, filtered or split
        cells = cells.take(dataset._indices.column(0))
    return _from_arrow(pyarrow.compute.struct_field(cells, path[1:]) if path[1:] else cells)


def _from_numpy(array: Any, name: str) -> Column:
    if array.dtype.kind in "iu" and array.ndim in (2, 3):
        return IdColumn(array)
    if array.ndim == 0 or (array.dtype.kind in "iufb" and array.size):
        raise InputError(
            f"{name} is an array of {array.dtype} with shape {array.shape}. "
            "Token ids are integers, with a row for each segment."
        )
    return tuple(array.tolist())


def _as_arrow(values: Any) -> Any:
    """The Arrow array inside a pyarrow, pandas or Polars column, if pyarrow is in use."""
    pyarrow = sys.modules.get("pyarrow")
    if pyarrow is None:
        return None
    if isinstance(values, (pyarrow.Array, pyarrow.ChunkedArray)):
        return values
    if str(getattr(values, "dtype", None)) == "String":
        return values.to_arrow()
    inner = getattr(values, "array", None)
    is_arrow_backed = type(inner).__name__.startswith("Arrow")
    return pyarrow.array(inner) if is_arrow_backed else None


def _from_arrow(array: Any) -> Column:
    if hasattr(array.type, "list_size") and "int" in str(array.type.value_type) and len(array):
        import numpy as np

        return _from_numpy(np.array(array.to_pylist()), "A column")
    if str(array.type) == "string_view":
        array = array.cast("large_string")
    if str(array.type) in ("string", "large_string") and len(array) and not array.null_count:
        return ArrowColumn(array)
    return tuple(array.to_pylist())
