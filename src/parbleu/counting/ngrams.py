"""Numbers for every n-gram of many segments, so that whole-corpus questions become array sums."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parbleu.core import corpus
from parbleu.core.cuts import Cut
from parbleu.counting.threads import Output, parallel_map, threads_for
from parbleu.errors import InputError

MAX_TOKENS = 1_000_000_000
_TOKENS_IN_A_SHARE, _MOST_SHARES = 30_000, 32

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


class NumberedText:
    """The tokens of many segments, end to end, as numbers."""

    def __init__(self, cuts: Sequence[Cut]) -> None:
        lengths = lengths_of(cuts)
        size = int(lengths.sum())
        if size > MAX_TOKENS:
            raise InputError(f"That is {size:,} tokens, and one call's limit is {MAX_TOKENS:,}.")
        self._tokens = np.empty(size, np.uint32)
        corpus.number_tokens(tuple(cuts), self._tokens)
        self._low_bytes = self._tokens.astype(np.uint8)
        self._owners = np.repeat(np.arange(len(cuts), dtype=np.uint32), lengths)
        self._goes_on = np.append(self._owners[:-1] == self._owners[1:], False)

    def __len__(self) -> int:
        return len(self._tokens)

    def map_shares(
        self, function: Callable[[Iterator[Ngrams]], Output], order: int, threads: int | None
    ) -> list[Output]:
        """Call `function` on each share of the n-grams, small enough to stay in the cache."""
        shares = min(1 << (len(self) // _TOKENS_IN_A_SHARE).bit_length(), _MOST_SHARES)
        parts = (self.ngrams(order, share, shares) for share in range(shares))
        return parallel_map(function, parts, min(shares, threads_for(threads)))

    def ngrams(self, order: int, share: int = 0, shares: int = 1) -> Iterator[Ngrams]:
        """Equal n-grams open with the same token, so threads can share them out by that.

        `shares` is a power of two.
        """
        grams, owners, ends = self._tokens, self._owners, np.arange(len(self) * (shares == 1))
        if shares > 1:
            ends = np.flatnonzero(self._low_bytes & np.uint8(shares - 1) == share)
            grams, owners = self._tokens.take(ends), owners.take(ends)
            grams = number_pairs(grams, grams)
        prefixes = np.zeros_like(grams)
        for n in range(order):
            if n:
                extends = self._goes_on.take(ends)
                prefixes, owners, ends = grams[extends], owners[extends], ends[extends] + 1
                grams = number_pairs(prefixes, self._tokens.take(ends))
            items = np.empty_like(grams)
            corpus.number_occurrences(grams, owners, items)
            yield Ngrams(owners, prefixes, grams, items)


def number_ngrams(cuts: Sequence[Cut], order: int) -> Iterator[Ngrams]:
    return NumberedText(cuts).ngrams(order)


def number_pairs(firsts: Numbers, seconds: Numbers) -> Numbers:
    numbers = np.empty_like(firsts)
    corpus.number_keys(firsts.astype(np.uint64) << np.uint64(32) | seconds, numbers)
    return numbers
