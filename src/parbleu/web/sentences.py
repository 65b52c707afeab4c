"""The Sentences view: what the page shows for the text as it stands."""

from __future__ import annotations

from typing import Any

from werkzeug.exceptions import BadRequest

from parbleu.errors import Notify
from parbleu.jobs.sentence import answer
from parbleu.report.explanation_steps import steps
from parbleu.report.messages import Messages
from parbleu.web import snippets
from parbleu.web.pages import rendered
from parbleu.web.rewording import PageError
from parbleu.web.settings import Choices, bleu_settings, chosen

MAX_CHARACTERS = 20_000
_NGRAMS_LISTED = 50  # of each order: a browser is slow to lay out long tables at each keystroke

_CAT = "the cat sat on the mat", "the cat is on the mat"
# Each has a hypothesis and references, and the settings that give its textbook numbers.
EXAMPLES: dict[str, tuple[tuple[str, ...], Choices]] = {
    "precisions": (_CAT, {"smooth": "none"}),
    "clipping": (
        ("the the the the the the the", "The cat is on the mat", "There is a cat on the mat"),
        {"convention": "papineni", "weights": "1, 0, 0, 0"},
    ),
    "brevity": (
        (
            "the ferry leaves the old port at noon every day in summer",
            "the ferry leaves the old harbour at noon each day in summer",
            "in the summer the ferry sails from the old port at noon every single day",
            "every day during the summer months the ferry departs from the old port at twelve "
            "noon sharp",
        ),
        {"convention": "papineni"},
    ),
    "chinese": (("猫坐在垫子上", "猫在垫子上"), {"tokenize": "jieba", "weights": "1/2, 1/2, 0, 0"}),
}


def sentence_parts(choices: Choices, locale: str, notify: Notify) -> dict[str, Any]:
    """The score, and the HTML that shows how it comes about."""
    hypothesis, references = chosen(choices, "hypothesis"), choices.get("references")
    if not isinstance(references, list) or not all(isinstance(one, str) for one in references):
        raise BadRequest("The references must be a list of texts.")
    if len(hypothesis) + sum(map(len, references)) > MAX_CHARACTERS:
        raise PageError("error.too_long", limit=MAX_CHARACTERS)
    references, settings = [one for one in references if one.strip()], bleu_settings(choices)
    if not references or not hypothesis.strip():
        return {}
    working, by_convention = answer(hypothesis, references, settings, notify)
    html = rendered(
        "sentence.html",
        locale,
        working=working,
        steps=steps(working, Messages("explanation", locale), _NGRAMS_LISTED),
        by_convention=by_convention,
        python=snippets.python_call(hypothesis, references, settings),
        command=snippets.command(hypothesis, references, settings),
    )
    return {"score": f"{working.result.score:.2f}", "html": html}
