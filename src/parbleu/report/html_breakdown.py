"""The numbers behind the report's breakdown of one set. A system with runs has their mean."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from parbleu.analysis.comparison import Comparison, MetricComparison
from parbleu.analysis.differences import Integers
from parbleu.analysis.lengths import DIFFERENCE_BANDS, length_bands, length_differences
from parbleu.analysis.word_accuracy import FREQUENCY_BANDS, word_accuracy
from parbleu.counting.chooser import BY_ROW
from parbleu.counting.stats import Stats
from parbleu.counting.tally import Tally
from parbleu.metrics.bleu import BLEU, BLEUResult
from parbleu.metrics.metric import scorer_of
from parbleu.report.html_figures import is_scored
from parbleu.report.html_inputs import outputs_of
from parbleu.report.html_segments import as_many_as_fit
from parbleu.report.html_tokens import Reading
from parbleu.segments.chunks import rows_by_label

MAX_COUNTED_BYTES = 30_000_000  # of one set, for its words and lengths
_LENGTH_BANDS = 6
_MOST_LABELS = 40

Runs = Mapping[str, Sequence[str]]  # each system's outputs


def breakdown_of(
    part: Comparison, reading: Reading, sizes: Integers, labels: Sequence[Any]
) -> dict[str, Any]:
    """`labels` has one for each row, or is empty if they are to get no table."""
    return {
        "nrefs": reading.nrefs,
        "tokenizer": reading.tokenizer,
        "order": reading.order,
        "metrics": [
            {
                "metric": label,
                "precisions": _precisions(one),
                "by_length": _by_length(one, reading),
                "by_label": _by_label(one, labels) if labels else None,
            }
            for label, one in part.metrics.items()
        ],
        **_of_tokens(part, reading, sizes),
    }


def _precisions(found: MetricComparison) -> dict[str, Any] | None:
    """For BLEU: each order's precision, and then the brevity penalty and the length ratio."""
    if not isinstance(found.metric, BLEU):
        return None
    values = {}
    for name, counts in found.counts.items():
        total = (*Tally(), *counts.sum(axis=0, dtype=np.int64).tolist())
        stats = Stats(scorer_of(found.metric).identity, totals={BY_ROW: total})
        one = BLEUResult(found.metric, stats)
        values[name] = [*one.precisions, one.bp, one.sys_len / one.ref_len if one.ref_len else 0]
    return _table(values, _runs(found), [1] * found.metric.max_order + [3, 3])


def _by_length(found: MetricComparison, reading: Reading) -> dict[str, Any]:
    scored = np.flatnonzero(is_scored(found))
    return _by_band(found, scored, length_bands(reading.lengths[scored], _LENGTH_BANDS))


def _by_label(found: MetricComparison, labels: Sequence[Any]) -> dict[str, Any]:
    scored = np.flatnonzero(is_scored(found))
    members = rows_by_label([str(labels[row]) for row in scored.tolist()])
    largest = sorted(members.items(), key=lambda item: -len(item[1]))[:_MOST_LABELS]
    return _by_band(found, scored, dict(largest)) | {"count": len(members)}


def _by_band(found: MetricComparison, scored: Integers, bands: Mapping[str, Any]) -> dict[str, Any]:
    """Each system's score on each band of rows. A band lists its rows as positions in `scored`."""
    values = {
        name: found.score_rows(
            np.array([counts[scored[rows]].sum(axis=0, dtype=np.int64) for rows in bands.values()])
        )
        for name, counts in found.counts.items()
    }
    table = _table(values, _runs(found), [1 + found.extra_decimals] * len(bands))
    return table | {"bands": list(bands), "sizes": list(map(len, bands.values()))}


def _of_tokens(part: Comparison, reading: Reading, sizes: Integers) -> dict[str, Any]:
    """Word accuracy and differences in length, against each segment's first reference.

    Past the limit on size, they are counted on a random sample.
    """
    shuffled = np.random.default_rng(part.plan.seed).permutation(part.segments)
    sample = sorted(as_many_as_fit(shuffled, sizes, MAX_COUNTED_BYTES).tolist())
    cuts, outputs = reading.cuts(sample), outputs_of(part)
    references = [row[0] for row in cuts.references]
    runs = {name: own for one in part.metrics.values() for name, own in _runs(one).items()}

    words = word_accuracy(cuts.outputs, references)
    present = np.flatnonzero(words.expected)
    scores = dict(zip(outputs, words.f_measure[:, present], strict=True))
    counts = dict(zip(outputs, length_differences(cuts.outputs, references), strict=True))
    return {
        "sampled": len(sample),
        "by_frequency": _table(scores, runs, [1] * len(present))
        | {
            "bands": [_ranges(FREQUENCY_BANDS)[band + 1] for band in present],
            "sizes": words.expected[present].tolist(),
        },
        "by_difference": _table(counts, runs, [0] * (len(DIFFERENCE_BANDS) + 1))
        | {"bands": _ranges(DIFFERENCE_BANDS)},
    }


def _ranges(starts: Sequence[int]) -> list[tuple[int | None, int | None]]:
    """The least and the most in each band, with the open ones at either end."""
    return list(zip([None, *starts], [*(start - 1 for start in starts), None], strict=True))


def _runs(found: MetricComparison) -> Runs:
    return {name: list(one.runs) or [name] for name, one in found.systems.items()}


def _table(values: Mapping[str, Any], runs: Runs, decimals: Sequence[int]) -> dict[str, Any]:
    """`values` has a row for each output, and `decimals` an item for each column."""
    rows = [
        [system, [round(fmean(values[it][n] for it in own), to) for n, to in enumerate(decimals)]]
        for system, own in runs.items()
    ]
    return {"rows": rows, "decimals": decimals}
