"""Tables whose cells hold objects and lists, with columns named like a.b and a.0.b."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from parbleu.readers.files import File
from parbleu.readers.table import Table

Path = tuple[str, ...]


class Nested(Table):
    typed = True

    def __init__(self, file: File, paths: Sequence[Path]) -> None:
        self.paths = list(paths)
        super().__init__(file, [".".join(path) for path in paths])

    def find(self, name: str) -> int | None:
        found, path = super().find(name), tuple(name.split("."))
        return self.added(path) if found is None and self.leads_somewhere(path) else found

    def added(self, path: Path) -> int:
        self.paths.append(path)
        self.names.append(".".join(path))
        return len(self.paths) - 1

    def leads_somewhere(self, path: Path) -> bool:
        """Whether the first rows have a value there, as at choices.0.text."""
        raise NotImplementedError


def dig(value: Any, path: Sequence[str]) -> Any:
    """Follow field names. In a list, a number picks an item and a name visits every item."""
    for name in path:
        if isinstance(value, dict):
            value = value.get(name)
        elif not isinstance(value, list):
            return None
        elif name.removeprefix("-").isdecimal():
            value = value[int(name)] if -len(value) <= int(name) < len(value) else None
        else:
            value = [item.get(name) for item in value if isinstance(item, dict)] or None
    return value
