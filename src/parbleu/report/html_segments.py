"""The data behind the report's segment browser and its lists of n-grams."""

from __future__ import annotations

import unicodedata
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parbleu.analysis.comparison import Comparison, MetricComparison
from parbleu.analysis.differences import (
    Integers,
    MatchedNgrams,
    clipped_matches,
    most_telling_first,
)
from parbleu.core.cuts import Cut
from parbleu.core.formulas import BleuCounts
from parbleu.counting.tally import TALLY_SIZE
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.metric import scorer_of
from parbleu.segments.columns import cells
from parbleu.segments.rows import KeptCuts, Rows

MAX_SEGMENTS = 10_000
MAX_CHARACTERS = 5_000_000  # of sources, references and all systems together
_MAX_ORDER = 4
_NGRAMS_A_LIST = 6


class Shown(NamedTuple):
    """A hypothesis as the page shows it. `sizes`: the characters in each token, less spaces."""

    text: str
    sizes: list[int]

    def phrase(self, start: int, order: int) -> str:
        places = [i for i, character in enumerate(self.text) if not character.isspace()]
        span = places[sum(self.sizes[:start]) : sum(self.sizes[: start + order])]
        return self.text[span[0] : span[-1] + 1] if span else "␣"


class Excerpt(NamedTuple):
    """Some segments, with their matches."""

    references: list[list[str]]
    hypotheses: list[Shown]  # system after system
    longest: Integers
    ngrams: list[MatchedNgrams]


class ReportText:
    """The test set. `about` has any of sources, labels and ids; `reader` cuts it into tokens."""

    def __init__(self, outputs: list[Rows], reader: BLEU, about: dict[str, list[str]]) -> None:
        self.outputs, self.about, self.order = outputs, about, min(reader.max_order, _MAX_ORDER)
        scorer = scorer_of(reader.replace(ref_length="average"))
        stats, totals = scorer.count(outputs[0], "totals")
        self.engine = scorer.chooser.engine(stats.choice, stats.is_text)
        self.nrefs, self.tokenizer = stats.tally.nrefs, scorer.signature(stats)["tok"]
        counts = np.reshape(totals, (-1, scorer.width))[:, TALLY_SIZE:]
        self.lengths: Integers = counts[
            :, BleuCounts.REF_LENGTH.start
        ].copy()  # of the references, in tokens

    def characters(self) -> Integers:
        """How much text each segment has in all."""
        first = self.outputs[0]
        if not first.is_text:
            return self.lengths * 6 * (len(self.outputs) + 1)
        columns = [cells(rows.hypotheses) for rows in self.outputs]
        columns.append(tuple(map("".join, _written_references(first))))
        if "sources" in self.about:
            columns.append(tuple(self.about["sources"]))
        total: Integers = np.sum([np.fromiter(map(len, one), np.int64) for one in columns], axis=0)
        return total

    def excerpt(self, numbers: list[int]) -> Excerpt:
        outputs = [rows.take(numbers) for rows in self.outputs]
        first, kept = outputs[0], KeptCuts()
        systems = []
        for rows in outputs:
            rows.cuts = kept
            segments = self.engine.count(rows, "cuts").each
            systems.append([row[0] for row in segments])
        references = [row[1:] for row in segments]
        hypotheses = [
            _shown(text, cut)
            for rows, cuts in zip(outputs, systems, strict=True)
            for text, cut in zip(cells(rows.hypotheses), cuts, strict=True)
        ]
        if first.is_text:
            texts = _written_references(first)
        else:
            texts = [[_shown(None, cut).text for cut in row] for row in references]
        return Excerpt(texts, hypotheses, *clipped_matches(systems, references, self.order))


