"""Outputs that each come with their own copy of the references, as in a long table, lined up."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from parbleu.errors import InputError, Notify
from parbleu.readers.cells import joint_label
from parbleu.readers.specs import Output
from parbleu.segments.chunks import Chunk
from parbleu.segments.columns import cells, take


class Share(NamedTuple):
    """One output's rows of a table that is held in memory."""

    table: Chunk
    rows: Sequence[int]
    name: str  # for errors
    has_ids: bool


def unstacked(
    table: Chunk, file: str, has_ids: bool, has_runs: bool
) -> dict[str | None, dict[Output, Share]]:
    """A long table's rows, by set and output. A row's label is its set, system and run."""
    members: dict[Any, list[int]] = {}
    for row, label in enumerate(table.labels or ()):
        members.setdefault(label, []).append(row)
    sets: dict[str | None, dict[Output, Share]] = {}
    for label, rows in members.items():
        parts = list(getattr(label, "parts", [label]))
        run = parts.pop() if has_runs else None
        output = Output(parts.pop(), run)
        name = joint_label(parts) if len(parts) > 1 else parts[0] if parts else None
        share = Share(table._replace(labels=None), rows, f"{output.name} in {file}", has_ids)
        sets.setdefault(name, {})[output] = share
    return {name: sets[name] for name in _nested(list(sets))}


def _nested(names: list[Any]) -> list[Any]:
    """In order of first appearance, but with en-de / news beside en-de / chat."""
    parts = {name: getattr(name, "parts", [name]) for name in names}
    places = [list(dict.fromkeys(column)) for column in zip(*parts.values(), strict=True)]
    ranks = [{part: rank for rank, part in enumerate(column)} for column in places]
    return sorted(names, key=lambda name: list(map(dict.get, ranks, parts[name])))


def check_order(shares: Sequence[Share], notify: Notify) -> None:
    """Rows of a long table that have no ids and no text can be paired only by their order."""
    first, count = shares[0], len(shares)
    if count < 2 or first.has_ids or first.table.references or first.table.sources:
        return
    rows = sorted((row, owner) for owner, share in enumerate(shares) for row in share.rows)
    owners = [owner for _, owner in rows]
    cure = "Name the column of the segments' ids with --key"
    if len(list(groupby(owners))) > count and owners[count:] != owners[:-count]:
        raise InputError(
            f"The rows of {first.name} are mixed with the other systems' in no regular order, and "
            f"nothing says which are of one segment. {cure}, or add --by-position if every system "
            "has its segments in the same order."
        )
    notify(f"The systems' rows are paired in their order. {cure} if that differs between systems.")


def lined_up(shares: Mapping[str, Share], *, partial: bool, notify: Notify) -> Chunk:
    """Rows pair by their ids or, without those, by their references and documents."""
    first, *others = shares.values()
    has_text = bool(first.table.systems)
    by_id = all(share.has_ids for share in shares.values())
    places = {name: _places(share, by_id) for name, share in shares.items()}
    keys = _in_all(shares, places, partial, notify) if has_text or not by_id else _in_any(places)
    rows: dict[str, list[Any]] = {
        name: list(map(found.get, keys)) for name, found in places.items()
    }

    def shared(field: str) -> list[Any] | None:
        """A column that the outputs share. Each cell is from the first output that has its row."""
        columns = [(getattr(shares[name].table, field), places[name]) for name in shares]
        if any(column is None for column, _ in columns):
            return None
        return [next(it[found[key]] for it, found in columns if key in found) for key in keys]

    own = next(iter(rows.values()))
    if by_id and has_text:
        for share, theirs in zip(others, list(rows.values())[1:], strict=True):
            _expect_same_references(first._replace(rows=own), share._replace(rows=theirs), keys)
    return Chunk(
        0,
        [take(share.table.systems[0], rows[name]) for name, share in shares.items() if has_text],
        [take(column, own) for column in first.table.references],
        shared("labels"),
        shared("sources"),
        keys if by_id else range(1, len(keys) + 1),
        documents=shared("documents"),
        scores=_scores(shares, rows) or None,
    )


def _places(share: Share, by_id: bool) -> dict[Any, int]:
    """Each row, by what tells it from the others. Equal texts pair in their order."""
    table, rows = share.table, share.rows
    if by_id:
        ids = [(table.ids or ())[row] for row in rows]
        if len(set(ids)) < len(ids):
            raise InputError(
                f"{share.name} has the id {Counter(ids).most_common(1)[0][0]!r} more than once. If "
                "its rows are of several sets or runs, name that column with --by or --run."
            )
        return dict(zip(ids, rows, strict=True))
    besides = (None if table.references else table.sources, table.documents, table.labels)
    columns = [[one[row] for row in rows] for one in besides if one is not None]
    seen: Counter[Any] = Counter()
    places = {}
    for row, key in zip(rows, zip(_references(share), *columns, strict=True), strict=True):
        seen[key] += 1
        places[key, seen[key]] = row
    return places


def _references(share: Share) -> Iterator[tuple[Any, ...]]:
    columns = [cells(take(column, share.rows)) for column in share.table.references]
    for row in zip(*columns, strict=True) if columns else [()] * len(share.rows):
        yield tuple([tuple(cell) if type(cell) is list else cell for cell in row])


def _in_any(places: Mapping[str, dict[Any, int]]) -> list[Any]:
    return list(dict.fromkeys(key for found in places.values() for key in found))


def _in_all(
    shares: Mapping[str, Share], places: Mapping[str, dict[Any, int]], partial: bool, notify: Notify
) -> list[Any]:
    known = _in_any(places)
    keys = [key for key in known if all(key in found for found in places.values())]
    if len(keys) == len(known):
        return keys
    key = next(key for key in known if not all(key in found for found in places.values()))
    having, lacking = (
        shares[next(name for name in places if (key in places[name]) == has)]
        for has in (True, False)
    )
    if not (having.table.references or having.has_ids):
        raise InputError(
            f"{having.name} has {len(having.rows):,} rows, and {lacking.name} has "
            f"{len(lacking.rows):,} that do not pair with them. Name the column of the segments' "
            "ids with --key."
        )
    if partial and keys:
        notify(f"Scoring the {len(keys):,} of {len(known):,} segments that every system has.")
        return keys
    what = f"the id {key!r}" if type(key) is str else f"the reference {str(key[0][0][0])[:60]!r}"
    raise InputError(
        f"{having.name} has a row with {what}, and {lacking.name} lacks it. Systems compare only "
        "on the same segments: name the column of the sets with --by, or score the "
        f"{len(keys):,} that they all have with --partial."
    )


def _expect_same_references(first: Share, other: Share, ids: Sequence[str]) -> None:
    for key, ours, theirs in zip(ids, _references(first), _references(other), strict=True):
        if ours != theirs:
            raise InputError(
                f"{first.name} and {other.name} have different references for the id {key!r}. "
                "Check that they belong to the same test set."
            )


def _scores(
    shares: Mapping[str, Share], rows: Mapping[str, Sequence[int | None]]
) -> dict[str, dict[str, list[float]]]:
    scores: dict[str, dict[str, list[float]]] = {}
    for name, share in shares.items():
        for metric, given in (share.table.scores or {}).items():
            [values] = given.values()
            taken = [math.nan if row is None else values[row] for row in rows[name]]
            scores.setdefault(metric, {})[name] = taken
    return scores
