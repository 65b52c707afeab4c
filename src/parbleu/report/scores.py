"""Corpus scores of systems, laid out for each format."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from parbleu.report.escape import for_terminal
from parbleu.report.tables import Tabular, Value, render
from parbleu.scoring.scoreboard import Scored

ALL = "(all)"


def score_objects(scored: Sequence[Any]) -> Any:
    """For JSON, from `Scored` or `Standing` rows: one object, or a list when there are several."""
    objects = [
        {
            "system": row.system,
            **({} if scored[0].is_overall else {"group": group_name(row)}),
            "segments": result.segments,
            **result.to_dict(),
        }
        for row in scored
        for result in row.results
    ]
    return objects[0] if len(objects) == 1 and scored[0].is_overall else objects


def score_lines(scored: Sequence[Scored], form: str, width: int) -> Iterator[str]:
    """For one corpus. `report.standings` has the layouts for sets and runs."""
    if form == "text" and len(scored) == 1:
        for result in scored[0].results:
            yield from (result.format(width), "  " + for_terminal(result.signature))
        return
    names = [result.name for result in scored[0].results]
    header = ["system", *names, *[f"{name} signature" for name in names] * (form == "csv")]
    rows: list[list[Value]] = [
        [system, *(it.score for it in results), *[it.signature for it in results] * (form == "csv")]
        for system, _, results, _ in scored
    ]
    notes = (f"{result.name}  {result.signature}" for row in scored for result in row.results)
    yield from render(Tabular(header, rows, list(dict.fromkeys(notes))), form, width)


def group_name(row: Any) -> str:
    return ALL if row.is_overall else str(row.group)
