"""Score one or more systems against references.

examples:
  parbleu score reference.txt -i system.txt
  parbleu score ref1.txt ref2.txt -i systems/*.txt -m bleu chrf ter -f latex
  parbleu score 'ref/{set}.txt' -i 'out/{system}/{set}.txt'
  parbleu score generated_predictions.jsonl
  parbleu score results.csv:target -i results.csv:output --system model --by language
  parbleu score -t wmt22 -l de-en -i system.txt
"""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterable

from parbleu.cli import options
from parbleu.cli.output import json_lines
from parbleu.cli.progress import Progress
from parbleu.cli.requests import request_of
from parbleu.errors import InputError, Notify
from parbleu.jobs.request import Listener, Request
from parbleu.jobs.score import score
from parbleu.metrics.metric import AdditiveMetric
from parbleu.metrics.registry import METRICS
from parbleu.report.scores import score_lines, score_objects
from parbleu.scoring.scoreboard import Scored

# Each flag, with those that give it an effect.
_NEEDS = {
    "confidence_n": ["confidence"],
    "paired_bs_n": ["paired_bs"],
    "paired_ar_n": ["paired_ar"],
    "baseline": ["paired_ar", "paired_bs"],
    "unit": ["confidence", "paired_ar", "paired_bs"],
    "documents": ["document_level", "confidence", "paired_ar", "paired_bs"],
}


def add_arguments(parser: ArgumentParser) -> None:
    options.lead_with(parser, "REF... -i HYP...", "references -i --by -m -tok -lc -f -o -b -sl -ci")
    options.add_inputs(parser)
    options.add_metrics(parser, list(METRICS))
    flag = options.add_output(parser)
    flag("-b", "--score-only", help="only the numbers")
    flag("-sl", "--sentence-level", help="a score for each segment")
    flag("--with-text", help="with -sl, each segment's text beside its scores")
    flag("-sh", "--short", help=SUPPRESS)  # sacreBLEU's; our signatures have one form

    add, flag = options.adders(parser, "significance (parbleu compare does more)")
    many = options.count(1, 10_000_000)
    flag("-ci", "--confidence", help="95%% bootstrap intervals")
    flag("-pbs", "--paired-bs", help="bootstrap test against the first system")
    flag("-par", "--paired-ar", help="randomisation test against the first")
    options.add_resampling(add)
    add("-cin", "--confidence-n", type=many, metavar="N", help="resamples for -ci")
    add("-pbsn", "--paired-bs-n", type=many, metavar="N", help="resamples for -pbs")
    add("-parn", "--paired-ar-n", type=many, metavar="N", help="trials for -par")
    add("--seed", type=options.count(0, 2**63), metavar="N", help="default: 12345")

    add, flag = options.adders(parser, "other jobs")
    flag("--list", help="list the test sets, or with -t its language pairs")
    add("--echo", nargs="+", metavar="FIELD", help="print a test set's src, ref or other fields")
    add("--cluster", metavar="ADDRESS", help="score shards on a Dask cluster, or `local`")


def run(arguments: Namespace, notify: Notify) -> Iterable[str]:
    if arguments.list or arguments.echo:
        return _about_test_sets(arguments)
    if arguments.with_text and (arguments.score_only or not arguments.sentence_level):
        raise InputError("--with-text goes with -sl, and not with -b.")
    request = request_of(arguments, notify)
    resamples = arguments.confidence or arguments.paired_bs or arguments.paired_ar
    flags = vars(arguments) | {"document_level": request.level == "document"}
    for flag, needs in _NEEDS.items():
        if flags[flag] and not any(map(flags.get, needs)):
            notify(f"--{flag} has no effect without --{' or --'.join(needs)}.".replace("_", "-"))
    if arguments.sentence_level or resamples or arguments.cluster:
        _refuse_combinations(arguments, request, resamples)
    if resamples:
        from parbleu.cli.compare import against_first

        return against_first(request, arguments, notify)
    with Progress(arguments) as progress:
        listener = Listener(notify, progress.update)
        if arguments.sentence_level:
            from parbleu.cli.segments import segment_lines

            return segment_lines(request, arguments, listener)
        if arguments.cluster:
            from parbleu.jobs.cluster import score_on_cluster

            progress.update("Counting shards")
            return _lines(score_on_cluster(request, arguments.cluster, listener), arguments)
        if _beyond_one_corpus(request):
            return _standing_lines(request, arguments, listener)
        return _lines(score(request, listener), arguments)


def _beyond_one_corpus(request: Request) -> list[str]:
    files = request.files
    asked = {
        "--by": files.labels,
        "--scores": files.scores,
        "--document-level": request.level == "document",
        "{set}, {system}, {run} or their flags": not files.is_one_source,
    }
    return [name for name, is_on in asked.items() if is_on]


def _refuse_combinations(arguments: Namespace, request: Request, resamples: bool) -> None:
    modes = {
        "-sl": arguments.sentence_level,
        "-ci or a paired test": resamples,
        "--cluster": arguments.cluster,
    }
    first, *others = (name for name, is_on in modes.items() if is_on)
    for metric in request.metrics:
        if not isinstance(metric, AdditiveMetric):
            others.append(f"{metric.name}, which only scores a whole corpus")
    if arguments.cluster:
        others += _beyond_one_corpus(request)
    if others:
        raise InputError(f"{first} does not go with {others[0]}. Run them separately.")


def _lines(scored: list[Scored], arguments: Namespace) -> Iterable[str]:
    if arguments.score_only:
        return _numbers([[f"{it:.{arguments.width}f}" for it in row.results] for row in scored])
    if arguments.format == "json":
        return json_lines(score_objects(scored))
    return score_lines(scored, arguments.format, arguments.width)


def _standing_lines(request: Request, arguments: Namespace, listener: Listener) -> Iterable[str]:
    from parbleu.jobs.standings import standings
    from parbleu.report.standings import standing_lines, standing_numbers, standing_objects

    rows = standings(request, listener)
    if arguments.score_only:
        return _numbers(standing_numbers(rows, arguments.width))
    if arguments.format == "json":
        return json_lines(standing_objects(rows))
    return standing_lines(rows, arguments.format, arguments.width)


def _numbers(rows: list[list[str]]) -> Iterable[str]:
    return rows[0] if len(rows) == 1 else map("\t".join, rows)


def _about_test_sets(arguments: Namespace) -> Iterable[str]:
    from parbleu.readers.testsets import echo_test_set, list_test_sets

    if arguments.list:
        return list_test_sets(arguments.test_set, arguments.language_pair)
    if not arguments.test_set:
        raise InputError("--echo needs a test set: parbleu score -t wmt22 -l de-en --echo src")
    return echo_test_set(
        arguments.test_set,
        arguments.language_pair,
        arguments.echo,
        origlang=arguments.origlang,
        subset=arguments.subset,
    )
