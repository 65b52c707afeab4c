"""Give one system's BLEU under every convention, or search for the settings behind a number.

examples:
  parbleu conventions reference.txt -i system.txt
  parbleu conventions reference.txt -i system.txt --match 27.3
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from typing import Any

from parbleu.cli import options
from parbleu.cli.output import json_lines
from parbleu.cli.progress import Progress
from parbleu.cli.requests import request_of
from parbleu.errors import Notify
from parbleu.jobs.conventions import every_convention, match
from parbleu.jobs.request import Listener
from parbleu.report.conventions import conventions_table, matches_table
from parbleu.report.tables import render


def add_arguments(parser: ArgumentParser) -> None:
    options.add_inputs(parser, groups=False)
    parser.add_argument("--match", metavar="SCORE", help="a published score, with all its digits")
    options.add_metrics(parser, ["bleu"], convention=False)
    options.add_output(parser)


def run(arguments: Namespace, notify: Notify) -> Iterable[str]:
    request, listener = request_of(arguments, notify), Listener(notify)
    rows: Sequence[Any]
    with Progress(arguments, "Trying settings"):
        if arguments.match is None:
            table = conventions_table(rows := every_convention(request, listener))
        else:
            table = matches_table(rows := match(arguments.match, request, listener))
    if arguments.format == "json":
        return json_lines([row.to_dict() for row in rows])
    return render(table, arguments.format, arguments.width)
