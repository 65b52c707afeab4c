"""Corpus scores of systems and groups, laid out for each format."""

from collections.abc import Iterator, Sequence
from typing import Any

from parbleu.report.escape import for_terminal
from parbleu.report.tables import Tabular, Value, render
from parbleu.scoring.scoreboard import Scored

ALL = "(all)"


def score_objects(scored: Sequence[Scored]) -> Any:
    """For JSON: one object, or a list when there are several."""
    objects = [
        {
            "system": row.system,
            **({} if scored[0].is_overall else {"group": _group(row)}),
            "segments": result.segments,
            **result.to_dict(),
        }
        for row in scored
        for result in row.results
    ]
    return objects[0] if len(objects) == 1 else objects


def score_lines(scored: Sequence[Scored], form: str, width: int) -> Iterator[str]:
    if form == "text" and len(scored) == 1:
        for result in scored[0].results:
            yield from (result.format(width), "  " + for_terminal(result.signature))
        return

    names = [result.name for result in scored[0].results]
    is_grouped = not scored[0].is_overall
    has_tokenizers = len(set(map(_tokenizer, scored))) > 1
    header = ["system", *(["group", "segments"] if is_grouped else []), *names]
    rows: list[list[Value]] = []
    for row in scored:
        cells: list[Value] = [row.system]
        cells += [_group(row), row.results[0].segments] if is_grouped else []
        cells += [result.score for result in row.results]
        if form == "csv":
            cells += [result.signature for result in row.results]
        elif has_tokenizers:
            cells.append(_tokenizer(row))
        rows.append(cells)
    if form == "csv":
        header += [f"{name} signature" for name in names]
    elif has_tokenizers:
        header.append("tokenizer")
    notes = (f"{result.name}  {result.signature}" for row in scored for result in row.results)
    yield from render(Tabular(header, rows, list(dict.fromkeys(notes))), form, width)


def _group(row: Scored) -> str:
    return ALL if row.is_overall else str(row.group)


def _tokenizer(row: Scored) -> str:
    fields = (result.signature_fields for result in row.results)
    return next((one["tok"] for one in fields if "tok" in one), "")
