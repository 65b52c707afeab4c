"""Runs of cells from one column, as lists or packed, and what each role accepts in them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from parbleu.core.packed import Packed
from parbleu.errors import InputError

Cells: TypeAlias = Any  # a list, or Packed strings
# A witness is read only to check that the rows of two tables belong together.
Role: TypeAlias = Literal["reference", "system", "candidate", "source", "label", "key", "witness"]

_BETWEEN_PARTS = " / "


class JointLabel(str):
    """The labels of one row from several columns, as one. `parts` has each of them."""

    parts: tuple[str, ...]


def joint_label(parts: Sequence[str]) -> JointLabel:
    label = JointLabel(
        _BETWEEN_PARTS.join([repr(part) if _BETWEEN_PARTS in part else part for part in parts])
    )
    label.parts = tuple(parts)
    return label


def as_list(cells: Cells) -> list[Any]:
    """The cells as a list, whether they came as one or packed."""
    if isinstance(cells, Packed):
        return cells.to_pylist()
    return cells if isinstance(cells, list) else list(cells)


def concatenate(first: Cells, second: Cells) -> Cells:
    return as_list(first) + as_list(second) if len(first) else second


def to_text(cells: Cells, role: Role, where: str, start: int) -> Cells:
    """Typed cells as strings or None; references and candidates may also be lists of those.

    Cells that are all strings come back as the same object.
    """
    if not isinstance(cells, list) or role == "witness" or set(map(type, cells)) <= {str}:
        return cells
    several = role in ("reference", "candidate")
    texts = []
    for row, cell in enumerate(cells, start + 1):
        try:
            while type(cell) is list and len(cell) == 1 and type(cell[0]) is list:
                cell = cell[0]
            if type(cell) is not list:
                texts.append(_scalar(cell))
            elif several:
                texts.append([item if type(item) is str else _scalar(item) for item in cell])
            elif len(cell) > 1:
                raise TypeError(f"a list of {len(cell)} items where a {role} has one text")
            else:
                texts.append(_scalar(cell[0]) if cell else None)
        except TypeError as error:
            raise InputError(
                f"{where}, row {row}: the cell holds {error}. Name a column of text; "
                "a nested one is written like a.b or a.0"
            ) from None
    return texts


def _scalar(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return None if value != value else str(value).removesuffix(".0")
    if isinstance(value, dict):
        raise TypeError(f"an object with the fields {', '.join(value)}")
    if isinstance(value, list | tuple | bytes):
        raise TypeError(f"nested data ({type(value).__name__})")
    return str(value)


def is_absent(cell: Any) -> bool:
    """Whether a reference cell holds no reference at all, not even a blank one."""
    return cell is None or (type(cell) is list and cell.count(None) == len(cell))


def first_in(cell: Any) -> Any:
    """The cell, or its first reference if it has several."""
    return cell[0] if cell and type(cell) is list else cell


def tell_rows_apart(cells: Sequence[Any]) -> bool:
    """Whether nearly all differ. Real test sets repeat a sentence or two."""
    return len(set(map(str, cells))) >= 0.9 * len(cells)
