"""NLTK's BLEU and chrF. Its own code still smooths, weighs and warns."""

from __future__ import annotations

import ast
import sys
from functools import partial
from types import ModuleType
from typing import Any

from parbleu.compat.acceleration.counts import count_ngrams
from parbleu.compat.acceleration.patching import Originals, add_shortcut, is_verified, note_call
from parbleu.core.formulas import BleuCounts

FILES = ("translate/bleu_score.py", "translate/chrf_score.py")
VERIFIED = {
    "3.7": "a36148cc4c9ad7cb",
    "3.8.1": "3b7671512d88242a",
    "3.9.1": "ec59b0c12ed69ada",
    "3.9.2": "3ef9a906028b5a4d",
    "3.9.3": "1f59a5b11104c250",
    "3.9.4": "c4d172515bb89258",
    "3.10.0": "c4d172515bb89258",
    "3.10.1": "c4d172515bb89258",
    "3.10.2": "c4d172515bb89258",
    "3.10.3": "c4d172515bb89258",
    "3.10.4": "0693c9238efc069e",
}

_BLEU_PARTS = Originals("modified_precision closest_ref_length ngrams Fraction.__new__")
_CHRF_PARTS = Originals("ngrams")


def speed_up(module: ModuleType) -> None:
    package = sys.modules["nltk"]
    library = f"NLTK {package.__version__}"
    if not is_verified(library, package, FILES, VERIFIED):
        return
    if module.__name__.endswith("bleu_score"):
        add_shortcut(
            module,
            "corpus_bleu",
            ast.For,
            partial(_count_bleu, library, module),
            takes="list_of_references, hypotheses, max_weight_length",
            gives="p_numerators, p_denominators, hyp_lengths, ref_lengths, references, hypothesis",
        )
    else:
        add_shortcut(
            module,
            "chrf_precision_recall_fscore_support",
            ast.Assign,
            partial(_count_chrf, library, module),
            takes="reference, hypothesis, n",
            gives="tp, tpfp, tpfn",
        )


def _count_bleu(library: str, module: ModuleType, cells: Any, hypotheses: Any, order: int) -> Any:
    is_intact = _BLEU_PARTS.are_intact(module)
    counts = count_ngrams("nltk", cells, hypotheses, order) if is_intact else None
    note_call(library, "BLEU", counts)
    return counts and (
        (0, *counts[BleuCounts.MATCHES]),  # it looks them up by order, from 1
        (0, *counts[BleuCounts.TOTALS]),
        counts[BleuCounts.HYP_LENGTH],
        counts[BleuCounts.REF_LENGTH][0],
        cells[-1],  # smoothing is shown the row that the loop ended on
        hypotheses[-1],
    )


def _count_chrf(library: str, module: ModuleType, reference: Any, hypothesis: Any, n: Any) -> Any:
    is_intact = _CHRF_PARTS.are_intact(module)
    counts = count_ngrams("nltk", [[reference]], [hypothesis], n) if is_intact else None
    note_call(library, "chrF", counts)
    return counts and (
        counts[BleuCounts.MATCHES][-1],
        max(len(hypothesis) - n + 1, 0),
        max(len(reference) - n + 1, 0),
    )
