"""A comparison of systems as tables."""

from __future__ import annotations

import math

from parbleu.analysis.comparison import ALPHA, FEW_SEGMENTS, TESTS, Comparison, MetricComparison
from parbleu.report.tables import Figure, Tabular, Value

_PLAIN_SCORE = ("score", "mean", "low", "high", "half_width", "rank")
_PLAIN_PAIR = ("other", "difference", "difference_low", "difference_high", "p_raw", "p")


def comparison_tables(comparison: Comparison, form: str, width: int) -> list[Tabular]:
    """The tables to show one after another. `width` is the number of decimals in a score."""
    if form == "csv":
        return [_plain(comparison, width)]
    tables = [_scores(comparison, form, width)]
    if comparison.plan.test and form != "latex":  # a paper's table has ranks or p-values in it
        tables.append(_pairs(comparison, width))
    signatures = [f"{name}|{one.signature}" for name, one in comparison.metrics.items()]
    return [*tables[:-1], tables[-1]._replace(notes=[*method_notes(comparison), *signatures])]


def method_notes(comparison: Comparison) -> list[str]:
    """What a reader needs to know of the method, a sentence or two each."""
    plan = comparison.plan
    notes = [f"Intervals are 95%, from {plan.resamples:,} bootstrap resamples."]
    if comparison.segments < FEW_SEGMENTS:
        notes[0] += f" With under {FEW_SEGMENTS} segments they are too narrow."
    if plan.test:
        pairs = len(next(iter(comparison.metrics.values())).pairs)
        notes.append(
            f"p is by {TESTS[plan.test]} ({plan.trials or plan.resamples:,} trials)"
            + (f", Holm-corrected for {pairs:,} pairs" if pairs > 1 else "")
            + f"; * marks p ≤ {ALPHA}."
        )
    if plan.test and plan.baseline is None:
        notes.append("Each system is significantly better than all those of a later rank.")
    return notes


def shown_p(p: float, decimals: int = 4) -> str:
    """Rounded up, so that it never reads as 0 or as more significant than it is."""
    return f"{math.ceil(round(p * 10**decimals, 6)) / 10**decimals:.{decimals}f}"


def _scores(comparison: Comparison, form: str, width: int) -> Tabular:
    plan = comparison.plan
    is_ranked = plan.test is not None and plan.baseline is None
    names = next(iter(comparison.metrics.values())).ranking if is_ranked else comparison.systems
    header = ["System"]
    columns: list[list[Value]] = [list(names)]
    for label, one in comparison.metrics.items():
        scores = [one.systems[name] for name in names]
        best = one.systems[one.ranking[0]].score if len(names) > 1 else None
        header.append(label)
        columns.append(
            [
                Figure(f"{it.score:.{width}f} ± {it.half_width:.{width}f}", it.score == best)
                for it in scores
            ]
        )
        if is_ranked:
            header.append("Rank")
            columns.append([it.rank for it in scores])
        elif plan.baseline is None:
            header.append("Mean")
            columns.append([it.mean for it in scores])
        elif form == "latex":
            header.append("p")
            columns.append([_latex_p(one, name, plan.baseline) for name in names])
    return Tabular(header, list(zip(*columns, strict=True)))


def _latex_p(one: MetricComparison, name: str, baseline: str) -> Figure:
    if name == baseline:
        return Figure("--")
    pair = one.pair(name, baseline)
    return Figure(shown_p(pair.p) + r"\rlap{$^*$}" * pair.significant)


def _pairs(comparison: Comparison, width: int) -> Tabular:
    rows: list[list[Value]] = [
        [
            label,
            pair.system,
            pair.other,
            Figure(f"{pair.difference:+.{width}f}"),
            Figure(f"[{pair.low:+.{width}f}, {pair.high:+.{width}f}]"),
            Figure(shown_p(pair.p)),
            "*" * pair.significant,
        ]
        for label, one in comparison.metrics.items()
        for pair in one.pairs
    ]
    return Tabular(["Metric", "System", "Against", "Difference", "Interval", "p", ""], rows)


def _plain(comparison: Comparison, width: int) -> Tabular:
    """A row for each system and each other that it was tested against; for no test, a system."""
    plan = comparison.plan
    rows: list[list[Value]] = []
    for label, one in comparison.metrics.items():
        tests: dict[str, list[list[Value]]] = {name: [] for name in one.systems}
        mirrored = [pair.reversed() for pair in one.pairs if plan.baseline is None]
        for pair in mirrored + one.pairs:
            p_values = [Figure(shown_p(p, max(width, 6))) for p in (pair.p_raw, pair.p)]
            tests[pair.system].append([pair.other, pair.difference, pair.low, pair.high, *p_values])
        untested: list[Value] = [None] * len(_PLAIN_PAIR) if plan.test else []
        for name, score in one.systems.items():
            own = [label, name, *(getattr(score, field) for field in _PLAIN_SCORE)]
            rows += [[*own, *test, one.signature] for test in tests[name] or [untested]]
    pair_fields = _PLAIN_PAIR if plan.test else ()
    return Tabular(["metric", "system", *_PLAIN_SCORE, *pair_fields, "signature"], rows)
