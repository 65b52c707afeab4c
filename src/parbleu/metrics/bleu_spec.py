"""BLEU's flags and signature fields. NIST shares those that say how text is cut."""

import re
from typing import Any

from parbleu.core.formulas import ORDER_LIMIT, SMOOTHINGS
from parbleu.metrics.common import (
    AGGREGATE,
    AGGREGATE_FIELD,
    COMMON_FIELDS,
    TEXT_FLAGS,
    WHEN_UNSIGNED,
)
from parbleu.metrics.conventions import CONVENTIONS
from parbleu.metrics.signature import reads, reads_list, reads_switch
from parbleu.metrics.spec import ID_FIELDS, LANG, Flag, Spec
from parbleu.tokenizers import NAMES, without_version

REF_LENGTHS = ("closest", "shortest", "average")


def comma_separated_numbers(text: str) -> list[float]:
    return [float(part) for part in text.strip("()[]").replace(",", " ").split()]


def _tokenizer(name: str) -> str:
    if name.startswith("tercom"):
        raise ValueError(name)
    if name.startswith("mixed"):
        return "auto"
    return "none" if name == "given" else without_version(name)


def _smoothing(value: str) -> dict[str, Any]:
    name, bracket, number = value.partition("[")
    return {"smooth": name, "smooth_value": float(number.removesuffix("]")) if bracket else None}


def _name(name: str) -> dict[str, Any]:
    """BLEU-2 is cumulative, and keeps its name so that it can stand beside BLEU-4."""
    order = re.sub(r"\D", "", name)
    return {"max_order": int(order), "name": f"BLEU-{order}"} if order else {}


_TOKENIZERS = f"{', '.join(NAMES)}, jieba:DICTIONARY, or a SentencePiece FILE.model"
_ORDERS = range(1, ORDER_LIMIT + 1)
CUTTING_SPEC = Spec(
    r"bleu(-[1-9][0-9]?)?",
    (
        LANG,
        Flag("-tok --tokenize", "tokenize", _TOKENIZERS, str, "NAME"),
        Flag("-lc --lowercase", "lowercase", "ignore case"),
        Flag("--no-lowercase", "lowercase", "keep case", "off"),
        Flag("--max-order", "max_order", "the longest n-gram (default: 4)", _ORDERS, "N"),
        *TEXT_FLAGS,
    ),
    {
        "case c": reads_switch("lowercase"),
        "tok": reads("tokenize", _tokenizer),
        "order": reads("max_order", int),
        **COMMON_FIELDS,
        **ID_FIELDS,
    },
    tuple(CONVENTIONS),
    WHEN_UNSIGNED,
)
BLEU_SPEC = CUTTING_SPEC._replace(
    flags=(
        *CUTTING_SPEC.flags,
        Flag("-s --smooth-method", "smooth", ", ".join(SMOOTHINGS), SMOOTHINGS, "NAME"),
        Flag("-sv --smooth-value", "smooth_value", "the floor, or k", float, "X"),
        Flag("--weights", "weights", "a weight for each order", comma_separated_numbers, "W,W,..."),
        Flag("--ref-length", "ref_length", "which one the brevity penalty takes", REF_LENGTHS),
        Flag("--effective-order", "effective_order", "leave out orders with no n-grams", "either"),
        AGGREGATE,
    ),
    fields={
        **CUTTING_SPEC.fields,
        **AGGREGATE_FIELD,
        "metric": _name,
        "eff e": reads_switch("effective_order"),
        "smooth s": _smoothing,
        "weights": reads_list("weights", float),
        "reflen": reads("ref_length"),
    },
)
