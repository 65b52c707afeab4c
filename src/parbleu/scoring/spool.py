"""Room for what is kept of every segment, in memory that does not grow with their number."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO, Generic, TypeVar

Item = TypeVar("Item")

_ITEMS_IN_MEMORY = 8


class Spool(Generic[Item]):
    """Items by position, in any order. All but the first few wait in a file that has no name."""

    def __init__(self) -> None:
        self._held: dict[int, Item] = {}
        self._offsets: dict[int, int] = {}
        self._file: IO[bytes] | None = None

    def __setitem__(self, position: int, item: Item) -> None:
        if len(self._held) < _ITEMS_IN_MEMORY:
            self._held[position] = item
            return
        import pickle
        import tempfile

        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as this does)
        self._offsets[position] = self._file.seek(0, 2)
        pickle.dump(item, self._file)

    def update(self, other: Spool[Item]) -> None:
        for position in (*other._held, *other._offsets):
            self[position] = other._get(position)

    def in_order(self) -> Iterator[Item]:
        return map(self._get, sorted([*self._held, *self._offsets]))

    def _get(self, position: int) -> Item:
        if position in self._held or self._file is None:
            return self._held[position]
        import pickle

        self._file.seek(self._offsets[position])
        item: Item = pickle.load(self._file)
        return item

    def __del__(self) -> None:
        if self._file:
            self._file.close()
