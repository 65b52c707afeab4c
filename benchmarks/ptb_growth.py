"""Lists the texts on which a pattern of the `ptb` tokenizer takes more than linear time.

usage: python benchmarks/ptb_growth.py      Run it after a change to those patterns.
"""

import random
import string
import sys
import timeit
from collections.abc import Callable, Iterator

from parbleu.tokenizers import ptb

Job = Callable[[], object]
FRAGMENTS = [
    *string.punctuation,
    *"aAxdnsé中1 ’\0\n\t\xa0\xad\u0301…😀\ud83d",
    *["No", "U.S.", "The", "n't", "100", "www.", ".com", "http://", "&amp;", "<a ", ' b="', "<!a"],
]
LONGER = 40


def repeating() -> Iterator[tuple[str, str]]:
    """Texts that repeat a few fragments, each at 2,000 characters and many times as long."""
    rng = random.Random(2)
    units = [*FRAGMENTS, *(f"{start}{end}" for start in "a1é" for end in FRAGMENTS)]
    for unit in units + ["".join(rng.choices(FRAGMENTS, k=3)) for _ in range(60)]:
        opening, times = rng.choice(["", *FRAGMENTS]), 2000 // len(unit)
        yield opening + unit * times, opening + unit * times * LONGER


def slows_down(short: Job, long: Job, by: int) -> bool:
    return all(
        by * timeit.timeit(short, number=1) < timeit.timeit(long, number=1) for _ in range(10)
    )


def finding_pieces(text: str) -> Job:
    return lambda: ptb._WORDS_THEN_PIECE.split(" " + text.replace("\n", " ") + "\n")


def first_tokens(text: str) -> Job:
    """Each must take time by its own length. Whole texts would need to be far longer to show it."""
    shape = f"{text.translate(ptb._SHAPES)} "
    starts = [found.start() for found in ptb._TOKEN_START.finditer(shape, 0, 8)]
    return lambda: [ptb._longest_match(shape, start) for start in starts]


def is_slow(short: str, long: str) -> bool:
    tokens = first_tokens(short), first_tokens(long)
    if slows_down(*tokens, by=8 if tokens[0]() == tokens[1]() else 10 * LONGER):
        return True
    return slows_down(finding_pieces(short), finding_pieces(long), by=10 * LONGER)


if __name__ == "__main__":
    slow = [ascii(short[:20]) for short, long in repeating() if is_slow(short, long)]
    sys.exit("\n".join(slow) or None)
