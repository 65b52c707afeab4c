"""Every hypothesis against every member of a pool."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from parbleu.core import corpus
from parbleu.core.cuts import Cut
from parbleu.counting.chooser import Chooser, choice_for
from parbleu.counting.engine import Engine, Method
from parbleu.counting.ngrams import NumberedText, Scores, sizes_of
from parbleu.counting.tally import UNSPACED, tally_of
from parbleu.counting.threads import parallel_map, threads_for
from parbleu.errors import InputError
from parbleu.segments.checks import of_single_texts
from parbleu.segments.columns import Column, cells, take
from parbleu.segments.findings import Findings
from parbleu.segments.padding import check_arrays
from parbleu.segments.rows import Rows, holds_text

NgramSources = Callable[[Engine], list[tuple[Engine, int]]]
Report = Callable[[Findings, int], None]  # takes what was found, and in how many texts

MAX_PAIRS = 500_000_000  # a matrix of 4 GB
_PAIRS_A_TASK = 16_384


def score_pairwise(
    chooser: Chooser, sources: NgramSources, hypotheses: Column, pool: Column, report: Report
) -> Scores:
    shape, is_text = (len(hypotheses), len(pool)), holds_text(hypotheses)
    if shape[0] * shape[1] > MAX_PAIRS:
        raise InputError(
            f"{shape[0]:,} x {shape[1]:,} is past the limit of {MAX_PAIRS:,} pairs a call."
        )
    if not all(shape):
        return np.empty(shape)
    check_arrays(chooser.method.ids, hypotheses, pool)

    def against(engine: Engine, members: Column) -> Scores:
        kinds = [
            (*_cut(one, hypotheses, members, is_text, report), n) for one, n in sources(engine) if n
        ]
        if kinds:
            return _by_index(engine.method, kinds)
        return _one_by_one(engine, *_cut(engine, hypotheses, members, is_text, report), is_text)

    if not (is_text and chooser.is_auto):
        return against(chooser.by_row if is_text else chooser.for_tokens, pool)
    parts = _by_tokenizer(chooser, pool)
    if len(parts) == 1:
        return against(parts[0][0], pool)
    scores = np.empty(shape)
    for engine, members in parts:
        scores[:, members] = against(engine, take(pool, members))
    return scores


def _by_tokenizer(chooser: Chooser, pool: Column) -> list[tuple[Engine, list[int]]]:
    """The pool is cut as a corpus of references would be, and a hypothesis as each member is."""
    rows = Rows(pool, [pool], True).without_hypotheses()
    counted = chooser.by_row.count_as_given(rows, "totals")
    tokenizers = chooser.engine(choice_for(tally_of(counted.total)), True).tokenizers
    scripts = np.reshape(counted.each, (len(pool), -1))[:, UNSPACED] @ [1, 2]
    members = defaultdict(list)
    for row, script in enumerate(scripts.tolist()):
        members[tokenizers[script]].append(row)
    return [(Engine(chooser.method, [one] * 3), rows) for one, rows in members.items()]


def _cut(
    engine: Engine, hypotheses: Column, pool: Column, is_text: bool, report: Report
) -> tuple[list[Cut], list[Cut]]:
    """One call for both sides, so that each text is cut once and ids cannot meet words."""
    texts, members = cells(hypotheses), cells(pool)
    size = max(len(texts), len(members))
    blank = ("",) if is_text else ((),)
    texts += blank * (size - len(texts))
    members += blank * (size - len(members))
    single = tuple(member if isinstance(member, str) else (member,) for member in members)
    _, findings, rows = engine.count(Rows(texts, [single], is_text), "cuts")
    report(of_single_texts(findings), size)
    return [row[0] for row in rows[: len(hypotheses)]], [row[1] for row in rows[: len(pool)]]


def _one_by_one(engine: Engine, hypotheses: list[Cut], pool: list[Cut], is_text: bool) -> Scores:
    scores = np.empty((len(hypotheses), len(pool)))
    step = _PAIRS_A_TASK // len(pool) + 1
    for start in range(0, len(hypotheses), step):
        some = hypotheses[start : start + step]
        rows = Rows(tuple(one for one in some for _ in pool), [tuple(pool) * len(some)], is_text)
        each = engine.count_as_given(rows, "scores").each
        scores[start : start + step] = np.reshape(each, (len(some), -1))
    return scores


def _by_index(method: Method, sources: list[tuple[list[Cut], list[Cut], int]]) -> Scores:
    """Look up, for each n-gram of a hypothesis, the members of the pool that share it."""
    formula = method.sentence_formula
    count, pool_count = len(sources[0][0]), len(sources[0][1])
    numbered = [
        (NumberedText(texts + pool, method.threads), order) for texts, pool, order in sources
    ]
    kinds = [one for text, order in numbered for one in text.ngrams(order)]
    offsets = list(accumulate((len(kind.items) + 1 for kind in kinds), initial=0))
    items = np.concatenate(
        [kind.items + np.int64(offsets[n]) for n, kind in enumerate(kinds)], dtype=np.int64
    )
    owners = np.concatenate([kind.owners for kind in kinds])
    orders = np.repeat(np.arange(len(kinds), dtype=np.uint32), [len(kind.items) for kind in kinds])
    sizes = np.hstack([sizes_of(text.lengths, order) for text, order in numbered])

    in_pool = owners >= count
    holder_edges, holders = _grouped(
        items[in_pool], (owners[in_pool] - count) * len(kinds) + orders[in_pool], offsets[-1]
    )
    item_edges, hyp_items = _grouped(owners[~in_pool], items[~in_pool], count)
    scores = np.empty((count, pool_count))
    step = _PAIRS_A_TASK // pool_count + 1

    def fill(start: int) -> None:
        block = scores[start : start + step]
        corpus.score_pairs(
            formula,
            hyp_items,
            item_edges[start:],
            holders,
            holder_edges,
            sizes[start:],
            sizes[count:],
            block,
        )

    starts = range(0, count, step)
    parallel_map(fill, starts, min(len(starts), threads_for(method.threads)))
    return scores


def _grouped(keys: Any, values: Any, key_count: int) -> tuple[Any, Any]:
    """Edges and values, such that key k has values[edges[k]:edges[k + 1]]."""
    edges = np.zeros(key_count + 1, np.int64)
    np.cumsum(np.bincount(keys, minlength=key_count), out=edges[1:])
    return edges, values[np.argsort(keys)]
