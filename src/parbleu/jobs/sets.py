"""Any request as a source for each test set: from patterns of paths, or from a long table."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from parbleu.analysis.sets import HeldNotices, SetSource, over_sets
from parbleu.errors import InputError, Notify
from parbleu.jobs.layout import Layout, chosen, layout_of
from parbleu.jobs.request import Files, Listener, Request, open_source
from parbleu.readers.cells import joint_label
from parbleu.readers.scores import named_scores
from parbleu.readers.specs import Output, split_spec
from parbleu.readers.stacked import Share, check_order, lined_up, unstacked
from parbleu.segments.checks import Names
from parbleu.segments.chunks import Chunk, Source, whole

Shares = dict[Output, Share]


class OpenSets(NamedTuple):
    sources: list[SetSource]
    order: list[str]  # of the outputs, as far as they are known before reading


def open_sets(request: Request, listener: Listener) -> OpenSets:
    """Where a set's rows have labels too, each label opens with the set's name."""
    files = request.files
    if files.run and not files.system:
        raise InputError("--run names a column of a long table, and goes with --system COLUMN.")
    plain = Layout({None: [files]}, [], False)
    sets, outputs, has_copies = layout_of(files, listener.notify) if files.has_patterns else plain
    if files.system and (has_copies or len(outputs) > 1):
        raise InputError("With --system, one table holds all the outputs. Leave {system} out.")
    if files.system or has_copies:
        shares = _read(sets, request, listener)
        outputs = [] if files.system else outputs
        return _held(shares, files, outputs)
    if files.sets and None in sets:
        chosen(files.sets, [])
    sources = [
        SetSource(name, partial(_opened, name, one, _progress(listener, name, sets)), _size(one))
        for name, [one] in sets.items()
    ]
    return OpenSets(sources, [output.name for output in outputs])


def _progress(listener: Listener, name: str | None, sets: Mapping[Any, Any]) -> Any:
    text = f"{name}, one of {len(sets):,} sets"
    return listener.progress if name is None else lambda *_: listener.progress(text, None)


def _opened(name: str | None, files: Files, progress: Any, notify: Notify) -> Source:
    return _labelled(open_source(files, Listener(notify, progress)), name)


def _labelled(source: Source, name: str | None) -> Source:
    within = cache(partial(_within, name))

    def chunks() -> Iterator[Chunk]:
        for chunk in source.chunks():
            yield chunk._replace(labels=chunk.labels and list(map(within, chunk.labels)))

    return source if name is None else source._replace(chunks=chunks)


def _within(name: str | None, label: str | None) -> str | None:
    if name is None or label is None:
        return name or label
    return joint_label([name, *getattr(label, "parts", [label])])


def _size(files: Files) -> int:
    paths = [split_spec(spec)[0] for spec in files.systems or files.references]
    return sum(os.path.getsize(path) for path in paths if os.path.exists(path))


def _read(
    sets: Mapping[str | None, list[Files]], request: Request, listener: Listener
) -> dict[str | None, Shares]:
    """Read each table whole, and divide its rows among its sets and outputs."""
    # Without --key, it is `lined_up` that leaves out the rows that some systems lack.
    by_id = request.files.partial and bool(request.files.key)
    tables = [(name, one._replace(partial=by_id)) for name, some in sets.items() for one in some]
    sources = [
        SetSource(name, partial(_opened, None, one, _progress(listener, name, sets)), _size(one))
        for name, one in tables
    ]
    read = over_sets(_whole, sources, request.threads_to_use, listener.notify)
    found: dict[str | None, Shares] = {}
    for (name, files), (source, table) in zip(tables, read, strict=True):
        specs = [*files.systems, *files.references, *named_scores(files.scores).values()]
        path = split_spec(specs[0])[0]
        has_ids = source.names.row == "id"
        if len(source.names.systems) > 1:
            raise InputError(
                f"{path} should give one column of outputs here, but gives "
                f"{', '.join(source.names.systems[:3])}. Name one, as FILE:COLUMN."
            )
        if files.system:
            for label, shares in unstacked(table, path, has_ids, bool(files.run)).items():
                found[_within(name, label)] = shares
        else:
            share = Share(table, range(len(table.ids or ())), path, has_ids)
            found.setdefault(name, {})[files.outputs[0]] = share
    wanted = request.files.sets if request.files.system and not request.files.has_patterns else ()
    return {name: found[name] for name in chosen(wanted, found)} if wanted else found


def _whole(_: Any, source: Source, __: HeldNotices) -> tuple[Source, Chunk]:
    return source, whole(list(source.chunks()))


def _held(sets: Mapping[str | None, Shares], files: Files, outputs: Sequence[Output]) -> OpenSets:
    def opened(name: str | None, notify: Notify) -> Source:
        shares = {output.name: share for output, share in sets[name].items()}
        if files.system and not files.by_position:
            check_order(list(shares.values()), notify)
        chunk = lined_up(shares, partial=files.partial, notify=notify)
        row = "id" if all(share.has_ids for share in shares.values()) else "segment"
        runs = {output.name: output.system for output in sets[name] if output.run is not None}
        source = Source(Names(list(shares), (), row), lambda: iter([chunk]), True, True, runs=runs)
        return _labelled(source, name)

    sizes = {name: sum(len(it.rows) for it in shares.values()) for name, shares in sets.items()}
    sources = [SetSource(name, partial(opened, name), size) for name, size in sizes.items()]
    return OpenSets(sources, [output.name for output in outputs])
