"""A comparison as one HTML file that needs nothing else. Every number in it is computed here."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

import jinja2

from parbleu.analysis.comparison import Comparison
from parbleu.analysis.significance import named_outputs
from parbleu.core.batch import is_missing
from parbleu.errors import InputError
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.metric import Metric
from parbleu.report import html_figures
from parbleu.report.comparison import method_notes, shown_p
from parbleu.report.html_segments import ReportText, browser_data
from parbleu.segments.columns import as_column, cells
from parbleu.segments.rows import References, Rows, corpus_rows
from parbleu.version import __version__


def render_report(
    comparison: Comparison,
    systems: Mapping[str, Any],
    references: Any,
    *,
    sources: Iterable[Any] | None = None,
    labels: Iterable[Any] | None = None,
    ids: Iterable[Any] | None = None,
) -> str:
    """The page for `comparison = compare(systems, references)`. Write it as UTF-8.

    `sources`, `labels` (groups to score apart) and `ids` each have an item for each segment.
    """
    _expect_text(comparison)
    outputs = _rows(comparison, systems, references)
    columns = {"sources": sources, "labels": labels, "ids": ids}
    about = {
        name: _texts(name, values, comparison.segments)
        for name, values in columns.items()
        if values is not None
    }
    corpus = ReportText(outputs, _reader(comparison), about)
    script = _file("report.js")
    page = _template().render(
        comparison=comparison,
        views=[html_figures.view(*named, corpus) for named in comparison.metrics.items()],
        data=browser_data(comparison, corpus),
        corpus=corpus,
        notes=method_notes(comparison.without_groups()),
        style=_file("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    return page.encode("utf-8", "replace").decode()  # a lone surrogate cannot be written


def _expect_text(comparison: Comparison) -> None:
    scores = (it for one in comparison.metrics.values() for it in one.systems.values())
    if comparison.is_mean or any(one.result is None or one.runs for one in scores):
        raise InputError(
            "The report shows BLEU, chrF or TER for one output of each system on one test set. "
            "Compare that alone, without scores= or runs=."
        )


def _rows(comparison: Comparison, systems: Any, references: Any) -> list[Rows]:
    outputs = named_outputs(systems)
    if outputs.keys() != set(comparison.systems):
        raise InputError(f"The report needs the systems compared: {', '.join(comparison.systems)}.")
    shared = references if isinstance(references, References) else References(references)
    if len(shared) != comparison.segments:
        raise _wrong_length("references", len(shared), comparison.segments)
    return [corpus_rows(outputs[name], shared) for name in comparison.systems]


def _texts(name: str, values: Any, segments: int) -> list[str]:
    items = values.tolist() if hasattr(values, "tolist") else cells(as_column(values, name))
    if len(items) != segments:
        raise _wrong_length(name, len(items), segments)
    return ["" if is_missing(item) else str(item) for item in items]


def _wrong_length(name: str, length: int, segments: int) -> InputError:
    return InputError(f"The comparison has {segments:,} segments, but there are {length:,} {name}.")


def _reader(comparison: Comparison) -> BLEU:
    """The BLEU whose tokens and matches are shown."""
    metrics = [one.metric for one in comparison.metrics.values() if isinstance(one.metric, Metric)]
    shared = {"pad_id", "eos_id", "strip"}
    settings = {name: value for name, value in metrics[0].settings.items() if name in shared}
    return next((metric for metric in metrics if isinstance(metric, BLEU)), BLEU(**settings))


def _file(name: str) -> str:
    return files("parbleu.report").joinpath("templates", name).read_text(encoding="utf-8")


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_file),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "p": shown_p,
        "count": "{:,}".format,
        "signed": lambda number: f"{number:+.2f}".replace("-", "−"),
    }
    return environment.get_template("report.html")
