"""Each segment's scores beside its text, for Excel. A CSV would have to alter text such as =1+1."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

import xlsxwriter

from parbleu.jobs.request import Listener
from parbleu.jobs.score import SegmentScores, SegmentText
from parbleu.report.messages import Messages
from parbleu.web.rewording import PageError

_MOST_ROWS, _MOST_CHARACTERS = 1_048_575, 32_767  # Excel's, below a header and in a cell
_ROWS_BETWEEN_REPORTS = 2000
_TEXT_WIDTH = 50


def segment_workbook(scores: SegmentScores, locale: str, folder: str, listener: Listener) -> bytes:
    """`scores` must come with their text. XlsxWriter keeps its temporary files in `folder`."""
    say, content = Messages("calculator", locale), io.BytesIO()
    header, numbers = _header(scores, say), len(scores.columns)
    segments = sum(1 for _ in _text_of(scores))
    if segments > _MOST_ROWS:
        raise PageError("error.too_many_rows", limit=_MOST_ROWS)
    with xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": folder}) as book:
        sheet, bold = book.add_worksheet(say("table.scores")), book.add_format({"bold": True})
        text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        decimals = book.add_format({"num_format": "0.00", "valign": "top"})
        leading = 1 + scores.is_grouped
        sheet.set_column(0, leading - 1, 10, book.add_format({"valign": "top"}))
        sheet.set_column(leading, leading + numbers - 1, 16, decimals)
        sheet.set_column(leading + numbers, len(header) - 1, _TEXT_WIDTH, text)
        sheet.freeze_panes(1, 0)
        _write(sheet, 0, header, bold)
        for row, cells in enumerate(_rows(scores), 1):
            if row % _ROWS_BETWEEN_REPORTS == 0:
                listener.progress("", row / segments)
            _write(sheet, row, cells)
        sheet.autofilter(0, 0, segments, len(header) - 1)
        signatures = book.add_worksheet(say("table.signatures"))
        for row, pair in enumerate(scores.signatures):
            _write(signatures, row, list(pair))
    return content.getvalue()


def _text_of(scores: SegmentScores) -> SegmentText:
    assert scores.text is not None
    return scores.text


def _header(scores: SegmentScores, say: Messages) -> list[str]:
    text, systems = _text_of(scores), list(dict.fromkeys(system for system, _ in scores.columns))
    references = [say("page.numbered_reference", number=n + 1) for n in range(text.most_references)]
    return [
        say("table.id"),
        *[say("page.role.label")] * scores.is_grouped,
        *(f"{system} {name}" if len(systems) > 1 else name for system, name in scores.columns),
        *[say("page.role.source")] * text.has_sources,
        *(references if len(references) > 1 else [say("page.role.reference")]),
        *systems,
    ]


def _rows(scores: SegmentScores) -> Iterator[list[Any]]:
    text = _text_of(scores)
    for values, (source, references, outputs) in zip(scores.rows, text, strict=True):
        blanks = [None] * (text.most_references - len(references))
        yield [*values, *[source] * text.has_sources, *references, *blanks, *outputs]


def _write(sheet: Any, row: int, cells: list[Any], style: Any = None) -> None:
    """The library's own `write` would turn some text into formulas and links."""
    for column, cell in enumerate(cells):
        if isinstance(cell, int | float):
            sheet.write_number(row, column, cell)
        elif cell:
            text = cell if len(cell) <= _MOST_CHARACTERS else cell[: _MOST_CHARACTERS - 1] + "…"
            sheet.write_string(row, column, text.encode(errors="replace").decode(), style)
