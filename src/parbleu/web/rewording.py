"""Errors and notices in the page's language, and in terms of its controls.

The layers below speak English, and name flags. The catalogue has each such message as `said`,
beside the page's words for it, and a test provokes every one. A `said` is a pattern: `{name}`
matches any text, unless the catalogue has a section of that name. Then it matches one of that
section's phrases, which is reworded in turn.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from string import Formatter
from typing import Any, NamedTuple

from parbleu.errors import InputError
from parbleu.report.messages import Messages, entries

AREAS = ("reading", "notices")
_OF_THE_COMMAND = re.compile(r"(?<![\w-])--?[a-z]|\w=|:COLUMN")

Offer = dict[str, str | None]  # a button: each control's new value, or None to move the focus to it


class PageError(InputError):
    """A fault that only the page can have, with its key in the calculator's messages."""

    def __init__(self, key: str, offers: str = "", **values: Any) -> None:
        super().__init__(key)
        self.key, self.offers, self.values = key, offers, values


class Remark(NamedTuple):
    text: str  # empty if the page shows the same by other means
    offers: list[Offer]
    keys: list[str]  # of the catalogue's entries that it was made of


def remark_on(cause: Exception | str, locale: str) -> Remark:
    say = Messages("calculator", locale)
    if isinstance(cause, PageError):
        return Remark(say(cause.key, **cause.values), _offers(cause.offers, {}), [cause.key])
    if remark := _reworded(str(cause), "message", locale):
        return remark
    sentences = re.split(r"(?<=[.?]) ", str(cause))
    english = " ".join(one for one in sentences if not _OF_THE_COMMAND.search(one))
    return Remark(say("error.untranslated", english=english), [], [])


def _reworded(said: str, section: str, locale: str) -> Remark | None:
    for area, key in _sections()[section]:
        if match := _compiled(area, key).fullmatch(said):
            values = match.groupdict()
            parts = {
                name: part
                for name, value in values.items()
                if (inner := _section_of(name)) and (part := _reworded(value, inner, locale))
            }
            values |= {name: part.text for name, part in parts.items()}
            offers, keys = _offers(entries(area)[key].get("offers", ""), values), [key]
            for part in parts.values():
                offers, keys = offers + part.offers, keys + part.keys
            return Remark(Messages(area, locale)(key, **values), offers, keys)
    return None


def _offers(written: str, values: dict[str, str]) -> list[Offer]:
    """`key={key}&partial=yes by_position` is two offers, of which the first sets two controls."""
    return [
        {
            control: value.format(**values) if equals else None
            for control, equals, value in (step.partition("=") for step in offer.split("&"))
        }
        for offer in written.split()
    ]


@cache
def _sections() -> dict[str, list[tuple[str, str]]]:
    """Each section's entries, with those that have the most words of their own first."""
    found = [(area, key) for area in AREAS for key in entries(area)]
    found.sort(key=lambda one: -len(re.sub(r"\{\w+\}", "", entries(one[0])[one[1]]["said"])))
    sections: dict[str, list[tuple[str, str]]] = {}
    for area, key in found:
        sections.setdefault(key.partition(".")[0], []).append((area, key))
    return sections


def _section_of(placeholder: str) -> str | None:
    name = placeholder.rstrip("2")
    return name if name in _sections() else None


@cache
def _compiled(area: str, key: str) -> re.Pattern[str]:
    return re.compile("".join(_pattern(area, key, captures=True)), re.DOTALL)


def _pattern(area: str, key: str, *, captures: bool) -> Iterator[str]:
    for literal, name, _, _ in Formatter().parse(entries(area)[key]["said"]):
        yield re.escape(literal)
        if name:
            phrases = _sections().get(_section_of(name) or "", [])
            inner = "|".join("".join(_pattern(*one, captures=False)) for one in phrases) or ".*?"
            yield f"(?P<{name}>{inner})" if captures and name != "_" else f"(?:{inner})"
