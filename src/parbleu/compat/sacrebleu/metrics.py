"""A drop-in for `sacrebleu.metrics`. `references[k][i]` is a reference of `hypotheses[i]`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, ClassVar, Generic, TypeVar

import parbleu
from parbleu.compat.sacrebleu.scores import BLEUScore, CHRFScore, Score, Signature, TERScore
from parbleu.counting.chooser import BY_ROW
from parbleu.counting.stats import Stats
from parbleu.counting.tally import TALLY_SIZE
from parbleu.errors import InputError
from parbleu.metrics import checked
from parbleu.metrics.bleu import bleu_with
from parbleu.metrics.metric import Metric as OurMetric
from parbleu.metrics.metric import scorer_of
from parbleu.segments.columns import as_column
from parbleu.segments.rows import References, Rows
from parbleu.tokenizers import NAMES, Style, get_tokenizer

__all__ = ["BLEU", "CHRF", "TER", "BLEUScore", "CHRFScore", "Score", "Signature", "TERScore"]

S = TypeVar("S", bound=Score)
Streams = Sequence[Sequence[str | None]]

_COMMON_KEYS = {"nrefs": "#", "bs": "bs", "ar": "ar", "seed": "rs", "test": "t", "lang": "l"}
_COMMON_KEYS |= {"origlang": "o", "subset": "S", "version": "v"}
_LAYOUT = "references[k][i] is a reference of hypotheses[i], so for one each, pass [references]."
# The private names through which a subclass changes sacreBLEU's scores. Nothing here uses them.
_STEPS = {
    *("_preprocess_segment", "_cache_references", "_extract_reference_info"),
    *("_extract_corpus_statistics", "_compute_segment_statistics", "_get_closest_ref_len"),
    *("_get_match_statistics", "_remove_punctuation", "_PUNCTS", "_compute_f_score"),
    *("_aggregate_and_compute", "_compute_score_from_stats"),
}


class Metric(Generic[S]):
    """Subclasses keep their settings as attributes, which callers may change."""

    _score: type[S]
    _keys: ClassVar[dict[str, str]]  # the signature's own fields, with their short forms

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if replaced := _STEPS.intersection(dir(cls)):
            raise InputError(
                f"{cls.__name__} replaces {min(replaced)}, which this drop-in would never use. "
                "Subclass the real sacreBLEU, and speed it up with parbleu.compat.accelerate()."
            )

    def __init__(self, references: Streams | None) -> None:
        self._references = None if references is None else _streams(references, reused=True)
        self._last: dict[str, Any] = {}  # what the signature says of the latest call

    def sentence_score(self, hypothesis: str, references: Sequence[str | None]) -> S:
        if isinstance(references, str) or not isinstance(hypothesis, str):
            raise TypeError("sentence_score takes a string, and a list of reference strings.")
        return self._scored(Rows((hypothesis,), [(references,)], True))

    def corpus_score(
        self, hypotheses: Sequence[str], references: Streams | None, n_bootstrap: int = 1
    ) -> S:
        rows = self._rows(hypotheses, references)
        score = self._scored(rows)
        if n_bootstrap > 1:
            score._mean, score._ci = self._bootstrap(rows, n_bootstrap)
        return score

    def get_signature(self) -> Signature:
        """sacreBLEU's fields. The version is ours, since we made the number."""
        if not self._last:
            if self._references is None:
                raise InputError("Score something first: a signature counts the references.")
            self.corpus_score([""] * len(self._references), None)
        stats = Stats((), True, {BY_ROW: self._last["total"]})
        known = scorer_of(self._ours).signature(stats) | self._last
        known["version"] = f"parbleu-{parbleu.__version__}"
        keys = _COMMON_KEYS | self._keys
        return Signature({key: known.get(key) for key in keys}, keys)

    @cached_property
    def _ours(self) -> OurMetric[Any]:
        return self._build()

    def _build(self) -> OurMetric[Any]:
        raise NotImplementedError

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__.pop("_ours", None)
        super().__setattr__(name, value)

    def _scored(self, rows: Rows) -> S:
        metric = self._ours
        total = self._last["total"] = scorer_of(metric).chooser.by_row.total_as_given(rows)
        return self._score(metric, total[TALLY_SIZE:])

    def _rows(self, hypotheses: Sequence[str], references: Streams | None) -> Rows:
        column = as_column(hypotheses, "hypotheses")
        streams = self._references if references is None else _streams(references, reused=False)
        if streams is None or not streams.columns or not column:
            raise InputError("There must be hypotheses, and references here or in the constructor.")
        for stream in streams.columns:
            if len(stream) != len(column):
                raise InputError(
                    f"There are {len(column):,} hypotheses but a stream of {len(stream):,} "
                    f"references. {_LAYOUT}"
                )
        return Rows(column, streams.columns, True, streams.cuts)

    def _bootstrap(self, rows: Rows, samples: int) -> tuple[float, float]:
        """The mean of the resampled scores, and half the width of their middle 95%."""
        import numpy as np

        from parbleu.analysis.resampling import CountTable, bootstrap, interval

        seed = os.environ.get("SACREBLEU_SEED", "12345").lower()
        self._last |= {"bs": samples, "seed": seed}
        number = int.from_bytes(os.urandom(8)) if seed == "none" else int(seed)
        scorer = scorer_of(self._ours)
        totals = scorer.chooser.by_row.count_as_given(rows, "totals").each
        table = CountTable([np.reshape(totals, (rows.size, -1))[:, TALLY_SIZE:]])
        sums = np.vstack([one.drawn for one in bootstrap(table, samples, number, swaps=False)])
        scores = scorer.score_rows(sums)
        low, high = interval(scores)
        return float(scores.mean()), (high - low) / 2


