"""`score -sl`: a row for each segment, written as it is read back."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

from parbleu.cli.output import json_list
from parbleu.errors import InputError
from parbleu.jobs.request import Listener, Request
from parbleu.jobs.score import RowText, SegmentScores, SegmentText, score_segments
from parbleu.report.tables import Tabular, render


def segment_lines(request: Request, arguments: Namespace, listener: Listener) -> Iterable[str]:
    if request.files.scores:
        raise InputError("-sl gives the scores of BLEU and its kin. Leave out --scores.")
    as_results = arguments.format == "json" and not arguments.score_only
    how = {"as_results": as_results, "with_text": bool(arguments.with_text)}
    if request.files.is_one_source and request.level == "segment":
        sets = [score_segments(request, listener, **how)]
    else:
        from parbleu.jobs.segments import segments_by_set

        sets = segments_by_set(request, listener, **how)
    if as_results:
        return json_list(chain.from_iterable(map(_objects, sets)))
    table = _table(sets)
    if not arguments.score_only:
        return render(table, arguments.format, arguments.width)
    leading, decimals = 1 + sets[0].is_grouped, f"%.{arguments.width}f"
    if len(sets) > 1:
        rows = (["" if it is None else decimals % it for it in row[leading:]] for row in table.rows)
        return map("\t".join, rows)
    template = "\t".join([decimals] * len(sets[0].columns))
    return (template % row[leading:] for row in table.rows)


def _table(sets: Sequence[SegmentScores]) -> Tabular:
    """A system that lacks a set has blanks there."""
    systems = list(dict.fromkeys(system for scores in sets for system in _systems(scores)))
    names = [name for system, name in sets[0].columns if system == systems[0]]
    header = ["id", *["group"] * sets[0].is_grouped]
    header += [name if len(systems) == 1 else f"{one} {name}" for one in systems for name in names]
    texts = [scores.text for scores in sets if scores.text]
    most = max((text.most_references for text in texts), default=0)
    if texts:
        header += ["source"] * texts[0].has_sources
        header += [f"reference {n + 1}" for n in range(most)] if most > 1 else ["reference"]
        header += systems if len(systems) > 1 else ["hypothesis"]
    rows = chain.from_iterable(_rows(scores, systems, most) for scores in sets)
    signatures = dict.fromkeys(pair for scores in sets for pair in scores.signatures)
    return Tabular(header, rows, list(map("  ".join, signatures)))


def _systems(scores: SegmentScores) -> list[str]:
    return list(dict.fromkeys(system for system, _ in scores.columns))


def _rows(scores: SegmentScores, systems: list[str], references: int) -> Iterator[tuple[Any, ...]]:
    own, rows, text = _systems(scores), scores.rows, scores.text
    if text:
        cells = (_text_cells(text, one, references) for one in text)
        rows = (row + more for row, more in zip(rows, cells, strict=True))
    if own == systems:
        return rows

    def places(start: int, each: int) -> list[int]:
        firsts = (start + own.index(name) * each if name in own else None for name in systems)
        return [-1 if first is None else first + n for first in firsts for n in range(each)]

    leading = 1 + scores.is_grouped
    order = [*range(leading), *places(leading, len(scores.columns) // len(own))]
    if text:
        shared = range(at := leading + len(scores.columns), at + text.has_sources + references)
        order += [*shared, *places(shared.stop, 1)]
    return map(itemgetter(*order), ((*row, None) for row in rows))


def _text_cells(text: SegmentText, row: RowText, most: int) -> tuple[str | None, ...]:
    source, references, outputs = row
    return (*[source] * text.has_sources, *references, *[""] * (most - len(references)), *outputs)


def _objects(scores: SegmentScores) -> Iterator[str]:
    """Each row has an object for each column, whose value is already JSON."""
    from json import dumps

    systems, leading = _systems(scores), 1 + scores.is_grouped
    columns = [
        (place, f', "system": {dumps(system)}, ', systems.index(system))
        for place, (system, _) in enumerate(scores.columns, leading)
    ]
    group_of = cache(lambda label: f', "group": {dumps(label)}')
    for row, text in zip(scores.rows, scores.text or repeat(None), strict=False):
        name = row[0] if type(row[0]) is int else dumps(row[0])
        group = group_of(row[1]) if leading > 1 else ""
        for place, system, number in columns:
            more = f", {dumps(_text_fields(text, number))[1:-1]}" if text else ""
            yield f'{{"id": {name}{group}{system}{row[place]}{more}}}'


def _text_fields(row: RowText, system: int) -> dict[str, Any]:
    source, references, outputs = row
    fields = {"references": references, "hypothesis": outputs[system]}
    return fields if source is None else {"source": source, **fields}
