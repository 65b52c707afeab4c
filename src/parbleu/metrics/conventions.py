"""Each tool's way of computing BLEU, as one row of settings."""

from typing import NamedTuple

from parbleu.errors import InputError
from parbleu.tokenizers import Dialect


class Convention(NamedTuple):
    about: str

    # What a caller can override.
    tokenize: str = "13a"
    lowercase: bool = False
    normalize: bool = False
    smooth: str = "none"
    effective_order: bool = False
    ref_length: str = "closest"
    aggregate: str = "corpus"

    # The tool's quirks.
    dialect: Dialect = Dialect()
    skips_blank: bool = False  # a blank reference is a missing one, not one of length 0
    effective_sentences: bool = False  # effective order for single sentences only
    scores_no_match: bool = False  # smoothing applies even where no word matches
    empty_order_is_perfect: bool = False  # when smoothing, an order with no n-grams has precision 1
    needs_reference: bool = False  # a reference length of 0 scores 0
    like_nltk: bool = False  # weights as given, zeros never fatal, at least one n-gram a segment
    like_codexglue: bool = False  # zeros never fatal, and 1 added to both lengths for the penalty
    decimals: int | None = None  # to which each sentence score is rounded, before their mean
    repairs: bool = False  # text and ids that are not clean are mended, or refused


_BYTES = Dialect(spaces="ascii", folding="ascii")

CONVENTIONS = {
    "default": Convention(
        "sacreBLEU's number, except where that would be wrong",
        tokenize="auto",
        normalize=True,
        smooth="exp",
        effective_order=True,
        skips_blank=True,
        repairs=True,
    ),
    "papineni": Convention("Papineni et al. 2002", tokenize="none", lowercase=True),
    "sacrebleu": Convention("sacreBLEU 2", smooth="exp", effective_sentences=True),
    "nltk": Convention("NLTK, on str.split()", tokenize="none", like_nltk=True),
    "huggingface": Convention(
        "Hugging Face evaluate's bleu",
        ref_length="shortest",
        dialect=Dialect(strips=False),
        scores_no_match=True,
    ),
    "multi-bleu": Convention(
        "Moses' multi-bleu.perl", tokenize="none", dialect=_BYTES, needs_reference=True
    ),
    "multi-bleu-detok": Convention(
        "Moses' multi-bleu-detok.perl",
        dialect=Dialect(spaces="unicode", folding="perl"),
        needs_reference=True,
    ),
    "mteval-v11b": Convention(
        "NIST's script before 2009",
        lowercase=True,
        ref_length="shortest",
        dialect=_BYTES._replace(sgml=True),
    ),
    "mteval-v13a": Convention(
        "NIST's script since 2009",
        lowercase=True,
        smooth="exp",
        dialect=Dialect(spaces="unicode", folding="ascii", sgml=True),
        scores_no_match=True,
        empty_order_is_perfect=True,
    ),
    "coco": Convention(
        "pycocoevalcap, on raw captions", tokenize="ptb", smooth="epsilon", scores_no_match=True
    ),
    "llamafactory": Convention(
        "LLaMA-Factory's bleu-4",
        tokenize="char-space",
        smooth="exp",
        aggregate="mean",
        like_nltk=True,
        decimals=4,
    ),
    "codexglue": Convention(
        "CodeXGLUE's smoothed BLEU-4, for code summaries",
        tokenize="alnum",
        lowercase=True,
        smooth="add-k",
        ref_length="shortest",
        aggregate="mean",
        like_codexglue=True,
    ),
}


def get_convention(name: str, among: tuple[str, ...] = tuple(CONVENTIONS)) -> Convention:
    if name not in among:
        raise InputError(f"The convention must be one of {', '.join(among)}; got {name!r}.")
    return CONVENTIONS[name]
