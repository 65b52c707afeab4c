"""Where the command's words go: results to stdout or a file, everything else to stderr."""

from __future__ import annotations

import io
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TextIO

from parbleu.errors import InputError, Notify
from parbleu.report.escape import for_terminal


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def report(kind: str, message: str) -> None:
    print(f"parbleu: {kind}: {for_terminal(message)}", file=sys.stderr)


def notifier(quiet: bool) -> Notify:
    said: set[str] = set()

    def notify(message: str) -> None:
        if not quiet and message not in said:
            said.add(message)
            report("notice", message)

    return notify


def produce(arguments: Namespace, notify: Notify) -> None:
    """Run the command that was parsed, and write its lines."""
    write(arguments.run(arguments, notify), arguments.output)


def write(lines: Iterable[str], path: str | None) -> None:
    """A file is written whole or not at all."""
    if path is None or path == "-":
        if sys.stdout is None:
            raise InputError("Standard output is closed. Name a file with -o.")
        _pour(lines, sys.stdout)
    elif os.path.exists(path) and not os.path.isfile(path):  # such as a pipe, or /dev/null
        with _create(path, path, "w") as file:
            _pour(lines, file)
    else:
        target = os.path.realpath(path)
        draft = f"{target}.{os.getpid()}.part"
        file = _create(draft, path, "x")
        try:
            with file:
                if os.path.exists(target):
                    os.chmod(draft, os.stat(target).st_mode)
                _pour(lines, file)
            os.replace(draft, target)
        except BaseException:
            os.unlink(draft)
            raise


def refuse_overwriting(path: str | None, inputs: Iterable[str | None]) -> None:
    from parbleu.readers.files import split_spec

    if path and os.path.isfile(path):
        for source in (split_spec(spec)[0] for spec in inputs if spec):
            if os.path.isfile(source) and os.path.samefile(source, path):
                raise InputError(f"{path} is one of the inputs. Write the results to another file.")


def json_lines(value: Any) -> Iterator[str]:
    """An iterator is written as a list, an item a line, without being held."""
    import json

    if not isinstance(value, Iterator):
        yield json.dumps(value, indent=2)
        return
    opening = "["
    for item in value:
        yield opening + json.dumps(item)
        opening = ","
    yield "[]" if opening == "[" else "]"


def _create(path: str, name: str, mode: str) -> TextIO:
    try:
        return open(path, mode, encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[return-value]
    except OSError as error:
        raise InputError(f"Cannot write {name}: {error.strerror}.") from None


def _pour(lines: Iterable[str], file: TextIO) -> None:
    lines = iter(lines)
    while some := list(islice(lines, 512)):
        file.write("\n".join(some) + "\n")
    file.flush()
