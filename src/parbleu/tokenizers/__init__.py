"""Names to tokenizers."""

from __future__ import annotations

from functools import lru_cache

from parbleu.errors import InputError
from parbleu.tokenizers import external
from parbleu.tokenizers.builtin import RULES, Dialect, Style
from parbleu.tokenizers.tokenizer import Split, Tokenizer

__all__ = [
    "NAMES",
    "Dialect",
    "Split",
    "Style",
    "Tokenizer",
    "get_tokenizer",
    "without_version",
]

_OUR_OWN = ("auto", "13a", "intl", "zh", "char", "char-space", "alnum", "ptb", "none")
NAMES = (*_OUR_OWN, *external.LOADERS)


def get_tokenizer(tokenize: str | Split, style: Style) -> Tokenizer:
    if callable(tokenize):
        name = getattr(tokenize, "__name__", type(tokenize).__name__).strip("<>")
        return Tokenizer(f"custom-{name}", style, split=tokenize)
    if isinstance(tokenize, str) and tokenize.endswith(".model"):
        name, split = external.sentencepiece(tokenize)
        return Tokenizer(name, style, split=split)
    if isinstance(tokenize, str) and tokenize.startswith("jieba:"):
        name, split = external.jieba(tokenize.removeprefix("jieba:"))
        return Tokenizer(name, style, split=split)
    if tokenize not in NAMES[1:]:
        raise InputError(
            f"Unknown tokenizer {tokenize!r}. Choose from {', '.join(NAMES)}, "
            "jieba:DICTIONARY, the path of a SentencePiece .model file, or (in Python) a function."
        )
    return _named(tokenize, style)


def without_version(name: str) -> str:
    """What loads a tokenizer, from its name in a signature."""
    if name.startswith("jieba-") and "+" in name:  # it had a user's dictionary
        return name
    published = (known for known in external.LOADERS if known != "spm")  # that marks a local one
    return next((known for known in published if name.startswith(f"{known}-")), name)


@lru_cache(maxsize=64)
def _named(name: str, style: Style) -> Tokenizer:
    if name in RULES:
        return Tokenizer(name, style, rules=RULES[name])
    if name == "ptb":
        from parbleu.tokenizers import ptb  # its patterns are slow to compile

        return Tokenizer(name, style, split=ptb.split, split_all=ptb.split_all)
    versioned_name, split = external.load(name)
    return Tokenizer(versioned_name, style, split=split)
