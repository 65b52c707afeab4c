"""Files of several test sets, as from `ref/*.txt -i hyp/*.txt`, are not references of one set."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from parbleu.errors import InputError
from parbleu.readers.cells import first_in
from parbleu.readers.inputs import Field
from parbleu.segments.layouts import character_ngrams

_ROWS_TO_COMPARE = 30
_ROWS_AS_PROOF = 5  # without names that pair up


def refuse_several_sets(columns: Sequence[Field], samples: Mapping[Field, list[Any]]) -> None:
    """`samples` has each column's first rows. It is empty if the files differ in length."""
    references, systems = (
        {column.table.file.path: column for column in columns if column.role == role}
        for role in ("reference", "system")
    )
    if len(references) < 2 or len(systems) < 2:
        return
    sets = _varying_parts(list(references))
    patterns = _patterns(sets, list(systems))
    # ref1 and ref2, or A and B, are how references of one set are told apart, and systems too.
    are_names = not all(name.isdecimal() or len(name) < 2 for name in sets)
    if samples:
        ours, theirs = ([samples[c] for c in side.values()] for side in (references, systems))
        is_evident = _each_fits_its_own(ours, theirs, 2 if patterns else _ROWS_AS_PROOF)
        if not (is_evident or (patterns and are_names)) or ours.count(ours[0]) == len(ours):
            return
    elif not patterns:
        return
    example = "'ref/{set}.txt' -i 'hyp/{set}.txt'"
    if patterns:
        first = _with_column(_patterns(sets, list(references))[0], references)
        example = f"{first} -i {' '.join(_with_column(one, systems) for one in patterns[:3])}"
    raise InputError(
        f"{', '.join(list(references)[:3])}{', ...' * (len(references) > 3)} look like different "
        f"test sets, but would all be references of every system. To score each set alone, pair "
        f"the files by name: {example}. If they are references of one set, add --by-position."
    )


def _with_column(pattern: str, side: dict[str, Field]) -> str:
    column = next(iter(side.values()))
    name = column.table.qualified(column.position)
    return f"'{pattern}:{name}'" if name and not column.table.own_ids else f"'{pattern}'"


def _varying_parts(paths: list[str]) -> list[str]:
    """de and fr, for test.de.txt and test.fr.txt."""
    pieces = [re.findall(r"[^\W\d_]+|\d+|.", path) for path in paths]
    for _ in range(2):  # from the front, and then from the back
        common = len(list(takewhile(lambda one: len(set(one)) == 1, zip(*pieces, strict=False))))
        pieces = [some[common:][::-1] for some in pieces]
    return list(map("".join, pieces))


def _patterns(sets: list[str], paths: list[str]) -> list[str]:
    """The paths with {set} for the name of one, if each has such a name and they differ."""
    names = "|".join(map(re.escape, sorted(filter(None, sets), key=len, reverse=True)))
    edge = r"(?:(?<![^\W\d_])|(?![^\W\d_]))(?:(?<!\d)|(?!\d))"
    matches = [list(re.finditer(f"{edge}(?:{names}){edge}", path))[-1:] for path in paths]
    if not all(matches) or len({match[0] for [match] in matches}) < 2:
        return []
    found = (f"{one.string[: one.start()]}{{set}}{one.string[one.end() :]}" for [one] in matches)
    return list(dict.fromkeys(found))


def _each_fits_its_own(references: list[list[Any]], systems: list[list[Any]], rows: int) -> bool:
    """Whether systems have far more in common with one reference each than with the others."""
    if len(references[0]) < rows or any(system in references for system in systems):
        return False
    ngrams = [list(map(_ngrams, cells[:_ROWS_TO_COMPARE])) for cells in references]
    favourites = []
    for system in systems[:8]:
        own = list(map(_ngrams, system[:_ROWS_TO_COMPARE]))
        shared = [sum(map(len, map(set.intersection, own, other))) for other in ngrams]
        second, best = sorted(shared)[-2:]
        favourites += [shared.index(best)] * (best > 3 * second + 10)
    return len(set(favourites)) > 1 and 2 * len(favourites) > len(systems[:8])


def _ngrams(cell: Any) -> set[str]:
    return character_ngrams(first_in(cell), 4)
