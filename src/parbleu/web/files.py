"""The Files view: a job for each thing that it shows or offers to download."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any, cast

from werkzeug.exceptions import BadRequest

from parbleu.analysis.plan import Testing
from parbleu.jobs.compare import compare
from parbleu.jobs.preview import Arrangement, preview, sheets_of
from parbleu.jobs.request import Files, Request
from parbleu.jobs.score import score, score_segments
from parbleu.readers.cells import Role
from parbleu.scoring.scoreboard import Scored
from parbleu.web.pages import rendered
from parbleu.web.rewording import PageError
from parbleu.web.settings import Choices, chosen, metrics_for
from parbleu.web.streaming import Events
from parbleu.web.uploads import Uploads
from parbleu.web.workbook import segment_workbook

ROLES = ("reference", "system", "source", "label")
LAYOUTS = ("header", "numbered")
ENCODINGS = {
    "gb18030": "GBK / GB18030",
    "big5hkscs": "Big5",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "cp932": "Shift JIS",
    "cp949": "EUC-KR",
    "cp1252": "Windows-1252",
    "cp1251": "Windows-1251",
}
_CELL_CHARACTERS = 160
_MOST_ROWS_SHOWN = 500


def show_preview(choices: Choices, events: Events) -> None:
    [file] = _described(choices, events.uploads)
    [path], sheet = events.uploads.paths, chosen(file, "sheet")
    events.uploads.spec(0, sheet)
    events.send(sheets=sheets_of(path))
    role = cast(Role, chosen(file, "role", ROLES) or "reference")
    layout = cast(Arrangement, chosen(file, "layout", LAYOUTS))
    found = preview(path, role, sheet, layout, _encodings([file], events.uploads))
    cells = [list(map(_excerpt, column)) for column in found.cells]
    is_text = [all(isinstance(cell, str) for cell in column) for column in found.cells]
    sources = [n for n in found.usual.get("source", ()) if is_text[n]]
    found.usual["source"] = sources if len(sources) == 1 else []
    events.send(preview=found._replace(cells=cells)._asdict())


def show_scores(choices: Choices, events: Events) -> None:
    """The scores come first, since the tests take longer."""
    request = _request(choices, events.uploads)
    scored = score(request, events.listener("scoring"))
    overall = [row for row in scored if row.is_overall]
    html = rendered(
        "scores.html", events.locale, rows=overall, groups=_by_group(scored), most=_MOST_ROWS_SHOWN
    )
    events.send(scores=html)
    if len(overall) > 1:
        comparison, _ = compare(request, Testing(), events.listener("comparing", "testing"))
        events.send(comparison=rendered("comparison.html", events.locale, comparison=comparison))


def make_report(choices: Choices, events: Events) -> None:
    request, listener = _request(choices, events.uploads), events.listener("comparing", "reporting")
    _, page = compare(request, Testing(), listener, with_report=True, locale=events.locale)
    events.send_file("report.html", (page or "").encode())


def make_table(choices: Choices, events: Events) -> None:
    request = _request(choices, events.uploads)
    scores = score_segments(request, events.listener("scoring"), as_results=False, with_text=True)
    listener = events.listener("writing")
    workbook = segment_workbook(scores, events.locale, events.uploads.folder, listener)
    events.send_file("scores.xlsx", workbook)


JOBS: dict[str, Callable[[Choices, Events], None]] = {
    "preview": show_preview,
    "scores": show_scores,
    "report": make_report,
    "table": make_table,
}


def _by_group(scored: Sequence[Scored]) -> list[list[Scored]]:
    """For each group, every system's scores."""
    groups: dict[Any, list[Scored]] = {}
    for row in scored:
        if not row.is_overall:
            groups.setdefault(row.group, []).append(row)
    return list(groups.values())


def _request(choices: Choices, uploads: Uploads) -> Request:
    files = _described(choices, uploads)
    specs = {
        role: [
            uploads.spec(number, chosen(file, "sheet"), column)
            for number, file in enumerate(files)
            for column in _listed(file, role, str)
        ]
        for role in ROLES
    }
    if not specs["reference"] or not specs["system"]:
        raise PageError("error.request")
    num_refs = chosen(choices, "num_refs", list(map(str, range(1, 100))))
    inputs = Files(
        specs["reference"],
        specs["system"],
        source=next(iter(specs["source"]), None),
        labels=specs["label"],
        key=chosen(choices, "key").strip() or None,
        encodings=_encodings(files, uploads),
        num_refs=int(num_refs) if num_refs else None,
        partial=bool(chosen(choices, "partial")),
        by_position=bool(chosen(choices, "by_position")),
        line_ids=bool(chosen(choices, "line_ids")),
    )
    return Request(inputs, metrics_for(choices))


def _described(choices: Choices, uploads: Uploads) -> list[Choices]:
    """For each upload: its encoding, its sheet, and by role its columns. "" is the usual ones."""
    files = _listed(choices, "files", dict)
    if len(files) != len(uploads.paths):
        raise BadRequest("Each file needs its description.")
    return files


def _listed(choices: Choices, name: str, kind: type) -> list[Any]:
    items = choices.get(name, [])
    if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
        raise BadRequest(f"{name} must be a list.")
    return items


def _encodings(files: list[Choices], uploads: Uploads) -> list[str]:
    encodings = (chosen(file, "encoding", ENCODINGS) for file in files)
    return [f"{path}={one}" for path, one in zip(uploads.paths, encodings, strict=True) if one]


def _excerpt(cell: Any) -> str:
    if not isinstance(cell, str):
        cell = "" if cell is None else json.dumps(cell, ensure_ascii=False, default=str)
    return str(cell[:_CELL_CHARACTERS]) + "…" * (len(cell) > _CELL_CHARACTERS)
