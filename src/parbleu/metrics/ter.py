"""Translation edit rate (Snover, Dorr, Schwartz, Micciulla and Makhoul 2006)."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from parbleu.core.counters import TerCounter
from parbleu.core.formulas import TerCounts, TerFormula, mean_length
from parbleu.counting.chooser import Chooser
from parbleu.metrics import checked
from parbleu.metrics.checked import UNSET, PadIds
from parbleu.metrics.common import (
    AGGREGATE,
    AGGREGATE_FIELD,
    COMMON_FIELDS,
    TEXT_FLAGS,
    WHEN_UNSIGNED,
    common_settings,
)
from parbleu.metrics.metric import AdditiveMetric
from parbleu.metrics.results import Result
from parbleu.metrics.signature import reads_switch
from parbleu.metrics.spec import ID_FIELDS, LANG, Flag, Spec
from parbleu.tokenizers import Tokenizer, languages
from parbleu.tokenizers.tercom import tercom


def _signed_tokenizer(value: str) -> dict[str, Any]:
    """sacreBLEU 1.x put TER's options in the tokenizer's name."""
    name, *options = value.split("-")
    if name not in ("tercom", "given"):
        raise ValueError(name)
    words = {"normalized": "norm", "no_punct": "nopunct", "asian_support": "asian"}
    words["case_sensitive"] = "cased"
    return {setting: word in options for setting, word in words.items() if options}


def _unless_mixed(setting: str) -> Callable[[str], dict[str, Any]]:
    return lambda value: {} if value == "mixed" else reads_switch(setting)(value)


_BY_SCRIPT = "split ideographs too (default: by the references' script)"
_FLAGS = (
    Flag("--ter-case-sensitive", "case_sensitive", "keep case"),
    Flag("--ter-no-punct", "no_punct", "drop punctuation"),
    Flag("--ter-normalized", "normalized", "split off punctuation", "either"),
    Flag("--ter-asian-support", "asian_support", _BY_SCRIPT, "either"),
    Flag("--ter-beam", "beam", "trust Tercom's beam even where plain edits are fewer", "either"),
    LANG,
    *TEXT_FLAGS,
    AGGREGATE,
)
_FIELDS = {
    "case c": reads_switch("case_sensitive", yes_means=False),
    "tok t": _signed_tokenizer,
    "norm nr": _unless_mixed("normalized"),
    "punct pn": reads_switch("no_punct", yes_means=False),
    "asian as": _unless_mixed("asian_support"),
    "beam": reads_switch("beam"),
    **COMMON_FIELDS,
    **AGGREGATE_FIELD,
    **ID_FIELDS,
}


class TERResult(Result):
    __slots__ = ()
    FIELDS = ("num_edits", "ref_length")

    @property
    def num_edits(self) -> int:
        return self._counts[TerCounts.EDITS]

    @property
    def ref_length(self) -> float:
        """The sum of each segment's mean reference length."""
        return mean_length(*self._counts[TerCounts.REF_LENGTH])


class TER(AdditiveMetric[TERResult]):
    """Edits for every 100 words of reference. Lower is better, and it can pass 100.

    Args:
        convention: default, or sacrebleu, which never chooses Asian splitting, skips NFC, counts
            blank references and normalizes references twice.
        normalized: Split off punctuation and `'s`, and decode entities.
        no_punct: Drop punctuation.
        asian_support: With `normalized`, split ideographs; with `no_punct`, drop their punctuation.
            Left out, it and `normalized` turn on for scripts written without spaces.
        case_sensitive: Keep case.
        lang: The target language or pair, which then makes that choice.
        normalize: Compare text in Unicode's NFC.
        beam: Keep the count that Tercom's beam finds, even if the plain edit distance is lower.
        strip, word_breaks, plain_punctuation, aggregate: As for `BLEU`.
        pad_id: Token ids to drop. A rectangular array needs it; None says there is no padding.
        eos_id: Token ids that end a segment.
        threads: At most this many; by default, every usable core. Never changes a result.
    """

    higher_is_better = False
    range = (0, math.inf)
    _result = TERResult
    _spec = Spec("ter", _FLAGS, _FIELDS, when_unsigned=WHEN_UNSIGNED | {"beam": True})

    def __init__(
        self,
        *,
        convention: str = "default",
        normalized: bool | None = None,
        no_punct: bool = False,
        asian_support: bool | None = None,
        case_sensitive: bool = False,
        lang: str | None = None,
        normalize: bool | None = None,
        beam: bool | None = None,
        strip: bool | None = None,
        word_breaks: bool | None = None,
        plain_punctuation: bool = False,
        aggregate: str | None = None,
        pad_id: PadIds = UNSET,
        eos_id: int | Sequence[int] | None = None,
        threads: int | None = None,
    ) -> None:
        common = self._common = common_settings(
            self._spec, convention, normalize, strip, word_breaks, plain_punctuation, aggregate
        )
        vars(self).update(common._asdict())
        self.name = common.named("TER")
        self.normalized = checked.flag("normalized", normalized)
        self.no_punct = checked.flag("no_punct", no_punct)
        self.asian_support = checked.flag("asian_support", asian_support)
        self.case_sensitive = checked.flag("case_sensitive", case_sensitive)
        self.beam = checked.flag("beam", beam, not common.tool.repairs)
        style = common.style(not self.case_sensitive)

        def in_place_of(name: str | None) -> Tokenizer:
            """What TER uses where BLEU would use that tokenizer."""
            splits = name in ("zh", "ja-mecab", "char")
            normalizes, asian = self.normalized or splits, self.asian_support or splits
            return tercom(style, normalizes, self.no_punct, asian, not common.tool.repairs)

        # Asking for Asian support alone must not turn off what would have been chosen anyway.
        may_split = common.tool.repairs and False not in (asian_support, normalized)
        choice = ("auto" if lang is None else languages.for_language(lang)) if may_split else None
        signs = ["danda"]
        if choice != "auto" and in_place_of(choice).name == "tercom":
            signs.append("uncut by lang" if may_split else "uncut by TER")
        ids = common.id_settings(
            pad_id,
            eos_id,
            normalized=normalized,
            no_punct=no_punct,
            asian_support=asian_support,
            lang=lang,
        )
        formula = TerFormula()
        method = common.method(
            partial(TerCounter, formula, self.beam), formula, formula, signs, ids, threads
        )
        tokenizer = in_place_of if choice == "auto" else in_place_of(choice)
        self._count_with(Chooser(method._replace(cost=50), tokenizer, style))

    def _fields(self, tokenizers: Sequence[str], is_sentence: bool) -> dict[str, Any]:
        fields: dict[str, Any] = {"case": "mixed" if self.case_sensitive else "lc", "tok": "given"}
        if "given" not in tokenizers:
            splits = "mixed" if len(tokenizers) > 1 else "tercom-asian" in tokenizers
            fields |= {"tok": "tercom", "norm": self.normalized or splits}
            fields |= {"punct": not self.no_punct, "asian": self.asian_support or splits}
        return {**fields, "beam": None if self.beam else False, **self._common.fields()}
