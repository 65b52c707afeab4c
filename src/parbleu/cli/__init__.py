"""The `parbleu` command. Each subcommand is a module with `add_arguments` and `run`."""

from __future__ import annotations

import argparse
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

from parbleu.cli import output
from parbleu.cli.stopping import stop_on_signals
from parbleu.errors import InputError, InputWarning, MissingExtraError
from parbleu.version import __version__

_COMMANDS = {
    "score": "score systems with BLEU, chrF, TER or NIST",
    "compare": "test which systems differ, and write a report",
    "explain": "show how one sentence gets its BLEU",
    "conventions": "give every tool's BLEU, or find the one behind a number",
    "rerank": "pick from n-best lists by minimum Bayes risk",
    "self-bleu": "measure how much texts repeat each other",
    "serve": "open a calculator in your browser, in English or Chinese",
    "run": "run any program, with its sacreBLEU, NLTK and evaluate sped up",
}
_EXAMPLE = "example:\n  parbleu score reference.txt -i system.txt"
# A set width saves argparse from importing shutil, which costs more than scoring a test set.
_FORMATTER = partial(argparse.RawDescriptionHelpFormatter, width=96, max_help_position=32)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, where argparse would put a screen of flags above it."""
        output.report("error", f"{message}. See {self.prog} --help")
        sys.exit(2)


def program() -> int:
    """`main`, for a process that ends with it."""
    if command := _command_to_run(sys.argv[1:]):
        from parbleu.cli import child, run

        return child.end_as(run.run(command))
    gc.set_threshold(100_000)  # rows make no cycles, and looking for some slows every reader
    stop_on_signals()
    status = main()
    # This spares the interpreter a last search for cycles as it exits.
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if command := _command_to_run(argv):
        from parbleu.cli import run

        return run.run(command)
    output.use_utf8()
    try:
        arguments = _parse(argv)
        _set_up_libraries(vars(arguments).get("threads"))
        notify = output.notifier(arguments.quiet)
        with warnings.catch_warnings():
            warnings.simplefilter("default", InputWarning)
            warnings.showwarning = lambda message, *_, **__: notify(str(message))
            output.produce(arguments, notify)
    except BrokenPipeError:
        # Otherwise the flush at exit fails too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt as stop:
        # A worker may be waiting on a pipe, and would hold up a normal exit.
        os._exit(128 + (stop.args[0] if stop.args else signal.SIGINT))
    except (InputError, MissingExtraError, OSError) as error:
        output.report("error", str(error))
        return 1
    except MemoryError:
        output.report("error", "Out of memory. Score fewer or shorter segments at a time.")
        return 1
    return 0


def _set_up_libraries(threads: int | None) -> None:
    """NumPy and Arrow read these when they are imported, and know nothing of a CPU quota."""
    from parbleu.counting.threads import usable_cores

    if threads:
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
            os.environ[name] = str(threads)
    os.environ.setdefault("OMP_NUM_THREADS", str(usable_cores()))
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or idle threads spin on our cores
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own holds 20 to 45 MB more


def _command_to_run(argv: Sequence[str]) -> Sequence[str]:
    """The words after `run` are another program's, so argparse sees only `--help` or a mistake."""
    if len(argv) < 2 or argv[0] != "run":
        return ()
    return argv[2:] if argv[1] == "--" else () if argv[1].startswith("-") else argv[1:]


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="parbleu",
        description="BLEU, chrF and TER for machine translation and other generated text.",
        epilog=_EXAMPLE,
        formatter_class=_FORMATTER,
    )
    parser.add_argument("-V", "--version", action="version", version=f"parbleu {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=_FORMATTER)
        if argv and argv[0] == name:  # only the command that runs is imported
            module = import_module(f"parbleu.cli.{name.replace('-', '_')}")
            command.description, _, examples = (module.__doc__ or "").partition("\n\n")
            command.epilog = examples
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            if name == "run":
                command.parse_args(argv[1:2])
                command.error("name a command, as in: parbleu run python script.py")
            if name == "explain":  # its text may follow --, which the other way of parsing loses
                return command.parse_args(argv[1:])
            return command.parse_intermixed_args(argv[1:])
    return parser.parse_args(argv or ["--help"])
