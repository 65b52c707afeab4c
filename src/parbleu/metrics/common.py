"""The settings that the built-in metrics share: what is done to text, and how scores are joined."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from parbleu.core.counters import Counter
from parbleu.core.formulas import Formula, MeanFormula
from parbleu.counting.engine import Method
from parbleu.metrics import checked
from parbleu.metrics.conventions import CONVENTIONS, Convention, get_convention
from parbleu.metrics.signature import reads, reads_switch
from parbleu.metrics.spec import Flag, Spec
from parbleu.segments.padding import IdSettings
from parbleu.segments.signs import USUAL_SIGNS, Strip
from parbleu.tokenizers import Style

_AGGREGATES = ("corpus", "mean")
_STRIP = "also join subword pieces and decode escapes; or keep control tokens and reasoning"
_BREAKS = "find the word breaks that the standard tokenizers miss in some scripts"
_PLAIN = "count all styles of quotation marks, and all widths of punctuation, as equal"
TEXT_FLAGS = (
    Flag("--strip", "strip", _STRIP, "either"),
    Flag("--normalize", "normalize", "compare text in Unicode's NFC", "either"),
    Flag("--word-breaks", "word_breaks", _BREAKS, "either"),
    Flag("--plain-punctuation", "plain_punctuation", _PLAIN),
)
AGGREGATE = Flag("--aggregate", "aggregate", "mean: average the sentence scores", _AGGREGATES)
COMMON_FIELDS = {
    "conv": reads("convention"),
    "nfc": reads_switch("normalize"),
    "strip": reads("strip", {"auto": None, "yes": True, "no": False}.__getitem__),
    "breaks": reads_switch("word_breaks"),
    "plain": reads_switch("plain_punctuation"),
}
AGGREGATE_FIELD = {"agg": reads("aggregate")}
WHEN_UNSIGNED = {"strip": False, "word_breaks": False}
_PUNCTUATION_SIGNS = {"quotes", "apostrophes", "width", "danda"}


class Common(NamedTuple):
    convention: str
    normalize: bool
    strip: bool | None
    word_breaks: bool
    plain_punctuation: bool
    aggregate: str

    @property
    def tool(self) -> Convention:
        return CONVENTIONS[self.convention]

    @property
    def stripping(self) -> Strip:
        if self.strip is None:
            return "auto" if self.tool.repairs else "tell"
        return "yes" if self.strip else "no"

    def named(self, name: str) -> str:
        return f"{name}-mean" if self.aggregate == "mean" else name

    def style(self, lowercase: bool) -> Style:
        dialect = self.tool.dialect
        return Style(lowercase, self.normalize, dialect, self.word_breaks, self.plain_punctuation)

    def id_settings(self, pad_id: checked.PadIds, eos_id: Any, **only_for_text: Any) -> IdSettings:
        """`only_for_text` are the metric's own settings that mean nothing for token ids."""
        only_for_text |= {"strip": self.strip, "plain_punctuation": self.plain_punctuation}
        only_for_text["normalize"] = self.normalize and not self.tool.normalize
        pad_ids = None if pad_id is checked.UNSET else checked.token_ids("pad_id", pad_id)
        return IdSettings(
            pad_ids,
            checked.token_ids("eos_id", eos_id),
            next((name for name, value in only_for_text.items() if value), None),
            self.tool.repairs,
            is_vouched_for=pad_ids == () and (pad_id is not None or not self.tool.repairs),
        )

    def method(
        self,
        new_counter: Callable[[], Counter],
        formula: Formula,
        sentence_formula: Formula,
        signs: Iterable[str],
        ids: IdSettings,
        threads: int | None,
    ) -> Method:
        """`signs` are the causes to look for that depend on the metric's tokenizer."""
        if self.aggregate == "mean":
            formula = sentence_formula = MeanFormula(sentence_formula, self.tool.decimals)
        looked_for = USUAL_SIGNS.union(signs, _PUNCTUATION_SIGNS - {"danda"})
        return Method(
            new_counter,
            formula,
            sentence_formula,
            self.tool.skips_blank,
            self.stripping,
            looked_for - _PUNCTUATION_SIGNS if self.plain_punctuation else looked_for,
            self.tool.repairs,
            ids,
            None if threads is None else checked.whole_number("threads", threads, 1, 1024),
        )

    def fields(self) -> dict[str, Any]:
        """What is off is left out, as it is in the signatures of tools that cannot do it."""
        is_usual = self.aggregate == self.tool.aggregate == "corpus"
        return {
            "nfc": self.normalize,
            "strip": self.stripping if self.stripping in ("auto", "yes") else None,
            "breaks": self.word_breaks or None,
            "plain": self.plain_punctuation or None,
            "agg": None if is_usual else self.aggregate,
            "conv": self.convention,
        }


def common_settings(
    spec: Spec,
    convention: str,
    normalize: bool | None,
    strip: bool | None,
    word_breaks: bool | None,
    plain_punctuation: bool,
    aggregate: str | None,
) -> Common:
    tool = get_convention(convention, spec.conventions)
    return Common(
        convention,
        checked.flag("normalize", normalize, tool.normalize),
        None if strip is None else checked.flag("strip", strip),
        checked.flag("word_breaks", word_breaks, tool.repairs),
        checked.flag("plain_punctuation", plain_punctuation),
        checked.one_of("aggregate", aggregate, _AGGREGATES, tool.aggregate),
    )
