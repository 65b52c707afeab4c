"""Show how one sentence gets its BLEU, n-gram by n-gram.

examples:
  parbleu explain "the cat sat on the mat" -r "the cat is on the mat"
  parbleu explain 猫坐在垫子上 -r 猫躺在垫子上 --locale zh -o page.html
"""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from parbleu.cli import options
from parbleu.cli.output import json_lines
from parbleu.cli.requests import metrics_of
from parbleu.errors import Notify
from parbleu.report.explanation import explain
from parbleu.report.messages import LOCALES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("hypothesis", help="the text to score")
    parser.add_argument(
        "-r",
        "--reference",
        action="append",
        required=True,
        metavar="TEXT",
        help="repeat for several",
    )
    parser.add_argument("--locale", choices=LOCALES, default="en", help="its language: en or zh")
    options.add_metrics(parser, ["bleu"])
    options.add_output(parser, ("text", "json", "html"), decimals=False)


def run(arguments: Namespace, notify: Notify) -> Iterable[str]:
    metric = metrics_of(arguments, notify)[0]
    # Before Python 3.13, argparse turns --reference=-- into an empty list.
    references = ["--" if text == [] else text for text in arguments.reference]
    explanation = explain(
        arguments.hypothesis, references, locale=arguments.locale, **metric.settings
    )
    if arguments.format == "json":
        return json_lines(explanation.to_dict())
    if arguments.format == "html":
        return [explanation.html()]
    is_plain = arguments.no_color or arguments.output or os.environ.get("NO_COLOR")
    return [explanation.text(color=sys.stdout.isatty() and not is_plain)]
