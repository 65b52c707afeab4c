"""One table, as text, CSV, Markdown or LaTeX. Lines are made as they are needed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from parbleu.report import escape

_ROWS_TO_MEASURE = 200
_ROWS_ON_A_PAGE = 45
_LAST_LATIN = "\u024f"  # where Unicode's Latin Extended-B ends


class Figure(NamedTuple):
    """A number that is already written out, such as `27.3 ± 0.8`. `best` sets it in bold."""

    text: str
    best: bool = False


Value = str | float | int | Figure | None


class Tabular(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[Value]]
    notes: Sequence[str] = ()  # shown below it; CSV has no place for them
    rule: int = 0  # in LaTeX, a line goes below this many rows
    may_break: bool = False  # whether LaTeX may break it over pages. Then all rows are held


def render(table: Tabular, form: str, width: int) -> Iterator[str]:
    """Lines without their ends. `width` is the number of decimals for floats."""
    rows = iter(table.rows)
    head = _head(rows, table)
    is_text = [any(isinstance(row[i], str) for row in head) for i in range(len(table.header))]
    as_text, bold, lines = _FORMS[form]

    decimals = f"%.{width}f"

    def shown(cell: Value) -> str:
        if isinstance(cell, float):
            return decimals % cell
        if isinstance(cell, int):
            return str(cell)
        if isinstance(cell, Figure):
            text = cell.text.replace("±", r"$\pm$") if form == "latex" else cell.text
            return bold.format(text) if cell.best else text
        return "" if cell is None else as_text(cell)

    texts = (list(map(shown, row)) for row in chain([table.header], head, rows))
    return lines(texts, is_text, table)


def render_all(tables: Iterable[Tabular], form: str, width: int) -> Iterator[str]:
    for n, table in enumerate(tables):
        yield from (["", r"\medskip"] if form == "latex" else [""]) * bool(n)
        yield from render(table, form, width)


def escaped(text: str, form: str) -> str:
    return _FORMS[form][0](text)


def number(value: float, decimals: int, form: str) -> str:
    text = f"{value:.{decimals}f}"
    return text.replace("-", "$-$") if form == "latex" else text


def _head(rows: Iterator[Any], table: Tabular) -> list[Any]:
    return list(islice(rows, None if table.may_break else _ROWS_TO_MEASURE))


def _text(rows: Iterator[list[str]], is_text: list[bool], table: Tabular) -> Iterator[str]:
    head = _head(rows, table)
    widths = [max(map(escape.display_width, column)) for column in zip(*head, strict=True)]
    template = "  ".join(
        f"%{'-' * left}{width}s" for width, left in zip(widths, is_text, strict=True)
    )
    for row in chain(head, rows):
        if (line := template % tuple(row)).isascii():
            yield line.rstrip()
            continue
        gaps = [
            " " * (width - escape.display_width(cell))
            for cell, width in zip(row, widths, strict=True)
        ]
        cells = zip(row, gaps, is_text, strict=True)
        yield "  ".join([cell + gap if left else gap + cell for cell, gap, left in cells]).rstrip()
    if table.notes:
        yield from ("", *map(escape.for_terminal, table.notes))


def _csv(rows: Iterator[list[str]], is_text: list[bool], table: Tabular) -> Iterator[str]:
    return map(",".join, rows)


def _markdown(rows: Iterator[list[str]], is_text: list[bool], table: Tabular) -> Iterator[str]:
    rule = [":--" if left else "--:" for left in is_text]
    for row in chain([next(rows), rule], rows):
        yield f"| {' | '.join(row)} |"
    for note in table.notes:
        yield from ("", escape.for_markdown(note))


def _latex(rows: Iterator[list[str]], is_text: list[bool], table: Tabular) -> Iterator[str]:
    # After a rule, booktabs would take a ( for the start of its options.
    lines = ("{}" * row[0].startswith("(") + " & ".join(row) + r" \\" for row in rows)
    header, head = next(lines), _head(lines, table)
    is_long = table.may_break and len(head) > _ROWS_ON_A_PAGE
    kind = "longtable" if is_long else "tabular"
    if 0 < table.rule < len(head):
        head.insert(table.rule, r"\midrule")
    yield r"% Needs \usepackage{booktabs" + (
        ",longtable}, and a page of one column" if is_long else "}"
    )
    if any(map(_is_beyond_latin, [header, *head])):
        yield r"% Some text needs XeLaTeX and a font that has it: for Chinese, \usepackage{xeCJK}"
    yield rf"\begin{{{kind}}}{{" + "".join("l" if left else "r" for left in is_text) + "}"
    yield from (r"\toprule", header, r"\midrule", *[r"\endhead"] * is_long)
    yield from chain(head, lines)
    yield from (r"\bottomrule", rf"\end{{{kind}}}")
    yield from (f"% {escape.for_terminal(note)}" for note in table.notes)


def _is_beyond_latin(text: str) -> bool:
    """Whether it has a letter that pdfLaTeX cannot set without more packages."""
    return not text.isascii() and any(one.isalpha() and one > _LAST_LATIN for one in text)


_Lines = Callable[[Iterator[list[str]], list[bool], Tabular], Iterator[str]]
_FORMS: dict[str, tuple[Callable[[str], str], str, _Lines]] = {
    "text": (escape.for_terminal, "{}", _text),
    "csv": (escape.for_csv, "{}", _csv),
    "markdown": (escape.for_markdown, "**{}**", _markdown),
    "latex": (escape.for_latex, r"\textbf{{{}}}", _latex),
}
