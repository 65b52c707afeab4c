"""Translation edit rate (Snover, Dorr, Schwartz, Micciulla and Makhoul 2006)."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from parbleu.core.counters import TerCounter
from parbleu.core.formulas import TerCounts, TerFormula, mean_length
from parbleu.counting.chooser import Chooser
from parbleu.counting.engine import Method
from parbleu.metrics import checked
from parbleu.metrics.checked import UNSET, PadIds
from parbleu.metrics.conventions import get_convention
from parbleu.metrics.metric import AdditiveMetric
from parbleu.metrics.results import Result
from parbleu.metrics.signature import reads_switch
from parbleu.metrics.spec import ID_FIELDS, LANG, TEXT_FIELDS, TEXT_FLAGS, Flag, Spec
from parbleu.tokenizers import Style, Tokenizer, languages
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
    LANG,
    *TEXT_FLAGS,
)
_FIELDS = {
    "case c": reads_switch("case_sensitive", yes_means=False),
    "tok t": _signed_tokenizer,
    "norm nr": _unless_mixed("normalized"),
    "punct pn": reads_switch("no_punct", yes_means=False),
    "asian as": _unless_mixed("asian_support"),
    **TEXT_FIELDS,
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
        strip: As for `BLEU`.
        pad_id: Token ids to drop. A rectangular array needs it; None says there is no padding.
        eos_id: Token ids that end a segment.
        threads: At most this many; by default, every usable core. Never changes a result.
    """

    name = "TER"
    higher_is_better = False
    range = (0, math.inf)
    _result = TERResult
    _spec = Spec("ter", _FLAGS, _FIELDS)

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
        strip: bool | None = None,
        pad_id: PadIds = UNSET,
        eos_id: int | Sequence[int] | None = None,
        threads: int | None = None,
    ) -> None:
        tool = get_convention(convention, self._spec.conventions)
        self.convention = convention
        self.normalized = checked.flag("normalized", normalized)
        self.no_punct = checked.flag("no_punct", no_punct)
        self.asian_support = checked.flag("asian_support", asian_support)
        self.case_sensitive = checked.flag("case_sensitive", case_sensitive)
        self.normalize = checked.flag("normalize", normalize, tool.normalize)
        self.strip = checked.flag("strip", strip)

        ids = checked.id_settings(
            pad_id,
            eos_id,
            normalized=normalized,
            no_punct=no_punct,
            asian_support=asian_support,
            lang=lang,
            normalize=normalize and not tool.normalize,
            strip=strip,
        )
        formula, counter = TerFormula(), partial(TerCounter, TerFormula())
        method = Method(
            counter,
            formula,
            formula,
            tool.skips_blank,
            self.strip,
            ids,
            checked.threads(threads),
            50,
        )
        style = Style(not self.case_sensitive, self.normalize)

        def in_place_of(name: str | None) -> Tokenizer:
            """What TER uses where BLEU would use that tokenizer."""
            splits = name in ("zh", "ja-mecab", "char")
            normalizes, asian = self.normalized or splits, self.asian_support or splits
            return tercom(style, normalizes, self.no_punct, asian, convention == "sacrebleu")

        # Asking for Asian support alone must not turn off what would have been chosen anyway.
        if convention != "default" or False in (asian_support, normalized):
            self._count_with(Chooser(method, in_place_of(None), style))
        elif lang is None:
            self._count_with(Chooser(method, in_place_of, style))
        else:
            self._count_with(Chooser(method, in_place_of(languages.for_language(lang)), style))

    def _fields(self, tokenizers: Sequence[str], is_sentence: bool) -> dict[str, Any]:
        fields: dict[str, Any] = {"case": "mixed" if self.case_sensitive else "lc", "tok": "given"}
        if "given" not in tokenizers:
            splits = "mixed" if len(tokenizers) > 1 else "tercom-asian" in tokenizers
            fields |= {"tok": "tercom", "norm": self.normalized or splits}
            fields |= {"punct": not self.no_punct, "asian": self.asian_support or splits}
        return fields | {
            "nfc": self.normalize,
            "strip": self.strip or None,
            "conv": self.convention,
        }
