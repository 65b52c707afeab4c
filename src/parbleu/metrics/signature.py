"""Signatures as data: ours or sacreBLEU's, and the settings that their fields stand for."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from parbleu.errors import InputError
from parbleu.version import __version__

FieldReader = Callable[[str], dict[str, Any]]  # from a field's value to settings

# Facts about the data or a significance test, in long and short form; no setting follows from them.
_NOT_SETTINGS = (
    *("version", "v", "nrefs", "numrefs", "#", "bs", "ar", "seed", "rs"),
    *("adjust", "unit", "runs", "level"),
    *("lang", "l", "test", "t", "origlang", "o", "subset", "S"),
)
_EXAMPLE = "One looks like nrefs:1|tok:13a|..."


class Signature(dict[str, Any]):
    """Fields in order. They become text last, and then get parbleu's version."""

    @classmethod
    def parse(cls, text: str) -> Signature:
        """A leading name becomes the field `metric`."""
        if not isinstance(text, str):
            raise InputError(f"A signature is a string, not {text!r:.60}.")
        text = text.partition(" = ")[0].strip().strip("\"'")
        text = re.sub(r"^(?:Self-)?([\w.+-]+) +", r"\1|", text)  # as it stands below a table
        is_old = ":" not in text  # sacreBLEU 1.x wrote BLEU+case.mixed+tok.13a
        fields = cls()
        for position, part in enumerate(re.split(r"\+(?=[^+])" if is_old else r"\|", text)):
            key, separator, value = part.strip().partition("." if is_old else ":")
            if position == 0 and key and not separator:
                key, value = "metric", key
            elif not separator or not value or key in fields:
                raise InputError(f"Cannot read {part!r:.40} in the signature. {_EXAMPLE}")
            fields[key] = value
        if fields.keys() <= {"metric"}:
            raise InputError(f"The signature has no settings. {_EXAMPLE}")
        return fields

    def extended(self, **fields: Any) -> Signature:
        return Signature({**self, **fields})

    def settings(self, readers: Mapping[str, FieldReader], metric: str) -> dict[str, Any]:
        """Each key of `readers` lists the spellings of one field."""
        by_key = {key: reader for keys, reader in readers.items() for key in keys.split()}
        settings: dict[str, Any] = {}
        for key, value in self.items():
            try:
                settings |= by_key[key](value)
            except (ValueError, KeyError):
                if key in _NOT_SETTINGS:
                    continue
                if key in by_key:
                    raise InputError(f"Cannot read {key}:{value:.40} in the signature.") from None
                raise InputError(
                    f"The signature has a field, {key!r:.40}, that {metric} does not know."
                ) from None
        return settings

    def spelled(self) -> tuple[str, ...]:
        return tuple(
            f"{key}:{('no', 'yes')[value] if isinstance(value, bool) else value}"
            for key, value in self.items()
            if value is not None
        )

    def __str__(self) -> str:
        return "|".join(self.extended(version=f"parbleu-{__version__}").spelled())


def reads(setting: str, convert: Callable[[str], Any] = str) -> FieldReader:
    return lambda value: {setting: convert(value)}


def reads_list(setting: str, convert: Callable[[str], Any]) -> FieldReader:
    return lambda value: {setting: tuple(map(convert, value.split(",")))}


def reads_switch(setting: str, *, yes_means: bool = True) -> FieldReader:
    words = dict.fromkeys(["yes", "true", "lc"], yes_means)
    words |= dict.fromkeys(["no", "false", "mixed"], not yes_means)
    return lambda value: {setting: words[value.lower()]}
