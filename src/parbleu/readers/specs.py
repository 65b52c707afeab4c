"""Inputs as they are typed: FILE, FILE:COLUMN, patterns, and the options for reading them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from parbleu.errors import InputError

STDIN = "-"
PLACEHOLDERS = "{set}", "{system}", "{run}"
_BRACED = r"\{(\w+)\}"


class ReadOptions(NamedTuple):
    """Each is the command's flag of that name."""

    key: str | None = None
    encodings: Sequence[str] = ()
    num_refs: int | None = None
    partial: bool = False
    by_position: bool = False
    line_ids: bool = False
    system: str | None = None
    run: str | None = None
    is_one_set: bool = False  # not a flag: the files were picked out by {set}


class Output(NamedTuple):
    """One system's text, or that of one of its training runs."""

    system: str
    run: str | None = None

    @property
    def name(self) -> str:
        return self.system if self.run is None else f"{self.system}/{self.run}"


def splits(spec: str) -> Iterator[tuple[str, str | None]]:
    """Each way to read a spec as a path and a column, the longest path first."""
    end = len(spec)
    while end > 0:
        yield spec[:end], spec[end + 1 :] or None
        end = max(spec.rfind(":", 0, end), spec.rfind("：", 0, end))  # as Chinese keyboards type it


def split_spec(spec: str) -> tuple[str, str | None]:
    """FILE or FILE:COLUMN as a path and a column. The longest path that exists wins."""
    found = (pair for pair in splits(spec) if pair[0] == STDIN or os.path.exists(pair[0]))
    return next(found, (spec, None))


def has_placeholders(spec: str) -> bool:
    return any(map(spec.__contains__, PLACEHOLDERS))


def filled_in(spec: str, **names: str | None) -> str:
    """With each placeholder that has a name replaced by it, in one pass: a name may have braces."""
    return re.sub(_BRACED, lambda found: names.get(found[1]) or found[0], spec)


def as_wildcards(spec: str) -> str:
    """A pattern for every file that it could stand for. Beside a placeholder, [ is itself."""
    if not has_placeholders(spec):
        return spec
    return filled_in(_with_plain_brackets(os.path.expanduser(spec)), set="*", system="*", run="*")


def expanded(specs: Iterable[str]) -> list[str]:
    """With each pattern's matches in its place, since not every shell does that."""
    return [match for spec in specs for match in _matches(spec)]


def one_match(spec: str) -> str:
    first, *others = _matches(spec)
    if others:
        raise InputError(f"{spec} matches {len(others) + 1} files, such as {first}. Name one.")
    return first


def file_or_column(spec: str) -> str:
    """A pattern's one match. A column's name may have a ? or [ in it too, but no folder or dot."""
    return one_match(spec) if "." in spec.strip(".") or "/" in spec or "*" in spec else spec


def paths_matching(wildcards: str) -> list[str]:
    from glob import glob

    try:
        return sorted(glob(wildcards))
    except (ValueError, RecursionError):  # no path has a NUL in it, or a thousand folders
        return []


def no_match(spec: str) -> InputError:
    cure = "Check the path."
    if unknown := [one[0] for one in re.finditer(_BRACED, spec) if one[0] not in PLACEHOLDERS]:
        cure = f"{unknown[0]} is not a placeholder: write {{set}}, {{system}} or {{run}}."
    return InputError(f"No file matches {spec}. {cure}")


def _matches(spec: str) -> list[str]:
    """Brackets are read as in a shell or, if nothing matches then, as part of a name."""
    if not any(map(spec.__contains__, "*?[")) or os.path.exists(split_spec(spec)[0]):
        return [spec]
    for pattern, column in splits(spec):
        if paths := paths_matching(pattern) or paths_matching(_with_plain_brackets(pattern)):
            return [f"{path}:{column}" if column else path for path in paths]
    raise no_match(spec)


def _with_plain_brackets(pattern: str) -> str:
    return pattern.replace("[", "[[]")


class Encodings:
    """The values of -e: an encoding for all files, or FILE=ENCODING for one."""

    def __init__(self, values: Sequence[str]) -> None:
        self.common: str | None = None
        self._by_path: dict[str, str] = {}
        for value in values:
            spec, _, encoding = value.rpartition("=")
            try:
                "a".encode(encoding, "replace")
            except (LookupError, ValueError):
                raise InputError(
                    f"-e {value}: unknown encoding {encoding!r}. "
                    "Usual ones are utf-8, utf-16, gb18030, shift_jis and cp1252."
                ) from None
            if not spec:
                self.common = encoding
            for path, _ in map(split_spec, _matches(as_wildcards(spec)) if spec else ()):
                if path != STDIN and not os.path.exists(path):
                    raise InputError(f"-e {value}: there is no file {path}.")
                self._by_path[os.path.realpath(path)] = encoding

    def named_for(self, path: str) -> str | None:
        return self._by_path.get(os.path.realpath(path))
