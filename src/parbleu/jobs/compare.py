"""Intervals, paired tests and the report, for files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from parbleu.analysis.comparison import Comparison
from parbleu.analysis.plan import Testing, check
from parbleu.analysis.sets import SetSource
from parbleu.analysis.study import Study
from parbleu.errors import InputError, Notify
from parbleu.jobs.request import Files, Listener, Request, notices_of, open_source
from parbleu.readers.specs import expanded
from parbleu.segments.chunks import Source, by_label, held

HeldSets = dict[Any, Source]  # by the set's name, or under None if there is only the one input


def compare(
    request: Request,
    testing: Testing,
    listener: Listener,
    *,
    against_first: bool = False,
    with_report: bool = False,
    locale: str | None = None,
) -> tuple[Comparison, str | None]:
    """The comparison, and its page of HTML if that is wanted. Only then is the text held."""
    if not with_report:
        return _compared(request, testing, listener, against_first, None), None
    from parbleu.report.html import report_page

    texts: HeldSets = {}
    comparison = _compared(request, testing, listener, against_first, texts)
    return comparison, report_page(comparison, texts.get(None, texts), locale)


def _compared(
    request: Request,
    testing: Testing,
    listener: Listener,
    against_first: bool,
    texts: HeldSets | None,
) -> Comparison:
    """Where `texts` is given, each set's text is put there for the report."""
    check(testing)
    notices = partial(notices_of, request=request)
    study = Study(request.metrics, testing, listener.notify, notices, request.threads)

    def against(systems: Sequence[str]) -> Study:
        baseline = _baseline(testing.baseline, against_first, systems, request.files)
        return study._replace(testing=testing._replace(baseline=baseline))

    def kept(name: Any, source: Source, notify: Notify) -> Source:
        if texts is not None:
            source, _ = held(study.at_level(source, notify))
            texts.update((name is not None and by_label(source)) or {name: source})
        return source

    def keeping(one: SetSource) -> SetSource:
        return one._replace(open=lambda notify: kept(one.name, one.open(notify), notify))

    if request.files.is_one_source:
        source = open_source(request.files, listener)
        return against(source.names.systems).of_source(kept(None, source, listener.notify))
    from parbleu.jobs.sets import open_sets

    sources, order = open_sets(request, listener)
    sets, systems = study.gathered(list(map(keeping, sources)), order)
    listener.progress("Resampling", None)
    return against(list(systems)).of_evidence(sets, systems)


def _baseline(name: str | None, or_first: bool, systems: Sequence[str], files: Files) -> str | None:
    if or_first and len(systems) < 2:
        raise InputError("A paired test needs two systems or more: -i BASELINE OTHER...")
    if name is None or name in systems:
        return systems[0] if name is None and or_first else name
    if not files.has_patterns:
        return _read_from(name, systems, expanded(files.systems))
    from parbleu.jobs.layout import systems_read_from

    found = systems_read_from(name, files).intersection(systems)
    return found.pop() if len(found) == 1 else _read_from(name, systems, [])


def _read_from(baseline: str, names: Sequence[str], inputs: Sequence[str]) -> str:
    """The system that was read from this path."""
    path, paths = os.path.realpath(baseline), list(map(os.path.realpath, inputs))
    if path in paths and len(paths) == len(names):
        return names[paths.index(path)]
    # Where one input gave several systems, a name is still the end of its path.
    ends = [name for name in names if os.path.abspath(baseline).endswith(os.sep + name)]
    return ends[0] if len(ends) == 1 and len(paths) != len(names) else baseline
