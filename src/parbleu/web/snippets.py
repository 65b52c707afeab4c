"""The Python call and the command that give the page's number."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import Any

from parbleu.report.conventions import flags_for

_SPECIAL_IN_DOUBLE_QUOTES = re.compile('["$`\\\\!%“”„]')  # to sh, cmd or PowerShell


def python_call(hypothesis: str, references: Sequence[str], settings: dict[str, Any]) -> str:
    arguments = [repr(hypothesis), repr(list(references))]
    arguments += [f"{name}={value!r}" for name, value in settings.items()]
    lines = ["import parbleu", "", "result = parbleu.sentence_bleu("]
    return "\n".join([*lines, *(f"    {one}," for one in arguments), ")", "print(result)"])


def command(hypothesis: str, references: Sequence[str], settings: dict[str, Any]) -> str | None:
    """None for text that no command line can carry."""
    if re.search("[\0\ud800-\udfff]", "".join([hypothesis, *references])):
        return None
    flag = "--reference=" if any(text.startswith("-") for text in references) else "-r "
    words = [flag + _quoted(text) for text in references]
    words += flags_for(settings)
    if hypothesis.startswith("-"):
        return " ".join(["parbleu explain", *words, "--", _quoted(hypothesis)])
    return " ".join(["parbleu explain", _quoted(hypothesis), *words])


def _quoted(text: str) -> str:
    """In double quotes where every shell reads those alike, and otherwise as bash and zsh do."""
    if text.isprintable():
        return shlex.quote(text) if _SPECIAL_IN_DOUBLE_QUOTES.search(text) else f'"{text}"'
    return "$'" + "".join(map(_spelled_out, text)) + "'"


def _spelled_out(character: str) -> str:
    """Control characters are escaped, since a terminal would act on them when they are pasted."""
    if character.isprintable():
        return "\\" + character if character in "\\'" else character
    return "\\n" if character == "\n" else "".join(f"\\x{byte:02x}" for byte in character.encode())
