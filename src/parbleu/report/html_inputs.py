"""The text that goes with a comparison, from a caller's containers or a job's sources, by set."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from parbleu.analysis.comparison import Comparison
from parbleu.analysis.sets import about_set
from parbleu.analysis.significance import named_outputs
from parbleu.errors import InputError
from parbleu.metrics.metric import Metric, scorer_of
from parbleu.metrics.signature import Signature
from parbleu.report.scores import ALL
from parbleu.scoring.groups import MEAN, as_labels
from parbleu.segments.checks import Names
from parbleu.segments.chunks import Chunk, Source, held, rows_by_label
from parbleu.segments.columns import Column, as_column, take
from parbleu.segments.documents import at_level
from parbleu.segments.rows import References

Sources = Source | Mapping[Any, Source]  # by set, if the sets were kept apart

_ABOUT = ("sources", "labels", "ids", "documents")


class SetText(NamedTuple):
    """One set's rows. A comparison of given scores may have no columns at all."""

    numbers: Sequence[int]  # of the rows in their input, from 1
    outputs: dict[str, Column]
    references: list[Column]
    about: dict[str, Sequence[Any]]  # any of sources, labels, ids and documents

    def part(self, rows: Sequence[int]) -> SetText:
        return SetText(
            [self.numbers[row] for row in rows],
            {name: take(column, rows) for name, column in self.outputs.items()},
            [take(column, rows) for column in self.references],
            {name: [values[row] for row in rows] for name, values in self.about.items()},
        )


def texts_by_set(comparison: Comparison, sources: Sources) -> dict[Any, SetText]:
    """Each set's text, under the name that `parts_of` gives the set. The mean has no text."""
    if not isinstance(sources, Source):
        return {name: _text(comparison.groups[name], one) for name, one in sources.items()}
    whole = _text(comparison, sources)
    if not comparison.groups:
        return {None: whole}
    members = rows_by_label(whole.about.get("labels", ()))
    sizes = {name: one.segments for name, one in comparison.groups.items() if name != MEAN}
    if {name: len(rows) for name, rows in members.items()} != sizes:
        raise InputError("The comparison has groups. Pass the same ones to the report, as labels=.")
    unlabelled = whole._replace(about={k: v for k, v in whole.about.items() if k != "labels"})
    return {name: unlabelled.part(rows) for name, rows in members.items()} | {ALL: whole}


def level_of(comparison: Comparison) -> str:
    """What each row is: a segment, or a document."""
    parts = [*comparison.groups.values(), comparison]
    signature = next(one.signature for part in parts for one in part.metrics.values())
    return str(Signature.parse(signature).get("level", "segment"))


def metrics_of(comparison: Comparison) -> list[Metric[Any]]:
    """The metrics that read text, as opposed to given scores. They are the same in every set."""
    first = next(iter(comparison.groups.values()), comparison)
    return [one.metric for one in first.metrics.values() if isinstance(one.metric, Metric)]


def outputs_of(part: Comparison) -> list[str]:
    """The systems, with each one's runs in its place."""
    return list(dict.fromkeys(name for one in part.metrics.values() for name in one.counts))


def as_sources(comparison: Comparison, systems: Any, columns: Mapping[str, Any]) -> Sources:
    """`columns` has the references, and those of `_ABOUT`. Any may be None."""
    outputs = {} if systems is None else named_outputs(systems)
    given = {name: column for name, column in columns.items() if column is not None}
    if not comparison.is_mean:
        return _source(comparison, outputs, given)
    for name, column in (*outputs.items(), *given.items()):
        if not isinstance(column, Mapping):
            raise InputError(f"The sets were kept apart, so {name} must be a dictionary by set.")

    def within(name: Any, by_set: Mapping[str, Any]) -> dict[str, Any]:
        return {key: sets[name] for key, sets in by_set.items() if name in sets}

    sources = {}
    for name, part in comparison.groups.items():
        try:
            if name != MEAN:
                sources[name] = _source(part, within(name, outputs), within(name, given))
        except InputError as error:
            raise about_set(error, name) from None
    return sources


def _source(part: Comparison, outputs: Mapping[str, Any], given: Mapping[str, Any]) -> Source:
    references = given.get("references")
    if metrics_of(part) and (references is None or not outputs):
        raise InputError("The report needs the systems and the references that were compared.")
    if references is not None and not isinstance(references, References):
        references = References(references)
    about: dict[str, Any] = {name: as_labels(given[name], name) for name in _ABOUT if name in given}
    systems = [as_column(column, "hypotheses") for column in outputs.values()]
    text = Chunk(0, systems, [] if references is None else references.columns, **about)
    source = Source(Names(list(outputs)), lambda: iter([text]))
    if outputs and not outputs.keys() >= set(outputs_of(part)):
        raise InputError(f"The report needs the systems compared: {', '.join(outputs_of(part))}.")
    if not part.metrics or level_of(part) == "segment":
        _expect_lengths(text, part.segments)
        return source
    if not text.documents:
        _expect_lengths(text, part.segments, "documents", " Pass the report documents= too.")
        return source
    _expect_lengths(text, len(text.documents))
    strips = [scorer_of(metric).method.strip for metric in metrics_of(part)]
    joined = at_level(source, "document", strips, lambda _: None)  # `compare` has given the notices
    _expect_lengths(next(joined.chunks()), part.segments, "documents")
    return joined


def _text(part: Comparison, source: Source) -> SetText:
    _, text = held(source)
    outputs = dict(zip(source.names.systems, text.systems, strict=False))
    about = {name: values for name in _ABOUT if (values := getattr(text, name))}
    lines = about.pop("ids", None) if source.names.row in ("line", "segment") else None
    compared = {name: outputs[name] for name in outputs_of(part) if outputs}
    return SetText(lines or range(1, part.segments + 1), compared, text.references, about)


def _expect_lengths(text: Chunk, size: int, rows: str = "segments", cure: str = "") -> None:
    columns = [("references", column) for column in text.references]
    columns += [("hypotheses", column) for column in text.systems]
    for name, column in (*columns, *((name, getattr(text, name)) for name in _ABOUT)):
        if column is not None and len(column) != size:
            raise InputError(
                f"The comparison has {size:,} {rows}, but there are {len(column):,} {name}.{cure}"
            )
