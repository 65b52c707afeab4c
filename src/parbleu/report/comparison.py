"""A comparison of systems as tables."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from parbleu.analysis.comparison import Comparison, MetricComparison, Pair, SystemScore
from parbleu.analysis.plan import ALPHA, OVER_RUNS, TESTS, Plan
from parbleu.analysis.sets import listed
from parbleu.metrics.signature import Signature
from parbleu.report.grid import OF_RUNS, differing, grid
from parbleu.report.scores import ALL
from parbleu.report.tables import Figure, Tabular, Value, number
from parbleu.scoring.groups import MEAN, common_signature

_PLAIN_SCORE = ("score", "mean", "low", "high", "half_width")
_PLAIN_PAIR = ("other", "difference", "difference_low", "difference_high", "p_raw", "p")
_PLAIN_REST = ("signature", "rank_low", "rank_high", "sd", "segments", "unit", "units")
_MOST_PAIRS_OF_SETS = 60  # past this many rows, only the macro-average's are listed


def comparison_tables(comparison: Comparison, form: str, width: int) -> list[Tabular]:
    """The tables to show one after another. `width` is the number of decimals in a score."""
    parts = parts_of(comparison)
    if form == "csv":
        return [_plain(comparison, width)]
    if comparison.groups:
        tables = [
            it for label in _labels(comparison) for it in _sets(comparison, label, form, width)
        ]
    else:
        tables = [_scores(comparison, form, width)]
    pairs, elsewhere = [], []
    if comparison.plan.test and form != "latex":  # a paper's table has ranks or p-values in it
        count = sum(len(it.pairs) for *_, it in _each(parts))
        if comparison.groups and count > _MOST_PAIRS_OF_SETS:
            parts = {MEAN: parts[MEAN]}
            elsewhere = ["The pairs of each set are in the CSV and JSON."]
        pairs = [table] if (table := _pairs(parts, width)).rows else []
    notes = [*method_notes(comparison, form, bool(pairs)), *elsewhere, *_signatures(comparison)]
    *tables, last = *tables, *pairs
    return [*tables, last._replace(notes=notes)]


def interval_lines(comparison: Comparison, width: int) -> Iterator[str]:
    """A line for each system, set and metric. It is empty where the system lacks that."""
    parts, labels = parts_of(comparison).values(), _labels(comparison)
    for name, part, label in product(comparison.systems, parts, labels):
        found = part.metrics.get(label)
        if found is None or name not in found.systems:
            yield ""
        else:
            yield _score(found, name, "text", width + found.extra_decimals, "").text


def parts_of(comparison: Comparison) -> dict[Any, Comparison]:
    """The sets, their mean and the whole, each under its name. Without sets, the one is None."""
    if not comparison.groups:
        return {None: comparison}
    return comparison.groups | ({} if comparison.is_mean else {ALL: comparison})


def method_notes(comparison: Comparison, form: str = "text", has_pairs: bool = True) -> list[str]:
    """What a reader needs to know of the method, a sentence or two each."""
    plan, found = comparison.plan, list(_each(parts_of(comparison)))
    notes = [
        f"Intervals are 95%, from {plan.resamples:,} bootstrap resamples of {_units(comparison)}."
    ]
    if plan.test:
        notes.append(_of_tests(comparison, form, has_pairs))
    if _is_ranked(plan) and not (form == "latex" and comparison.groups):
        notes.append("A rank is the range of places that the significant differences leave open.")
    if any(it.sd is not None for _, _, one in found for it in one.systems.values()):
        notes.append(f"{OF_RUNS} Its intervals and tests include the variation between them.")
    if lower := dict.fromkeys(label for _, label, it in found if not it.metric.higher_is_better):
        notes.append(f"Lower is better in {' and '.join(lower)}.")
    for label, one in comparison.metrics.items():
        if one.segments < comparison.segments:
            notes.append(f"{label} is on {one.segments:,} of the {comparison.segments:,} segments.")
    caveats: dict[str, dict[Any, None]] = {}
    for name, _, one in found:
        caveats.setdefault(one.caveat(), {})[name] = None
    for text, names in caveats.items():
        if text:
            notes.append(f"{text[:-1]}, in {listed([*names])}." if comparison.groups else text)
    return notes


def shown_p(p: float, decimals: int = 4) -> str:
    """Rounded up, so that it never reads as 0 or as more significant than it is."""
    return f"{max(math.ceil(round(p * 10**decimals, 6)), 1) / 10**decimals:.{decimals}f}"


def _each(parts: Mapping[Any, Comparison]) -> Iterator[tuple[Any, str, MetricComparison]]:
    return ((name, *item) for name, part in parts.items() for item in part.metrics.items())


def _labels(comparison: Comparison) -> list[str]:
    return list(dict.fromkeys(label for _, label, _ in _each(parts_of(comparison))))


def _is_ranked(plan: Plan) -> bool:
    return plan.test is not None and plan.baseline is None


def _units(comparison: Comparison) -> str:
    if not comparison.groups:
        return next(iter(comparison.metrics.values())).shown_units
    kinds = dict.fromkeys(one.unit for name, _, one in _each(comparison.groups) if name != MEAN)
    return f"each set's {' or '.join(f'{kind}s' for kind in kinds)}"


def _of_tests(comparison: Comparison, form: str, has_pairs: bool) -> str:
    plan, pairs = comparison.plan, max(len(it.pairs) for *_, it in _each(parts_of(comparison)))
    text = "p is by a t-test over runs and test units"
    if plan.test != OVER_RUNS:
        text = f"p is by {TESTS[plan.test or '']} ({plan.trials or plan.resamples:,} trials)"
    if pairs > 1:
        text += ", Holm-corrected " + (
            "in each set" if comparison.groups else f"for {pairs:,} pairs"
        )
    if form == "latex" and plan.baseline is None:
        return f"{text}. The best is in bold, and a dagger marks p ≤ {ALPHA} against it."
    against = "" if plan.baseline is None else f" against {plan.baseline}"
    return f"{text}; * marks p ≤ {ALPHA}{against}." if has_pairs or against else f"{text}."


def _signatures(comparison: Comparison) -> list[str]:
    """One signature for each metric, which reruns it on every set."""
    found: dict[str, list[Signature]] = {}
    for _, label, one in _each(parts_of(comparison)):
        found.setdefault(label, []).append(Signature.parse(one.signature))
    return [f"{label}|{common_signature(some)}" for label, some in found.items()]


def _score(found: MetricComparison, name: str, form: str, decimals: int, after: str) -> Figure:
    one = found.systems[name]
    text = f"{number(one.score, decimals, form)} ± {one.half_width:.{decimals}f}{after}"
    best = found.systems[found.ranking[0]].score
    return Figure(text, len(found.systems) > 1 and one.score == best)


def _rank(one: SystemScore, form: str) -> str:
    return one.shown_rank.replace("-", "--") if form == "latex" else one.shown_rank


def _test_of(found: MetricComparison, name: str, plan: Plan) -> Pair | None:
    """Against the baseline, or else against the best."""
    try:
        return found.pair(name, found.ranking[0] if plan.baseline is None else plan.baseline)
    except KeyError:
        return None


def _latex_mark(pair: Pair | None, plan: Plan) -> str:
    mark = r"\dagger" if plan.baseline is None else "*"
    return rf"\rlap{{$^{mark}$}}" if pair and pair.significant else ""


def _scores(comparison: Comparison, form: str, width: int) -> Tabular:
    """Systems against metrics."""
    plan, names = comparison.plan, comparison.systems
    if _is_ranked(plan):
        names = list(dict.fromkeys([*next(iter(comparison.metrics.values())).ranking, *names]))
    header, columns = ["System"], [list[Value](names)]
    for label, found in comparison.metrics.items():
        cells = {name: _cells(found, name, plan, form, width) for name in found.systems}
        for title in next(iter(cells.values())):
            header.append(title or label)
            columns.append([cells[name][title] if name in cells else None for name in names])
    return Tabular(header, list(zip(*columns, strict=True)))


def _cells(
    found: MetricComparison, name: str, plan: Plan, form: str, width: int
) -> dict[str, Value]:
    """One system's cells under one metric, by heading. The score has an empty heading."""
    one, pair = found.systems[name], _test_of(found, name, plan)
    mark, decimals = _latex_mark(pair, plan) * (form == "latex"), width + found.extra_decimals
    cells: dict[str, Value] = {"": _score(found, name, form, decimals, mark * _is_ranked(plan))}
    if any(it.sd is not None for it in found.systems.values()):
        cells["sd"] = None if one.sd is None else Figure(f"{one.sd:.{decimals}f}")
    if _is_ranked(plan):
        cells["Rank"] = Figure(_rank(one, form)) if found.pairs else None
    elif plan.baseline is None:
        cells["Mean"] = Figure(number(one.mean, decimals, form))
    elif form == "latex":
        cells["p"] = Figure(shown_p(pair.p) + mark if pair else "--")
    return cells


