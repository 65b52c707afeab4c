"""Characters that the scanner reports having seen, which costs it nothing, for the text checks."""

from parbleu.core.screen import Note
from parbleu.tokenizers.characters import within

PIVOTS = "<[|_@#&▁◁Ġ￭\ufeff"  # every clue that can stand inside a segment has one of these

(
    STRAIGHT_QUOTE,
    CURLY_QUOTE,
    OTHER_QUOTE,
    STRAIGHT_APOSTROPHE,
    CURLY_APOSTROPHE,
    NARROW_MARK,
    WIDE_MARK,
    HANGUL,
    NOT_LATIN,
) = (Note.FIRST_TRAIT << bit for bit in range(9))

_WIDE_MARKS, _NARROW_MARKS = "，：；？！（）", ",:;?!()"
_OTHER_QUOTES = "„‟«»「」『』＂"
_TRAITS = {
    '"': STRAIGHT_QUOTE,
    "'": STRAIGHT_APOSTROPHE,
    **dict.fromkeys("“”", CURLY_QUOTE),
    **dict.fromkeys(_OTHER_QUOTES, OTHER_QUOTE),
    **dict.fromkeys("‘’", CURLY_APOSTROPHE),
    **dict.fromkeys(_NARROW_MARKS, NARROW_MARK),
    **dict.fromkeys(_WIDE_MARKS, WIDE_MARK),
}
_HANGUL = ((0x1100, 0x11FF), (0xAC00, 0xD7A3))
_LATIN = ((0, 0x2FF), (0x1E00, 0x1EFF), (0x2100, 0x214F), (0xFF21, 0xFF5A))

# What `plain_punctuation` does: it undoes every difference that these traits show.
PLAIN_PUNCTUATION = str.maketrans(
    {
        **dict.fromkeys(f"“”{_OTHER_QUOTES}", '"'),
        **dict.fromkeys("‘’‚", "'"),
        **dict(zip(f"{_WIDE_MARKS}。．", f"{_NARROW_MARKS}..", strict=True)),
        "।": " ।",
    }
)


def traits_of(character: str) -> int:
    """As the core's table holds them."""
    traits = _TRAITS.get(character, 0)
    if character.isalpha() and not within(character, _LATIN):
        traits = NOT_LATIN | HANGUL * within(character, _HANGUL)
    return traits // Note.FIRST_TRAIT
