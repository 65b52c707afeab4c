"""Scores that are by set or by run, or that another metric gave, laid out for each format."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from parbleu.report.escape import for_terminal
from parbleu.report.grid import OF_RUNS, differing, grid
from parbleu.report.scores import group_name, score_objects
from parbleu.report.tables import Figure, Tabular, Value, number, render_all
from parbleu.scoring.groups import MEAN, common_signature
from parbleu.scoring.standings import Standing, Summary


class _MetricColumn:
    """One metric's scores, with None where a row lacks it."""

    def __init__(self, results: Sequence[Summary | None], width: int) -> None:
        self.results, self.present = results, [one for one in results if one]
        self.name = self.present[0].name
        self.has_runs = any(one.sd is not None for one in self.present)
        is_small = all(one.is_given and abs(one.score) <= 1 for one in self.present)
        self.decimals = width + 2 * is_small  # for scores from 0 to 1, as COMET's are
        self.signature = common_signature(one.signature_fields for one in self.present)
        self.counted = "documents" if self.signature.get("level") == "document" else "segments"


def standing_numbers(rows: Sequence[Standing], width: int) -> list[list[str]]:
    """Beside (all) there is no line for the mean, since programs count these lines."""
    columns, has_whole = _columns(rows, width), any(row.is_overall for row in rows)
    return [
        [
            f"{one.score:.{column.decimals}f}" if one else ""
            for one, column in zip(row.results, columns, strict=True)
        ]
        for row in rows
        if not (has_whole and row.group == MEAN)
    ]


def standing_lines(rows: Sequence[Standing], form: str, width: int) -> Iterator[str]:
    sets = list(dict.fromkeys(map(group_name, rows)))
    rows = [row for row in rows if any(row.results)]
    columns = _columns(rows, width)
    if form == "text" and len(rows) == 1:
        for column in columns:
            [one] = column.present
            yield from map(for_terminal, (one.format(column.decimals), f"  {one.signature}"))
        return
    if form == "csv" or rows[0].system == rows[-1].system or rows[0].is_overall:
        tables = [_listing(rows, columns, form)]
    else:
        tables = [table for one in columns for table in _grid(rows, sets, one, form, width)]
    lower = [column.name for column in columns if column.signature.get("better") == "lower"]
    notes = [OF_RUNS] * any(column.has_runs for column in columns)
    notes += [f"Lower is better in {' and '.join(lower)}."] * bool(lower)
    notes += [f"{column.name}  {column.signature}" for column in columns]
    yield from render_all([*tables[:-1], tables[-1]._replace(notes=notes)], form, width)


def standing_objects(rows: Sequence[Standing]) -> Any:
    return score_objects([row._replace(results=list(filter(None, row.results))) for row in rows])


def _columns(rows: Sequence[Standing], width: int) -> list[_MetricColumn]:
    return [_MetricColumn(one, width) for one in zip(*(row.results for row in rows), strict=True)]


def _listing(rows: Sequence[Standing], columns: Sequence[_MetricColumn], form: str) -> Tabular:
    """A row for each system and set, with a column for each metric."""
    cells: list[tuple[str, Sequence[Value]]] = [("system", [row.system for row in rows])]
    if not rows[0].is_overall:
        sizes = [max(one.segments for one in row.results if one) for row in rows]
        counted = "segments" if form == "csv" else columns[0].counted
        cells += [("group", list(map(group_name, rows))), (counted, sizes)]
    for column in columns:
        cells.append((column.name, _figures(column, "score", form)))
        if column.has_runs:
            heading = f"{column.name} sd" if form == "csv" else "sd"
            cells.append((heading, _figures(column, "sd", form)))
    if form == "csv":
        for column in columns:
            signatures = [one.signature if one else None for one in column.results]
            cells.append((f"{column.name} signature", signatures))
    else:
        results = enumerate(columns[0].results)
        facts = differing({str(n): one.signature_fields for n, one in results if one})
        for heading, values in facts.items():
            cells.append((heading, [values.get(str(n)) for n in range(len(rows))]))
    header, body = zip(*cells, strict=True)
    rule = next((n for n, row in enumerate(rows) if row.group == MEAN), 0)
    return Tabular(header, list(zip(*body, strict=True)), rule=rule, may_break=True)


def _figures(column: _MetricColumn, field: str, form: str) -> list[Value]:
    values = (getattr(one, field, None) for one in column.results)
    return [None if it is None else Figure(number(it, column.decimals, form)) for it in values]


def _grid(
    rows: Sequence[Standing], names: Sequence[str], column: _MetricColumn, form: str, width: int
) -> list[Tabular]:
    sets: dict[str, dict[str, Summary]] = {name: {} for name in names}
    for row, result in zip(rows, column.results, strict=True):
        if result:
            sets[group_name(row)][row.system] = result
    cells = {name: _cells(found, column, form) for name, found in sets.items()}
    firsts = {name: next(iter(found.values())) for name, found in sets.items() if found}
    firsts.pop(MEAN, None)
    facts = {column.counted: {name: str(one.segments) for name, one in firsts.items()}}
    facts |= differing({name: one.signature_fields for name, one in firsts.items()})
    systems = list(dict.fromkeys(row.system for row in rows))
    return grid(column.name, cells, systems, facts, form, width)


def _cells(found: dict[str, Summary], column: _MetricColumn, form: str) -> dict[str, Value]:
    best = max if column.present[0].higher_is_better else min
    top = best(one.score for one in found.values()) if len(found) > 1 else None
    cells: dict[str, Value] = {}
    for system, one in found.items():
        sd = "" if one.sd is None else f" (sd {one.sd:.{column.decimals}f})"
        cells[system] = Figure(number(one.score, column.decimals, form) + sd, one.score == top)
    return cells