def _sets(comparison: Comparison, label: str, form: str, width: int) -> list[Tabular]:
    """Sets against systems under one metric."""
    parts, plan = parts_of(comparison), comparison.plan
    sets = {str(name): one for name, it, one in _each(parts) if it == label}
    decimals = width + min(one.extra_decimals for one in sets.values())
    longest = max(len(it.shown_rank) for one in sets.values() for it in one.systems.values())

    def cell(found: MetricComparison, name: str) -> Value:
        one, pair, after = found.systems[name], _test_of(found, name, plan), ""
        if one.sd is not None:
            after += f", sd {one.sd:.{decimals}f}"
        if form == "latex":
            after += _latex_mark(pair, plan)
        elif plan.baseline is not None and pair and pair.significant:
            after += r" \*" if form == "markdown" else " *"
        elif one.rank_range:
            rank = f" ({one.shown_rank})" if found.pairs else ""  # alone, it has beaten nothing
            after += rank.ljust(longest + 3) if form == "text" else rank  # so that digits line up
        elif form == "text" and plan.baseline not in (None, name):
            after += "  "
        return _score(found, name, form, decimals, after)

    cells = {at: {name: cell(one, name) for name in one.systems} for at, one in sets.items()}
    facts = differing(
        {at: Signature.parse(one.signature) for at, one in sets.items() if at != MEAN}
    )
    return grid(label, cells, comparison.systems, facts, form, width)


