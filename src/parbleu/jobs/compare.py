"""Intervals, paired tests and the report, for files."""

from __future__ import annotations

from typing import NamedTuple

from parbleu.analysis.comparison import Comparison
from parbleu.analysis.significance import SEED, compare_board, plan_for, segment_counts
from parbleu.errors import InputError
from parbleu.jobs.request import Listener, Request, conclude, open_source
from parbleu.scoring.scoreboard import filled
from parbleu.segments.chunks import held
from parbleu.segments.rows import References


class Testing(NamedTuple):
    """As for `parbleu.compare`."""

    test: str | None = "ar"
    baseline: str | None = None
    seed: int = SEED
    resamples: int | None = None
    trials: int | None = None
    first_is_baseline: bool = False


def compare(
    request: Request, testing: Testing, listener: Listener, *, with_report: bool = False
) -> tuple[Comparison, str | None]:
    """The comparison, and its page of HTML if that is wanted. Only then is the text held."""
    source = open_source(request.files, listener)
    systems, baseline = list(source.names.systems), testing.baseline
    if testing.first_is_baseline:
        if len(systems) < 2:
            raise InputError("A paired test needs two systems or more: -i BASELINE OTHER...")
        baseline = systems[0]
    test, _, seed, resamples, trials, _ = testing
    plan = plan_for(systems, test, baseline, seed, resamples, trials, listener.notify)
    if with_report:
        source, text = held(source)
    board = filled(request.metrics, source, segment_counts)
    comparison = compare_board(board, conclude(board, request, listener), plan)
    if not with_report:
        return comparison, None
    from parbleu.report.html import render_report

    return comparison, render_report(
        comparison,
        dict(zip(systems, text.systems, strict=True)),
        References.from_streams(text.references),
        sources=text.sources,
        labels=text.labels,
        ids=text.ids if source.names.row == "id" else None,
    )
