"""Numbers for every n-gram of many segments, so that whole-corpus questions become array sums."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parbleu.core import corpus
from parbleu.core.cuts import Cut
from parbleu.errors import InputError

MAX_TOKENS = 1_000_000_000

Numbers = NDArray[np.uint32]
Scores = NDArray[np.float64]


class Ngrams(NamedTuple):
    """The n-grams of one order, an entry each, in the order of the text. Numbers start at 1."""

    owners: Numbers  # the segment that it is in
    prefixes: Numbers  # the number of its first n - 1 tokens, in the order before; 0 for a unigram
    grams: Numbers  # equal for equal n-grams
    items: Numbers  # equal for the k-th use of equal n-grams within their segments


def lengths_of(cuts: Sequence[Cut]) -> NDArray[np.int64]:
    return np.fromiter(map(len, cuts), np.int64, len(cuts))


def sizes_of(lengths: NDArray[np.int64], order: int) -> NDArray[np.int64]:
    """How many n-grams each segment has of each order."""
    return (lengths[:, None] - np.arange(order, dtype=np.int64)).clip(min=0)


def number_ngrams(cuts: Sequence[Cut], order: int) -> Iterator[Ngrams]:
    lengths = lengths_of(cuts)
    size = int(lengths.sum())
    if size > MAX_TOKENS:
        raise InputError(f"That is {size:,} tokens, and the limit for one call is {MAX_TOKENS:,}.")
    tokens = np.empty(size, np.uint32)
    corpus.number_tokens(tuple(cuts), tokens)
    owners = np.repeat(np.arange(len(cuts), dtype=np.uint32), lengths)
    grams, prefixes = tokens, np.zeros_like(tokens)
    for n in range(order):
        if n:  # an n-gram is two neighbouring (n - 1)-grams of one segment
            extends = owners[:-1] == owners[1:]
            prefixes, owners, tokens = grams[:-1][extends], owners[1:][extends], tokens[1:][extends]
            grams = number_pairs(prefixes, tokens)
        items = np.empty_like(grams)
        corpus.number_occurrences(grams, owners, items)
        yield Ngrams(owners, prefixes, grams, items)


def number_pairs(firsts: Numbers, seconds: Numbers) -> Numbers:
    numbers = np.empty_like(firsts)
    corpus.number_keys(firsts.astype(np.uint64) << np.uint64(32) | seconds, numbers)
    return numbers
