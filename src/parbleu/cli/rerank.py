"""Pick from each n-best list the candidate with the best mean score against all of them.

examples:
  parbleu rerank nbest.txt                        lines such as: 0 ||| text ||| features ||| score
  parbleu rerank samples.txt -n 64 -m chrf        64 lines for each source
  parbleu rerank samples.jsonl:text --key id
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from parbleu.cli import options
from parbleu.cli.destination import refuse_overwriting
from parbleu.cli.output import json_lines
from parbleu.cli.progress import Progress
from parbleu.cli.requests import metrics_of
from parbleu.errors import Notify
from parbleu.jobs.candidates import Candidates, Pick, rerank
from parbleu.jobs.request import Listener
from parbleu.metrics.registry import additive_names
from parbleu.report.escape import for_terminal
from parbleu.report.tables import Tabular, render


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    add("candidates", metavar="NBEST", help="a Moses or fairseq list, a text file or FILE:COLUMN")
    add("-n", "--size", type=options.count(1, 20_000), help="lines for each source, in plain text")
    add("--key", metavar="COLUMN", help="the column that names each candidate's source")
    options.add_encoding(add)
    options.add_metrics(parser, additive_names(), several=False)
    options.add_output(parser, decimals=False)


def run(arguments: Namespace, notify: Notify) -> Iterable[str]:
    metric = metrics_of(arguments, notify)[0]
    refuse_overwriting(arguments.output, [arguments.candidates])
    candidates = Candidates(arguments.candidates, arguments.key, arguments.size, arguments.encoding)

    def pick_each() -> Iterator[Pick]:
        with Progress(arguments, streams=True) as progress:
            listener = Listener(notify, progress.update)
            yield from rerank(candidates, metric, listener, without_gaps=arguments.format == "text")

    header, picks = ("id", "index", "text"), pick_each()
    if arguments.format == "json":
        return json_lines(dict(zip(header, row, strict=True)) for row in picks)
    if arguments.format != "text":
        return render(Tabular(header, picks), arguments.format, 0)
    # This is a system's output, to be scored: a line for each source, and otherwise unchanged.
    lines = (text.replace("\r", " ").replace("\n", " ") for _, _, text in picks)
    return map(for_terminal, lines) if sys.stdout.isatty() and not arguments.output else lines
