"""Several candidates for each source: Moses n-best lists, plain files and tables."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, groupby, islice, repeat
from operator import itemgetter
from typing import Any

from parbleu.errors import InputError, Notify
from parbleu.readers.align import Stream
from parbleu.readers.cells import as_list
from parbleu.readers.formats.text import Text
from parbleu.readers.inputs import Field, Inputs
from parbleu.readers.join import clean_ids

Groups = Iterator[tuple[str, list[str]]]


def read_nbest(
    spec: str,
    *,
    key: str | None = None,
    size: int | None = None,
    encodings: Sequence[str] = (),
    notify: Notify,
) -> Groups:
    """Each source's id and candidates. Where the file has no ids, sources count from 1."""
    if size is not None and (size < 1 or key is not None):
        raise InputError("Give either a key column or a number of candidates, at least 1.")
    with Inputs([spec], key, encodings, notify) as inputs:
        column = inputs.columns(spec, "candidate")[0]
        table = column.table
        if key is not None:
            groups = _by_key(column, Field(table, table.column(key), "key"))
        elif size is not None:
            groups = _by_size(column, size)
        else:
            groups = _moses(column) if isinstance(table, Text) else _by_row(column)
        first = next(groups, None)
        if first is None:
            raise InputError(f"{table.file.name} is empty.")
        yield first
        yield from groups
        table.file.close()


def _cells(column: Field) -> Iterator[Any]:
    stream = Stream([column])
    while rows := stream.ready():
        yield from as_list(stream.take(rows)[0])


def _moses(column: Field) -> Groups:
    def entries() -> Iterator[tuple[str, str, int]]:
        for number, line in enumerate(_cells(column), 1):
            source, bars, rest = line.partition("|||")
            if bars and len(source.split()) == 1:
                yield source.strip(), rest.partition("|||")[0].strip(), number
            elif line.strip():
                raise InputError(
                    f"{column}, line {number}: expected 'id ||| text', as in a Moses n-best list. "
                    "For a plain file, give the number of candidates for each source."
                )

    seen = set()
    for source, group in groupby(entries(), itemgetter(0)):
        _, texts, lines = zip(*group, strict=True)
        if source in seen:
            raise InputError(
                f"{column}, line {lines[0]}: the id {source} comes back after other ids. "
                "Keep each source's candidates together."
            )
        seen.add(source)
        yield source, list(texts)


def _by_size(column: Field, size: int) -> Groups:
    cells = _cells(column)
    for number in count(1):
        group = list(islice(cells, size))
        if not group and column.table.blank_tail < size:
            return
        if size - len(group) > column.table.blank_tail:
            raise InputError(
                f"{column} has {(number - 1) * size + len(group):,} {column.table.unit}s, which "
                f"is not a multiple of {size}. Each source needs {size}, even if some are empty."
            )
        column.table.blank_tail -= size - len(group)
        if list in map(type, group):
            raise InputError(f"{column} holds lists of candidates, so give no number for them.")
        yield str(number), _texts(column, number, islice(chain(group, repeat("")), size))


def _by_row(column: Field) -> Groups:
    for number, cell in enumerate(_cells(column), 1):
        candidates = _listed(cell)
        if candidates is None:
            raise InputError(
                f'{column}, row {number}: expected a JSON list of candidates, like ["a", "b"]. '
                "If each candidate has a row, name the column of ids with --key."
            )
        yield str(number), _texts(column, number, candidates)


def _by_key(column: Field, key: Field) -> Groups:
    cells, keys = Stream([column, key]).load()
    lists = list(map(_listed, cells))
    if None in lists:  # a text that merely looks like a list stays text
        lists = [cell if type(cell) is list else [cell] for cell in cells]
    groups: dict[str, list[Any]] = {}
    for source, candidates in zip(clean_ids(keys, key), lists, strict=True):
        groups.setdefault(source, []).extend(candidates or ())
    for source, candidates in groups.items():
        yield source, _texts(column, source, candidates)


def _listed(cell: Any) -> list[Any] | None:
    """The cell's list, if it is one or spells one in JSON."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError):
            return None
    return cell if isinstance(cell, list) else None


def _texts(column: Field, source: int | str, candidates: Iterable[Any]) -> list[str]:
    texts = list(candidates)
    if set(map(type, texts)) != {str}:
        raise InputError(
            f"{column}, source {source}: a candidate is null, missing or not text. "
            'Write "" where the system gave no text.'
        )
    return texts
