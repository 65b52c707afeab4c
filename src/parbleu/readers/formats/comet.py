"""What comet-score prints, or writes with --to_json: a column of scores for each system's file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from parbleu.errors import InputError
from parbleu.readers.files import File
from parbleu.readers.formats.text import Text
from parbleu.readers.table import Block, in_blocks

_LINE = r"(?m)^(.+)\tSegment (\d+)\tscore: (\S+)\r?$"
_JSON = r'\s*\{\s*"[^"]+":\s*\[\s*\{[^{}]*"mt":'


class CometScores(Text):
    """Like a text file, it has no ids. A column's name is the path that comet-score was given."""

    unit = "score"

    def __init__(self, file: File, columns: dict[str, list[str]]) -> None:
        super().__init__(file)
        if len(set(map(len, columns.values()))) > 1:
            raise _damaged(file)
        self.names, self._columns = list(columns), list(columns.values())

    def describe(self, column: int) -> str:
        return super().describe(column) if len(self.names) > 1 else self.file.name

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        return in_blocks([self._columns[column] for column in columns], [self.file])


def open_comet(file: File) -> CometScores | None:
    """None if something else wrote it."""
    opening = file.first_block().decode(file.encoding or "utf-8", "replace").lstrip("\ufeff")
    if "\tSegment 0\t" in opening and re.search(_LINE, opening):
        return CometScores(file, _printed(file))
    if '"COMET":' in opening and re.match(_JSON, opening):
        try:
            systems = json.loads(file.text()).items()
            return CometScores(file, {key: [str(it["COMET"]) for it in of] for key, of in systems})
        except (json.JSONDecodeError, KeyError, TypeError, RecursionError):
            raise _damaged(file) from None
    return None


def _printed(file: File) -> dict[str, list[str]]:
    """The other lines are the log, and each system's mean."""
    columns: dict[str, list[str]] = {}
    for path, number, score in re.findall(_LINE, file.text()):
        scores = columns.setdefault(path, [])
        if number != str(len(scores)):
            raise _damaged(file)
        scores.append(score)
    return columns


def _damaged(file: File) -> InputError:
    return InputError(f"{file.name} is not one whole output of comet-score. Write it again.")
