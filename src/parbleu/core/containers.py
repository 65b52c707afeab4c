"""A caller's lists and cells as tuples, which no other thread can change."""

from collections.abc import Sequence
from typing import Any

import cython
from cython import Py_ssize_t, cast
from cython.cimports.cpython.list import PyList_GET_ITEM, PyList_GET_SIZE
from cython.cimports.cpython.pyport import PY_SSIZE_T_MAX
from cython.cimports.cpython.ref import Py_INCREF
from cython.cimports.cpython.tuple import PyTuple_New, PyTuple_SET_ITEM
from cython.cimports.parbleu.core.cuts import Cut


def is_missing(value: object) -> bool:
    """None, NaN or pandas' NA."""
    if isinstance(value, float) or type(value).__name__ in ("float16", "float32"):
        return value != value
    return value is None or type(value).__name__ == "NAType"


def as_sequence(value: Any) -> tuple[Any, ...] | None:
    """A snapshot of a list, an array or the like; None for anything else."""
    if isinstance(value, list):
        return snapshot_of(value, 0, PY_SSIZE_T_MAX)
    if isinstance(value, tuple):
        return tuple(value)
    if isinstance(value, (str, bytes, bytearray, Cut)):
        return None
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(value, method):
            return as_sequence(getattr(value, method)())
    return tuple(value) if isinstance(value, Sequence) else None


def references_in(cell: object, is_text: cython.bint) -> tuple[Any, ...]:
    """The references in one cell. The hypothesis's kind says what a sequence there means."""
    items = as_sequence(cell)
    if items is None:
        return (cell,)
    if is_text:
        return items
    for item in items:
        if isinstance(item, (list, tuple, Cut)):
            return items
        if not isinstance(item, (str, int)) and (is_missing(item) or as_sequence(item) is not None):
            return items
        break
    return (items,)


def fingerprint(cells: list[Any]) -> int:
    """A number that changes with the objects in a list, found without touching them."""
    mixed: cython.size_t = len(cells)
    for i in range(len(cells)):
        mixed = mixed * 33 + cast(cython.size_t, PyList_GET_ITEM(cells, i))
    return mixed


def snapshot_of(cells: Any, start: Py_ssize_t, stop: Py_ssize_t) -> tuple[Any, ...]:
    """`tuple(cells[start:stop])` for a list, touching each object once.

    An allocation can start the garbage collector, which lets other threads change the list.
    Python 3.11's own `tuple` finds the items before it allocates, and can crash on that.
    """
    while True:
        stop = min(stop, PyList_GET_SIZE(cells))
        snapshot = PyTuple_New(max(stop - start, 0))
        if stop <= PyList_GET_SIZE(cells):
            break
    for i in range(start, stop):
        cell = cast(object, PyList_GET_ITEM(cells, i))
        Py_INCREF(cell)
        PyTuple_SET_ITEM(snapshot, i - start, cell)
    return snapshot
