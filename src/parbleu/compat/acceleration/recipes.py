"""How the core gives the statistics of one of sacreBLEU's BLEU or CHRF objects, if it can."""

from __future__ import annotations

import ast
import sys
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice
from string import punctuation
from types import ModuleType, NoneType
from typing import Any, NamedTuple

from parbleu.compat.acceleration.counts import LISTS, chooser_for
from parbleu.compat.acceleration.patching import Originals, is_original, read_source
from parbleu.core.formulas import BleuCounts, ChrfCounts
from parbleu.counting.engine import Engine
from parbleu.counting.tally import TALLY_SIZE
from parbleu.errors import InputError
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.chrf import CHRF
from parbleu.segments.rows import Rows

_SHARED = "_cache_references _extract_reference_info _compute_segment_statistics"
_BLEU_METHODS = Originals(f"{_SHARED} _get_closest_ref_len")
_BLEU_HELPERS = Originals("extract_all_word_ngrams")
_BLEU_PREPROCESSING = Originals("_preprocess_segment")
_CHRF_METHODS = Originals(
    f"{_SHARED} _preprocess_segment _get_match_statistics _remove_punctuation _compute_f_score"
)
_CHRF_HELPERS = Originals("extract_all_char_ngrams extract_word_ngrams")
_PUNCTUATION = set(punctuation)
_TOKENIZERS = {
    "sacrebleu.tokenizers.tokenizer_13a.Tokenizer13a": "13a",
    "sacrebleu.tokenizers.tokenizer_char.TokenizerChar": "char",
    "sacrebleu.tokenizers.tokenizer_intl.TokenizerV14International": "intl",
    "sacrebleu.tokenizers.tokenizer_none.NoneTokenizer": "none",
    "sacrebleu.tokenizers.tokenizer_zh.TokenizerZh": "zh",
}
_TEXT, _TEXT_OR_NONE = {str}, {str, NoneType}


class Streams(NamedTuple):
    """A copy of references in sacreBLEU's layout, cut to the shortest stream as it cuts them."""

    columns: list[tuple[Any, ...]]
    per_row: int  # -1 if that varies

    @classmethod
    def of(cls, references: Any) -> Streams | None:
        """None unless they are plain text, with at least one in every row."""
        if type(references) not in LISTS or not all(map(_is_sequence, references)):
            return None
        size = min(map(len, references), default=0)
        columns = [tuple(stream)[:size] for stream in references]
        kinds = set(map(type, chain.from_iterable(columns)))
        if kinds == _TEXT:
            return cls(columns, len(columns))
        if kinds != _TEXT_OR_NONE:
            return None
        numbers = {len(row) - row.count(None) for row in zip(*columns, strict=True)}
        return None if 0 in numbers else cls(columns, min(numbers) if len(numbers) == 1 else -1)

    def rows(self) -> list[list[str]]:
        return [[one for one in row if one is not None] for row in zip(*self.columns, strict=True)]


class Recipe(NamedTuple):
    engine: Engine
    places: tuple[int, ...]  # where each of sacreBLEU's statistics is in our total
    leaves_cutting: bool = False  # to the metric's own tokenizer
    takes_best: bool = False  # of the references, each counted alone

    def statistics(
        self, metric: Any, hypotheses: Any, reader: Any, streams: Streams
    ) -> list[list[int]] | None:
        """A list for each row. `reader` is the metric as it was when it got the references."""
        if not _is_sequence(hypotheses):
            return None
        texts = tuple(hypotheses)[: len(streams.columns[0])]
        if set(map(type, texts)) != _TEXT:
            return None
        try:
            if self.leaves_cutting:
                rows = [tuple(map(reader._preprocess_segment, row)) for row in streams.rows()]
                return self._counted_if_text(list(map(metric._preprocess_segment, texts)), rows)
            if self.takes_best and len(streams.columns) > 1:
                return self._best(metric._compute_f_score, texts, streams.rows()[: len(texts)])
            return self._counted(texts, [column[: len(texts)] for column in streams.columns])
        except InputError:
            return None

    def _counted_if_text(self, texts: list[Any], rows: list[Any]) -> list[list[int]] | None:
        is_text = set(map(type, chain(texts, *rows))) == _TEXT
        return self._counted(texts, [rows[: len(texts)]]) if is_text else None

    def _best(self, score: Any, texts: Sequence[str], rows: list[list[str]]) -> list[list[int]]:
        """A near tie turns on the last digit, so sacreBLEU's own formula decides."""
        repeated = [text for text, row in zip(texts, rows, strict=True) for _ in row]
        pairs = iter(self._counted(repeated, [list(chain.from_iterable(rows))]))
        return [max(islice(pairs, len(row)), key=score) for row in rows]

    def _counted(self, texts: Any, columns: list[Any]) -> list[list[int]]:
        rows = Rows(texts, columns, True)
        if rows.size == 1:
            return [list(map(self.engine.total_as_given(rows).__getitem__, self.places))]
        totals, width = self.engine.count_as_given(rows, "totals").each, self.engine.width
        return list(map(list, zip(*(totals[place::width] for place in self.places), strict=True)))


