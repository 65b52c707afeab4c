"""The output of fairseq-generate and fairseq-interactive, whose log lines are skipped."""

from __future__ import annotations

import re
from itertools import chain

from parbleu.errors import InputError, Notify
from parbleu.readers.cells import Role
from parbleu.readers.files import File
from parbleu.readers.table import ParsedTable, Wanted

_LINE = re.compile(r"(?:([ST])-(\d+)|([HD])-(\d+)\t[^\t]*)(?:\t(.*))?", re.DOTALL)
# D is H after detokenizing. Old versions write only H.
_LETTERS = {"source": "S", "reference": "T", "system": "DH", "candidate": ("nbest",)}


class Generated(ParsedTable):
    """It writes batches sorted by length, so the rows are put back in the order of their ids."""

    unit = "segment"
    own_ids = "line"

    def usual(self, role: Role) -> list[int]:
        return [self.names.index(one) for one in _LETTERS.get(role, ()) if one in self.names][:1]


def open_fairseq(file: File, wanted: Wanted, notify: Notify) -> Generated:
    texts: dict[str, dict[int, list[str]]] = {}
    for match in filter(None, map(_LINE.fullmatch, chain.from_iterable(file.lines()))):
        letter, number = match[1] or match[3], int(match[2] or match[4])
        found = texts.setdefault(letter, {}).setdefault(number, [])
        if found and letter in "ST":
            raise InputError(
                f"{file.name} has {letter}-{number} twice, so it holds several runs. "
                "Give each run a file."
            )
        found.append(match[5] or "")
    ids = sorted(set().union(*texts.values()))
    columns: dict[str, list[object]] = {"id": list(map(str, ids))}
    for letter, by_id in texts.items():  # of several outputs, the first is the best
        columns[letter] = [by_id[one][0] if one in by_id else None for one in ids]
    if outputs := texts.get("D", texts.get("H")):
        columns["nbest"] = list(map(outputs.get, ids))
    return Generated(file, columns)
