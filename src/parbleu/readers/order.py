"""Tables that are paired by position may be in different orders. Columns they share can show it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from parbleu.errors import InputError
from parbleu.readers.cells import Cells, as_list, tell_rows_apart
from parbleu.readers.inputs import Field
from parbleu.readers.names import PANDAS_INDEX, is_group, is_id, is_usual, plain
from parbleu.readers.table import Table

_SORT = "Put their rows in the references' order."
_MOST_WATCHED = 4  # for each table, since each costs time on every row


class Watch:
    """Two columns that should agree row by row.

    Ids must agree. Other columns may differ, unless one is the other in another order. In that case
    the first values that clash turn up later in the other column, so only those are remembered.
    """

    def __init__(self, first: Field, other: Field, *, is_strict: bool, cure: str) -> None:
        self.columns, self._is_strict, self._cure = (first, other), is_strict, cure
        self._clash = ""
        self._sought: set[str] = set()
        self._may_remain = 0.0

    def check(self, start: int, cells: dict[Field, Cells]) -> None:
        ours, theirs = (cells[column] for column in self.columns)
        if type(ours) is type(theirs) and ours == theirs:
            return
        pairs = list(zip(_texts(ours), _texts(theirs), strict=True))
        clashes = [pair for pair in pairs if pair[0] != pair[1] and not _is_padded(*pair)]
        if clashes and not self._clash:
            first, other = self.columns
            self._clash = (
                f"Row {start + pairs.index(clashes[0]) + 1} has the {_name(first)} "
                f"{clashes[0][0][:40]!r} in {first.table.file.name} "
                f"but {clashes[0][1][:40]!r} in {other.table.file.name}."
            )
            self._sought = {one for one, _ in clashes}
            self._may_remain = 0.1 * len(self._sought)
        self._sought.difference_update(other for _, other in clashes)
        if self._clash and (self._is_strict or len(self._sought) <= self._may_remain):
            raise InputError(
                f"{self._clash} {self._cure} "
                "If the rows do belong together as they stand, add --by-position."
            )


class _Shared:
    """Two columns, and what their first rows say of them."""

    def __init__(self, first: Field, other: Field, ours: list[str], theirs: list[str]) -> None:
        self.first, self.other, self.name = first, other, _name(first)
        self.has_one_name = plain(self.name) == plain(_name(other))
        self.agrees = all(map(str.__eq__, ours, theirs))
        self.tells_apart = len(ours) > 1 and tell_rows_apart(ours) and tell_rows_apart(theirs)
        offsets = set(map(_offset, ours, theirs))
        self.offset = offsets.pop() if len(offsets) == 1 else None
        # Counters agree in any order, if each table was numbered afresh.
        numbers = [re.sub(r"^.*?(?=\d+$)", "", text[-18:]) for text in ours]
        self.is_counter = set(map(_offset, numbers[1:], numbers)) == {1}
        counts_rows = self.is_counter and ours[0] in ("0", "1") and self.offset is not None
        self.is_id = self.tells_apart and (is_id(self.name) or counts_rows)
        # An id may repeat on neighbouring rows. If its repeats are scattered, it names a group.
        runs = len(list(groupby(ours)))
        has_runs = is_id(self.name) and (1 < runs == len(set(ours)) or plain(self.name) == "id")
        self.is_group = (
            not self.tells_apart and self.has_one_name and (is_group(self.name) or has_runs)
        )

    @property
    def is_the_same_index(self) -> bool:
        """Whether both tables describe the same pandas index, which then need not be read."""
        index = self.first.table.index
        return (
            self.name == "index"
            and index is not None
            and index == self.other.table.index
            and self.agrees
        )


def watches(
    columns: Sequence[Field], joined: Sequence[Table], tables: Sequence[Table]
) -> list[Watch]:
    """Each table is checked against the first before it that has a column in common."""
    found = []
    for number, other in enumerate(tables):
        for first in () if other in joined else tables[:number]:
            if some := _watches(columns, _shared(columns, first, other)):
                found += some[:_MOST_WATCHED]
                break
    return found


def _watches(columns: Sequence[Field], shared: list[_Shared]) -> list[Watch]:
    shared.sort(key=lambda one: not one.is_id)
    telling = [one for one in shared if one.tells_apart and (one.has_one_name or not one.offset)]
    # A column that agrees, and is no mere counter, proves the order whatever the others say.
    vouching = [one for one in telling if one.agrees and not one.is_counter][:1]
    ids = [one for one in shared if is_id(one.name) and one.name != "index"]
    has_agreeing_id = any(one.tells_apart and one.agrees for one in ids)
    found = []
    for one in (*(vouching or telling), *(one for one in shared if one.is_group)):
        has_references = any(c.table is one.first.table and c.role == "reference" for c in columns)
        is_strict = one.is_id and one.has_one_name and (one.agrees or not has_agreeing_id)
        key = [one] if one.tells_apart else list(dict.fromkeys([one, *(ids or telling[:1])]))
        cure = _cure(key) if has_references and (one.tells_apart or key[1:]) else _SORT
        if not one.is_the_same_index:
            found.append(
                Watch(one.first, one.other, is_strict=is_strict and has_references, cure=cure)
            )
    return found


def _cure(key: list[_Shared]) -> str:
    columns = (column for one in key for column in (one.first, one.other))
    names = ",".join({plain(name): name for name in map(_name, columns)}.values())
    flag = f"--key {names}" if re.fullmatch(r"[\w.,-]+", names) else f"--key {names!r}"
    if offset := key[0].offset:
        return f"The ids differ by {abs(offset)}. If they are right, add {flag} --partial."
    return f"To pair the rows by id, add {flag}, with --partial if some have no output."


def _shared(columns: Sequence[Field], first: Table, other: Table) -> list[_Shared]:
    pairs = list(_candidates(columns, first, other))
    if not pairs:
        return []
    ours, theirs = first.sample([one for one, _ in pairs]), other.sample([two for _, two in pairs])
    return [
        _Shared(Field(first, one, "witness"), Field(other, two, "witness"), *map(_texts, cells))
        for (one, two), *cells in zip(pairs, ours, theirs, strict=True)
        if is_id(first.names[one]) or not _are_measured(_texts(cells[0]))
    ]


def _are_measured(texts: list[str]) -> bool:
    return all(re.fullmatch(r"-?\d*\.\d+(e-?\d+)?", text) for text in texts)


def _candidates(columns: Sequence[Field], first: Table, other: Table) -> Iterator[tuple[int, int]]:
    """Columns of the same name, then ids under different names. Outputs are meant to differ."""
    ours, theirs = (
        {
            plain(_name(Field(table, position, "witness"))): position
            for position, name in enumerate(table.names)
            if plain(name)
            and not name.isdecimal()
            and not is_usual(name, "system")
            and Field(table, position, "system") not in columns
            and not (table.own_ids and position == table.id_column)
        }
        for table in (first, other)
    )
    for name in [name for name in ours if name in theirs]:
        one, two = ours.pop(name), theirs.pop(name)
        if not {Field(first, one, "reference"), Field(other, two, "reference")} <= set(columns):
            yield one, two
    ids = [two for two in theirs.values() if is_id(other.names[two])]
    yield from ((one, two) for one in ours.values() if is_id(first.names[one]) for two in ids)


def _name(column: Field) -> str:
    """The column's name, as --key takes it."""
    name = column.table.names[column.position].strip()
    has_no_other = "index" not in column.table.names
    return "index" if plain(name) in PANDAS_INDEX and has_no_other else name


def _texts(cells: Cells) -> list[str]:
    """One format has 7 where another has "7" or 7.0."""
    values: list[Any] = as_list(cells)
    return ["" if cell is None else str(cell).strip().removesuffix(".0") for cell in values]


def _is_padded(one: str, other: str) -> bool:
    """A spreadsheet turns 007 into 7."""
    return one.isdecimal() and _offset(one, other) == 0


def _offset(one: str, other: str) -> int | None:
    try:
        return int(one) - int(other)
    except ValueError:
        return None
