"""What the name after -o asks for, and whether it can be written: settled before the work."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress

from parbleu.errors import InputError
from parbleu.readers.files import COMPRESSIONS
from parbleu.readers.specs import STDIN, as_wildcards, expanded, split_spec

_EXTENSIONS = {
    "json": ".json",
    "csv": ".csv",
    "markdown": ".md .markdown",
    "latex": ".tex",
    "html": ".html .htm",
    "numbers": ".tsv",  # as -b gives them
}
_UNWRITTEN = (
    ".xlsx .xlsm .xlsb .xls .ods .numbers .parquet .pq .arrow .feather .jsonl .ndjson .xml .yaml "
    ".yml .toml .pdf .docx .odt .rtf .pptx .png .jpg .jpeg .svg .pkl .pickle .npy .npz .sqlite "
    ".zip .7z .zst .tgz .srt .vtt .tmx .xlf .xliff .po .ipynb"
)


def format_for(path: str | None, asked: str | None, formats: Sequence[str]) -> str:
    """The format that was asked for, which the file's name must not contradict."""
    stem, extension = os.path.splitext((path or "").lower())
    if extension in COMPRESSIONS:
        extension = os.path.splitext(stem)[1]
    named = next((form for form, some in _EXTENSIONS.items() if extension in some.split()), None)
    if named is None and extension not in _UNWRITTEN.split():
        return asked or "text"
    if named and (named == asked or (asked is None and named in formats)):
        return named
    endings = [_EXTENSIONS.get(form, ".txt").split()[0] for form in ([asked] if asked else formats)]
    what = {None: "this command", "numbers": "-b"}.get(asked, f"the format {asked}")
    endings = [".txt"] if asked == "numbers" else endings
    hint = " Excel opens the .csv." if ".csv" in endings and extension.startswith(".xls") else ""
    raise InputError(
        f"{path}: {what} gives no {extension} file. End the name in {' or '.join(endings)}.{hint}"
    )


def refuse_unwritable(path: str | None) -> None:
    if path is None or path == "-" or inherited(path) is not None:
        return
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or not os.path.basename(path):
        cause = "it is a folder. Name a file"
    elif not os.path.isdir(folder) and not os.path.exists(path):
        cause = f"there is no folder {os.path.dirname(path) or folder}. Make it first"
    elif os.path.exists(path) and not os.access(path, os.W_OK):
        cause = "it is read-only. Name another file"
    elif (os.path.isfile(path) or not os.path.exists(path)) and not os.access(folder, os.W_OK):
        cause = "its folder is read-only. Name another"
    else:
        return
    raise InputError(f"Cannot write {path}: {cause}.")


def refuse_overwriting(path: str | None, inputs: Iterable[str | None]) -> None:
    if path and os.path.isfile(path) and any(_is_read(path, spec) for spec in inputs if spec):
        raise InputError(f"{path} is one of the inputs. Write the results to another file.")


def _is_read(path: str, spec: str) -> bool:
    try:
        sources = [split_spec(match)[0] for match in expanded([as_wildcards(spec)])]
        statuses = [os.fstat(0) if source == STDIN else os.stat(source) for source in sources]
    except (OSError, InputError):  # the name of a column, or a fault for the reader to report
        return False
    folders = tuple(os.path.join(os.path.realpath(source), "") for source in sources)
    is_a_part = os.path.basename(path).startswith("part") and os.path.realpath(path).startswith(
        folders
    )
    return is_a_part or any(os.path.samestat(status, os.stat(path)) for status in statuses)


def inherited(path: str) -> int | None:
    """The open descriptor that a path such as /dev/stdout or /dev/fd/3 stands for."""
    folder, name = os.path.split(path)
    is_numbered = name.isdecimal() and folder in ("/dev/fd", "/proc/self/fd")
    for descriptor in [int(name)] if is_numbered else [1, 2]:
        with suppress(OSError, OverflowError):
            status = os.fstat(descriptor)
            if status.st_ino and os.path.samestat(status, os.stat(path)):
                return descriptor
    return None
