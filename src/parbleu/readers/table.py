"""What every format looks like from outside: named columns, read once in blocks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

from parbleu.errors import InputError
from parbleu.readers.cells import Cells, Role
from parbleu.readers.files import File

BATCH_ROWS = 2000

Block: TypeAlias = list[Cells]  # the same rows of several columns

_SYSTEM = (
    "hyp|hyps|hypothesis|hypotheses|pred|preds|prediction|predictions|predict|predicted|output"
    "|outputs|systemoutput|modeloutput|mt|translation|candidate|candidates|generation|generated"
    "|generatedtext|completion|response"
)
_USUAL_NAMES: dict[Role, str] = {
    "reference": r"(ref|reference|target|tgt|gold|groundtruth)(s|\d+)?|(ref|reference)[a-d]",
    "system": _SYSTEM,
    "candidate": _SYSTEM + "|nbest|samples|generations|translations|completions|responses",
    "source": "src|source|input|prompt",
    "label": "label|domain|group|category|genre",
    "key": "id|idx|index|key|",
}
_ANY_TEXT = ("text", "sentence", "segment", "caption")


def plain(name: str) -> str:
    """A column's name without the case, spacing and punctuation that people vary."""
    return "".join(filter(str.isalnum, name.casefold()))


def is_usual(name: str, role: Role | None = None) -> bool:
    if role:
        return re.fullmatch(_USUAL_NAMES[role], plain(name)) is not None
    return bool(plain(name)) and (
        plain(name) in _ANY_TEXT or any(is_usual(name, role) for role in _USUAL_NAMES)
    )


class Table:
    """An opened input. A format sets `names` and implements `read`."""

    unit = "row"
    typed = False  # whether a cell can be something other than a string
    own_ids: Literal["segment", "image"] | None = None  # what its `id_column` identifies
    id_column = 0
    blank_tail = 0  # blank rows withheld from the end, known once `read` has finished

    def __init__(self, file: File, names: Sequence[str]) -> None:
        self.file = file
        self.names = list(names)

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        raise NotImplementedError

    def describe(self, column: int) -> str:
        name = self.names[column]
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
        return None

    def column(self, name: str) -> int:
        found = self.find(name)
        if found is None:
            raise InputError(f"{self.file.name} has no column {name!r}. {self.offer()}")
        return found

    def usual(self, role: Role) -> list[int]:
        """The columns to take for a role when the user names none; empty if that is unclear."""
        leaves = [name.rstrip(".").rpartition(".")[2] for name in self.names]
        found = [
            i
            for i, name in enumerate(self.names)
            if is_usual(name, role) or is_usual(leaves[i], role)
        ]
        if not found:
            rest = [i for i, name in enumerate(leaves) if not is_usual(name, "key")]
            return rest if len(rest) == 1 and plain(leaves[rest[0]]) in _ANY_TEXT else []
        stems = {re.sub(r"(\d+|[a-d])$", "", plain(self.names[i])) for i in found}
        numbered_references = role == "reference" and len(stems) == 1
        return found if len(found) == 1 or numbered_references else []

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


def in_blocks(columns: Block, files: Sequence[File]) -> Iterator[Block]:
    """Hand out columns that are already in memory, moving their files' progress along."""
    rows = len(columns[0])
    for start in range(0, rows, BATCH_ROWS):
        for file in files:
            file.fraction_read = min(1.0, (start + BATCH_ROWS) / rows)
        yield [cells[start : start + BATCH_ROWS] for cells in columns]
