"""The calculator's templates."""

from __future__ import annotations

import re
from typing import Any

from markupsafe import Markup, escape

from parbleu.report.comparison import shown_p
from parbleu.report.explanation import html_parts
from parbleu.report.messages import Messages
from parbleu.report.templating import templates_of


def _typeset(formula: str) -> Markup:
    """With its powers raised, which makes it short enough for one line."""
    text = str(escape(formula)).replace(" * ", " × ")
    return Markup(re.sub(r"\^\(?([\d./e-]+)\)?", r"<sup>\1</sup>", text))


_TEMPLATES = templates_of("parbleu.web")
_TEMPLATES.filters |= {
    "p": shown_p,
    "typeset": _typeset,
    "weight": "{:.3g}".format,
    "score": "{:.2f}".format,
    "fraction": lambda score: f"{score / 100:.4f}",
    "signed": lambda number: f"{number:+.2f}".replace("-", "−"),
}


def rendered(template: str, locale: str, **values: Any) -> str:
    say = Messages("calculator", locale)
    return _TEMPLATES.get_template(template).render(say=say, explanation=html_parts(), **values)
