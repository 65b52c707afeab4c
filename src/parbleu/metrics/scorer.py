"""The side of a metric that parbleu's own layers use: how it counts, scores and signs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from parbleu.counting.chooser import Chooser
from parbleu.counting.engine import Keep
from parbleu.counting.stats import Stats
from parbleu.counting.tally import TALLY_SIZE
from parbleu.metrics.signature import Signature
from parbleu.segments.findings import Found
from parbleu.segments.rows import Rows


class Scorer:
    def __init__(
        self, name: str, chooser: Chooser, fields: Callable[[Sequence[str], bool], dict[str, Any]]
    ) -> None:
        self.chooser, self.method, self._fields = chooser, chooser.method, fields
        self.width, self._name = TALLY_SIZE + chooser.method.formula.width, name

    @cached_property
    def identity(self) -> tuple[str, ...]:
        """Counts add only if this is equal."""
        names = [tokenizer.name for tokenizer in dict.fromkeys(self.chooser.by_row.tokenizers)]
        return Signature(metric=self._name).extended(**self._settings(names, False)).spelled()

    def count(self, rows: Rows, keep: Keep = None) -> tuple[Stats, Any]:
        """For rows that are a whole corpus: their counts, and what is kept of each."""
        choice, (total, findings, each) = self.chooser.count(rows, keep)
        return Stats(self.identity, rows.is_text, {choice: total}, findings), each

    def tokenizers(self, stats: Stats) -> list[str]:
        """The names of those that cut some row."""
        engine = self.chooser.engine(stats.choice, stats.is_text)
        used = zip(engine.tokenizers, stats.tally.by_script, strict=True)
        return list(dict.fromkeys(tokenizer.name for tokenizer, rows in used if rows))

    def signature(self, stats: Stats, is_sentence: bool = False) -> Signature:
        fields = self._settings(self.tokenizers(stats), is_sentence)
        return Signature(nrefs=stats.tally.nrefs, **fields)

    def change_under(self, other: Scorer, stats: Stats, found: Found) -> float:
        """About how far the score would move if the rows found were counted as `other` counts."""
        _, hypotheses, *references = zip(*found.sample, strict=True)
        rows, scale = Rows(hypotheses, list(references), True), found.rows / len(found.sample)
        ours, theirs = (
            one.chooser.engine(stats.choice, True).count(rows).total[TALLY_SIZE:]
            for one in (self, other)
        )
        counts = zip(stats.counts, ours, theirs, strict=True)
        moved = [max(round(count + scale * (new - old)), 0) for count, old, new in counts]
        return self.method.formula.score(moved) - self.method.formula.score(stats.counts)

    def score_rows(self, counts: Any, *, is_sentence: bool = False) -> Any:
        """A NumPy array with a score for each row of a matrix of counts."""
        import numpy as np

        scores = np.empty(len(counts))
        formula = self.method.sentence_formula if is_sentence else self.method.formula
        formula.score_rows(counts, scores)
        return scores

    def _settings(self, tokenizers: Sequence[str], is_sentence: bool) -> dict[str, Any]:
        ids = {"pad": self.method.ids.pad_ids, "eos": self.method.ids.eos_ids}
        return {
            **self._fields(tokenizers, is_sentence),
            **{key: ",".join(map(str, values)) for key, values in ids.items() if values},
        }
