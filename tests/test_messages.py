"""The catalogue: every message is translated, with the same placeholders, and used."""

import re
from string import Formatter

import pytest
from support import ROOT

from parbleu import InputError
from parbleu.report.messages import LOCALES, Messages, entries

PACKAGE = ROOT / "src" / "parbleu"
AREAS = sorted(path.stem for path in (PACKAGE / "report" / "messages").glob("*.toml"))
SOURCE = "\n".join(
    path.read_text(encoding="utf-8")
    for path in PACKAGE.rglob("*")
    if path.suffix in (".py", ".html", ".js") and path.parent.name != "messages"
)
each_area = pytest.mark.parametrize("area", AREAS)


def placeholders(text):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(text) if name is not None}


def is_used(key):
    """Named in full, or as one of a section whose key is built: f"a.{b}", `a.${b}` or "a." ~ b."""
    section, quote = re.escape(key.rpartition(".")[0]), "[\"'`]"
    built = rf"{section}\.(\$?\{{|{quote} [~+])"
    is_an_option = key.startswith("page.") and f'select("{key.split(".")[1]}"' in SOURCE
    return is_an_option or re.search(rf"{quote}({re.escape(key)}{quote}|{built})", SOURCE)


@each_area
def test_every_message_is_translated_with_the_same_placeholders(area):
    for key, entry in entries(area).items():
        assert entry.keys() - {"one", "said", "offers"} == LOCALES.keys(), key
        assert placeholders(entry["zh"]) == placeholders(entry["en"]), key
        assert placeholders(entry.get("one", "")) <= placeholders(entry["en"]), key
        has_words = re.search(r"\b[a-z]{3,} [a-z]{2,}", re.sub(r"\{.*?\}", "_", entry["en"]))
        assert re.search("[一-鿿]", entry["zh"]) or not has_words, key


@each_area
def test_no_message_is_unused(area):
    """Those that reword what another layer said are each provoked in web/test_rewording.py."""
    own = [key for key, entry in entries(area).items() if "said" not in entry]
    assert [key for key in own if not is_used(key)] == []
    assert not is_used("tokens.never_said")


def test_an_unknown_locale():
    with pytest.raises(InputError, match="locale must be one of en, zh; got 'fr'"):
        Messages("explanation", "fr")
