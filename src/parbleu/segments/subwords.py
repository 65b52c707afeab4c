"""Text that was not put back together after a model's tokenizer: finding it, and mending it."""

import re
from functools import cache

_BPE = r"(?<!\S)[^\s@]+@@(?= |$)"
_SENTENCEPIECE = r"(?<!\S)▁(?![▁-█])"  # the same character is the lowest bar of a sparkline
_WORDPIECE = r"(?<=[^\W\d]) ##[^\W\dA-Z_]"
_SUBWORDS = re.compile(rf"{_BPE}|{_SENTENCEPIECE}|\w</w>(?= |$)|￭")
_CODE = re.compile(r"\w[(;]|=")  # where `##` opens a comment
_MOSES_ESCAPES = re.compile(
    r"(?<!\S)&(?:apos;(?:s|t|d|m|re|ve|ll)?|#9[13];|#124;)(?!\S)|\b(?i:[cdjlmnst]|qu|\w*ll)&apos; "
)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,8});")
_DECODED_BY_13A = ("&quot;", "&amp;", "&lt;", "&gt;")


def has_subword_marks(text: str) -> bool:
    has_wordpieces = " ##" in text and re.search(_WORDPIECE, text) and not _CODE.search(text)
    return bool(has_wordpieces or _SUBWORDS.search(text) or _is_byte_level(text))


def has_moses_escapes(text: str) -> bool:
    """Moses escapes `<` as well, so markup is not this."""
    return "&" in text and "<" not in text and _MOSES_ESCAPES.search(text) is not None


def entities_in(text: str) -> set[str]:
    found = set(_ENTITY.findall(text)).difference(_DECODED_BY_13A) if "&" in text else ()
    return {entity for entity in found if _decoded(entity) != entity}


def rejoined(text: str) -> str:
    if re.search(_SENTENCEPIECE, text):
        text = text.replace(" ", "").replace("▁", " ").strip()
    elif "</w>" in text and "<w>" not in text:
        text = text.replace(" ", "").replace("</w>", " ").strip()
    elif _is_byte_level(text):
        spelled = text.replace(" ", "").translate(_bytes_by_letter())
        text = spelled.encode("latin-1", "replace").decode(errors="replace").strip()
    text = re.sub(r"(?<=\S)@@(?: |$)|(?<=\w) ##(?=[^\WA-Z_])| ?￭ ?", "", text)
    return _ENTITY.sub(lambda entity: _decoded(entity[0]), text) if "&" in text else text


def _is_byte_level(text: str) -> bool:
    """GPT-2 writes a space as Ġ, which is also a capital in Maltese."""
    words = text.count(" Ġ") if "Ġ" in text else 0
    return words > 1 and 3 * words > text.count(" ")


@cache
def _bytes_by_letter() -> dict[int, int]:
    """The bytes that cannot be printed are written from U+0100 up."""
    hidden = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
    return dict(enumerate(hidden, 0x100))


def _decoded(entity: str) -> str:
    import html.entities

    if entity[1] == "#":
        return html.unescape(entity)
    return html.entities.html5.get(entity[1:], entity)