def bleu_recipe(module: ModuleType, metric: Any) -> Recipe | None:
    if not (_keeps(metric, _BLEU_METHODS) and _BLEU_HELPERS.are_intact(module)):
        return None
    order, name = metric.max_ngram_order, None
    if _keeps(metric, _BLEU_PREPROCESSING):
        name = _our_name_for(metric.tokenizer)
    return _bleu(order, name, bool(name and metric.lowercase)) if type(order) is int else None


def chrf_recipe(module: ModuleType, metric: Any) -> Recipe | None:
    if not (_keeps(metric, _CHRF_METHODS) and _CHRF_HELPERS.are_intact(module)):
        return None
    characters, words = metric.char_order, metric.word_order
    if not type(characters) is type(words) is int or (words and metric._PUNCTS != _PUNCTUATION):
        return None
    return _chrf(characters, words, bool(metric.lowercase), bool(metric.whitespace))


@lru_cache(maxsize=64)
def _bleu(order: int, tokenizer: str | None, lowercase: bool) -> Recipe | None:
    chooser = chooser_for(
        BLEU, "sacrebleu", max_order=order, tokenize=tokenizer or "none", lowercase=lowercase
    )
    if chooser is None:
        return None
    at = range(TALLY_SIZE, chooser.by_row.width)
    lengths = at[BleuCounts.HYP_LENGTH], at[BleuCounts.REF_LENGTH][0]
    places = (*lengths, *at[BleuCounts.MATCHES], *at[BleuCounts.TOTALS])
    return Recipe(chooser.by_row, places, leaves_cutting=tokenizer is None)


@lru_cache(maxsize=64)
def _chrf(characters: int, words: int, lowercase: bool, whitespace: bool) -> Recipe | None:
    orders = {"char_order": characters, "word_order": words}
    chooser = chooser_for(CHRF, "sacrebleu", **orders, lowercase=lowercase, whitespace=whitespace)
    if chooser is None:
        return None
    at = range(TALLY_SIZE, chooser.by_row.width)
    kinds = at[ChrfCounts.TOTALS], at[ChrfCounts.REF_TOTALS], at[ChrfCounts.MATCHES]
    return Recipe(chooser.by_row, tuple(chain(*zip(*kinds, strict=True))), takes_best=True)


def _keeps(metric: Any, methods: Originals) -> bool:
    """Whether neither a subclass nor the object itself has a method of its own among these."""
    return methods.are_intact(type(metric)) and methods.names.isdisjoint(vars(metric))


def _our_name_for(tokenizer: Any) -> str | None:
    """None for MeCab, SentencePiece, or any that the program has made or changed."""
    kind: Any = type(tokenizer)
    name, workings = _as_released(kind, kind.__call__)
    if name == "zh":
        module = sys.modules[kind.__module__]
        if _released_ranges(module) != module._UCODE_RANGES:
            return None
    return name if name and _workings(tokenizer) == workings else None


@lru_cache(maxsize=1)
def _released_ranges(module: ModuleType) -> Any:
    """What counts as Chinese. It is read from the file, since a program may have changed it."""
    body = ast.parse(read_source(module)).body
    [table] = [statement.value for statement in body if isinstance(statement, ast.Assign)]
    return ast.literal_eval(table)


@lru_cache(maxsize=64)
def _as_released(kind: Any, call: Any) -> tuple[str | None, Any]:
    name = _TOKENIZERS.get(f"{kind.__module__}.{kind.__qualname__}")
    if name is None or not is_original(call):
        return None, None
    workings = _workings(kind())
    functions = [one for one in workings[1:] if one not in (None, object.__init__)]
    return (name, workings) if all(map(is_original, functions)) else (None, None)


def _workings(tokenizer: Any) -> tuple[Any, ...]:
    """Its patterns, and then the functions that it goes through."""
    last_step: Any = getattr(tokenizer, "_post_tokenizer", tokenizer)
    kind, is_chinese = type(last_step), getattr(tokenizer, "_is_chinese_char", None)
    return getattr(last_step, "_re", None), kind.__init__, kind.__call__, is_chinese


def _is_sequence(value: Any) -> bool:
    return type(value) in LISTS or isinstance(value, Sequence)
