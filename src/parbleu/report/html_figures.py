"""The numbers and positions behind the report's chart and tables, for one metric."""

from __future__ import annotations

import math
from statistics import median
from typing import NamedTuple

import numpy as np

from parbleu.analysis.comparison import MetricComparison, Pair
from parbleu.analysis.differences import length_bands
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.metric import Metric
from parbleu.report.html_segments import ReportText
from parbleu.scoring.scoreboard import filled, rows_by_label
from parbleu.segments.chunks import in_memory
from parbleu.segments.rows import References

MAX_GROUPS = 40
_LENGTH_BANDS = 6
_FULL_SHADE = 0.15  # this far from a column's median, as a share of it


class Axis(NamedTuple):
    ticks: list[float]

    @classmethod
    def around(cls, low: float, high: float) -> Axis:
        """About eight ticks, at round numbers."""
        rough = max(high - low, 0.5) / 8
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= rough)
        first, last = math.floor(low / step), math.ceil(high / step)
        if first == last:
            first, last = (first - 1, last) if first else (0, 1)
        return cls([round(step * i, 6) for i in range(first, last + 1)])

    def place(self, value: float) -> str:
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


class Subset(NamedTuple):
    """Each system's score on one part of the test set."""

    name: str
    size: int
    scores: dict[str, float]
    sign: int  # -1 where lower is better

    def is_best(self, system: str) -> bool:
        best = max(self.sign * score for score in self.scores.values())
        return len(self.scores) > 1 and self.sign * self.scores[system] == best

    def shade(self, system: str) -> float:
        """From -1, far worse than the median system, to 1."""
        middle = median(self.scores.values())
        lead = self.sign * (self.scores[system] - middle) / max(_FULL_SHADE * middle, 1)
        return round(min(max(lead, -1), 1), 2)


class View(NamedTuple):
    name: str
    found: MetricComparison
    sign: int
    axis: Axis
    pairs: dict[tuple[str, str], Pair]  # both ways round
    rivals: list[str]  # the systems that cannot be told apart from the best
    is_bleu: bool
    by_length: list[Subset]
    by_group: list[Subset]
    groups: int  # including those too small to be shown


def view(name: str, found: MetricComparison, corpus: ReportText) -> View:
    sign = 1 if found.metric.higher_is_better else -1
    ends = [end for one in found.systems.values() for end in (one.low, one.score, one.high)]
    pairs = {(it.system, it.other): it for pair in found.pairs for it in (pair, pair.reversed())}
    best, *others = found.ranking
    rivals = [one for one in others if (best, one) in pairs and not pairs[best, one].significant]
    groups = rows_by_label(corpus.about.get("labels", []))
    return View(
        name,
        found,
        sign,
        Axis.around(min(ends), max(ends)),
        pairs,
        rivals,
        isinstance(found.metric, BLEU),
        _by_length(found, corpus, sign),
        _by_group(found, corpus, groups, sign),
        len(groups),
    )


def _by_length(found: MetricComparison, corpus: ReportText, sign: int) -> list[Subset]:
    columns = []
    for name, rows in length_bands(corpus.lengths, _LENGTH_BANDS).items():
        sums = [counts[rows].sum(axis=0, dtype=np.int64) for counts in found.counts.values()]
        scores = found.score_rows(np.array(sums)).tolist()
        columns.append(Subset(name, len(rows), dict(zip(found.counts, scores, strict=True)), sign))
    return columns


def _by_group(
    found: MetricComparison, corpus: ReportText, groups: dict[str, list[int]], sign: int
) -> list[Subset]:
    """Groups are counted afresh, since each chooses its own tokenizer."""
    largest = set(sorted(groups, key=lambda label: -len(groups[label]))[:MAX_GROUPS])
    shown = {label: rows for label, rows in groups.items() if label in largest}
    if not shown or not isinstance(found.metric, Metric):
        return []
    columns = {label: Subset(label, len(rows), {}, sign) for label, rows in shown.items()}
    systems = {
        name: rows.hypotheses for name, rows in zip(found.systems, corpus.outputs, strict=True)
    }
    references = References.from_streams(corpus.outputs[0].references, reused=False)
    for row in filled(
        [found.metric], in_memory(systems, references, corpus.about["labels"])
    ).results():
        if row.group in columns:
            columns[row.group].scores[row.system] = row.results[0].score
    return list(columns.values())
