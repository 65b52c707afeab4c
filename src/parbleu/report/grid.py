"""Systems against sets under one metric, in panels that fit a terminal or a page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from math import ceil

from parbleu.metrics.signature import Signature
from parbleu.report.escape import display_width
from parbleu.report.scores import ALL
from parbleu.report.tables import Figure, Tabular, Value, escaped
from parbleu.scoring.groups import MEAN

OF_RUNS = "A system with several training runs has their mean and standard deviation (sd)."

# In characters. LaTeX's are as wide as a digit, and these fit an ACL paper's 16 cm.
_MOST_WIDTH = {"text": 100, "latex": 84}
_FACTS = {"tok": "tokenizer", "nrefs": "references"}
_MARKUP = r"\\rlap\{.*\}|\$"


def grid(
    title: str,
    sets: Mapping[str, Mapping[str, Value]],
    systems: Sequence[str],
    facts: Mapping[str, Mapping[str, str]],
    form: str,
    width: int,
) -> list[Tabular]:
    """Sets or systems, whichever are more, go down the page.

    `facts` has more to show of each set, such as its tokenizer: by heading, and then by set.
    """
    names = [name for name, cells in sets.items() if cells]
    systems = [name for name in systems if any(name in cells for cells in sets.values())]
    rows: list[list[Value]] = [[title, *systems, *facts]]
    for name in names:
        about = (Figure(escaped(of_sets.get(name, ""), form)) for of_sets in facts.values())
        rows.append([name, *map(sets[name].get, systems), *about])
    if len(systems) > len(names):
        rows = list(map(list, zip(*rows, strict=True)))
        rule = len(systems)
    else:
        rule = next((n for n, name in enumerate(names) if name in (MEAN, ALL)), 0)
    return list(_panels(rows, rule, form, width))


def differing(signatures: Mapping[str, Signature]) -> dict[str, dict[str, str]]:
    """The facts in which these sets' signatures differ."""
    found = {
        heading: {name: str(one[key]) for name, one in signatures.items() if key in one}
        for key, heading in _FACTS.items()
    }
    return {heading: some for heading, some in found.items() if len(set(some.values())) > 1}


def _panels(rows: list[list[Value]], rule: int, form: str, width: int) -> Iterator[Tabular]:
    """Cut a wide table into parts. Each repeats the first column, and drops its empty rows."""
    first, *widths = (2 + max(_width(cell, width) for cell in it) for it in zip(*rows, strict=True))
    room, count = _MOST_WIDTH.get(form, 10**9) - first, len(widths)

    def spans(size: int) -> list[slice]:
        return [slice(start, start + size) for start in range(0, count, size)]

    sizes = (ceil(count / panels) for panels in range(1, count + 1))
    size = next((it for it in sizes if all(sum(widths[one]) <= room for one in spans(it))), 1)
    for span in spans(size):
        header, *body = ([row[0], *row[1:][span]] for row in rows)
        kept = [n for n, row in enumerate(body) if row[1:].count(None) < len(row) - 1]
        above = sum(n < rule for n in kept)
        yield Tabular(list(map(str, header)), [body[n] for n in kept], rule=above, may_break=True)


def _width(cell: Value, decimals: int) -> int:
    if isinstance(cell, Figure):
        return len(re.sub(_MARKUP, "", cell.text))
    return display_width(f"{cell:.{decimals}f}" if isinstance(cell, float) else str(cell or ""))
