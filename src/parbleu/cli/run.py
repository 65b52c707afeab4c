"""Run any program unchanged, with its sacreBLEU, NLTK and evaluate counting at our speed.

No number changes. A last line on standard error says what was accelerated.

examples:
  parbleu run sacrebleu reference.txt -i system.txt -m bleu chrf ter
  parbleu run lm_eval --model hf --model_args pretrained=gpt2 --tasks wmt16-de-en
  parbleu run python evaluate_model.py
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress

from parbleu.cli import child, output
from parbleu.compat.acceleration import summary
from parbleu.compat.acceleration.startup.sitecustomize import FOLDER, REPORT_VARIABLE

_NOT_FOUND, _NOT_RUNNABLE = 127, 126  # as in a shell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s COMMAND [ARGUMENT ...]"


def run(command: Sequence[str]) -> int:
    """The command's exit status, or minus the signal that ended it."""
    path = os.pathsep.join(filter(None, [FOLDER, os.environ.get("PYTHONPATH")]))
    with tempfile.TemporaryDirectory(prefix="parbleu-") as folder:
        report = os.path.join(folder, "notes")
        with open(report, "x+", encoding="utf-8", errors="replace") as notes:
            try:
                status = child.run(
                    command, os.environ | {"PYTHONPATH": path, REPORT_VARIABLE: report}
                )
            except OSError as error:
                return _cannot_start(command[0], error)
            lines = (line.removesuffix("\n").split("\t") for line in notes)
            said = summary({(one[0], one[1], one[2]) for one in lines if len(one) == 3})
    if sys.stderr is not None:
        with suppress(OSError):  # whoever read the command's output has gone
            output.report("run", said)
    return status


def _cannot_start(program: str, error: OSError) -> int:
    is_script = program.endswith(".py")
    cure = f"For a script, use: parbleu run python {program}" if is_script else "Check PATH."
    output.report("error", f"Cannot run {program}: {error.strerror}. {cure}")
    return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
