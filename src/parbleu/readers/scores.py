"""Other metrics' scores: which column is each system's, and its cells as numbers."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from parbleu.errors import InputError
from parbleu.readers.formats.comet import CometScores
from parbleu.readers.inputs import Field, Inputs, is_an_input, short_names
from parbleu.readers.specs import Output, expanded, filled_in, one_match, split_spec
from parbleu.readers.table import Table

_MISSING = ("", "none", "null", "nan", "na", "n/a", "#n/a", "<na>")
_USUAL = ("score", "scores", "COMET", "prediction")  # the last is MetricX's


def named_scores(specs: Sequence[str]) -> dict[str, str]:
    """Each NAME=SCORES as a name and a place. A column or a file may be its own name."""
    named: dict[str, str] = {}
    for spec in specs:
        name, has_name, place = spec.partition("=")
        if not has_name:
            name, place = _own_name(spec)
        if not (name and place):
            raise InputError(f"--scores {spec}: name the metric too, as in --scores 'comet={spec}'")
        if name in named:
            raise InputError(
                f"--scores has {name} twice. One pattern covers all the systems, as in "
                f"--scores '{name}=scores/{{system}}.txt'"
            )
        named[name] = os.path.expanduser(place)
    return named


def _own_name(spec: str) -> tuple[str, str]:
    """A name from the column or file, with the place. It is empty if they name no metric."""
    path, column = split_spec(spec)
    if not is_an_input(spec):
        place = spec.removesuffix(":lower").removesuffix(":higher")
        return spec * set(spec).isdisjoint("/{*"), place
    name = column or os.path.basename(path).partition(".")[0]
    return name * (name not in ("-", "prediction") and not name.isdecimal()), spec


def score_columns(
    inputs: Inputs, specs: Sequence[str], systems: Mapping[Output, Field | None]
) -> dict[str, dict[Output, Field | None]]:
    """Each system's column of scores, by metric.

    `systems` has each one's column of text, or None. If it is empty, the first metric's files
    say which systems there are.
    """
    found: dict[str, dict[Output, Field | None]] = {}
    for metric, place in named_scores(specs).items():
        found[metric] = (
            _of_systems(inputs, metric, place, systems)
            if systems
            else _alone(inputs, metric, place)
        )
        # Later metrics may be columns of the same tables.
        systems = {output: systems.get(output) or one for output, one in found[metric].items()}
    return found


def as_scores(cells: list[Any], column: Field, start: int) -> list[float]:
    """With NaN for those that are missing."""
    try:
        scores = list(map(float, cells))
        if not any(map(math.isinf, scores)):
            return scores
    except (TypeError, ValueError):
        pass
    return [_score(cell, column, row) for row, cell in enumerate(cells, start + 1)]


def _score(cell: str | None, column: Field, row: int) -> float:
    text = (cell or "").strip()
    try:
        score = math.nan if text.lower() in _MISSING else float(text)
    except ValueError:
        score = math.inf
    if math.isinf(score):
        raise InputError(
            f"{column}, {column.table.unit} {row}: {text[:40]!r} is not a score. Give each segment "
            "a number such as 0.83, or a blank where it has none. A table needs its :COLUMN."
        )
    return score


def _alone(inputs: Inputs, metric: str, place: str) -> dict[Output, Field | None]:
    columns = [one for spec in expanded([place]) for one in _columns(inputs, metric, spec)]
    if isinstance(table := columns[0].table, CometScores) and len(table.names) == len(columns):
        return dict(zip(map(Output, table.names), columns, strict=True))
    return dict(zip(map(Output, short_names(columns)), columns, strict=True))


def _of_systems(
    inputs: Inputs, metric: str, place: str, systems: Mapping[Output, Field | None]
) -> dict[Output, Field | None]:
    for names in zip(*map(_names_of, systems, systems.values()), strict=True):
        specs = {
            output: filled_in(place, system=name, run=output.run)
            for output, name in zip(systems, names, strict=True)
        }
        if any(_exists(inputs, specs[output], text) for output, text in systems.items()):
            break
    else:
        specs = {one: filled_in(place, system=one.system, run=one.run) for one in systems}
    found = {one: _of_system(inputs, metric, specs[one], one, systems[one]) for one in systems}
    owners: dict[Field, Output] = {}
    for output, column in found.items():
        if column and (owner := owners.setdefault(column, output)) != output:
            raise InputError(
                f"{column} would be the {metric} scores of both {owner.name} and {output.name}. "
                f"Put {'{run}' if owner.system == output.system else '{system}'} in --scores where "
                "each has its name."
            )
    return found


def _names_of(output: Output, text: Field | None) -> Iterator[str]:
    """What {system} may stand for: for out/a.de.txt, also a.de, a and out."""
    path = os.path.abspath(text.table.file.path) if text else output.system
    stem = os.path.splitext(os.path.basename(path))[0]
    column = text.table.names[text.position] if text else ""
    others = column, stem, os.path.splitext(stem)[0], os.path.basename(os.path.dirname(path))
    return (name or output.system for name in (output.system, *others))


def _exists(inputs: Inputs, spec: str, text: Field | None) -> bool:
    try:
        spec = one_match(spec)
    except InputError:
        return False
    if not is_an_input(spec):
        return text is not None and text.table.find(spec) is not None
    return not inputs.names_a_column(spec) or inputs.has_column(spec)


def _of_system(
    inputs: Inputs, metric: str, spec: str, output: Output, text: Field | None
) -> Field | None:
    path, _ = split_spec(spec := one_match(spec))
    if os.path.isfile(path) and not os.path.getsize(path):
        return None
    if text and not is_an_input(spec) and (position := text.table.find(spec)) is not None:
        return Field(text.table, position, "label", "scores")
    if os.path.exists(path) or is_an_input(spec):
        columns = _columns(inputs, metric, spec)
        return columns[0] if len(columns) == 1 else _by_path(columns, output, text)
    is_a_column = text and len(text.table.names) > 1 and os.sep not in spec
    offer = f" {text.table.file.name}: {text.table.offer()}" if text and is_a_column else ""
    raise InputError(
        f"{spec}: no such file{' or column' * bool(offer)}, for the {metric} scores of "
        f"{output.name}.{offer or ' Check the path. If it has no scores, give it an empty file.'}"
    )


def _columns(inputs: Inputs, metric: str, spec: str) -> list[Field]:
    """A file's column of scores. What comet-score writes may have one for each system."""
    table = inputs.table_of_scores(spec)
    if inputs.names_a_column(spec):
        positions = [inputs.columns(spec, "label")[0].position]
    elif isinstance(table, CometScores):
        positions = list(range(len(table.names)))
    else:
        positions = [_usual(table, metric)]
        if table.names[positions[0]] and not table.own_ids:
            inputs.notify(f"{table.file.name}: taking {table.names[positions[0]]!r} as {metric}.")
    return [Field(table, position, "label", "scores") for position in positions]


def _usual(table: Table, metric: str) -> int:
    if table.names[0] == "" and len(table.names) == 1 + (table.own_ids == "line"):
        return 0
    for name in (metric.partition(":")[0], *_USUAL):
        if (position := table.find(name)) is not None:
            return position
    raise InputError(
        f"{table.file.name}: which column has the {metric} scores? "
        f"Name it as {table.file.path}:COLUMN. {table.offer()}"
    )


def _by_path(columns: list[Field], output: Output, text: Field | None) -> Field:
    """The column whose name ends most like the path of the system's file."""
    table = columns[0].table
    own = os.path.abspath(text.table.file.path if text else output.system).split(os.sep)[::-1]
    pairs = (zip(own, os.path.normpath(it).split(os.sep)[::-1], strict=False) for it in table.names)
    shared = [len(list(takewhile(lambda pair: pair[0] == pair[1], one))) for one in pairs]
    if not max(shared) or shared.count(max(shared)) > 1:
        raise InputError(
            f"{table.file.name} has scores for {', '.join(table.names[:5])}, and it is not clear "
            f"which are {output.name}'s. Give -i the files that comet-score was given."
        )
    return columns[shared.index(max(shared))]
