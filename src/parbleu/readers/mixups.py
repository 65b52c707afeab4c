"""Inputs that read without error, but are not what they were given as. Judged by the first rows."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from parbleu.errors import InputError, Notify
from parbleu.readers.cells import Role, first_in
from parbleu.readers.formats.text import Text
from parbleu.readers.inputs import Field
from parbleu.readers.names import LONGEST_UNSPACED_NAME, is_usual
from parbleu.readers.specs import STDIN, ReadOptions
from parbleu.readers.table import SAMPLE_ROWS
from parbleu.segments.layouts import are_words, is_phrase, spell_a_sentence

Samples = Mapping[Field, list[Any]]

_SIDES: tuple[Role, Role] = "reference", "system"
_VALUE_STARTS = "['", '["', "[{", "[[", "{'", "('", "b'", 'b"', '"'
_VALUE_ENDS = tuple("]})'\"")
_NUMBER = r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?"


def refuse_mixups(samples: Samples, options: ReadOptions, notify: Notify) -> None:
    """`samples` has the same rows of the references and the systems."""
    lines = {
        column: cells
        for column, cells in samples.items()
        if isinstance(column.table, Text) and len(column.table.names) == 1
    }
    if len(lines) > 1 and not options.by_position:
        _refuse_reordered_ids(lines)
    _refuse_headers(lines)
    for column, cells in samples.items():
        opposite = [other for one, other in samples.items() if one.role != column.role]
        if column in lines:
            _refuse_records(column, cells, opposite)
            _refuse_bars(column, cells, opposite)
            if options.num_refs is None or column.role != "reference":
                _refuse_tabs(column, cells, opposite)
        if opposite and column.role == "system":
            _refuse_numbers(column, cells, opposite)
            _notice_values(column, cells, opposite, notify)
        elif opposite:
            _refuse_tokens(column, cells, opposite[0], notify)


def _refuse_numbers(column: Field, cells: list[Any], references: list[list[Any]]) -> None:
    texts = (cell.strip() for cell in cells if cell and cell.strip().lower() not in ("", "nan"))
    filled = []
    for text in texts:
        if not _is_number(text):
            return
        filled.append(text)
    if len(filled) < 2:
        return
    rows = [" ".join(map(str, row)) for row in zip(*references, strict=True)]
    # Answers to sums are numbers too, and their references have one, if not the same.
    answers = sum(
        (cell or "?").strip() in re.findall(r"-?\d+(?:[.,]\d+)?", row) or _is_mostly_digits(row)
        for cell, row in zip(cells, rows, strict=True)
    )
    if 4 * answers < len(rows) and any(map(is_phrase, rows)):
        raise InputError(
            f"{column} holds numbers, such as {filled[0]}, but the references are text. Name the "
            "column of outputs, or if these are another metric's scores, give them with --scores."
        )


def _notice_values(
    column: Field, cells: list[Any], references: list[list[Any]], notify: Notify
) -> None:
    """Outputs saved by `print` or `json.dumps`. A JSON object is a common answer, so it passes."""

    def is_value(cell: Any) -> bool:
        return type(cell) is str and cell.startswith(_VALUE_STARTS) and cell.endswith(_VALUE_ENDS)

    texts = (first_in(cell) for one in references for cell in one)
    if len(cells) > 1 and all(map(is_value, cells)) and 2 * sum(map(is_value, texts)) < len(cells):
        notify(
            f"{column} has brackets or quotation marks around every output, such as "
            f"{cells[0][:50]!r}, and they count as words. Unless the system wrote them, save the "
            "text alone."
        )


def _refuse_headers(lines: Samples) -> None:
    """Any text may open with a word such as "Output", so each side must open with its own name."""
    if len({column.role for column in lines}) < 2:
        return
    for column, (first, *others) in lines.items():
        if " " in first.strip() or not any(map(is_phrase, others)):
            return
        if not any(is_usual(name, column.role) for name in re.split("[,;|\t]", first)):
            return
    raise InputError(
        f"{column} opens with the header {first[:60]!r}, which would be scored as text. End a "
        "table's name in .csv or .tsv, or else delete that line from each file."
    )


def _is_number(text: str) -> bool:
    return not text[:1].isalpha() and re.fullmatch(_NUMBER, text.strip()) is not None


def _is_mostly_digits(text: str) -> bool:
    return any(map(str.isdecimal, text)) and len(text.split()) <= 3


def _refuse_tabs(column: Field, lines: list[str], opposite: list[list[Any]]) -> None:
    """Only tabs inside a line separate fields. Those that indent it, as in code, do not."""
    if "\t" not in lines[0] + lines[-1]:
        return
    rows = [line.split("\t") for line in lines if line.strip()]
    inner = sum("\t" in line.strip() for line in lines)
    if len(rows) < 2 or 2 * inner < len(rows):
        return
    widths, path = set(map(len, rows)), _path(column)
    if min(widths) > 1 and _are_ids([row[0] for row in rows]):
        if all(_are_ids(_first_words(other)) for other in opposite):
            raise InputError(f"{column} has an id and a tab on each line. Add --line-ids.")
        raise InputError(f"{column} has an id and a tab on each line. Name the text, as {path}:2")
    is_longer = any(_length(lines) > 1.5 * _length(other) for other in opposite)
    has_numbers = any(all(map(_is_number, cells)) for cells in zip(*rows, strict=False))
    if column.role == "system" and len(widths) == 1 and (is_longer or has_numbers):
        if not any("\t" in str(other[0]) for other in opposite):
            raise InputError(
                f"{column} has {max(widths)} fields on each line, with tabs between. Name the one "
                f"with the output, as in {path}:2, or if they are one text, replace the tabs."
            )
    elif column.role == "reference" and (len(widths) == 1 or (is_longer and min(widths) > 1)):
        padding = "" if len(widths) == 1 else "give each line as many tabs, and "
        raise InputError(
            f"{column} has tabs between {max(widths)} fields on a line. If each is a reference, "
            f"{padding}add -nr {max(widths)}. If one is, name it, as in {path}:2. "
            "If they are one text, add -nr 1."
        )


def _refuse_bars(column: Field, lines: list[str], opposite: list[list[Any]]) -> None:
    """Moses and fast_align separate the fields of a line in this way."""

    def has_fields(cells: list[Any]) -> bool:
        return all(type(cell) is str and " ||| " in cell for cell in cells)

    if len(lines) > 1 and has_fields(lines) and opposite and not any(map(has_fields, opposite)):
        raise InputError(
            f"{column} has fields with ||| between them, which would be scored as text. Keep only "
            "the text, or if this is an n-best list, choose the outputs with parbleu rerank."
        )


def _length(cells: list[Any]) -> int:
    return sum(len(first_in(cell) or "") for cell in cells)


def _first_words(cells: list[Any]) -> list[str]:
    return [cell.split(maxsplit=1)[0] for cell in cells if isinstance(cell, str) and cell.strip()]


def _are_ids(words: Sequence[str]) -> bool:
    return len(set(words)) == len(words) > 1 and all(
        any(map(str.isdecimal, word)) and not is_phrase(word, LONGEST_UNSPACED_NAME)
        for word in words
    )


def _refuse_reordered_ids(lines: Samples) -> None:
    """Ids in the same order are left to `segments.line_ids`, which Python's callers reach too."""
    (first, ours), *others = lines.items()
    if not _are_ids(_first_words(ours[:2])) or not _are_ids(ids := _first_words(ours)):
        return
    if all(map(str.isdecimal, ids)) and ids != [str(int(ids[0]) + n) for n in range(len(ids))]:
        return  # sentences may open with numbers
    for column, theirs in others:
        words = _first_words(theirs)
        has_text = 2 * sum(len(line.split(maxsplit=1)) > 1 for line in theirs) > len(theirs)
        clashes = [word for word, own in zip(words, ids, strict=False) if word != own]
        # The first rows of long files in different orders need not have any id in common.
        are_moved = len(set(clashes) & set(ids)) > 1 or len(clashes) > 0.9 * SAMPLE_ROWS
        if has_text and are_moved and _are_ids(words):
            raise InputError(
                f"The lines of {first} and {column} open with ids, such as {ids[0]!r}, in "
                "different orders. To pair them by id, add --line-ids. "
                "If these are words of the text, add --by-position."
            )


