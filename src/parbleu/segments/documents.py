"""Each document's segments joined into one row, for scores at the level of documents."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from math import fsum
from typing import Any

from parbleu.core.containers import is_missing, references_in
from parbleu.errors import InputError, Notify
from parbleu.segments.checks import Names, deliver, notices
from parbleu.segments.chunks import Chunk, GivenScores, Source, whole
from parbleu.segments.cleaning import cleaned
from parbleu.segments.columns import Column, cells
from parbleu.segments.rows import Rows
from parbleu.segments.signs import Strip

Members = list[list[int]]  # each document's rows

_REMOVED = ("control", "reasoning", "unfinished")  # other findings show again in the joined text


def at_level(source: Source, level: str, strips: Collection[Strip], notify: Notify) -> Source:
    """With a row for each segment, as it is, or for each document. `strips` are the metrics'."""
    if level == source.level:
        return source
    if len(set(strips)) > 1:
        raise InputError("To score whole documents, give every metric the same strip.")
    return by_document(source, next(iter(strips), "no"), notify)


def by_document(source: Source, strip: Strip, notify: Notify) -> Source:
    """A row for each document in each group, in order of first appearance. It holds all the text.

    Segments are cleaned first, while their edges are still edges.
    """
    text = whole(list(source.chunks()))
    if not text.documents:
        raise InputError(
            "Scores of whole documents need each segment's document: documents= (--documents)."
        )
    found: dict[tuple[Any, Any], list[int]] = {}
    for row, key in enumerate(zip(text.labels or text.documents, text.documents, strict=True)):
        found.setdefault(key, []).append(row)
    members, ids = list(found.values()), [document for _, document in found]
    outputs = _cleaned(text, strip, source.names, notify) if text.references else []
    joined = Chunk(
        0,
        [_joined(cells(rows.hypotheses), members) for rows in outputs],
        [_references(outputs[0], members)] if outputs else [],
        text.labels and [label for label, _ in found],
        text.sources and _joined(text.sources, members),
        ids,
        documents=ids,
        scores=text.scores and _means(text.scores, members),
    )
    names = source.names._replace(references=(), row="document")
    return Source(names, lambda: iter([joined]), True, True, "document", source.runs)


def _cleaned(text: Chunk, strip: Strip, names: Names, notify: Notify) -> list[Rows]:
    done = [cleaned(_as_text(rows), range(rows.size), strip) for rows in text.rows()]
    removed = [{key: it for key, it in found.items() if key[0] in _REMOVED} for _, found in done]
    deliver(notices(removed, len(text.documents or ()), names, False), notify)
    return [rows for rows, _ in done]


def _as_text(rows: Rows) -> Rows:
    """With a blank for a missing reference, so that the later ones keep their places."""
    references = []
    for row, hypothesis in enumerate(cells(rows.hypotheses)):
        cell = (references_in(column[row], True) for column in rows.references)
        texts = [text for one in cell for text in one]
        has_reference = not all(map(is_missing, texts))
        references.append(texts := ["" if is_missing(text) else text for text in texts])
        if not has_reference or not all(isinstance(text, str) for text in (hypothesis, *texts)):
            raise InputError(
                f"Row {row if rows.numbers is None else rows.numbers[row]} cannot be joined to "
                "its document. Give each row a hypothesis and a reference, as text."
            )
    return rows.holding(rows.hypotheses, [references], True)


def _joined(texts: Sequence[str], members: Members) -> tuple[str, ...]:
    return tuple(" ".join(filter(None, map(texts.__getitem__, rows))) for rows in members)


def _references(rows: Rows, members: Members) -> Column:
    by_row = [list(map(str.strip, rows.references_of(row))) for row in range(rows.size)]
    return tuple(_translations([by_row[row] for row in one if any(by_row[row])]) for one in members)


def _translations(segments: list[list[str]]) -> list[str]:
    """The references that cover a whole document; if none does, each segment's first."""
    complete = [" ".join(texts) for texts in zip(*segments, strict=False) if all(texts)]
    return complete or [" ".join(next(filter(None, texts)) for texts in segments)]


def _means(scores: GivenScores, members: Members) -> GivenScores:
    """Over the segments that every system has a score for."""
    means = {}
    for metric, given in scores.items():
        scored = [values for values in given.values() if not all(map(is_missing, values))]
        rows_of_scores = zip(*scored or given.values(), strict=True)
        is_shared = [not any(map(is_missing, row)) for row in rows_of_scores]
        shared = [[row for row in rows if is_shared[row]] for rows in members]
        means[metric] = {
            name: [
                fsum(values[row] for row in rows) / len(rows) if rows else None for rows in shared
            ]
            for name, values in given.items()
        }
    return means
