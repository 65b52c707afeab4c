"""Strategies and helpers that several test modules share."""

from collections import Counter
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from parbleu.counting.tally import TALLY_SIZE
from parbleu.metrics.metric import scorer_of
from parbleu.segments.rows import corpus_rows

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "examples" / "reference.txt"
SYSTEMS = sorted((ROOT / "examples" / "systems").iterdir())
FLUENT = SYSTEMS[0]
A, Z, X = "the red boat left the port", "we ate warm bread at noon", "no word here is right ok"

_TRAPS = [
    *".,.,--0159aB' \n\t\r_(\"/&<>;\0\x1f\x85\xa0\u2003\u3000",
    *[
        "&amp;",
        "&quot;",
        "&QUOT;",
        "&lt;",
        "&gt;",
        "&amp;lt;",
        "<skipped>",
        "-\n",
        "\n-",
        "'s",
        "...",
    ],
    *"ΣİßÉ中文。，—“€٣½の𠀀😀\ud83d\ude00",
]
any_character = st.characters(exclude_categories=())
tricky_text = st.lists(
    st.one_of(
        st.sampled_from(_TRAPS), st.sampled_from(_TRAPS), st.sampled_from(".,1a "), any_character
    ),
    max_size=30,
).map("".join)


def lines(path):
    return path.read_bytes().decode("utf-8").removesuffix("\n").split("\n")


def ngrams(tokens, n):
    return Counter(tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1))


def textbook_matches(hypothesis, references, n):
    ceiling = Counter()
    for reference in references:
        ceiling |= ngrams(reference, n)
    return (ngrams(hypothesis, n) & ceiling).total()


def random_texts(rng, count, words="a b c d e f the . it's 1.5 é", longest=12):
    vocabulary = words.split()
    return [" ".join(rng.choices(vocabulary, k=rng.randint(0, longest))) for _ in range(count)]


def counts_of_each(metric, hypotheses, references):
    """The formula's counts, with a row for each segment."""
    scorer = scorer_of(metric)
    _, totals = scorer.count(corpus_rows(hypotheses, references), "totals")
    return np.reshape(totals, (-1, scorer.width))[:, TALLY_SIZE:]


def write(name, texts):
    with open(name, "w", encoding="utf-8") as file:
        file.writelines(f"{text}\n" for text in texts)
    return name


def peer_score(system=FLUENT):
    import sacrebleu

    return sacrebleu.corpus_bleu(lines(system), [lines(REFERENCE)]).score
