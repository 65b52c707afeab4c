"""A comparison as one HTML file that needs nothing else.

Every score is computed here. The page holds an overview, and for each set a part that its script
unpacks only when that set is opened.
"""

from __future__ import annotations

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from parbleu.analysis.comparison import Comparison
from parbleu.analysis.plan import ALPHA
from parbleu.report.comparison import parts_of
from parbleu.report.escape import for_latex
from parbleu.report.html_breakdown import breakdown_of
from parbleu.report.html_figures import pairs_of, ranking_of
from parbleu.report.html_inputs import Sources, as_sources, level_of, metrics_of, texts_by_set
from parbleu.report.html_segments import row_sizes, segments_of, shares_of
from parbleu.report.html_tokens import Reading, reader_for
from parbleu.report.messages import LOCALES, Messages, entries
from parbleu.report.scores import ALL
from parbleu.report.templating import templates_of
from parbleu.scoring.groups import MEAN
from parbleu.version import __version__

MAX_SETS = 500
_TEMPLATES = templates_of("parbleu.report")
_STYLES = ("report.css", "report-tables.css", "report-segments.css", "report-print.css")
_IMPORT = re.compile(r'^import [^;]* from "\./([\w.-]+)";\n', re.MULTILINE)


def render_report(
    comparison: Comparison,
    systems: Mapping[str, Any] | None = None,
    references: Any = None,
    *,
    sources: Any = None,
    labels: Any = None,
    ids: Any = None,
    documents: Any = None,
    locale: str | None = None,
) -> str:
    """The page for `comparison = compare(systems, references)`. Write it as UTF-8.

    Each column has an item for each segment or, if the sets were kept apart, is a dictionary by
    set. A comparison of given scores needs none of them.

    Args:
        sources: The text that was translated.
        labels: What `compare` was given as `groups`. If it was given none, each label gets
            its scores, without intervals or tests.
        ids: What each segment is called.
        documents: What `compare` was given as `documents`.
        locale: The language that it opens in, en or zh. By default, the browser's.
    """
    about = {"sources": sources, "labels": labels, "ids": ids, "documents": documents}
    text = as_sources(comparison, systems, {"references": references, **about})
    return report_page(comparison, text, locale)


def report_page(comparison: Comparison, sources: Sources, locale: str | None = None) -> str:
    """The page, from the inputs that were compared. It reads each of them once more."""
    say, parts = Messages("report", "en" if locale is None else locale), _listed(comparison)
    overview = _overview(comparison, parts) | {"locale": locale}
    script = _IMPORT.sub("", "\n".join(map(_file, _modules("report.js"))))
    page = _TEMPLATES.get_template("report.html").render(
        say=say,
        overview=overview,
        packed=_packed(overview),
        details=list(map(_packed, _details(comparison, parts, sources))),
        style="\n".join(map(_file, _STYLES)),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode("utf-8", "replace").decode()  # a lone surrogate cannot be written


def _listed(comparison: Comparison) -> dict[Any, Comparison]:
    """The sets that the page has: (mean), (all), and then the largest in their own order."""
    parts = parts_of(comparison)
    summaries = [MEAN, ALL][: 1 if comparison.is_mean else 2] if comparison.groups else []
    sets = [name for name in parts if name not in summaries]
    largest = set(sorted(sets, key=lambda name: -parts[name].segments)[:MAX_SETS])
    return {name: parts[name] for name in (*summaries, *filter(largest.__contains__, sets))}


def _overview(comparison: Comparison, parts: Mapping[Any, Comparison]) -> dict[str, Any]:
    kinds = {MEAN: "mean"} | ({} if comparison.is_mean else {ALL: "all"})
    baseline = comparison.plan.baseline
    sets = [
        {
            "name": "" if name is None else str(name),
            "kind": kinds.get(name, "set"),
            "segments": part.segments,
            "rankings": [ranking_of(*item, baseline) for item in part.metrics.items()],
        }
        for name, part in parts.items()
    ]
    return {
        "systems": comparison.systems,
        "metrics": list(dict.fromkeys(label for part in parts.values() for label in part.metrics)),
        "sets": sets,
        "set_count": max(len(comparison.groups) - 1, 0),
        "segments": comparison.segments,
        "level": level_of(comparison),
        "plan": comparison.plan._asdict() | {"alpha": ALPHA},
        "version": __version__,
        "tags": LOCALES,
        "messages": entries("report"),
        "latex": _latex_escapes(),
    }


def _details(
    comparison: Comparison, parts: Mapping[Any, Comparison], sources: Sources
) -> Iterator[dict[str, Any]]:
    """Each set's tests, breakdown and segments.

    They come one set at a time, since its tokens take far more memory than its text.
    """
    texts, reader = texts_by_set(comparison, sources), reader_for(metrics_of(comparison))
    sizes = {name: row_sizes(part, texts[name]) for name, part in parts.items() if name in texts}
    shares = shares_of(sizes)
    for name, part in parts.items():
        tests = [{"metric": label, "pairs": pairs_of(one)} for label, one in part.metrics.items()]
        if name not in texts or not part.metrics:
            yield {"tests": tests}
            continue
        text = texts[name]
        reading = Reading(text, reader) if text.outputs and text.references else None
        labels = () if comparison.groups else text.about.get("labels", ())
        yield {
            "tests": tests,
            "breakdown": reading and breakdown_of(part, reading, sizes[name], labels),
            "segments": segments_of(part, text, reading, sizes[name], shares[name]),
        }


def _packed(data: Any) -> str:
    """Compressed, which also leaves no character that HTML could take for markup."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode("utf-8", "replace"), 3)).decode()


@cache
def _latex_escapes() -> dict[str, str]:
    characters = map(chr, range(0x2100))  # the last that needs one is a control of direction
    return {one: for_latex(one) for one in characters if for_latex(one) != one}


def _modules(name: str) -> dict[str, None]:
    """A script after all that it imports. Joined in this order, they need no imports."""
    imported = [module for it in _IMPORT.findall(_file(name)) for module in _modules(it)]
    return dict.fromkeys([*imported, name])


@cache
def _file(name: str) -> str:
    return files("parbleu.report").joinpath("templates", name).read_text(encoding="utf-8")
