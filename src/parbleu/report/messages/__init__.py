"""The catalogue of what pages and explanations say: a TOML file for each area.

    [penalty.closest]                       # say("penalty.closest", count=3)
    en = "the closest of {count} lengths"
    one = "the only length"                 # optional: the English for a count of 1
    zh = "{count} 个长度中最接近的"

The Chinese is model-written. Messages are plain text, which whoever shows them must escape.
"""

from __future__ import annotations

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from parbleu.metrics.checked import one_of

LOCALES = {"en": "en", "zh": "zh-Hans"}  # each with its tag, for HTML's `lang`


class Messages:
    """One area's messages in one language. Call it with a key, and values for the placeholders."""

    def __init__(self, area: str, locale: str) -> None:
        self.locale = one_of("locale", locale, LOCALES)
        self.tag = LOCALES[locale]
        self._entries = entries(area)

    def __call__(self, key: str, /, **values: Any) -> str:
        entry = self._entries[key]
        is_singular = self.locale == "en" and "one" in entry and values["count"] == 1
        return entry["one" if is_singular else self.locale].format(**values)

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def under(self, section: str) -> dict[str, str]:
        """A section's messages by key, with their placeholders left for a page's script to fill."""
        keys = (key for key in self._entries if key.startswith(f"{section}."))
        return {key: self._entries[key][self.locale] for key in keys}


@cache
def entries(area: str) -> dict[str, dict[str, str]]:
    return dict(_flattened(tomllib.loads((files(__name__) / f"{area}.toml").read_text("utf-8"))))


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, str]]]:
    for name, inner in table.items():
        if all(isinstance(value, str) for value in inner.values()):
            yield prefix + name, inner
        else:
            yield from _flattened(inner, f"{prefix}{name}.")
