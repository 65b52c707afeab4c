"""Tables paired by position may be sorted differently, which only their ids can show."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from operator import ne

from parbleu.errors import InputError, Notify
from parbleu.readers.cells import Cells, as_list
from parbleu.readers.inputs import Field
from parbleu.readers.table import Table, plain

_ID_NAME = re.compile(r"(?i:id|idx|index|key|uid|uuid|[\w -]+[_ -]id)|\w+[a-z]I[dD]")


class OrderCheck:
    """Watches each column of ids that two tables share."""

    def __init__(self, tables: Sequence[Table], notify: Notify) -> None:
        named: dict[str, list[Field]] = defaultdict(list)
        for table in tables:
            for position, name in enumerate(() if table.own_ids else table.names):
                if _ID_NAME.fullmatch(name.strip()):
                    named[plain(name)].append(Field(table, position, "key"))
        self._pairs = [
            _Pair(first, other, notify)
            for first, *others in named.values()
            for other in others
            if other.table is not first.table
        ]
        self.columns = [column for pair in self._pairs for column in pair.columns]

    def check(self, start: int, cells: dict[Field, Cells]) -> None:
        self._pairs = [pair for pair in self._pairs if pair.check(start, cells)]


class _Pair:
    """Ids may differ harmlessly: by sharing none, or by a constant, as when one counts from 0.

    If one table is the other in another order, the first ids to clash turn up again in the other.
    So only those are kept, and memory stays flat.
    """

    def __init__(self, first: Field, other: Field, notify: Notify) -> None:
        self.columns, self._notify = (first, other), notify
        self._name = first.table.names[first.position].strip()
        self._clash = ""
        self._kept: tuple[set[str | None], set[str | None]] = set(), set()
        self._offsets: set[int | None] = set()
        self._share_ids = False

    def check(self, start: int, cells: dict[Field, Cells]) -> bool:
        """Whether to go on: a column such as `model_id` may turn out not to tell rows apart."""
        ours, theirs = (as_list(cells[column]) for column in self.columns)
        if not self._clash:
            if ours == theirs:
                return True
            is_id = plain(self._name) == "id"
            if not is_id and min(len(set(ours)), len(set(theirs))) < len(ours):
                return False
            index = list(map(ne, ours, theirs)).index(True)
            first, other = (column.table.file.name for column in self.columns)
            self._clash = (
                f"Row {start + index + 1} has the {self._name} {ours[index]!r} in {first} "
                f"but {theirs[index]!r} in {other}."
            )
            self._kept = set(ours), set(theirs)
            self._offsets = {0} if start else set()
            if is_id and not self._is_reordered(ours, theirs):
                self._notify(f"{self._clash} Rows are paired by position, without --key.")
        if self._is_reordered(ours, theirs):
            raise InputError(f"{self._clash} To pair the rows by id, add --key {self._name}.")
        return True

    def _is_reordered(self, ours: list[str | None], theirs: list[str | None]) -> bool:
        self._share_ids |= not (self._kept[0].isdisjoint(theirs) and self._kept[1].isdisjoint(ours))
        if None not in self._offsets and len(self._offsets) < 2:
            self._offsets.update(map(_offset, ours, theirs))
        return self._share_ids and (None in self._offsets or len(self._offsets) > 1)


def _offset(one: str | None, other: str | None) -> int | None:
    try:
        return int(one or "") - int(other or "")
    except ValueError:
        return None
