"""The tokenizers that the core runs, each written as the role that it gives a character."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from parbleu.core.alphabet import Alphabet
from parbleu.tokenizers.characters import IDEOGRAPHS, Description, attaches, nfc, script_of, within
from parbleu.tokenizers.traits import PIVOTS, PLAIN_PUNCTUATION, traits_of

Entities = tuple[tuple[str, str], ...]

_ENTITIES = (("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))
SYMBOLS = '!"#$%&()*+/:;<=>?@[\\]^_`{|}~'
_13A_ROLES = {
    **dict.fromkeys(SYMBOLS, "alone"),
    **dict.fromkeys("0123456789", "digit"),
    ".": "mark",
    ",": "mark",
    "-": "dash",
}
# The ranges as sacreBLEU applies them. The first is a mistyped astral range, kept for equal scores.
_ZH_RANGES = (
    *((0x2001, 0x2A6D), (0x2E80, 0x2FDF), (0x2FF0, 0x303F), (0x3100, 0x312F), (0x31A0, 0x31EF)),
    *((0x3200, 0x4DB5), (0x4E00, 0x9FBB), (0xF900, 0xFA2D), (0xFA30, 0xFA6A), (0xFA70, 0xFAD9)),
    *((0xFE10, 0xFE1F), (0xFE30, 0xFE4F), (0xFF00, 0xFFEF)),
)
_ETHIOPIC_SPACE, _ZERO_WIDTH_SPACE = "\u1361", "\u200b"
_BREAKS_BY_ZERO_WIDTH = "[\u0e00-\u109f\u1780-\u17ff\u1950-\u1aaf]"  # Thai and its neighbours


class Dialect(NamedTuple):
    """How one tool's language and plumbing colour the same tokenizer."""

    spaces: str = "python"  # or "unicode", which leaves out U+001C-001F, or "ascii"
    folding: str = "python"  # or "perl", which has no final sigma, or "ascii"
    strips: bool = True  # trailing space goes first, so a final hyphen and line feed stay
    sgml: bool = False  # line feeds are spaces, and entities are decoded before case is folded


class Style(NamedTuple):
    """All that is done to text besides cutting it."""

    lowercase: bool = False
    normalize: bool = False
    dialect: Dialect = Dialect()
    word_breaks: bool = False  # those that the standard tokenizers miss
    plain_punctuation: bool = False


class Rules(NamedTuple):
    role: Callable[[str], str]
    keeps_spaces: bool = False
    strips_start: bool = False
    strips_end: bool = False
    sheds_marks: bool = False
    dropped: str = ""  # characters that play their role, but are left out of the tokens
    markup: str = ""  # characters that may open something for `rewrite`, which comes first
    rewrite: Callable[[str], str] = str


def role_in_13a(character: str) -> str:
    return _13A_ROLES.get(character, "word")


def _zh_role(character: str) -> str:
    return "alone" if within(character, _ZH_RANGES) else role_in_13a(character)


def _whole_zh_role(character: str) -> str:
    return "alone" if within(character, IDEOGRAPHS) else _zh_role(character)


def _intl_role(character: str) -> str:
    import regex  # newer than unicodedata, and where sacreBLEU gets its categories

    match = regex.match(r"(?P<digit>\p{N})|(?P<mark>\p{P})|(?P<alone>\p{S})", character)
    return str(match.lastgroup) if match else "word"


RULES = {
    "13a": Rules(role_in_13a),
    "zh": Rules(_zh_role, strips_start=True, strips_end=True),
    "intl": Rules(_intl_role, strips_end=True),
    "char": Rules(lambda _: "alone"),
    "none": Rules(lambda _: "word"),
    "alnum": Rules(lambda character: "word" if character.isalnum() else "alone"),
    "char-space": Rules(lambda _: "alone", keeps_spaces=True),
    "chrf words": Rules(lambda _: "word", sheds_marks=True),
    "whole": Rules(lambda _: "word", keeps_spaces=True),
}


@cache
def alphabet(rules: Rules, style: Style) -> Alphabet:
    dialect = style.dialect
    entities: Entities = _ENTITIES if rules is RULES["13a"] else ()
    if rules is RULES["zh"] and style.word_breaks:
        rules = rules._replace(role=_whole_zh_role)
    if rules is RULES["intl"] and dialect.sgml:
        entities = (*_ENTITIES, ("&apos;", "'"))
        style = style._replace(dialect=dialect._replace(folding="perl"))
    return Alphabet(
        partial(_describe, rules._replace(markup="&<-") if entities else rules, style),
        nfc if style.normalize else str,
        partial(_prepare, rules, style, entities),
        folds_case=style.lowercase or style.plain_punctuation,
        strips_start=rules.strips_start,
        strips_end=rules.strips_end,
        sheds_marks=rules.sheds_marks,
        drops_characters=bool(rules.dropped),
    )


def decode_entities(text: str, entities: Entities = _ENTITIES) -> str:
    for entity, character in entities:
        text = text.replace(entity, character)
    return text


def _describe(rules: Rules, style: Style, character: str) -> Description:
    folded = _fold(character, style)
    folds_in_context = len(folded) > 1 or (character == "Σ" and folded != character)
    if folds_in_context:
        folded = character
    is_break = style.word_breaks and character == _ETHIOPIC_SPACE
    is_space = not rules.keeps_spaces and (is_break or _is_space(character, style.dialect))
    return Description(
        folded="" if folded in rules.dropped else folded,
        role="space" if is_space else rules.role(folded),
        script=script_of(character),
        opens_markup=character in rules.markup,
        rare=folds_in_context or (style.word_breaks and character == _ZERO_WIDTH_SPACE),
        is_pivot=character in PIVOTS,
        traits=traits_of(character),
        attaches=style.normalize and attaches(character),
    )


def _is_space(character: str, dialect: Dialect) -> bool:
    if dialect.spaces == "ascii":
        return character in " \t\n\r\f\v"
    return character.isspace() and (dialect.spaces == "python" or not "\x1c" <= character <= "\x1f")


def _fold(text: str, style: Style) -> str:
    if style.plain_punctuation:
        text = text.translate(PLAIN_PUNCTUATION)
    if not style.lowercase:
        return text
    if style.dialect.folding == "ascii":
        return text.encode("utf-8", "surrogatepass").lower().decode("utf-8", "surrogatepass")
    return (text.replace("Σ", "σ") if style.dialect.folding == "perl" else text).lower()


def _prepare(rules: Rules, style: Style, entities: Entities, text: str) -> str:
    """The steps that a table of characters cannot take."""
    if style.word_breaks and not text.isascii():
        text = text.replace(_ETHIOPIC_SPACE, " ")
        if _ZERO_WIDTH_SPACE in text and re.search(_BREAKS_BY_ZERO_WIDTH, text):
            text = text.replace(_ZERO_WIDTH_SPACE, "" if rules.keeps_spaces else " ")
    if style.dialect.sgml and entities:
        text = decode_entities(text.replace("<skipped>", ""), entities)
    folded = _fold(text, style)
    if style.normalize and folded != text:  # some letters have a composed form only in lower case
        folded = unicodedata.normalize("NFC", folded)
    if style.dialect.sgml or not entities:
        return rules.rewrite(folded)
    text = folded.rstrip() if style.dialect.strips else folded
    return decode_entities(text.replace("<skipped>", "").replace("-\n", ""))