def _pairs(parts: Mapping[Any, Comparison], width: int) -> Tabular:
    is_grouped = MEAN in parts
    rows: list[list[Value]] = []
    for group, label, one in _each(parts):
        for pair in one.pairs:
            difference, low, high = (f"{it:+.{width + one.extra_decimals}f}" for it in pair[2:5])
            figures = map(Figure, [difference, f"[{low}, {high}]", shown_p(pair.p)])
            names = [str(group)] * is_grouped + [label, pair.system, pair.other]
            rows.append([*names, *figures, "*" * pair.significant])
    header = ["Metric", "System", "Against", "Difference", "Interval", "p", ""]
    return Tabular(["Group"] * is_grouped + header, rows)


def _plain(comparison: Comparison, width: int) -> Tabular:
    """For CSV: a row for each tested pair, and one for each system that is in no pair."""
    is_grouped, plan = bool(comparison.groups), comparison.plan
    rows: list[list[Value]] = [
        [*[str(group)] * is_grouped, label, *row]
        for group, label, one in _each(parts_of(comparison))
        for row in _plain_rows(one, plan, width + one.extra_decimals)
    ]
    header = ["metric", "system", *_PLAIN_SCORE, "rank", *_PLAIN_PAIR * bool(plan.test)]
    return Tabular(["group"] * is_grouped + [*header, *_PLAIN_REST], rows)


def _plain_rows(found: MetricComparison, plan: Plan, width: int) -> Iterator[list[Value]]:
    def figures(*values: float | None) -> list[Value]:
        return [None if value is None else Figure(f"{value:.{width}f}") for value in values]

    tests: dict[str, list[list[Value]]] = {name: [] for name in found.systems}
    for pair in [pair.reversed() for pair in found.pairs if plan.baseline is None] + found.pairs:
        p_values = [Figure(shown_p(p, max(width, 6))) for p in (pair.p_raw, pair.p)]
        tests[pair.system].append([pair.other, *figures(*pair[2:5]), *p_values])
    untested: list[Value] = [None] * len(_PLAIN_PAIR) if plan.test else []
    for name, one in found.systems.items():
        own = [name, *figures(*(getattr(one, field) for field in _PLAIN_SCORE)), one.rank]
        rest = [found.signature, *(one.rank_range or (None, None)), *figures(one.sd)]
        for test in tests[name] or [untested]:
            yield [*own, *test, *rest, found.segments, found.unit, found.units]
