"""What Unicode says about characters: their script, and how they behave in NFC."""

import unicodedata
from bisect import bisect_left
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

Ranges = tuple[tuple[int, int], ...]

IDEOGRAPHS = ((0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF))
_CHINESE = ((0x3100, 0x312F), *IDEOGRAPHS)
THAI_TO_KHMER = ((0x0E00, 0x109F), (0x1780, 0x17FF))  # Thai, Lao, Tibetan, Burmese; Khmer
OTHER_UNSPACED = (
    *THAI_TO_KHMER,
    *((0x1950, 0x19FF), (0x1A20, 0x1AAF), (0x1B00, 0x1B7F)),  # the Tai scripts, and Balinese
    *((0x3040, 0x30FF), (0x31F0, 0x31FF)),  # kana
    *((0xA000, 0xA4CF), (0xA980, 0xA9FF), (0xAA60, 0xAADF)),  # Yi, Javanese, more Burmese and Tai
    (0xFF66, 0xFF9F),  # half-width kana
)
# These compose with letters anywhere in Unicode. All other marks compose within their own page.
_DIACRITICS_AND_JAMO = ((0x0300, 0x036F), (0x1161, 0x11C2))
_LONG_WORD = 1000


class Description(NamedTuple):
    """One entry of the core's table."""

    folded: str
    role: str  # space, word, alone, mark, digit or dash
    script: str | None
    opens_markup: bool
    rare: bool  # the table is not enough: prepare the whole segment
    is_pivot: bool  # see `traits`
    traits: int
    attaches: bool  # NFC may change it, or the character before it


def within(character: str, ranges: Ranges) -> bool:
    """The ranges are in order."""
    code = ord(character)
    index = bisect_left(ranges, (code + 1,))
    return index > 0 and code <= ranges[index - 1][1]


def script_of(character: str) -> str | None:
    if not character.isalpha():
        return None
    if within(character, _CHINESE):
        return "chinese"
    return "other unspaced" if within(character, OTHER_UNSPACED) else "spaced"


def nfc(text: str) -> str:
    if text.isascii():
        return text
    # Composing is slow, and the library does it to all of its argument, so go word by word.
    words = text.split(" ")
    if len(text) > _LONG_WORD:
        words = [_marks_sorted(word) if len(word) > _LONG_WORD else word for word in words]
    return " ".join(map(partial(unicodedata.normalize, "NFC"), words))


def _marks_sorted(word: str) -> str:
    """NFD, without the library's sort, which is quadratic in a run of combining marks."""
    if unicodedata.is_normalized("NFD", word):
        return word
    decomposed = "".join(map(partial(unicodedata.normalize, "NFD"), word))
    runs = groupby(decomposed, lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


def attaches(character: str) -> bool:
    """Text can be split before any other character, and NFC applied to each part alone."""
    if character < "\u0300":
        return False
    if within(character, _DIACRITICS_AND_JAMO) or not unicodedata.is_normalized("NFC", character):
        return True
    first = unicodedata.normalize("NFD", character)[0]
    return unicodedata.combining(character) > 0 or first in _composing_marks(ord(character) >> 8)


@cache
def _composing_marks(page: int) -> set[str]:
    """Those that join the character before them, among 256 code points."""
    marks = set()
    for composite in map(chr, range(page << 8, (page + 1) << 8)):
        parts = unicodedata.decomposition(composite).split()
        if len(parts) == 2 and "<" not in parts[0] and unicodedata.is_normalized("NFC", composite):
            marks.add(chr(int(parts[1], 16)))
    return marks
