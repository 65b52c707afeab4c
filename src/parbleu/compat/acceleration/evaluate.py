"""The scripts behind evaluate's `bleu`. Its `sacrebleu`, `chrf` and `ter` call sacreBLEU."""

from __future__ import annotations

import ast
from functools import partial, wraps
from types import ModuleType
from typing import Any

from parbleu.compat.acceleration.counts import count_ngrams
from parbleu.compat.acceleration.patching import (
    Originals,
    add_shortcut,
    digest,
    is_original,
    note_call,
    read_source,
)
from parbleu.compat.acceleration.startup.sitecustomize import SLOW, note
from parbleu.core.formulas import BleuCounts
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.metric import scorer_of

# The scripts are fetched apart from the package and have no version, so they go by their code.
VERIFIED = {
    "a03629192bde09b8",  # nmt_bleu.py, from tensorflow/nmt
    "96ed0d880bc9a1c2",  # the same, where empty output scores 0
    "a8adf6ec2b2538c5",  # tokenizer_13a.py
}

_BLEU_PARTS = Originals("_get_ngrams")


def speed_up(module: ModuleType) -> None:
    script = module.__name__.rpartition(".")[2]
    if code_digest(read_source(module)) not in VERIFIED:
        note(SLOW, "evaluate", f"this {script}.py is not verified")
    elif script == "tokenizer_13a":
        _replace_tokenizer(module.Tokenizer13a)
    else:
        add_shortcut(
            module,
            "compute_bleu",
            ast.For,
            partial(_count_bleu, module),
            takes="reference_corpus, translation_corpus, max_order",
            gives="matches_by_order, possible_matches_by_order, translation_length, "
            "reference_length",
        )


def code_digest(source: bytes) -> str:
    """Of the code alone, without comments, docstrings or layout."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef)) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return digest(ast.unparse(tree).encode())


def _count_bleu(module: ModuleType, cells: Any, hypotheses: Any, order: Any) -> Any:
    is_intact = _BLEU_PARTS.are_intact(module)
    counts = count_ngrams("huggingface", cells, hypotheses, order) if is_intact else None
    note_call("evaluate", "BLEU", counts)
    return counts and (
        list(counts[BleuCounts.MATCHES]),
        list(counts[BleuCounts.TOTALS]),
        counts[BleuCounts.HYP_LENGTH],
        counts[BleuCounts.REF_LENGTH][0],
    )


def _replace_tokenizer(kind: Any) -> None:
    original, rules = kind.__call__, kind()._post_tokenizer._re
    if not is_original(original):
        return
    ours = scorer_of(BLEU(convention="huggingface")).chooser.by_row.tokenizers[0]

    @wraps(original)
    def tokenize(self: Any, line: Any) -> Any:
        if type(self) is kind and type(line) is str:
            last_step = self._post_tokenizer
            if is_original(type(last_step).__call__) and last_step._re == rules:
                return ours(line)
        return original(self, line)

    kind.__call__ = tokenize
