"""Paths with {set}, {system} and {run} in them: which files there are, and what each is called."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations_with_replacement, pairwise
from typing import NamedTuple

from parbleu.readers.specs import (
    PLACEHOLDERS,
    Output,
    as_wildcards,
    expanded,
    filled_in,
    has_placeholders,
    no_match,
    paths_matching,
    split_spec,
    splits,
)

_PIECES = re.compile(r"(\{set\}|\{system\}|\{run\}|[*?])")
_NAMES_ITS_SYSTEMS = (".xml", ".sgm", ".sgml")


class Hit(NamedTuple):
    """A file that a pattern matches."""

    path: str
    column: str | None
    names: dict[str, str]  # what each placeholder stands for
    template: str  # the path with its placeholders, but without wildcards

    @property
    def spec(self) -> str:
        return f"{self.path}:{filled_in(self.column, **self.names)}" if self.column else self.path


def hits(spec: str, sets: Collection[str] = ()) -> list[Hit]:
    """The files that match, in the order of their names.

    Where a path can be read in several ways, a reading whose set is among `sets` comes first.
    """
    spec = os.path.expanduser(spec)
    path, column = split_spec(spec)
    if os.path.exists(path):
        return [Hit(path, column, {}, path)]
    if not has_placeholders(spec):
        return [Hit(path, column, {}, path) for path, column in map(split_spec, expanded([spec]))]
    for pattern, column in splits(spec):
        pieces = _PIECES.split(_with_slashes(pattern))
        paths = paths_matching(as_wildcards(pattern))
        if found := [hit for path in paths if (hit := _read(path, column, pieces, sets))]:
            return sorted(_as_one(found, pattern), key=lambda hit: in_order(hit.path))
    raise no_match(spec)


def possible_sets(spec: str) -> set[str]:
    """Every name that {set} could stand for. In gold.de.A.txt, gold.{set}.* finds de or de.A."""
    names = {hit.names["set"] for hit in hits(spec) if "set" in hit.names}
    for parts in [re.split(r"([._-])", name) for name in names if "*" in spec]:
        spans = combinations_with_replacement(range(0, len(parts), 2), 2)
        names.update("".join(parts[first : last + 1]) for first, last in spans)
    return names - {""}


def in_order(name: str) -> list[tuple[str, int]]:
    """A key that sorts step-200 before step-1000."""
    return [(text, int(n or -1)) for text, n in re.findall(r"(\D*)([0-9]{0,18})", name.casefold())]


def outputs_of(found: Sequence[Hit]) -> list[Output]:
    """A system is what {system} stands for, or else as little of its path as tells it apart."""
    places = list(dict.fromkeys((hit.template, hit.column) for hit in found))
    unnamed = [place for place in places if "{system}" not in place[0]]
    guessed = dict(zip(unnamed, _short_names(unnamed), strict=True))
    if len(places) == 1 and unnamed and not places[0][1] and _names_its_systems(places[0][0]):
        guessed[places[0]] = ""
    outputs, columns = [], Counter(template for template, _ in places)
    for hit in found:
        name = hit.names.get("system") or guessed[hit.template, hit.column]
        if "system" in hit.names and columns[hit.template] > 1:
            name += f":{filled_in(hit.column or '', **hit.names)}"
        outputs.append(Output(name, hit.names.get("run")))
    return outputs


def _with_slashes(path: str) -> str:
    return re.sub("/+", "/", path.replace(os.sep, "/")).removesuffix("/")


def _read(path: str, column: str | None, pieces: list[str], sets: Collection[str]) -> Hit | None:
    """The names in a path. The longest known set is tried first, and then the longest system."""
    text, greedy = _with_slashes(path), "{system}" if "{system}" in pieces else "{set}"
    known = sorted((name for name in sets if name in text), key=len, reverse=True)
    for name in [*known, None] if "{set}" in pieces else [None]:
        if match := re.fullmatch(_expression(pieces, greedy, name), text):
            parts = list(zip(pieces, match.groups(), strict=True))
            names = {piece[1:-1]: part for piece, part in parts if piece in PLACEHOLDERS}
            template = "".join(piece if piece in PLACEHOLDERS else part for piece, part in parts)
            return Hit(path, column, names, template)
    return None


def _as_one(found: list[Hit], pattern: str) -> list[Hit]:
    """In samples_{set}_*.jsonl, with one file for each set, * is a date and not a system."""
    name = os.path.basename(pattern)
    if not has_placeholders(name) or len({tuple(it.names.values()) for it in found}) < len(found):
        return found
    name = re.sub(r"[._-]?[*?]", "", name)
    return [it._replace(template=os.path.join(os.path.dirname(it.template), name)) for it in found]


def _expression(pieces: list[str], greedy: str, known_set: str | None) -> str:
    """A regular expression with a group for each piece."""
    groups, stretching = [], []
    for number, piece in enumerate(pieces):
        if piece in PLACEHOLDERS and piece in pieces[:number]:
            groups.append(f"(?P=g{pieces.index(piece)})")
        elif piece == "{set}" and known_set:
            groups.append(re.escape(known_set))
        elif piece in PLACEHOLDERS:
            groups.append("[^/]+" if piece == greedy else "[^/]+?")
            stretching.append(number)
        elif piece == "*":
            groups.append("[^/]*?")
            stretching.append(number)
        else:
            groups.append("[^/]" if piece == "?" else re.escape(piece))
    groups = [f"(?P<g{number}>{group})" for number, group in enumerate(groups)]
    # Between two stars, the first fit is as good as any. Trying others takes exponential time.
    for first, second in pairwise(stretching):
        if pieces[first] == pieces[second] == "*":
            groups[first] = f"(?>{groups[first]}"
            groups[second - 1] += ")"
    return "".join(groups)


def _names_its_systems(path: str) -> bool:
    return any(f"{extension}." in f"{path.lower()}." for extension in _NAMES_ITS_SYSTEMS)


def _short_names(places: Sequence[tuple[str, str | None]]) -> list[str]:
    """out/big/{set}.txt is big, and {set}.a.txt beside {set}.b.txt is a.txt."""
    paths = [_with_slashes(template).split("/") for template, _ in places]
    parts = []
    for path, (template, column) in zip(paths, places, strict=True):
        telling = [
            part for part in path if not (has_placeholders(part) and _is_alike(part, paths, path))
        ]
        columns = [column] if column and sum(one == template for one, _ in places) > 1 else []
        parts.append(_bare([*telling, *columns]) or _bare(path) or [template])
    names = []
    for own in parts:
        others = [one for one in parts if one is not own]
        tails = (own[-n:] for n in range(1, len(own) + 1))
        unique = (tail for tail in tails if all(one[-len(tail) :] != tail for one in others))
        names.append("/".join(next(unique, own)))
    return names


def _is_alike(part: str, paths: list[list[str]], own: list[str]) -> bool:
    """Whether it says nothing of which system this is: {set}.txt, or seed{run} in every path."""
    is_bare = not _bare([os.path.splitext(part)[0] if part == own[-1] else part])
    siblings = [path for path in paths if path is not own and path[:-1] == own[:-1]]
    return all(part in path for path in paths) or (is_bare and not siblings)


def _bare(parts: Iterable[str]) -> list[str]:
    without = (re.sub(r"[._-]?\{(set|run)\}", "", part).strip("._-") for part in parts)
    return list(filter(None, without))