def _streams(references: Streams, *, reused: bool) -> References:
    streams = list(references)
    if any(isinstance(stream, str) for stream in streams):
        raise InputError(f"The references must be a list of lists: {_LAYOUT}")
    return References.from_streams(streams, reused=reused)


class _Tokenizer:
    """Text to text with spaces between its tokens."""

    def __init__(self, name: str) -> None:
        self.name = checked.one_of("tokenize", name, BLEU.TOKENIZERS) if name == "auto" else name
        self.signature()  # an unknown name fails now

    def __call__(self, line: str) -> str:
        return line if self.name == "none" else " ".join(get_tokenizer(self.name, Style())(line))

    def signature(self) -> str:
        return get_tokenizer(self.name, Style()).name


class BLEU(Metric[BLEUScore]):
    """`force` only silences a warning in sacreBLEU, so it does nothing here."""

    SMOOTH_DEFAULTS: ClassVar = {"none": None, "floor": 0.1, "add-k": 1, "exp": None}
    TOKENIZERS = tuple(name for name in NAMES if name != "auto")
    TOKENIZER_DEFAULT = "13a"
    _TOKENIZER_MAP: ClassVar = {"zh": "zh", "ja": "ja-mecab", "ko": "ko-mecab"}
    _score = BLEUScore
    _keys: ClassVar = {"case": "c", "eff": "e", "tok": "tok", "smooth": "s"}

    def __init__(
        self,
        lowercase: bool = False,
        force: bool = False,
        tokenize: str | None = None,
        smooth_method: str = "exp",
        smooth_value: float | None = None,
        max_ngram_order: int = 4,
        effective_order: bool = False,
        trg_lang: str = "",
        references: Streams | None = None,
    ) -> None:
        super().__init__(references)
        self.lowercase, self.trg_lang = lowercase, trg_lang
        self.smooth_method = checked.one_of("smooth_method", smooth_method, self.SMOOTH_DEFAULTS)
        self.smooth_value = smooth_value
        self.max_ngram_order, self.effective_order = max_ngram_order, effective_order
        name = tokenize or self._TOKENIZER_MAP.get(trg_lang, self.TOKENIZER_DEFAULT)
        self.tokenizer = _Tokenizer(name)
        self.tokenizer_signature = self.tokenizer.signature()

    @staticmethod
    def compute_bleu(
        correct: Sequence[int],
        total: Sequence[int],
        sys_len: int,
        ref_len: int,
        smooth_method: str = "none",
        smooth_value: float | None = None,
        effective_order: bool = False,
        max_ngram_order: int = 4,
    ) -> BLEUScore:
        """BLEU from counts, which may have been summed as floats or tensors."""
        metric = _our_bleu(smooth_method, smooth_value, effective_order, max_ngram_order)
        values = (sys_len, ref_len, 0, *chain(*zip(correct, total, strict=True)))
        counts = tuple(map(int, values))
        if counts != values or len(correct) < max_ngram_order:
            raise InputError(f"compute_bleu takes whole counts for {max_ngram_order} orders.")
        return BLEUScore(metric, counts)

    def _build(self) -> parbleu.BLEU:
        return _our_bleu(
            self.smooth_method,
            self.smooth_value,
            self.effective_order,
            self.max_ngram_order,
            lowercase=bool(self.lowercase),
            tokenize=self.tokenizer.name if type(self.tokenizer) is _Tokenizer else self.tokenizer,
        )


def _our_bleu(
    method: str, value: float | None, effective_order: bool, order: int, **settings: Any
) -> parbleu.BLEU:
    return bleu_with(
        {
            "convention": "sacrebleu",
            "smooth": method,
            "smooth_value": value if BLEU.SMOOTH_DEFAULTS.get(method) else None,
            "effective_order": bool(effective_order),
            "max_order": order,
            **settings,
        }
    )


@lru_cache(maxsize=32)
def _our(kind: type[OurMetric[Any]], **settings: Any) -> OurMetric[Any]:
    return kind(**{"convention": "sacrebleu", **settings})


class CHRF(Metric[CHRFScore]):
    CHAR_ORDER, WORD_ORDER, BETA = 6, 0, 2
    _score = CHRFScore
    _keys: ClassVar = {"case": "c", "eff": "e", "nc": "nc", "nw": "nw", "space": "s"}

    def __init__(
        self,
        char_order: int = CHAR_ORDER,
        word_order: int = WORD_ORDER,
        beta: float = BETA,
        lowercase: bool = False,
        whitespace: bool = False,
        eps_smoothing: bool = False,
        references: Streams | None = None,
    ) -> None:
        super().__init__(references)
        self.char_order, self.word_order, self.beta = char_order, word_order, beta
        self.lowercase, self.whitespace, self.eps_smoothing = lowercase, whitespace, eps_smoothing

    def _build(self) -> OurMetric[Any]:
        names = ("char_order", "word_order", "beta", "lowercase", "whitespace", "eps_smoothing")
        return _our(parbleu.CHRF, **{name: getattr(self, name) for name in names})


class TER(Metric[TERScore]):
    _score = TERScore
    _keys: ClassVar = {"case": "c", "tok": "t", "norm": "nr", "punct": "pn", "asian": "as"}

    def __init__(
        self,
        normalized: bool = False,
        no_punct: bool = False,
        asian_support: bool = False,
        case_sensitive: bool = False,
        references: Streams | None = None,
    ) -> None:
        super().__init__(references)
        self.normalized, self.no_punct = normalized, no_punct
        self.asian_support, self.case_sensitive = asian_support, case_sensitive

    def _build(self) -> OurMetric[Any]:
        names = ("normalized", "no_punct", "asian_support", "case_sensitive")
        return _our(parbleu.TER, **{name: getattr(self, name) for name in names})
