"""Joining tables by id: --key, or the ids that a format carries."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any

from parbleu.errors import EmptyInputError, InputError, Notify
from parbleu.readers.align import Stream
from parbleu.readers.cells import is_absent, joint_label
from parbleu.readers.inputs import Field
from parbleu.readers.specs import ReadOptions
from parbleu.readers.table import in_blocks

ById = dict[str, Any]


def join(streams: Sequence[Stream], options: ReadOptions, notify: Notify) -> list[Stream]:
    """Merge the streams that have key columns. The others follow the merged rows' order."""
    keyed = [stream for stream in streams if _keys(stream)]
    others = [stream for stream in streams if stream not in keyed]
    first = keyed[0]
    tables = [dict(zip(stream.columns, stream.load(), strict=True)) for stream in keyed]
    is_lined_up = len(keyed) == 1 and first.table.has_gaps and not options.key
    if is_lined_up and not any(None in cells for cells in tables[0].values()):
        blocks = in_blocks(list(tables[0].values()), [first.table.file])
        return [Stream(first.columns, blocks), *others]
    columns: dict[Field, ById] = {}
    for stream, loaded in zip(keyed, tables, strict=True):
        ids = _joint_ids(loaded, _keys(stream))
        columns |= {one: _by_id(one, ids, loaded[one]) for one in loaded if one.role != "key"}
    everything, ids = _choose_rows(columns, options.partial, notify)
    merged = [_cells(column, cells, ids) for column, cells in columns.items()]
    blocks = in_blocks([*merged, ids], [stream.table.file for stream in keyed])
    if others and first.table.own_ids == "image" and not options.by_position:
        raise InputError(
            f"{others[0].name} has no image ids, so it cannot be paired with {first.name}. "
            'Save it as [{"image_id": 1, "caption": "..."}, ...].'
        )
    if not first.table.own_ids:
        for stream in others:
            notify(f"{stream.name} has no ids, so it is read in the order of {first.name}.")
    if len(ids) < len(everything):
        keep = list(map(set(ids).__contains__, everything))
        others = [stream.narrowed(keep) for stream in others]
    return [Stream([*columns, _keys(first)[0]], blocks), *others]


def join_to_long(streams: Sequence[Stream], labels: Sequence[Field]) -> list[Stream]:
    """For a long table, which has the last of the labels, and whose ids therefore repeat.

    Each of its rows takes the row of another table with its id, and with the labels that both have.
    """
    [long] = [stream for stream in streams if stream.table is labels[-1].table]
    keyed = [stream for stream in streams if _keys(stream) and stream is not long]
    if not _keys(long):
        raise InputError(f"{long.name} needs ids to be joined by. Name their column with --key.")
    columns = dict(zip(long.columns, long.load(), strict=True))
    ids = _joint_ids(columns, _keys(long))
    for stream in keyed:
        names = {one: long.table.names[one.position] for one in labels if one in long.columns}
        places = {one: stream.table.find(name) for one, name in names.items()}
        shared = {
            one: Field(stream.table, at, "label") for one, at in places.items() if at is not None
        }
        wanted = [*stream.columns, *shared.values()]
        loaded = dict(zip(wanted, Stream(wanted).load(), strict=True))
        ours = _joint_ids(columns, [*shared, *_keys(long)])
        theirs = _joint_ids(loaded, [*shared.values(), *_keys(stream)])
        for column in stream.columns:
            columns[column] = _cells(column, _by_id(column, theirs, loaded[column]), ours)
    columns |= {key: ids for key in columns if key.role == "key"}
    blocks = in_blocks(list(columns.values()), [stream.table.file for stream in (long, *keyed)])
    others = [stream for stream in streams if stream not in (long, *keyed)]
    return [Stream(list(columns), blocks), *others]


def _joint_ids(columns: dict[Field, list[Any]], keys: Sequence[Field]) -> list[str]:
    parts = [clean_ids(columns[key], key) for key in keys]
    if not parts[0]:
        raise EmptyInputError(f"{keys[0].table.file.name} is empty.")
    if len(parts) == 1:
        return parts[0]
    return [str(joint_label(row)) for row in zip(*parts, strict=True)]


def _keys(stream: Stream) -> list[Field]:
    return [column for column in stream.columns if column.role == "key"]


def clean_ids(keys: list[str | None], column: Field) -> list[str]:
    ids = [(key or "").strip() for key in keys]
    if not all(ids):
        raise InputError(f"{column}, row {ids.index('') + 1}: the id is missing. Fill it in.")
    return ids


