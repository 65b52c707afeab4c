"""What every format looks like from outside: named columns, read once in blocks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, Literal, TypeAlias

from parbleu.errors import InputError
from parbleu.readers.cells import Cells, Role, as_list, tell_rows_apart
from parbleu.readers.files import File
from parbleu.readers.names import (
    ANY_TEXT,
    LAST_RESORTS,
    PANDAS_INDEX,
    USUAL_NAMES,
    fits,
    is_id,
    plain,
    stem,
)
from parbleu.segments.layouts import is_phrase

BATCH_ROWS = 2000
PACKED_ROWS = 16_000  # packed rows make no Python objects, so more of them fit in a batch
SAMPLE_ROWS = 200

Block: TypeAlias = list[Cells]  # the same rows of several columns


class Wanted:
    """What will be asked of a table, which helps to find its header or its sheet."""

    def __init__(self, sheet: str = "", keys: Sequence[str] = ()) -> None:
        self.sheet = sheet
        self.keys = keys  # of which it may have only some
        self.names: list[str] = []
        self.roles: list[Role] = []  # to be found by their usual names


class Table:
    """An opened input. A format sets `names` and implements `read`."""

    unit = "row"
    sheet = ""
    typed = False  # whether a cell can be something other than a string
    has_other_cells = False  # whether such a cell has been read yet
    # What its `id_column` identifies. Tables with the same kind of ids are joined by them.
    own_ids: Literal["segment", "image", "line", "cue", "unit"] | None = None
    id_column = 0
    has_gaps = False  # whether it is normal for some of its rows to have no reference
    is_regrouped = False  # whether its format loses the order of the rows
    index: range | None = None  # a pandas index that is described rather than stored
    blank_tail = 0  # blank rows withheld from the end, known once `read` has finished

    def __init__(self, file: File, names: Sequence[str]) -> None:
        self.file = file
        self.names = list(names)

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        raise NotImplementedError

    def sample(self, columns: Sequence[int]) -> list[list[Any]]:
        """The first rows, as `read` will give them."""
        block = self._opening_block(columns) or [[] for _ in columns]
        return [as_list(cells[:SAMPLE_ROWS]) for cells in block]

    def _opening_block(self, columns: Sequence[int]) -> Block | None:
        """A format that cannot `read` again has its own way."""
        return next(self.read(columns), None)

    def adopt_ids(self, first: Table) -> None:
        """Before a join: take the first table's ids for rows that can be told to be the same."""

    def close(self) -> None:
        self.file.close()

    def qualified(self, column: int) -> str:
        """What follows the colon in FILE:COLUMN."""
        return f"{self.sheet}!{self.names[column]}" if self.sheet else self.names[column]

    def describe(self, column: int) -> str:
        name = self.qualified(column)
        return f"{self.file.name}:{name}" if name else self.file.name

    def find(self, name: str) -> int | None:
        """The column of this name; failing that, the one that differs in case or spacing."""
        for same in (str.strip, plain):
            found = [i for i, other in enumerate(self.names) if same(other) == same(name) != ""]
            if len(found) > 1:
                raise InputError(
                    f"{self.file.name} has {len(found)} columns called {name!r}. Rename them."
                )
            if found:
                return found[0]
        indexes = (i for i, other in enumerate(self.names) if plain(other) in PANDAS_INDEX)
        return next(indexes, None) if name == "index" else None

    def column(self, name: str) -> int:
        found = self.find(name)
        if found is None:
            raise InputError(f"{self.file.name} has no column {name!r}. {self.offer()}")
        return found

    def usual(self, role: Role) -> list[int]:
        """The columns to take for a role when the user names none; empty if that is unclear."""
        found = self.fitting(role)
        stems = {stem(self.names[i]) for i in found}
        numbered_references = role == "reference" and len(stems) == 1
        return found if len(found) == 1 or numbered_references else []

    def fitting(self, role: Role) -> list[int]:
        """The columns whose names fit a role best."""
        names = list(map(plain, self.names))
        leaves = [plain(name.rstrip(".").rpartition(".")[2]) for name in self.names]
        for some, usual in product((names, leaves), USUAL_NAMES[role]):
            if found := [i for i, name in enumerate(some) if fits(name, role, usual)]:
                return found
        rest = [i for i, name in enumerate(self.names) if leaves[i] and not is_id(name)]
        if len(rest) == 1 and leaves[rest[0]] in ANY_TEXT:
            return rest
        if len(rest) == 1 and names[rest[0]] == "0" and self._holds_sentences(rest[0]):
            return rest  # pandas gives this name to a list that it saves
        found = [i for i in rest if names[i] in LAST_RESORTS.get(role, ())]
        if "predict" in self.names:  # beside it, LLaMA-Factory calls the references labels
            return found
        return [i for i in found if not names[i].startswith("label") or self._holds_sentences(i)]

    def _holds_sentences(self, column: int) -> bool:
        [cells] = self.sample([column])
        return tell_rows_apart(cells) and any(map(is_phrase, cells))

    def offer(self) -> str:
        shown = [repr(name[:40]) for name in self.names if name.strip()]
        return f"Its columns are {', '.join(shown[:30])}{', ...' * (len(shown) > 30)}."

    def without_blank_tail(self, blocks: Iterable[Cells]) -> Iterator[Cells]:
        """Withhold blank rows until text follows: at the end they count only opposite text."""
        for cells in blocks:
            end = len(cells)
            while end and not cells[end - 1].strip():
                end -= 1
            if end:
                while self.blank_tail:
                    count = min(self.blank_tail, BATCH_ROWS)
                    self.blank_tail -= count
                    yield [""] * count
                yield cells if end == len(cells) else cells[:end]
            self.blank_tail += len(cells) - end


class ParsedTable(Table):
    """A table that is parsed whole. Its first column is `id`."""

    def __init__(self, file: File, columns: Mapping[str, list[Any]]) -> None:
        super().__init__(file, list(columns))
        self.cells = dict(columns)

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        return in_blocks([self.cells[self.names[column]] for column in columns], [self.file])


def numbered_repeats(ids: Iterable[str]) -> list[str]:
    """a, b, a becomes a, b, a#2."""
    seen: dict[str, int] = {}
    unique = []
    for one in ids:
        times = seen[one] = seen.get(one, 0) + 1
        unique.append(one if times == 1 else f"{one}#{times}")
    return unique


def in_blocks(columns: Block, files: Sequence[File]) -> Iterator[Block]:
    """Hand out columns that are already in memory, moving their files' progress along."""
    rows = len(columns[0])
    for start in range(0, rows, BATCH_ROWS):
        for file in files:
            file.fraction_read = min(1.0, (start + BATCH_ROWS) / rows)
        yield [cells[start : start + BATCH_ROWS] for cells in columns]
