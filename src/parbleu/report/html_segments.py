"""Which segments the report keeps, and what it holds of each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from math import isnan
from typing import Any

import numpy as np

from parbleu.analysis.comparison import Comparison, MetricComparison
from parbleu.analysis.differences import Integers, clipped_matches, most_telling_first
from parbleu.counting.ngrams import Scores
from parbleu.report.html_figures import is_scored, sign_of
from parbleu.report.html_inputs import SetText, outputs_of
from parbleu.report.html_tokens import Reading, shown
from parbleu.segments.columns import cells

MAX_SEGMENTS = 10_000  # of one set
MAX_SET_BYTES = 10_000_000
MAX_BYTES = 20_000_000  # of all sets together
_SCORE_BYTES = 4
_TOKEN_BYTES = 6  # where tokens were given in place of text


def row_sizes(part: Comparison, text: SetText) -> Integers:
    """About how many bytes each row takes, with every system's text and scores."""
    scores = sum(len(one.counts) for one in part.metrics.values())
    sizes = np.full(part.segments, _SCORE_BYTES * scores)
    for column in (*text.outputs.values(), *text.references):
        sizes += np.fromiter(map(_size, cells(column)), np.int64)
    for values in text.about.values():
        sizes += np.fromiter(map(_size, values), np.int64)
    return sizes


def shares_of(sizes: Mapping[Any, Integers]) -> dict[Any, int]:
    """The bytes that each set may keep. What a small one leaves goes to the larger."""
    needs = {name: min(int(rows.sum()), MAX_SET_BYTES) for name, rows in sizes.items()}
    shares: dict[Any, int] = {}
    left = MAX_BYTES
    for name in sorted(needs, key=needs.__getitem__):
        shares[name] = min(needs[name], left // (len(needs) - len(shares)))
        left -= shares[name]
    return shares


def as_many_as_fit(preferred: Integers, sizes: Integers, room: int) -> Integers:
    rows = preferred[sizes[preferred] <= room]
    return rows[sizes[rows].cumsum() <= room]


def segments_of(
    part: Comparison, text: SetText, reading: Reading | None, sizes: Integers, room: int
) -> dict[str, Any]:
    """The segments for the page. Past the limits, it keeps those where the systems differ most."""
    scores = {label: _sentence_scores(found) for label, found in part.metrics.items()}
    lengths = reading.lengths if reading else np.ones(part.segments, np.int64)
    label, first = next(iter(part.metrics.items()))
    preferred = most_telling_first(sign_of(first) * np.array([*scores[label].values()]), lengths)
    kept = sorted(as_many_as_fit(preferred, sizes, room)[:MAX_SEGMENTS].tolist())
    excerpt, outputs = text.part(kept), outputs_of(part)
    return {
        "outputs": outputs,
        "numbers": excerpt.numbers,
        "lengths": lengths[kept].tolist(),
        **{name: list(map(_written, values)) for name, values in excerpt.about.items()},
        "scores": [
            {"metric": label, "outputs": _rounded(scores[label], outputs, kept, found)}
            for label, found in part.metrics.items()
        ],
        **(_matched(excerpt, reading, kept) if reading else _unmatched(excerpt)),
    }


def _size(cell: Any) -> int:
    if isinstance(cell, str):
        return len(cell) if cell.isascii() else len(cell.encode("utf-8", "replace"))
    return sum(map(_size, cell)) if np.iterable(cell) else _TOKEN_BYTES


def _written(cell: Any) -> str:
    return "" if cell is None else str(cell)


def _sentence_scores(found: MetricComparison) -> dict[str, Scores]:
    return {
        name: np.where(
            is_scored(found), found.score_rows(counts.astype(np.int64), is_sentence=True), np.nan
        )
        for name, counts in found.counts.items()
    }


def _rounded(
    scores: Mapping[str, Scores], outputs: Sequence[str], rows: list[int], found: MetricComparison
) -> list[list[float | None]]:
    """Each output's scores on these rows, or an empty list if this metric leaves it out."""
    decimals = 1 + found.extra_decimals
    return [
        [None if isnan(score) else round(score, decimals) for score in scores[name][rows].tolist()]
        if name in scores
        else []
        for name in outputs
    ]


def _unmatched(excerpt: SetText) -> dict[str, Any]:
    rows = zip(*map(cells, excerpt.outputs.values()), strict=True)
    hypotheses = [[[_written(cell)] for cell in row] for row in rows]
    return {"hypotheses": hypotheses} if excerpt.outputs else {}


def _matched(excerpt: SetText, reading: Reading, rows: list[int]) -> dict[str, Any]:
    """A hypothesis is its text, its tokens' numbers, and a mark for each token.

    A mark is 16 times the token's size, plus the bits of the matches that start at it.
    """
    cuts, first = reading.cuts(rows), reading.outputs[0]
    segments = [
        shown(cell, cut)
        for column, theirs in zip(excerpt.outputs.values(), cuts.outputs, strict=True)
        for cell, cut in zip(cells(column), theirs, strict=True)
    ]
    found = clipped_matches(cuts.outputs, cuts.references, reading.order)
    sizes = np.array([size for one in segments for size in one.sizes], np.int64)
    marks, tokens = (16 * sizes + found.orders).tolist(), _by_frequency(found.tokens).tolist()
    bounds = pairwise(accumulate((len(one.sizes) for one in segments), initial=0))
    hypotheses = [
        [one.text, tokens[start:stop], marks[start:stop]]
        for one, (start, stop) in zip(segments, bounds, strict=True)
    ]
    if first.is_text:
        references = [list(filter(None, first.references_of(row))) for row in rows]
    else:
        references = [[shown(None, cut).text for cut in row] for row in cuts.references]
    # A row's hypotheses are alike, so side by side they compress well.
    by_row = [hypotheses[row :: len(rows)] for row in range(len(rows))]
    return {"references": references, "hypotheses": by_row}


def _by_frequency(tokens: Integers) -> Integers:
    """Numbered again, so that common tokens take few digits."""
    _, places, uses = np.unique(tokens, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-uses, kind="stable"))[places]