def _refuse_records(column: Field, lines: list[str], opposite: list[list[Any]]) -> None:
    """A model may answer in JSON, but then its references have the same fields."""
    fields = _fields(lines)
    own = [name for name in fields if is_usual(name, column.role)]
    has_both_sides = all(any(is_usual(name, role) for name in fields) for role in _SIDES)
    is_the_task = any(set(own) <= set(_fields(other)) for other in opposite) if own else True
    if has_both_sides or not is_the_task:
        raise InputError(
            f"{column} holds JSON records, which would be scored as text. "
            f"Name the field, as in {_path(column)}:{own[0]}"
        )


def _fields(lines: list[Any]) -> list[str]:
    """Of the first line, if all of them are JSON objects."""
    if not all(isinstance(line, str) and line[:1] in "{" for line in lines):
        return []
    import json

    try:
        return list(json.loads(lines[0]))
    except (ValueError, RecursionError):
        return []


def _refuse_tokens(column: Field, cells: list[Any], outputs: list[Any], notify: Notify) -> None:
    """By the rule for lists in Python, but with the file's name."""
    rows = [
        (output, cell)
        for cell, output in zip(cells, outputs, strict=True)
        if type(cell) is list and are_words(cell) and is_phrase(output)
    ]
    if 2 * len(rows) <= len(cells):
        return
    cure = "If each list is one text, join its words with spaces."
    if 2 * sum(spell_a_sentence(*row) for row in rows) > len(rows):
        raise InputError(f"{column} holds lists of words, where each item should be a text. {cure}")
    notify(f"{column} holds lists of single words, and each is read as a reference. {cure}")


def _path(column: Field) -> str:
    path = column.table.file.path
    return "-i /dev/stdin" if path == STDIN else path
