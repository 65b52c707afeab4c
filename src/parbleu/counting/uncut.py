"""Notices about a tokenizer that does not suit the references' script."""

from collections.abc import Iterator

from parbleu.counting.chooser import SPACED_OPENING, Chooser
from parbleu.counting.stats import Stats
from parbleu.segments.checks import Notice
from parbleu.tokenizers import AT_SPACES

_CURE = "tokenize='auto' (-tok auto)"
_TER_CURE = "normalized=True, asian_support=True (--ter-normalized --ter-asian-support)"


def uncut_notices(chooser: Chooser, stats: Stats, lang: str | None) -> Iterator[Notice]:
    tally, name = stats.tally, chooser.by_row.tokenizers[0].name
    if stats.lacking():
        yield Notice(
            "opening",
            f"The input opened with over {SPACED_OPENING:,} rows in a script with spaces and could "
            "not be read again, so each row was cut by its own script. Published scores cut all "
            f"by {stats.lacking()[0][0]}: for that, name the tokenizer, or shuffle the rows.",
        )
    uncut = tally.unspaced_rows - tally.spaced_out_rows
    if not chooser.is_auto and name in AT_SPACES and 10 * uncut >= tally.segments:
        cure = f"use {_TER_CURE if name == 'tercom' else _CURE}"
        cure = f"leave out lang={lang!r} (-l), or {cure}" if lang else cure
        yield Notice(
            "uncut",
            f"The references are in a script without spaces, which {name} does not cut into "
            f"words. To have them cut, {cure}.",
        )
