"""Our counts, for exactly the input on which they are known to be the libraries' own."""

from __future__ import annotations

from functools import lru_cache
from itertools import chain
from numbers import Integral
from typing import Any

from parbleu.counting.chooser import Chooser
from parbleu.counting.tally import TALLY_SIZE
from parbleu.errors import InputError
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.metric import Metric, scorer_of
from parbleu.segments.rows import Rows

LISTS = frozenset({list, tuple})
_SEGMENTS = LISTS | {str}
_TOKENS = frozenset({str, int})


@lru_cache(maxsize=64, typed=True)
def chooser_for(kind: type[Metric[Any]], convention: str, **settings: Any) -> Chooser | None:
    """None if we have no such metric."""
    try:
        return scorer_of(kind(convention=convention, **settings)).chooser
    except InputError:
        return None


def count_tokens(chooser: Chooser | None, cells: Any, hypotheses: Any) -> tuple[int, ...] | None:
    """The total of rows that are cut already. The tokens of a string are its characters."""
    if not (chooser and type(cells) in LISTS and type(hypotheses) in LISTS):
        return None
    if not (len(cells) == len(hypotheses) > 0 and LISTS.issuperset(map(type, cells))):
        return None
    segments = [*hypotheses, *chain.from_iterable(cells)]
    containers = set(map(type, segments))
    if not (containers <= _SEGMENTS and all(cells)):
        return None
    if not all(map(_is_plain, set(map(type, chain.from_iterable(segments))) - _TOKENS)):
        return None
    if str in containers:
        hypotheses, cells = list(map(list, hypotheses)), [list(map(list, one)) for one in cells]
    try:
        return chooser.for_tokens.total_as_given(Rows(hypotheses, [cells], False))[TALLY_SIZE:]
    except InputError:
        return None


def count_ngrams(
    convention: str, cells: Any, hypotheses: Any, order: Any
) -> tuple[int, ...] | None:
    if type(order) is not int:
        return None
    chooser = chooser_for(BLEU, convention, max_order=order, pad_id=None)
    return count_tokens(chooser, cells, hypotheses)


def _is_plain(token: type) -> bool:
    """A tensor is not: the core would read its value, where a dict tells equal ones apart."""
    return token.__module__ == "numpy" and issubclass(token, (Integral, str))
