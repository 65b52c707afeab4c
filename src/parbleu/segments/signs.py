"""What gives a cause away in the notes that the core takes on a hypothesis and its references."""

from collections.abc import Callable
from functools import cache, partial
from typing import Literal

from parbleu.core.screen import Note, Screen
from parbleu.segments.findings import HYPOTHESES, REFERENCES
from parbleu.tokenizers import traits

# With "auto", control tokens and reasoning are removed, and with "yes", subword marks and escapes
# too. With "no", the text is not looked at. With "tell", it stays as it is but gets notices.
Strip = Literal["auto", "yes", "no", "tell"]

NEEDS_A_LOOK, MAY_HAVE_MARKUP, _SPACED_STOP, _DANDA, _SPACED_DANDA, _UNKNOWN = (
    Note.FIRST_CLUE << bit for bit in range(6)
)
TAGS, PIECES, ESCAPES = (Note.FIRST_DETAIL << bit for bit in range(3))
# Text with none of these has nothing that `cleaning` would change or note.
_CLUES = {
    TAGS: (
        # At the start of a segment.
        *("^<", "^[ⒶⒶⒶ", "^[ⓐ", "^[|", "^__", "^>>", "^◁", "^ⓐⓐ_Ⓐ", "^ⓐⓐⓐ_Ⓐ"),
        *("^startseq", "^Here is my tho", "^Here are my rea", "^Thinking..."),
        *("^analysis", "^assistant\n", "^system\n", "^user\n"),
        # Anywhere, since they may close a block that the prompt opened, or end the answer.
        *("</", "[/", "◁/", "|>", "[BEGIN F", "[unused", "<unused", "<end_", "<｜", "<eos>"),
        "\ufeff",
        # At the end.
        *(">$", "ⒶⒶⒶ]$", "[end]$", "|]$", "~[$", "endseq$", "_ⒶⒶ$", "_ⒶⒶ]$", "_Ⓐⓐⓐⓐ$"),
    ),
    PIECES: ("@@", " ##", "▁", " Ġ", "￭", "</w>"),
    ESCAPES: (
        *("&#", "&apos;", "&nbsp;", "&?acute;", "&?grave;", "&?uml;", "&??quo;", "&?dash;"),
        "&hellip;",
    ),
}
_QUOTES = traits.STRAIGHT_QUOTE | traits.CURLY_QUOTE | traits.OTHER_QUOTE
_APOSTROPHES = traits.STRAIGHT_APOSTROPHE | traits.CURLY_APOSTROPHE
_MARKS = traits.NARROW_MARK | traits.WIDE_MARK
_UNSPACED = Note.CHINESE | Note.OTHER_UNSPACED


def _differ_in(kinds: int, ours: int, theirs: int) -> bool:
    """Both sides have some kind, but the hypothesis has one that no reference has."""
    return bool(theirs & kinds and ours & ~theirs & kinds)


def _quotes_differ(ours: int, theirs: int) -> bool:
    # German closes „ with “, which is then no style of its own.
    a, b = (
        one & ~traits.CURLY_QUOTE if one & traits.OTHER_QUOTE else one for one in (ours, theirs)
    )
    return _differ_in(_QUOTES, a, b)


def _scripts_differ(ours: int, theirs: int) -> bool:
    lacks_kana = ours & Note.CHINESE and theirs & _UNSPACED == Note.OTHER_UNSPACED
    return bool(ours & theirs & Note.LETTERS and ((ours ^ theirs) & traits.NOT_LATIN or lacks_kana))


def _is_uncut(scripts: int) -> Callable[[int, int], object]:
    return lambda _, theirs: theirs & scripts and not theirs & Note.SPACED_OUT


# Each has a cause, the side at fault, and a test of the notes on the hypothesis and on its
# references. A verdict is an integer with a bit for each sign that a row shows.
SIGNS: list[tuple[str, int, Callable[[int, int], object]]] = [
    ("normalized", HYPOTHESES, lambda ours, _: ours & Note.NORMALIZED),
    ("normalized", REFERENCES, lambda _, theirs: theirs & Note.NORMALIZED),
    ("tokenized", HYPOTHESES, lambda ours, _: ours & _SPACED_STOP),
    ("tokenized", REFERENCES, lambda _, theirs: theirs & _SPACED_STOP),
    ("empty", HYPOTHESES, lambda ours, theirs: ours & ~theirs & Note.BLANK),
    ("unreferenced", REFERENCES, lambda ours, theirs: theirs == Note.BLANK != ours),
    ("unknown", HYPOTHESES, lambda ours, theirs: ours & theirs & _UNKNOWN),
    ("quotes", HYPOTHESES, _quotes_differ),
    ("apostrophes", HYPOTHESES, partial(_differ_in, _APOSTROPHES)),
    (
        "width",
        HYPOTHESES,
        lambda a, b: b & _UNSPACED and a & _MARKS and b & _MARKS and not a & b & _MARKS,
    ),
    ("danda", HYPOTHESES, lambda a, b: a & b & _DANDA and (a ^ b) & _SPACED_DANDA),
    ("script", HYPOTHESES, _scripts_differ),
    ("korean", REFERENCES, lambda _, theirs: theirs & traits.HANGUL),
    ("cut already", REFERENCES, lambda _, theirs: theirs & Note.SPACED_OUT),
    ("uncut", REFERENCES, _is_uncut(_UNSPACED)),
    ("uncut by lang", REFERENCES, _is_uncut(_UNSPACED)),
    ("uncut by TER", REFERENCES, _is_uncut(_UNSPACED)),
    ("not Chinese", REFERENCES, _is_uncut(Note.OTHER_UNSPACED)),
    ("not Chinese, by lang", REFERENCES, _is_uncut(Note.OTHER_UNSPACED)),
]
# Every metric looks for these. The others depend on its settings.
USUAL_SIGNS = frozenset(["normalized", "empty", "unreferenced", "unknown", "script"])


@cache
def bits_of(causes: frozenset[str]) -> int:
    return sum(1 << n for n, (cause, _, _) in enumerate(SIGNS) if cause in causes)


def _judge(ours: int, theirs: int) -> int:
    return sum(1 << n for n, (_, _, shows) in enumerate(SIGNS) if shows(ours, theirs))


SCREEN = Screen(
    [
        (" .$", _SPACED_STOP),  # the commonest come first
        ("।$", _DANDA),
        (" ।$", _SPACED_DANDA),
        *((clue, MAY_HAVE_MARKUP) for clue in ("&", "<", "[")),
        *((clue, _UNKNOWN) for clue in ("<unk>", "<UNK>", "[UNK]")),
        *((clue, NEEDS_A_LOOK | kind) for kind, clues in _CLUES.items() for clue in clues),
    ],
    traits.PIVOTS,
    _judge,
)
