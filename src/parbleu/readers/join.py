"""Joining tables by id: --key, or the ids that XML and COCO files carry."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any

from parbleu.errors import InputError, Notify
from parbleu.readers.align import Stream
from parbleu.readers.cells import is_absent
from parbleu.readers.inputs import Field
from parbleu.readers.table import in_blocks

ById = dict[str, Any]


def join(streams: Sequence[Stream], notify: Notify) -> list[Stream]:
    """Merge the streams that end in a key column. The others follow the merged rows' order."""
    keyed = [stream for stream in streams if stream.columns[-1].role == "key"]
    others = [stream for stream in streams if stream not in keyed]
    tables = [stream.load() for stream in keyed]
    is_one_xml_file = len(keyed) == 1 and keyed[0].table.own_ids == "segment"
    if is_one_xml_file and not any(None in cells for cells in tables[0]):  # so it is lined up
        return [Stream(keyed[0].columns, in_blocks(tables[0], [keyed[0].table.file])), *others]
    columns: dict[Field, ById] = {}
    for stream, (*loaded, keys) in zip(keyed, tables, strict=True):
        ids = clean_ids(keys, stream.columns[-1])
        for column, cells in zip(stream.columns, loaded, strict=False):
            columns[column] = _by_id(column, ids, cells)
    everything, ids = _choose_rows(columns, notify)
    merged = [_cells(column, cells, ids) for column, cells in columns.items()]
    blocks = in_blocks([*merged, ids], [stream.table.file for stream in keyed])
    if others and keyed[0].table.own_ids == "image":
        raise InputError(
            f"{others[0].name} has no image ids, so it cannot be paired with {keyed[0].name}. "
            'Save it as [{"image_id": 1, "caption": "..."}, ...].'
        )
    if others and not keyed[0].table.own_ids:
        for stream in others:
            notify(f"{stream.name} has no ids, so it is read in the order of {keyed[0].name}.")
    if len(ids) < len(everything):
        keep = list(map(set(ids).__contains__, everything))
        others = [stream.narrowed(keep) for stream in others]
    return [Stream([*columns, keyed[0].columns[-1]], blocks), *others]


def clean_ids(keys: list[str | None], column: Field) -> list[str]:
    ids = [(key or "").strip() for key in keys]
    if not all(ids):
        raise InputError(f"{column}, row {ids.index('') + 1}: the id is missing. Fill it in.")
    return ids


def _by_id(column: Field, ids: list[str], cells: list[Any]) -> ById:
    found = dict(zip(ids, cells, strict=True))
    if len(found) == len(ids):
        return found
    found = {}
    for key, cell in zip(ids, cells, strict=True):
        if column.role == "reference":
            found.setdefault(key, []).extend(cell if type(cell) is list else [cell])
        elif key in found and (column.role == "system" or found[key] != cell):
            raise InputError(
                f"{column}: the id {key!r} is repeated. Only references may have several "
                "values for an id."
            )
        else:
            found[key] = cell
    return found


def _choose_rows(columns: dict[Field, ById], notify: Notify) -> tuple[list[str], list[str]]:
    """The ids that the references list, and those among them to score."""
    references = [cells for column, cells in columns.items() if column.role == "reference"]
    systems = {column: cells for column, cells in columns.items() if column.role == "system"}
    first = next(iter(columns))
    known = dict.fromkeys(chain.from_iterable(references or [columns[first]]))
    ids = list(known)
    if not references:
        return ids, ids
    strays = [(column, key) for column in systems for key in systems[column] if key not in known]
    if first.table.own_ids == "segment":
        if not any(len(cells) == len(ids) and all(cells.values()) for cells in references):
            ids = [key for key in ids if not all(is_absent(one.get(key)) for one in references)]
        documents = set(map(_document, ids)) if strays else set()
        left_out = {key for _, key in strays}.union(known).difference(ids)
        strays = [(column, key) for column, key in strays if _document(key) in documents]
        if left_out:
            notify(
                f"Left out {len(left_out):,} of {len(left_out) + len(ids):,} segments, which have "
                f"no reference in {first.table.file.name}, such as {min(left_out)}."
            )
    if strays:
        column, key = strays[0]
        raise InputError(
            f"{column}: the id {key!r} has no reference in {first.table.file.name}"
            f"{_and_more(len(strays))}. Check that the files belong to the same test set."
        )
    if first.table.own_ids == "image" and systems:
        # Results usually cover one split of the annotated images.
        ids = [key for key in ids if any(key in cells for cells in systems.values())]
        if len(ids) < len(known):
            notify(f"Scoring the {len(ids):,} of {len(known):,} images that have a result.")
    return list(known), ids


def _document(segment_id: str) -> str:
    return segment_id.rpartition(":")[0]


def _cells(column: Field, cells: ById, ids: list[str]) -> list[Any]:
    if column.role != "reference" and (missing := [key for key in ids if key not in cells]):
        raise InputError(
            f"{column}: the id {missing[0]!r} is missing{_and_more(len(missing))}. "
            "Add it, with empty text if there is none."
        )
    return list(map(cells.get, ids))


def _and_more(count: int) -> str:
    return f" (and {count - 1:,} more)" if count > 1 else ""
