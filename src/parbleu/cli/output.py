"""Where the command's words go: results to stdout or a file, everything else to stderr."""

from __future__ import annotations

import io
import os
import stat
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from importlib import import_module
from itertools import chain, islice
from typing import Any, TextIO

from parbleu.cli.destination import format_for, inherited, refuse_unwritable
from parbleu.errors import InputError, Notify
from parbleu.readers.files import COMPRESSIONS
from parbleu.report.escape import for_terminal

_HELD_BYTES = 1 << 20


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
    flags = vars(arguments)
    if flags.get("html"):
        format_for(arguments.html, "html", ["html"])
        refuse_unwritable(arguments.html)
    if "formats" in flags:
        asked = "numbers" if flags.get("score_only") else arguments.format
        form = format_for(arguments.output, asked, arguments.formats)
        arguments.format = (arguments.format or "text") if form == "numbers" else form
        refuse_unwritable(arguments.output)
    write(
        arguments.run(arguments, notify), flags.get("output"), is_csv=flags.get("format") == "csv"
    )


def write(lines: Iterable[str], path: str | None, *, is_csv: bool = False) -> None:
    """A file is written whole or not at all."""
    with _opened(path) as file:
        blocks = _blocks(lines)
        for block in _marked(blocks) if is_csv and _is_a_new_file(file) else blocks:
            file.write(block)
        file.flush()


def _opened(path: str | None) -> AbstractContextManager[TextIO]:
    if path is None or path == "-":
        if sys.stdout is None:
            raise InputError("Standard output is closed. Name a file with -o.")
        return nullcontext(sys.stdout)
    if (descriptor := inherited(path)) is not None:  # to go on from where it is, as after >>
        return _text(open(descriptor, "wb", closefd=False))
    if os.path.exists(path) and not os.path.isfile(path):  # such as a pipe, or /dev/null
        return _text(_create(path, path, "wb"))
    return _replacing(path)


@contextmanager
def _replacing(path: str) -> Iterator[TextIO]:
    target = os.path.realpath(path)
    draft = f"{target}.{os.getpid()}.part"
    try:
        with _create(draft, path, "xb") as raw:
            if os.path.exists(target):
                os.chmod(draft, os.stat(target).st_mode)
            module = COMPRESSIONS.get(os.path.splitext(path.lower())[1])
            with _text(import_module(module).open(raw, "wb") if module else raw) as file:
                yield file
        os.replace(draft, target)
    except BaseException:
        with suppress(FileNotFoundError):
            os.unlink(draft)
        raise


def json_lines(value: Any) -> Iterator[str]:
    """An iterator is written as a list, an item a line, without being held."""
    import json

    if isinstance(value, Iterator):
        return json_list(map(json.dumps, value))
    return iter([json.dumps(value, indent=2)])


def json_list(items: Iterator[str]) -> Iterator[str]:
    """Of items that are JSON already."""
    first = next(items, None)
    return iter(["[]"]) if first is None else chain([f"[{first}"], map(",".__add__, items), "]")


def _create(path: str, name: str, mode: str) -> Any:
    try:
        return open(path, mode)
    except OSError as error:
        raise InputError(f"Cannot write {name}: {error.strerror}.") from None


def _text(raw: Any) -> TextIO:
    return io.TextIOWrapper(raw, encoding="utf-8", errors="backslashreplace", newline="\n")


def _blocks(lines: Iterable[str]) -> Iterator[str]:
    lines = iter(lines)
    while some := list(islice(lines, 512)):
        yield "\n".join(some) + "\n"


def _is_a_new_file(file: TextIO) -> bool:
    try:
        status = os.fstat(file.fileno())
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size


def _marked(blocks: Iterator[str]) -> Iterator[str]:
    """Excel takes a CSV for UTF-8 only after a byte-order mark. ASCII needs none, and gets none."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(_HELD_BYTES) as held:
        while (block := next(blocks, "")) and block.isascii():
            held.write(block.encode())
        yield "\ufeff" if block else ""
        held.seek(0)
        yield from iter(lambda: held.read(_HELD_BYTES).decode(), "")
    yield block
    yield from blocks
