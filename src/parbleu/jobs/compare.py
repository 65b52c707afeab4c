"""Intervals, paired tests and the report, for files."""

from __future__ import annotations

import os
from collections.abc import Sequence

from parbleu.analysis.comparison import Comparison
from parbleu.analysis.plan import Testing, check, systems_of
from parbleu.analysis.study import Study
from parbleu.errors import InputError
from parbleu.jobs.request import Listener, Request, conclude, open_source
from parbleu.segments.chunks import held
from parbleu.segments.rows import References


def compare(
    request: Request,
    testing: Testing,
    listener: Listener,
    *,
    against_first: bool = False,
    with_report: bool = False,
) -> tuple[Comparison, str | None]:
    """The comparison, and its page of HTML if that is wanted. Only then is the text held."""
    check(testing)
    source = open_source(request.files, listener)
    systems = list(systems_of(source.names.systems, testing.runs))
    if against_first:
        if len(systems) < 2:
            raise InputError("A paired test needs two systems or more: -i BASELINE OTHER...")
        testing = testing._replace(baseline=systems[0])
    elif testing.baseline is not None:
        testing = testing._replace(
            baseline=_named(testing.baseline, systems, request.files.systems)
        )
    study = study_for(request, testing, listener)
    if not with_report:
        return study.of_source(source), None
    from parbleu.report.html import render_report

    source, text = held(study.at_level(source))
    comparison = study.of_source(source)
    return comparison, render_report(
        comparison,
        dict(zip(source.names.systems, text.systems, strict=True)),
        References.from_streams(text.references),
        sources=text.sources,
        labels=text.labels,
        ids=text.ids if source.names.row != "line" else None,
    )


def study_for(request: Request, testing: Testing, listener: Listener) -> Study:
    return Study(
        request.metrics, testing, listener.notify, lambda board: conclude(board, request, listener)
    )


def _named(baseline: str, names: Sequence[str], inputs: Sequence[str]) -> str:
    """The system that goes by this name, or that was read from this path."""
    if baseline in names:
        return baseline
    path, paths = os.path.realpath(baseline), list(map(os.path.realpath, inputs))
    if path in paths and len(paths) == len(names):
        return names[paths.index(path)]
    # Where one input gave several systems, a name is still the end of its path.
    ends = [name for name in names if os.path.abspath(baseline).endswith(os.sep + name)]
    return ends[0] if len(ends) == 1 and len(paths) != len(names) else baseline
