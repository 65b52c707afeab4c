"""One sentence's BLEU, step by step: as text, or as HTML in a notebook."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from parbleu.analysis.explanation import Mark, Working, work_out
from parbleu.metrics.bleu import bleu_with
from parbleu.report import escape
from parbleu.report.explanation_steps import LEGEND, Figures, Sentence, Step, steps
from parbleu.report.tables import Figure, Tabular, render

if TYPE_CHECKING:
    from jinja2 import Template

_WIDTH = 76
_INDENT = "   "
_UNDERLINES = {"matched": "=", "clipped": "~", "unmatched": " "}
_ANSI = {"matched": "32", "clipped": "33", "title": "1"}


def explain(hypothesis: Any, references: Any, **settings: Any) -> Explanation:
    """Show how `sentence_bleu` reaches its score. Print it, or end a notebook's cell with it."""
    return Explanation(work_out(bleu_with(settings), hypothesis, references))


class Explanation:
    """`hypothesis` and `references` are tokens, and `orders[n - 1]` has the n-grams' counts."""

    def __init__(self, working: Working) -> None:
        self._working = working
        self.hypothesis, self.references, self.orders, self.result = working
        self.score = self.result.score

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.result.to_dict(),
            "hypothesis": self.hypothesis,
            "references": self.references,
            "orders": [order.to_dict() for order in self.orders],
        }

    def text(self, color: bool = False) -> str:
        """Matches are underlined; `color` adds ANSI colours for a terminal."""
        lines = [_painted(f"BLEU = {self.score:.2f}", "title", color)]
        for number, step in enumerate(steps(self._working), start=1):
            lines += ["", _painted(f"{number}. {step.title}", "title", color)]
            for block in filter(None, _blocks(step, color)):
                lines += ["", *((_INDENT + line).rstrip() for line in block)]
        return "\n".join([*lines, "", escape.for_terminal(self.result.signature)])

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return _template().render(result=self.result, steps=steps(self._working), legend=LEGEND)


@cache
def _template() -> Template:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("parbleu.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("explanation.html")


def _blocks(step: Step, color: bool) -> Iterator[list[str]]:
    yield textwrap.wrap(escape.for_terminal(step.prose), _WIDTH)
    margin = max((len(sentence.label) + 2 for sentence in step.sentences), default=0)
    yield [line for one in step.sentences for line in _sentence_lines(one, margin, color)]
    marks = {mark for sentence in step.sentences for _, mark in sentence.tokens}
    yield [
        f"{_painted(_UNDERLINES[mark] * 3, mark, color)} {meaning}"
        for mark, meaning in LEGEND.items()
        if mark in marks
    ]
    yield from (_grid_lines(grid, color) for grid in step.grids)
    yield list(step.equations)
    yield from (textwrap.wrap(note, _WIDTH) for note in step.notes)


def _sentence_lines(sentence: Sentence, margin: int, color: bool) -> Iterator[str]:
    label = sentence.label
    for tokens in _wrapped(sentence.tokens or [("(empty)", "unmatched")], _WIDTH - margin):
        rules = [(_UNDERLINES[mark] * escape.display_width(text), mark) for text, mark in tokens]
        for start, pieces in ((label, tokens), ("", rules)):
            line = " ".join(_painted(text, mark, color) for text, mark in pieces)
            if line.strip():
                yield start.ljust(margin) + line
        label = ""


def _wrapped(tokens: list[tuple[str, Mark]], width: int) -> list[list[tuple[str, Mark]]]:
    """textwrap counts characters, and a Chinese character fills two columns."""
    lines: list[list[tuple[str, Mark]]] = []
    room = 0
    for token in tokens:
        size = escape.display_width(token[0])
        if size > room:
            lines.append([])
            room = width
        lines[-1].append(token)
        room -= size + 1
    return lines


def _grid_lines(grid: Figures, color: bool) -> list[str]:
    table = Tabular(grid.header, [(label, *map(Figure, rest)) for label, *rest in grid.rows])
    lines = list(render(table, "text", 0))
    for row, mark in enumerate(grid.marks, start=1):
        lines[row] = _painted(lines[row], mark, color)
    return lines


def _painted(text: str, style: str, color: bool) -> str:
    return f"\x1b[{_ANSI[style]}m{text}\x1b[0m" if color and style in _ANSI else text
