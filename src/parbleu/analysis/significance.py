"""Is one system better than another? `compare`, which turns a caller's containers into a study."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from parbleu.analysis.comparison import Comparison
from parbleu.analysis.given import as_numbers
from parbleu.analysis.plan import SEED, Systems, Testing
from parbleu.analysis.sets import SetSource, about_set
from parbleu.analysis.study import Study
from parbleu.errors import InputError, Notify, warn
from parbleu.metrics.registry import MetricLike, as_metrics
from parbleu.scoring.groups import as_labels
from parbleu.segments.chunks import GivenScores, Source, each_given, in_memory

_SYSTEMS = (
    "systems must give each system's name with its hypotheses, "
    'as in compare({"a": a, "b": b}, references).'
)
_SCORES = (
    "scores must give each metric's name with each system's scores, "
    'as in scores={"comet": {"a": [0.8, 0.7], "b": [0.9, 0.6]}}.'
)


def compare(
    systems: Mapping[str, Any] | None = None,
    references: Any = None,
    metrics: Iterable[MetricLike] | MetricLike = None,
    *,
    documents: Any = None,
    groups: Any = None,
    scores: Mapping[str, Any] | None = None,
    runs: Mapping[str, Iterable[str]] | None = None,
    unit: str | None = None,
    level: str = "segment",
    test: str | None = "ar",
    baseline: str | None = None,
    seed: int = SEED,
    resamples: int | None = None,
    trials: int | None = None,
) -> Comparison:
    """Score systems with 95% intervals, test their differences, and rank them.

    For test sets that are kept apart, put a dictionary by set in place of each column: the
    references, each system's hypotheses, the documents and each system's scores.

    Args:
        systems: Each system's name, with its hypotheses. A data frame's columns will do.
        references: `references[i]` belongs to each system's `hypotheses[i]`.
        metrics: Metric objects, or the names bleu, chrf and ter. BLEU, if there are references.
        documents: The id of each segment's document.
        groups: Each segment's set. Each set is compared too, and so is their macro-average.
        scores: Other metrics' scores: by metric and then by system, a number or None for each
            segment. A name that ends in `:lower` or `:higher` says which is better.
        runs: A system's name, with the names in `systems` that are its training runs.
        unit: What to resample: document, block (of consecutive segments) or segment. By default,
            documents if they are given, and otherwise blocks.
        level: document joins each document's segments, and scores those.
        test: ar (approximate randomisation), bootstrap, or None for intervals alone.
        baseline: Test only the pairs with this system. There are then no ranks.
        seed: The same seed gives the same result.
        resamples: Of the bootstrap: 1,000, or 100 a pair if it is the test and that is more.
        trials: Of approximate randomisation: 10,000, or 100 a pair if that is more.
    """
    outputs = {} if systems is None else named_outputs(systems)
    given = _given_scores(scores, outputs)
    if not outputs and not given:
        raise InputError("There are no systems to compare.")
    if given and metrics is None and references is None:
        metrics = []
    chosen = (
        [] if given and isinstance(metrics, (list, tuple)) and not metrics else as_metrics(metrics)
    )
    if chosen and (references is None or not outputs):
        raise InputError(f"{chosen[0].name} needs systems and references. Without, pass scores=.")
    testing = Testing(test, baseline, seed, resamples, trials, unit, level, _runs(runs))
    study, outputs = Study(chosen, testing, warn), outputs if chosen else {}
    first = references if chosen else next(iter(next(iter(given.values())).values()))
    if not isinstance(first, Mapping):
        return study.of_source(_source(outputs, references, documents, given, groups))
    if groups is not None:
        raise InputError("The input is divided into sets already. Leave out groups.")
    sets = _sets(outputs, references if chosen else None, documents, given)
    return study.of_sets(list(sets), order=list(outputs))


def named_outputs(systems: Any, usage: str = _SYSTEMS) -> dict[str, Any]:
    if hasattr(systems, "items"):
        items = list(systems.items())
    elif hasattr(systems, "columns"):  # Arrow or Polars
        names = getattr(systems, "column_names", systems.columns)
        items = [(name, systems[name]) for name in names]
    else:
        raise InputError(usage)
    outputs = {str(name): hypotheses for name, hypotheses in items}
    if len(outputs) < len(items):
        raise InputError("Two systems have the same name. Give each its own.")
    return outputs


def _given_scores(scores: Any, outputs: Mapping[str, Any]) -> GivenScores:
    metrics = {} if scores is None else named_outputs(scores, _SCORES)
    given = {metric: named_outputs(columns, _SCORES) for metric, columns in metrics.items()}
    for metric, columns in given.items():
        if not columns or any(isinstance(one, (int, float)) for one in columns.values()):
            raise InputError(_SCORES)
        if outputs and (unknown := [name for name in columns if name not in outputs]):
            raise InputError(
                f"There are {metric} scores for {unknown[0]!r}, which is not among the systems: "
                f"{', '.join(outputs)}."
            )
    return given


def _runs(runs: Any) -> Systems | None:
    if runs is None:
        return None
    if not isinstance(runs, Mapping) or not all(
        isinstance(names, Iterable) and not isinstance(names, str) for names in runs.values()
    ):
        raise InputError(
            "runs must give each system's name with the names of its runs, "
            'as in runs={"a": ["a1", "a2", "a3"]}.'
        )
    return {str(system): list(map(str, names)) for system, names in runs.items()}


def _source(
    outputs: Mapping[str, Any], references: Any, documents: Any, given: GivenScores, groups: Any
) -> Source:
    ids = None if documents is None else as_labels(documents, "documents")
    if ids and None in ids:
        raise InputError(
            f"Row {ids.index(None)} has no document. Give a segment that stands alone its own id."
        )
    labels = None if groups is None else as_labels(groups, "groups")
    return in_memory(outputs, references, labels, documents=ids, scores=each_given(given, _numbers))


def _numbers(metric: str, system: str, values: Any) -> Any:
    return as_numbers(metric, system, as_labels(values, f"{system}'s {metric} scores"))


def _sets(
    outputs: Mapping[str, Any], references: Any, documents: Any, given: GivenScores
) -> Iterator[SetSource]:
    columns = {f"The system {name!r}": column for name, column in outputs.items()}
    for metric, by_system in given.items():
        columns |= {f"{metric} for {name!r}": column for name, column in by_system.items()}
    documents = {} if documents is None else documents
    for what, column in (*columns.items(), ("documents", documents)):
        if not isinstance(column, Mapping):
            raise InputError(f"{what} must be a dictionary by set, as the other inputs are.")
        if unknown := [
            name for name in column if references is not None and name not in references
        ]:
            raise InputError(f"{what} has the set {unknown[0]!r}, which has no references.")
    for name in references or dict.fromkeys(name for one in columns.values() for name in one):
        present, scores = _in_set(outputs, name), {it: _in_set(given[it], name) for it in given}
        try:
            if outputs and not present:
                raise InputError("no system has it. Leave it out of the references.")
            if outputs and any(one.keys() - present.keys() for one in scores.values()):
                raise InputError("a system has scores but no output. Add its hypotheses.")
            theirs = references and references[name]
            source = _source(present, theirs, documents.get(name), scores, None)
        except InputError as error:
            raise about_set(error, name) from None
        yield SetSource(name, partial(_as_it_is, source))


def _as_it_is(source: Source, _: Notify) -> Source:
    return source


def _in_set(columns: Mapping[str, Any], name: Any) -> dict[str, Any]:
    return {system: sets[name] for system, sets in columns.items() if name in sets}
