"""Score systems with 95% intervals, test each pair's difference, and rank them.

examples:
  parbleu compare reference.txt -i systems/*.txt
  parbleu compare reference.txt -i systems/*.txt -m bleu chrf ter -f latex
  parbleu compare reference.txt -i systems/*.txt --source source.txt --html report.html
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from parbleu.analysis.comparison import TESTS, Comparison
from parbleu.cli import options, output
from parbleu.cli.progress import Progress
from parbleu.cli.requests import request_of, signed_fields
from parbleu.errors import InputError, Notify
from parbleu.jobs.compare import Testing, compare
from parbleu.jobs.request import Listener, Request
from parbleu.metrics.registry import additive_names
from parbleu.report.comparison import comparison_tables
from parbleu.report.tables import render


def add_arguments(parser: ArgumentParser) -> None:
    options.add_inputs(parser)
    add = parser.add_argument_group("comparison").add_argument
    add("--test", choices=TESTS, help="default: ar, approximate randomisation")
    add("--baseline", metavar="NAME", help="test only the pairs with this system")
    add("--resamples", type=int, metavar="N", help="of the bootstrap (default: 1,000 or more)")
    add("--trials", type=int, metavar="N", help="of randomisation (default: 10,000 or more)")
    add("--seed", type=int, help="default: 12345")
    add("--html", metavar="FILE", help="write a report that opens offline; --by adds groups to it")
    add("--source", metavar="SRC", help="the source text, for the report")
    options.add_metrics(parser, additive_names())
    options.add_output(parser)


def run(arguments: Namespace, notify: Notify) -> Iterable[str]:
    if not arguments.html and (arguments.by or arguments.source):
        raise InputError(
            "--by and --source go into the report: add --html FILE, or use score --by."
        )
    paths = [os.path.realpath(path) for path in (arguments.html, arguments.output) if path]
    if len(set(paths)) < len(paths):
        raise InputError("-o and --html name the same file. Give each its own.")
    request, signed = request_of(arguments, notify), signed_fields(arguments)
    test = arguments.test or ("bootstrap" if "adjust" in signed and "ar" not in signed else "ar")
    testing = _testing(arguments, test, arguments.resamples, arguments.trials)
    with Progress(arguments) as progress:
        comparison, page = compare(
            request,
            testing._replace(baseline=arguments.baseline),
            Listener(notify, progress.update),
            with_report=bool(arguments.html),
        )
    if page:
        output.write([page], arguments.html)
    return _lines(comparison, arguments)


def against_first(request: Request, arguments: Namespace, notify: Notify) -> Iterable[str]:
    """`score` with -ci, --paired-bs or --paired-ar."""
    if arguments.paired_bs and arguments.paired_ar:
        raise InputError("Choose one of --paired-bs and --paired-ar.")
    test = "bootstrap" if arguments.paired_bs else "ar" if arguments.paired_ar else None
    resamples = arguments.paired_bs_n if arguments.paired_bs else arguments.confidence_n
    testing = _testing(arguments, test, resamples, arguments.paired_ar_n if test == "ar" else None)
    with Progress(arguments) as progress:
        listener = Listener(notify, progress.update)
        comparison, _ = compare(request, testing._replace(first_is_baseline=bool(test)), listener)
    if arguments.score_only and not test:
        return (
            f"{one.score:.{arguments.width}f} ± {one.half_width:.{arguments.width}f}"
            for name in comparison.systems
            for one in (metric.systems[name] for metric in comparison.metrics.values())
        )
    return _lines(comparison, arguments)


def _testing(
    arguments: Namespace, test: str | None, resamples: int | None, trials: int | None
) -> Testing:
    """What the flags leave open comes from --signature, if that has it."""
    signed = {
        key: int(value)
        for key, value in signed_fields(arguments).items()
        if value.isdecimal() and len(value) < 20
    }
    return Testing(
        test,
        seed=signed.get("seed", Testing().seed) if arguments.seed is None else arguments.seed,
        resamples=signed.get("bs") if resamples is None else resamples,
        trials=signed.get("ar") if trials is None and test == "ar" else trials,
    )


def _lines(comparison: Comparison, arguments: Namespace) -> Iterator[str]:
    if arguments.format == "json":
        yield from output.json_lines(comparison.to_dict())
        return
    for n, table in enumerate(comparison_tables(comparison, arguments.format, arguments.width)):
        yield from [""] * bool(n)
        yield from render(table, arguments.format, arguments.width)
