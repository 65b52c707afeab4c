"""One sentence's BLEU, step by step: as text, in a notebook, or as a page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from parbleu.analysis.explanation import Working, work_out
from parbleu.metrics.bleu import bleu_with
from parbleu.report import escape
from parbleu.report.explanation_steps import Figures, Sentence, Step, steps
from parbleu.report.messages import Messages
from parbleu.report.tables import Figure, Tabular, render

_WIDTH = 76
_INDENT = "   "
_UNDERLINES = {"matched": "=", "clipped": "~", "unmatched": " "}
_ANSI = {"matched": "32", "clipped": "33", "title": "1"}
# Where a line may end: after a word, or after a Chinese character and the marks that cling to it.
_PIECE = re.compile(r"[（“]?(?:[一-鿿]|[^ 一-鿿，。；：、（）“”]*)[，。；：、）”]* *")


def explain(
    hypothesis: Any, references: Any, *, locale: str = "en", **settings: Any
) -> Explanation:
    """Show how `sentence_bleu` reaches its score. Print it, or end a notebook's cell with it.

    `locale` is the language of the explanation: en or zh.
    """
    return Explanation(work_out(bleu_with(settings), hypothesis, references), locale)


class Explanation:
    """`hypothesis` and `references` are tokens, and `orders[n - 1]` has the n-grams' counts."""

    def __init__(self, working: Working, locale: str = "en") -> None:
        self._working, self._say = working, Messages("explanation", locale)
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
        for number, step in enumerate(steps(self._working, self._say), start=1):
            lines += ["", _painted(f"{number}. {step.title}", "title", color)]
            for block in filter(None, _blocks(step, color)):
                lines += ["", *((_INDENT + line).rstrip() for line in block)]
        return "\n".join([*lines, "", escape.for_terminal(self.result.signature)])

    def html(self) -> str:
        """A whole page, which needs no other file."""
        return str(html_parts().page(self.result, steps(self._working, self._say), self._say))

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return str(html_parts().cell(self.result, steps(self._working, self._say), self._say))


@cache
def html_parts() -> Any:
    """The template's macros: `page` and `cell`, and their parts, `style` and `working`."""
    from parbleu.report.templating import templates_of

    return templates_of("parbleu.report").get_template("explanation.html").module


def _blocks(step: Step, color: bool) -> Iterator[list[str]]:
    yield _paragraph(step.prose)
    margin = max((escape.display_width(one.label) + 2 for one in step.sentences), default=0)
    yield [line for one in step.sentences for line in _sentence_lines(one, margin, color)]
    yield [f"{_painted(_UNDERLINES[mark] * 3, mark, color)} {text}" for mark, text in step.legend]
    yield from (_grid_lines(grid, color) for grid in step.grids)
    yield list(step.equations)
    yield from map(_paragraph, step.notes)


def _paragraph(text: str) -> list[str]:
    pieces = _PIECE.findall(escape.for_terminal(text))
    return ["".join(pieces[line]) for line in _lines(pieces, _WIDTH, gap=0)]


def _sentence_lines(sentence: Sentence, margin: int, color: bool) -> Iterator[str]:
    label = sentence.label
    for part in _lines([text for text, _ in sentence.tokens], _WIDTH - margin, gap=1):
        tokens = sentence.tokens[part]
        rules = [(_UNDERLINES[mark] * escape.display_width(text), mark) for text, mark in tokens]
        for start, pieces in ((label, tokens), ("", rules)):
            line = " ".join(_painted(text, mark, color) for text, mark in pieces)
            if line.strip():
                yield start + " " * (margin - escape.display_width(start)) + line
        label = ""


def _lines(pieces: list[str], width: int, gap: int) -> Iterator[slice]:
    """textwrap counts characters, and a Chinese character fills two columns."""
    start, room = 0, width
    for n, size in enumerate(map(escape.display_width, pieces)):
        if size > max(room, 0) and n > start:
            yield slice(start, n)
            start, room = n, width
        room -= size + gap
    yield slice(start, None)


def _grid_lines(grid: Figures, color: bool) -> list[str]:
    table = Tabular(grid.header, [(label, *map(Figure, rest)) for label, *rest in grid.rows])
    lines = list(render(table, "text", 0))
    for row, mark in enumerate(grid.marks, start=1):
        lines[row] = _painted(lines[row], mark, color)
    return lines


def _painted(text: str, style: str, color: bool) -> str:
    return f"\x1b[{_ANSI[style]}m{text}\x1b[0m" if color and style in _ANSI else text
