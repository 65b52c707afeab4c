"""Score each text with all the others as references. A lower mean says they are more diverse.

example:
  parbleu self-bleu samples.txt
"""

from __future__ import annotations

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from parbleu.cli import options
from parbleu.cli.destination import refuse_overwriting
from parbleu.cli.output import json_lines
from parbleu.cli.progress import Progress
from parbleu.cli.requests import metrics_of
from parbleu.errors import Notify
from parbleu.jobs.candidates import self_bleu
from parbleu.jobs.request import Listener
from parbleu.report.tables import Tabular, render


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    add(
        "texts", nargs="+", metavar="TEXTS", help="a text file or FILE:COLUMN; each is scored alone"
    )
    options.add_encoding(add)
    options.add_metrics(parser, ["bleu"])
    flag = options.add_output(parser)
    flag("-b", "--score-only", help="only the numbers")
    flag("-sl", "--sentence-level", help="a score for each text")


def run(arguments: Namespace, notify: Notify) -> Iterable[str]:
    metric = metrics_of(arguments, notify)[0]
    refuse_overwriting(arguments.output, arguments.texts)
    rows: list[tuple[str, int, float, str]] = []
    with Progress(arguments, "Counting n-grams"):
        found = self_bleu(arguments.texts, arguments.encoding, metric, Listener(notify))
        for name, scores, signature in found:
            if arguments.sentence_level:
                rows += [
                    (name, row, score, signature) for row, score in enumerate(scores.tolist(), 1)
                ]
            else:
                rows.append((name, len(scores), math.fsum(scores) / len(scores), signature))

    header = ("system", "id" if arguments.sentence_level else "segments", "score", "signature")
    if arguments.score_only:
        return (f"{row[2]:.{arguments.width}f}" for row in rows)
    if arguments.format == "json":
        objects = [{"name": "Self-BLEU", **dict(zip(header, row, strict=True))} for row in rows]
        return json_lines(objects[0] if len(objects) == 1 else iter(objects))
    if arguments.format == "csv":
        return render(
            Tabular((*header[:2], "Self-BLEU", "signature"), rows), "csv", arguments.width
        )
    notes = list(dict.fromkeys(f"Self-BLEU  {row[3]}" for row in rows))
    table = Tabular((*header[:2], "Self-BLEU"), (row[:3] for row in rows), notes)
    return render(table, arguments.format, arguments.width)
