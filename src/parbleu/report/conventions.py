"""Tables for `parbleu conventions`."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from parbleu.analysis.conventions import BASELINE, MAX_CHANGES, ConventionScore, Match
from parbleu.report.tables import Figure, Tabular, Value

_MATCHES_SHOWN = 8
_OPTIONS = {
    "convention": "--convention",
    "lang": "-l",
    "tokenize": "-tok",
    "smooth": "-s",
    "smooth_value": "-sv",
    "ref_length": "--ref-length",
    "max_order": "--max-order",
    "weights": "--weights",
    "aggregate": "--aggregate",
}
_SWITCHES = {
    "lowercase": ("--no-lowercase", "-lc"),
    "effective_order": ("--no-effective-order", "--effective-order"),
    "strip": ("--no-strip", "--strip"),
    "word_breaks": ("--no-word-breaks", "--word-breaks"),
    "plain_punctuation": ("", "--plain-punctuation"),
    "normalize": ("--no-normalize", "--normalize"),
}


def conventions_table(rows: Sequence[ConventionScore]) -> Tabular:
    return Tabular(
        ("Convention", "BLEU", f"How it differs from {BASELINE}"),
        [(row.convention, row.score, ", ".join(row.differences)) for row in rows],
        [f"{row.convention} gives no score: {row.problem}" for row in rows if row.problem],
    )


def matches_table(matches: Sequence[Match]) -> Tabular:
    """For what `find_matches` returns, which is never empty."""
    first = matches[0]
    shown = matches[:_MATCHES_SHOWN]
    search = (
        f"The conventions, with up to {MAX_CHANGES} settings changed, give {first.tried:,} "
        "different scores."
    )
    if first.is_match:
        more = f"; the simplest {len(shown)} are shown" if len(shown) < len(matches) else ""
        notes = [
            search,
            f"Scores that round to {first.published}: {len(matches):,}{more}.",
            "A match is evidence, not proof: the more changes and the fewer digits, the likelier "
            "it is chance.",
        ]
    else:
        notes = [
            search,
            f"None rounds to {first.published}; this is the nearest.",
            "The test set, the references or the preparation of the text may differ.",
        ]
    header = ("BLEU", "Of", "Flags for parbleu score", "Same under")
    return Tabular(header, list(map(_match_row, shown)), notes)


def _match_row(match: Match) -> tuple[Value, ...]:
    decimals = len(match.published.replace(",", ".").partition(".")[2].rstrip(" %")) + 2
    return (
        Figure(f"{match.score * match.scale / 100:.{decimals}f}"),
        "mean of sentences" if match.is_sentence_mean else "corpus",
        shlex.join(flags_for(match.settings)),
        ", ".join(match.also),
    )


def flags_for(settings: dict[str, Any]) -> Iterator[str]:
    """The words of a command line that gives BLEU these settings."""
    for name, value in settings.items():
        if name in _SWITCHES:
            yield _SWITCHES[name][value]
        elif name == "weights":
            yield from (_OPTIONS[name], ",".join(str(one).removesuffix(".0") for one in value))
        elif name in _OPTIONS:
            yield from (_OPTIONS[name], str(value))