def _by_id(column: Field, ids: list[str], cells: list[Any]) -> ById:
    found = dict(zip(ids, cells, strict=True))
    if len(found) == len(ids) or column.role == "witness":
        return found
    found = {}
    for key, cell in zip(ids, cells, strict=True):
        if column.role == "reference":
            found.setdefault(key, []).extend(cell if type(cell) is list else [cell])
        elif key in found and (column.role == "system" or found[key] != cell):
            raise InputError(
                f"{column}: the id {key!r} is repeated, which only references may be. "
                "If it takes several columns to tell rows apart, name them all: --key A,B"
            )
        else:
            found[key] = cell
    return found


def _choose_rows(
    columns: dict[Field, ById], partial: bool, notify: Notify
) -> tuple[list[str], list[str]]:
    """The ids that the references list, and those among them to score."""
    references = [cells for column, cells in columns.items() if column.role == "reference"]
    systems = {column: cells for column, cells in columns.items() if column.role == "system"}
    first = next(iter(columns))
    known = dict.fromkeys(chain.from_iterable(references or [columns[first]]))
    ids = list(known)
    if first.use == "scores":  # with no text, a segment is any that has a score
        ids = list(dict.fromkeys(chain.from_iterable(columns.values())))
    if not references:
        return ids, ids
    strays = [(column, key) for column in systems for key in systems[column] if key not in known]
    if first.table.has_gaps:
        ids, strays = _without_gaps(first, references, ids, strays, notify)
    if partial:
        return list(known), _in_all(first, systems, ids, len({key for _, key in strays}), notify)
    if strays:
        raise _stray(first, strays, is_extra=all(key in systems[strays[0][0]] for key in ids))
    if first.table.own_ids == "image" and systems:
        # As in COCO's own scorer, since results cover one split of the annotated images.
        ids = [key for key in ids if any(key in cells for cells in systems.values())]
        if len(ids) < len(known):
            notify(f"Scoring the {len(ids):,} of {len(known):,} images that have a result.")
    return list(known), ids


def _without_gaps(
    first: Field,
    references: list[ById],
    known: list[str],
    strays: list[tuple[Field, str]],
    notify: Notify,
) -> tuple[list[str], list[tuple[Field, str]]]:
    """The ids that have a reference, and the outputs that still should have one."""
    ids = known
    if not any(len(cells) == len(ids) and all(cells.values()) for cells in references):
        ids = [key for key in ids if not all(is_absent(one.get(key)) for one in references)]
    left_out = set(known).difference(ids)
    if strays and first.table.own_ids == "segment":  # whole documents, as of a test suite
        documents = set(map(_document, ids))
        left_out |= {key for _, key in strays if _document(key) not in documents}
    if left_out:
        notify(
            f"Left out {len(left_out):,} of {len(left_out) + len(ids):,} {first.table.unit}s, "
            f"which have no reference in {first.table.file.name}, such as {min(left_out)[:60]!r}."
        )
    return ids, [stray for stray in strays if stray[1] not in left_out]


def _document(segment_id: str) -> str:
    return segment_id.rpartition(":")[0]


def _in_all(
    first: Field, systems: dict[Field, ById], ids: list[str], strays: int, notify: Notify
) -> list[str]:
    kept = ids
    for column, cells in systems.items():
        if not (kept := [key for key in kept if cells.get(key) is not None]):
            raise InputError(
                f"{column} has none of the ids that {first.table.file.name} and the other inputs "
                f"share, such as {ids[0]!r}. Check that the files belong to the same test set."
            )
    if len(kept) < len(ids) or strays:
        more = f" Left out {strays:,} outputs that have no reference." if strays else ""
        notify(
            f"Scoring the {len(kept):,} of {len(ids):,} ids in {first.table.file.name} "
            f"that every system has.{more}"
        )
    return kept


def _stray(first: Field, strays: list[tuple[Field, str]], *, is_extra: bool) -> InputError:
    column, key = strays[0]
    cure = "If only their ids differ, and the rows are in the same order, use --by-position."
    if is_extra:
        cure = "To score only the outputs that have one, add --partial."
    return InputError(
        f"{column}: the id {key!r} has no reference in {first.table.file.name}"
        f"{_and_more(len(strays))}. Check that the files belong to the same test set. {cure}"
    )


def _cells(column: Field, cells: ById, ids: list[str]) -> list[Any]:
    missing = [key for key in ids if key not in cells] if column.role != "reference" else []
    if column.use == "scores" and len(missing) == len(ids):
        raise InputError(
            f"{column} has none of the segments' ids, such as {ids[0]!r}. "
            "Check that the files belong to the same test set."
        )
    if missing and column.use != "scores":
        cure = "Add it."
        if column.role == "system":
            cure = "To score only the ids that it has, add --partial."
        raise InputError(
            f"{column}: the id {missing[0]!r} is missing{_and_more(len(missing))}. {cure}"
        )
    return list(map(cells.get, ids))


def _and_more(count: int) -> str:
    return f" (and {count - 1:,} more)" if count > 1 else ""
