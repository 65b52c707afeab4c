"""BLEU, chrF and TER: right by default, reproducible, explained and fast."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from parbleu.errors import InputError, InputWarning
from parbleu.metrics.bleu import BLEU, corpus_bleu, sentence_bleu
from parbleu.metrics.chrf import CHRF
from parbleu.metrics.nist import NIST
from parbleu.metrics.ter import TER
from parbleu.scoring.running import RunningTotal
from parbleu.segments.rows import References
from parbleu.version import __version__

if TYPE_CHECKING:
    from parbleu.analysis.selection import mbr_select
    from parbleu.analysis.self_bleu import self_bleu
    from parbleu.analysis.significance import compare
    from parbleu.readers.column import read
    from parbleu.report.explanation import explain
    from parbleu.scoring.groups import score_groups

__all__ = [
    "BLEU",
    "CHRF",
    "NIST",
    "TER",
    "InputError",
    "InputWarning",
    "References",
    "RunningTotal",
    "__version__",
    "compare",
    "corpus_bleu",
    "explain",
    "mbr_select",
    "read",
    "score_groups",
    "self_bleu",
    "sentence_bleu",
]

# Most of these bring in NumPy or Rich, which take longer to import than a test set takes to score.
_ON_FIRST_USE = {
    "compare": "analysis.significance",
    "explain": "report.explanation",
    "mbr_select": "analysis.selection",
    "read": "readers.column",
    "score_groups": "scoring.groups",
    "self_bleu": "analysis.self_bleu",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("compat", "integrations"):
            return import_module(f"parbleu.{name}")
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module 'parbleu' has no attribute {name!r}")
        return getattr(import_module(f"parbleu.{_ON_FIRST_USE[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
