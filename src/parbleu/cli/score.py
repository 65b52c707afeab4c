"""Score one or more systems against references.

examples:
  parbleu score reference.txt -i system.txt
  parbleu score ref1.txt ref2.txt -i systems/*.txt -m bleu chrf ter -f latex
  parbleu score generated_predictions.jsonl
  parbleu score results.jsonl:target -i results.jsonl:output --by language
  parbleu score -t wmt22 -l de-en -i system.txt
"""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from parbleu.cli import options
from parbleu.cli.output import json_lines
from parbleu.cli.progress import Progress
from parbleu.cli.requests import request_of
from parbleu.errors import InputError, Notify
from parbleu.jobs.request import Listener, Request
from parbleu.jobs.score import RowText, SegmentScores, SegmentText, score, score_segments
from parbleu.metrics.metric import AdditiveMetric
from parbleu.metrics.registry import METRICS
from parbleu.report.scores import score_lines, score_objects
from parbleu.report.tables import Tabular, render
from parbleu.scoring.scoreboard import Scored

_COUNTS = {"confidence_n": "confidence", "paired_bs_n": "paired_bs", "paired_ar_n": "paired_ar"}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add_metrics(parser, list(METRICS))
    flag = options.add_output(parser)
    flag("-b", "--score-only", help="only the numbers")
    flag("-sl", "--sentence-level", help="a score for each segment")
    flag("--with-text", help="with -sl, each segment's text beside its scores")
    flag("-sh", "--short", help=SUPPRESS)  # sacreBLEU's; our signatures have one form

    add = parser.add_argument_group("significance (parbleu compare does more)").add_argument
    many = options.count(1, 10_000_000)
    add("-ci", "--confidence", action="store_true", help="95%% bootstrap intervals")
    add("-pbs", "--paired-bs", action="store_true", help="bootstrap test against the first system")
    add("-par", "--paired-ar", action="store_true", help="randomisation test against the first")
    add("-cin", "--confidence-n", type=many, metavar="N", help="resamples for -ci")
    add("-pbsn", "--paired-bs-n", type=many, metavar="N", help="resamples for -pbs")
    add("-parn", "--paired-ar-n", type=many, metavar="N", help="trials for -par")
    add("--seed", type=options.count(0, 2**63), help="default: 12345")

    add = parser.add_argument_group("other jobs").add_argument
    add("--list", action="store_true", help="list the test sets, or with -t its language pairs")
    add("--echo", nargs="+", metavar="FIELD", help="print a test set's src, ref or other fields")
    add("--cluster", metavar="ADDRESS", help="score shards on a Dask cluster, or `local`")


def run(arguments: Namespace, notify: Notify) -> Iterable[str]:
    if arguments.list or arguments.echo:
        return _about_test_sets(arguments)
    if arguments.with_text and (arguments.score_only or not arguments.sentence_level):
        raise InputError("--with-text goes with -sl, and not with -b.")
    request = request_of(arguments, notify)
    resamples = arguments.confidence or arguments.paired_bs or arguments.paired_ar
    for count, test in _COUNTS.items():
        if vars(arguments)[count] and not vars(arguments)[test]:
            notify(f"--{count} has no effect without --{test}.".replace("_", "-"))
    if arguments.sentence_level or resamples or arguments.cluster:
        _refuse_combinations(arguments, request, resamples)
    if resamples:
        from parbleu.cli.compare import against_first

        return against_first(request, arguments, notify)
    with Progress(arguments) as progress:
        listener = Listener(notify, progress.update)
        if arguments.sentence_level:
            as_results = arguments.format == "json" and not arguments.score_only
            with_text = bool(arguments.with_text)
            scores = score_segments(request, listener, as_results=as_results, with_text=with_text)
            return _segment_lines(scores, arguments)
        if arguments.cluster:
            from parbleu.jobs.cluster import score_on_cluster

            progress.update("Counting shards")
            return _lines(score_on_cluster(request, arguments.cluster, listener), arguments)
        return _lines(score(request, listener), arguments)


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
    if arguments.by and not arguments.sentence_level:
        others.append("--by")
    if others:
        raise InputError(f"{first} does not go with {others[0]}. Run them separately.")


def _lines(scored: list[Scored], arguments: Namespace) -> Iterable[str]:
    if arguments.score_only:
        rows = [[f"{result:.{arguments.width}f}" for result in row.results] for row in scored]
        return rows[0] if len(rows) == 1 else map("\t".join, rows)
    if arguments.format == "json":
        return json_lines(score_objects(scored))
    return score_lines(scored, arguments.format, arguments.width)


def _segment_lines(scores: SegmentScores, arguments: Namespace) -> Iterable[str]:
    columns, is_grouped, rows, signatures, text = scores
    leading = ["id", "group"] if is_grouped else ["id"]
    if arguments.score_only:
        template = "\t".join([f"%.{arguments.width}f"] * len(columns))
        return (template % row[len(leading) :] for row in rows)
    if arguments.format == "json":
        objects = (
            {**dict(zip(leading, row, strict=False)), "system": system, **result.to_dict()}
            for row in rows
            for (system, _), result in zip(columns, row[len(leading) :], strict=True)
        )
        return json_lines(_objects_with_text(objects, scores, text) if text else objects)
    systems = list(dict.fromkeys(system for system, _ in columns))
    header = [name if len(systems) == 1 else f"{system} {name}" for system, name in columns]
    if text:
        header += _text_header(text, systems)
        rows = (row + _text_cells(text, one) for row, one in zip(rows, text, strict=True))
    notes = ["  ".join(pair) for pair in signatures]
    return render(Tabular(leading + header, rows, notes), arguments.format, arguments.width)


def _objects_with_text(
    objects: Iterator[dict[str, Any]], scores: SegmentScores, text: SegmentText
) -> Iterator[dict[str, Any]]:
    """Each row has an object for each column."""
    systems = list(dict.fromkeys(system for system, _ in scores.columns))
    for source, references, outputs in text:
        for one in islice(objects, len(scores.columns)):
            one |= {"source": source} if text.has_sources else {}
            yield one | {
                "references": references,
                "hypothesis": outputs[systems.index(one["system"])],
            }


def _text_header(text: SegmentText, systems: list[str]) -> list[str]:
    references = [f"reference {n + 1}" for n in range(text.most_references)]
    return [
        *["source"] * text.has_sources,
        *(references if len(references) > 1 else ["reference"]),
        *(systems if len(systems) > 1 else ["hypothesis"]),
    ]


def _text_cells(text: SegmentText, row: RowText) -> tuple[str | None, ...]:
    source, references, outputs = row
    blanks = [""] * (text.most_references - len(references))
    return (*[source] * text.has_sources, *references, *blanks, *outputs)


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
