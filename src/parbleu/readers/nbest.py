"""Several candidates for each source: Moses n-best lists, plain files and tables."""

from __future__ import annotations

import json
import re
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
from parbleu.readers.specs import ReadOptions, one_match

Groups = Iterator[tuple[str, list[str]]]


def read_nbest(
    spec: str,
    *,
    key: str | None = None,
    size: int | None = None,
    encodings: Sequence[str] = (),
    without_gaps: bool = False,
    notify: Notify,
) -> Groups:
    """Each source's id and candidates. Where the file has no ids, sources count from 1.

    `without_gaps` is for a caller that drops the ids, and so needs a decoder's to be consecutive.
    """
    if size is not None and (size < 1 or key is not None):
        raise InputError("Give either a key column or a number of candidates, at least 1.")
    spec = one_match(spec)
    with Inputs([(spec, "candidate")], ReadOptions(key, encodings), notify) as inputs:
        column = inputs.columns(spec, "candidate")[0]
        table = column.table
        is_moses = isinstance(table, Text) and key is None and (size is None or _is_moses(table))
        is_fairseq = table.own_ids == "line"
        if is_moses:
            groups = _moses(column)
        elif is_fairseq:
            groups = _by_key(column, Field(table, table.id_column, "key"))
        elif key is not None:
            groups = _by_key(column, Field(table, table.column(key), "key"))
        else:
            groups = _by_row(column) if size is None else _by_size(column, size)
        if is_moses or is_fairseq:
            groups = _consecutive(column, groups, notify) if without_gaps else groups
            if size is not None:
                notify(f"{table.file.name} has an id on each line, so -n is not needed.")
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


def _is_moses(table: Text) -> bool:
    opening = table.file.first_block()[:200].decode(table.file.encoding or "utf-8", "replace")
    return re.match(r"\ufeff?\s*\S+ *\|\|\|", opening) is not None


def _consecutive(column: Field, groups: Groups, notify: Notify) -> Groups:
    last = None
    for source, texts in groups:
        number = int(source) if source.isdecimal() and len(source) < 20 else None
        if number and last is None:
            notify(f"{column}: the first id is {number}, so the first line of output is for that.")
        elif last is not None and number is not None and number != last + 1:
            raise InputError(
                f"{column}: the id {number} follows {last}, so the lines of output would not match "
                "their sources. Give each a candidate, in order, or keep the ids with -f csv."
            )
        last = number
        yield source, texts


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
    """The cell as a list, if it is one or is the JSON text of one."""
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
