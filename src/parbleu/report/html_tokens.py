"""A set's text as the BLEU that the report shows matches for would cut it."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from parbleu.analysis.differences import Integers
from parbleu.core.cuts import Cut
from parbleu.core.formulas import BleuCounts
from parbleu.counting.tally import TALLY_SIZE
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.metric import Metric, scorer_of
from parbleu.report.html_inputs import SetText
from parbleu.segments.rows import KeptCuts, Rows, holds_text

_MAX_ORDER = 4


class SetCuts(NamedTuple):
    outputs: list[list[Cut]]
    references: list[list[Cut]]  # for each row


class Shown(NamedTuple):
    """A segment as the page shows it. `sizes`: the characters in each token, less spaces."""

    text: str
    sizes: list[int]


class Reading:
    """The tokens and reference lengths of a set that has hypotheses and references."""

    def __init__(self, text: SetText, reader: BLEU) -> None:
        columns = text.outputs.values()
        self.outputs = [Rows(one, text.references, holds_text(one)) for one in columns]
        self.order, scorer = min(reader.max_order, _MAX_ORDER), scorer_of(reader)
        stats, totals = scorer.count(self.outputs[0], "totals")
        self.nrefs, self.tokenizer = stats.tally.nrefs, scorer.signature(stats)["tok"]
        counts = np.reshape(totals, (-1, scorer.width))[:, TALLY_SIZE:]
        self.lengths: Integers = counts[:, BleuCounts.REF_LENGTH.start].copy()  # in tokens
        self._engine = scorer.chooser.engine(stats.choice, stats.is_text)
        self._latest: tuple[Sequence[int], SetCuts] | None = None

    def cuts(self, rows: Sequence[int]) -> SetCuts:
        if self._latest is None or self._latest[0] != rows:
            outputs, kept = [], KeptCuts()
            for output in self.outputs:
                some = output.take(rows)
                some.cuts = kept
                segments = self._engine.count(some, "cuts").each
                outputs.append([row[0] for row in segments])
            self._latest = rows, SetCuts(outputs, [row[1:] for row in segments])
        return self._latest[1]


def reader_for(metrics: Sequence[Metric[Any]]) -> BLEU:
    """The first BLEU, or one that cleans as the first metric does, with mean reference lengths."""
    settings = metrics[0].settings if metrics else {}
    cleaning = {name: settings[name] for name in ("pad_id", "eos_id", "strip") if name in settings}
    bleu = next((metric for metric in metrics if isinstance(metric, BLEU)), BLEU(**cleaning))
    return bleu.replace(ref_length="average")


def shown(segment: Any, cut: Cut) -> Shown:
    """The text as it was written if its tokens only divide it, and otherwise the tokens."""
    tokens = cut.tolist()
    if isinstance(segment, str) and cut.kind != "ids":
        pieces = tokens
        if "▁" not in segment and "▁" in "".join(tokens):  # SentencePiece's space
            pieces = [token.replace("▁", "") for token in tokens]
        letters = "".join(pieces)
        for text in (segment, unicodedata.normalize("NFC", segment)):
            written = "".join(text.split())
            if len(written) == len(letters) and written.casefold() == letters.casefold():
                return Shown(text, list(map(len, pieces)))
    words = list(map(str, tokens))
    return Shown(" ".join(words), [len("".join(word.split())) for word in words])
