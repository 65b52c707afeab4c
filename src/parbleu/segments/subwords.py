"""Text that was not put back together after a model's tokenizer: finding it, and mending it."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

# Each pattern opens with its mark, which makes the search many times faster.
_BPE = re.compile(r"@@(?<=[^\s@]@@)(?= \S)")  # one at the end shows only that output was cut off
_SENTENCEPIECE = re.compile(r"▁(?<!\S▁)(?![▁-█])")  # the same is the lowest bar of a sparkline
_WORDPIECE = re.compile(r" ##(?<=[^\W\d] ##)[^\W\dA-Z_]")
_WORD_END = re.compile(r"</w>(?<=\w</w>)(?= |$)")
_CODE = re.compile(r"\w[(;]|=")  # where `##` opens a comment
_MOSES_ESCAPE = re.compile(r"&(?<!\S&)(?:apos;(?:s|t|d|m|re|ve|ll)?|#9[13];|#124;)(?!\S)")
_MOSES_ELISION = re.compile(r"&apos; (?i:(?<=\b[cdjlmnst]&apos; )|(?<=\bqu&apos; )|(?<=ll&apos; ))")
_PLACEHOLDER = re.compile(r"(?<!\S)@@\w+@@")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,8});")
_DECODED_BY_13A = ("&quot;", "&amp;", "&lt;", "&gt;")


def flaws(text: str, opposite: str) -> Iterator[str]:
    """The causes that a text shows. `opposite` is the other side of its row."""
    if _has_subword_marks(text):
        yield "subwords"
    if "&" not in text:
        return
    # Moses escapes `<` as well, so markup is not its work.
    if "<" not in text and (_MOSES_ESCAPE.search(text) or _MOSES_ELISION.search(text)):
        yield "escapes"
    elif any(
        entity not in _DECODED_BY_13A and entity not in opposite and _decoded(entity) != entity
        for entity in set(_ENTITY.findall(text))
    ):
        yield "entities"


def _has_subword_marks(text: str) -> bool:
    return bool(
        (_BPE.search(text) and _BPE.search(_PLACEHOLDER.sub("", text)))
        or (_WORDPIECE.search(text) and not _CODE.search(text))
        or _SENTENCEPIECE.search(text)
        or _WORD_END.search(text)
        or "￭" in text
        or _is_byte_level(text)
    )


def rejoined(text: str) -> str:
    if _SENTENCEPIECE.search(text):
        text = text.replace(" ", "").replace("▁", " ").strip()
    elif "</w>" in text and "<w>" not in text:
        text = text.replace(" ", "").replace("</w>", " ").strip()
    elif _is_byte_level(text):
        spelled = text.replace(" ", "").translate(_bytes_by_letter())
        text = spelled.encode("latin-1", "replace").decode(errors="replace").strip()
    if "@@" in text or " ##" in text or "￭" in text:
        text = re.sub(r"@@(?<=\S@@)(?: |$)| ##(?<=\w ##)(?=[^\WA-Z_])| ?￭ ?", "", text)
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


@lru_cache(maxsize=1024)
def _decoded(entity: str) -> str:
    import html.entities

    if entity[1] == "#":
        return html.unescape(entity)
    return html.entities.html5.get(entity[1:], entity)
