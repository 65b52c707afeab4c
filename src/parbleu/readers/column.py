"""One input of the command, as a list."""

from __future__ import annotations

import os
from typing import Any

from parbleu.errors import InputError, warn
from parbleu.readers.cells import Role, as_list
from parbleu.readers.corpus import Corpus
from parbleu.readers.inputs import Field, Inputs
from parbleu.readers.specs import ReadOptions, one_match

_KEYWORDS = {
    "-e ": "encoding=",
    "-nr ": "num_refs=",
    "--key": "key=",
    "--partial": "partial=True",
    "--line-ids": "line_ids=True",
    "--by-position": "by_position=True",
}


def read(
    spec: str | os.PathLike[str],
    *,
    references: str | os.PathLike[str] | None = None,
    outputs: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
    num_refs: int | None = None,
    key: str | None = None,
    partial: bool = False,
    line_ids: bool = False,
    by_position: bool = False,
) -> list[Any]:
    """The segments of a file, or of `FILE:COLUMN`. A row with several references is a list.

    With `references`, it is a system's output, paired with them as the command would. With
    `outputs`, it is the references of those same rows. The other settings are the command's flags.
    """
    if references and outputs:
        raise InputError("Give references= to read outputs, or outputs= to read references.")
    roles: tuple[Role, Role] = "reference", "system"
    specs = [one_match(os.fspath(one)) for one in (references, spec, outputs) if one is not None]
    options = ReadOptions(
        key, [encoding] if encoding else [], num_refs, partial, by_position, line_ids
    )
    notices: list[str] = []
    try:
        if num_refs is not None and num_refs < 1:
            raise InputError(f"num_refs must be 1 or more, not {num_refs}.")
        with Inputs(zip(specs, roles, strict=False), options, notices.append) as inputs:
            beside = inputs.columns(specs[0], "reference") if len(specs) > 1 else []
            columns = inputs.columns(specs[-1], "system") if beside else _columns(inputs, specs[0])
            if len(columns) > 1 and columns[0].role == "system":
                raise _unclear(columns[0])
            corpus = Corpus([*beside, *columns], options, notices.append)
        columns = beside if outputs else columns
        runs = [[as_list(cells[column]) for column in columns] for cells in corpus.aligned()]
    except InputError as error:
        known = [
            f"{flag.strip()} is {word}" for flag, word in _KEYWORDS.items() if flag in str(error)
        ]
        raise InputError(f"{error} (Here {', '.join(known)}.)" if known else str(error)) from None
    for notice in dict.fromkeys(notices):
        warn(notice)
    return _rows([[cell for run in runs for cell in run[n]] for n in range(len(columns))])


def _columns(inputs: Inputs, spec: str) -> list[Field]:
    """Read as references, since those may be lists or missing, whichever side they are."""
    if inputs.names_a_column(spec):
        return inputs.columns(spec, "reference")
    table = inputs.table(spec)
    references, outputs = table.usual("reference"), table.usual("system")
    is_one_side = not (references and outputs) or references == outputs or table.own_ids == "unit"
    if not is_one_side or not (references or len(outputs) == 1):
        raise _unclear(Field(table, 0, "reference"))
    return [Field(table, position, "reference") for position in references or outputs]


def _unclear(column: Field) -> InputError:
    table = column.table
    return InputError(
        f"{table.file.name}: which column? Name it as {table.file.path}:COLUMN. {table.offer()}"
    )


def _rows(columns: list[list[Any]]) -> list[Any]:
    if len(columns) == 1 and list not in map(type, columns[0]):
        return columns[0]
    rows = [
        [
            text
            for cell in row
            for text in (cell if type(cell) is list else [cell])
            if text is not None
        ]
        for row in zip(*columns, strict=True)
    ]
    return rows if any(len(row) > 1 for row in rows) else [row[0] if row else None for row in rows]