def browser_data(comparison: Comparison, corpus: ReportText) -> dict[str, Any]:
    """Past the limits: the most telling segments, and the n-grams of a random sample."""
    metrics = list(comparison.metrics.values())
    scores = [_sentence_scores(one) for one in metrics]
    signs = [1 if one.metric.higher_is_better else -1 for one in metrics]
    characters = corpus.characters()
    kept = _as_many_as_fit(most_telling_first(signs[0] * scores[0], corpus.lengths), characters)
    shuffled = np.random.default_rng(comparison.plan.seed).permutation(comparison.segments)
    sample = _as_many_as_fit(shuffled, characters)
    excerpt, names = corpus.excerpt(kept), comparison.systems
    sampled = excerpt if sample == kept or len(names) == 1 else corpus.excerpt(sample)
    return {
        "systems": names,
        "metrics": [
            {"name": name, "sign": sign, "scores": rows[:, kept].round(1).tolist()}
            for name, sign, rows in zip(comparison.metrics, signs, scores, strict=True)
        ],
        "numbers": [row + 1 for row in kept],
        "lengths": corpus.lengths[kept].tolist(),
        **{name: [values[row] for row in kept] for name, values in corpus.about.items()},
        "references": excerpt.references,
        "hypotheses": [one.text for one in excerpt.hypotheses],
        "marks": _marks(excerpt),
        "sampled": len(sample),
        "leads": _leads(sampled, len(names)),
    }


def _sentence_scores(found: MetricComparison) -> NDArray[np.float64]:
    score = found.score_rows
    return np.array([score(it.astype(np.int64), is_sentence=True) for it in found.counts.values()])


def _as_many_as_fit(preferred: Integers, characters: Integers) -> list[int]:
    rows = preferred[characters[preferred] <= MAX_CHARACTERS][:MAX_SEGMENTS]
    return sorted(rows[characters[rows].cumsum() <= MAX_CHARACTERS].tolist())


def _written_references(rows: Rows) -> list[list[str]]:
    return [list(filter(None, rows.references_of(row))) for row in range(rows.size)]


def _shown(segment: Any, cut: Cut) -> Shown:
    """The text as it was written if its tokens only divide it, and otherwise the tokens."""
    tokens = cut.tolist()
    if isinstance(segment, str) and cut.kind != "ids":
        pieces = tokens
        if "▁" in "".join(tokens) and "▁" not in segment:  # SentencePiece's space
            pieces = [token.replace("▁", "") for token in tokens]
        letters = "".join(pieces)
        for text in (segment, unicodedata.normalize("NFC", segment)):
            written = "".join(text.split())
            if len(written) == len(letters) and written.casefold() == letters.casefold():
                return Shown(text, list(map(len, pieces)))
    words = list(map(str, tokens))
    return Shown(" ".join(words), [len("".join(word.split())) for word in words])


def _marks(excerpt: Excerpt) -> list[list[int]]:
    """A number for each token: its size in the tens, and its longest match in the units."""
    sizes = np.array([size for one in excerpt.hypotheses for size in one.sizes], np.int64)
    marks = (10 * sizes + excerpt.longest).tolist()
    bounds = accumulate((len(one.sizes) for one in excerpt.hypotheses), initial=0)
    return [marks[start:stop] for start, stop in pairwise(bounds)]


def _leads(excerpt: Excerpt, systems: int) -> list[list[list[Any]]]:
    """[a][b][n - 1] lists the n-grams on which a leads b, each with a's and b's matches."""
    phrases: dict[tuple[int, int], str] = {}

    def listed(order: int, table: MatchedNgrams, system: int, other: int) -> list[list[Any]]:
        entries = table.leads(system, other, _NGRAMS_A_LIST)
        for entry in entries:
            if (order, entry) not in phrases:
                hypothesis = excerpt.hypotheses[table.hypotheses[entry]]
                phrases[order, entry] = hypothesis.phrase(table.starts[entry], order)
        return [[phrases[order, it], *table.counts[[system, other], it].tolist()] for it in entries]

    tables = list(enumerate(excerpt.ngrams, 1))
    return [
        [[listed(order, table, a, b) for order, table in tables] for b in range(systems)]
        for a in range(systems)
    ]
