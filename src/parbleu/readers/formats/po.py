"""gettext's PO and POT files, through polib. Each plural form is a row."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from parbleu.errors import InputError, Notify, require
from parbleu.readers.files import File
from parbleu.readers.formats.bilingual import Bilingual, Unit, of_units
from parbleu.readers.table import Wanted

# polib would end a line at each of these, and to a tokenizer they are spaces.
_SPACES = dict.fromkeys(map(ord, "\v\f\x1c\x1d\x1e\x85\u2028\u2029"), " ")


def open_po(file: File, wanted: Wanted, notify: Notify) -> Bilingual:
    polib = require("polib", extra="translators")
    # With a line break in it, polib cannot take the text for a path.
    text = file.text().translate(_SPACES) + "\n"
    try:
        entries = polib.pofile(text, encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"{file.name} cannot be read as PO ({error}). Check it with msgfmt, "
            "or if it is plain text, name it *.txt."
        ) from None
    table = of_units(file, [unit for one in entries if not one.obsolete for unit in _units(one)])
    table.aliases = {"msgid": "source", "msgstr": "target"}
    return table


def _units(entry: Any) -> Iterator[Unit]:
    name = f"{entry.msgctxt}|{entry.msgid}" if entry.msgctxt else entry.msgid
    if not name.strip():
        return
    if not entry.msgid_plural:
        yield Unit(name, entry.msgid, entry.msgstr, entry.fuzzy)
    for form, text in sorted(entry.msgstr_plural.items()):
        yield Unit(
            f"{name}[{form}]", entry.msgid_plural if form else entry.msgid, text, entry.fuzzy
        )
