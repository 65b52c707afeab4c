"""Score systems with 95% intervals, test each pair's difference, and rank them.

examples:
  parbleu compare reference.txt -i systems/*.txt
  parbleu compare reference.txt -i systems/*.txt -m bleu chrf ter -f latex
  parbleu compare reference.txt -i systems/*.txt --source source.txt --html report.html
  parbleu compare 'ref/{set}.txt' -i 'out/{system}/{set}.txt' --documents 'docs/{set}.txt'
  parbleu compare --scores 'comet=comet/{system}.txt'
  parbleu compare reference.txt -i old.txt new.txt --baseline old.txt --fail-if-worse
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from parbleu.analysis.comparison import Comparison
from parbleu.analysis.plan import SEED, TESTS, Testing
from parbleu.analysis.regressions import Regression, regressions
from parbleu.cli import options, output
from parbleu.cli.progress import Progress
from parbleu.cli.requests import request_of, signed_fields
from parbleu.errors import InputError, Notify
from parbleu.jobs.compare import compare
from parbleu.jobs.request import Listener, Request
from parbleu.metrics.registry import additive_names
from parbleu.metrics.signature import Signature
from parbleu.report.comparison import comparison_tables, interval_lines, shown_p
from parbleu.report.messages import LOCALES
from parbleu.report.tables import render_all

WORSE = 3  # the exit status of --fail-if-worse


def add_arguments(parser: ArgumentParser) -> None:
    leading = "-i --by --documents --scores --baseline --fail-if-worse --html -m -f -o"
    options.lead_with(parser, "REF... -i HYP...", f"references {leading}")
    options.add_inputs(parser)
    add, flag = options.adders(parser, "comparison")
    options.add_resampling(add)
    flag("--fail-if-worse", help=f"exit {WORSE} if a system is significantly worse than --baseline")
    add("--test", choices=TESTS, help="default: ar, approximate randomisation")
    add("--resamples", type=int, metavar="N", help="of the bootstrap (default: 1,000 or more)")
    add("--trials", type=int, metavar="N", help="of randomisation (default: 10,000 or more)")
    add("--seed", type=int, metavar="N", help="default: 12345")
    add("--html", metavar="FILE", help="write a report that opens offline")
    add("--source", metavar="SRC", help="the source text, for the report")
    add("--locale", choices=LOCALES, help="the report's language (default: the browser's)")
    options.add_metrics(parser, additive_names())
    options.add_output(parser)


def run(arguments: Namespace, notify: Notify) -> Iterable[str]:
    for option in ("source", "locale"):
        if getattr(arguments, option) and not arguments.html:
            raise InputError(f"--{option} goes into the report: add --html FILE.")
    if arguments.fail_if_worse and arguments.baseline is None:
        raise InputError("--fail-if-worse needs the system to hold the others to: --baseline NAME.")
    paths = [os.path.realpath(path) for path in (arguments.html, arguments.output) if path]
    if len(set(paths)) < len(paths):
        raise InputError("-o and --html name the same file. Give each its own.")
    request, signed = request_of(arguments, notify), signed_fields(arguments)
    test = arguments.test or ("bootstrap" if "adjust" in signed and "ar" not in signed else "ar")
    testing = _testing(request, arguments, test, arguments.resamples, arguments.trials)
    with Progress(arguments) as progress:
        listener = Listener(notify, progress.update)
        comparison, page = compare(
            request, testing, listener, with_report=bool(arguments.html), locale=arguments.locale
        )
    worse = regressions(comparison) if arguments.fail_if_worse else []
    if page:
        output.write([page], arguments.html)
    if worse:
        is_csv = arguments.format == "csv"
        output.write(_lines(comparison, arguments), arguments.output, is_csv=is_csv)
        output.report("worse", _worded(worse, arguments.width))
        raise SystemExit(WORSE)
    return _lines(comparison, arguments)


def against_first(request: Request, arguments: Namespace, notify: Notify) -> Iterable[str]:
    """`score` with -ci, --paired-bs or --paired-ar."""
    if arguments.paired_bs and arguments.paired_ar:
        raise InputError("Choose one of --paired-bs and --paired-ar.")
    test = "bootstrap" if arguments.paired_bs else "ar" if arguments.paired_ar else None
    resamples = arguments.paired_bs_n if arguments.paired_bs else arguments.confidence_n
    trials = arguments.paired_ar_n if test == "ar" else None
    testing = _testing(request, arguments, test, resamples, trials)
    with Progress(arguments) as progress:
        listener = Listener(notify, progress.update)
        comparison, _ = compare(request, testing, listener, against_first=bool(test))
    if arguments.score_only and not test:
        return interval_lines(comparison, arguments.width)
    return _lines(comparison, arguments)


def _testing(
    request: Request,
    arguments: Namespace,
    test: str | None,
    resamples: int | None,
    trials: int | None,
) -> Testing:
    """What the flags leave open comes from --signature, if that has it."""
    signed = {
        key: int(value)
        for key, value in signed_fields(arguments).items()
        if value.isdecimal() and len(value) < 20
    }
    return Testing(
        test,
        arguments.baseline if test else None,
        seed=signed.get("seed", SEED) if arguments.seed is None else arguments.seed,
        resamples=signed.get("bs") if resamples is None else resamples,
        trials=signed.get("ar") if trials is None and test == "ar" else trials,
        unit=arguments.unit or _signed_unit(arguments),
        level=request.level,
        is_a_check=bool(vars(arguments).get("fail_if_worse")),
    )


def _signed_unit(arguments: Namespace) -> str | None:
    """A test's signature that names no unit resampled segments. Several units mean the default."""
    signatures = map(Signature.parse, arguments.signature or ())
    tests = (one for one in signatures if one.keys() & {"unit", "adjust", "bs", "ar"})
    units = {unit for one in tests for unit in one.get("unit", "segment").split(",")}
    return units.pop() if len(units) == 1 else None


def _worded(worse: list[Regression], width: int) -> str:
    group, metric, pair, extra_decimals = worse[0]
    where = metric if group is None else f"{metric} on {group}"
    more = f", and {len(worse) - 1} more" if len(worse) > 1 else ""
    return (
        f"{pair.system} is significantly worse than {pair.other} in {where} "
        f"({pair.difference:+.{width + extra_decimals}f}, p = {shown_p(pair.p)}){more}."
    )


def _lines(comparison: Comparison, arguments: Namespace) -> Iterator[str]:
    if arguments.format == "json":
        return output.json_lines(comparison.to_dict())
    tables = comparison_tables(comparison, arguments.format, arguments.width)
    return render_all(tables, arguments.format, arguments.width)
